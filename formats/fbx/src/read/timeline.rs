//! The times at which FBX curves are sampled to become a scene's.

use std::{borrow::Cow, cell::OnceCell, sync::Arc};

use rigline_scene::{Curve, Interpolation};
use ufbx::{AnimCurve, ExtrapolationMode, Interpolation as Segment};

use crate::conventions::ON_FRAME;

/// A jump in a curve that is otherwise smooth becomes a ramp this long, in seconds. The ramp keeps the same distance
/// from its key, so that rounding the key's time cannot put it on the ramp.
const RAMP: f64 = 2.5e-4;

/// A take's range, in seconds on the file's timeline.
pub struct Timeline {
    pub start: f64,
    pub end: f64,
    pub rate: f64,
    /// Every frame, as the file's times and as the clip's.
    frames: OnceCell<(Vec<f64>, Arc<[f64]>)>,
    ends: Arc<[f64]>,
}

/// Where one curve of the scene has its keys.
pub struct Sampling<'a> {
    times: Arc<[f64]>,
    /// For each key, the time in the file that gives its value.
    moments: Cow<'a, [f64]>,
    steps: bool,
}

impl Sampling<'_> {
    pub fn curve<T>(&self, value: impl FnMut(f64) -> T) -> Curve<T> {
        let interpolation = if self.steps { Interpolation::Step } else { Interpolation::Linear };
        Curve { times: self.times.clone(), values: self.moments.iter().copied().map(value).collect(), interpolation }
    }
}

/// Whether a curve has more than one value.
pub fn moves(curve: &AnimCurve) -> bool {
    curve.keyframes.windows(2).any(|pair| {
        let bulges = pair[0].interpolation == Segment::Cubic && (pair[0].right.dy != 0.0 || pair[1].left.dy != 0.0);
        pair[0].value != pair[1].value || bulges
    })
}

impl Timeline {
    pub fn new(start: f64, end: f64, rate: f64) -> Self {
        let ends = if end > start { vec![0.0, end - start] } else { vec![0.0] };
        Self { start, end, rate, frames: OnceCell::new(), ends: ends.into() }
    }

    pub fn frame_count(&self) -> f64 {
        (self.end - self.start) * self.rate + 1.0
    }

    /// Whether a curve has keys that change it more than a frame outside the take.
    pub fn cuts(&self, curve: &AnimCurve) -> bool {
        let margin = (1.0 + ON_FRAME) / self.rate;
        let is_outside =
            |pair: &&[ufbx::Keyframe]| pair[0].time < self.start - margin || pair[1].time > self.end + margin;
        curve.keyframes.windows(2).filter(is_outside).any(|pair| pair[0].value != pair[1].value)
    }

    /// One value for the whole take.
    pub fn held<T: Clone>(&self, value: T) -> Curve<T> {
        Curve { times: self.ends.clone(), values: vec![value; self.ends.len()], interpolation: Interpolation::Linear }
    }

    /// For a value that depends on `curves`, all of which move. `is_linear` says that it is a linear function of them.
    pub fn sampling(&self, curves: &[&AnimCurve], is_linear: bool) -> Sampling<'_> {
        if curves.is_empty() {
            return Sampling { times: Arc::new([0.0]), moments: vec![self.start].into(), steps: false };
        }
        let spans = || curves.iter().flat_map(|curve| self.keys_near(curve).windows(2));
        let is_flat = |pair: &[ufbx::Keyframe]| pair[0].value == pair[1].value;
        let all_are = |kind| spans().all(|pair| pair[0].interpolation == kind);
        let extrapolates = curves.iter().any(|curve| self.extrapolates(curve));
        let keys = || curves.iter().flat_map(|curve| self.keys_near(curve)).map(|key| key.time);
        if !extrapolates && all_are(Segment::ConstantPrev) {
            return self.at(keys().map(|time| (time, time)).collect(), true);
        }

        let ramps = spans().filter(|pair| !is_flat(pair) && pair[1].time - pair[0].time > 3.0 * RAMP);
        let ramps = ramps.filter_map(|pair| match (pair[0].interpolation, pair[0].time, pair[1].time) {
            (Segment::ConstantPrev, _, to) => Some([(to - 2.0 * RAMP, to - 2.0 * RAMP), (to - RAMP, to)]),
            (Segment::ConstantNext, from, _) => Some([(from + RAMP, from), (from + 2.0 * RAMP, from + 2.0 * RAMP)]),
            _ => None,
        });
        let mut samples: Vec<(f64, f64)> = ramps.flatten().collect();
        let needs_frames = extrapolates || !is_linear || !all_are(Segment::Linear);
        let (first, last) =
            keys().fold((self.end, self.start), |(first, last), time| (first.min(time), last.max(time)));
        let (first, last) = if extrapolates { (self.start, self.end) } else { (first, last) };
        let most_keys = curves.iter().map(|curve| self.keys_near(curve).len()).max().unwrap_or(0) as f64;
        let wanted = if needs_frames { (last - first) * self.rate } else { most_keys };

        // Curves that are baked on frames share one list of times, which is the usual case and the fast one.
        let is_on_frame = |time: f64| (time * self.rate - (time * self.rate).round()).abs() < ON_FRAME;
        if samples.is_empty() && wanted * 2.0 >= self.frame_count() && keys().all(is_on_frame) {
            let (moments, times) = self.frames();
            return Sampling { times: times.clone(), moments: moments.into(), steps: false };
        }
        samples.extend(keys().map(|time| (time, time)));
        if needs_frames {
            samples.extend(self.frames_between(first, last).map(|time| (time, time)));
        }
        self.at(samples, false)
    }

    /// From pairs of a key's time and the moment that gives its value, in any order.
    fn at(&self, mut samples: Vec<(f64, f64)>, steps: bool) -> Sampling<'_> {
        // Of samples that differ only by rounding the last counts, as that one has passed any jump.
        let close = (ON_FRAME / self.rate).min(RAMP / 50.0);
        samples.retain(|(time, _)| (self.start - close..=self.end + close).contains(time));
        samples.extend([(self.start, self.start), (self.end, self.end)]);
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.dedup_by(|later, earlier| {
            let is_same = later.0 - earlier.0 < close;
            earlier.1 = if is_same { later.1.max(earlier.1) } else { earlier.1 };
            is_same
        });
        let times = samples.iter().map(|(time, _)| time.clamp(self.start, self.end) - self.start).collect();
        Sampling { times, moments: samples.iter().map(|(_, moment)| *moment).collect(), steps }
    }

    /// The keys inside the take, and one on either side. Takes may share a long curve.
    fn keys_near<'c>(&self, curve: &'c AnimCurve) -> &'c [ufbx::Keyframe] {
        let keys = &curve.keyframes;
        let first = keys.partition_point(|key| key.time <= self.start).saturating_sub(1);
        let end = (keys.partition_point(|key| key.time < self.end) + 1).min(keys.len());
        keys.get(first..end).unwrap_or_default()
    }

    fn extrapolates(&self, curve: &AnimCurve) -> bool {
        let is_used = |mode| mode != ExtrapolationMode::Constant;
        let (first, last) = (curve.keyframes.first(), curve.keyframes.last());
        (is_used(curve.pre_extrapolation.mode) && first.is_some_and(|key| key.time > self.start))
            || (is_used(curve.post_extrapolation.mode) && last.is_some_and(|key| key.time < self.end))
    }

    /// The frames between two times, leaving out the take's own ends.
    fn frames_between(&self, from: f64, to: f64) -> impl Iterator<Item = f64> {
        let first = (from.max(self.start) * self.rate + ON_FRAME).ceil() as i64;
        let last = (to.min(self.end) * self.rate - ON_FRAME).floor() as i64;
        (first..=last).map(|frame| frame as f64 / self.rate)
    }

    fn frames(&self) -> (&[f64], &Arc<[f64]>) {
        let (moments, times) = self.frames.get_or_init(|| {
            let between = self.frames_between(self.start, self.end);
            let mut moments: Vec<f64> = [self.start].into_iter().chain(between).chain([self.end]).collect();
            moments.dedup();
            let times = moments.iter().map(|moment| moment - self.start).collect();
            (moments, times)
        });
        (moments, times)
    }
}
