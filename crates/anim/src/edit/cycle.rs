//! Finds the stretches of a take after which its motion repeats.

use super::{
    likeness::{Moment, stride},
    placement::{heading, wrapped},
};
use crate::motion::Playback;

const LONGEST_SECONDS: f64 = 10.0;
/// A cycle's ends may differ by this share of how far the pose gets from them.
const MOST_MISS: f64 = 0.35;
/// In body sizes. Motion that is smaller than this is noise, and ends that are this near are the same.
const STILL: f64 = 1e-3;
/// In legs. A cycle that covers this much ground is a stride.
const STRIDE: f64 = 0.5;

#[derive(Debug, Clone, Copy)]
pub struct Cycle {
    pub first: usize,
    /// The frame that repeats the first.
    pub last: usize,
    /// Lower is better.
    pub penalty: f64,
    /// Its ends are one pose already.
    pub is_closed: bool,
    /// How far the pose gets from the first, in body sizes.
    excursion: f64,
    is_stride: bool,
}

/// The best first.
pub fn cycles(playback: &Playback) -> Vec<Cycle> {
    let search = Search { playback, moments: Moment::all(playback.anatomy, &playback.poses, playback.clip.rate()) };
    let starts = (0..playback.poses.len()).step_by(stride(playback.clip.rate()));
    let mut cycles: Vec<Cycle> = starts.flat_map(|first| search.from(first)).collect();
    // A take of walking may start with a stand, whose sway repeats better than any stride.
    if cycles.iter().any(|cycle| cycle.is_stride) {
        cycles.retain(|cycle| cycle.is_stride);
    }
    let widest = cycles.iter().map(|cycle| cycle.excursion).fold(0.0, f64::max);
    cycles.retain(|cycle| cycle.excursion > widest / 2.0);
    cycles.sort_by(|a, b| a.penalty.total_cmp(&b.penalty));
    cycles
}

struct Search<'a> {
    playback: &'a Playback<'a>,
    moments: Vec<Moment>,
}

impl Search<'_> {
    fn from(&self, first: usize) -> Vec<Cycle> {
        let (rate, end) = (self.playback.clip.rate(), self.moments.len() - 1);
        // A clip that was made as a loop counts whatever its length.
        let reach = if first == 0 { end } else { end.min(first + (LONGEST_SECONDS * rate) as usize) };
        let (step, start) = (stride(rate), &self.moments[first]);
        let frames: Vec<usize> = (first..reach).step_by(step).chain([reach]).collect();
        let distances: Vec<f64> = frames.iter().map(|&frame| start.distance(&self.moments[frame])).collect();
        let (mut cycles, mut excursion) = (Vec::<Cycle>::new(), STILL);
        for index in 1..frames.len() {
            excursion = excursion.max(distances[index]);
            let is_whole = first == 0 && frames[index] == end && start.pose_distance(&self.moments[end]) < STILL;
            let is_dip = distances[index - 1..frames.len().min(index + 2)].iter().all(|&near| near >= distances[index]);
            if excursion == STILL || !(is_whole || is_dip && distances[index] < MOST_MISS * excursion) {
                continue;
            }
            let near = frames[index - 1] + 1..(frames[index] + step).min(end + 1);
            let misses = near.map(|frame| (frame, start.distance(&self.moments[frame])));
            let nearest = misses.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| !is_whole);
            let (last, miss) = nearest.unwrap_or((end, 0.0));
            let rounds = cycles.iter().filter(|inner| inner.excursion > 0.7 * excursion).count();
            cycles.push(self.cycle(first, last, excursion, miss / excursion + 0.15 * rounds as f64));
        }
        cycles
    }

    /// One that is short, straight and at a steady pace makes the better loop.
    fn cycle(&self, first: usize, last: usize, excursion: f64, miss: f64) -> Cycle {
        let (poses, rate) = (&self.playback.poses, self.playback.clip.rate());
        let travel = |from: usize, to: usize| (poses[to].positions[0] - poses[from].positions[0]).with_y(0.0).length();
        let is_stride = travel(first, last) > STRIDE * self.playback.leg_length();
        let (half, end) = ((last - first) / 2, poses.len() - 1);
        let pace = |from: usize, to: usize| travel(from, to) / (to - from).max(1) as f64;
        let off_pace =
            |frame: usize| (pace(frame.saturating_sub(half), end.min(frame + half)) / pace(first, last) - 1.0).abs();
        let unsteadiness = if is_stride { off_pace(first).max(off_pace(last)) } else { 0.0 };
        let turn = wrapped(heading(&poses[last]) - heading(&poses[first])).abs();
        let is_closed = self.moments[first].pose_distance(&self.moments[last]) < STILL;
        let penalty = miss + 0.02 * (last - first) as f64 / rate + 0.4 * unsteadiness + 0.4 * turn.min(0.5);
        Cycle { first, last, penalty, is_closed, excursion, is_stride }
    }
}
