//! The authors' pruning: joints that move no skin go if their names or the rig's clips show them to be helpers.

use glam::DVec3;
use rigline_anim::motion::BodyPose;

use super::outline::Outline;

const FEWEST: usize = 4;
const STILL_DEGREES: f64 = 2.0;
const CONTROL_STARTS: [&str; 3] = ["MCH-", "ORG-", "VIS-"];
const CONTROL_ENDS: [&str; 10] =
    ["_ik", ".ik", "_pole", ".pole", "_ctrl", ".ctrl", "_target", "_tip", "_tweak", "_helper"];

/// Each of `clips` has a pose or more, of all the outline's joints.
pub fn prune(outline: &mut Outline, clips: &[Vec<BodyPose>]) {
    while outline.alive.len() > FEWEST {
        let before = outline.alive.len();

        let near = nearness(outline);
        loop {
            let is_spare =
                |&joint: &usize| outline.children(joint).is_empty() && is_removable(outline, joint, clips, near);
            let leaves: Vec<usize> = outline.alive.iter().copied().filter(is_spare).collect();
            if leaves.is_empty() || outline.alive.len() - leaves.len() < FEWEST {
                break;
            }
            leaves.into_iter().for_each(|leaf| outline.remove(leaf));
        }

        let only_carries =
            |outline: &Outline, root: usize| !outline.joints[root].is_skinned && outline.children(root).len() == 1;
        while outline.alive.len() > FEWEST && only_carries(outline, outline.alive[0]) {
            outline.remove(outline.alive[0]);
        }

        let near = nearness(outline);
        while outline.alive.len() > FEWEST {
            let is_link =
                |&joint: &usize| outline.children(joint).len() == 1 && is_removable(outline, joint, clips, near);
            let first = outline.alive[1..].iter().copied().find(is_link);
            let chain = std::iter::successors(first, |&joint| Some(outline.children(joint)[0]).filter(is_link));
            let Some(last) = chain.last() else { break };
            outline.remove(last);
        }

        if outline.alive.len() == before {
            break;
        }
    }
}

/// The length that counts as none.
fn nearness(outline: &Outline) -> f64 {
    let lengths = outline.alive.iter().map(|&joint| outline.bone(joint).length()).filter(|&length| length > 1e-6);
    1e-3 * lengths.clone().sum::<f64>() / lengths.count().max(1) as f64
}

fn is_removable(outline: &Outline, joint: usize, clips: &[Vec<BodyPose>], near: f64) -> bool {
    let Some(parent) = outline.parent(joint).filter(|_| !outline.joints[joint].is_skinned) else { return false };
    let (name, rest, is_leaf) = (&outline.joints[joint].name, outline.bone(joint), outline.children(joint).is_empty());
    let bone =
        |pose: &BodyPose| -> DVec3 { pose.turns[parent].inverse() * (pose.positions[joint] - pose.positions[parent]) };
    let mut bones = clips.iter().flatten().map(bone);
    CONTROL_STARTS.iter().any(|start| name.starts_with(start))
        || CONTROL_ENDS.iter().any(|end| name.to_lowercase().ends_with(end))
        || rest.length() < near
        || !clips.is_empty() && bones.clone().all(|bone| bone.length() < near)
        || is_leaf && bones.any(|bone| bone.distance(rest) > near)
        // An end marker stays, since it shows how its parent turns.
        || is_still(outline, joint, clips) && (!is_leaf || is_still(outline, parent, clips))
}

/// With no clip to go by, a joint is taken to move if it has skin.
fn is_still(outline: &Outline, joint: usize, clips: &[Vec<BodyPose>]) -> bool {
    let local = |pose: &BodyPose| {
        outline.parent(joint).map_or(pose.turns[joint], |p| pose.turns[p].inverse() * pose.turns[joint])
    };
    let stays = |clip: &Vec<BodyPose>| {
        let least = (STILL_DEGREES.to_radians() / 2.0).cos();
        clip.iter().all(|pose| local(pose).dot(local(&clip[0])).abs() > least)
    };
    if clips.is_empty() { !outline.joints[joint].is_skinned } else { clips.iter().all(stays) }
}
