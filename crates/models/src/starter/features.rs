//! Motion as the network sees it: how each limb differs from the reference pose, as seen by someone who follows the
//! body's path, and that path as speeds.

use std::{
    f32::consts::{PI, TAU},
    ops::{Add, Mul, Range},
};

use glam::{Mat3, Quat, Vec2, Vec3};
use nalgebra::DMatrix;

use super::body::{BONES, Pose, Proxy, bones_of};

/// A token is one limb over this many samples.
pub const PATCH: usize = 8;
/// For each bone, the change of its direction, of its normal, and of its end's place about the root.
const BONE_CHANNELS: usize = 9;
/// Only the trunk uses these: the root's place and two of its axes, and then the path.
pub const ROOT: Range<usize> = BONES * BONE_CHANNELS..CHANNELS;
pub const PATH: Range<usize> = CHANNELS - 3..CHANNELS;
pub const CHANNELS: usize = BONES * BONE_CHANNELS + 12;
/// The network makes no longer motion at once.
pub const LONGEST: f32 = 10.0;

/// The usual sizes of a bone's three vectors, and of the root's.
const BONE_SCALES: [f32; 3] = [0.35, 0.6, 0.14];
const ROOT_SCALES: [f32; 3] = [0.07, 0.25, 0.35];
/// Speeds across, of turn and forward are compressed above these, and then multiplied by the gain.
const PATH_KNEES: Vec3 = Vec3::new(0.5, 1.5, 0.5);
const PATH_GAIN: f32 = 2.5;
/// A path is blurred by this many seconds, which leaves the sway of a stride with the body.
const SWAY: f32 = 0.13;
/// How much more directions are trusted than places, where the two disagree.
const DIRECTION_WEIGHT: f32 = 9.0;

/// The time that some samples span.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub seconds: f32,
    /// The first sample comes again after the last. A cycle plays in place.
    pub is_cycle: bool,
}

/// `[samples, limbs, CHANNELS]`.
#[derive(Clone)]
pub struct Features {
    pub values: Vec<f32>,
    pub limbs: usize,
}

impl Span {
    /// Short motion is sampled more finely than long.
    pub fn patches(self) -> usize {
        ((1.7 + 1.05 * self.seconds).round() as usize).max(3)
    }

    pub fn samples(self) -> usize {
        self.patches() * PATCH
    }

    /// In seconds, from one sample to the next.
    pub fn step(self) -> f32 {
        self.seconds / (self.samples() - usize::from(!self.is_cycle)) as f32
    }

    pub fn times(self) -> impl Iterator<Item = f32> {
        (0..self.samples()).map(move |sample| sample as f32 * self.step())
    }
}

impl Features {
    /// Where the poses start, and which way they face then, are left out.
    pub fn encode(proxy: &Proxy, poses: &[Pose], span: Span) -> Self {
        let (limbs, reference) = (proxy.limbs.len(), proxy.points(&proxy.reference()));
        let path = if span.is_cycle { vec![(0.0, Vec3::ZERO); poses.len()] } else { path(proxy, poses, span.step()) };
        let normals: Vec<Vec3> = proxy.bones.iter().map(|bone| bone.normal()).collect();
        let mut values = Vec::with_capacity(poses.len() * limbs * CHANNELS);
        for (sample, (pose, &(heading, place))) in poses.iter().zip(&path).enumerate() {
            let mut pose = Pose { root: pose.root - place, rotations: pose.rotations.clone() };
            pose.rotate(-heading, proxy.root);
            let (points, shift) = (proxy.points(&pose), pose.root - proxy.root);
            let change = |bone: usize, axis: Vec3| pose.rotations[bone] * axis - axis;
            for limb in 0..limbs {
                for bone in bones_of(limb) {
                    let (direction, normal) = (change(bone, proxy.bones[bone].direction), change(bone, normals[bone]));
                    push(&mut values, [direction, normal, points[bone] - reference[bone] - shift], BONE_SCALES);
                }
                if limb == 0 {
                    push(&mut values, [shift, change(0, Vec3::Y), change(0, Vec3::X)], ROOT_SCALES);
                    let from = sample.min(path.len() - 2);
                    let ((heading, place), (next_heading, next_place)) = (path[from], path[from + 1]);
                    let step = (Quat::from_rotation_y(-heading) * (next_place - place)).with_y(next_heading - heading);
                    values.extend(((step / span.step() / PATH_KNEES).map(f32::asinh) * PATH_GAIN).to_array());
                }
                values.resize(values.len().next_multiple_of(CHANNELS), 0.0);
            }
        }
        Self { values, limbs }
    }

    /// The poses that agree best with both the directions and the places, if the samples are `step` seconds apart.
    pub fn decode(&self, proxy: &Proxy, step: f32) -> Vec<Pose> {
        let (solver, reference) = (solver(proxy), proxy.points(&proxy.reference()));
        let (mut heading, mut place) = (0.0, Vec3::ZERO);
        let decode = |sample: &[f32]| {
            let of_bone = |bone: usize| {
                let channels = &sample[(bone - 1) / BONES * CHANNELS + (bone - 1) % BONES * BONE_CHANNELS..];
                read(channels, BONE_SCALES)
            };
            let mut pulls = vec![Vec3::ZERO; proxy.bones.len()];
            for (index, bone) in proxy.bones.iter().enumerate().skip(1) {
                let [direction, _, moved] = of_bone(index);
                let pull = (bone.direction + direction).normalize_or_zero() * bone.length * DIRECTION_WEIGHT;
                pulls[index] += reference[index] - proxy.root + moved + pull;
                pulls[bone.parent] -= pull;
            }
            let point =
                |index: usize| (0..pulls.len()).map(|other| pulls[other] * solver[(index, other)]).sum::<Vec3>();
            let points: Vec<Vec3> = (0..pulls.len()).map(point).collect();

            let [shift, up, left] = read(&sample[ROOT], ROOT_SCALES);
            let mut rotations = vec![axes(Vec3::Y + up, Vec3::X + left)];
            for (index, bone) in proxy.bones.iter().enumerate().skip(1) {
                let ([direction, normal, _], reference_normal) = (of_bone(index), bone.normal());
                // The ends of a short bone say little of its direction.
                let along = points[index] - points[bone.parent] + (bone.direction + direction) * 0.05;
                rotations
                    .push(axes(along, reference_normal + normal) * axes(bone.direction, reference_normal).inverse());
            }
            let mut pose = Pose { root: proxy.root + shift, rotations };
            pose.rotate(heading, proxy.root);
            pose.root += place;
            let speeds = (Vec3::from_slice(&sample[PATH]) / PATH_GAIN).map(|x| x.clamp(-3.0, 3.0).sinh()) * PATH_KNEES;
            place += Quat::from_rotation_y(heading) * speeds.with_y(0.0) * step;
            heading += speeds.y * step;
            pose
        };
        self.samples().map(decode).collect()
    }

    pub fn samples(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.limbs * CHANNELS)
    }

    /// Its samples at other `places`, counted in its own. The curve is halfway from a Catmull–Rom spline to a B-spline,
    /// which smooths away the network's noise and keeps a strike sharp.
    pub fn resample(&self, places: impl Iterator<Item = f32>, is_cycle: bool) -> Self {
        let (samples, mut values): (Vec<&[f32]>, _) = (self.samples().collect(), Vec::new());
        let count = samples.len() as isize;
        for place in places {
            let start = values.len();
            values.resize(start + self.limbs * CHANNELS, 0.0);
            for knot in place.floor() as isize - 1..=place.floor() as isize + 2 {
                let x = (place - knot as f32).abs();
                let weight = match x < 1.0 {
                    true => (x - 1.75) * x * x + 5.0 / 6.0,
                    false => ((-x / 3.0 + 1.75) * x - 3.0) * x + 5.0 / 3.0,
                };
                let sample = samples[if is_cycle { knot.rem_euclid(count) } else { knot.clamp(0, count - 1) } as usize];
                values[start..].iter_mut().zip(sample).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        Self { values, limbs: self.limbs }
    }
}

/// For each pose, how far the body has turned left since the first, and where it is over the floor.
fn path(proxy: &Proxy, poses: &[Pose], step: f32) -> Vec<(f32, Vec3)> {
    let (headings, places) = (headings(poses, step), poses.iter().map(|pose| (pose.root - proxy.root).with_y(0.0)));
    headings.iter().map(|heading| heading - headings[0]).zip(blurred(places.collect(), step)).collect()
}

/// In radians to the left of +Z, with no jump at a full turn. The poses are `step` seconds apart.
pub fn headings(poses: &[Pose], step: f32) -> Vec<f32> {
    let unwrap = |last: &mut f32, facing: Vec2| {
        *last += (facing.to_angle() - *last + PI).rem_euclid(TAU) - PI;
        Some(*last)
    };
    blurred(poses.iter().map(Pose::facing).collect(), step).into_iter().scan(0.0, unwrap).collect()
}

/// By [`SWAY`]. The ends stay where they are.
pub fn blurred<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(mut values: Vec<T>, step: f32) -> Vec<T> {
    for _ in 0..((2.0 * (SWAY / step).powi(2)).round() as usize).min(32) {
        let mut before = values[0];
        for at in 1..values.len() - 1 {
            let mixed = (before + values[at + 1]) * 0.25 + values[at] * 0.5;
            before = std::mem::replace(&mut values[at], mixed);
        }
    }
    values
}

fn push(values: &mut Vec<f32>, vectors: [Vec3; 3], scales: [f32; 3]) {
    vectors.iter().zip(scales).for_each(|(&vector, scale)| values.extend((vector / scale).to_array()));
}

fn read(values: &[f32], scales: [f32; 3]) -> [Vec3; 3] {
    [0, 1, 2].map(|vector| Vec3::from_slice(&values[3 * vector..]) * scales[vector])
}

/// The rotation that takes Y to `along`, and X as near to `across` as it then can.
fn axes(along: Vec3, across: Vec3) -> Quat {
    let y = along.normalize_or(Vec3::Y);
    let x = across.reject_from_normalized(y).try_normalize().unwrap_or_else(|| y.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}

/// The inverse of the normal equations, for points that are pulled to their places and along their bones.
fn solver(proxy: &Proxy) -> DMatrix<f32> {
    let mut normal = DMatrix::identity(proxy.bones.len(), proxy.bones.len());
    for (a, b) in proxy.bones.iter().enumerate().skip(1).map(|(index, bone)| (index, bone.parent)) {
        for (entry, sign) in [((a, a), 1.0), ((b, b), 1.0), ((a, b), -1.0), ((b, a), -1.0)] {
            normal[entry] += sign * DIRECTION_WEIGHT;
        }
    }
    // The root is held still. The identity plus a Laplacian always has an inverse.
    normal[(0, 0)] += 1e4;
    normal.try_inverse_mut();
    normal
}
