//! A long clip as several short ones. Playing a clip takes a few times the memory of its keys.

use std::borrow::Cow;

use rigline_scene::{Channel, Clip, Curve, Interpolation, Track};

const MOST_FRAMES: f64 = 20_000.0;

/// The clip itself if it is short. Otherwise its transforms in even pieces, each of which starts where the last ended.
pub fn pieces(clip: &Clip) -> impl ExactSizeIterator<Item = Cow<'_, Clip>> {
    let frames = clip.duration * clip.rate();
    let count = (frames / MOST_FRAMES).ceil().max(1.0);
    let start = move |piece: usize| ((frames * piece as f64 / count).ceil() / clip.rate()).min(clip.duration);
    (0..count as usize).map(move |piece| match count > 1.0 {
        true => Cow::Owned(part(clip, start(piece), start(piece + 1))),
        false => Cow::Borrowed(clip),
    })
}

fn part(clip: &Clip, from: f64, to: f64) -> Clip {
    let track = |track: &Track| {
        let channel = match &track.channel {
            Channel::Translation(curve) => Channel::Translation(keys(curve, from, to)),
            Channel::Rotation(curve) => Channel::Rotation(keys(curve, from, to)),
            Channel::Scale(curve) => Channel::Scale(keys(curve, from, to)),
            _ => return None,
        };
        Some(Track::new(track.node, channel))
    };
    let (name, properties, tracks) =
        (clip.name.clone(), clip.properties.clone(), clip.tracks.iter().filter_map(track).collect());
    Clip { name, duration: to - from, frame_rate: clip.frame_rate, tracks, properties, ..Clip::default() }
}

/// Those that shape the curve between two times, counted from the first.
fn keys<T: Clone>(curve: &Curve<T>, from: f64, to: f64) -> Curve<T> {
    let first = curve.times.partition_point(|&time| time <= from).saturating_sub(1);
    let range = first..=curve.times.partition_point(|&time| time < to).clamp(first, curve.times.len() - 1);
    let interpolation = match &curve.interpolation {
        Interpolation::Cubic(slopes) => Interpolation::Cubic(slopes[range.clone()].to_vec()),
        other => other.clone(),
    };
    let times = curve.times[range.clone()].iter().map(|time| time - from).collect();
    Curve { times, values: curve.values[range].to_vec(), interpolation }
}
