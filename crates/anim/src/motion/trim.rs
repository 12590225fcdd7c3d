//! A clip without its start.

use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue};

/// Cuts off the first `frames` frames. What is left plays as before, from where the clip started on its timeline.
pub fn trim_start(clip: &mut Clip, frames: usize) {
    let cut = (frames as f64 / clip.rate()).min(clip.duration);
    clip.duration -= cut;
    for track in &mut clip.tracks {
        match &mut track.channel {
            Channel::Translation(curve) | Channel::Scale(curve) => trim(curve, cut),
            Channel::Weight { curve, .. } | Channel::Property { curve, .. } | Channel::Setting { curve, .. } => {
                trim(curve, cut)
            }
            Channel::Rotation(curve) => trim(curve, cut),
        }
    }
}

fn trim<T: KeyValue>(curve: &mut Curve<T>, cut: f64) {
    // A key this near the cut is on it.
    const SLACK: f64 = 1e-5;
    let (first, kept) = (curve.sample(cut), curve.times.partition_point(|&time| time < cut + SLACK));
    let slope = (curve.sample(cut + SLACK) + first * -1.0) * SLACK.recip();
    curve.times = [0.0].into_iter().chain(curve.times[kept..].iter().map(|time| time - cut)).collect();
    curve.values.splice(..kept, [first]);
    if let Interpolation::Cubic(slopes) = &mut curve.interpolation {
        slopes.splice(..kept, [[slope; 2]]);
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use rigline_scene::Track;

    use super::*;

    #[test]
    fn what_is_left_plays_as_before() {
        let slopes = vec![[DVec3::X, DVec3::Y], [DVec3::Z, DVec3::Z], [DVec3::ONE, DVec3::X]];
        for interpolation in [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic(slopes)] {
            let curve = Curve { times: [0.0, 0.5, 1.0].into(), values: DVec3::AXES.into(), interpolation };
            let tracks = vec![Track::new(0, Channel::Translation(curve.clone()))];
            let mut clip = Clip { duration: 1.0, frame_rate: Some(10.0), tracks, ..Clip::default() };
            trim_start(&mut clip, 2);
            let Channel::Translation(trimmed) = &clip.tracks[0].channel else { unreachable!() };
            assert_eq!(clip.frame_times().len(), 9);
            assert!(
                clip.frame_times().iter().all(|&time| trimmed.sample(time).distance(curve.sample(time + 0.2)) < 1e-4)
            );
        }
    }
}
