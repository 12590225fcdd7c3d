//! Two-bone IK for legs and arms. Everything is in body space.

use glam::{DQuat, DVec3};

use super::{BodyPose, Foot, fade};
use crate::anatomy::Anatomy;

/// A limb is never pulled quite straight, as its hinge would have no side to bend to.
const MOST_REACH: f64 = 0.999;

/// How strongly, in upper bones, a hinge is drawn to the side that it has at rest. It tells only on a straight limb.
const HABIT: f64 = 0.01;

/// How far, in lengths of the limb, a hinge that is meant to be straight may stick out on the wrong side.
const OVERBEND: f64 = 0.06;

/// The joints of a limb, as points of an anatomy.
#[derive(Debug, Clone, Copy)]
pub struct IkChain {
    /// The hip or shoulder.
    pub top: usize,
    /// The knee or elbow. `None` for a limb of one bone.
    pub hinge: Option<usize>,
    /// The ankle or wrist.
    pub end: usize,
    /// `end` is the joint of a hand or foot, and does not just mark where a bone ends.
    pub has_extremity: bool,
    /// The only side that the hinge may bend to, as `top` sees it at rest. Without one, it keeps each pose's side.
    pub hinge_side: Option<DVec3>,
    /// The side that the hinge bends to if the limb rests straight.
    pub straight_side: DVec3,
}

impl IkChain {
    /// Bends and swings the limb so that its end is at `goal`, or as near as it reaches. Bones keep their lengths, the
    /// hinge its side, and the hand or foot the way that it points. Returns the distance by which the end falls short.
    pub fn reach(&self, anatomy: &Anatomy, pose: &mut BodyPose, goal: DVec3) -> f64 {
        let pointing = pose.turns[self.end];
        if let Some(hinge) = self.hinge {
            let distance = goal.distance(pose.positions[self.top]).min(self.range(&pose.positions));
            self.bend(anatomy, hinge, pose, distance);
        }
        aim(anatomy, pose, self.top, self.end, goal);
        self.rotate_extremity(anatomy, pose, pointing * pose.turns[self.end].inverse());
        pose.positions[self.end].distance(goal)
    }

    /// The same for a goal on the floor. A straight limb that bears no weight swings to the goal's height instead, as
    /// its hinge would snap for the little that it has to move along itself.
    pub fn reach_floor(&self, anatomy: &Anatomy, pose: &mut BodyPose, goal: DVec3) {
        let top = pose.positions[self.top];
        let (length, line) = (top.distance(pose.positions[self.end]), goal - top);
        let out = (length * length - line.y * line.y).max(0.0).sqrt();
        let swung = top + (line.with_y(0.0).normalize_or_zero() * out).with_y(line.y);
        let straightness = 1.0 - fade(length / self.range(&pose.positions).max(1e-9), 0.7, 0.9);
        self.reach(anatomy, pose, goal.lerp(swung, straightness * (1.0 - self.bearing(pose))));
    }

    /// From 0 to 1, how far the limb points down, as it does to bear weight.
    pub fn bearing(&self, pose: &BodyPose) -> f64 {
        1.0 - fade((pose.positions[self.top] - pose.positions[self.end]).normalize_or_zero().y, 0.3, 0.6)
    }

    /// Rotates the hand or foot, if the limb has one.
    pub fn rotate_extremity(&self, anatomy: &Anatomy, pose: &mut BodyPose, rotation: DQuat) {
        if self.has_extremity && anatomy.points[self.end].tip.is_none() && self.end != self.top {
            rotate(anatomy, pose, self.end, rotation);
        }
    }

    /// The farthest that [`Self::reach`] takes the end from the top.
    pub fn range(&self, positions: &[DVec3]) -> f64 {
        let (top, end) = (positions[self.top], positions[self.end]);
        let straight = self.hinge.map_or(0.0, |hinge| top.distance(positions[hinge]) + positions[hinge].distance(end));
        top.distance(end).max(MOST_REACH * straight)
    }

    /// The side to which the hinge mostly bends in `poses`. `length` is the limb's.
    pub fn usual_side(&self, anatomy: &Anatomy, length: f64, poses: &[BodyPose]) -> Option<DVec3> {
        let hinge = self.hinge?;
        let habit = self.resting_side(anatomy, hinge) * HABIT * length;
        poses.iter().map(|pose| self.bulge(hinge, pose) + habit).sum::<DVec3>().try_normalize()
    }

    /// The chain held to its [usual side](Self::usual_side), so that a limb which is about straight does not fold now
    /// one way and now the other. One that bends well to both sides in `poses` stays free.
    pub fn held_to_its_side(self, anatomy: &Anatomy, poses: &[BodyPose]) -> Self {
        let Some((hinge, first)) = self.hinge.zip(poses.first()) else { return self };
        let length = self.range(&first.positions);
        let bone = (anatomy.points[hinge].rest - anatomy.points[self.top].rest).normalize_or_zero();
        let is_kept = |side: &DVec3| {
            let across = side.reject_from_normalized(bone).normalize_or_zero();
            poses.iter().all(|pose| self.bulge(hinge, pose).dot(across) > -OVERBEND * length)
        };
        Self { hinge_side: self.usual_side(anatomy, length, poses).filter(is_kept), ..self }
    }

    /// How the hinge sticks out from the line of the limb, as the top sees it at rest.
    fn bulge(&self, hinge: usize, pose: &BodyPose) -> DVec3 {
        let [top, hinge, end] = [self.top, hinge, self.end].map(|point| pose.positions[point]);
        pose.turns[self.top].inverse() * (hinge - top).reject_from_normalized((end - top).normalize_or_zero())
    }

    /// Slides the end along the line from the top, until it is `distance` away.
    fn bend(&self, anatomy: &Anatomy, hinge: usize, pose: &mut BodyPose, distance: f64) {
        let [top, middle, end] = [self.top, hinge, self.end].map(|point| pose.positions[point]);
        let (upper, lower) = (top.distance(middle), middle.distance(end));
        let Some(line) = (end - top).try_normalize().filter(|_| upper.min(lower) > 1e-9) else { return };
        let distance = distance.max((upper - lower).abs()).max(1e-9);
        let along = (distance * distance + upper * upper - lower * lower) / (2.0 * distance);
        let out = (upper * upper - along * along).max(0.0).sqrt();

        let bulge = (middle - top).reject_from_normalized(line);
        let habit = self.hinge_side.unwrap_or_else(|| self.resting_side(anatomy, hinge));
        let habit = (pose.turns[self.top] * habit).reject_from_normalized(line);
        let pull = match self.hinge_side {
            // A hinge on the wrong side is mirrored, and any further bend goes to the right one, so it never snaps.
            Some(_) => (-2.0 * bulge.dot(habit)).max(0.0) + (out - bulge.length()).max(0.0),
            None => 2.0 * (HABIT * upper - bulge.length()).max(0.0),
        };
        let side = (bulge + habit * pull).try_normalize().unwrap_or_else(|| line.any_orthonormal_vector());
        aim(anatomy, pose, self.top, hinge, top + line * along + side * out);
        aim(anatomy, pose, hinge, self.end, top + line * distance);
    }

    /// The way that the hinge sticks out at rest.
    fn resting_side(&self, anatomy: &Anatomy, hinge: usize) -> DVec3 {
        let [top, hinge, end] = [self.top, hinge, self.end].map(|point| anatomy.points[point].rest);
        let bulge = (hinge - top).reject_from_normalized((end - top).normalize_or(DVec3::NEG_Y));
        if bulge.length() > 0.1 * top.distance(hinge) { bulge.normalize() } else { self.straight_side }
    }
}

/// [`IkChain::reach`] for a leg.
pub fn hold_foot(anatomy: &Anatomy, foot: &Foot, pose: &mut BodyPose, goal: DVec3) -> f64 {
    foot.chain().reach(anatomy, pose, goal)
}

/// The side to which the knee mostly bends in `poses`, for [`Foot::knee_side`].
pub fn usual_knee_side(anatomy: &Anatomy, foot: &Foot, poses: &[BodyPose]) -> Option<DVec3> {
    foot.chain().usual_side(anatomy, foot.leg_length, poses)
}

/// The farthest that [`hold_foot`] takes the ankle from the hip.
pub fn leg_reach(foot: &Foot, positions: &[DVec3]) -> f64 {
    foot.chain().range(positions)
}

/// Rotates `joint` by the least that puts `end` on the line to `goal`.
fn aim(anatomy: &Anatomy, pose: &mut BodyPose, joint: usize, end: usize, goal: DVec3) {
    let pivot = pose.positions[joint];
    rotate(anatomy, pose, joint, swing(pose.positions[end] - pivot, goal - pivot));
}

/// The least rotation from one direction to another, or none if either has no length.
pub fn swing(from: DVec3, to: DVec3) -> DQuat {
    let directions = from.try_normalize().zip(to.try_normalize());
    directions.map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}

/// Rotates `joint` about itself, with all that hangs from it.
pub fn rotate(anatomy: &Anatomy, pose: &mut BodyPose, joint: usize, rotation: DQuat) {
    let pivot = pose.positions[joint];
    let mut pending = vec![joint];
    while let Some(point) = pending.pop() {
        pose.positions[point] = pivot + rotation * (pose.positions[point] - pivot);
        pose.turns[point] = (rotation * pose.turns[point]).normalize();
        pending.extend(anatomy.tree.children(point));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rigline_testing::biped;

    use super::*;
    use crate::motion::testing::standing;

    proptest! {
        #[test]
        fn the_ankle_meets_a_goal_in_reach_with_whole_bones(x in -0.1..0.1, y in 0.06..0.25, z in -0.15..0.15) {
            let anatomy = Anatomy::of(&biped(), None).unwrap();
            let (foot, before) = (&Foot::all(&anatomy)[0], standing(&anatomy));
            let (mut pose, goal) = (before.clone(), before.positions[foot.ankle] + DVec3::new(x, y, z));
            prop_assert!(hold_foot(&anatomy, foot, &mut pose, goal) < 1e-6);
            for (point, parent) in anatomy.tree.edges() {
                let bone = pose.turns[parent] * (before.positions[point] - before.positions[parent]);
                prop_assert!(bone.distance(pose.positions[point] - pose.positions[parent]) < 1e-9);
            }
            let [hip, knee] = [foot.hip, foot.knee.unwrap()].map(|point| pose.positions[point]);
            prop_assert!((knee - hip).reject_from(goal - hip).z > 0.0);
            prop_assert!(pose.turns[foot.ankle].angle_between(DQuat::IDENTITY) < 1e-6);
        }
    }

    #[test]
    fn a_knee_with_a_side_does_not_snap_across_as_the_leg_passes_through_straight() {
        let anatomy = Anatomy::of(&biped(), None).unwrap();
        let foot = Foot { knee_side: Some(DVec3::Z), ..Foot::all(&anatomy).remove(0) };
        let knee = foot.knee.unwrap();
        for step in -8..=8 {
            let mut pose = standing(&anatomy);
            let goal = pose.positions[foot.ankle] + DVec3::Y * 0.08;
            rotate(&anatomy, &mut pose, knee, DQuat::from_rotation_x(f64::from(step) * 0.05));
            assert!(hold_foot(&anatomy, &foot, &mut pose, goal) < 1e-6);
            assert!(pose.positions[knee].z > goal.z + 0.05, "at step {step}");
        }
    }

    #[test]
    fn a_limb_is_held_to_one_side_only_if_it_never_bends_far_to_the_other() {
        let anatomy = Anatomy::of(&biped(), None).unwrap();
        let chain = Foot::all(&anatomy)[0].chain();
        let bent = |radians: f64| {
            let mut pose = standing(&anatomy);
            rotate(&anatomy, &mut pose, chain.hinge.unwrap(), DQuat::from_rotation_x(radians));
            pose
        };
        let side = |bends: [f64; 3]| chain.held_to_its_side(&anatomy, &bends.map(bent)).hinge_side;
        assert!(side([-0.15, 0.1, 1.0]).is_some_and(|side| side.z > 0.8));
        assert_eq!(side([-0.8, 1.0, 1.0]), None);
    }

    #[test]
    fn a_goal_out_of_reach_is_missed_by_the_distance_returned() {
        let anatomy = Anatomy::of(&biped(), None).unwrap();
        let (foot, mut pose) = (&Foot::all(&anatomy)[0], standing(&anatomy));
        let goal = pose.positions[foot.ankle] - DVec3::Y;
        assert!((hold_foot(&anatomy, foot, &mut pose, goal) - 1.0).abs() < 0.01);
    }
}
