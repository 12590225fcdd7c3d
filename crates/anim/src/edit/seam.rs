//! Where one run of a track's values meets another: the jump in value, and the jump in speed.

use glam::DVec3;

use super::{likeness::stride, tracks::Value};

/// A change of speed is rounded off over this many seconds on each side.
const ROUNDING_SECONDS: f64 = 0.12;

/// A track's values on each frame up to a seam, and from it. Both have the seam's own frame.
pub struct Seam<'a, T> {
    pub before: &'a [T],
    pub after: &'a [T],
    pub rate: f64,
}

impl<T: Value> Seam<'_, T> {
    pub fn gap(&self) -> DVec3 {
        self.before[self.before.len() - 1].change_to(self.after[0])
    }

    /// What takes the jump out of the speed, for a value that is so many frames from the seam on either side.
    pub fn rounding(&self) -> impl Fn(usize) -> DVec3 + use<T> {
        let room = (self.before.len().min(self.after.len()) - 1) as f64 / 2.0;
        let (kink, width) = (self.kink(), (ROUNDING_SECONDS * self.rate).max(2.0).min(room));
        move |frames| kink * (width - frames as f64).max(0.0).powi(2) / (4.0 * width).max(1.0)
    }

    /// The change in speed, for each frame, that the motion on both sides does not account for.
    fn kink(&self) -> DVec3 {
        let (step, end) = (stride(self.rate), self.before.len() - 1);
        if end.min(self.after.len() - 1) < 2 * step {
            return DVec3::ZERO;
        }
        let [early, arriving] =
            [2, 1].map(|back| self.before[end - back * step].change_to(self.before[end - (back - 1) * step]));
        let [leaving, late] = [0, 1].map(|on| self.after[on * step].change_to(self.after[(on + 1) * step]));
        let usual = (arriving - early + late - leaving) / 2.0;
        (leaving - arriving - usual) / step as f64
    }
}
