//! Spreads phrases over the frames of a clip.

use rigline_base::error::{Error, Result};

use super::{FRAME_RATE, Goals, Phrase, Trait, script::Cue};
use crate::Segment;

/// Unless a length is asked for, a cycle repeats and an action holds its last pose until the clip is about this long.
const USUAL_SECONDS: f64 = 2.0;
const JOIN: usize = Segment::OVERLAP;

/// How a phrase is played.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub last: usize,
    pub frames_a_phrase: f64,
    pub is_cycle: bool,
}

/// How many phrases of a lasting action fill that time.
pub fn draws_to_fill(seconds: f64) -> usize {
    (seconds / (USUAL_SECONDS - JOIN as f64 / FRAME_RATE)).round().max(1.0) as usize
}

/// A cycle is played a whole number of times, so that it loops. Time to spare goes to the cycles, or else to the last
/// pose; with too little, everything hurries.
pub fn timings(parts: &[(&Cue, Phrase)], seconds: Option<f64>, is_loop: bool) -> Result<Vec<Timing>> {
    let is_cycle = |index: usize| parts[index].0.action.cycle.is_some();
    let is_elastic = |index: usize| is_cycle(index) || parts[index].0.action.is(Trait::Lasting);
    let turns = |index: usize, frames: f64| (frames / FRAME_RATE / parts[index].1.seconds).round().max(1.0);
    let natural = |index: usize| {
        let turns = if is_cycle(index) { turns(index, USUAL_SECONDS * FRAME_RATE) } else { 1.0 };
        turns * parts[index].1.seconds * FRAME_RATE
    };
    let (all, joins) = (0..parts.len(), (JOIN * (parts.len() - 1)) as f64);
    let total: f64 = all.clone().map(natural).sum();
    let elastic: f64 = all.clone().filter(|&index| is_elastic(index)).map(natural).sum();
    let holds = !is_loop && !is_cycle(parts.len() - 1) && !parts[parts.len() - 1].0.action.is(Trait::Turning);
    let usual = if holds { total.max(USUAL_SECONDS * FRAME_RATE) } else { total };
    let wanted = seconds.map_or(usual, |seconds| seconds * FRAME_RATE + joins).round();

    let mut left = wanted as usize;
    if parts.len() > 1 && left < JOIN * parts.len() {
        let cause = format!("the clip is too short for {} motions", parts.len());
        return Err(Error::usage(cause, "ask for 0.3 seconds or more"));
    }
    let timing = |index: usize| {
        let frames = natural(index)
            * match () {
                () if wanted < total => wanted / total,
                () if elastic > 0.0 && seconds.is_some() && is_elastic(index) => 1.0 + (wanted - total) / elastic,
                () => 1.0,
            };
        // Each part of a chain lasts at least as long as a join, and the last has what is left.
        let last = match parts.len() - 1 - index {
            0 => left,
            later => (frames.round() as usize).clamp(JOIN, left - JOIN * later),
        };
        left -= last;
        let frames_a_phrase =
            if is_cycle(index) { last as f64 / turns(index, last as f64) } else { frames.min(last as f64) };
        Timing { last, frames_a_phrase, is_cycle: is_cycle(index) }
    };
    Ok(all.map(timing).collect())
}

impl Timing {
    pub fn frames(self, phrase: &Phrase) -> impl Iterator<Item = Goals> {
        let shares = (0..=self.last).map(move |frame| frame as f64 / self.frames_a_phrase);
        shares.map(move |share| if self.is_cycle { phrase.in_cycle(share) } else { phrase.in_action(share) })
    }
}
