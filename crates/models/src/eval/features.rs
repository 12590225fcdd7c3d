//! A few numbers that say how a clip moves, whatever its body, its length and its way across the floor.

use glam::DVec3;
use nalgebra::SVector;
use rigline_anim::{
    anatomy::{Side, bounds, centre, lowest, mean},
    motion::{Playback, quantile},
};

pub const COUNT: usize = 16;
pub type Features = SVector<f64, COUNT>;

pub fn of(playback: &Playback) -> Features {
    let Playback { anatomy, poses, .. } = playback;
    let centres: Vec<DVec3> = poses.iter().map(|pose| centre(&pose.positions)).collect();
    let path =
        |point: usize| -> Vec<DVec3> { poses.iter().zip(&centres).map(|(p, &c)| p.positions[point] - c).collect() };
    let ends: Vec<(usize, Vec<DVec3>)> = anatomy.tree.leaves().map(|end| (end, path(end))).collect();
    let is_foot = |end: usize| anatomy.legs.iter().any(|leg| anatomy.tree.is_under(end, leg.hip));

    let step = |frame: usize| mean(ends.iter().map(|(_, path)| path[frame].distance(path[frame - 1])));
    let speeds: Vec<f64> = (1..poses.len()).map(|frame| step(frame) * playback.clip.rate()).collect();
    let peak = quantile(speeds.iter().copied(), 0.95);
    // A held pose at the end says nothing of the action.
    let moving = speeds.iter().rposition(|&speed| speed > 0.05 * peak).map_or(poses.len(), |last| last + 2);
    let speed = mean(speeds.iter().copied().take(moving - 1));
    let range = |of_feet: bool| {
        let spans =
            ends.iter().filter(|(end, _)| is_foot(*end) == of_feet).map(|(_, path)| bounds(path.iter().copied()));
        spans.map(|(low, high)| high - low).fold(DVec3::ZERO, DVec3::max)
    };
    // 1 if the two sides move together, and -1 if by turns.
    let unison = |axis: usize| {
        let lefts = ends.iter().filter(|(end, _)| Side::of(anatomy.points[*end].rest) == Side::Left);
        let (mut together, mut total) = (0.0, 1e-4);
        for (left, right) in lefts.filter_map(|(end, left)| Some((left, path(anatomy.points[*end].twin?)))) {
            let middles = [centre(left)[axis], centre(&right)[axis]];
            for (a, b) in left.iter().zip(&right).map(|(a, b)| (a[axis] - middles[0], b[axis] - middles[1])) {
                (together, total) = (together + 2.0 * a * b, total + a * a + b * b);
            }
        }
        together / total
    };
    let (last, (low, high)) = (poses.len() - 1, bounds(centres.iter().copied()));
    let lows = || poses.iter().map(|pose| lowest(&pose.positions));
    let logs = [speed, peak / speed.max(1e-3), high.y - low.y, quantile(lows(), 1.0) - quantile(lows(), 0.0)]
        .into_iter()
        .chain([range(true), range(false)].into_iter().flat_map(|range| range.to_array()))
        .chain([mean(ends.iter().map(|(_, path)| path[0].distance(path[last])))])
        .map(|size| (size + 0.02).ln());
    let uprightness = |frame: usize| (poses[frame].turns[0] * DVec3::Y).y;
    Features::from_iterator(logs.chain([
        unison(1),
        unison(2),
        centres[last].y - centres[0].y,
        uprightness(0),
        uprightness(last),
    ]))
}

/// How far a planted foot slides on average, as a share of the body's height. `None` if no foot is planted.
pub fn foot_slide(playback: &Playback) -> Option<f64> {
    let height = bounds(playback.anatomy.points.iter().map(|point| point.rest)).1.y.max(0.2);
    let slides = || playback.contacts.stances().map(|(_, stance)| stance.slide() / height);
    slides().next().map(|_| mean(slides()))
}
