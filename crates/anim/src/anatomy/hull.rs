//! The outermost of the vertices that each joint moves, which tell cheaply how far a pose's skin reaches.

use glam::{DQuat, DVec3};
use rigline_scene::Scene;

use super::{Anatomy, RestSkin, Vertex};

/// Vertices nearer to each other than this, in body sizes, count as one.
const SPACING: f64 = 0.005;

pub struct Hull {
    /// For each point, where it rests, and the outermost of the vertices that it moves most.
    corners: Vec<(DVec3, Vec<Vertex>)>,
    /// The floor's height in body space.
    floor: f64,
}

impl Hull {
    pub fn of(scene: &Scene, anatomy: &Anatomy) -> Self {
        Self::of_skin(&RestSkin::of(scene, anatomy, &scene.rest_pose()), anatomy)
    }

    pub fn of_skin(skin: &RestSkin, anatomy: &Anatomy) -> Self {
        let mut owned = vec![Vec::new(); anatomy.points.len()];
        skin.vertices.iter().for_each(|vertex| owned[vertex.owner()].push(vertex));
        let directions = directions();
        let outermost = |vertices: Vec<&Vertex>| {
            let mut corners: Vec<Vertex> = Vec::new();
            for &direction in &directions {
                let reaches = vertices.iter().map(|vertex| (vertex.rest.dot(direction), **vertex));
                let farthest = reaches.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, vertex)| vertex);
                let is_new = |new: &Vertex| corners.iter().all(|known| known.rest.distance(new.rest) > SPACING);
                corners.extend(farthest.filter(is_new));
            }
            corners
        };
        let corners = anatomy.points.iter().map(|point| point.rest).zip(owned.into_iter().map(outermost)).collect();
        Self { corners, floor: anatomy.to_body.transform_point3(DVec3::Y * anatomy.floor).y }
    }

    pub fn corners(&self, point: usize) -> &[Vertex] {
        &self.corners[point].1
    }

    /// How far under the floor a point's vertices are, if it is at `place` with `rotation`. `None` if it has none.
    pub fn depth(&self, point: usize, place: DVec3, rotation: DQuat) -> Option<f64> {
        let (rest, corners) = &self.corners[point];
        corners.iter().map(|corner| self.floor - (place + rotation * (corner.rest - *rest)).y).reduce(f64::max)
    }
}

/// From the middle of a cube to a grid on its faces. Straight down is first, so that a sole's lowest vertex is kept.
fn directions() -> Vec<DVec3> {
    let grid = (0..125).map(|n| DVec3::from_array([n % 5, n / 5 % 5, n / 25].map(f64::from)) - 2.0);
    [DVec3::NEG_Y].into_iter().chain(grid.filter(|place| place.abs().max_element() == 2.0)).collect()
}
