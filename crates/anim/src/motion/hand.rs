//! Shapes for the fingers, and the range of a wrist. Everything is in body space.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::{BodyPose, fade, rotate, rotation_between, swing};
use crate::anatomy::{Anatomy, Character, Finger, Limb, LimbKind, Role, Segment, Side, centre};

/// How far a wrist bends towards the palm or the back of the hand, bends sideways, and rolls, in degrees.
const WRIST: DVec3 = DVec3::new(85.0, 40.0, 110.0);
/// The same for a hand that is clenched.
const FIRM_WRIST: DVec3 = DVec3::new(30.0, 25.0, 110.0);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HandShape {
    Relaxed,
    Flat,
    Fist,
    /// Closed around a handle.
    Grip,
    Point,
    ThumbUp,
}

impl HandShape {
    /// How far each joint of a finger bends from straight, in degrees.
    fn bends(self, finger: Finger) -> [f64; 3] {
        let cascade = f64::from(finger as u8) - 1.0;
        match self {
            Self::Relaxed => [14.0 + 4.0 * cascade, 24.0 + 4.0 * cascade, 14.0 + cascade],
            Self::Flat => [2.0, 3.0, 2.0],
            Self::Point if finger == Finger::Index => [6.0, 4.0, 2.0],
            Self::Grip => [56.0 + 4.0 * cascade, 78.0, 45.0],
            Self::Fist | Self::Point | Self::ThumbUp => [82.0, 100.0, 58.0],
        }
    }

    /// Where each bone of the thumb points: along the hand, out of the palm, and to the thumb's side.
    fn thumb(self) -> [[f64; 3]; 3] {
        match self {
            Self::Relaxed => [[0.72, 0.45, 0.52], [0.85, 0.42, 0.32], [0.9, 0.42, 0.1]],
            Self::Flat => [[0.72, 0.25, 0.65], [0.8, 0.1, 0.58], [0.85, 0.03, 0.5]],
            Self::Grip => [[0.65, 0.62, 0.44], [0.75, 0.65, -0.1], [0.68, 0.33, -0.65]],
            Self::Fist | Self::Point => [[0.72, 0.56, 0.4], [0.8, 0.5, -0.32], [0.42, 0.05, -0.9]],
            Self::ThumbUp => [[0.62, 0.25, 0.74], [0.35, 0.1, 0.93], [0.1, 0.0, 1.0]],
        }
    }

    /// The share of their spread at rest that the fingers keep.
    fn spread(self) -> f64 {
        if matches!(self, Self::Relaxed | Self::Flat) { 0.6 } else { 0.1 }
    }
}

pub struct Hand {
    pub side: Side,
    pub shoulder: usize,
    pub wrist: usize,
    forearm: usize,
    /// At rest: towards the knuckles, out of the palm, and the axis about which fingers curl.
    along: DVec3,
    palm: DVec3,
    curl: DVec3,
    fingers: Vec<(Finger, Vec<Knuckle>)>,
}

/// The point of a finger's joint, with the direction of its bone at rest if that is known.
type Knuckle = (usize, Option<DVec3>);

impl Hand {
    /// `character` is at rest.
    pub fn of(character: &Character, side: Side) -> Option<Self> {
        let (anatomy, roles) = (&character.anatomy, character.roles());
        let point = |role: Role| anatomy.point_of(*roles.get(&role)?.first()?);
        let of_arm = |segment| point(Role::Limb(Limb { kind: LimbKind::Arm, side }, segment));
        let (shoulder, forearm, wrist) =
            (of_arm(Segment::Upper)?, of_arm(Segment::Lower)?, of_arm(Segment::Extremity)?);
        let rest = |point: usize| anatomy.points[point].rest;
        let finger = |finger: Finger| {
            let joints: Vec<usize> = (1..=3).map_while(|number| point(Role::Finger(side, finger, number))).collect();
            let end = |at: usize| joints.get(at + 1).or(anatomy.tree.children(joints[at]).first());
            let bone =
                |at: usize| (joints[at], end(at).and_then(|&end| (rest(end) - rest(joints[at])).try_normalize()));
            (!joints.is_empty()).then(|| (finger, (0..joints.len()).map(bone).collect::<Vec<_>>()))
        };
        let fingers: Vec<_> = Finger::ALL.into_iter().filter_map(finger).collect();
        let knuckles = |is_thumb: bool| -> Vec<DVec3> {
            let wanted = fingers.iter().filter(|(finger, _)| (*finger == Finger::Thumb) == is_thumb);
            wanted.map(|(_, joints)| rest(joints[0].0) - rest(wrist)).collect()
        };
        let (thumb, knuckles) = (knuckles(true), knuckles(false));
        let along = centre(&knuckles).try_normalize().or((rest(wrist) - rest(forearm)).try_normalize())?;
        // With too few fingers to show it, the thumb is forward, as in a T-pose or an A-pose.
        let across = match knuckles[..] {
            [first, .., last] => first - last,
            _ => {
                DVec3::Z + thumb.first().map_or(DVec3::ZERO, |thumb| 1.2 * thumb.reject_from(along).normalize_or_zero())
            }
        };
        let curl = -side.sign() * across.reject_from(along).try_normalize().unwrap_or(along.any_orthonormal_vector());
        Some(Self { side, shoulder, wrist, forearm, along, palm: curl.cross(along), curl, fingers })
    }

    /// Whether any finger bends in the course of `poses`.
    pub fn is_animated(&self, poses: &[BodyPose]) -> bool {
        let bend = |pose: &BodyPose, joint: usize| pose.turns[self.wrist].inverse() * pose.turns[joint];
        let moves =
            |joint: usize| poses.iter().any(|pose| bend(pose, joint).angle_between(bend(&poses[0], joint)) > 0.1);
        self.joints().any(moves)
    }

    /// The rotation from rest of each joint of the fingers, against the one before it.
    pub fn bends(&self, shape: HandShape) -> Vec<DQuat> {
        let bends = |(finger, joints): &(Finger, Vec<(usize, Option<DVec3>)>)| {
            let bones: Vec<Option<DVec3>> = joints.iter().map(|(_, bone)| *bone).collect();
            if *finger == Finger::Thumb { self.thumb(shape, &bones) } else { self.finger(shape, *finger, &bones) }
        };
        self.fingers.iter().flat_map(bends).collect()
    }

    /// Gives the fingers some [`Self::bends`].
    pub fn pose_fingers(&self, anatomy: &Anatomy, pose: &mut BodyPose, bends: &[DQuat]) {
        for (joint, &bend) in self.joints().zip(bends) {
            let above = pose.turns[anatomy.tree.parent(joint).unwrap_or(self.wrist)];
            rotate(anatomy, pose, joint, above * bend * pose.turns[joint].inverse());
        }
    }

    /// Eases the wrist into its range, which narrows as `firmness` goes from 0 to 1.
    pub fn limit_wrist(&self, anatomy: &Anatomy, pose: &mut BodyPose, firmness: f64) {
        let bone = anatomy.points[self.wrist].rest - anatomy.points[self.forearm].rest;
        let Some(bone) = bone.try_normalize() else { return };
        let bend = pose.turns[self.forearm].inverse() * pose.turns[self.wrist];
        let swung = swing(bone, bend * bone);
        let roll = rotation_between(DQuat::IDENTITY, swung.inverse() * bend).dot(bone);
        // The hand's own axes roll with it, and it is about those that it bends.
        let (rolled, swung) = (DQuat::from_axis_angle(bone, roll), rotation_between(DQuat::IDENTITY, swung));
        let flex = rolled * self.curl.reject_from(bone).normalize_or(bone.any_orthonormal_vector());
        let mut most = WRIST.lerp(FIRM_WRIST, firmness).map(f64::to_radians);
        if self.fingers.is_empty() {
            most.y = most.x;
        }
        let side = bone.cross(flex);
        let limited = flex * cushioned(swung.dot(flex), most.x) + side * cushioned(swung.dot(side), most.y);
        // Half a turn one way is half a turn the other, so both must come to the same.
        let kept = cushioned(roll, most.z) * fade(roll.abs(), 0.8 * PI, PI);
        let wanted = DQuat::from_scaled_axis(DQuat::from_axis_angle(bone, kept - roll) * limited)
            * DQuat::from_axis_angle(bone, kept);
        rotate(anatomy, pose, self.wrist, pose.turns[self.forearm] * wanted * pose.turns[self.wrist].inverse());
    }

    /// Which way the palm faces in a pose.
    pub fn palm(&self, pose: &BodyPose) -> DVec3 {
        pose.turns[self.wrist] * self.palm
    }

    fn joints(&self) -> impl Iterator<Item = usize> {
        self.fingers.iter().flat_map(|(_, joints)| joints.iter().map(|(joint, _)| *joint))
    }

    fn finger(&self, shape: HandShape, finger: Finger, bones: &[Option<DVec3>]) -> Vec<DQuat> {
        let [a, b, c] = shape.bends(finger).map(f64::to_radians);
        let wanted = match bones.len() {
            1 => vec![a + 0.4 * b],
            2 => vec![a, b + 0.3 * c],
            _ => vec![a, b, c],
        };
        let first = bones[0].unwrap_or(self.along);
        let (axis, straight) = (self.curl.reject_from(first).normalize_or(self.curl), first.reject_from(self.curl));
        let angle = |from: DVec3, to: DVec3| from.cross(to).dot(axis).atan2(from.dot(to));
        let (mut above, mut resting, mut bends) = (self.along, 0.0, Vec::new());
        for (bone, wanted) in bones.iter().zip(wanted) {
            // With nothing to show where it ends, a bone is taken to be nearly as bent as the one before.
            resting = bone.map_or(0.7 * resting, |bone| angle(above, bone));
            above = bone.unwrap_or(above);
            bends.push(DQuat::from_axis_angle(axis, wanted - resting));
        }
        // A finger that fans out curls about an axis of its own, unless it is first brought in line.
        let gather = DQuat::IDENTITY.slerp(swing(first, straight), 1.0 - shape.spread());
        bends[0] = gather * bends[0];
        bends
    }

    fn thumb(&self, shape: HandShape, bones: &[Option<DVec3>]) -> Vec<DQuat> {
        let outward = -self.side.sign() * self.curl;
        let [a, b, c] = shape.thumb().map(|[along, palm, out]| self.along * along + self.palm * palm + outward * out);
        let wanted = match bones.len() {
            1 => vec![a + b + c],
            2 => vec![a + b, b + c],
            _ => vec![a, b, c],
        };
        let (mut above, mut last, mut bends) = (DQuat::IDENTITY, None, Vec::new());
        for (bone, wanted) in bones.iter().zip(wanted) {
            last = bone.or(last);
            let bend = last.map_or(DQuat::IDENTITY, |bone| swing(bone, above.inverse() * wanted));
            above *= bend;
            bends.push(bend);
        }
        bends
    }
}

/// A value as it is up to three quarters of `most`, from where it nears that ever more slowly.
fn cushioned(value: f64, most: f64) -> f64 {
    let (free, cushion) = (0.75 * most, 0.25 * most);
    if value.abs() <= free { value } else { (free + cushion * ((value.abs() - free) / cushion).tanh()).copysign(value) }
}
