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
        let is_detail = |&joint: &usize| {
            let has = |word: &str| outline.joints[joint].label.split(' ').any(|other| other == word);
            group.split(' ').any(|words| words.split(',').all(has))
        };
        if outline.alive.len() > most {
            let details: Vec<usize> = outline.alive[1..].iter().copied().filter(is_detail).collect();
            details.into_iter().take(outline.alive.len() - 2).for_each(|joint| outline.remove(joint));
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

/// About how much of the body's shape would stop bending without this joint.
fn worth(outline: &Outline, joint: usize) -> f64 {
    let above = outline.bone(joint).length();
    let below = outline.children(joint).iter().map(|&child| outline.bone(child).length()).reduce(f64::max);
    // Of two joints close together, the lower is the pivot of the long bone.
    let length = below.map_or(above, |below| below.min(1.25 * above));
    let is_known = !outline.joints[joint].label.starts_with("Bone");
    length * outline.children(joint).len().clamp(1, 3) as f64 * if is_known { 1.0 } else { 0.3 }
}
