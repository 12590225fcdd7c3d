//! Finds clips, and stretches of clips, in which nothing moves.

use std::ops::RangeInclusive;

use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue};

use super::{quantile, rotation_between};

/// A smaller change, in radians or as a share of the value, is rounding.
const ROUNDING: f64 = 1e-5;

pub struct Stillness {
    /// For each step from a frame to the next, the largest change in any track.
    changes: Vec<f64>,
    /// Some track is keyed in steps, so holds are the clip's style.
    is_stepped: bool,
}

impl Stillness {
    /// In seconds. Exporters pad a pose to a few frames, and animators hold one for about as long.
    pub const LONGEST_HOLD: f64 = 0.5;

    pub fn of(clip: &Clip) -> Self {
        let times = clip.frame_times();
        let mut stillness = Self { changes: vec![0.0; times.len() - 1], is_stepped: false };
        for track in &clip.tracks {
            match &track.channel {
                Channel::Rotation(curve) => stillness.add(curve, &times, |a, b| rotation_between(a, b).length()),
                Channel::Translation(curve) | Channel::Scale(curve) => {
                    stillness.add(curve, &times, |a, b| a.distance(b) / a.length().max(1.0));
                }
                Channel::Weight { curve, .. } | Channel::Property { curve, .. } | Channel::Setting { curve, .. } => {
                    stillness.add(curve, &times, |a, b| (a - b).abs());
                }
            }
        }
        stillness
    }

    fn add<T: KeyValue>(&mut self, curve: &Curve<T>, times: &[f64], change: impl Fn(T, T) -> f64) {
        let mut before = curve.sample(0.0);
        for (most, &time) in self.changes.iter_mut().zip(&times[1..]) {
            let value = curve.sample(time);
            let change = change(std::mem::replace(&mut before, value), value);
            self.is_stepped |= change > ROUNDING && curve.interpolation == Interpolation::Step;
            *most = most.max(change);
        }
    }

    pub fn is_pose(&self) -> bool {
        self.changes.iter().all(|&change| change <= ROUNDING)
    }

    /// The runs of frames, of more than `seconds`, on which it is frozen: all of them, or where a capture drops out.
    pub fn freezes(&self, clip: &Clip, seconds: f64) -> Vec<RangeInclusive<usize>> {
        if self.is_stepped || clip.tracks.iter().all(|track| track.channel.times().len() < 2) {
            return Vec::new();
        }
        // A capture that drops out stops dead and jumps to catch up, where an animator eases into a hold.
        let usual = quantile(self.changes.iter().copied().filter(|&change| change > ROUNDING), 0.5);
        let drops_out = |first: usize, last: usize| {
            first > 0
                && self.changes[first - 1] > 0.3 * usual
                && self.changes.get(last).is_some_and(|&c| c > 2.0 * usual)
        };
        let (mut freezes, mut first) = (Vec::new(), 0);
        for run in self.changes.chunk_by(|a, b| (*a <= ROUNDING) == (*b <= ROUNDING)) {
            let (last, is_long) = (first + run.len(), run.len() as f64 / clip.rate() > seconds);
            if run[0] <= ROUNDING && is_long && (run.len() == self.changes.len() || drops_out(first, last)) {
                freezes.push(first..=last);
            }
            first = last;
        }
        freezes
    }
}
