//! Euler angles for formats that key them.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DQuat, DVec3, EulerRot};

/// The angles of `rotation`, in radians and in the sequence that `order` names, that lie nearest to `previous`.
/// Fed its own result key after key, it gives curves with no flips. `order` must name three different axes.
pub fn continuous_euler(rotation: DQuat, order: EulerRot, previous: DVec3) -> DVec3 {
    let (first, middle, last) = rotation.to_euler(order);
    let unwrapped = |angles: DVec3| angles + ((previous - angles) / TAU).round() * TAU;
    let usual = [DVec3::new(first, middle, last), DVec3::new(first + PI, PI - middle, last + PI)];
    // In gimbal lock only the sum or difference of the outer angles counts, so the first may stay where it was.
    let (is_locked, shift) = ((middle.abs() - FRAC_PI_2).abs() < 1e-6, previous.x - first);
    let held = [shift, -shift].map(|other| DVec3::new(previous.x, middle, last + other));
    let is_same = |a: &DVec3| DQuat::from_euler(order, a.x, a.y, a.z).dot(rotation).abs() > 1.0 - 1e-11;
    let candidates = usual.into_iter().chain(held.into_iter().filter(|angles| is_locked && is_same(angles)));
    let distance = |angles: &DVec3| angles.distance_squared(previous);
    candidates.map(unwrapped).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(previous)
}
