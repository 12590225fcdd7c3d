//! Left and right. Points here face +Z and are in body sizes.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Tree, centre, nearby::Nearby};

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
    let levels = levels(points, tree);
    let miss = |plane: f64| {
        let image = |point: usize| points[point] * MIRROR + DVec3::X * 2.0 * plane;
        let nearest = (0..points.len()).map(|p| levels[tree.depth(p)].nearest(image(p), TWIN_REACH, |_| true));
        nearest.map(|found| found.map_or(TWIN_REACH, |(_, miss)| miss)).sum::<f64>() / points.len() as f64
    };
    let (root, mean) = ((points[0].x, miss(points[0].x)), (centre(points).x, miss(centre(points).x)));
    if root.1 <= mean.1 { root } else { mean }
}

/// For each point off the midline, the one that mirrors it.
pub fn twins(points: &[DVec3], tree: &Tree) -> Vec<Option<usize>> {
    let (levels, mut twins) = (levels(points, tree), vec![None; points.len()]);
    // Parents first, so that twins can be told from their neighbours by having twin parents.
    for (point, parent) in tree.edges() {
        if twins[point].is_some() || Side::of(points[point]) == Side::Middle {
            continue;
        }
        let (level, image) = (&levels[tree.depth(point)], points[point] * MIRROR);
        let is_opposite = |other: usize| twins[other].is_none() && points[other].x * points[point].x < 0.0;
        let is_kin = |other: usize| tree.parent(other) == twins[parent].or(Some(parent)) && is_opposite(other);
        let anywhere = || level.nearest(image, MIDLINE, |_| true).filter(|&(other, _)| is_opposite(other));
        if let Some((twin, _)) = level.nearest(image, TWIN_REACH, is_kin).or_else(anywhere) {
            (twins[point], twins[twin]) = (Some(twin), Some(point));
        }
    }
    twins
}

/// The points at each depth of the tree. A point's twin is as deep as it is.
fn levels(points: &[DVec3], tree: &Tree) -> Vec<Nearby> {
    tree.levels().iter().map(|level| Nearby::new(level.iter().map(|&point| (point, points[point])))).collect()
}
