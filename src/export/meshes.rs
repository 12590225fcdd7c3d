//! Lighter meshes, or none.

use rigline_scene::{Channel, Influence, Notes, RawScene};

/// Keeps the strongest `most` influences of each vertex, and counts the vertices that had more.
pub fn limit_influences(scene: &mut RawScene, most: usize) -> usize {
    let mut cut = 0;
    for surface in scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces) {
        let strongest = |all: &[Influence]| {
            let mut kept = all.to_vec();
            if kept.len() > most {
                cut += 1;
                kept.sort_by(|a, b| b.weight.total_cmp(&a.weight));
                kept.truncate(most);
                let sum: f32 = kept.iter().map(|influence| influence.weight).sum();
                kept.iter_mut().for_each(|influence| influence.weight /= sum);
            }
            kept
        };
        surface.influences = surface.influences.iter().map(strongest).collect();
    }
    cut
}

/// Leaves the nodes and their motion. Skins stay too, as they hold the bind pose.
pub fn remove_meshes(scene: &mut RawScene, notes: &mut Notes) {
    for node in &mut scene.nodes {
        (node.mesh, node.skin, node.weights) = (None, None, Vec::new());
    }
    (scene.meshes, scene.materials, scene.images) = (Vec::new(), Vec::new(), Vec::new());
    for clip in &mut scene.clips {
        let before = clip.tracks.len();
        clip.tracks.retain(|track| !matches!(track.channel, Channel::Weight { .. }));
        notes.add_count("blend-shape tracks are dropped with their meshes", before - clip.tracks.len());
    }
}
