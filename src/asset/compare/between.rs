//! Motion between frames, which shows in slow motion, in motion blur and at any other frame rate.

use std::collections::{BTreeSet, HashSet};

use rigline_scene::{Channel, Curve, Interpolation};

use super::{
    Worst,
    clips::{ClipPair, Moment},
    joints::{Gauge, Motion},
    spread,
};

/// The most spans between two frames that are looked at in a clip.
const MOST_SPANS: usize = 128;
/// Where in a span. Formats make a jump in different fractions of a millisecond, so a gap must show at both.
const SHARES: [f64; 2] = [0.43, 0.57];

/// In metres. A rotation counts as the distance that it moves a point `lever` away.
pub fn measure<'a>(gauge: &mut Gauge<'a, '_>, clips: &[ClipPair<'a>], lever: f64) -> Option<Worst<'a>> {
    let mut worst: Option<Worst> = None;
    for (&clips, leader) in clips.iter().filter_map(|clips| Some((clips, clips.leader()?))) {
        let rate = leader.rate();
        let spans: Vec<usize> = open_spans(clips, rate).range(..(leader.duration * rate) as usize).copied().collect();
        for &frame in spread(&spans, MOST_SPANS) {
            let mut at = |share: f64| {
                let mut motion = Motion::default();
                gauge.add(Moment { clips, frame, time: (frame as f64 + share) / rate }, &mut motion);
                let axes = motion.axes.map(|axes| Worst { amount: axes.amount * lever, ..axes });
                motion.position.into_iter().chain(axes).max_by(|a, b| a.amount.total_cmp(&b.amount))
            };
            let is_worse = |found: &Worst| worst.is_none_or(|worst| found.amount > worst.amount);
            let both = at(SHARES[0]).filter(is_worse).and_then(|first| Some((first, at(SHARES[1]).filter(is_worse)?)));
            worst = both.map(|(a, b)| if a.amount < b.amount { a } else { b }).or(worst);
        }
    }
    worst
}

/// The frames after which the frames alone do not tell the motion. Elsewhere both clips go straight to the next.
fn open_spans(clips: ClipPair, rate: f64) -> BTreeSet<usize> {
    let (mut spans, mut seen) = (BTreeSet::new(), HashSet::new());
    for track in clips.0.iter().flatten().flat_map(|clip| &clip.tracks) {
        match &track.channel {
            Channel::Translation(curve) | Channel::Scale(curve) => add_bends(curve, rate, &mut spans),
            Channel::Rotation(curve) => add_bends(curve, rate, &mut spans),
            _ => continue,
        }
        let times = track.channel.times();
        if seen.insert(times.as_ptr()) {
            let frames = times.iter().map(|time| time * rate).filter(|frame| (frame - frame.round()).abs() > 1e-3);
            spans.extend(frames.map(|frame| frame as usize));
        }
    }
    spans
}

/// Adds the span in which each step ends, and the middle one of each piece of a spline.
fn add_bends<T: PartialEq>(curve: &Curve<T>, rate: f64, spans: &mut BTreeSet<usize>) {
    let pieces = curve.times.windows(2).zip(curve.values.windows(2));
    match curve.interpolation {
        Interpolation::Linear => {}
        Interpolation::Step => {
            spans.extend(pieces.filter(|(_, it)| it[0] != it[1]).map(|(times, _)| (times[1] * rate - 0.5) as usize));
        }
        Interpolation::Cubic(_) => spans.extend(pieces.map(|(times, _)| (times[0].midpoint(times[1]) * rate) as usize)),
    }
}
