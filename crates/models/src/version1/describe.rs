//! What the network is told about a figure. It is all geometry, so joints need no names or agreed axes.

use std::f64::consts::PI;

use glam::DVec3;
use rigline_anim::anatomy::{MIRROR, Side, bounds};
use rigline_nn::blocks::{DISTANCE_CLASSES, JointGraph};

use super::figure::{Figure, direction};

/// Numbers for each point.
pub const REST_FEATURES: usize = 45;
pub const EIGENVECTORS: usize = 8;

/// What one point is to another.
#[derive(Clone, Copy)]
enum Relation {
    Itself,
    Parent,
    Child,
    Sibling,
    Other,
    Twin,
    /// Further up or down the same line.
    Kin,
}

pub const RELATIONS: usize = Relation::Kin as usize + 1;

pub struct Description {
    /// `[points, REST_FEATURES]`.
    pub rest: Vec<f32>,
    /// `[points, EIGENVECTORS]`.
    pub spectrum: Vec<f32>,
    pub graph: JointGraph,
}

impl Description {
    pub fn of(figure: &Figure) -> Self {
        let (tree, count) = (&figure.tree, figure.len());
        let pairs = || (0..count).flat_map(|a| (0..count).map(move |b| (a, b)));
        let graph = JointGraph {
            joints: count,
            distances: pairs().map(|(a, b)| tree.distance(a, b).min(DISTANCE_CLASSES - 1) as u8).collect(),
            relations: pairs().map(|(a, b)| relation(figure, a, b) as u8).collect(),
        };
        let spectrum = tree.spectrum(EIGENVECTORS).into_iter().flatten().map(|entry| entry as f32).collect();
        Self { rest: rest_features(figure), spectrum, graph }
    }
}

fn relation(figure: &Figure, a: usize, b: usize) -> Relation {
    let (tree, rest) = (&figure.tree, &figure.rest);
    let are_opposite = Side::of(rest[a]).sign() * Side::of(rest[b]).sign() < 0.0;
    match () {
        () if a == b => Relation::Itself,
        () if tree.parent(a) == Some(b) => Relation::Parent,
        () if tree.parent(b) == Some(a) => Relation::Child,
        () if are_opposite && rest[b].distance(rest[a] * MIRROR) < 0.04 => Relation::Twin,
        () if tree.parent(a) == tree.parent(b) => Relation::Sibling,
        () if tree.is_under(a.max(b), a.min(b)) => Relation::Kin,
        () => Relation::Other,
    }
}

/// Each point's place in the body, in its limb and in the order of the legs. The factors bring each near unit size.
fn rest_features(figure: &Figure) -> Vec<f32> {
    let (tree, count) = (&figure.tree, figure.len());
    let (low, high) = bounds(figure.rest.iter().copied());
    let rest: Vec<DVec3> = figure.rest.iter().map(|&point| point - DVec3::Z * (low.z + high.z) / 2.0).collect();
    let extent = (high - low).max(DVec3::splat(0.1));
    let boxed = |point: usize| rest[point] / DVec3::new(extent.x / 2.0, high.y.max(0.1), extent.z / 2.0);
    let (bones, sizes) = (figure.bones(&rest), tree.sizes());

    // The way from the root along the bones, and for each point the farthest end and the lowest point below it.
    let mut along = vec![0.0; count];
    tree.edges().for_each(|(point, parent)| along[point] = along[parent] + bones[point].length());
    let mut ends: Vec<usize> = (0..count).collect();
    let mut lowest: Vec<f64> = (0..count).map(|point| boxed(point).y).collect();
    for (point, parent) in tree.edges().rev() {
        // Twin limbs tie, and rounding must not choose between them.
        if along[ends[point]] > along[ends[parent]] - 1e-4 {
            ends[parent] = ends[point];
        }
        lowest[parent] = lowest[parent].min(lowest[point]);
    }
    let mut bases: Vec<usize> = (0..count).collect();
    for (point, parent) in tree.edges() {
        if parent > 0 && ends[parent] == ends[point] && Side::of(rest[parent]) == Side::of(rest[point]) {
            bases[point] = bases[parent];
        }
    }
    let leg_pairs = figure.leg_ranks.iter().flatten().max().map_or(0.0, |&rank| rank as f64 + 1.0);

    let features = |point: usize| -> [f32; REST_FEATURES] {
        let (place, end, base, length) = (boxed(point), ends[point], bases[point], bones[point].length());
        let (side, span, rank) = (Side::of(rest[point]).sign(), along[end] - along[base], figure.leg_ranks[point]);
        let vectors = [
            rest[point] * 2.0,
            place,
            direction(bones[point]),
            boxed(end),
            direction(rest[end] - rest[point]),
            boxed(base),
            place.map(|x| (x * PI).sin()),
            place.map(|x| (x * PI).cos()),
            extent * 2.0,
        ];
        let numbers = [
            boxed(0).y,
            boxed(0).z,
            length * 5.0,
            (length + 0.02).ln() + 2.5,
            side,
            tree.depth(point) as f64 / 4.0,
            f64::from(point == 0),
            f64::from(tree.is_leaf(point)),
            sizes[point] as f64 / count as f64 * 2.0,
            along[point] * 2.0,
            span * 3.0,
            (along[point] - along[base]) / (span + 1e-3),
            (lowest[point].max(0.0) * -8.0).exp(),
            f64::from(rank.is_some()),
            rank.map_or(0.0, |rank| (2.0 * rank as f64 + 1.0) / leg_pairs - 1.0),
            // Legs of the same sign step together in a trot or a tripod gait.
            rank.map_or(0.0, |rank| if rank % 2 == 0 { side } else { -side }),
            leg_pairs.min(4.0) / 2.0,
            f64::from(leg_pairs == 1.0),
        ];
        let mut all = vectors.into_iter().flat_map(|vector| vector.to_array()).chain(numbers);
        std::array::from_fn(|_| all.next().unwrap_or_default() as f32)
    };
    (0..count).flat_map(features).collect()
}
