//! The outermost vertices of each joint's flesh, which tell cheaply how low a pose's skin comes.

use glam::{DQuat, DVec3};
use rigline_scene::Scene;

use super::{Anatomy, flesh};

pub struct Hull {
    /// For each point, from it to those vertices, at rest and in body space.
    corners: Vec<Vec<DVec3>>,
    /// The floor's height in body space.
    floor: f64,
}

impl Hull {
    pub fn of(scene: &Scene, anatomy: &Anatomy) -> Self {
        let mut is_member = vec![false; scene.nodes.len()];
        anatomy.points.iter().for_each(|point| is_member[point.node] = true);
        let flesh = flesh::gather(scene, &scene.world(&scene.rest_pose()), &is_member);
        let corners = |point: &super::Point| {
            let vertices = flesh[point.node].vertices.iter().filter(|_| point.tip.is_none());
            let offsets: Vec<DVec3> = vertices.map(|&v| anatomy.to_body.transform_point3(v) - point.rest).collect();
            // Towards the faces, edges and corners of a cube.
            let ways = (0..27).map(|n| DVec3::from_array([n % 3, n / 3 % 3, n / 9].map(f64::from)) - 1.0);
            ways.filter_map(|way| offsets.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))).collect()
        };
        let floor = anatomy.to_body.transform_point3(DVec3::Y * anatomy.floor).y;
        Self { corners: anatomy.points.iter().map(corners).collect(), floor }
    }

    /// How far under the floor the flesh of a point is, if it is at `place` and has turned by `turn`. `None` if it has none.
    pub fn depth(&self, point: usize, place: DVec3, turn: DQuat) -> Option<f64> {
        self.corners[point].iter().map(|&corner| self.floor - (place + turn * corner).y).reduce(f64::max)
    }
}
