//! When each foot is planted, whether the clip travels or plays in place.
//!
//! A foot that slides is still planted, so speed cannot decide alone: a foot is planted when it is down, keeps its
//! height, and is either slow or the slowest of those that are down. Everything is in body space.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::{
    BodyPose, Foot,
    foot_path::{Path, SLOW, Slip},
};
use crate::anatomy::Anatomy;

/// Farther than this many legs from the ground, a body flies or swims, and only a slow foot is planted.
const ALOFT: f64 = 0.3;

#[derive(Debug, Clone, Default)]
pub struct Contacts {
    /// One for each of the anatomy's legs.
    pub feet: Vec<Footfalls>,
    /// How the ground moves under a cycle that plays in place, each second. Zero for any other clip.
    pub ground_velocity: DVec3,
    /// Whether the body leaves the place where it starts.
    pub travels: bool,
    /// The [`Foot::lift`] of a foot on the ground. That is the rest pose's floor or the world's zero, whichever the
    /// feet are nearer: many skeletons rest with their hips at the origin.
    pub ground: f64,
    /// How far above the ground the feet usually stand. Negative is below.
    pub clearance: f64,
}

#[derive(Debug, Clone)]
pub struct Footfalls {
    pub foot: Foot,
    /// In order, and never sharing a frame.
    pub stances: Vec<Stance>,
}

/// A run of frames on which a foot is planted.
#[derive(Debug, Clone)]
pub struct Stance {
    pub first: usize,
    /// For each frame, how far the foot has slipped over the ground since the first. Rolling and pivoting are no slip.
    pub slip: Vec<DVec3>,
}

impl Stance {
    pub fn last(&self) -> usize {
        self.first + self.slip.len() - 1
    }

    pub fn frames(&self) -> RangeInclusive<usize> {
        self.first..=self.last()
    }

    /// The farthest that the foot gets from where it landed.
    pub fn slide(&self) -> f64 {
        self.slip.iter().map(|slip| slip.length()).fold(0.0, f64::max)
    }
}

impl Footfalls {
    pub fn is_planted(&self, frame: usize) -> bool {
        let next = self.stances.partition_point(|stance| stance.last() < frame);
        self.stances.get(next).is_some_and(|stance| stance.first <= frame)
    }
}

impl Contacts {
    /// `poses` are `rate` to the second. Only their positions are read.
    pub fn find(anatomy: &Anatomy, poses: &[BodyPose], rate: f64) -> Self {
        let paths: Vec<Path> =
            Foot::all(anatomy).into_iter().map(|foot| Path::new(anatomy, foot, poses, rate)).collect();
        if paths.is_empty() || poses.is_empty() {
            return Self::default();
        }
        let leg = paths.iter().map(|path| path.foot.leg_length).sum::<f64>() / paths.len() as f64;
        let lowest = (0..poses.len()).map(|frame| paths.iter().map(|path| path.lifts[frame]).fold(f64::MAX, f64::min));
        let level = quantile(lowest, 0.3);
        let zero = -anatomy.floor * anatomy.to_body.matrix3.y_axis.y;
        let ground = if (level - zero).abs() < level.abs() { zero } else { 0.0 };

        let downs: Vec<Vec<bool>> = paths.iter().map(|path| path.steps_down(level)).collect();
        let travels = travels(poses, leg);
        let ground_velocity = if travels { DVec3::ZERO } else { belt(&paths, &downs, leg) };
        let mut slips: Vec<Vec<Option<Slip>>> =
            paths.iter().zip(&downs).map(|(path, down)| path.slips(down, ground_velocity)).collect();
        paths.iter().zip(&mut slips).for_each(|(path, slips)| path.drop_skims(slips, &paths, ground_velocity));
        let is_aloft = (level - ground).abs() > ALOFT * leg;
        let fastest_planted = |step: usize| {
            let slowest = slips.iter().filter_map(|slips| Some(slips[step]?.speed)).reduce(f64::min);
            slowest.filter(|_| !is_aloft).map_or(0.0, |slowest| 1.3 * slowest).max(SLOW * leg)
        };
        let limits: Vec<f64> = (0..poses.len() - 1).map(fastest_planted).collect();
        let footfalls = |(path, slips): (&Path, &Vec<_>)| Footfalls {
            foot: path.foot.clone(),
            stances: path.stances(slips, &limits),
        };
        let feet = paths.iter().zip(&slips).map(footfalls).collect();
        Self { feet, ground_velocity, travels, ground, clearance: level - ground }
    }

    pub fn stances(&self) -> impl Iterator<Item = (&Foot, &Stance)> {
        self.feet.iter().flat_map(|falls| falls.stances.iter().map(|stance| (&falls.foot, stance)))
    }

    pub fn longest_slide(&self) -> f64 {
        self.stances().map(|(_, stance)| stance.slide()).fold(0.0, f64::max)
    }
}

/// The value that `share` of `values` lie below, or 0 if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f64 * share).round() as usize, f64::total_cmp).1
}

fn travels(poses: &[BodyPose], leg: f64) -> bool {
    let away = |pose: &BodyPose| (pose.positions[0] - poses[0].positions[0]).with_y(0.0).length();
    poses.last().is_some_and(|last| away(last) > 0.4 * leg) || poses.iter().any(|pose| away(pose) > 1.5 * leg)
}

/// The usual velocity of the feet that are down, if they are not standing.
fn belt(paths: &[Path], downs: &[Vec<bool>], leg: f64) -> DVec3 {
    let mut velocities = Vec::new();
    for (path, down) in paths.iter().zip(downs) {
        let steps = (0..down.len()).filter(|&step| down[step]);
        velocities.extend(steps.map(|step| path.velocity(path.bearer(step), step)));
    }
    let [x, z] = [0, 2].map(|axis| quantile(velocities.iter().map(|velocity| velocity[axis]), 0.5));
    Some(DVec3::new(x, 0.0, z)).filter(|usual| usual.length() > 0.15 * leg).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use rigline_testing::biped;

    use super::*;
    use crate::motion::testing::{RATE, SPEED, standing, walk};

    fn stances(contacts: &Contacts) -> Vec<RangeInclusive<usize>> {
        contacts.feet[0].stances.iter().map(Stance::frames).collect()
    }

    #[test]
    fn a_walk_has_the_same_stances_travelling_and_in_place() {
        let anatomy = Anatomy::of(&biped(), None).unwrap();
        for (pace, belt) in [(1.0, 0.0), (0.0, -SPEED)] {
            let contacts = Contacts::find(&anatomy, &walk(&anatomy, pace), RATE);
            assert_eq!(stances(&contacts), [0..=18, 30..=48, 60..=78]);
            assert!(contacts.ground_velocity.distance(DVec3::Z * belt) < 1e-6);
            assert!(contacts.stances().all(|(_, stance)| stance.slide() < 1e-6));
            assert!(contacts.feet[0].is_planted(30) && !contacts.feet[0].is_planted(29));
        }
    }

    #[test]
    fn a_skating_foot_is_planted_and_slips() {
        let anatomy = Anatomy::of(&biped(), None).unwrap();
        let contacts = Contacts::find(&anatomy, &walk(&anatomy, 2.0), RATE);
        assert_eq!(stances(&contacts), [0..=18, 30..=48, 60..=78]);
        assert!((contacts.feet[0].stances[1].slide() - SPEED * 18.0 / RATE).abs() < 1e-6);
    }

    #[test]
    fn a_body_that_glides_plants_no_foot() {
        let anatomy = Anatomy::of(&biped(), None).unwrap();
        for height in [0.0, 1.0] {
            let mut poses = vec![standing(&anatomy); 60];
            for (frame, pose) in poses.iter_mut().enumerate() {
                pose.positions.iter_mut().for_each(|place| *place += DVec3::new(0.0, height, frame as f64 / RATE));
            }
            assert_eq!(Contacts::find(&anatomy, &poses, RATE).stances().count(), 0);
        }
    }
}
