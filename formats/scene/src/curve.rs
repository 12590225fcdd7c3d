//! Keys over time.

use std::{
    ops::{Add, Mul},
    sync::Arc,
};

use glam::{DQuat, DVec3};

/// A value that can be keyed.
pub trait KeyValue: Copy + PartialEq + Add<Output = Self> + Mul<f64, Output = Self> {
    /// From `self` at 0 to `other` at 1.
    fn blend(self, other: Self, share: f64) -> Self {
        self * (1.0 - share) + other * share
    }

    /// Puts the result of a cubic back among the legal values.
    fn settle(self) -> Self {
        self
    }

    fn is_finite(self) -> bool;
}

impl KeyValue for f64 {
    fn is_finite(self) -> bool {
        f64::is_finite(self)
    }
}

impl KeyValue for DVec3 {
    fn is_finite(self) -> bool {
        DVec3::is_finite(self)
    }
}

impl KeyValue for DQuat {
    /// The short way round, whatever the keys' signs.
    fn blend(self, other: Self, share: f64) -> Self {
        let (from, to) = (self.settle(), other.settle());
        // Next to a key, or between keys that hardly differ, a line is within 1e-8 rad of the arc and far cheaper.
        let is_straight = (1.0 - from.dot(to).abs()) * (share * (1.0 - share)).abs() < 1e-8;
        if is_straight { from.lerp(to, share) } else { from.slerp(to, share) }
    }

    fn settle(self) -> Self {
        glam::DVec4::from(self).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
    }

    fn is_finite(self) -> bool {
        DQuat::is_finite(self)
    }
}

/// At least one key. The first and last values hold outside the keys.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve<T> {
    /// Seconds from the start of the clip, never decreasing. Curves that are keyed together share one list.
    pub times: Arc<[f64]>,
    pub values: Vec<T>,
    pub interpolation: Interpolation<T>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Interpolation<T> {
    Step,
    Linear,
    /// A Hermite spline: each key's incoming and outgoing slope, per second.
    Cubic(Vec<[T; 2]>),
}

impl<T: KeyValue> Curve<T> {
    pub fn linear(times: Arc<[f64]>, values: Vec<T>) -> Self {
        Self { times, values, interpolation: Interpolation::Linear }
    }

    pub fn sample(&self, time: f64) -> T {
        // Files round their times to 32 bits, and a step must not come a frame late for that.
        let slack = if self.interpolation == Interpolation::Step { 1e-6 + time.abs() * 2e-7 } else { 0.0 };
        let after = self.times.partition_point(|&key| key <= time + slack);
        let before = after.saturating_sub(1);
        if after == 0 || after == self.times.len() || time == self.times[before] {
            return self.values[before].settle();
        }
        let (from, to) = (self.values[before], self.values[after]);
        let span = self.times[after] - self.times[before];
        let u = (time - self.times[before]) / span;
        match &self.interpolation {
            Interpolation::Step => from.settle(),
            Interpolation::Linear => from.blend(to, u),
            Interpolation::Cubic(slopes) => {
                let ease = u * u * (3.0 - 2.0 * u);
                let leaving = slopes[before][1] * (span * u * (1.0 - u) * (1.0 - u));
                let arriving = slopes[after][0] * (span * u * u * (u - 1.0));
                (from * (1.0 - ease) + to * ease + leaving + arriving).settle()
            }
        }
    }

    /// Applies a linear map to the values and slopes.
    pub fn map_linear(&mut self, map: impl Fn(T) -> T) {
        self.values.iter_mut().for_each(|value| *value = map(*value));
        if let Interpolation::Cubic(slopes) = &mut self.interpolation {
            slopes.iter_mut().for_each(|pair| *pair = pair.map(&map));
        }
    }

    /// What is wrong with the curve, if anything.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let slopes = match &self.interpolation {
            Interpolation::Cubic(slopes) => Some(slopes),
            _ => None,
        };
        let mut numbers = self.values.iter().chain(slopes.into_iter().flatten().flatten());
        if self.times.is_empty() {
            Some("has no keys")
        } else if self.values.len() != self.times.len() || slopes.is_some_and(|s| s.len() != self.times.len()) {
            Some("has more or fewer values than times")
        } else if !(numbers.all(|value| value.is_finite()) && self.times.iter().all(|time| time.is_finite())) {
            Some("has a key that is not a finite number")
        } else if !self.times.is_sorted() {
            Some("has keys out of order")
        } else {
            None
        }
    }
}
