//! Motion as the network sees it: one cycle or one whole action, in a fixed number of samples.

use std::{f64::consts::TAU, ops::Range};

use glam::DVec3;
use nalgebra::DMatrix;
use rigline_anim::{anatomy::MIRROR, motion::BodyPose};

use super::figure::{Figure, direction};

pub const SAMPLES: usize = 24;
/// A token is one point over this many samples.
pub const PATCH: usize = 8;
pub const PATCHES: usize = SAMPLES / PATCH;
/// The change from rest of a bone's direction, that of a point's position, and the bone's roll.
pub const CHANNELS: usize = 7;
pub const POSITION_CHANNELS: Range<usize> = 3..6;
pub const TOKEN: usize = PATCH * CHANNELS;

/// The usual sizes of the three.
const TURN_SCALE: f64 = 0.3;
const SHIFT_SCALE: f64 = 0.12;
const ROLL_SCALE: f64 = 0.5;
/// How much more bone directions are trusted than positions, where the two disagree.
const DIRECTION_WEIGHT: f64 = 9.0;
/// What a cycle keeps. Higher ones are the network's noise.
const HARMONICS: usize = 6;

#[derive(Debug, Clone)]
pub struct Phrase {
    /// `SAMPLES` poses in body space. A cycle does not repeat its first.
    pub poses: Vec<Vec<DVec3>>,
    /// See [`Figure::rolls`].
    pub rolls: Vec<Vec<f64>>,
    pub seconds: f64,
}

/// One moment of a phrase.
pub struct Goals {
    pub places: Vec<DVec3>,
    pub rolls: Vec<f64>,
}

/// Where a point's channels start in `[PATCHES, points, TOKEN]`.
pub fn offset(sample: usize, point: usize, points: usize) -> usize {
    (sample / PATCH * points + point) * TOKEN + sample % PATCH * CHANNELS
}

impl Phrase {
    pub fn of(figure: &Figure, samples: &[BodyPose], seconds: f64) -> Self {
        let (poses, turns): (Vec<_>, Vec<_>) = samples.iter().map(|pose| figure.see(pose)).unzip();
        Self { poses, rolls: figure.rolls(&turns), seconds }
    }

    /// The same motion on the mirrored figure.
    pub fn mirrored(mut self) -> Self {
        self.poses.iter_mut().flatten().for_each(|place| *place *= MIRROR);
        self.rolls.iter_mut().flatten().for_each(|roll| *roll = -*roll);
        self
    }

    /// `[PATCHES, padded, TOKEN]`. The root has no bone, so its first channel carries the duration.
    pub fn encode(&self, figure: &Figure, padded: usize) -> Vec<f32> {
        let (rest_bones, mut tokens) = (figure.bones(&figure.rest), vec![0.0; PATCHES * padded * TOKEN]);
        for (sample, pose) in self.poses.iter().enumerate() {
            for (point, bone) in figure.bones(pose).into_iter().enumerate() {
                let channels = &mut tokens[offset(sample, point, padded)..];
                ((direction(bone) - direction(rest_bones[point])) / TURN_SCALE).as_vec3().write_to_slice(channels);
                ((pose[point] - figure.rest[point]) / SHIFT_SCALE).as_vec3().write_to_slice(&mut channels[3..]);
                channels[6] = (self.rolls[sample][point] / ROLL_SCALE) as f32;
            }
            tokens[offset(sample, 0, padded)] = 2.0 * self.seconds.ln() as f32;
        }
        tokens
    }

    /// The poses that agree best, by least squares, with both the directions and the positions in `tokens`.
    pub fn decode(tokens: &[f32], figure: &Figure) -> Self {
        let (count, rest_bones) = (figure.len(), figure.bones(&figure.rest));
        let mut normal = DMatrix::<f64>::identity(count, count);
        for (a, b) in figure.tree.edges() {
            for (entry, sign) in [((a, a), 1.0), ((b, b), 1.0), ((a, b), -1.0), ((b, a), -1.0)] {
                normal[entry] += sign * DIRECTION_WEIGHT;
            }
        }
        // It is the identity plus a Laplacian, which always has an inverse.
        normal.try_inverse_mut();

        let pose = |sample: usize| {
            let read = |point: usize, first: usize| {
                glam::Vec3::from_slice(&tokens[offset(sample, point, count) + first..]).as_dvec3()
            };
            let mut pulls: Vec<DVec3> = (0..count).map(|p| figure.rest[p] + read(p, 3) * SHIFT_SCALE).collect();
            for (point, parent) in figure.tree.edges() {
                let rest = rest_bones[point];
                let bone = direction(direction(rest) + read(point, 0) * TURN_SCALE) * rest.length();
                pulls[point] += bone * DIRECTION_WEIGHT;
                pulls[parent] -= bone * DIRECTION_WEIGHT;
            }
            (0..count).map(|point| (0..count).map(|other| pulls[other] * normal[(point, other)]).sum()).collect()
        };
        let log_seconds = (0..SAMPLES).map(|sample| f64::from(tokens[offset(sample, 0, count)])).sum::<f64>();
        let seconds = (log_seconds / SAMPLES as f64 / 2.0).exp().clamp(0.3, 4.0);
        let roll = |sample: usize, point: usize| f64::from(tokens[offset(sample, point, count) + 6]) * ROLL_SCALE;
        let rolls = (0..SAMPLES).map(|sample| (0..count).map(|point| roll(sample, point)).collect()).collect();
        Self { poses: (0..SAMPLES).map(pose).collect(), rolls, seconds }
    }

    /// The pose after `turns` turns of a cycle, from its lowest harmonics.
    pub fn in_cycle(&self, turns: f64) -> Goals {
        self.mix(|sample| {
            let angle = TAU * (turns - sample as f64 / SAMPLES as f64);
            (1.0 + 2.0 * (1..=HARMONICS).map(|k| (k as f64 * angle).cos()).sum::<f64>()) / SAMPLES as f64
        })
    }

    /// The pose at `share` of the way through an action, on a B-spline, which also smooths. The last pose holds.
    pub fn in_action(&self, share: f64) -> Goals {
        let at = share * (SAMPLES - 1) as f64;
        let basis = |knot: f64| {
            let distance = (at.min(SAMPLES as f64) - knot).abs();
            ((2.0 - distance).max(0.0).powi(3) - 4.0 * (1.0 - distance).max(0.0).powi(3)) / 6.0
        };
        self.mix(|sample| match sample {
            0 => basis(-1.0) + basis(0.0),
            last if last == SAMPLES - 1 => (last..last + 3).map(|knot| basis(knot as f64)).sum(),
            _ => basis(sample as f64),
        })
    }

    fn mix(&self, weight: impl Fn(usize) -> f64) -> Goals {
        let count = self.poses[0].len();
        let mut mixed = Goals { places: vec![DVec3::ZERO; count], rolls: vec![0.0; count] };
        for (sample, (pose, rolls)) in self.poses.iter().zip(&self.rolls).enumerate() {
            let weight = weight(sample);
            mixed.places.iter_mut().zip(pose).for_each(|(mixed, &point)| *mixed += point * weight);
            mixed.rolls.iter_mut().zip(rolls).for_each(|(mixed, roll)| *mixed += roll * weight);
        }
        mixed
    }
}
