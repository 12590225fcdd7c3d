//! What a rig's mesh says of its facing.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::{View, cue, weigh};
use crate::anatomy::{bounds, centre};

pub fn vote(view: &View) -> f64 {
    let vertices: Vec<DVec3> = view.sketch.vertices.iter().map(|&v| view.to_body.transform_point3(v)).collect();
    let mesh = Mesh { bounds: bounds(vertices.iter().copied()), vertices };
    let [upright, level] = [1.0 - view.level, view.level];
    let stands = if view.legs.is_empty() { 0.0 } else { upright };
    weigh([
        (2.2, stands * shoes(&mesh)),
        (0.7, upright * face(&mesh)),
        (1.0, level * detail(&mesh)),
        (0.5, level * taper(&mesh)),
    ])
}

struct Mesh {
    vertices: Vec<DVec3>,
    bounds: (DVec3, DVec3),
}

impl Mesh {
    /// The vertices between two shares of the mesh's extent along an axis.
    fn slice(&self, axis: usize, shares: RangeInclusive<f64>) -> Vec<DVec3> {
        let (low, high) = (self.bounds.0[axis], self.bounds.1[axis]);
        self.vertices.iter().copied().filter(|vertex| shares.contains(&((vertex[axis] - low) / (high - low)))).collect()
    }
}

/// Halfway between the rearmost and the foremost. Not a number if there are none, which is no cue.
fn middle(vertices: &[DVec3]) -> f64 {
    let (low, high) = bounds(vertices.iter().copied());
    if vertices.is_empty() { f64::NAN } else { low.z.midpoint(high.z) }
}

/// Soles reach farther ahead of the shins than behind them.
fn shoes(mesh: &Mesh) -> f64 {
    cue(middle(&mesh.slice(1, 0.0..=0.03)) - middle(&mesh.slice(1, 0.08..=0.25)), 0.025)
}

/// Eyes, nose and mouth take more vertices than the back of a head.
fn face(mesh: &Mesh) -> f64 {
    let head = mesh.slice(1, 0.8..=1.0);
    cue(centre(&head).z - middle(&head), 0.025)
}

/// A head takes more vertices than a tail.
fn detail(mesh: &Mesh) -> f64 {
    let [rear, front] = [0.0..=0.2, 0.8..=1.0].map(|end| mesh.slice(2, end).len() as f64);
    cue((front - rear) / (front + rear), 0.4)
}

/// A head is wider than a tail.
fn taper(mesh: &Mesh) -> f64 {
    let width = |end| mesh.slice(2, end).iter().map(|vertex| vertex.x.abs()).fold(0.0, f64::max);
    let [rear, front] = [0.0..=0.15, 0.85..=1.0].map(width);
    cue((front - rear) / (front + rear), 0.4)
}
