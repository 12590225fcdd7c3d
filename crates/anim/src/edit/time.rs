//! Trimming and retiming. Keys keep their values and their interpolation.

use std::{collections::HashMap, sync::Arc};

use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Curve, Interpolation, KeyValue};

use super::{FrameRange, events::move_events, tracks::is_still};
use crate::motion::Intent;

/// In seconds. Files round their times to 32 bits, so a key this near a cut is on it.
const SLACK: f64 = 2e-5;

pub fn trim(clip: &mut Clip, range: FrameRange) -> Result<()> {
    let times = clip.frame_times();
    let end = times.len() - 1;
    let Some((&from, &to)) = times.get(range.first).zip(times.get(range.last.unwrap_or(end))) else {
        let rate = (clip.rate() * 100.0).round() / 100.0;
        let cause = format!("frames {range} go past its last frame, which is {end} at {rate} frames a second");
        return Err(Error::new(cause, format!("choose frames within 0:{end}")));
    };
    // A name such as `walk_loop` may be that of the cut, so it is left to speak for itself.
    let unnamed = Clip { properties: clip.properties.clone(), ..Clip::default() };
    if to - from < clip.duration && Intent::of(&unnamed).is_loop {
        set_loop(clip, false);
    }
    keep_between(clip, from, to);
    Ok(())
}

/// Cuts off the first `frames` frames. What is left plays as before, from where the clip started on its timeline.
pub fn trim_start(clip: &mut Clip, frames: usize) {
    keep_between(clip, (frames as f64 / clip.rate()).min(clip.duration), clip.duration);
}

pub fn set_loop(clip: &mut Clip, is_loop: bool) {
    clip.properties.insert("loop".into(), is_loop.into());
}

/// In seconds.
pub fn keep_between(clip: &mut Clip, from: f64, to: f64) {
    clip.duration = to - from;
    clip.tracks.iter_mut().for_each(|track| with_curve!(&mut track.channel, curve => crop(curve, from, to)));
    move_events(clip, |time| (from - SLACK..=to + SLACK).contains(&time).then(|| (time - from).clamp(0.0, to - from)));
    share_times(clip);
}

/// Makes the clip last `factor` times as long.
pub fn stretch(clip: &mut Clip, factor: f64) {
    clip.duration *= factor;
    for track in &mut clip.tracks {
        with_curve!(&mut track.channel, curve => {
            curve.times = curve.times.iter().map(|time| time * factor).collect();
            if let Interpolation::Cubic(slopes) = &mut curve.interpolation {
                slopes.iter_mut().flatten().for_each(|slope| *slope *= factor.recip());
            }
        });
    }
    move_events(clip, |time| Some(time * factor));
    share_times(clip);
}

/// Stretches the clip by up to half a frame, so that it ends on one. Says whether that changed its speed.
pub fn fit_whole_frames(clip: &mut Clip) -> bool {
    let frames = clip.duration * clip.rate();
    let whole = frames.round().max(1.0);
    if frames > 0.01 && frames != whole {
        stretch(clip, whole / frames);
        clip.duration = whole / clip.rate();
    }
    frames > 0.01 && (frames - whole).abs() > 0.01
}

pub fn reverse(clip: &mut Clip) {
    let (end, rate) = (clip.duration, clip.rate());
    for track in &mut clip.tracks {
        with_curve!(&mut track.channel, curve => if !is_still(curve) {
            crop(curve, 0.0, end);
            if curve.interpolation == Interpolation::Step { reverse_steps(curve, end, rate) } else { flip(curve, end) }
        });
    }
    move_events(clip, |time| Some(end - time));
    share_times(clip);
}

fn flip<T: KeyValue>(curve: &mut Curve<T>, end: f64) {
    curve.times = curve.times.iter().rev().map(|time| (end - time).max(0.0)).collect();
    curve.values.reverse();
    if let Interpolation::Cubic(slopes) = &mut curve.interpolation {
        *slopes = slopes.iter().rev().map(|&[into, out]| [out * -1.0, into * -1.0]).collect();
    }
}

/// A value shows from its key's frame on, so backwards the one before it shows from a frame later.
fn reverse_steps<T: KeyValue>(curve: &mut Curve<T>, end: f64, rate: f64) {
    let keys = curve.times.iter().skip(1).zip(&curve.values).rev();
    let keys = keys.map(|(time, &before)| ((end - time + rate.recip()).min(end), before));
    let (times, values): (Vec<f64>, _) = curve.values.last().map(|&last| (0.0, last)).into_iter().chain(keys).unzip();
    (curve.times, curve.values) = (times.into(), values);
}

/// Keeps the keys in between, and adds one at either end where the curve goes on past it.
fn crop<T: KeyValue>(curve: &mut Curve<T>, from: f64, to: f64) {
    let times = &curve.times;
    let kept = times.partition_point(|&time| time < from - SLACK)..times.partition_point(|&time| time <= to + SLACK);
    let slopes = |key: usize| match &curve.interpolation {
        Interpolation::Cubic(slopes) => slopes[key],
        _ => [curve.values[key] * 0.0; 2],
    };
    let mut keys: Vec<_> = kept.clone().map(|key| (times[key], curve.values[key], slopes(key))).collect();
    if keys.first().is_none_or(|first| kept.start > 0 && first.0 > from + SLACK) {
        keys.insert(0, key_at(curve, from));
    }
    if keys.last().is_some_and(|last| kept.end < times.len() && last.0 < to - SLACK) {
        keys.push(key_at(curve, to));
    }
    curve.times = keys.iter().map(|key| (key.0 - from).clamp(0.0, to - from)).collect();
    curve.values = keys.iter().map(|key| key.1).collect();
    if let Interpolation::Cubic(slopes) = &mut curve.interpolation {
        *slopes = keys.iter().map(|key| key.2).collect();
    }
}

/// A key that leaves the curve as it is: its time, its value and its slopes.
fn key_at<T: KeyValue>(curve: &Curve<T>, time: f64) -> (f64, T, [T; 2]) {
    let after = curve.times.partition_point(|&key| key <= time);
    match &curve.interpolation {
        Interpolation::Cubic(slopes) if (1..curve.times.len()).contains(&after) => {
            let span = curve.times[after] - curve.times[after - 1];
            let u = (time - curve.times[after - 1]) / span;
            let (from, leaving, arriving) = (curve.values[after - 1], slopes[after - 1][1], slopes[after][0]);
            let rise = curve.values[after] + from * -1.0;
            let bulge = leaving * (span * u * (1.0 - u) * (1.0 - u)) + arriving * (span * u * u * (u - 1.0));
            let slope = leaving * ((1.0 - u) * (1.0 - 3.0 * u)) + arriving * (u * (3.0 * u - 2.0));
            (time, from + rise * (u * u * (3.0 - 2.0 * u)) + bulge, [rise * (6.0 * u * (1.0 - u) / span) + slope; 2])
        }
        _ => (time, curve.sample(time), [curve.values[0] * 0.0; 2]),
    }
}

/// Curves that are keyed together share one list of times.
fn share_times(clip: &mut Clip) {
    let mut lists = HashMap::<Vec<u64>, Arc<[f64]>>::new();
    for track in &mut clip.tracks {
        with_curve!(&mut track.channel, curve => {
            let bits = curve.times.iter().map(|time| time.to_bits()).collect();
            curve.times = lists.entry(bits).or_insert(curve.times.clone()).clone();
        });
    }
}
