//! Holds feet where they stood before an edit moved them. Everything is in body space.

use glam::{DQuat, DVec3};
use rigline_scene::Clip;

use super::placement::{DELIBERATE_TURN, heading, wrapped};
use crate::motion::{BodyPose, Foot, Footfalls, Playback, Stance, lock_feet, usual_knee_side, with_poses};

/// In legs, above the lowest that a foot is in its stance.
const LIFTED: f64 = 0.05;

/// What is known of the ground under a clip. A step is from one frame to the next.
pub trait Ground {
    /// Whether the foot of this number is to be held through the step.
    fn holds(&self, foot: usize, step: usize) -> bool;
    /// Whether a slip on this step is the edit's doing. Any other stays as it is.
    fn is_edited(&self, _step: usize) -> bool {
        true
    }
    /// How the ground moves under a clip that plays in place, each second.
    fn velocity(&self, step: usize) -> DVec3;
}

/// The clip with each held foot kept where it landed.
pub fn plant(playback: &Playback, ground: &impl Ground) -> Clip {
    with_poses(playback, &locked(playback, &playback.poses, ground, |stance| stance.slip[0]))
}

/// The same for a closed loop, which stays closed. A foot is held at the middle of its slip, where the leg reaches best.
pub fn plant_loop(playback: &Playback, ground: &impl Ground) -> Clip {
    struct Rounds<'a, G>(&'a G, usize);
    impl<G: Ground> Ground for Rounds<'_, G> {
        fn holds(&self, foot: usize, step: usize) -> bool {
            self.0.holds(foot, step % self.1)
        }

        fn velocity(&self, step: usize) -> DVec3 {
            self.0.velocity(step % self.1)
        }
    }
    let steps = playback.poses.len() - 1;
    let poses = around_loop(&playback.poses);
    let locked = locked(playback, &poses, &Rounds(ground, steps.max(1)), |stance| stance.slip[stance.slip.len() / 2]);
    with_poses(playback, &locked[steps..=2 * steps])
}

/// A loop's poses, with the round before them and the round after.
pub fn around_loop(poses: &[BodyPose]) -> Vec<BodyPose> {
    let (first, last) = (&poses[0], &poses[poses.len() - 1]);
    let turn = Some(wrapped(heading(last) - heading(first))).filter(|turn| turn.abs() > DELIBERATE_TURN);
    let [start, end] = [first, last].map(|pose| pose.positions[0].with_y(0.0));
    let moved = |pose: &BodyPose, from: DVec3, sign: f64, to: DVec3| {
        let mut pose = pose.clone();
        pose.shift(-from);
        pose.turn(DQuat::from_rotation_y(sign * turn.unwrap_or(0.0)));
        pose.shift(to);
        pose
    };
    let before = poses[..poses.len() - 1].iter().map(|pose| moved(pose, end, -1.0, start));
    before.chain(poses.iter().cloned()).chain(poses[1..].iter().map(|pose| moved(pose, start, 1.0, end))).collect()
}

fn locked(
    playback: &Playback,
    poses: &[BodyPose],
    ground: &impl Ground,
    anchor: fn(&Stance) -> DVec3,
) -> Vec<BodyPose> {
    let (anatomy, rate) = (playback.anatomy, playback.clip.rate());
    let footfalls = |(index, foot): (usize, Foot)| {
        let mut stances: Vec<Stance> = Vec::new();
        let held: Vec<usize> = (0..poses.len() - 1).filter(|&step| ground.holds(index, step)).collect();
        let lift = |step: &usize| {
            foot.lift(anatomy, &poses[*step].positions).max(foot.lift(anatomy, &poses[step + 1].positions))
        };
        // A foot that the edit has lifted is free to go.
        let down = held.chunk_by(|a, b| a + 1 == *b).flat_map(|run| {
            let highest = run.iter().map(lift).fold(f64::MAX, f64::min) + LIFTED * foot.leg_length;
            run.iter().copied().filter(move |step| lift(step) < highest)
        });
        for step in down {
            // A foot slips only as much as its stillest point does.
            let moved = |&point: &usize| (poses[step + 1].positions[point] - poses[step].positions[point]).with_y(0.0);
            let slips = foot.sole.iter().map(|point| moved(point) - ground.velocity(step) / rate);
            let slip = slips.min_by(|a, b| a.length().total_cmp(&b.length())).filter(|_| ground.is_edited(step));
            match stances.last_mut().filter(|stance| stance.last() == step) {
                Some(stance) => stance.slip.push(stance.slip[step - stance.first] + slip.unwrap_or_default()),
                None => stances.push(Stance { first: step, slip: vec![DVec3::ZERO, slip.unwrap_or_default()] }),
            }
        }
        Footfalls { foot: Foot { knee_side: usual_knee_side(anatomy, &foot, poses), ..foot }, stances }
    };
    let feet: Vec<Footfalls> = Foot::all(anatomy).into_iter().enumerate().map(footfalls).collect();
    if feet.is_empty() { poses.to_vec() } else { lock_feet(anatomy, &feet, poses, rate, |_, stance| anchor(stance)) }
}
