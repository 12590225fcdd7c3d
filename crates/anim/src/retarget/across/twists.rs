//! Shares the roll of a long bone among its twist joints, so that the skin winds evenly along it.

use glam::{DQuat, DVec3};

use super::{drives::Drive, limbs::LimbPair, rig::Rigs};
use crate::anatomy::Segment;

/// One long bone of the target.
pub struct Twist {
    bone: usize,
    axis: DVec3,
    /// The roll is that of the second against the first: an upper arm against the shoulder, a hand against the forearm.
    joint: [usize; 2],
    /// Points, each with the share of the roll that it adds to the bone's rotation.
    shares: Vec<(usize, f64)>,
}

impl Twist {
    pub fn plan(rigs: &Rigs, pair: &LimbPair, drives: &[Option<Drive>]) -> Vec<Self> {
        let (target, chain) = (rigs.both[1], &pair.chains[1]);
        let tree = &target.anatomy.tree;
        let plan = |(index, segment): (usize, Segment)| {
            let [bone, end] = chain.span(index);
            let line = target.rest(end) - target.rest(bone);
            let (axis, is_upper) = (line.try_normalize()?, index == 0);
            let driven_above = tree.lineage(bone).skip(1).find(|&above| drives[above].is_some());
            let joint = if is_upper { [driven_above?, bone] } else { [bone, end] };
            let share = |&point: &usize| {
                let along = ((target.rest(point) - target.rest(bone)).dot(axis) / line.length()).clamp(0.0, 1.0);
                // A joint inside the chain moves all the skin from there on.
                let along = if tree.is_under(end, point) { (along + 1.0) / 2.0 } else { along };
                (point, if is_upper { along - 1.0 } else { along })
            };
            let twists = &rigs.points(pair.role(segment))[1];
            let mut shares: Vec<(usize, f64)> = twists.iter().map(share).collect();
            let is_split = twists.iter().any(|&point| tree.is_under(end, point));
            shares.extend((is_upper && is_split).then_some((bone, -0.75)));
            (!shares.is_empty()).then_some(Self { bone, axis, joint, shares })
        };
        [Segment::UpperTwist, Segment::LowerTwist]
            .into_iter()
            .enumerate()
            .take(chain.bones.len())
            .filter_map(plan)
            .collect()
    }

    pub fn spread(&self, turns: &mut [Option<DQuat>]) {
        let ([Some(above), Some(below)], Some(bone)) = (self.joint.map(|point| turns[point]), turns[self.bone]) else {
            return;
        };
        let bend = above.conjugate() * below;
        let (sine, cosine) = (bend.xyz().dot(self.axis) * bend.w.signum(), bend.w.abs());
        let roll = 2.0 * sine.atan2(cosine);
        // The roll has no one value where the joint is folded right back or wound half a turn, so it fades out there.
        let sureness = (4.0 * cosine).min(1.0);
        for &(point, share) in &self.shares {
            turns[point] = Some(bone * DQuat::from_axis_angle(self.axis, roll * share * sureness));
        }
    }
}
