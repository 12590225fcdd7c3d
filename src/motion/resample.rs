//! A clip at another frame rate.

use std::sync::Arc;

use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue};

/// Keys every track on every frame at `rate`. The clip keeps its length and its speed.
pub fn resample(clip: &mut Clip, rate: f64) {
    clip.frame_rate = Some(rate);
    let times = clip.frame_times();
    for track in &mut clip.tracks {
        match &mut track.channel {
            Channel::Translation(curve) | Channel::Scale(curve) => rekey(curve, &times),
            Channel::Weight { curve, .. } | Channel::Property { curve, .. } => rekey(curve, &times),
            Channel::Rotation(curve) => rekey(curve, &times),
        }
    }
}

fn rekey<T: KeyValue>(curve: &mut Curve<T>, times: &Arc<[f64]>) {
    let values = times.iter().map(|&time| curve.sample(time)).collect();
    let interpolation =
        if curve.interpolation == Interpolation::Step { Interpolation::Step } else { Interpolation::Linear };
    *curve = Curve { times: times.clone(), values, interpolation };
}
