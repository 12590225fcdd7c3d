//! Rules about frames that are not the motion that was meant: a calibration pose, a clip or a stretch that is frozen,
//! and a take that misses its prompt or a constraint.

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

/// Only the model that made a take can tell, so the take carries its verdict.
pub fn off_prompt(clip: &Clip) -> Vec<Fault> {
    let what = "the model finds that the take barely moves, or does not show its prompt";
    Intent::of(clip)
        .is_off_prompt
        .then(|| Fault::new(1.0, what, "try other words or another seed"))
        .into_iter()
        .collect()
}

/// As the take's own record lists them.
pub fn missed_constraints(clip: &Clip) -> Vec<Fault> {
    let listed = clip.properties.values().filter_map(|record| record.get("missed")?.as_array()).flatten();
    let remedy = "ask for less, say in the prompt how the body gets there, or try another seed";
    listed.filter_map(|what| Some(Fault::new(1.0, what.as_str()?, remedy).gross_if(true))).collect()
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
