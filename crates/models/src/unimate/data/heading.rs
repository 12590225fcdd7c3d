//! Which way a pose faces, by two joints that their labels pick.

use glam::DVec3;

use super::labels::split_side;

/// Parts that come in pairs, from the trunk outward.
const PAIRS: &str = "Thigh,Shoulder,Front Shoulder,Back Hip,Hip,Scapula,Upper Arm,Arm,Front Leg,Hind Leg,Middle Leg,\
    Back Leg,Wing,Leg,Pectoral Fin,Pelvic Fin,Fin,Gill,Pincer,Mandible,Large Mandible,Lower Mandible,Stinger,Claw,\
    Hand Claw,Antenna,Forearm,Shin,Knee,Elbow,Ankle,Wrist,Hand,Palm,Foot,Heel,Front Paw,Back Paw,Paw,Front Hoof,\
    Rear Hoof,Hoof,Fetlock,Cannon,Metacarpus,Pastern,Toe,Thumb Finger,Index Finger,Middle Finger,Ring Finger,\
    Pinky Finger,Finger,Neck,Eye,Eyeball,Eyelid,Eyebrow,Ear,Horn,Cheek,Whisker,Fang,Barbel,Tentacle,Feather,Tail";
const HEADS: &str = "Head,Head End,Skull,Skull Base,Jaw,Upper Jaw,Lower Jaw,Tongue,Muzzle,Nose,Chin";
const TAILS: &str = "Tail,Tail Twist";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Heading {
    /// A right joint and its left twin, or else the head and the tail.
    pub joints: [usize; 2],
    pub is_lateral: bool,
}

impl Heading {
    /// From each joint's name and label, in the rig's own order.
    pub fn pick(names: &[&str], labels: &[&str]) -> Option<Self> {
        let last = |among: &str| labels.iter().rposition(|label| among.split(',').any(|part| part == *label));
        let along = || Some(Self { joints: [last(HEADS)?, last(TAILS)?], is_lateral: false });
        lateral(names, labels).map(|joints| Self { joints, is_lateral: true }).or_else(along)
    }

    /// The turn about Y that makes a pose face +Z. There is none while one joint is straight above the other.
    pub fn yaw(self, positions: &[DVec3]) -> Option<f64> {
        let line = positions[self.joints[0]] - positions[self.joints[1]];
        let (x, z) = if self.is_lateral { (line.z, -line.x) } else { (line.x, line.z) };
        (x.hypot(z) > 1e-6 + 1e-3 * line.y.abs()).then(|| -x.atan2(z))
    }
}

fn lateral(names: &[&str], labels: &[&str]) -> Option<[usize; 2]> {
    let on = |side: &str, part: &str| -> Vec<usize> {
        (0..labels.len()).filter(|&joint| split_side(labels[joint]) == (Some(side), part)).collect()
    };
    let parts = labels.iter().map(|label| split_side(label).1);
    let paired = parts.filter(|part| !on("Right", part).is_empty() && !on("Left", part).is_empty());
    let part = paired.min_by_key(|&part| (PAIRS.split(',').position(|p| p == part).unwrap_or(usize::MAX), part))?;
    let (rights, lefts) = (on("Right", part), on("Left", part));

    // Twins have the same numbers in their names, but for a last one that an exporter may have added.
    let numbers = |joint: usize, dropped: usize| {
        let runs = names[joint].split(|letter: char| !letter.is_ascii_digit()).filter(|run| !run.is_empty());
        runs.rev().skip(dropped).collect::<Vec<_>>()
    };
    let twins = |dropped| {
        let mut pairs = rights.iter().flat_map(|&right| lefts.iter().map(move |&left| [right, left]));
        pairs.find(|&[right, left]| numbers(right, dropped) == numbers(left, dropped))
    };
    twins(0).or_else(|| twins(1)).or(Some([rights[0], lefts[0]]))
}
