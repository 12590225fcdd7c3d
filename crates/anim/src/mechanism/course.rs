//! The one main movement in a free motion, to drive a part that has only one way to move.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::motion::{BodyPose, blur, ease, quantile, rotation_between};

/// In radians. A motion this large is as good a guide as any, and one of a hundredth of it is none.
const AMPLE: f64 = 0.5;
/// No part should cover more than this share of its travel in a frame.
const BRISK: f64 = 0.12;
/// The blur of a part's progress and of an axle's speed, in frames.
const WEIGHT: f64 = 2.5;
const INERTIA: f64 = 12.0;

/// How a part is to go between two positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Course {
    /// From the one to the other, taking the whole clip.
    Across,
    /// The same as quickly as the motion does it, and then it stays.
    Dash,
    OutAndBack,
    /// To and fro, from anywhere between them.
    Sweep,
}

pub struct Progress {
    /// From 0 to 1, for each frame.
    pub shares: Vec<f64>,
    /// 0 if the motion takes that very course, and about 1 if it is nothing like it.
    pub misfit: f64,
}

impl Course {
    pub fn is_one_way(self) -> bool {
        matches!(self, Self::Across | Self::Dash)
    }

    /// The main movement of `poses`, scaled to the way between the two positions. `None` if they hold still.
    pub fn of(self, poses: &[BodyPose]) -> Option<Progress> {
        let values = main_movement(poses);
        let last = values.len() - 1;
        let (low, high) = (quantile(values.iter().copied(), 0.0), quantile(values.iter().copied(), 1.0));
        let span = Some(high - low).filter(|span| *span > AMPLE / 100.0)?;
        let path = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f64>();
        let (shares, misfit): (Vec<f64>, f64) = match self {
            Self::Sweep => (values.iter().map(|value| (value - low) / span).collect(), span / path),
            Self::Across | Self::Dash => {
                let [a, b] = [low, high].map(|end| values.iter().position(|&value| value == end).unwrap_or(0));
                let (start, end) = (a.min(b), a.max(b));
                // Only the stretch between its extremes counts, and a ratchet keeps that from slipping back.
                let ratchet = |most: &mut f64, value: &f64| {
                    *most = most.max((value - values[start]).abs() / span);
                    Some(*most)
                };
                let run: Vec<f64> = values[start..=end].iter().scan(0.0, ratchet).collect();
                let share = |frame: usize| {
                    let stretched = (frame * (end - start)) as f64 / last as f64;
                    let at = if self == Self::Dash { (frame.clamp(start, end) - start) as f64 } else { stretched };
                    let before = run[at as usize];
                    before + at.fract() * (run.get(at as usize + 1).unwrap_or(&before) - before)
                };
                ((0..=last).map(share).collect(), 1.0 - span / path)
            }
            Self::OutAndBack => {
                let drift = values[last] - values[0];
                let away = |(frame, value): (usize, &f64)| value - values[0] - drift * frame as f64 / last as f64;
                let aways: Vec<f64> = values.iter().enumerate().map(away).collect();
                let peak = aways.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()));
                let peak = peak.filter(|peak| peak.abs() > 1e-9)?;
                (aways.iter().map(|away| (away / peak).max(0.0)).collect(), 1.0 - peak.abs() / span)
            }
        };
        let weight = if self == Self::Across { WEIGHT.max(0.06 * last as f64) } else { WEIGHT };
        let eased = |share: f64| if self == Self::Sweep { share.clamp(0.0, 1.0) } else { ease(share.clamp(0.0, 1.0)) };
        let shares: Vec<f64> = smooth(&shares, weight).into_iter().map(eased).collect();
        let fastest = shares.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
        let feebleness = 1.0 - (span / AMPLE).min(1.0);
        Some(Progress { shares, misfit: misfit + feebleness + (fastest / BRISK - 1.0).max(0.0) })
    }
}

/// The angle on each frame of a flywheel that goes as fast as the liveliest joint of `poses`. Its mean speed is held
/// within `speeds`, in turns a frame, and a loop has whole turns. `None` if they hold still.
pub fn spin(poses: &[BodyPose], speeds: [f64; 2], is_loop: bool) -> Option<Vec<f64>> {
    let step = |pair: &[BodyPose]| {
        pair[0].turns.iter().zip(&pair[1].turns).map(|(&a, &b)| rotation_between(a, b).length()).fold(0.0, f64::max)
    };
    let mut steps: Vec<f64> = poses.windows(2).map(step).collect();
    let (count, usual) = (steps.len(), quantile(steps.iter().copied(), 0.5));
    // A joint that flips over gives no push, and one that stops to swing back is no brake.
    steps.iter_mut().for_each(|step| *step = step.clamp(usual * 0.7, usual * 1.4));
    let mirrored: Vec<f64> = steps.iter().rev().copied().collect();
    let beside = if is_loop { &steps } else { &mirrored };
    let steps = smooth(&[&beside[..], &steps[..], &beside[..]].concat(), INERTIA)[count..2 * count].to_vec();
    let total = Some(steps.iter().sum::<f64>()).filter(|total| *total > AMPLE / 100.0)?;
    let turns = (total / TAU).clamp(speeds[0] * count as f64, speeds[1] * count as f64);
    let gain = TAU * if is_loop { turns.round().max(1.0) } else { turns } / total;
    let advance = |angle: &mut f64, step: &f64| {
        *angle += gain * step;
        Some(*angle)
    };
    Some([0.0].iter().chain(&steps).scan(0.0, advance).collect())
}

/// The first principal component of the joints' rotations, in radians of the joint that has most of it.
fn main_movement(poses: &[BodyPose]) -> Vec<f64> {
    let moved = |pose: &BodyPose| {
        let turns = poses[0].turns.iter().zip(&pose.turns).map(|(&first, &now)| rotation_between(first, now));
        turns.chain([pose.positions[0] - poses[0].positions[0]]).collect::<Vec<DVec3>>()
    };
    let mut frames: Vec<Vec<DVec3>> = poses.iter().map(moved).collect();
    let sum = |frames: &[Vec<DVec3>], weights: &[f64]| -> Vec<DVec3> {
        let of_joint = |joint: usize| frames.iter().zip(weights).map(|(frame, weight)| frame[joint] * weight).sum();
        (0..frames[0].len()).map(of_joint).collect()
    };
    let mean = sum(&frames, &vec![1.0 / poses.len() as f64; poses.len()]);
    frames.iter_mut().for_each(|frame| frame.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean));
    let dot = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f64>();
    let along = |direction: &[DVec3]| {
        let scale =
            direction.iter().map(|part| part.length()).fold(0.0, f64::max) / dot(direction, direction).max(1e-30);
        frames.iter().map(|frame| dot(frame, direction) * scale).collect::<Vec<f64>>()
    };
    let farthest = frames.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b))).unwrap_or(&frames[0]);
    (0..10).fold(along(farthest), |values, _| along(&sum(&frames, &values)))
}

fn smooth(values: &[f64], deviation: f64) -> Vec<f64> {
    blur(&values.iter().map(|&value| DVec3::X * value).collect::<Vec<_>>(), deviation).iter().map(|v| v.x).collect()
}
