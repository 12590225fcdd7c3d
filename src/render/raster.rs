//! Fills triangles and thick lines.

use glam::{IVec2, Vec2, Vec3};

/// Calls `shade` with each dot whose middle the triangle covers, as its index in rows of `width`, and with the weights
/// of the corners there. It may wind either way.
#[inline]
pub fn fill(corners: [Vec3; 3], [width, height]: [usize; 2], mut shade: impl FnMut(usize, Vec3)) {
    let (a, b, c) = (corners[0].truncate(), corners[1].truncate(), corners[2].truncate());
    let low = (a.min(b).min(c) + 0.5).as_ivec2().max(IVec2::ZERO);
    let high = (a.max(b).max(c) + 0.5).as_ivec2().min(IVec2::new(width as i32, height as i32));
    let area = (b - a).perp_dot(c - a);
    if low.x >= high.x || !area.is_normal() {
        return;
    }
    let per_area = area.recip();
    for y in low.y..high.y {
        let mut has_entered = false;
        for x in low.x..high.x {
            let dot = Vec2::new(x as f32 + 0.5, y as f32 + 0.5);
            let (a, b, c) = (a - dot, b - dot, c - dot);
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) * per_area;
            if weights.min_element() >= 0.0 {
                has_entered = true;
                shade(y as usize * width + x as usize, weights);
            } else if has_entered {
                break;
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
