//! Left and right. Points here face +Z and are in body sizes.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Tree, centre};

/// Multiplies a point into its mirror image.
pub const MIRROR: DVec3 = DVec3::new(-1.0, 1.0, 1.0);

/// A point this near the mirror plane is on it.
const MIDLINE: f64 = 0.01;

/// How far a point may be from the mirror image of its twin: rest poses are not always square.
const TWIN_REACH: f64 = 0.15;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Side {
    Left,
    Middle,
    Right,
}

impl Side {
    pub fn of(point: DVec3) -> Self {
        match point.x {
            x if x > MIDLINE => Self::Left,
            x if x < -MIDLINE => Self::Right,
            _ => Self::Middle,
        }
    }

    pub fn opposite(self) -> Self {
        [Self::Right, Self::Middle, Self::Left][self as usize]
    }

    /// What the name of a role on this side starts with.
    pub fn prefix(self) -> &'static str {
        ["left_", "", "right_"][self as usize]
    }

    /// The sign of X on this side.
    pub fn sign(self) -> f64 {
        1.0 - f64::from(self as u8)
    }
}

/// The X of the plane that mirrors the points best, and the mean distance by which it misses.
pub fn mirror_plane(points: &[DVec3], tree: &Tree) -> (f64, f64) {
    let miss = |plane: f64| {
        let shifted: Vec<DVec3> = points.iter().map(|&point| point - DVec3::X * plane).collect();
        let misses = (0..points.len()).map(|point| nearest_image(&shifted, tree, point).1.min(TWIN_REACH));
        misses.sum::<f64>() / points.len() as f64
    };
    let (root, mean) = ((points[0].x, miss(points[0].x)), (centre(points).x, miss(centre(points).x)));
    if root.1 <= mean.1 { root } else { mean }
}

/// For each point off the midline, the one that mirrors it.
pub fn twins(points: &[DVec3], tree: &Tree) -> Vec<Option<usize>> {
    let mut twins = vec![None; points.len()];
    // Parents first, so that twins can be told from their neighbours by having twin parents.
    for (point, parent) in tree.edges() {
        if twins[point].is_some() || Side::of(points[point]) == Side::Middle {
            continue;
        }
        let miss = |other: &usize| points[*other].distance(points[point] * MIRROR);
        let is_opposite = |&other: &usize| twins[other].is_none() && points[other].x * points[point].x < 0.0;
        let kin = tree.children(twins[parent].unwrap_or(parent)).iter().copied().filter(is_opposite);
        let anywhere =
            || Some(nearest_image(points, tree, point).0).filter(|other| is_opposite(other) && miss(other) < MIDLINE);
        if let Some(twin) =
            kin.min_by(|a, b| miss(a).total_cmp(&miss(b))).filter(|twin| miss(twin) < TWIN_REACH).or_else(anywhere)
        {
            (twins[point], twins[twin]) = (Some(twin), Some(point));
        }
    }
    twins
}

/// The point at the same depth that lies nearest to the mirror image of `point`, and how far off it is.
fn nearest_image(points: &[DVec3], tree: &Tree, point: usize) -> (usize, f64) {
    let misses = tree.level(point).iter().map(|&other| (other, points[other].distance(points[point] * MIRROR)));
    misses.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((point, 0.0))
}
