//! A piece of the skin, by its outermost vertices.

use glam::DVec3;

use crate::{
    anatomy::{Anatomy, Vertex},
    motion::BodyPose,
};

#[derive(Default)]
pub struct Patch {
    /// For each vertex, the points that move it, each with its weight and the offset from it at rest.
    vertices: Vec<Vec<(usize, f64, DVec3)>>,
}

impl Patch {
    pub fn push(&mut self, anatomy: &Anatomy, vertex: &Vertex) {
        let weights = vertex.weights.into_iter().filter(|(_, weight)| *weight > 0.0);
        self.vertices.push(weights.map(|(p, weight)| (p, weight, vertex.rest - anatomy.points[p].rest)).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.vertices.is_empty()
    }

    /// Where linear skinning puts each vertex.
    pub fn places<'a>(&'a self, pose: &'a BodyPose) -> impl Iterator<Item = DVec3> + 'a {
        let moved = |&(point, weight, offset): &(usize, f64, DVec3)| {
            (pose.positions[point] + pose.turns[point] * offset) * weight
        };
        self.vertices.iter().map(move |weights| weights.iter().map(moved).sum())
    }

    pub fn lowest(&self, pose: &BodyPose) -> Option<DVec3> {
        self.places(pose).min_by(|a, b| a.y.total_cmp(&b.y))
    }

    /// How far its lowest vertex is above `floor`. An empty patch is infinitely high.
    pub fn height(&self, pose: &BodyPose, floor: f64) -> f64 {
        self.lowest(pose).map_or(f64::INFINITY, |lowest| lowest.y - floor)
    }
}
