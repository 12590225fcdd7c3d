//! Fits a rig into the number of joints that a model was trained on.

use super::outline::Outline;

/// The Mixamo training data's skeleton, in its order.
const MIXAMO: &str = "Hips Spine Spine1 Spine2 Neck Head LeftShoulder LeftArm LeftForeArm LeftHand RightShoulder \
    RightArm RightForeArm RightHand LeftUpLeg LeftLeg LeftFoot LeftToeBase RightUpLeg RightLeg RightFoot RightToeBase";
/// Words of labels, a group at a time, whose joints are missed least.
const DETAILS: [&str; 4] = [
    "Twist Muscle Jiggle",
    "Cheek Chin Eye Eyeball Eyebrow Eyelid Lip Mouth Nose Tongue Whisker Fang",
    "Finger,End",
    "Finger Palm",
];

/// Keeps only the 22 joints of the Mixamo training data, if the rig has them all under its root.
pub fn to_mixamo(outline: &mut Outline) {
    let find = |name: &str| {
        let is_named = |whole: &str| whole.rsplit([':', '_']).next() == Some(name);
        outline.alive.iter().copied().find(|&joint| is_named(&outline.joints[joint].name))
    };
    let subset = MIXAMO.split(' ').map(find).collect::<Option<Vec<usize>>>();
    let Some(subset) = subset.filter(|subset| subset[0] == outline.alive[0]) else { return };
    outline.alive.clone().into_iter().filter(|joint| !subset.contains(joint)).for_each(|joint| outline.remove(joint));
    outline.alive = subset;
}

/// Drops twist, face and finger joints, and then the smallest others, until at most `most` are left.
pub fn to_at_most(outline: &mut Outline, most: usize) {
    for group in DETAILS {
        if outline.alive.len() <= most {
            return;
        }
        for index in (1..outline.alive.len()).rev() {
            let joint = outline.alive[index];
            // A leaf cannot turn, so a hand or a head keeps one joint below it.
            let is_needed = outline.parent(joint).is_some_and(|parent| {
                outline.children(joint).is_empty()
                    && outline.children(parent).len() == 1
                    && !DETAILS.iter().any(|group| is_in(group, &outline.joints[parent].label))
            });
            if is_in(group, &outline.joints[joint].label) && !is_needed && outline.alive.len() > 2 {
                outline.remove(joint);
            }
        }
    }
    while outline.alive.len() > most {
        let worths = outline.alive[1..].iter().map(|&joint| (joint, worth(outline, joint)));
        let Some((least, _)) = worths.min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        outline.remove(least);
        let twin =
            outline.joints[least].twin.filter(|twin| outline.alive.len() > 2 && outline.alive[1..].contains(twin));
        twin.into_iter().for_each(|twin| outline.remove(twin));
    }
}

fn is_in(group: &str, label: &str) -> bool {
    group.split(' ').any(|words| words.split(',').all(|word| label.split(' ').any(|other| other == word)))
}

/// About how much of the body's shape would stop bending without this joint.
fn worth(outline: &Outline, joint: usize) -> f64 {
    let above = outline.bone(joint).length();
    let below = outline.children(joint).iter().map(|&child| outline.bone(child).length()).reduce(f64::max);
    // Of two joints close together, the lower is the pivot of the long bone.
    let length = below.map_or(above, |below| below.min(1.25 * above));
    let is_known = !outline.joints[joint].label.starts_with("Bone");
    length * outline.children(joint).len().clamp(1, 3) as f64 * if is_known { 1.0 } else { 0.3 }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use rigline_anim::anatomy::Tree;

    use super::*;
    use crate::unimate::data::outline::Joint;

    #[test]
    fn details_go_a_group_at_a_time_and_a_hand_can_still_turn() {
        let labels = ["Forearm", "Forearm Twist", "Hand", "Index Finger", "Ring Finger", "Index Finger End"];
        let (tree, _) = Tree::below(0, &[None, Some(0), Some(1), Some(2), Some(2), Some(3)]);
        let left = |most: usize| {
            let joint = |(index, label): (usize, &str)| Joint {
                name: String::new(),
                label: label.into(),
                rest: DVec3::X * index as f64,
                is_skinned: true,
                twin: None,
            };
            let mut outline = Outline::new(labels.into_iter().enumerate().map(joint).collect(), &tree);
            to_at_most(&mut outline, most);
            outline.alive
        };
        assert_eq!(
            [6, 5, 4, 3].map(left),
            [vec![0, 1, 2, 3, 4, 5], vec![0, 2, 3, 4, 5], vec![0, 2, 3, 4], vec![0, 2, 3]]
        );
    }
}
