//! Keeps feet on the ground.
//!
//! A foot is not judged to be planted or not. It takes each step of the source's at the target's stride, so it stands
//! still when that does and rides a treadmill when that does. What this moves it from where its leg would put it fades
//! as it travels, so that a swinging leg has the source's pose.

use glam::DVec3;
use rigline_scene::Format;

use super::{
    limbs::{Chain, LimbPair},
    puppet::Puppet,
};
use crate::motion::{BodyPose, Foot, hold_foot, leg_reach, quantile, usual_knee_side, widen_peaks};

/// Feet this far under the floor, in body sizes, stand on another one.
const BURIED: f64 = 0.25;

// Lengths are in legs.
/// A foot's correction fades over so much of its travel.
const FADE: f64 = 0.25;
/// Higher than this, a foot has nothing to do with the ground.
const ALOFT: f64 = 0.3;
/// The hips come down by at most this for a foot that cannot reach.
const MOST_CROUCH: f64 = 0.08;
/// A crouch is eased in and out over twice this many frames.
const EASE: usize = 2;

#[derive(Clone, Copy)]
pub struct Floors {
    /// How far above its rest pose the source stands, and the target.
    pub ground: f64,
    pub raised: f64,
    /// From the source's lengths to the target's.
    pub scale: f64,
}

/// How far above its rest pose the source stands. Only the clip can tell that of a rig that rests off the floor.
pub fn ground(source: &Puppet, legs: &[LimbPair], played: &[BodyPose]) -> f64 {
    let lowest = |pose| legs.iter().flat_map(|leg| lifts(source, &leg.chains[0], pose)).reduce(f64::min);
    let level = quantile(played.iter().filter_map(lowest), 0.15);
    // A BVH clip may keep the hips at the origin, wherever the root's offset has them at rest.
    let is_buried = level < -BURIED && source.character.scene.source.format == Some(Format::Bvh);
    if is_buried || source.sunken_depth().is_some() { level } else { 0.0 }
}

/// How far the ankle and the toe are above where they rest.
fn lifts(puppet: &Puppet, chain: &Chain, pose: &BodyPose) -> [f64; 2] {
    [chain.end, chain.toe].map(|point| pose.positions[point].y - puppet.rest(point).y)
}

/// A leg of the target, and on each frame where its ankle should be and how near the ground that is, from 0 to 1.
struct Held {
    foot: Foot,
    goals: Vec<(DVec3, f64)>,
}

pub fn hold(puppets: [&Puppet; 2], legs: &[LimbPair], floors: Floors, played: &[BodyPose], poses: &mut [BodyPose]) {
    let target = puppets[1];
    let stands = |leg: &&LimbPair| [0, 1].iter().all(|&side| puppets[side].rest(leg.chains[side].toe).y < 0.12);
    let bends = |leg: &&LimbPair| leg.chains[1].bones.len() > 1 && leg.chains[1].length(target) > 1e-6;
    let held: Vec<Held> =
        legs.iter().filter(stands).filter(bends).map(|leg| plan(puppets, leg, floors, played, poses)).collect();

    let needs = poses
        .iter()
        .enumerate()
        .map(|(frame, pose)| held.iter().map(|leg| leg.crouch(frame, pose)).fold(0.0, f64::max));
    let crouches = ease(&needs.collect::<Vec<_>>());
    for (frame, (pose, crouch)) in poses.iter_mut().zip(crouches).enumerate() {
        let body = pose.positions.iter_mut().zip(&target.is_grounded).filter(|(_, is_grounded)| !**is_grounded);
        body.for_each(|(position, _)| position.y -= crouch);
        for Held { foot, goals } in &held {
            let (goal, nearness) = goals[frame];
            hold_foot(&target.anatomy, foot, pose, goal - DVec3::Y * crouch * (1.0 - nearness));
        }
    }
}

fn plan(puppets: [&Puppet; 2], leg: &LimbPair, floors: Floors, played: &[BodyPose], poses: &[BodyPose]) -> Held {
    let ([source, target], [from, to]) = (puppets, &leg.chains);
    let leg_length = to.length(target);
    let steps: Vec<Step> =
        (1..poses.len()).map(|frame| Step::new(leg, floors.scale, leg_length, [played, poses], frame)).collect();
    let stance = |pose: &BodyPose| pose.positions[from.toe] - pose.positions[from.bones[0]];
    let loops = stance(&played[0]).distance(stance(&played[played.len() - 1])) * floors.scale < 0.01 * leg_length;

    let goal = |((played, pose), slip): ((&BodyPose, &BodyPose), DVec3)| {
        let wanted = lifts(source, from, played).map(|lift| (lift - floors.ground) * floors.scale);
        let own = lifts(target, to, pose).map(|lift| lift - floors.raised);
        let lowest = wanted[0].min(wanted[1]);
        // The foot is as high as the source's, and no part of it sinks deeper.
        let rise = (lowest - own[0].min(own[1])).max(wanted[0].min(0.0) - own[0]).max(wanted[1].min(0.0) - own[1]);
        let nearness = (2.0 - 2.0 * lowest.abs() / (ALOFT * leg_length)).clamp(0.0, 1.0);
        (pose.positions[to.end] + slip + DVec3::Y * rise * nearness, nearness)
    };
    let (hip, knee, sole) = (to.bones[0], Some(to.bones[1]), vec![to.end, to.toe]);
    let foot = Foot { hip, knee, knee_side: None, ankle: to.end, sole, leg_length };
    Held {
        foot: Foot { knee_side: usual_knee_side(&target.anatomy, &foot, poses), ..foot },
        goals: played.iter().zip(poses).zip(corrections(&steps, loops)).map(goal).collect(),
    }
}

/// From one frame to the next.
struct Step {
    /// How much farther over the ground the foot should go than its leg takes it.
    shortfall: DVec3,
    /// The share of its correction that it keeps.
    kept: f64,
}

impl Step {
    fn new(leg: &LimbPair, scale: f64, leg_length: f64, clips: [&[BodyPose]; 2], frame: usize) -> Self {
        let [wanted, own] = [0, 1].map(|side| {
            let (chain, poses) = (&leg.chains[side], clips[side]);
            [chain.end, chain.toe].map(|point| poses[frame].positions[point] - poses[frame - 1].positions[point])
        });
        // The foot pivots on whichever of the ankle and the toe is slower.
        let [ankle, toe] = wanted.map(|step| step.length_squared().powi(2));
        let on_toe = if ankle + toe > 0.0 { ankle / (ankle + toe) } else { 0.5 };
        let [wanted, own] = [wanted, own].map(|[ankle, toe]| ankle.lerp(toe, on_toe));
        let kept = (-wanted.length() * scale / (FADE * leg_length)).exp();
        Self { shortfall: (wanted * scale - own).with_y(0.0), kept }
    }
}

/// For each frame, how far the foot is moved over the ground. It is the mean of a pass each way, so it does not lag.
fn corrections(steps: &[Step], loops: bool) -> Vec<DVec3> {
    let pass = |steps: &[&Step], sign: f64| {
        let advance = |slip: DVec3, step: &&Step| (slip + step.shortfall * sign) * step.kept;
        // A loop starts where a few rounds of it end.
        let rounds = std::iter::repeat_n(steps, if loops { 3 } else { 0 });
        let mut slips = vec![rounds.flatten().fold(DVec3::ZERO, advance)];
        steps.iter().for_each(|step| slips.push(advance(slips[slips.len() - 1], step)));
        slips
    };
    let forward = pass(&steps.iter().collect::<Vec<_>>(), 1.0);
    let backward = pass(&steps.iter().rev().collect::<Vec<_>>(), -1.0);
    forward.iter().zip(backward.iter().rev()).map(|(a, b)| a.midpoint(*b)).collect()
}

impl Held {
    /// How far the hips must come down for the foot to reach its goal.
    fn crouch(&self, frame: usize, pose: &BodyPose) -> f64 {
        let (goal, nearness) = self.goals[frame];
        let (down, reach) = (pose.positions[self.foot.hip] - goal, leg_reach(&self.foot, &pose.positions));
        let height = (reach * reach - down.with_y(0.0).length_squared()).max(0.0).sqrt();
        (down.y - height).clamp(0.0, MOST_CROUCH * self.foot.leg_length) * nearness
    }
}

/// A smooth curve that is nowhere below `values`.
fn ease(values: &[f64]) -> Vec<f64> {
    let around = |frame: usize| frame.saturating_sub(EASE)..(frame + EASE + 1).min(values.len());
    let peaks = widen_peaks(values, EASE);
    (0..values.len()).map(|frame| peaks[around(frame)].iter().sum::<f64>() / around(frame).len() as f64).collect()
}
