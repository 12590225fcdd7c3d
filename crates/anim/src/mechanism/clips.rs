//! The parts that an asset's own clips show at work.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use rigline_scene::{Clip, Scene};

use super::{Kind, Part, Source, main_axes, names::is_called};
use crate::{
    anatomy::{Anatomy, is_generated},
    motion::{BodyPose, poses_of_clip, rotation_between},
};

// These bound the work.
const MOST_CLIPS: usize = 24;
const MOST_FRAMES: usize = 600;

/// Less than these, in radians and body sizes, is no motion.
const LEAST_BEND: f64 = 0.02;
const LEAST_SLIDE: f64 = 0.01;
/// A joint is a hinge if it strays from its axis by less than this share of how far it rotates.
const PLAY: f64 = 0.15;
/// A hinge that goes this far round in one clip is an axle.
const ROUND: f64 = 0.8 * TAU;
const CLOSING: &str = "close closing shut off release lower";

pub struct Played<'a> {
    anatomy: &'a Anatomy,
    clips: Vec<(&'a Clip, Vec<BodyPose>)>,
}

impl<'a> Played<'a> {
    pub fn new(scene: &'a Scene, anatomy: &'a Anatomy) -> Self {
        let play = |clip: &'a Clip| {
            let times = clip.frame_times();
            (clip, poses_of_clip(scene, anatomy, clip, &times[..times.len().min(MOST_FRAMES)]))
        };
        let own = scene.clips.iter().filter(|clip| !is_generated(clip));
        Self { anatomy, clips: own.take(MOST_CLIPS).map(play).filter(|(_, poses)| !poses.is_empty()).collect() }
    }

    /// `None` if no clip moves that joint.
    pub fn part(&self, point: usize) -> Option<Part> {
        let (points, parent) = (&self.anatomy.points, self.anatomy.tree.parent(point));
        let above = |pose: &BodyPose| parent.map_or(DQuat::IDENTITY, |parent| pose.turns[parent]).inverse();
        let bends = self.each(|pose| rotation_between(DQuat::IDENTITY, above(pose) * pose.turns[point]));
        let slides = self.each(|pose| match parent {
            Some(p) => {
                above(pose) * (pose.positions[point] - pose.positions[p]) - (points[point].rest - points[p].rest)
            }
            None => pose.positions[point] - points[point].rest,
        });
        let farthest = |values: &[Vec<DVec3>]| values.iter().flatten().map(|value| value.length()).fold(0.0, f64::max);
        let (bend, slide) = (farthest(&bends), farthest(&slides));
        let is_slider = slide > LEAST_SLIDE && slide > bend;
        if !is_slider && bend < LEAST_BEND {
            return None;
        }
        let values = if is_slider { slides } else { bends };
        let axis = main_axes(values.concat().into_iter())[0].0;
        if !is_slider && values.iter().flatten().any(|value| value.reject_from_normalized(axis).length() > PLAY * bend)
        {
            return Some(Part::new(point, Kind::Ball, axis, [0.0, bend], Source::Clips));
        }
        let along = |values: &Vec<DVec3>| {
            let along = values.iter().map(|value| value.dot(axis));
            if is_slider { along.collect() } else { unwound(along) }
        };
        let courses: Vec<Vec<f64>> = values.iter().map(along).collect();
        let ends =
            |course: &[f64]| course.iter().fold([f64::MAX, f64::MIN], |[low, high], &v| [low.min(v), high.max(v)]);
        let span = |course: &[f64]| ends(course)[1] - ends(course)[0];
        // Of clips that go about as far, the first counts.
        let widest = courses.iter().map(|course| span(course)).fold(0.0, f64::max);
        let (course, (clip, _)) = courses.iter().zip(&self.clips).find(|(course, _)| span(course) >= 0.9 * widest)?;
        let (first, last) = (course[0], course[course.len() - 1]);
        if !is_slider && widest > ROUND {
            return Some(Part::new(point, Kind::Axle, axis * (last - first).signum(), [0.0, TAU], Source::Clips));
        }
        let [low, high] = ends(&[courses.concat(), vec![0.0]].concat());
        let closed = if is_called(&clip.name, CLOSING) { last } else { first };
        let range = if closed - low <= high - closed { [low, high] } else { [high, low] };
        Some(Part::new(point, if is_slider { Kind::Slider } else { Kind::Hinge }, axis, range, Source::Clips))
    }

    /// A measure of each frame of each clip.
    fn each(&self, measure: impl Fn(&BodyPose) -> DVec3) -> Vec<Vec<DVec3>> {
        self.clips.iter().map(|(_, poses)| poses.iter().map(&measure).collect()).collect()
    }
}

/// Angles that go on past half a turn, and do not jump back.
fn unwound(angles: impl Iterator<Item = f64>) -> Vec<f64> {
    let unwind = |last: &mut f64, angle: f64| {
        *last += (angle - *last + PI).rem_euclid(TAU) - PI;
        Some(*last)
    };
    angles.scan(0.0, unwind).collect()
}
