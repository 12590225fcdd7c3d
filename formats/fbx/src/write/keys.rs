//! Linear FBX keys that follow a scene's curves.
//!
//! Importers differ over tangents, and some ignore them, so nothing is written as cubic. A span between two keys is
//! cut instead, on a frame while there is one, until a straight line is true enough.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use rigline_scene::{Clip, Curve, Interpolation, KeyValue};

use crate::{conventions::ON_FRAME, placement::Gimbal, varying::sort_times};

/// How far keys may stray from their curve, in radians or as a share of the curve's range.
const ON_FRAMES: f64 = 1e-5;
const BETWEEN_FRAMES: f64 = 1e-4;
/// A curve with a key on every frame is only a guess between them, and animators expect its keys on frames.
const BETWEEN_BAKED_FRAMES: f64 = 2e-3;

/// Importers that turn keys into quaternions blend those in a line, which is true only for small turns. In degrees.
const MOST_TURN: f64 = 10.0;
/// No span is cut below this share of a frame.
const SHORTEST_SPAN: f64 = 1.0 / 64.0;
/// How long a jump takes in a curve that is otherwise smooth, in seconds.
const JUMP: f64 = 1e-4;

pub struct Keys {
    pub times: Vec<f64>,
    pub values: Vec<DVec3>,
    pub steps: bool,
}

/// Where a curve has its keys and how it goes between them.
pub struct Shape {
    times: Arc<[f64]>,
    steps: bool,
    bends: bool,
}

impl Shape {
    pub fn of<T>(curve: &Curve<T>) -> Self {
        let (steps, bends) = match curve.interpolation {
            Interpolation::Step => (true, false),
            Interpolation::Linear => (false, false),
            Interpolation::Cubic(_) => (false, true),
        };
        Self { times: curve.times.clone(), steps, bends }
    }
}

impl Keys {
    pub fn held(clip: &Clip, value: DVec3) -> Self {
        let times = key_times(clip, &[], false);
        Self { values: vec![value; times.len()], times, steps: false }
    }

    /// For a translation, a scale or a number. `vector` makes three numbers of a key.
    pub fn of_curve<T: KeyValue>(clip: &Clip, curve: &Curve<T>, vector: impl Fn(T) -> DVec3) -> Self {
        Self::of_vector(clip, &[Shape::of(curve)], |time| vector(curve.sample(time)))
    }

    /// For a vector that depends on curves with these shapes.
    pub fn of_vector(clip: &Clip, shapes: &[Shape], value: impl Fn(f64) -> DVec3) -> Self {
        let times = shapes.iter().flat_map(|shape| shape.times.iter());
        let bounds = times.map(|&time| value(time)).map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let range = bounds.map_or(0.0, |(low, high)| low.distance(high).max(1e-3 * high.length())).max(1e-9);
        let error = |time, line: DVec3| value(time).distance(line) / range;
        Follower { clip, value: |time, _| value(time), error, most_step: f64::INFINITY, between_baked: f64::INFINITY }
            .follow(shapes, DVec3::ZERO)
    }

    /// Euler angles that start near `rest` and never flip.
    pub fn of_rotation(clip: &Clip, curve: &Curve<DQuat>, gimbal: &Gimbal, rest: DVec3) -> Self {
        let value = |time, near| gimbal.angles(curve.sample(time), near);
        let error = |time, line| 2.0 * (curve.sample(time).conjugate() * gimbal.rotation(line)).xyz().length();
        Follower { clip, value, error, most_step: MOST_TURN, between_baked: BETWEEN_BAKED_FRAMES }
            .follow(&[Shape::of(curve)], rest)
    }
}

/// The keys of some curves that lie in a clip, and its ends.
fn key_times(clip: &Clip, shapes: &[Shape], all_step: bool) -> Vec<f64> {
    let mut times = vec![0.0, clip.duration];
    // The frame before a step holds its value for the importers that treat every key as linear.
    let lead = if all_step { 1.0 / clip.rate() } else { JUMP };
    for shape in shapes {
        let jumps = shape.times.windows(2).filter(|span| match span[1] - span[0] {
            length if length < 1e-6 => !all_step,
            length => shape.steps && length > 1.5 * lead,
        });
        let all = shape.times.iter().copied().chain(jumps.map(|span| span[1] - lead));
        times.extend(all.filter(|time| (0.0..clip.duration).contains(time)));
    }
    sort_times(&mut times);
    times
}

struct Follower<'a, V, E> {
    clip: &'a Clip,
    /// The value at a time, given that of the key before.
    value: V,
    /// How wrong a value is at a time.
    error: E,
    most_step: f64,
    between_baked: f64,
}

impl<V: Fn(f64, DVec3) -> DVec3, E: Fn(f64, DVec3) -> f64> Follower<'_, V, E> {
    fn follow(&self, shapes: &[Shape], near: DVec3) -> Keys {
        let (steps, bends) = (shapes.iter().all(|shape| shape.steps), shapes.iter().any(|shape| shape.bends));
        let mut keys = Keys { times: vec![0.0], values: vec![(self.value)(0.0, near)], steps };
        for span in key_times(self.clip, shapes, steps).windows(2) {
            let is_baked = !bends && (span[1] - span[0]) * self.clip.rate() < 1.5;
            self.reach(&mut keys, span[1], if is_baked { self.between_baked } else { BETWEEN_FRAMES });
        }
        keys
    }

    /// Adds a key at `end`, and as many before it as the span needs.
    fn reach(&self, keys: &mut Keys, end: f64, between_frames: f64) {
        let (start, from) = (keys.times[keys.times.len() - 1], keys.values[keys.values.len() - 1]);
        let to = (self.value)(end, from);
        let strays = |tolerance: f64| {
            let error = |share: f64| (self.error)(start + (end - start) * share, from.lerp(to, share));
            tolerance.is_finite() && [0.5, 0.21, 0.79].into_iter().any(|share| error(share) > tolerance)
        };
        let is_long = (end - start) * self.clip.rate() > SHORTEST_SPAN;
        let cut = match self.middle_frame(start, end) {
            _ if keys.steps => None,
            Some(frame) => ((to - from).abs().max_element() > self.most_step || strays(ON_FRAMES)).then_some(frame),
            None => (is_long && strays(between_frames)).then_some(start.midpoint(end)),
        };
        match cut {
            Some(cut) => [cut, end].into_iter().for_each(|time| self.reach(keys, time, between_frames)),
            None => {
                keys.times.push(end);
                keys.values.push(to);
            }
        }
    }

    fn middle_frame(&self, start: f64, end: f64) -> Option<f64> {
        let rate = self.clip.rate();
        let (first, last) = ((start * rate + ON_FRAME).ceil(), (end * rate - ON_FRAME).floor());
        (first <= last).then(|| first.midpoint(last).floor() / rate)
    }
}
