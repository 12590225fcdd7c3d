//! Scenes that show a few meshes very many times.

use glam::{BVec3, Vec3};
use rigline_scene::{Mesh, Notes, Scene, Surface};

/// Vertices that a scene may show beyond those it stores, before a copy of each costs too much.
const MOST_REPEATED_VERTICES: usize = 2_000_000;

pub fn is_crowded(scene: &Scene) -> bool {
    let vertices = |mesh: &Mesh| mesh.surfaces.iter().map(|surface| surface.positions.len()).sum::<usize>();
    let shown: usize = scene.nodes.iter().filter_map(|node| node.mesh).map(|mesh| vertices(&scene.meshes[mesh])).sum();
    shown > scene.meshes.iter().map(vertices).sum::<usize>() + MOST_REPEATED_VERTICES
}

/// A copy in which each mesh that does not deform is its bounding box.
pub fn boxed(scene: &Scene) -> Option<Scene> {
    let mut raw = scene.clone().into_raw();
    for mesh in &mut raw.meshes {
        if mesh.shapes.is_empty() && mesh.surfaces.iter().all(|surface| surface.influences.is_empty()) {
            mesh.surfaces = bounding_box(mesh).into_iter().collect();
        }
    }
    Scene::new(raw, &mut Notes::default()).ok()
}

fn bounding_box(mesh: &Mesh) -> Option<Surface> {
    let points = mesh.surfaces.iter().flat_map(|surface| {
        let corners = surface.faces().filter(|corners| corners.len() >= 3).flatten();
        corners.map(|corner| surface.positions[surface.corners[corner] as usize])
    });
    let (low, high) = points.map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    let corner = |bits: u32| Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), high, low);
    // The triangles are there only to use every corner.
    Some(Surface {
        positions: (0..8).map(corner).collect(),
        corners: (0..8).chain([0]).collect(),
        ..Surface::default()
    })
}
