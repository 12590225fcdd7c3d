//! Nearest neighbours among points that move.

use glam::Vec3;

const LEAF_SIZE: usize = 8;

/// Where each vertex is in each of several poses. Two vertices are as far apart as in their worst pose.
pub struct Paths {
    /// All the poses of the first vertex, then those of the second.
    points: Vec<Vec3>,
    poses: usize,
    /// A k-d tree of the vertices' mean places, which are never farther apart than their paths. The middle entry of a
    /// range splits it.
    tree: Vec<Entry>,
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
        let entry = |(path, vertex): (&[Vec3], u32)| Entry { mean: mean(path), vertex, axis: 0 };
        let mut tree: Vec<Entry> = points.chunks_exact(poses).zip(0..).map(entry).collect();
        split(&mut tree);
        Self { points, poses, tree }
    }

    /// Of the vertices that are `wanted`, the one whose nearest in `other` is farthest.
    pub fn farthest_from(&self, other: &Self, wanted: &[bool]) -> Far {
        let (mut far, mut partner) = (Far::default(), 0);
        // Only a vertex that sets a record needs a full search, so a sparse pass first sets the bar high.
        for entry in self.tree.iter().step_by(101).chain(&self.tree).filter(|entry| wanted[entry.vertex as usize]) {
            let (vertex, near_enough) = (entry.vertex as usize, (far.distance * 1.0001).powi(2));
            let mut search = Search { path: self.path(vertex), mean: entry.mean, near_enough, best: f32::MAX, partner };
            // Most exports keep the order of the vertices, and then the search is over before it starts.
            if vertex < other.tree.len() {
                other.consider(entry, &mut search);
            }
            if search.best > near_enough {
                other.search(&other.tree, &mut search);
            }
            partner = search.partner;
            if search.best.sqrt() > far.distance {
                let gaps = search.path.iter().zip(other.path(partner)).map(|(a, b)| a.distance_squared(*b));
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

    pub fn path(&self, vertex: usize) -> &[Vec3] {
        &self.points[vertex * self.poses..][..self.poses]
    }

    /// The vertices that stay within `radius` of a path. `None` if there are more than `most`.
    pub fn near(&self, path: &[Vec3], radius: f32, most: usize) -> Option<Vec<usize>> {
        let (centre, mut found, mut ranges) = (mean(path), Vec::new(), vec![&self.tree[..]]);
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
            let gaps = search.path.iter().zip(self.path(entry.vertex as usize)).map(|(a, b)| a.distance_squared(*b));
            let gap = gaps.fold(0.0, f32::max);
            if gap < search.best {
                (search.best, search.partner) = (gap, entry.vertex as usize);
            }
        }
    }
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
