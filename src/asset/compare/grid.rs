//! A quick guess at which points lie near a place.

use glam::Vec3;

/// A cell may hold any number of points.
const MOST_GUESSES: usize = 32;
const NONE: u32 = u32::MAX;

/// Points by a hash of the cell that they are in.
pub struct Grid {
    cell: f32,
    /// The last point with each hash, and for each point the one before it.
    last: Vec<u32>,
    before: Vec<u32>,
}

impl Grid {
    pub fn new(points: &[Vec3], cell: f32) -> Self {
        let mut grid = Self { cell, last: vec![NONE; points.len().next_power_of_two()], before: Vec::new() };
        grid.before.reserve_exact(points.len());
        for (&point, index) in points.iter().zip(0..) {
            let slot = grid.slot(point);
            grid.before.push(std::mem::replace(&mut grid.last[slot], index));
        }
        grid
    }

    /// The indices of some points. It may miss near ones, and include far ones.
    pub fn near(&self, place: Vec3) -> impl Iterator<Item = usize> {
        let known = |index: u32| (index != NONE).then_some(index as usize);
        let first = known(self.last[self.slot(place)]);
        std::iter::successors(first, move |&point| known(self.before[point])).take(MOST_GUESSES)
    }

    fn slot(&self, place: Vec3) -> usize {
        // Many vertices lie on the planes through the origin, so those run through the middle of cells.
        let cell = (place / self.cell + 0.5).floor().as_ivec3().to_array();
        let mix = |hash: u64, part: i32| (hash ^ part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        cell.into_iter().fold(0, mix) as usize & (self.last.len() - 1)
    }
}
