//! Nearest neighbours among points that move.

use std::cell::{LazyCell, OnceCell};

use glam::Vec3;

use super::grid::Grid;

const LEAF_SIZE: usize = 8;
/// Trying every vertex this many times costs about as much as building the tree.
const MOST_SCANS: usize = 12;
/// As shares of the scene's size: a cell of the grid, and a distance at which two vertices are likely to be the same.
const CELL: f32 = 2e-3;
const SAME: f32 = 2e-5;

/// Where each vertex is in each of several poses. Two vertices are as far apart as in their worst pose.
pub struct Paths {
    /// All the poses of the first vertex, then those of the second.
    points: Vec<Vec3>,
    poses: usize,
    /// Each vertex's mean place. Those of two vertices are never farther apart than their paths.
    means: Vec<Vec3>,
    /// A k-d tree of the means. The middle entry of a range splits it.
    tree: OnceCell<Vec<Entry>>,
}

#[derive(Clone, Copy)]
struct Entry {
    mean: Vec3,
    vertex: u32,
    axis: u8,
}

#[derive(Clone, Copy, Default)]
pub struct Far {
    pub distance: f32,
    pub vertex: usize,
    pub pose: usize,
}

struct Search<'a> {
    path: &'a [Vec3],
    mean: Vec3,
    /// Squared, as is `best`. The search ends at any vertex this near.
    near_enough: f32,
    best: f32,
    partner: usize,
}

impl Paths {
    pub fn new(points: Vec<Vec3>, poses: usize) -> Self {
        Self { means: points.chunks_exact(poses).map(mean).collect(), points, poses, tree: OnceCell::new() }
    }

    /// Of the vertices that are `wanted`, the one whose nearest in `other` is farthest. `size` is the scene's.
    pub fn farthest_from(&self, other: &Self, wanted: &[bool], size: f32) -> Far {
        let bounds = self.bounds(other, wanted, size);
        // Only a vertex whose bound is past the record needs a search, so a few come first that set the record high.
        let likeliest = (0..bounds.len()).filter(|&v| bounds[v].0 < f32::MAX).max_by_key(|&v| bounds[v].0.to_bits());
        let (mut far, mut searches) = (Far::default(), 0);
        for vertex in likeliest.into_iter().chain((0..bounds.len()).step_by(101)).chain(0..bounds.len()) {
            let ((best, partner), near_enough) = (bounds[vertex], (far.distance * 1.0001).powi(2));
            if best <= near_enough {
                continue;
            }
            let (path, mean) = (self.path(vertex), self.means[vertex]);
            let mut search = Search { path, mean, near_enough, best, partner: partner as usize };
            searches += 1;
            match searches <= MOST_SCANS && other.tree.get().is_none() {
                true => other.entries().for_each(|entry| other.consider(&entry, &mut search)),
                false => other.search(other.tree(), &mut search),
            }
            if search.best.sqrt() > far.distance {
                let gaps = path.iter().zip(other.path(search.partner)).map(|(a, b)| a.distance_squared(*b));
                // Where the poses agree but for rounding, the earliest is the plainest to report.
                let pose = gaps.into_iter().position(|gap| gap >= search.best * 0.999).unwrap_or(0);
                far = Far { distance: search.best.sqrt(), vertex, pose };
            }
            // Nothing is farther than numbers that overflowed.
            if search.best == f32::MAX {
                break;
            }
        }
        far
    }

    /// For each vertex that is `wanted`, the squared distance to a likely counterpart, and that vertex. The nearest is no
    /// farther.
    fn bounds(&self, other: &Self, wanted: &[bool], size: f32) -> Vec<(f32, u32)> {
        let grid = LazyCell::new(|| Grid::new(&other.means, CELL * size));
        let bound = |vertex: usize| {
            let (mean, mut bound) = (self.means[vertex], (f32::MAX, 0));
            // Most exports keep the order of the vertices.
            let same_place = (vertex < other.means.len()).then_some(vertex);
            for candidate in same_place.into_iter().chain([mean].into_iter().flat_map(|mean| grid.near(mean))) {
                if other.means[candidate].distance_squared(mean) < (CELL * size).powi(2) {
                    let gap = gap(self.path(vertex), other.path(candidate));
                    bound = if gap < bound.0 { (gap, candidate as u32) } else { bound };
                }
                if bound.0 < (SAME * size).powi(2) {
                    break;
                }
            }
            bound
        };
        (0..self.means.len()).map(|vertex| if wanted[vertex] { bound(vertex) } else { (0.0, 0) }).collect()
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        self.means.iter().zip(0..).map(|(&mean, vertex)| Entry { mean, vertex, axis: 0 })
    }

    fn tree(&self) -> &[Entry] {
        self.tree.get_or_init(|| {
            let mut tree: Vec<Entry> = self.entries().collect();
            split(&mut tree);
            tree
        })
    }

    pub fn path(&self, vertex: usize) -> &[Vec3] {
        &self.points[vertex * self.poses..][..self.poses]
    }

    /// The vertices that stay within `radius` of a path. `None` if there are more than `most`.
    pub fn near(&self, path: &[Vec3], radius: f32, most: usize) -> Option<Vec<usize>> {
        let (centre, mut found, mut ranges) = (mean(path), Vec::new(), vec![self.tree()]);
        // In a mesh that has shrunk to a point, every vertex would have to be tried.
        let mut tries_left = most * LEAF_SIZE;
        while let Some(range) = ranges.pop() {
            let middle = range.len() / 2;
            for entry in if range.len() <= LEAF_SIZE { range } else { &range[middle..=middle] } {
                tries_left = tries_left.checked_sub(1)?;
                let vertex = entry.vertex as usize;
                let stays = || path.iter().zip(self.path(vertex)).all(|(a, b)| a.distance(*b) <= radius);
                found.extend((entry.mean.distance(centre) <= radius && stays()).then_some(vertex));
            }
            if range.len() > LEAF_SIZE {
                let axis = usize::from(range[middle].axis);
                let beyond = centre[axis] - range[middle].mean[axis];
                ranges.extend((beyond <= radius).then_some(&range[..middle]));
                ranges.extend((beyond >= -radius).then_some(&range[middle + 1..]));
            }
        }
        (found.len() <= most).then_some(found)
    }

    fn search(&self, range: &[Entry], search: &mut Search) {
        if range.len() <= LEAF_SIZE {
            return range.iter().for_each(|entry| self.consider(entry, search));
        }
        let middle = range.len() / 2;
        let (entry, axis) = (&range[middle], usize::from(range[middle].axis));
        let beyond = search.mean[axis] - entry.mean[axis];
        let (below, above) = (&range[..middle], &range[middle + 1..]);
        let (near, far) = if beyond < 0.0 { (below, above) } else { (above, below) };
        self.search(near, search);
        if search.best > search.near_enough && beyond * beyond < search.best {
            self.consider(entry, search);
            self.search(far, search);
        }
    }

    fn consider(&self, entry: &Entry, search: &mut Search) {
        if search.best > search.near_enough && entry.mean.distance_squared(search.mean) < search.best {
            let gap = gap(search.path, self.path(entry.vertex as usize));
            if gap < search.best {
                (search.best, search.partner) = (gap, entry.vertex as usize);
            }
        }
    }
}

/// Squared, in their worst pose.
fn gap(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance_squared(*b)).fold(0.0, f32::max)
}

fn mean(path: &[Vec3]) -> Vec3 {
    path.iter().sum::<Vec3>() / path.len() as f32
}

fn split(range: &mut [Entry]) {
    if range.len() <= LEAF_SIZE {
        return;
    }
    let sample = range.iter().step_by(range.len() / LEAF_SIZE).map(|entry| entry.mean);
    let (low, high) = sample.fold((Vec3::MAX, Vec3::MIN), |(low, high), mean| (low.min(mean), high.max(mean)));
    let axis = (high - low).max_position();
    let order = |a: &Entry, b: &Entry| a.mean[axis].total_cmp(&b.mean[axis]);
    let (below, middle, above) = range.select_nth_unstable_by(range.len() / 2, order);
    middle.axis = axis as u8;
    split(below);
    split(above);
}
