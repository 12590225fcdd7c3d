//! How much room a scene takes.

use glam::DVec3;
use rigline_scene::{Pose, Scene};

/// The lowest and highest corner of the box round the vertices. Without any, round the joints, or else all nodes.
pub fn extent(scene: &Scene, pose: &Pose) -> Option<[DVec3; 2]> {
    let world = scene.world(pose);
    let nodes = || 0..scene.nodes.len();
    let place = |node: usize| world[node].translation;
    enclose(nodes().flat_map(|node| scene.deform(node, pose, &world)).flatten())
        .or_else(|| enclose(nodes().filter(|&node| scene.nodes[node].is_joint).map(place)))
        .or_else(|| enclose(nodes().map(place)))
}

fn enclose(points: impl Iterator<Item = DVec3>) -> Option<[DVec3; 2]> {
    points.map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}
