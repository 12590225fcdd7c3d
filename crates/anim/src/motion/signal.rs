//! How a track changes from frame to frame, and the pops, noise and seam that show in that.

use std::ops::RangeInclusive;

use glam::{DMat3, DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue, Scene, Transform};

use super::quantile;
use crate::anatomy::{Anatomy, words};

/// So that one set of limits serves both, a move by this share of the body's size counts as a turn of one degree.
const SIZES_A_DEGREE: f64 = 0.004;
/// A pop is this many times as sudden as anything near it.
const POP_CONTRAST: f64 = 5.0;
/// Steps on each side that say what is usual.
const CONTEXT: usize = 4;
/// Noise is measured over this many frames.
const NOISE_WINDOW: usize = 12;

/// A rotation track of the body, or a translation track of a joint that carries some of it about.
pub struct Signal {
    /// An index into the clip's tracks.
    pub track: usize,
    pub node: usize,
    /// For a translation, the metres that count as a degree.
    pub metres_a_degree: Option<f64>,
    /// How much the joint shows, in body sizes: the length of all that hangs from it, and half the bone that leads to it.
    pub reach: f64,
    /// From each frame to the next, in degrees, along the world's axes at rest.
    steps: Vec<DVec3>,
    /// From the last frame to the first, without travel or change of heading.
    gap: DVec3,
}

/// A sudden change amid smooth motion.
pub struct Pop {
    /// The frames that are off, or the first frame after a jump that stays.
    pub frames: RangeInclusive<usize>,
    pub degrees: f64,
    /// The track comes straight back.
    pub returns: bool,
    /// No quick gesture looks like this: it is one frame out of place, or a jump with no frame leading in or out.
    pub is_stark: bool,
}

impl Signal {
    /// Eyes, and tracks that are keyed in steps, jump on purpose, and have none.
    pub fn all(scene: &Scene, anatomy: &Anatomy, clip: &Clip) -> Vec<Self> {
        let (times, rest) = (clip.frame_times(), scene.world(&scene.rest_pose()));
        let (reaches, carriers) = (reaches(scene, anatomy), carriers(scene, anatomy));
        let metres = SIZES_A_DEGREE / anatomy.to_body.matrix3.y_axis.y;
        let signal = |track: usize| {
            let node = clip.tracks[track].node;
            let (reach, above) = (reaches[node]?, scene.nodes[node].parent.map(|p| rest[p]).unwrap_or_default());
            let (mut steps, metres_a_degree, travel) = match &clip.tracks[track].channel {
                Channel::Rotation(curve) => {
                    let axes = DMat3::from_quat(Transform::from_matrix(above).rotation) * 1f64.to_degrees();
                    (round_trip(curve, &times, |a, b| axes * rotation_between(a, b))?, None, DVec3::Y)
                }
                Channel::Translation(curve) if carriers[node] => {
                    let steps = round_trip(curve, &times, |a, b| above.matrix3 * (b - a) / metres)?;
                    (steps, Some(metres), DVec3::X + DVec3::Z)
                }
                _ => return None,
            };
            let gap = steps.pop()? * if carriers[node] { DVec3::ONE - travel } else { DVec3::ONE };
            Some(Self { track, node, metres_a_degree, reach, steps, gap })
        };
        (0..clip.tracks.len()).filter(|&track| !is_eye(scene, clip.tracks[track].node)).filter_map(signal).collect()
    }

    /// The pops of more than `least` degrees.
    pub fn pops(&self, least: f64) -> Vec<Pop> {
        let count = self.steps.len();
        let near = |step: usize| step.saturating_sub(CONTEXT)..count.min(step + CONTEXT + 1);
        if count <= CONTEXT || self.steps.iter().all(|step| step.length() < least / 2.0) {
            return Vec::new();
        }
        let surprise = |step: usize| {
            let around = &self.steps[step.saturating_sub(2)..count.min(step + 3)];
            self.steps[step] - DVec3::from([0, 1, 2].map(|axis| quantile(around.iter().map(|s| s[axis]), 0.5)))
        };
        let surprises: Vec<DVec3> = (0..count).map(surprise).collect();
        let (mut pops, mut next) = (Vec::new(), 0);
        for step in 0..count {
            let size = surprises[step].length();
            if step < next || size <= least {
                continue;
            }
            let undoes = |&later: &usize| (surprises[later] + surprises[step]).length() < 0.5 * size;
            let back = (step + 1..count.min(step + 3)).find(undoes);
            let others = near(step).filter(|&other| other != step && Some(other) != back);
            let unrest = quantile(others.clone().map(|other| surprises[other].length()), 0.8);
            let speed = quantile(others.map(|other| self.steps[other].length()), 1.0);
            let is_stark = back.map_or(size > POP_CONTRAST * speed, |back| back == step + 1);
            let contrast = if is_stark { POP_CONTRAST } else { 2.0 * POP_CONTRAST };
            if size > contrast * unrest && size > back.map_or(POP_CONTRAST / 2.0, |_| 1.5) * speed {
                next = back.unwrap_or(step) + 1;
                pops.push(Pop {
                    frames: step + 1..=back.unwrap_or(step + 1),
                    degrees: size,
                    returns: back.is_some(),
                    is_stark,
                });
            }
        }
        pops
    }

    /// The runs of frames that shake by more than `least` degrees RMS, each with the most that it shakes.
    pub fn noise(&self, least: f64) -> Vec<(RangeInclusive<usize>, f64)> {
        let bends: Vec<DVec3> = self.steps.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let mut runs: Vec<(RangeInclusive<usize>, f64)> = Vec::new();
        for (index, window) in bends.windows(NOISE_WINDOW).enumerate().filter(|(_, window)| is_erratic(window)) {
            // The second difference of white noise is √6 times as large, and a median ignores a lone pop.
            let degrees = quantile(window.iter().map(|bend| bend.length()), 0.45) / 6f64.sqrt();
            let (first, last) = (index + 1, index + NOISE_WINDOW);
            match runs.last_mut() {
                _ if degrees <= least => {}
                Some((run, most)) if first <= *run.end() => (*run, *most) = (*run.start()..=last, most.max(degrees)),
                _ => runs.push((first..=last, degrees)),
            }
        }
        runs
    }

    /// By how many degrees the last frame misses the first.
    pub fn gap(&self) -> f64 {
        self.gap.length()
    }

    /// The gap, if it would show. A loop may repeat its first frame or stop one short of it.
    pub fn seam(&self) -> f64 {
        let ends = self.steps.first().into_iter().chain(self.steps.last());
        let step = ends.map(|step| step.length()).fold(0.0, f64::max);
        if self.gap() > 1.5 * step { self.gap() } else { 0.0 }
    }

    /// The RMS change of speed from one frame to the next, in degrees a frame.
    pub fn roughness(&self) -> f64 {
        let total: f64 = self.steps.windows(2).map(|pair| pair[0].distance_squared(pair[1])).sum();
        (total / self.steps.len().saturating_sub(1).max(1) as f64).sqrt()
    }
}

/// The turn that takes `from` to `to` the short way, as an axis times radians.
pub fn rotation_between(from: DQuat, to: DQuat) -> DVec3 {
    let turn = to * from.inverse();
    (turn * turn.w.signum()).to_scaled_axis()
}

/// For each node, whether it is moved as well as turned: the body's root, all above it, and detached limbs.
pub fn carriers(scene: &Scene, anatomy: &Anatomy) -> Vec<bool> {
    let (mut carriers, root) = (vec![false; scene.nodes.len()], anatomy.points[0].node);
    let detached = anatomy.points.iter().filter(|point| point.is_detached).map(|point| point.node);
    scene.ancestors(root).chain([root]).chain(detached).for_each(|node| carriers[node] = true);
    carriers
}

/// It is named as an eye or a lid, which dart and blink within a frame, and no limb hangs from it.
fn is_eye(scene: &Scene, node: usize) -> bool {
    const EYES: &[&str] =
        &["blink", "eye", "eyes", "eyeball", "eyebrow", "eyelash", "eyelid", "eyelids", "lid", "pupil"];
    let is_named = |node: usize| words(&scene.nodes[node].name).iter().any(|word| EYES.contains(&word.as_str()));
    is_named(node) && scene.children(node).iter().all(|&child| is_named(child) || scene.children(child).is_empty())
}

/// `None` for a node that moves no part of the body.
fn reaches(scene: &Scene, anatomy: &Anatomy) -> Vec<Option<f64>> {
    let mut below = vec![0.0f64; anatomy.points.len()];
    for (point, parent) in anatomy.tree.edges().rev() {
        let bone = anatomy.points[point].rest.distance(anatomy.points[parent].rest);
        below[parent] = below[parent].max(below[point] + bone);
    }
    let mut reaches = vec![None; scene.nodes.len()];
    scene.ancestors(anatomy.points[0].node).for_each(|node| reaches[node] = Some(below[0]));
    for (index, point) in anatomy.points.iter().enumerate().filter(|(_, point)| point.tip.is_none()) {
        let bone = anatomy.tree.parent(index).map_or(0.0, |parent| point.rest.distance(anatomy.points[parent].rest));
        reaches[point.node] = Some(below[index] + bone / 2.0);
    }
    reaches
}

/// The change from each frame to the next, and at last back to the first.
fn round_trip<T: KeyValue>(curve: &Curve<T>, times: &[f64], change: impl Fn(T, T) -> DVec3) -> Option<Vec<DVec3>> {
    let values = (curve.interpolation != Interpolation::Step).then(|| times.iter().map(|&time| curve.sample(time)))?;
    let values: Vec<T> = values.collect();
    Some(values.iter().zip(values.iter().cycle().skip(1)).map(|(&from, &to)| change(from, to)).collect())
}

/// Whether the motion keeps reversing, and not to a beat as a wing does.
fn is_erratic(bends: &[DVec3]) -> bool {
    let reversals = bends.windows(2).filter(|pair| pair[0].dot(pair[1]) < 0.0).count();
    let repeats = |period: usize| {
        let pairs = || bends.iter().zip(&bends[period..]);
        let miss: f64 = pairs().map(|(a, b)| a.distance_squared(*b)).sum();
        miss < 0.05 * pairs().map(|(a, b)| a.length_squared() + b.length_squared()).sum::<f64>()
    };
    reversals * 10 >= bends.len() * 6 && !(2..=6).any(repeats)
}
