//! Point caches. Each sample becomes a blend shape, which the clip fades in from the one before and out to the next.

use glam::Vec3;
use rigline_scene::{BlendShape, Channel, Clip, Curve, ShapeOffsets, Track};

use super::{Reader, tracks::Window};
use crate::stage::Attribute;

/// glTF stores every shape's weight at every key, so its size grows with the square of this.
const MOST_FRAMES: usize = 2_000;

impl Reader<'_> {
    /// Returns whether the samples could be made into shapes of the node's mesh.
    pub fn read_cache(&mut self, node: usize, points: &Attribute, window: &Window, clip: &mut Clip) -> bool {
        let Some(mesh) = self.scene.nodes[node].mesh.map(|mesh| &mut self.scene.meshes[mesh]) else { return false };
        let [surface] = &mut mesh.surfaces[..] else { return false };
        let codes = window.crop(points.codes());
        let fits = points.samples.iter().all(|(_, points)| points.vectors().len() == surface.positions.len());
        if !fits || codes.len() > MOST_FRAMES {
            return false;
        }
        let times = window.times(&codes);
        for (key, &code) in codes.iter().enumerate() {
            let Some(points) = points.at(code) else { continue };
            let offsets = points.vectors().zip(&surface.positions).map(|(point, rest)| point.as_vec3() - *rest);
            let (vertices, positions): (Vec<u32>, _) = (0..).zip(offsets).filter(|(_, by)| *by != Vec3::ZERO).unzip();
            if vertices.is_empty() {
                continue;
            }
            let near = key.saturating_sub(1)..codes.len().min(key + 2);
            let curve = Curve::linear(times[near.clone()].into(), near.map(|other| f64::from(other == key)).collect());
            clip.tracks.push(Track::new(node, Channel::Weight { shape: mesh.shapes.len(), curve }));
            surface.shapes.push(ShapeOffsets { vertices, positions, normals: Vec::new() });
            mesh.shapes.push(BlendShape { name: format!("{}_{}", clip.name, code as f32), weight: 0.0 });
            mesh.cache_frames += 1;
        }
        true
    }
}
