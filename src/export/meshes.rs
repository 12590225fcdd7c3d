//! Lighter meshes, or none.

use std::collections::HashSet;

use rigline_scene::{Channel, FaceMaterials, Format, Influence, Notes, RawScene, Remainder, Scene};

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

/// Leaves the nodes and their motion. Skins stay too, as they hold the bind pose. A node that `is_spared` keeps its
/// mesh, without materials.
pub fn remove_meshes(scene: &mut RawScene, is_spared: impl Fn(usize) -> bool, notes: &mut Notes) {
    let mut spared = Vec::new();
    for (index, node) in scene.nodes.iter_mut().enumerate() {
        match node.mesh.filter(|_| is_spared(index)) {
            Some(mesh) => {
                node.mesh = Some(spared.len());
                spared.push(scene.meshes[mesh].clone());
            }
            None => (node.mesh, node.skin, node.weights) = (None, None, Vec::new()),
        }
    }
    spared.iter_mut().flat_map(|mesh| &mut mesh.surfaces).for_each(|part| part.materials = FaceMaterials::default());
    (scene.meshes, scene.materials, scene.images) = (spared, Vec::new(), Vec::new());
    for clip in &mut scene.clips {
        let before = clip.tracks.len();
        clip.tracks.retain(|track| !matches!(track.channel, Channel::Weight { .. }) || is_spared(track.node));
        notes.add_count("blend-shape tracks are dropped with their meshes", before - clip.tracks.len());
    }
}

/// The scene without its meshes, or the nodes that were there only to hold them. With `keeps_shapes`, a mesh whose
/// blend shapes a clip plays stays, as engines find those curves through it.
pub fn animation_alone(scene: &Scene, keeps_shapes: bool, notes: &mut Notes) -> RawScene {
    let tracks = scene.clips.iter().flat_map(|clip| &clip.tracks);
    let morphed: HashSet<usize> =
        tracks.filter(|track| matches!(track.channel, Channel::Weight { .. })).map(|track| track.node).collect();
    let mut raw = scene.clone().into_raw();
    remove_meshes(&mut raw, |node| keeps_shapes && morphed.contains(&node), notes);

    let animated: HashSet<usize> = raw.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node).collect();
    let mut stays = vec![true; raw.nodes.len()];
    for &index in scene.order().iter().rev() {
        let (node, children) = (&raw.nodes[index], scene.children(index));
        let is_something = node.is_joint || node.mesh.is_some() || node.camera.is_some() || node.light.is_some();
        // A node that was empty all along is a socket or a marker.
        let was_empty = scene.nodes[index].mesh.is_none() && children.is_empty();
        stays[index] = is_something || was_empty || animated.contains(&index) || children.iter().any(|&c| stays[c]);
    }
    retain_nodes(&mut raw, &stays);
    raw
}

/// Nothing may refer to a node that goes.
fn retain_nodes(scene: &mut RawScene, stays: &[bool]) {
    let count_up = |next: &mut usize, &stays: &bool| Some(std::mem::replace(next, *next + usize::from(stays)));
    let (places, mut stays): (Vec<usize>, _) = (stays.iter().scan(0, count_up).collect(), stays.iter());
    scene.nodes.retain(|_| stays.next() == Some(&true));
    let parents = scene.nodes.iter_mut().filter_map(|node| node.parent.as_mut());
    let joints = scene.skins.iter_mut().flat_map(|skin| &mut skin.joints);
    let driven = scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks).map(|track| &mut track.node);
    parents.chain(joints).chain(driven).for_each(|node| *node = places[*node]);
    // What was kept of a glTF file knows nodes by their old numbers.
    if scene.source.format == Some(Format::Gltf) && scene.nodes.len() < places.len() {
        let of_nodes = scene.nodes.iter_mut().map(|node| &mut node.remainder);
        let of_skins = scene.skins.iter_mut().map(|skin| &mut skin.remainder);
        of_nodes.chain(of_skins).chain([&mut scene.remainder]).for_each(|kept| *kept = Remainder::default());
    }
}
