//! How far two scenes are apart in world space: joints at every frame, and vertices in the most telling poses.
//! And whether they look alike.
//!
//! Nothing here relies on the order or number of nodes and vertices, as those differ between formats.

mod between;
mod clips;
mod grid;
mod instances;
mod joints;
mod looks;
mod nearest;
mod nodes;
mod vertices;

use std::fmt;

use clips::{ClipPair, Moment};
use glam::DVec3;
use rigline_scene::{Aspect, Format, Notes, Scene};
use serde::{Deserialize, Serialize};

/// The share of a scene's size by which an export may be off.
pub const DEFAULT_TOLERANCE: f64 = 1e-3;

/// A turned or stretched joint is as far off as a point at this share of the scene's size from it.
const LEVER: f64 = 0.1;

/// Formats take different ways from one frame to the next, so the tolerance is this many times wider there.
const BETWEEN_FRAMES: f64 = 10.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The diagonal of the first scene's bounding box.
    pub size_mm: f64,
    /// The worst position of a joint, or of another node that both scenes name.
    pub joint: Option<Gap>,
    /// The worst turn or stretch of one, away from its rest pose.
    pub axes: Option<Gap>,
    pub vertex: Option<Gap>,
    /// Differences that are no distance, such as a lost clip.
    pub mismatches: Vec<String>,
    /// The worst position or rotation of a joint between its frame and the next.
    #[serde(default)]
    pub between_frames: Option<Gap>,
    /// Differences in UVs, normals, vertex colours, materials, visibility, cameras and lights.
    #[serde(default)]
    pub looks: Vec<String>,
}

/// A distance, and where and when it occurs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub mm: f64,
    /// The joint, or the node of the vertex's mesh.
    pub name: String,
    /// Neither is set for the rest pose and the test pose.
    pub clip: Option<String>,
    pub frame: Option<usize>,
    /// The pose is a made-up one that moves every joint and blend shape.
    pub test_pose: bool,
}

impl Comparison {
    pub fn gaps(&self) -> impl Iterator<Item = (&'static str, &Gap)> {
        let all = [("joint", &self.joint), ("axes of joint", &self.axes), ("vertex of", &self.vertex)];
        all.into_iter().filter_map(|(what, gap)| Some((what, gap.as_ref()?)))
    }

    pub fn worst_mm(&self) -> f64 {
        self.gaps().map(|(_, gap)| gap.mm).fold(0.0, f64::max)
    }

    /// The first difference past `tolerance`, which is a share of the size.
    pub fn fault(&self, tolerance: f64) -> Option<String> {
        let limit = tolerance * self.size_mm;
        let gap = || self.gaps().find(|(_, gap)| gap.mm > limit);
        let describe = |(what, gap)| format!("{what} {gap}, and {limit:.3} mm is allowed");
        self.mismatches.first().cloned().or_else(|| gap().map(describe))
    }

    /// The first difference in looks, or past `tolerance` in the motion between frames.
    pub fn fault_in_looks(&self, tolerance: f64) -> Option<String> {
        let limit = BETWEEN_FRAMES * tolerance * self.size_mm;
        let gap = self.between_frames.as_ref().filter(|gap| gap.mm > limit);
        let describe = |gap| format!("joint {gap}, on its way to the next frame, and {limit:.3} mm is allowed there");
        self.looks.first().cloned().or_else(|| gap.map(describe))
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is {:.3} mm off ", self.name, self.mm)?;
        match (&self.clip, self.frame) {
            (Some(clip), Some(frame)) => write!(f, "at frame {frame} of clip `{clip}`"),
            _ if self.test_pose => f.write_str("in a test pose that moves every joint and blend shape"),
            _ => f.write_str("at rest"),
        }
    }
}

/// How well `b` preserves `a`. It may have more nodes, and may differ in the aspects that are `warned` of.
pub fn compare(a: &Scene, b: &Scene, warned: &Notes) -> Comparison {
    let boxed = [a, b].into_iter().any(instances::is_crowded).then(|| instances::boxed(a).zip(instances::boxed(b)));
    let (a, b) = boxed.as_ref().and_then(Option::as_ref).map_or((a, b), |(a, b)| (a, b));
    let (pairs, mismatches) = clips::pair(a, b);
    measure([a, b], &pairs, true, mismatches, warned)
}

/// As [`compare`], but a BVH file answers only for the joints in one clip of another format: the nearest.
pub fn compare_files(a: &Scene, b: &Scene) -> Comparison {
    let is_bvh = |scene: &Scene| scene.source.format == Some(Format::Bvh);
    if is_bvh(a) == is_bvh(b) {
        return compare(a, b, &Notes::default());
    }
    let each = clips::every_pair(a, b).into_iter().map(|pair| {
        let mismatches = pair.length_mismatch().into_iter().collect();
        measure([a, b], &[pair], false, mismatches, &Notes::default())
    });
    let rank = |comparison: &Comparison| (comparison.mismatches.len(), comparison.worst_mm().to_bits());
    each.min_by_key(rank).unwrap_or_else(|| compare(a, b, &Notes::default()))
}

/// Joints' axes are measured from the first moment of the first of `clips`.
fn measure(
    scenes: [&Scene; 2],
    clips: &[ClipPair],
    is_whole: bool,
    mut mismatches: Vec<String>,
    warned: &Notes,
) -> Comparison {
    let a = scenes[0];
    let (mut pairs, lost) = nodes::pair(scenes, clips);
    pairs.retain(|pair| is_whole || a.nodes[pair[0]].is_joint);
    let mut notes = Notes::default();
    lost.iter().for_each(|&node| notes.add("a joint is missing", &a.nodes[node].name));
    mismatches.extend(notes.iter().map(ToString::to_string));

    let mut gauge = joints::Gauge::new(scenes, &pairs);
    let motion = gauge.on_frames(clips);
    let moments = vertices::moments(a, clips, motion.telling_moments());
    let size = size(a, &moments);
    let between = (!warned.warns_of(Aspect::BetweenFrames)).then(|| between::measure(&mut gauge, clips, LEVER * size));
    let (mut vertex, mut looks) = (None, Vec::new());
    if is_whole {
        match vertices::measure(scenes, &moments, &pairs, size) {
            Ok(found) => vertex = found,
            Err(mismatch) => mismatches.push(mismatch.into()),
        }
        let near = vertex.as_ref().map(|(worst, paths)| (paths, (2.0 * worst.amount).max(DEFAULT_TOLERANCE * size)));
        looks = looks::differences(scenes, clips, near, size, warned);
    }
    Comparison {
        size_mm: size * 1e3,
        joint: motion.position.map(|worst| worst.gap(1.0)),
        axes: motion.axes.map(|worst| worst.gap(LEVER * size)),
        vertex: vertex.map(|(worst, _)| worst.gap(1.0)),
        mismatches,
        between_frames: between.flatten().map(|worst| worst.gap(1.0)),
        looks,
    }
}

/// At most `most` of `all`, at even steps.
fn spread<T>(all: &[T], most: usize) -> impl Iterator<Item = &T> {
    all.iter().step_by(all.len().div_ceil(most).max(1))
}

/// The largest difference found so far.
#[derive(Clone, Copy)]
struct Worst<'a> {
    amount: f64,
    name: &'a str,
    /// `None` is the test pose.
    moment: Option<Moment<'a>>,
}

impl Worst<'_> {
    fn gap(self, metres_per_amount: f64) -> Gap {
        let clip = self.moment.and_then(|moment| moment.clips.leader());
        Gap {
            mm: (self.amount * metres_per_amount * 1e3).min(f64::MAX),
            name: self.name.to_owned(),
            clip: clip.map(|clip| clip.name.clone()),
            frame: clip.and(self.moment).map(|moment| moment.frame),
            test_pose: self.moment.is_none(),
        }
    }
}

/// In metres. The median over some poses, as a scene may rest folded up, or scaled to nothing.
fn size(scene: &Scene, moments: &[Moment]) -> f64 {
    let size_at = |moment: &Moment| {
        let bounds = rigline_anim::extent(scene, &moment.pose(scene, 0));
        bounds.map_or(0.0, |[low, high]: [DVec3; 2]| low.distance(high))
    };
    let sizes = moments.iter().step_by(moments.len().div_ceil(3).max(1)).map(size_at);
    let mut sizes: Vec<f64> = sizes.filter(|size| size.is_finite() && *size > 1e-9).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or(1.0)
}

#[cfg(test)]
mod tests;
