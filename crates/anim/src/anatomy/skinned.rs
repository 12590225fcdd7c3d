//! The vertices that each joint moves.

use glam::{DAffine3, DVec3};
use rigline_scene::Scene;

use super::bounds;

/// A smaller weight is painting noise.
const LEAST_WEIGHT: f32 = 0.05;

/// What one node moves.
#[derive(Debug, Clone, Default)]
pub struct SkinnedVertices {
    pub is_moved: bool,
    /// The rest positions, in the world, of the vertices that no other node moves more.
    pub vertices: Vec<DVec3>,
}

/// The vertices of each node. A mesh with no skin belongs to the nearest of `is_member` at or above it.
pub fn gather(scene: &Scene, world: &[DAffine3], is_member: &[bool]) -> Vec<SkinnedVertices> {
    let (pose, mut skinned) = (scene.rest_pose(), vec![SkinnedVertices::default(); scene.nodes.len()]);
    for (index, node) in scene.nodes.iter().enumerate() {
        let Some(mesh) = node.mesh else { continue };
        let holder = std::iter::once(index).chain(scene.ancestors(index)).find(|&above| is_member[above]);
        for (surface, vertices) in scene.meshes[mesh].surfaces.iter().zip(scene.deform(index, &pose, world)) {
            let skin = node.skin.filter(|_| !surface.influences.is_empty()).map(|skin| &scene.skins[skin]);
            for (vertex, position) in vertices.into_iter().enumerate() {
                let mut owner = holder;
                if let Some(skin) = skin {
                    let influences = surface.influences.of(vertex);
                    for influence in influences.iter().filter(|influence| influence.weight > LEAST_WEIGHT) {
                        skinned[skin.joints[influence.joint as usize]].is_moved = true;
                    }
                    let strongest = influences.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
                    owner = strongest.map(|influence| skin.joints[influence.joint as usize]).or(holder);
                }
                if let Some(owner) = owner {
                    skinned[owner].is_moved = true;
                    skinned[owner].vertices.push(position);
                }
            }
        }
    }
    skinned
}

impl SkinnedVertices {
    /// The far end of the skin, seen from the joint at `origin` through the skin's middle.
    pub fn far_end(&self, origin: DVec3) -> Option<DVec3> {
        let (low, high) = bounds(self.vertices.iter().copied());
        let direction = ((low + high) / 2.0 - origin).try_normalize()?;
        let reach = self.vertices.iter().map(|&vertex| (vertex - origin).dot(direction)).reduce(f64::max)?;
        Some(origin + direction * reach)
    }
}
