//! Finds the nearest of many points without measuring the way to each.

use glam::DVec3;

use super::bounds;

/// A k-d tree of numbered points.
pub struct Nearby(Vec<Entry>);

/// The middle entry of a range splits it along `axis`.
struct Entry {
    index: usize,
    position: DVec3,
    axis: usize,
}

impl Nearby {
    pub fn new(points: impl IntoIterator<Item = (usize, DVec3)>) -> Self {
        let mut entries: Vec<Entry> =
            points.into_iter().map(|(index, position)| Entry { index, position, axis: 0 }).collect();
        split(&mut entries);
        Self(entries)
    }

    /// The nearest wanted point within `reach` of `place`, and its distance. Of equals, the lowest number wins.
    pub fn nearest(&self, place: DVec3, reach: f64, is_wanted: impl Fn(usize) -> bool) -> Option<(usize, f64)> {
        let mut best = (reach, usize::MAX);
        search(&self.0, place, &is_wanted, &mut best);
        (best.1 != usize::MAX).then_some((best.1, best.0))
    }
}

fn split(range: &mut [Entry]) {
    if range.len() > 1 {
        let (low, high) = bounds(range.iter().map(|entry| entry.position));
        let axis = (high - low).max_position();
        let order = |a: &Entry, b: &Entry| a.position[axis].total_cmp(&b.position[axis]);
        let (below, middle, above) = range.select_nth_unstable_by(range.len() / 2, order);
        middle.axis = axis;
        split(below);
        split(above);
    }
}

fn search(range: &[Entry], place: DVec3, is_wanted: &dyn Fn(usize) -> bool, best: &mut (f64, usize)) {
    let (below, rest) = range.split_at(range.len() / 2);
    let Some((entry, above)) = rest.split_first() else { return };
    let found = (entry.position.distance(place), entry.index);
    if found < *best && is_wanted(entry.index) {
        *best = found;
    }
    let beyond = place[entry.axis] - entry.position[entry.axis];
    let (near, far) = if beyond < 0.0 { (below, above) } else { (above, below) };
    search(near, place, is_wanted, best);
    if beyond.abs() <= best.0 {
        search(far, place, is_wanted, best);
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn it_finds_what_measuring_to_every_point_finds() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        // On a coarse grid, so that many points tie.
        let mut point = || DVec3::from([0; 3].map(|_| f64::from(random.random_range(0..8))));
        for count in [0, 1, 2, 5, 300] {
            let points: Vec<DVec3> = (0..count).map(|_| point()).collect();
            let nearby = Nearby::new(points.iter().copied().enumerate());
            for place in (0..200).map(|_| point()) {
                let distances = points.iter().map(|point| point.distance(place)).enumerate();
                let wanted = distances.filter(|&(index, distance)| index % 3 != 1 && distance <= 2.5);
                assert_eq!(
                    nearby.nearest(place, 2.5, |index| index % 3 != 1),
                    wanted.min_by(|a, b| a.1.total_cmp(&b.1))
                );
            }
        }
    }
}
