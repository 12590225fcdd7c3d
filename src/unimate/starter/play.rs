//! Spreads phrases over the frames of a clip, and joins them.

use glam::{DQuat, DVec3};

use super::{FRAME_RATE, Goals, Phrase, Trait, script::Cue};
use crate::{
    anatomy::Anatomy,
    error::{Error, Result},
    motion::{BodyPose, ease},
};

/// Unless a length is asked for, a cycle repeats and an action holds its last pose until the clip is about this long.
const USUAL_SECONDS: f64 = 2.0;
/// The frames over which one part of a clip gives way to the next.
const JOIN: usize = 8;

/// How a phrase is played.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub last: usize,
    pub frames_a_phrase: f64,
    pub is_cycle: bool,
}

/// Motion that plays in place, with what the feet need to know of each frame.
pub struct Passage {
    pub poses: Vec<BodyPose>,
    /// How far the body would go by the next frame, if it travelled.
    pub steps: Vec<DVec3>,
    pub is_airborne: Vec<bool>,
    /// How far it has turned about the vertical by its end.
    turn: DQuat,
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

impl Passage {
    pub fn of(poses: Vec<BodyPose>, cue: &Cue) -> Self {
        let count = poses.len();
        let turn = if cue.action.is(Trait::Turning) { poses[count - 1].heading() } else { DQuat::IDENTITY };
        Self { poses, steps: vec![DVec3::ZERO; count], is_airborne: vec![cue.action.is(Trait::Airborne); count], turn }
    }

    /// `next` starts where this ends, and the two overlap.
    pub fn then(mut self, anatomy: &Anatomy, mut next: Self) -> Self {
        let overlap = (JOIN + 1).min(self.poses.len()).min(next.poses.len());
        let start = self.poses.len() - overlap;
        next.poses.iter_mut().for_each(|pose| pose.turn(self.turn));
        next.steps.iter_mut().for_each(|step| *step = self.turn * *step);
        let gap = (self.poses[self.poses.len() - 1].positions[0] - next.poses[0].positions[0]).with_y(0.0);
        next.poses.iter_mut().for_each(|pose| pose.shift(gap));
        for frame in 0..overlap {
            let share = ease(frame as f64 / (overlap - 1).max(1) as f64);
            next.poses[frame] = self.poses[start + frame].blend(anatomy, &next.poses[frame], share);
            next.steps[frame] = self.steps[start + frame].lerp(next.steps[frame], share);
            next.is_airborne[frame] |= self.is_airborne[start + frame];
        }
        self.poses.splice(start.., next.poses);
        self.steps.splice(start.., next.steps);
        self.is_airborne.splice(start.., next.is_airborne);
        Self { turn: self.turn * next.turn, ..self }
    }

    /// Spreads what the last pose misses of the first over the last part of the clip. A turn keeps its new heading.
    pub fn close_loop(&mut self, anatomy: &Anatomy) {
        let (mut first, end) = (self.poses[0].clone(), self.poses.len() - 1);
        first.turn(self.turn);
        let (last, span) = (self.poses[end].clone(), (end / 2).clamp(1, FRAME_RATE as usize));
        for (frame, pose) in self.poses[end - span..].iter_mut().enumerate() {
            let share = ease(frame as f64 / span as f64);
            let mend = |point: usize| DQuat::IDENTITY.slerp(first.turns[point] * last.turns[point].inverse(), share);
            let turns = (0..pose.turns.len()).map(|point| mend(point) * pose.turns[point]).collect();
            let root = pose.positions[0] + (first.positions[0] - last.positions[0]) * share;
            *pose = BodyPose::of_turns(anatomy, root, turns);
        }
    }

    pub fn has_turned(&self) -> bool {
        self.turn != DQuat::IDENTITY
    }

    pub fn moves(&self) -> bool {
        self.steps.iter().any(|step| *step != DVec3::ZERO)
    }

    pub fn travel(&mut self) {
        let mut place = DVec3::ZERO;
        for (pose, &step) in self.poses.iter_mut().zip(&self.steps) {
            pose.shift(place);
            place += step;
        }
    }
}
