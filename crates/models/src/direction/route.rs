//! A smooth way over the floor through some points.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::Anatomy,
    motion::{BodyPose, blur, ease},
};

use crate::FRAME_RATE;

/// In body sizes. A first point that is nearer than this is where the body stands.
const AT_START: f64 = 0.25;
/// In radians a second.
const FASTEST_TURN: f64 = 3.5;
/// The pieces of the curve between two points.
const PIECES: usize = 24;

pub struct Route {
    /// The points that the pelvis has to pass.
    pub points: Vec<DVec3>,
    /// From where the pelvis rests, with how far along each place is.
    curve: Vec<(f64, DVec3)>,
    /// The body faces the place that is this far ahead, so that the front of a long one keeps to the way too.
    lead: f64,
}

/// Where a body is on a route.
#[derive(Clone, Copy)]
pub struct Placement {
    /// From where it rests.
    pub offset: DVec3,
    /// In radians to the left.
    pub heading: f64,
}

impl Route {
    /// `None` if the points lead nowhere.
    pub fn through(anatomy: &Anatomy, mut points: Vec<DVec3>) -> Option<Self> {
        let start = anatomy.points[0].rest.with_y(0.0);
        points.dedup_by(|a, b| a.distance(*b) < 1e-3);
        if points.len() > 1 && points[0].distance(start) < AT_START {
            points.remove(0);
        }
        let knots: Vec<DVec3> = [start].into_iter().chain(points.iter().copied()).collect();
        let chord =
            |to: usize| (knots[to.clamp(1, points.len())] - knots[to.clamp(1, points.len()) - 1]).normalize_or_zero();
        let tangent = |at: usize| (chord(at) + chord(at + 1)).normalize_or_zero();
        let mut curve = vec![(0.0, start)];
        for (at, &[from, to]) in knots.array_windows().enumerate() {
            let handles =
                [from + tangent(at) * from.distance(to) / 3.0, to - tangent(at + 1) * from.distance(to) / 3.0];
            for share in (1..=PIECES).map(|piece| piece as f64 / PIECES as f64) {
                let [a, b, c] =
                    [from.lerp(handles[0], share), handles[0].lerp(handles[1], share), handles[1].lerp(to, share)];
                let (place, (along, last)) = (a.lerp(b, share).lerp(b.lerp(c, share), share), curve[curve.len() - 1]);
                curve.push((along + place.distance(last), place));
            }
        }
        let lead = anatomy.legs.iter().map(|leg| anatomy.points[leg.hip].rest.z - start.z).fold(0.15, f64::max);
        Some(Self { points, curve, lead }).filter(|route| route.length() > 0.02)
    }

    pub fn length(&self) -> f64 {
        self.curve[self.curve.len() - 1].0
    }

    pub fn seconds_at(&self, speed: f64) -> f64 {
        self.length() / speed + self.turning_seconds() / 2.0
    }

    /// For each frame. The pace is even, once the body has turned to the way.
    pub fn placements(&self, frames: usize) -> Vec<Placement> {
        let turning = self.turning_seconds() * FRAME_RATE;
        let paces = (1..frames).map(|frame| ease((frame as f64 / turning.max(1.0)).min(1.0)));
        let pace = self.length() / paces.clone().sum::<f64>().max(1e-9);
        let (mut along, mut heading, mut places, mut headings) = (0.0, 0.0, Vec::new(), Vec::new());
        for share in [0.0].into_iter().chain(paces) {
            along += share * pace;
            let most = if headings.is_empty() { 0.0 } else { FASTEST_TURN / FRAME_RATE };
            heading += ((self.course(along) - heading + PI).rem_euclid(TAU) - PI).clamp(-most, most);
            places.push(self.at(along) - self.curve[0].1);
            headings.push(DVec3::X * heading);
        }
        let placement = |(offset, heading): (DVec3, DVec3)| Placement { offset, heading: heading.x };
        places.into_iter().zip(blur(&headings, 0.1 * FRAME_RATE)).map(placement).collect()
    }

    /// A body that starts facing another way gathers speed while it turns.
    fn turning_seconds(&self) -> f64 {
        (self.course(0.0).abs() - 0.5).max(0.0) * 1.5 / FASTEST_TURN
    }

    fn course(&self, along: f64) -> f64 {
        let along = along.min(self.length() - 0.01);
        let ahead = self.at(along + self.lead) - self.at(along);
        ahead.x.atan2(ahead.z)
    }

    fn at(&self, along: f64) -> DVec3 {
        let next = self.curve.partition_point(|(start, _)| *start < along).clamp(1, self.curve.len() - 1);
        let ((start, from), (_, to)) = (self.curve[next - 1], self.curve[next]);
        from.move_towards(to, along - start)
    }
}

impl Placement {
    /// Turns a pose about where the pelvis rests.
    pub fn turn(self, anatomy: &Anatomy, pose: &mut BodyPose) {
        let pivot = anatomy.points[0].rest.with_y(0.0);
        pose.shift(-pivot);
        pose.turn(DQuat::from_rotation_y(self.heading));
        pose.shift(pivot);
    }

    pub fn place(self, anatomy: &Anatomy, pose: &mut BodyPose) {
        self.turn(anatomy, pose);
        pose.shift(self.offset);
    }
}
