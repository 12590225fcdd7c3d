//! A sample's segments joined into one run of poses.

use std::mem;

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::Anatomy,
    motion::{BodyPose, blur, ease},
};

use crate::{FRAME_RATE, Segment};

/// A path is blurred by this many seconds, which leaves the sway of a stride with the body.
const SWAY_SECONDS: f64 = 0.3;
/// In body sizes. A body that stays nearer than this to its start only shifts its weight.
const LEAST_TRAVEL: f64 = 0.15;

/// Motion that plays in place, with what the feet need to know of each frame.
pub struct Sequence {
    pub poses: Vec<BodyPose>,
    /// How far the body would go by the next frame, if it travelled.
    pub steps: Vec<DVec3>,
    pub is_airborne: Vec<bool>,
    /// How far it has turned about the vertical by its end.
    turn: DQuat,
}

impl Sequence {
    pub fn of(segment: &Segment) -> Self {
        let (poses, count) = (segment.poses.clone(), segment.poses.len());
        let turn = if segment.is_turning { poses[count - 1].heading() } else { DQuat::IDENTITY };
        Self { poses, steps: vec![DVec3::ZERO; count], is_airborne: vec![segment.is_airborne; count], turn }
    }

    /// Makes poses that move over the floor play in place, and keeps their path in `steps`.
    pub fn take_out_travel(&mut self) {
        let start = self.poses[0].positions[0];
        let places: Vec<DVec3> = self.poses.iter().map(|pose| (pose.positions[0] - start).with_y(0.0)).collect();
        let path = blur(&places, SWAY_SECONDS * FRAME_RATE);
        if path.iter().any(|place| place.length() > LEAST_TRAVEL) {
            let steps = path.windows(2).map(|pair| pair[1] - pair[0]);
            self.steps = steps.clone().chain(steps.rev().take(1)).collect();
            self.follow(path.into_iter().map(|place| -place));
        }
    }

    /// `next` starts where this ends, and the two overlap.
    pub fn then(mut self, anatomy: &Anatomy, mut next: Self) -> Self {
        let overlap = (Segment::OVERLAP + 1).min(self.poses.len()).min(next.poses.len());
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

    /// Moves the body by its steps.
    pub fn travel(&mut self) {
        let path = self.steps.iter().scan(DVec3::ZERO, |place, &step| Some(mem::replace(place, *place + step)));
        self.follow(path.collect::<Vec<_>>());
    }

    /// Moves each pose to its place on a path.
    pub fn follow(&mut self, path: impl IntoIterator<Item = DVec3>) {
        self.poses.iter_mut().zip(path).for_each(|(pose, place)| pose.shift(place));
    }
}
