//! A clip as its difference from a reference, laid on the rest pose.
//!
//! Engines take the rest pose off again and add what is left to the clip that is playing. With `reference` playing,
//! that gives the clip back: `reference + (additive − rest)`, and for rotations `reference · rest⁻¹ · additive`.

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Scene, Track};

use super::{
    time::stretch,
    tracks::{Value, at_rest, is_stepped, is_still, keyed, paired},
};

/// A reference of another length is played in the clip's time.
pub fn subtract(scene: &Scene, clip: &mut Clip, reference: &Clip) {
    let mut reference = reference.clone();
    if reference.duration > 0.0 {
        let factor = clip.duration / reference.duration;
        stretch(&mut reference, factor);
    }
    let subtracted = |(mut track, base): (Track, Channel)| {
        match (at_rest(scene, &track).channel, &mut track.channel, &base) {
            (Channel::Translation(rest), Channel::Translation(curve), Channel::Translation(base)) => {
                difference(clip, curve, base, |base| (rest.values[0] - base, |value| value));
            }
            (
                Channel::Weight { curve: rest, .. },
                Channel::Weight { curve, .. },
                Channel::Weight { curve: base, .. },
            ) => {
                difference(clip, curve, base, |base| (rest.values[0] - base, |value| value));
            }
            (Channel::Rotation(rest), Channel::Rotation(curve), Channel::Rotation(base)) => {
                let rest = rest.values[0];
                difference(clip, curve, base, |base| {
                    (DQuat::IDENTITY * 0.0, move |value| rest * base.inverse() * value)
                });
            }
            (Channel::Scale(rest), Channel::Scale(curve), Channel::Scale(base)) => {
                let ratio =
                    |base: DVec3| Some(rest.values[0] / base).filter(|ratio| ratio.is_finite()).unwrap_or(DVec3::ONE);
                difference(clip, curve, base, |base| (DVec3::ZERO, move |value| value * ratio(base)));
            }
            _ => {}
        }
        track
    };
    clip.tracks = paired(scene, [clip, &reference]).into_iter().map(subtracted).collect();
    clip.properties.insert("additive".into(), true.into());
}

/// For a value of the `base`, `undo` gives an offset and a linear map that take it to the rest value.
fn difference<T: Value, M: Fn(T) -> T>(clip: &Clip, curve: &mut Curve<T>, base: &Curve<T>, undo: impl Fn(T) -> (T, M)) {
    if is_still(base) {
        let (offset, map) = undo(base.sample(0.0));
        curve.map_linear(map);
        curve.values.iter_mut().for_each(|value| *value = *value + offset);
    } else {
        let value = |&time: &f64| {
            let (offset, map) = undo(base.sample(time));
            map(curve.sample(time)) + offset
        };
        let times = clip.frame_times();
        *curve = keyed(&times, times.iter().map(value).collect(), is_stepped(curve));
    }
}
