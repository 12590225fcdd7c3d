//! Takes out pops and jitter, on the tracks and frames that have them.

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, KeyValue};

use super::{blur, ease, false_frames, rekey::one_hemisphere};
use crate::motion::{Playback, Signal, signal::rotation_between};

// In degrees. Both are well under what the checks report.
const LEAST_POP: f64 = 5.0;
const LEAST_NOISE: f64 = 0.2;
/// The blur's deviation, in frames.
const WIDTH: f64 = 2.0;
/// Smoothing fades in and out over this many frames.
const FADE: usize = 4;

/// That of the roughest track.
pub fn roughness(playback: &Playback) -> f64 {
    Signal::all(playback.scene, playback.anatomy, playback.clip).iter().map(Signal::roughness).fold(0.0, f64::max)
}

pub fn smooth(playback: &Playback) -> Clip {
    let (mut clip, times) = (playback.clip.clone(), playback.clip.frame_times());
    let freedom = freedom(playback);
    for signal in Signal::all(playback.scene, playback.anatomy, playback.clip) {
        match &mut clip.tracks[signal.track].channel {
            Channel::Translation(curve) => {
                let values =
                    mended(&signal, curve, &times, &freedom, |from, to| to - from, |value, change| value + change);
                values.into_iter().for_each(|values| *curve = Curve::linear(times.clone(), values));
            }
            Channel::Rotation(curve) => {
                let turned = |value: DQuat, turn| (DQuat::from_scaled_axis(turn) * value).normalize();
                let values = mended(&signal, curve, &times, &freedom, rotation_between, turned).map(one_hemisphere);
                values.into_iter().for_each(|values| *curve = Curve::linear(times.clone(), values));
            }
            _ => {}
        }
    }
    clip
}

/// For each frame, how far it may be smoothed. Blurring in a calibration pose or a dropout would only disguise it.
fn freedom(playback: &Playback) -> Vec<f64> {
    let mut freedom = vec![1.0f64; playback.poses.len()];
    for run in false_frames(playback) {
        let near = freedom.iter_mut().enumerate().take(run.end() + 2 * FADE).skip(run.start().saturating_sub(2 * FADE));
        for (frame, freedom) in near {
            let outside = run.start().saturating_sub(frame).max(frame.saturating_sub(*run.end()));
            *freedom = freedom.min(ease(outside.saturating_sub(FADE) as f64 / FADE as f64));
        }
    }
    freedom
}

/// A value for each frame, or `None` if the track is clean.
fn mended<T: KeyValue>(
    signal: &Signal,
    curve: &Curve<T>,
    times: &[f64],
    freedom: &[f64],
    change: impl Fn(T, T) -> DVec3,
    changed: impl Fn(T, DVec3) -> T,
) -> Option<Vec<T>> {
    let (mut pops, noise) = (signal.pops(LEAST_POP), signal.noise(LEAST_NOISE));
    pops.retain(|pop| freedom[*pop.frames.start()] > 0.0);
    if pops.is_empty() && noise.is_empty() {
        return None;
    }
    let mut values: Vec<T> = times.iter().map(|&time| curve.sample(time)).collect();
    let (spikes, jumps): (Vec<_>, Vec<_>) = pops.into_iter().partition(|pop| pop.returns);
    for spike in spikes {
        let (before, after) = (spike.frames.start() - 1, spike.frames.end() + 1);
        for frame in spike.frames {
            values[frame] = values[before].blend(values[after], (frame - before) as f64 / (after - before) as f64);
        }
    }

    let mut shares = vec![0.0f64; values.len()];
    for run in jumps.into_iter().map(|jump| jump.frames).chain(noise.into_iter().map(|(frames, _)| frames)) {
        let (first, last) = (run.start().saturating_sub(FADE), run.end() + FADE);
        for (frame, share) in shares.iter_mut().enumerate().take(last + FADE).skip(first.saturating_sub(FADE)) {
            let outside = first.saturating_sub(frame).max(frame.saturating_sub(last));
            *share = share.max(ease(1.0 - outside as f64 / FADE as f64));
        }
    }
    shares.iter_mut().zip(freedom).for_each(|(share, freedom)| *share *= freedom);
    // Summed steps are a path that can be blurred, however far a joint spins.
    let mut path = vec![DVec3::ZERO];
    values.windows(2).for_each(|pair| path.push(path[path.len() - 1] + change(pair[0], pair[1])));
    // Blurring what a blur took away, and putting that back, keeps the size of slow motion.
    let detail: Vec<DVec3> = path.iter().zip(blur(&path, WIDTH)).map(|(&place, blurred)| place - blurred).collect();
    let corrections = detail.iter().zip(blur(&detail, WIDTH)).map(|(&detail, slow)| slow - detail);
    Some(
        values
            .into_iter()
            .zip(corrections)
            .zip(shares)
            .map(|((value, by), share)| changed(value, by * share))
            .collect(),
    )
}
