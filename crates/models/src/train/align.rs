//! Takes out of a phrase what says nothing about its action: where it is, its heading, its phase and its handedness.
//! A small network that had to guess at those would blur them together.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, Side, centre, lowest},
    motion::{BodyPose, quantile},
};

use super::cut::{Frames, Take, harmonic};
use crate::starter::Beat;

/// Turns the poses to face forward, and moves them over the rest pose and onto the floor. A cycle is judged by all its
/// poses, and an action by its first.
pub fn settle(anatomy: &Anatomy, take: &Take, mut poses: Vec<BodyPose>, is_cycle: bool) -> Vec<BodyPose> {
    let judged = if is_cycle { poses.len() } else { 1 };
    if take.is_captured {
        let turn = DQuat::from_rotation_y(-heading(anatomy, &poses[..judged]));
        poses.iter_mut().for_each(|pose| pose.turn(turn));
    }
    let rest: Vec<DVec3> = anatomy.points.iter().map(|point| point.rest).collect();
    let trunks: Vec<DVec3> = poses[..judged].iter().map(|pose| trunk(anatomy, &pose.positions)).collect();
    let mut offset = centre(&trunks) - trunk(anatomy, &rest);
    if !take.is_afloat {
        // An action that starts on the floor may well end a little under it.
        let (start, heights) = (lowest(&poses[0].positions), poses.iter().map(|pose| lowest(&pose.positions)));
        offset.y = if !is_cycle && start < 0.05 { start } else { quantile(heights, 0.125) };
    }
    poses.iter_mut().for_each(|pose| pose.shift(-offset));
    poses
}

/// The middle of the body, where each point counts by how much hangs from it.
pub fn trunk(anatomy: &Anatomy, positions: &[DVec3]) -> DVec3 {
    let loads = anatomy.tree.sizes();
    positions.iter().zip(&loads).map(|(&p, &load)| p * load as f64).sum::<DVec3>() / loads.iter().sum::<usize>() as f64
}

/// The angle about the vertical by which the hips and shoulders have turned left, on average.
pub fn heading(anatomy: &Anatomy, poses: &[BodyPose]) -> f64 {
    let loads = anatomy.tree.sizes();
    let across = |pose: &BodyPose| -> DVec3 {
        let middle = trunk(anatomy, &pose.positions);
        let lever = |point: usize| anatomy.points[point].rest.x.clamp(-0.05, 0.05) * loads[point].pow(2) as f64;
        pose.positions.iter().enumerate().map(|(point, &place)| (place - middle) * lever(point)).sum()
    };
    let left: DVec3 = poses.iter().map(across).sum();
    -left.z.atan2(left.x)
}

/// The share of a cycle after which the leading part is at its peak: the rear left foot forward, the wings up, the
/// tail to the left or the chest high.
pub fn phase(anatomy: &Anatomy, poses: &Frames, beat: Beat) -> f64 {
    let rear_left = anatomy.legs.iter().find(|leg| leg.side == Side::Left);
    let peak = match (beat, rear_left) {
        (Beat::Steps, Some(leg)) => swing(poses, leg.foot)[2],
        (Beat::Steps | Beat::Tail, _) => {
            let [across, up, _] = swing(poses, tail(anatomy));
            let bob = bob(poses);
            [up, bob].into_iter().fold(across, |best, other| if other.length() > best.length() { other } else { best })
        }
        (Beat::Wings, _) => wingbeat(anatomy, poses),
        (Beat::Breath, _) => bob(poses),
    };
    (peak.to_angle() / TAU).rem_euclid(1.0)
}

/// Whether the cycle lacks the beat that people mean by its action, as a whale's or a glider's does.
pub fn is_odd(anatomy: &Anatomy, poses: &Frames, beat: Beat) -> bool {
    let least = 0.015 * poses.len() as f64 / 2.0;
    match beat {
        Beat::Tail if anatomy.legs.is_empty() || poses[0].iter().all(|point| point.y < 0.6) => {
            let [across, up, _] = swing(poses, tail(anatomy)).map(DVec2::length);
            across < least.max(2.0 * up)
        }
        Beat::Wings => wingbeat(anatomy, poses).length() < least,
        _ => false,
    }
}

/// `None` for an action that uses both sides alike and stays on its line.
pub fn is_left_handed(anatomy: &Anatomy, poses: &Frames) -> Option<bool> {
    let centres: Vec<DVec3> = poses.iter().map(|pose| centre(pose)).collect();
    let effort = |side: Side| {
        let ends = anatomy.tree.leaves().filter(|&end| Side::of(anatomy.points[end].rest) == side);
        let step = |end: usize, s: usize| (poses[s][end] - centres[s]).distance(poses[s - 1][end] - centres[s - 1]);
        ends.map(|end| (1..poses.len()).map(|sample| step(end, sample)).sum()).fold(0.0, f64::max)
    };
    let (left, right) = (effort(Side::Left), effort(Side::Right));
    let drift = centres[centres.len() - 1].x - centres[0].x;
    if drift.abs() > 0.1 {
        Some(drift > 0.0)
    } else {
        (left.max(right) > 1.25 * left.min(right) + 0.02).then_some(left > right)
    }
}

/// The first harmonic of a point's motion against the body, along each axis.
fn swing(poses: &Frames, point: usize) -> [DVec2; 3] {
    [0, 1, 2].map(|axis| harmonic(poses.iter().map(|pose| (pose[point] - centre(pose))[axis]), 1))
}

fn bob(poses: &Frames) -> DVec2 {
    harmonic(poses.iter().map(|pose| centre(pose).y), 1)
}

/// That of the sideways end that rises and falls most.
fn wingbeat(anatomy: &Anatomy, poses: &Frames) -> DVec2 {
    let ends = anatomy.tree.leaves().filter(|&end| Side::of(anatomy.points[end].rest) != Side::Middle);
    ends.map(|end| swing(poses, end)[1]).max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
}

fn tail(anatomy: &Anatomy) -> usize {
    let forwardness = |&end: &usize| anatomy.points[end].rest.z + anatomy.points[end].rest.x.abs();
    anatomy.tree.leaves().min_by(|a, b| forwardness(a).total_cmp(&forwardness(b))).unwrap_or(0)
}
