//! What a user should be told about a transfer.

use std::collections::HashSet;

use rigline_scene::{Channel, Clip, Notes};

use super::keys;
use crate::anatomy::{Character, MIRROR, Role};

/// How far, in body sizes, a limb may rest from the mirror image of its twin.
const CROOKED: f64 = 0.15;

/// A node's motion lives on if it, or anything below it, is followed.
pub fn lost_motion(source: &Character, clip: &Clip, followed: &HashSet<usize>, notes: &mut Notes) {
    let scene = source.scene;
    let mut is_kept: Vec<bool> = (0..scene.nodes.len()).map(|node| followed.contains(&node)).collect();
    for &node in scene.order().iter().rev() {
        scene.nodes[node].parent.into_iter().for_each(|parent| is_kept[parent] |= is_kept[node]);
    }
    let deforms_nothing = |role: Role| matches!(role, Role::Control | Role::End) || role.is_twist();
    source.joints.iter().filter(|joint| deforms_nothing(joint.role)).for_each(|joint| is_kept[joint.node] = true);
    for track in &clip.tracks {
        if !is_kept[track.node] && keys::moves(&track.channel, &scene.nodes[track.node].rest) {
            is_kept[track.node] = true;
            notes.add("motion is dropped where the target has no counterpart", &scene.nodes[track.node].name);
        }
    }
}

/// All turns are measured from the reference pose, so one in mid-stride skews the whole clip.
pub fn crooked_rest(character: &Character, rig: &str, notes: &mut Notes) {
    let roles = character.roles();
    let place =
        |role| Some(character.anatomy.to_body.transform_point3(character.position(*roles.get(&role)?.first()?)));
    let miss = |&role: &Role| Some(place(role)?.distance(place(role.mirrored())? * MIRROR));
    if roles.keys().filter(|role| role.limb().is_some()).filter_map(miss).any(|miss| miss > CROOKED) {
        let message =
            format!("the {rig} has no symmetric rest or bind pose, which may skew the motion; export it with one");
        notes.add(message, "");
    }
}

/// Between two bodies, joints only turn, apart from those that place the body and its loose feet.
pub fn lost_stretch(source: &Character, clip: &Clip, followed: &HashSet<usize>, notes: &mut Notes) {
    let is_loose = |node| source.anatomy.point_of(node).is_some_and(|point| source.anatomy.points[point].is_detached);
    let carriers = source.joints.iter().filter(|joint| joint.role <= Role::Hips || is_loose(joint.node));
    let carriers: HashSet<usize> = carriers.map(|joint| joint.node).collect();
    for track in clip.tracks.iter().filter(|track| followed.contains(&track.node)) {
        let message = match track.channel {
            Channel::Scale(_) => "scale tracks are dropped, as the target's bones keep their size",
            Channel::Translation(_) if !carriers.contains(&track.node) => {
                "joints that slide are only turned, as the target's bones keep their length"
            }
            _ => continue,
        };
        if keys::moves(&track.channel, &source.locals[track.node]) {
            notes.add(message, &source.scene.nodes[track.node].name);
        }
    }
}

/// A body that lies flat at rest and in its clip too was most likely read with the wrong axis up.
pub fn wrong_axis(source: &Character, clip: &Clip, notes: &mut Notes) {
    let world = source.scene.world(&source.scene.pose(clip, 0.0));
    let place = |role| Some(world[source.joints.iter().find(|joint| joint.role == role)?.node].translation);
    let rise = place(Role::Head).zip(place(Role::Hips)).map(|(head, hips)| (head - hips).normalize_or_zero().y);
    if source.raise_for(clip).is_some() {
        notes
            .add("the source lies flat at rest and in its clip, so it is stood up; `--up` states its axis", &clip.name);
    } else if source.raise.is_some() && rise.is_some_and(|rise| rise < 0.4) {
        notes.add("the source lies flat, and so will the target; check the up axis of its export", &clip.name);
    }
}
