//! The part of a picture that something covers. A body is small beside its picture, so work on it stays in there.

use glam::{Vec2, Vec3};

/// In pixels.
#[derive(Clone, Copy)]
pub struct Window {
    corner: [usize; 2],
    pub size: [usize; 2],
}

impl Window {
    /// Within a picture of `size`.
    pub fn around(places: &[Vec3], margin: f32, size: [usize; 2]) -> Self {
        let places = places.iter().map(|place| place.truncate()).filter(|place| place.is_finite());
        let (low, high) = places.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let within = |place: Vec2| [0, 1].map(|axis| (place[axis] as usize).min(size[axis]));
        let (corner, end) = (within(low - margin), within(high + margin + 1.0));
        Self { corner, size: [0, 1].map(|axis| end[axis].saturating_sub(corner[axis])) }
    }

    pub fn corner(&self) -> Vec2 {
        Vec2::new(self.corner[0] as f32, self.corner[1] as f32)
    }

    /// Which of its own rows a row of the picture is, and its part of that row.
    pub fn row<'a, T>(&self, y: usize, line: &'a mut [T]) -> Option<(usize, &'a mut [T])> {
        let row = y.checked_sub(self.corner[1]).filter(|row| *row < self.size[1])?;
        Some((row, &mut line[self.corner[0]..][..self.size[0]]))
    }
}
