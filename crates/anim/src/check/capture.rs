//! Rules about frames that are no motion at all: a calibration pose, and a clip or a stretch that is frozen.

use std::ops::RangeInclusive;

use rigline_scene::Clip;

use super::Fault;
use crate::motion::{Intent, Stillness};

/// `frames` are those of the pose and of the way out of it.
pub fn calibration_pose(clip: &Clip, frames: usize) -> Vec<Fault> {
    let Some(last) = frames.checked_sub(1) else { return Vec::new() };
    let (what, remedy) = ("the clip starts in a calibration pose", "try `rigline fix --trim-t-pose`");
    vec![Fault::new(frames as f64 / clip.rate(), what, remedy).on(0..=last).gross_if(true)]
}

pub fn frozen(clip: &Clip, stillness: &Stillness, limit: Option<f64>) -> Vec<Fault> {
    if Intent::of(clip).pose.holds_if(|| stillness.is_pose()) {
        return Vec::new();
    }
    let fault = |frames: RangeInclusive<usize>| {
        let seconds = (frames.end() - frames.start()) as f64 / clip.rate();
        let remedy = match stillness.is_pose() {
            true => "export it again with its animation baked, or put `pose` in its name if it is one",
            false => "fill the gap in the capture, or cut it out",
        };
        Fault::new(seconds, format!("nothing moves for {seconds:.2} s"), remedy).on(frames)
    };
    stillness.freezes(clip, limit.unwrap_or(Stillness::LONGEST_HOLD)).into_iter().map(fault).collect()
}
