//! One foot through a clip: when it is down, and how it slips. Everything is in body space.

use glam::DVec3;

use super::{BodyPose, Foot, Stance};
use crate::anatomy::Anatomy;

// Lengths are in legs, and speeds in legs a second.
/// A foot is down when it is this near the lowest that it gets within `NEARBY_SECONDS`…
const DOWN: f64 = 0.02;
const NEARBY_SECONDS: f64 = 0.3;
/// …and no higher than this above the level that the body stands on.
const UNEVEN: f64 = 0.15;
const MOST_CLIMB: f64 = 0.25;
pub const SLOW: f64 = 0.35;
const SHORTEST_SECONDS: f64 = 0.06;
/// A foot is compared with no more feet than this, lest a fringe of hundreds of strands take their square in time.
const MOST_RIVALS: usize = 16;

/// How a foot that is down moves over the ground in one *step*, which is from a frame to the next.
#[derive(Clone, Copy)]
pub struct Slip {
    offset: DVec3,
    pub speed: f64,
}

pub struct Path<'a> {
    anatomy: &'a Anatomy,
    pub foot: Foot,
    poses: &'a [BodyPose],
    rate: f64,
    pub lifts: Vec<f64>,
}

impl<'a> Path<'a> {
    pub fn new(anatomy: &'a Anatomy, foot: Foot, poses: &'a [BodyPose], rate: f64) -> Self {
        let lifts = poses.iter().map(|pose| foot.lift(anatomy, &pose.positions)).collect();
        Self { anatomy, foot, poses, rate, lifts }
    }

    /// The frames between which a step's speed is measured: about a 30th of a second, lest noise pass for speed.
    fn span(&self, step: usize) -> (usize, usize, f64) {
        let margin = (self.rate / 70.0) as usize;
        let (from, to) = (step.saturating_sub(margin), (step + 1 + margin).min(self.poses.len() - 1));
        (from, to, self.rate / (to - from) as f64)
    }

    pub fn velocity(&self, point: usize, step: usize) -> DVec3 {
        let (from, to, per_second) = self.span(step);
        (self.poses[to].positions[point] - self.poses[from].positions[point]).with_y(0.0) * per_second
    }

    pub fn bearer(&self, frame: usize) -> usize {
        self.foot.bearer(self.anatomy, &self.poses[frame].positions)
    }

    pub fn steps_down(&self, level: f64) -> Vec<bool> {
        let (leg, nearby) = (self.foot.leg_length, (NEARBY_SECONDS * self.rate).min(300.0) as usize + 1);
        let is_down = |step: usize| {
            let around = &self.lifts[step.saturating_sub(nearby)..self.lifts.len().min(step + 2 + nearby)];
            let lowest = around.iter().copied().fold(level + UNEVEN * leg, f64::min);
            let (from, to, per_second) = self.span(step);
            self.lifts[step].max(self.lifts[step + 1]) < lowest + DOWN * leg
                && (self.lifts[to] - self.lifts[from]).abs() * per_second < MOST_CLIMB * leg
        };
        (0..self.poses.len() - 1).map(is_down).collect()
    }

    /// A foot slips only as much as its stillest point does.
    pub fn slips(&self, down: &[bool], ground_velocity: DVec3) -> Vec<Option<Slip>> {
        let slip = |point: usize, step: usize| {
            let moved = self.poses[step + 1].positions[point] - self.poses[step].positions[point];
            let speed = self.velocity(point, step).distance(ground_velocity);
            Slip { offset: moved.with_y(0.0) - ground_velocity / self.rate, speed }
        };
        let least = |step| self.foot.sole.iter().map(|&p| slip(p, step)).min_by(|a, b| a.speed.total_cmp(&b.speed));
        (0..down.len()).map(|step| down[step].then(|| least(step)).flatten()).collect()
    }

    /// `limits` holds the fastest that a planted foot moves on each step.
    pub fn stances(&self, slips: &[Option<Slip>], limits: &[f64]) -> Vec<Stance> {
        let mut stances: Vec<Stance> = Vec::new();
        for (step, slip) in slips.iter().enumerate() {
            let Some(slip) = slip.filter(|slip| slip.speed <= limits[step]) else { continue };
            match stances.last_mut().filter(|stance| stance.last() == step) {
                Some(stance) => stance.slip.push(stance.slip[step - stance.first] + slip.offset),
                None => stances.push(Stance { first: step, slip: vec![DVec3::ZERO, slip.offset] }),
            }
        }
        stances.retain(|stance| (stance.slip.len() - 1) as f64 >= SHORTEST_SECONDS * self.rate && !self.glides(stance));
        stances
    }

    /// Forgets the low, quick steps that this foot takes while another bears the weight.
    pub fn drop_skims(&self, slips: &mut [Option<Slip>], paths: &[Path], ground_velocity: DVec3) {
        let is_quick = |slip: &Option<Slip>| slip.is_some_and(|slip| slip.speed > SLOW * self.foot.leg_length);
        let mut end = 0;
        for run in slips.chunk_by_mut(|a, b| is_quick(a) == is_quick(b)) {
            let steps = end..end + run.len();
            end = steps.end;
            let covered = |path: &Path| {
                steps.clone().map(|step| path.velocity(path.bearer(step), step).distance(ground_velocity)).sum::<f64>()
            };
            let own: f64 = run.iter().flatten().map(|slip| slip.speed).sum();
            if is_quick(&run[0]) && paths.iter().take(MOST_RIVALS).any(|other| covered(other) < own / 2.0) {
                run.fill(None);
            }
        }
    }

    /// Whether the foot just goes along with the body fast or far, as in low flight.
    fn glides(&self, stance: &Stance) -> bool {
        let from_hip = |frame: usize| {
            let positions = &self.poses[frame].positions;
            positions[self.foot.ankle] - positions[self.foot.hip]
        };
        let stride = stance.frames().map(|frame| from_hip(frame).distance(from_hip(stance.first))).fold(0.0, f64::max);
        let seconds = (stance.slip.len() - 1) as f64 / self.rate;
        stance.slide() > self.foot.leg_length * (SLOW * seconds).min(1.0) && stride < 0.15 * stance.slide()
    }
}
