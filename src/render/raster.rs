//! Fills triangles and thick lines.

use glam::{Vec2, Vec3};

/// Calls `shade` with each dot whose middle the triangle covers, as its index in rows of `width`, and with the weights
/// of the corners there. It may wind either way.
#[inline]
pub fn fill(corners: [Vec3; 3], [width, height]: [usize; 2], mut shade: impl FnMut(usize, Vec3)) {
    let [a, b, c] = corners.map(Vec3::truncate);
    let area = (b - a).perp_dot(c - a);
    if !area.is_normal() {
        return;
    }
    let (low, high) = (a.min(b).min(c) + 0.5, a.max(b).max(c) + 0.5);
    for y in low.y as usize..(high.y as usize).min(height) {
        for x in low.x as usize..(high.x as usize).min(width) {
            let dot = Vec2::new(x as f32 + 0.5, y as f32 + 0.5);
            let (a, b, c) = (a - dot, b - dot, c - dot);
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
            if weights.min_element() >= 0.0 {
                shade(y * width + x, weights);
            }
        }
    }
}

/// Calls `shade` with each dot within `radius` of a line, with how far along the line it is, from 0 to 1, and with its
/// offset from the line in radii.
pub fn fill_rod([from, to]: [Vec2; 2], radius: f32, size: [usize; 2], mut shade: impl FnMut(usize, f32, Vec2)) {
    let (way, low, high) = (to - from, from.min(to) - radius + 0.5, from.max(to) + radius + 0.5);
    if !way.is_finite() {
        return;
    }
    for y in low.y as usize..(high.y as usize).min(size[1]) {
        for x in low.x as usize..(high.x as usize).min(size[0]) {
            let dot = Vec2::new(x as f32 + 0.5, y as f32 + 0.5) - from;
            let along = (dot.dot(way) / way.length_squared().max(1e-9)).clamp(0.0, 1.0);
            let off = (dot - way * along) / radius;
            if off.length_squared() < 1.0 {
                shade(y * size[0] + x, along, off);
            }
        }
    }
}
