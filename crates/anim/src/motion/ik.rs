//! Holds a foot at a goal. Everything is in body space.

use glam::{DQuat, DVec3};

use super::{BodyPose, Foot};
use crate::anatomy::Anatomy;

/// A leg is never pulled quite straight, as its knee would have no side to bend to.
const MOST_REACH: f64 = 0.999;

/// How strongly, in thigh lengths, a knee is drawn to the side that it has at rest. It tells only on a straight leg.
const KNEE_HABIT: f64 = 0.01;

/// Bends and swings the leg so that its ankle is at `goal`, or as near as it reaches. Bones keep their lengths, the
/// knee its side, and the foot the way that it points. Returns the distance by which the ankle falls short.
pub fn hold_foot(anatomy: &Anatomy, foot: &Foot, pose: &mut BodyPose, goal: DVec3) -> f64 {
    let hip = pose.positions[foot.hip];
    let pointing = pose.turns[foot.ankle];
    if let Some(knee) = foot.knee {
        let distance = goal.distance(hip).min(leg_reach(foot, &pose.positions));
        bend(anatomy, foot, knee, pose, distance);
    }
    aim(anatomy, pose, foot.hip, foot.ankle, goal);
    // The end of a bone has no joint to turn.
    if anatomy.points[foot.ankle].tip.is_none() && foot.ankle != foot.hip {
        turn(anatomy, pose, foot.ankle, pointing * pose.turns[foot.ankle].inverse());
    }
    pose.positions[foot.ankle].distance(goal)
}

/// The farthest that [`hold_foot`] takes the ankle from the hip.
pub fn leg_reach(foot: &Foot, positions: &[DVec3]) -> f64 {
    let (hip, ankle) = (positions[foot.hip], positions[foot.ankle]);
    let straight = foot.knee.map_or(0.0, |knee| hip.distance(positions[knee]) + positions[knee].distance(ankle));
    hip.distance(ankle).max(MOST_REACH * straight)
}

/// The side to which the knee mostly bends in `poses`, for [`Foot::knee_side`].
pub fn usual_knee_side(anatomy: &Anatomy, foot: &Foot, poses: &[BodyPose]) -> Option<DVec3> {
    let knee = foot.knee?;
    let bulge = |pose: &BodyPose| {
        let [hip, knee, ankle] = [foot.hip, knee, foot.ankle].map(|point| pose.positions[point]);
        pose.turns[foot.hip].inverse() * (knee - hip).reject_from_normalized((ankle - hip).normalize_or_zero())
    };
    let habit = resting_side(anatomy, foot, knee) * KNEE_HABIT * foot.leg_length;
    poses.iter().map(|pose| bulge(pose) + habit).sum::<DVec3>().try_normalize()
}

/// Slides the ankle along the line from the hip, until it is `distance` away.
fn bend(anatomy: &Anatomy, foot: &Foot, knee: usize, pose: &mut BodyPose, distance: f64) {
    let [hip, middle, ankle] = [foot.hip, knee, foot.ankle].map(|point| pose.positions[point]);
    let (thigh, shin) = (hip.distance(middle), middle.distance(ankle));
    let Some(line) = (ankle - hip).try_normalize().filter(|_| thigh.min(shin) > 1e-9) else { return };
    let distance = distance.max((thigh - shin).abs()).max(1e-9);
    let along = (distance * distance + thigh * thigh - shin * shin) / (2.0 * distance);
    let out = (thigh * thigh - along * along).max(0.0).sqrt();

    let bulge = (middle - hip).reject_from_normalized(line);
    let habit = foot.knee_side.unwrap_or_else(|| resting_side(anatomy, foot, knee));
    let habit = (pose.turns[foot.hip] * habit).reject_from_normalized(line);
    let pull = match foot.knee_side {
        // A knee on the wrong side is mirrored, and any further bend goes to the right one, so it never snaps across.
        Some(_) => (-2.0 * bulge.dot(habit)).max(0.0) + (out - bulge.length()).max(0.0),
        None => 2.0 * (KNEE_HABIT * thigh - bulge.length()).max(0.0),
    };
    let side = (bulge + habit * pull).try_normalize().unwrap_or_else(|| line.any_orthonormal_vector());
    aim(anatomy, pose, foot.hip, knee, hip + line * along + side * out);
    aim(anatomy, pose, knee, foot.ankle, hip + line * distance);
}

/// The way that the knee sticks out at rest. A straight leg bends forward.
fn resting_side(anatomy: &Anatomy, foot: &Foot, knee: usize) -> DVec3 {
    let [hip, knee, ankle] = [foot.hip, knee, foot.ankle].map(|point| anatomy.points[point].rest);
    let bulge = (knee - hip).reject_from_normalized((ankle - hip).normalize_or(DVec3::NEG_Y));
    if bulge.length() > 0.1 * hip.distance(knee) { bulge.normalize() } else { DVec3::Z }
}

/// Turns `joint` by the least that puts `end` on the line to `goal`.
fn aim(anatomy: &Anatomy, pose: &mut BodyPose, joint: usize, end: usize, goal: DVec3) {
    let pivot = pose.positions[joint];
    turn(anatomy, pose, joint, swing(pose.positions[end] - pivot, goal - pivot));
}

/// The least rotation from one direction to another, or none if either has no length.
pub fn swing(from: DVec3, to: DVec3) -> DQuat {
    let directions = from.try_normalize().zip(to.try_normalize());
    directions.map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}

fn turn(anatomy: &Anatomy, pose: &mut BodyPose, joint: usize, rotation: DQuat) {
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
            turn(&anatomy, &mut pose, knee, DQuat::from_rotation_x(f64::from(step) * 0.05));
            assert!(hold_foot(&anatomy, &foot, &mut pose, goal) < 1e-6);
            assert!(pose.positions[knee].z > goal.z + 0.05, "at step {step}");
        }
    }

    #[test]
    fn a_goal_out_of_reach_is_missed_by_the_distance_returned() {
        let anatomy = Anatomy::of(&biped(), None).unwrap();
        let (foot, mut pose) = (&Foot::all(&anatomy)[0], standing(&anatomy));
        let goal = pose.positions[foot.ankle] - DVec3::Y;
        assert!((hold_foot(&anatomy, foot, &mut pose, goal) - 1.0).abs() < 0.01);
    }
}
