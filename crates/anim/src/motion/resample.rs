//! A clip at another frame rate.

use std::sync::Arc;

use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue};

/// Keys every track that moves on every frame at `rate`. The clip keeps its length and its speed.
pub fn resample(clip: &mut Clip, rate: f64) {
    clip.frame_rate = Some(rate);
    let times = clip.frame_times();
    for track in &mut clip.tracks {
        match &mut track.channel {
            Channel::Translation(curve) | Channel::Scale(curve) => rekey(curve, &times),
            Channel::Weight { curve, .. } | Channel::Property { curve, .. } | Channel::Setting { curve, .. } => {
                rekey(curve, &times)
            }
            Channel::Rotation(curve) => rekey(curve, &times),
        }
    }
}

fn rekey<T: KeyValue>(curve: &mut Curve<T>, times: &Arc<[f64]>) {
    let is_cubic = matches!(curve.interpolation, Interpolation::Cubic(_));
    let is_still = !is_cubic && curve.values.iter().all(|value| *value == curve.values[0]);
    let times = if is_still && times.len() > 2 { [times[0], times[times.len() - 1]].into() } else { times.clone() };
    let values = times.iter().map(|&time| curve.sample(time)).collect();
    let interpolation =
        if curve.interpolation == Interpolation::Step { Interpolation::Step } else { Interpolation::Linear };
    *curve = Curve { times, values, interpolation };
}
