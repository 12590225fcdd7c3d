//! Gives the tracks of an exact transfer their stepped keys and splines back.
//!
//! A transfer is computed frame by frame. Where a node only follows one node of the source, its curve is the source's
//! seen in other axes, and that also holds between the frames.

use std::{collections::HashMap, mem::Discriminant};

use glam::{DAffine3, DVec4};
use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue, Transform};

/// The source's curve fits if it misses no frame by more than this share of a value.
const FIT: f64 = 1e-5;

/// The tracks of the source's clip, by node and kind.
pub struct Originals<'a>(HashMap<(usize, Discriminant<Channel>), &'a Channel>);

impl<'a> Originals<'a> {
    pub fn of(clip: &'a Clip) -> Self {
        Self(clip.tracks.iter().map(|t| ((t.node, std::mem::discriminant(&t.channel)), &t.channel)).collect())
    }

    /// Replaces `baked` if it is a channel of the source's `node` as `before · local · after`.
    pub fn restore(&self, baked: &mut Channel, node: usize, [before, after]: [DAffine3; 2]) {
        let Some(original) = self.0.get(&(node, std::mem::discriminant(baked))) else { return };
        match (baked, original) {
            (Channel::Translation(baked), Channel::Translation(original)) => {
                let mut curve = original.clone();
                curve.map_linear(|translation| before.matrix3 * translation);
                let offset = baked.values[0] - curve.sample(0.0);
                curve.values.iter_mut().for_each(|translation| *translation += offset);
                let scale = baked.values.iter().map(|value| value.length()).fold(0.0, f64::max);
                replace(baked, curve, |a, b| a.distance(b) / scale);
            }
            (Channel::Rotation(baked), Channel::Rotation(original)) => {
                let after = Transform::from_matrix(after).rotation;
                let (before, mut curve) =
                    (baked.values[0] * (original.sample(0.0) * after).inverse(), original.clone());
                curve.map_linear(|rotation| before * rotation * after);
                replace(baked, curve, |a, b| DVec4::from(a * a.dot(b).signum() - b).length());
            }
            (Channel::Scale(baked), Channel::Scale(original)) => {
                let largest = original
                    .times
                    .iter()
                    .max_by(|&&a, &&b| original.sample(a).length().total_cmp(&original.sample(b).length()));
                // A prop that pops into view starts with no scale at all.
                let time = largest.copied().unwrap_or(0.0);
                let (ratio, mut curve) = (baked.sample(time) / original.sample(time), original.clone());
                curve.map_linear(|scale| scale * ratio);
                let scale = baked.sample(time).length();
                replace(baked, curve, |a, b| a.distance(b) / scale);
            }
            _ => {}
        }
    }
}

fn replace<T: KeyValue>(baked: &mut Curve<T>, mut curve: Curve<T>, miss: impl Fn(T, T) -> f64) {
    let fits = baked.times.iter().zip(&baked.values).all(|(&time, &value)| miss(curve.sample(time), value) < FIT);
    if !fits || curve.interpolation == Interpolation::Linear {
        return;
    }
    // Some formats know a clip's length only from its keys.
    let (end, last) = (baked.times[baked.times.len() - 1], curve.times.len() - 1);
    if curve.times[last] < end - 1e-6 {
        curve.times = curve.times.iter().copied().chain([end]).collect();
        curve.values.push(curve.values[last]);
        if let Interpolation::Cubic(slopes) = &mut curve.interpolation {
            slopes[last][1] = slopes[last][1] * 0.0;
            slopes.push([slopes[last][1]; 2]);
        }
    }
    *baked = curve;
}
