//! A node's scale or translation, at rest and in every clip, as one value to do sums with.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::DVec3;
use rigline_scene::{Channel, Clip, Curve, Interpolation, RawScene, Track};

/// Between two keys of a product or quotient, the second operand changes by no more than this ratio. That keeps a
/// scale and its reciprocal, each interpolated on its own, within 0.1% of cancelling.
const MOST_CHANGE: f64 = 1.06;
const MOST_HALVINGS: u32 = 12;

/// How long a step takes in a curve that is otherwise linear, in seconds.
const STEP_TIME: f64 = 2.5e-4;

#[derive(Debug, Clone)]
pub struct Varying {
    pub rest: DVec3,
    /// By clip. Any other clip leaves it at rest.
    pub curves: BTreeMap<usize, Curve<DVec3>>,
}

impl Varying {
    pub fn constant(rest: DVec3) -> Self {
        Self { rest, curves: BTreeMap::new() }
    }

    /// The rest value and that of every key.
    pub fn values(&self) -> impl Iterator<Item = DVec3> {
        self.curves.values().flat_map(|curve| &curve.values).copied().chain([self.rest])
    }

    pub fn times(&self, other: &Self, clips: &[Clip]) -> Self {
        self.zip(other, clips, |a, b| a * b)
    }

    /// A component that would be divided by zero stays as it is.
    pub fn over(&self, other: &Self, clips: &[Clip]) -> Self {
        self.zip(other, clips, |a, b| a / DVec3::select(b.cmpeq(DVec3::ZERO), DVec3::ONE, b))
    }

    /// `join` must be linear in its first operand.
    fn zip(&self, other: &Self, clips: &[Clip], join: impl Fn(DVec3, DVec3) -> DVec3) -> Self {
        let animated: BTreeSet<usize> = self.curves.keys().chain(other.curves.keys()).copied().collect();
        let curve = |clip: usize| {
            let held = || Curve { times: Arc::new([0.0]), values: vec![self.rest], interpolation: Interpolation::Step };
            let mut first = self.curves.get(&clip).cloned().unwrap_or_else(held);
            match other.curves.get(&clip) {
                Some(second) => first = zip_curves(&first, second, &clips[clip], &join),
                None => first.map_linear(|value| join(value, other.rest)),
            }
            (clip, first)
        };
        let rest = join(self.rest, other.rest);
        let mut curves: BTreeMap<_, _> = animated.into_iter().map(curve).collect();
        curves.retain(|_, curve| curve.values.iter().any(|value| value.distance(rest) > 1e-9 * rest.length()));
        Self { rest, curves }
    }
}

fn zip_curves(a: &Curve<DVec3>, b: &Curve<DVec3>, clip: &Clip, join: impl Fn(DVec3, DVec3) -> DVec3) -> Curve<DVec3> {
    let steps = |curve: &&Curve<DVec3>| curve.interpolation == Interpolation::Step;
    let both_step = steps(&a) && steps(&b);
    let mut times = [&a.times[..], &b.times[..]].concat();
    if !both_step {
        let jumps = [a, b].into_iter().filter(steps).flat_map(|curve| &curve.times[1..]);
        times.extend(jumps.map(|time| (time - STEP_TIME).max(0.0)).chain(clip.frame_times().iter().copied()));
    }
    sort_times(&mut times);
    if !steps(&b) {
        let mut between = Vec::new();
        times.windows(2).for_each(|span| halve(b, span[0], span[1], MOST_HALVINGS, &mut between));
        times.append(&mut between);
        sort_times(&mut times);
    }
    let values = times.iter().map(|&time| join(a.sample(time), b.sample(time))).collect();
    let interpolation = if both_step { Interpolation::Step } else { Interpolation::Linear };
    Curve { times: times.into(), values, interpolation }
}

fn halve(curve: &Curve<DVec3>, from: f64, to: f64, halvings: u32, times: &mut Vec<f64>) {
    let (a, b) = (curve.sample(from).abs(), curve.sample(to).abs());
    if halvings > 0 && a.max(b).cmpgt(a.min(b) * MOST_CHANGE).any() {
        let middle = from.midpoint(to);
        times.push(middle);
        halve(curve, from, middle, halvings - 1, times);
        halve(curve, middle, to, halvings - 1, times);
    }
}

/// Sorts times, and keeps the first of those that differ only by rounding.
pub fn sort_times(times: &mut Vec<f64>) {
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < 1e-6);
}

/// The translations and scales of a scene's nodes, taken out of it.
pub struct Channels {
    pub translations: Vec<Varying>,
    pub scales: Vec<Varying>,
}

impl Channels {
    pub fn take_from(scene: &mut RawScene) -> Self {
        let at_rest = scene.nodes.iter().map(|node| node.rest);
        let (mut translations, mut scales): (Vec<_>, Vec<_>) =
            at_rest.map(|rest| (Varying::constant(rest.translation), Varying::constant(rest.scale))).unzip();
        for (index, clip) in scene.clips.iter_mut().enumerate() {
            for track in std::mem::take(&mut clip.tracks) {
                match track.channel {
                    Channel::Translation(curve) => _ = translations[track.node].curves.insert(index, curve),
                    Channel::Scale(curve) => _ = scales[track.node].curves.insert(index, curve),
                    _ => clip.tracks.push(track),
                }
            }
        }
        Self { translations, scales }
    }

    pub fn put_into(self, scene: &mut RawScene) {
        for (node, (translation, scale)) in self.translations.into_iter().zip(self.scales).enumerate() {
            let rest = &mut scene.nodes[node].rest;
            (rest.translation, rest.scale) = (translation.rest, scale.rest);
            let moves = translation.curves.into_iter().map(|(clip, curve)| (clip, Channel::Translation(curve)));
            let grows = scale.curves.into_iter().map(|(clip, curve)| (clip, Channel::Scale(curve)));
            moves.chain(grows).for_each(|(clip, channel)| scene.clips[clip].tracks.push(Track::new(node, channel)));
        }
        scene.clips.iter_mut().for_each(|clip| clip.tracks.sort_by_key(|track| track.node));
    }
}
