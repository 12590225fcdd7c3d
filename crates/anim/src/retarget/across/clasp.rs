//! Brings the hands together where the source's meet or hold one thing.
//!
//! The line from one hand to the other keeps the source's direction. Its length is that at which the target's own
//! hands touch, and the source's gap beyond that.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::{floors::snapped, rig::RetargetRig};
use crate::{
    anatomy::centre,
    motion::{BodyPose, blur, collision::LimbShape, envelope, fade},
};

// Lengths are in body sizes. A pair holds the value at which a test is fully met, and that at which it fails.
/// Hands touch if the gap between them is this small, and they pass each other no faster than this each second.
const TOUCHING: [f64; 2] = [0.025, 0.05];
const PASSING: [f64; 2] = [0.4, 0.9];
/// They are drawn together over this gap, for about this long before and after.
const MEETING: [f64; 2] = [0.03, 0.16];
const MEETING_SECONDS: f64 = 0.15;
/// Hands share a grip if they are this near, keep their places on each other this well for `GRIP_SECONDS` each way…
const GRIP_SPAN: [f64; 2] = [0.25, 0.33];
const GRIP_DRIFT: [f64; 2] = [0.012, 0.03];
const GRIP_SECONDS: f64 = 0.2;
/// …and are not so near the spine that the body is between them.
const AT_SIDES: [f64; 2] = [0.08, 0.13];
/// A gap well under this is closed.
const GAP_NOISE: f64 = 0.015;
/// In seconds.
const EASE: f64 = 0.04;

/// Returns for each frame, from 0 to 1, how firmly the hands hold each other.
pub fn join(
    [source, target]: [&RetargetRig; 2],
    played: &[BodyPose],
    poses: &mut [BodyPose],
    rate: f64,
) -> Option<Vec<f64>> {
    let (from, to) = (Arms::of(source)?, Arms::of(target).filter(Arms::can_bend)?);
    let scale = to.length() / from.length();
    let weights = from.togetherness(played, rate);

    // For each frame, the wrists' goals, and how far both must move to be within reach and outside the body.
    let plan = |((played, pose), &weight): ((&BodyPose, &BodyPose), &f64)| {
        let [wanted, own] = (weight > 0.0).then(|| [from.hands(played), to.hands(pose)])?;
        let (direction, distance) = (wanted.line().try_normalize()?, wanted.line().length());
        let [touch, own_touch] = [&wanted, &own].map(|hands| hands.touching_distance(direction));
        let length = own_touch * (distance / touch).min(1.0) + snapped(distance - touch, GAP_NOISE) * scale;
        let change = (direction * length - own.line()) / 2.0;
        let [left, right] = to.wrists(pose);
        Some([left + change, right - change])
    };
    let goals: Vec<Option<[DVec3; 2]>> = played.iter().zip(&*poses).zip(&weights).map(plan).collect();
    let room = |(pose, goals): (&BodyPose, &Option<_>)| goals.map_or(DVec3::ZERO, |goals| to.room(pose, goals));
    let shifts = blur(&poses.iter().zip(&goals).map(room).collect::<Vec<_>>(), EASE * rate);
    for (((pose, goals), shift), &weight) in poses.iter_mut().zip(goals).zip(shifts).zip(&weights) {
        let Some(goals) = goals else { continue };
        let (shift, wrists) = (to.within_reach(pose, goals, shift), to.wrists(pose));
        to.reach(pose, [0, 1].map(|side| wrists[side].lerp(goals[side] + shift, weight)));
    }
    Some(weights)
}

struct Arms<'a> {
    rig: &'a RetargetRig<'a>,
    arms: [&'a LimbShape; 2],
}

impl<'a> Arms<'a> {
    fn of(rig: &'a RetargetRig) -> Option<Self> {
        let arms: Vec<&LimbShape> = rig.shape.arms().filter(|arm| !arm.end.is_empty()).collect();
        Some(Self { rig, arms: arms.try_into().ok()? }).filter(|arms| arms.length() > 1e-6)
    }

    fn can_bend(&self) -> bool {
        self.arms.iter().all(|arm| arm.chain.hinge.is_some())
    }

    fn length(&self) -> f64 {
        self.arms[0].chain.range(&BodyPose::at_rest(&self.rig.anatomy).positions)
    }

    fn wrists(&self, pose: &BodyPose) -> [DVec3; 2] {
        self.arms.map(|arm| pose.positions[arm.chain.end])
    }

    fn hands(&self, pose: &BodyPose) -> Hands {
        let patches = self.arms.map(|arm| if arm.extremity.is_empty() { &arm.end } else { &arm.extremity });
        let vertices = patches.map(|patch| patch.places(pose).collect::<Vec<_>>());
        Hands { centres: vertices.each_ref().map(|vertices| centre(vertices)), vertices }
    }

    /// For each pose, from 0 to 1, how surely the hands meet or share a grip.
    fn togetherness(&self, poses: &[BodyPose], rate: f64) -> Vec<f64> {
        let meets = |value: f64, [fully, not]: [f64; 2]| fade(value, fully, not);
        let grip = |pose: &BodyPose| {
            let [left, right] = self.wrists(pose);
            pose.turns[self.arms[1].chain.end].conjugate() * (left - right)
        };
        let (grips, margin) = (poses.iter().map(grip).collect::<Vec<_>>(), (GRIP_SECONDS * rate).min(60.0) as usize);
        let span = |pose: &BodyPose| self.wrists(pose)[0] - self.wrists(pose)[1];
        let (mut touches, mut meetings, mut grippings) = (Vec::new(), Vec::new(), Vec::new());
        for (frame, pose) in poses.iter().enumerate() {
            let hands = self.hands(pose);
            let (distance, direction) = (hands.line().length(), hands.line().normalize_or(DVec3::X));
            let is_far = distance - hands.bound(direction) > MEETING[1];
            let gap = if is_far { MEETING[1] } else { distance - hands.touching_distance(direction) };
            let [before, after] = [frame.saturating_sub(1), (frame + 1).min(poses.len() - 1)].map(|f| span(&poses[f]));
            let passing = (after - before).reject_from_normalized(direction).length() * rate / 2.0;
            touches.push(meets(gap, TOUCHING) * meets(passing, PASSING));
            meetings.push(meets(gap, MEETING));

            let nearby = &grips[frame.saturating_sub(margin)..grips.len().min(frame + margin + 1)];
            let drift = nearby.iter().map(|grip| grip.distance(grips[frame])).fold(0.0, f64::max);
            let hips = pose.positions[0];
            let spine = centre(&self.arms.map(|arm| pose.positions[arm.chain.top])) - hips;
            let held_out = (centre(&hands.centres) - hips).reject_from_normalized(spine.normalize_or(DVec3::Y));
            let is_steady = meets(distance, GRIP_SPAN) * meets(drift, GRIP_DRIFT);
            grippings.push(is_steady * (1.0 - meets(held_out.length(), AT_SIDES)));
        }
        let eased = |values: &[f64], seconds: f64| envelope(values, (seconds * rate).min(60.0).round() as usize);
        let (touches, meetings) = (eased(&touches, MEETING_SECONDS), eased(&meetings, EASE));
        let grippings = eased(&grippings, MEETING_SECONDS);
        (0..poses.len()).map(|frame| (touches[frame] * meetings[frame]).max(grippings[frame])).collect()
    }

    /// How far both goals must move for the hands to reach them outside the body.
    fn room(&self, pose: &BodyPose, goals: [DVec3; 2]) -> DVec3 {
        let mut shift = DVec3::ZERO;
        for _ in 0..5 {
            shift = self.within_reach(pose, goals, shift);
            let mut joined = pose.clone();
            self.reach(&mut joined, goals.map(|goal| goal + shift));
            let overlaps = self.arms.iter().flat_map(|arm| self.rig.shape.overlaps(arm, &joined));
            let deepest = overlaps.filter(|overlap| overlap.is_end).max_by(|a, b| a.depth.total_cmp(&b.depth));
            let Some(deepest) = deepest else { break };
            shift += deepest.way_out * deepest.depth;
        }
        shift
    }

    /// The nearest to `shift` that puts both goals within reach.
    fn within_reach(&self, pose: &BodyPose, goals: [DVec3; 2], mut shift: DVec3) -> DVec3 {
        let excess = |side: usize, shift: DVec3| {
            let chain = self.arms[side].chain;
            let line = goals[side] + shift - pose.positions[chain.top];
            line - line.clamp_length_max(chain.range(&pose.positions))
        };
        for _ in 0..12 {
            shift -= (excess(0, shift) + excess(1, shift)) * 0.75;
        }
        shift
    }

    fn reach(&self, pose: &mut BodyPose, goals: [DVec3; 2]) {
        for (arm, goal) in self.arms.iter().zip(goals) {
            arm.chain.reach(&self.rig.anatomy, pose, goal);
        }
    }
}

/// The skin of both hands in one pose.
struct Hands {
    vertices: [Vec<DVec3>; 2],
    centres: [DVec3; 2],
}

impl Hands {
    fn line(&self) -> DVec3 {
        self.centres[0] - self.centres[1]
    }

    /// How far the hands reach towards each other from their centres, across a plane with this normal.
    fn bound(&self, normal: DVec3) -> f64 {
        let extent = |hand: usize, normal: DVec3| {
            self.vertices[hand].iter().map(|vertex| (*vertex - self.centres[hand]).dot(normal)).fold(0.0, f64::max)
        };
        extent(0, -normal) + extent(1, normal)
    }

    /// How far apart along `direction` the centres are when the hands' convex hulls just touch.
    fn touching_distance(&self, direction: DVec3) -> f64 {
        // Any plane between them bounds it, and the bound is convex in the plane's tilt, so a descent finds the least.
        let bound = |normal: DVec3| (self.bound(normal), normal);
        let across = direction.any_orthonormal_vector();
        let tilts: [DVec3; 8] =
            std::array::from_fn(|n| DQuat::from_axis_angle(direction, TAU * n as f64 / 8.0) * across);
        let mut best = bound(direction);
        for step in [0.8, 0.8, 0.4, 0.4, 0.2, 0.1, 0.05] {
            let tries = tilts.map(|tilt| bound(best.1 + tilt * step));
            best = tries.into_iter().fold(best, |best, tried| if tried.0 < best.0 { tried } else { best });
        }
        best.0.max(1e-6)
    }
}
