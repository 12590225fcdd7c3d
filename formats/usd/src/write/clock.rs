//! When to sample. USD draws straight lines between samples, so steps and splines need more than their keys.

use std::collections::HashSet;

use glam::{DQuat, DVec3};
use rigline_scene::{Clip, Curve, Interpolation, KeyValue};

use super::motion::NodeCurves;
use crate::layer::Data;

/// The seconds over which a step is made.
const STEP_SECONDS: f64 = 1e-4;
/// A spline is followed to this share of its largest value, with up to `1 << MOST_HALVINGS` samples a frame.
const SPLINE_ERROR: f64 = 1e-3;
const MOST_HALVINGS: u32 = 3;

pub trait Measured: KeyValue {
    fn size(self) -> f64;

    fn gap(self, other: Self) -> f64 {
        (self + other * -1.0).size()
    }
}

impl Measured for f64 {
    fn size(self) -> f64 {
        self.abs()
    }
}

impl Measured for DVec3 {
    fn size(self) -> f64 {
        self.length()
    }
}

impl Measured for DQuat {
    fn size(self) -> f64 {
        self.length()
    }
}

/// The times at which some curves of a clip are to be sampled together.
pub struct Clock<'a> {
    clip: &'a Clip,
    codes_per_second: f64,
    times: Vec<f64>,
    /// The addresses of the key lists that are in `times`, as many curves share one.
    known: HashSet<usize>,
}

/// How far off a time may be for having been stored in single precision.
fn slack(time: f64) -> f64 {
    1e-6 + time.abs() * 2e-7
}

/// The nearest whole frame, if `time` is that but for rounding.
fn snap(time: f64, rate: f64) -> f64 {
    let whole = (time * rate).round() / rate;
    if (whole - time).abs() <= slack(time) { whole } else { time }
}

impl<'a> Clock<'a> {
    pub fn new(clip: &'a Clip, codes_per_second: f64) -> Self {
        Self { clip, codes_per_second, times: vec![0.0, clip.duration], known: HashSet::new() }
    }

    pub fn code(&self, time: f64) -> f64 {
        let code = (snap(self.clip.start, self.clip.rate()) + snap(time, self.clip.rate())) * self.codes_per_second;
        if (code - code.round()).abs() < 1e-6 { code.round() } else { code }
    }

    pub fn add_node(&mut self, curves: NodeCurves) {
        curves.translation.into_iter().chain(curves.scale).for_each(|curve| self.add(curve));
        curves.rotation.into_iter().for_each(|curve| self.add(curve));
    }

    pub fn add_frames(&mut self) {
        if self.known.insert(0) {
            self.times.extend(self.clip.frame_times().iter());
        }
    }

    /// Enough for an attribute that USD holds between its samples.
    pub fn add_keys<T>(&mut self, curve: &Curve<T>) {
        if self.known.insert(curve.times.as_ptr().addr()) {
            self.times.extend(curve.times.iter());
        }
    }

    pub fn add<T: Measured>(&mut self, curve: &Curve<T>) {
        self.add_keys(curve);
        let is_stepped = curve.interpolation == Interpolation::Step;
        for (times, _) in curve.times.windows(2).zip(curve.values.windows(2)).filter(|(_, v)| v[0] != v[1]) {
            let ramp = STEP_SECONDS.max(10.0 * slack(times[1]));
            if times[1] - times[0] <= 2.0 * slack(times[1]) {
                self.times.extend([times[1] - ramp, times[1] + ramp]);
            } else if is_stepped {
                self.times.push(times[1] - ramp);
            }
        }
        if let Interpolation::Cubic(_) = curve.interpolation {
            self.add_frames();
            let limit = SPLINE_ERROR * curve.values.iter().map(|value| value.size()).fold(0.0, f64::max);
            self.clip.frame_times().windows(2).for_each(|ends| self.halve(curve, [ends[0], ends[1]], limit, 0));
        }
    }

    fn halve<T: Measured>(&mut self, curve: &Curve<T>, [from, to]: [f64; 2], limit: f64, depth: u32) {
        let middle = from.midpoint(to);
        if depth < MOST_HALVINGS && curve.sample(from).blend(curve.sample(to), 0.5).gap(curve.sample(middle)) > limit {
            self.times.push(middle);
            self.halve(curve, [from, middle], limit, depth + 1);
            self.halve(curve, [middle, to], limit, depth + 1);
        }
    }

    /// Each time within the clip and its time code, in order.
    pub fn ticks(mut self) -> Vec<(f64, f64)> {
        let mut times = std::mem::take(&mut self.times);
        times.retain(|time| (0.0..=self.clip.duration).contains(time));
        times.sort_by(f64::total_cmp);
        let mut ticks: Vec<_> = times.into_iter().map(|time| (snap(time, self.clip.rate()), self.code(time))).collect();
        ticks.dedup_by(|later, earlier| later.1 - earlier.1 < 1e-5);
        ticks
    }
}

/// Leaves out the samples in the middle of a run of equal ones.
pub fn samples(rows: impl IntoIterator<Item = (f64, Vec<f64>)>) -> Vec<(f64, Data)> {
    let mut samples = Vec::new();
    rows.into_iter().for_each(|(code, numbers)| push_sample(&mut samples, code, Data::Numbers(numbers)));
    samples
}

/// As [`samples`], one at a time.
pub fn push_sample(samples: &mut Vec<(f64, Data)>, code: f64, data: Data) {
    match &mut samples[..] {
        [.., before, last] if before.1 == data && last.1 == data => last.0 = code,
        _ => samples.push((code, data)),
    }
}
