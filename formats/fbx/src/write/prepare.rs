//! Changes that make a scene fit FBX.

use std::collections::HashSet;

use rigline_scene::{Axis, Channel, Format, Node, Notes, RawScene, Scene, Setting, Space, UniqueNames};
use serde_json::Value;

use super::bind_size;
use crate::{kept, placement::Placement};

/// `scene` is already in `space`. Its nodes keep their indices, and any new ones follow.
pub fn prepare(scene: Scene, space: Space, notes: &mut Notes) -> RawScene {
    let rest = scene.world(&scene.rest_pose());
    let mut raw = scene.into_raw();
    note_unused(&raw, notes);
    separate_attributes(&mut raw, notes);
    raw.aim_lights(Axis::NegativeY);
    name_everything(&mut raw, notes);
    declare_animated_properties(&mut raw);
    if raw.source.format != Some(Format::Fbx) {
        bind_size::match_rest(&mut raw, &rest, notes);
    }
    bind_size::keep_invertible(&mut raw, notes);
    bind_size::square_up(&mut raw);
    let factor = raw.source.space.unit_metres / space.unit_metres;
    for node in &mut raw.nodes {
        if factor != 1.0 && node.remainder.get::<kept::Node>().is_some() {
            Placement::of(node).rescaled(factor).give_to(node);
        }
    }
    raw
}

fn note_unused(scene: &RawScene, notes: &mut Notes) {
    let unused = |count: usize, used: HashSet<usize>| count - used.len();
    let textures = scene.materials.iter().flat_map(|material| material.textures.values());
    let count = unused(scene.meshes.len(), scene.nodes.iter().filter_map(|node| node.mesh).collect())
        + unused(scene.cameras.len(), scene.nodes.iter().filter_map(|node| node.camera).collect())
        + unused(scene.images.len(), textures.map(|texture| texture.image).collect());
    notes.add_count("meshes, cameras and images that nothing uses are dropped", count);
}

/// An FBX node is a joint, a mesh, a camera or a light, and never two of them. Its own files do skin to meshes, though.
fn separate_attributes(scene: &mut RawScene, notes: &mut Notes) {
    let is_from_fbx = scene.source.format == Some(Format::Fbx);
    let mut holders: Vec<[usize; 3]> = (0..scene.nodes.len()).map(|node| [node; 3]).collect();
    for (index, [mesh_node, camera_node, light_node]) in holders.iter_mut().enumerate() {
        let (next, node) = (scene.nodes.len(), &mut scene.nodes[index]);
        let (name, mut children) = (node.name.clone(), Vec::new());
        let child = |kind| Node { name: format!("{name}_{kind}"), parent: Some(index), ..Node::default() };
        if node.is_joint && node.mesh.is_some() && !is_from_fbx {
            let weights = std::mem::take(&mut node.weights);
            children.push(Node { mesh: node.mesh.take(), skin: node.skin.take(), weights, ..child("mesh") });
            *mesh_node = next;
        }
        if node.camera.is_some() && (node.is_joint || node.mesh.is_some()) {
            *camera_node = next + children.len();
            children.push(Node { camera: node.camera.take(), ..child("camera") });
        }
        if node.light.is_some() && (node.is_joint || node.mesh.is_some() || node.camera.is_some()) {
            *light_node = next + children.len();
            children.push(Node { light: node.light.take(), ..child("light") });
        }
        if !children.is_empty() {
            notes.add("a mesh, camera or light moves to a child node, as an FBX node can be only one thing", &name);
        }
        scene.nodes.append(&mut children);
    }
    for track in scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
        let [mesh_node, camera_node, light_node] = holders[track.node];
        track.node = match track.channel {
            Channel::Weight { .. } => mesh_node,
            Channel::Setting { setting: Setting::FieldOfView | Setting::ViewHalfHeight, .. } => camera_node,
            Channel::Setting { setting: Setting::LightIntensity, .. } => light_node,
            _ => track.node,
        };
    }
}

/// FBX allows repeated names, and its own files keep theirs. Many importers match curves to nodes by name, though.
fn name_everything(scene: &mut RawScene, notes: &mut Notes) {
    if scene.source.format != Some(Format::Fbx) {
        // Engines bind by the joints' names, so joints choose first.
        let (joints, others): (Vec<_>, Vec<_>) = scene.nodes.iter_mut().partition(|node| node.is_joint);
        make_unique(joints.into_iter().chain(others).map(|node| &mut node.name), "node", notes);
        make_unique(scene.materials.iter_mut().map(|material| &mut material.name), "material", notes);
        for mesh in &mut scene.meshes {
            make_unique(mesh.shapes.iter_mut().map(|shape| &mut shape.name), "shape", notes);
        }
    }
    make_unique(scene.clips.iter_mut().map(|clip| &mut clip.name), "clip", notes);
}

/// The first holder of each name keeps it, whatever the others become.
fn make_unique<'a>(names: impl Iterator<Item = &'a mut String>, kind: &str, notes: &mut Notes) {
    let (mut unique, mut seen) = (UniqueNames::default(), HashSet::new());
    let (kept, changed): (Vec<_>, Vec<_>) = names.partition(|name| !name.is_empty() && seen.insert(name.to_string()));
    kept.into_iter().for_each(|name| drop(unique.claim(name)));
    for name in changed {
        if !name.is_empty() {
            notes.add(format!("a repeated {kind} name gains a number"), name);
        }
        *name = unique.claim(if name.is_empty() { kind } else { name });
    }
}

/// A curve needs a property to drive.
fn declare_animated_properties(scene: &mut RawScene) {
    for track in scene.clips.iter().flat_map(|clip| &clip.tracks) {
        if let Channel::Property { name, component, curve } = &track.channel {
            let value = if component.is_some() { Value::from([0.0; 3]) } else { curve.values[0].into() };
            scene.nodes[track.node].properties.entry(name).or_insert(value);
        }
    }
}
