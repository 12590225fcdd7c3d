//! Stands the network's motion on the floor, and plants its feet. Everything is in body space.
//!
//! The network's feet only come near the floor and near a standstill. So unlike `motion::Contacts`, which must raise
//! no false alarm, this takes any foot that is low and slow to be planted.

use glam::DVec3;
use rigline_anim::{
    anatomy::{Anatomy, Character, Hull, centre, lowest},
    motion::{BodyPose, Foot, Footfalls, Stance, blur, ease, hold_foot, lock_feet, quantile, usual_knee_side},
};

use super::{Sequence, tails::Tail};
use crate::{FRAME_RATE, Segment, Travel};

/// How far a flyer or swimmer stays above the floor, in body sizes.
const CLEARANCE: f64 = 0.1;
/// How far skin may sink in, in body sizes, as soft skin does.
const GIVE: f64 = 0.02;
// Lengths are in legs, and speeds in legs a second.
/// A foot is down within this share of the height that it is lifted to, but for the limits below.
const DOWN: f64 = 0.3;
const DOWN_LIMITS: [f64; 2] = [0.035, 0.09];
/// A foot that never comes this near the floor is held up on purpose.
const HELD_UP: f64 = 0.2;
const SLOW: f64 = 0.7;
/// The frames of a loop that are seen again on each side of it, so that its ends are treated alike.
const MARGIN: usize = 90;

pub struct Ground<'a> {
    anatomy: &'a Anatomy,
    feet: Vec<Foot>,
    hull: Hull,
    tail: Tail,
}

impl<'a> Ground<'a> {
    pub fn new(character: &'a Character) -> Self {
        let Character { scene, anatomy, .. } = character;
        Self { anatomy, feet: Foot::all(anatomy), hull: Hull::of(scene, anatomy), tail: Tail::of(character) }
    }

    /// Moves the sequence of one segment to its height, and finds how it travels.
    pub fn settle(&self, sequence: &mut Sequence, segment: &Segment) {
        let lows = || sequence.poses.iter().map(|pose| lowest(&pose.positions));
        let lifts = || sequence.poses.iter().map(|pose| self.lowest_foot(pose));
        let height = match segment.is_cycle {
            _ if segment.is_airborne => (quantile(lows(), 0.0) - CLEARANCE).min(0.0),
            _ if self.feet.is_empty() => quantile(lows(), 0.0).max(0.0),
            true => quantile(lifts(), 0.2),
            // An action that neither starts nor ends on its feet is lifted when it is planted.
            false => {
                let ends = [0, sequence.poses.len() - 1].map(|frame| &sequence.poses[frame]).into_iter();
                let standing = ends.filter(|pose| uprightness(pose) > 0.8).map(|pose| self.lowest_foot(pose));
                standing.reduce(f64::min).unwrap_or_else(|| quantile(lows(), 0.3).max(0.0))
            }
        };
        sequence.poses.iter_mut().for_each(|pose| pose.shift(DVec3::NEG_Y * height));
        for pose in sequence.poses.iter_mut().filter(|_| !segment.is_airborne) {
            self.tail.lay(self.anatomy, pose);
        }

        match segment.travel {
            Travel::None => {}
            Travel::Along(course) => sequence.steps = self.implied_steps(sequence, course),
            Travel::InPoses => sequence.take_out_travel(),
        }
    }

    /// How far a body that steps in place would go on each frame.
    fn implied_steps(&self, sequence: &Sequence, course: DVec3) -> Vec<DVec3> {
        let along = |pose: &BodyPose| if sequence.has_turned() { pose.heading() * course } else { course };
        let courses = blur(&sequence.poses.iter().map(along).collect::<Vec<_>>(), 0.2 * FRAME_RATE);
        let mut pushes = Vec::new();
        for foot in &self.feet {
            let downs = self.downs(foot, &sequence.poses).into_iter().enumerate().filter(|(_, is_down)| *is_down);
            pushes.extend(downs.map(|(step, _)| -self.movement(foot, &sequence.poses, step).dot(courses[step])));
        }
        let speed = quantile(pushes.into_iter().filter(|&push| push > 0.0), 0.6);
        courses.into_iter().map(|course| course * speed).collect()
    }

    pub fn plant(&self, sequence: &mut Sequence, is_loop: bool) {
        let last = sequence.poses.len() - 1;
        let is_loop = is_loop && !sequence.has_turned();
        let margin = if is_loop { MARGIN } else { 0 };
        let frames = || (0..=last + 2 * margin).map(|f| if is_loop { (f + last * margin - margin) % last } else { f });
        let mut poses: Vec<BodyPose> = frames().map(|frame| sequence.poses[frame].clone()).collect();
        let grounds: Vec<Option<DVec3>> =
            frames().map(|f| (!sequence.is_airborne[f]).then_some(sequence.steps[f])).collect();

        self.lift_trunk(&mut poses);
        let falls = |foot: &Foot| {
            let foot = Foot { knee_side: usual_knee_side(self.anatomy, foot, &poses), ..foot.clone() };
            Footfalls { stances: self.stances(&foot, &poses, &grounds), foot }
        };
        let feet: Vec<Footfalls> = self.feet.iter().map(falls).collect();
        poses = lock_feet(self.anatomy, &feet, &poses, FRAME_RATE, |_, stance| centre(&stance.slip).with_y(0.0));
        for pose in &mut poses {
            for Footfalls { foot, .. } in &feet {
                let depth = -self.height(foot, pose);
                if depth > 0.0 && foot.knee.is_some() {
                    hold_foot(self.anatomy, foot, pose, pose.positions[foot.ankle] + DVec3::Y * depth);
                }
            }
        }
        // A leg with no knee cannot give way, so the body rides over it.
        let depths: Vec<f64> =
            poses.iter().map(|pose| -self.lowest_foot(pose).min(lowest(&pose.positions) + GIVE)).collect();
        raise(&mut poses, &depths);

        sequence.poses = poses.drain(margin..=margin + last).collect();
        if is_loop {
            sequence.poses[last] = sequence.poses[0].clone();
        }
    }

    /// Keeps what is not a leg out of the floor: its joints, and its skin too as the body comes to lie down.
    fn lift_trunk(&self, poses: &mut [BodyPose]) {
        let anatomy = self.anatomy;
        let is_leg = |point: usize| self.feet.iter().any(|foot| anatomy.tree.is_under(point, foot.hip));
        let trunk: Vec<usize> = (0..anatomy.points.len()).filter(|&point| !is_leg(point)).collect();
        let depth = |pose: &BodyPose| {
            let joints = trunk.iter().map(|&point| -pose.positions[point].y).fold(0.0, f64::max);
            let skin =
                trunk.iter().filter_map(|&point| self.hull.depth(point, pose.positions[point], pose.turns[point]));
            let skin = skin.map(|depth| depth - GIVE).fold(0.0, f64::max);
            let lying = ease(((0.8 - uprightness(pose)) / 0.5).clamp(0.0, 1.0));
            (joints - if self.feet.is_empty() { 0.0 } else { GIVE }).max(skin * lying)
        };
        raise(poses, &poses.iter().map(depth).collect::<Vec<_>>());
    }

    /// `grounds` holds the body's travel on each frame that has a floor.
    fn stances(&self, foot: &Foot, poses: &[BodyPose], grounds: &[Option<DVec3>]) -> Vec<Stance> {
        let mut stances: Vec<Stance> = Vec::new();
        let upright = self.anatomy.points[foot.hip].rest.y - self.anatomy.points[foot.ankle].rest.y;
        // A leg bears weight while its hip is above its foot, though one that sprawls may dip lower.
        let least_drop = 0.4 * upright - 0.15 * foot.leg_length;
        let height = |frame: usize| self.height(foot, &poses[frame]);
        for (step, is_down) in self.downs(foot, poses).into_iter().enumerate() {
            let Some(travel) = grounds[step].filter(|_| is_down) else { continue };
            let (slip, positions) = (self.movement(foot, poses, step) + travel, &poses[step].positions);
            let slow = SLOW * foot.leg_length / FRAME_RATE;
            let limit = if travel.length() < 0.05 * slow { slow } else { 0.7 * travel.length() };
            if slip.length() > limit || positions[foot.hip].y - positions[foot.ankle].y < least_drop {
                continue;
            }
            match stances.last_mut().filter(|stance| stance.last() == step) {
                Some(stance) => stance.slip.push((stance.slip[step - stance.first] + slip).with_y(height(step + 1))),
                None => stances
                    .push(Stance { first: step, slip: vec![DVec3::Y * height(step), slip.with_y(height(step + 1))] }),
            }
        }
        stances.retain(|stance| stance.slip.len() > 2);
        stances
    }

    /// Whether the foot is low on each step from a frame to the next.
    fn downs(&self, foot: &Foot, poses: &[BodyPose]) -> Vec<bool> {
        let heights: Vec<f64> = poses.iter().map(|pose| self.height(foot, pose) / foot.leg_length).collect();
        let [low, high] = [0.15, 1.0].map(|share| quantile(heights.iter().copied(), share));
        let limit = low.max(0.0) + (DOWN * (high - low)).clamp(DOWN_LIMITS[0], DOWN_LIMITS[1]);
        heights.windows(2).map(|pair| low < HELD_UP && pair[0].max(pair[1]) < limit).collect()
    }

    /// How far the part of the sole that bears the weight moves over the floor in a step.
    fn movement(&self, foot: &Foot, poses: &[BodyPose], step: usize) -> DVec3 {
        let bearer = foot.bearer(self.anatomy, &poses[step].positions);
        (poses[step + 1].positions[bearer] - poses[step].positions[bearer]).with_y(0.0)
    }

    fn height(&self, foot: &Foot, pose: &BodyPose) -> f64 {
        // A toe of the skin may reach past the last joint.
        let lift = foot.lift(self.anatomy, &pose.positions);
        let depths =
            foot.sole.iter().filter_map(|&point| self.hull.depth(point, pose.positions[point], pose.turns[point]));
        depths.map(|depth| -depth).fold(lift, f64::min)
    }

    fn lowest_foot(&self, pose: &BodyPose) -> f64 {
        self.feet.iter().map(|foot| self.height(foot, pose)).fold(f64::MAX, f64::min)
    }
}

/// 1 for a trunk that stands as at rest, and 0 for one on its side.
fn uprightness(pose: &BodyPose) -> f64 {
    (pose.turns[0] * DVec3::Y).y
}

/// Lifts each pose by its depth, if it has one, rounding off the corners.
fn raise(poses: &mut [BodyPose], depths: &[f64]) {
    let lifts: Vec<DVec3> = depths.iter().map(|depth| DVec3::Y * depth.max(0.0)).collect();
    poses.iter_mut().zip(blur(&lifts, 1.0)).for_each(|(pose, lift)| pose.shift(lift));
}
