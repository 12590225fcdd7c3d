//! Curves as glTF needs them: within the clip, on one list of times that rise strictly in 32 bits.

use glam::{DQuat, DVec3};
use rigline_scene::{Curve, Interpolation, KeyValue};

use crate::array::Array;

/// Seconds within which a key counts as at an end of its clip.
const SLACK: f64 = 1e-6;

pub struct Keys<'a> {
    pub times: Vec<f32>,
    pub values: Array,
    pub interpolation: &'a str,
}

/// A clip on the file's timeline.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: f64,
    pub duration: f64,
    pub rate: f64,
}

pub trait Stored: KeyValue {
    const WIDTH: usize;

    fn store(self, numbers: &mut Vec<f32>);

    /// For a key's value, as opposed to its slope.
    fn legal(self) -> Self {
        self
    }
}

impl Stored for f64 {
    const WIDTH: usize = 1;

    fn store(self, numbers: &mut Vec<f32>) {
        numbers.push(self as f32);
    }
}

impl Stored for DVec3 {
    const WIDTH: usize = 3;

    fn store(self, numbers: &mut Vec<f32>) {
        numbers.extend(self.as_vec3().to_array());
    }
}

impl Stored for DQuat {
    const WIDTH: usize = 4;

    fn store(self, numbers: &mut Vec<f32>) {
        numbers.extend(self.to_array().map(|number| number as f32));
    }

    fn legal(self) -> Self {
        if (self.length_squared() - 1.0).abs() < 1e-5 { self } else { self.settle() }
    }
}

/// A curve's incoming slope, value and outgoing slope at a key.
type Key<T> = [T; 3];

impl Span {
    pub fn is_filled_by<'a>(self, mut lists: impl Iterator<Item = &'a [f64]> + Clone) -> bool {
        lists.clone().any(|times| times[0] <= SLACK) && lists.any(|t| t[t.len() - 1] >= self.duration - SLACK)
    }

    /// One sampler for all of `curves`. With `fill`, it has keys at both ends of the clip.
    pub fn keys<T: Stored>(self, curves: &[&Curve<T>], fill: bool) -> Keys<'static> {
        let moving = || curves.iter().filter(|curve| curve.times.len() > 1 || curves.len() == 1);
        let is_cubic = moving().any(|curve| matches!(curve.interpolation, Interpolation::Cubic(_)));
        let is_step = moving().all(|curve| curve.interpolation == Interpolation::Step) && moving().count() > 0;
        let own = &curves[0].times;
        let kind = |curve: &Curve<T>| std::mem::discriminant(&curve.interpolation);
        let is_ready = !fill
            && own[0] >= -SLACK
            && own[own.len() - 1] <= self.duration + SLACK
            && curves[1..].iter().all(|curve| curve.times == *own && kind(curve) == kind(curves[0]));
        let merged = (!is_ready).then(|| self.merge(curves, fill, is_step));
        let (times, rows) = self.narrow(merged.as_ref().map_or(&own[..], |(times, _)| &times[..]));
        // A spline needs two keys.
        let is_cubic = is_cubic && times.len() > 1;
        let mut numbers = Vec::with_capacity(rows.len() * curves.len() * T::WIDTH);
        for row in rows {
            for part in if is_cubic { 0..3 } else { 1..2 } {
                for (index, curve) in curves.iter().enumerate() {
                    let value = match &merged {
                        Some((_, keys)) => keys[row * curves.len() + index][part],
                        None if part == 1 => curve.values[row],
                        None => key(curve, row)[part],
                    };
                    if part == 1 { value.legal() } else { value }.store(&mut numbers);
                }
            }
        }
        let interpolation = match (is_cubic, is_step) {
            (true, _) => "CUBICSPLINE",
            (_, true) => "STEP",
            _ => "LINEAR",
        };
        Keys { times, values: Array::from_floats(T::WIDTH, &numbers), interpolation }
    }

    /// Keys every curve wherever one of them has a key, which changes none of them. A jump takes two keys at one time.
    fn merge<T: KeyValue>(self, curves: &[&Curve<T>], fill: bool, is_step: bool) -> (Vec<f64>, Vec<Key<T>>) {
        let all = curves.iter().flat_map(|curve| curve.times.iter().map(|time| time.clamp(0.0, self.duration)));
        let mut moments: Vec<f64> = all.chain([0.0, self.duration].into_iter().filter(|_| fill)).collect();
        moments.sort_by(f64::total_cmp);
        moments.dedup();
        let (mut times, mut keys) = (Vec::new(), Vec::new());
        for time in moments {
            let before: Vec<_> = curves.iter().map(|curve| limit(curve, time, |key| key < time)).collect();
            let after: Vec<_> = curves.iter().map(|curve| limit(curve, time, |key| key <= time)).collect();
            let sides = || before.iter().zip(&after);
            // Steps jump by themselves, once there is a key to jump from.
            if (!is_step || times.is_empty()) && time > 0.0 && sides().any(|(before, after)| before.0 != after.0) {
                times.extend([time, time]);
                keys.extend(before.iter().map(|&(value, slope)| [slope, value, value * 0.0]));
                keys.extend(after.iter().map(|&(value, slope)| [value * 0.0, value, slope]));
            } else {
                times.push(time);
                keys.extend(sides().map(|(before, after)| [before.1, after.0, after.1]));
            }
        }
        (times, keys)
    }

    /// The times in 32 bits, and which keys they belong to. Of keys that fall together the first and last stay, a hair
    /// apart, and to the side that leaves the nearest frame with the value that it had.
    fn narrow(self, times: &[f64]) -> (Vec<f32>, Vec<usize>) {
        let narrow = |time: f64| (self.start + time.max(0.0)) as f32;
        let (mut narrowed, mut rows) = (Vec::<f32>::with_capacity(times.len()), Vec::with_capacity(times.len()));
        let mut push = |time: f32, row: usize| {
            narrowed.push(narrowed.last().map_or(time, |last| time.max(last.next_up())));
            rows.push(row);
        };
        let mut first = 0;
        for run in times.chunk_by(|a, b| narrow(*a) == narrow(*b)) {
            let (last, time) = (first + run.len() - 1, narrow(run[0]));
            let frame = ((times[last] * self.rate).round() / self.rate).min(self.duration);
            if first == last || times[last] <= 0.0 {
                push(time, last);
            } else if times[last] <= frame + 1e-12 && time.next_down().next_down() >= 0.0 {
                push(time.next_down().next_down(), first);
                push(time.next_down(), last);
            } else {
                push(if first == 0 { time } else { time.next_up() }, first);
                push(time, last);
            }
            first = last + 1;
        }
        (narrowed, rows)
    }
}

fn key<T: KeyValue>(curve: &Curve<T>, index: usize) -> Key<T> {
    let value = curve.values[index];
    match &curve.interpolation {
        Interpolation::Cubic(slopes) => [slopes[index][0], value, slopes[index][1]],
        _ => [value * 0.0, value, value * 0.0],
    }
}

/// The value and slope at `time`, of the piece that follows the keys for which `is_past` holds.
fn limit<T: KeyValue>(curve: &Curve<T>, time: f64, is_past: impl Fn(f64) -> bool) -> (T, T) {
    let next = curve.times.partition_point(|&key| is_past(key));
    let [_, from, leaving] = key(curve, next.saturating_sub(1));
    if next == 0 || next == curve.times.len() || curve.interpolation == Interpolation::Step {
        return (from, from * 0.0);
    }
    let [arriving, to, _] = key(curve, next);
    let span = curve.times[next] - curve.times[next - 1];
    let (u, chord) = ((time - curve.times[next - 1]) / span, (to + from * -1.0) * (1.0 / span));
    if curve.interpolation == Interpolation::Linear {
        let at_key = [(0.0, from), (1.0, to)].into_iter().find(|(end, _)| *end == u);
        return (at_key.map_or_else(|| from.blend(to, u), |(_, value)| value), chord);
    }
    let (v, ease) = (1.0 - u, u * u * (3.0 - 2.0 * u));
    let value = from * (1.0 - ease) + to * ease + leaving * (span * u * v * v) + arriving * (-span * u * u * v);
    let slope = chord * (6.0 * u * v) + leaving * (v * (1.0 - 3.0 * u)) + arriving * (u * (3.0 * u - 2.0));
    (value, slope)
}
