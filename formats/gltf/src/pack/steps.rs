//! How finely each number must be kept. That goes by how far it moves the scene, so a finger gets fewer bits than a hip.

use glam::{DAffine3, DVec3};
use rigline_scene::Scene;

use super::Precision;

/// As a share of the scene's size: the grid of positions and translations, and the farthest that one rounded rotation
/// or scale moves anything.
const GRID: f64 = 1e-4;
const SWING: f64 = 1.5e-4;
/// As a share of the size. A joint may come to carry a prop, however little hangs from it now.
const LEAST_REACH: f64 = 0.1;

pub struct Steps {
    pub precision: Precision,
    /// The diagonal of the scene at rest, in metres.
    size: f64,
    /// For each node, how far from it the farthest vertex or node that it moves can be.
    reaches: Vec<f64>,
    world: Vec<DAffine3>,
}

impl Steps {
    pub fn new(scene: &Scene, precision: Precision) -> Self {
        let pose = scene.rest_pose();
        let (world, mut reaches) = (scene.world(&pose), vec![0.0_f64; scene.nodes.len()]);
        let mut points: Vec<DVec3> = Vec::new();
        for (index, node) in scene.nodes.iter().enumerate() {
            let surfaces = node.mesh.iter().flat_map(|&mesh| &scene.meshes[mesh].surfaces);
            for (surface, placed) in surfaces.zip(scene.deform(index, &pose, &world)) {
                let skin = node.skin.filter(|_| !surface.influences.is_empty()).map(|skin| &scene.skins[skin]);
                for (vertex, point) in placed.iter().enumerate() {
                    let mut reach = |mover: usize| {
                        reaches[mover] = reaches[mover].max(point.distance(world[mover].translation));
                    };
                    match skin {
                        Some(skin) => {
                            surface.influences.of(vertex).iter().for_each(|it| reach(skin.joints[it.joint as usize]));
                        }
                        None => reach(index),
                    }
                }
                points.extend(placed);
            }
        }
        for &node in scene.order().iter().rev() {
            if let Some(parent) = scene.nodes[node].parent {
                let bone = world[node].translation.distance(world[parent].translation);
                reaches[parent] = reaches[parent].max(reaches[node] + bone);
            }
        }
        if points.is_empty() {
            points.extend(world.iter().map(|matrix| matrix.translation));
        }
        let corner = |pick: fn(DVec3, DVec3) -> DVec3| points.iter().copied().reduce(pick).unwrap_or_default();
        let size = Some(corner(DVec3::min).distance(corner(DVec3::max))).filter(|size| size.is_normal());
        Self { precision, size: size.unwrap_or(1.0), reaches, world }
    }

    /// What every step is multiplied by.
    pub fn factor(&self) -> f64 {
        if self.precision == Precision::Fine { 1.0 / 64.0 } else { 1.0 }
    }

    /// For the vertices of the node's mesh. Meshes that share a space share a grid, so their seams stay shut.
    pub fn position(&self, scene: &Scene, node: usize) -> f64 {
        let skin = scene.nodes[node].skin.map(|skin| &scene.skins[skin]);
        let first = skin.and_then(|skin| Some(self.world[*skin.joints.first()?] * skin.inverse_binds[0]));
        self.grid(first.unwrap_or(self.world[node]))
    }

    pub fn translation(&self, scene: &Scene, node: usize) -> f64 {
        self.grid(scene.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| self.world[parent]))
    }

    /// In radians, or as a share of a scale.
    pub fn swing(&self, node: usize) -> f64 {
        SWING * self.factor() / (self.reaches[node] / self.size).clamp(LEAST_REACH, 1.0)
    }

    fn grid(&self, space: DAffine3) -> f64 {
        let scale = [space.x_axis, space.y_axis, space.z_axis].map(DVec3::length).into_iter().fold(0.0, f64::max);
        // What rests scaled to nothing is shown at its usual size by some clip.
        GRID * self.factor() * self.size / if scale > 1e-6 { scale } else { 1.0 }
    }
}
