//! Nodes, and the scenes that list their roots.

use std::collections::HashSet;

use glam::DVec4;
use rigline_scene::{Channel, Format, Node, Setting, Transform};

use super::{Put, Writer, element, light::Lights, mesh::Meshes, rig::Rig};
use crate::{
    about,
    extensions::{LIGHTS, VISIBILITY, pointer},
    json::{Object, extension, peek},
    kept,
};

pub fn write_all(writer: &mut Writer, rig: &Rig, meshes: &Meshes, lights: &Lights) -> Vec<Object> {
    let hideable = hideable(writer);
    let mut children = vec![Vec::new(); rig.parents.len()];
    for (node, parent) in rig.parents.iter().enumerate().filter_map(|(node, parent)| Some((node, (*parent)?))) {
        children[parent].push(node);
    }
    let animated = animated(writer);
    let helpers = rig.helpers.iter().map(|name| Node { name: name.clone(), ..Node::default() }).collect::<Vec<_>>();
    let write = |(index, (node, children)): (usize, (&Node, Vec<usize>))| {
        let kept = node.remainder.get::<kept::Node>();
        let mut object = element(kept.map(|kept| &kept.json), &node.name, &node.properties);
        // glTF does not animate a node that has a matrix.
        match kept.and_then(|kept| kept.matrix).filter(|(_, read)| *read == node.rest && !animated.contains(&index)) {
            Some((matrix, _)) => object.put("matrix", matrix),
            None => put_transform(&mut object, node.rest),
        }
        if let Some(&Some(mesh)) = meshes.of_node.get(index) {
            object.put("mesh", mesh);
            object.put_some("skin", rig.uses[index].map(|(skin, _)| skin));
            object.put_list("weights", node.weights.clone());
        }
        object.put_some("camera", node.camera);
        if let Some(&Some(light)) = lights.of_node.get(index) {
            object.part("extensions", |all| all.part(LIGHTS, |extension| extension.put("light", light)));
        }
        if hideable.contains(&index) || extension(&object, VISIBILITY).is_some_and(|had| had["visible"] == false) {
            object
                .part("extensions", |all| all.part(VISIBILITY, |extension| extension.put("visible", !node.is_hidden)));
        }
        object.put_list("children", in_source_order(children, kept));
        object
    };
    writer.scene.nodes.iter().chain(&helpers).zip(children).enumerate().map(write).collect()
}

/// The source's scenes are kept, and roots that it did not have join the default one.
pub fn put_scenes(root: &mut Object, writer: &Writer, rig: &Rig) {
    let (json, mut known) = (&writer.kept.json, writer.kept.counts.nodes);
    let mut scenes: Vec<Object> = peek(json.get("scenes")).unwrap_or_default();
    if scenes.is_empty() || writer.scene.nodes.len() < known {
        (scenes, known) = (vec![Object::new()], 0);
    }
    let default = peek::<usize>(json.get("scene")).filter(|&scene| scene < scenes.len()).unwrap_or(0);
    let mut tops: Vec<usize> = (0..rig.parents.len()).collect();
    for &node in writer.scene.order() {
        tops[node] = rig.parents[node].map_or(node, |parent| tops[parent]);
    }
    for (index, scene) in scenes.iter_mut().enumerate() {
        let listed: Vec<usize> = peek(scene.shift_remove("nodes").as_ref()).unwrap_or_default();
        let added = (known..rig.parents.len()).filter(|&node| index == default && rig.parents[node].is_none());
        let mut seen = HashSet::new();
        let roots = listed.into_iter().filter_map(|node| tops.get(node).copied()).chain(added);
        scene.put_list("nodes", roots.filter(|&root| seen.insert(root)).collect());
    }
    scenes[default].put_some("name", about::stated(writer.scene, about::SCENE_NAME).cloned());
    root.put("scene", default);
    root.put("scenes", scenes);
}

/// The nodes that are hidden at rest or in a clip.
fn hideable(writer: &mut Writer) -> HashSet<usize> {
    let scene = writer.scene;
    let keyed = scene.clips.iter().flat_map(|clip| clip.settings());
    let keyed = keyed.filter(|(_, setting, _)| *setting == Setting::Visibility).map(|(node, ..)| node);
    let nodes: HashSet<usize> =
        (0..scene.nodes.len()).filter(|&node| scene.nodes[node].is_hidden).chain(keyed).collect();
    let mut may_hide = vec![false; scene.nodes.len()];
    for &index in scene.order().iter().filter(|_| scene.source.format != Some(Format::Gltf)) {
        let node = &scene.nodes[index];
        may_hide[index] = nodes.contains(&index) || node.parent.is_some_and(|parent| may_hide[parent]);
        if may_hide[index] && node.mesh.is_some() {
            writer.notes.add(format!("hidden meshes show in programs that do not know {VISIBILITY}"), &node.name);
        }
    }
    nodes
}

fn animated(writer: &Writer) -> HashSet<usize> {
    let clips = &writer.scene.clips;
    let tracks = clips.iter().flat_map(|clip| &clip.tracks);
    let moved = tracks
        .filter(|track| !matches!(track.channel, Channel::Property { .. } | Channel::Setting { .. }))
        .map(|track| track.node);
    let others = clips.iter().filter_map(|clip| clip.remainder.get::<kept::Clip>()).flat_map(|kept| &kept.others);
    let pointers = others.filter_map(|other| pointer(&other.channel.target)?.strip_prefix("/nodes/")?.split_once('/'));
    let pointed = pointers.filter(|(_, path)| !path.starts_with("ext")).filter_map(|(node, _)| node.parse().ok());
    // A clip without tracks is given one on the first node.
    let stand_in = clips.iter().any(|clip| clip.tracks.iter().all(|t| matches!(t.channel, Channel::Property { .. })));
    moved.chain(pointed).chain(stand_in.then_some(0)).collect()
}

fn put_transform(object: &mut Object, transform: Transform) {
    let rotation = DVec4::from(transform.rotation).clamp(DVec4::NEG_ONE, DVec4::ONE);
    object.put_unless("translation", transform.translation.to_array(), [0.0; 3]);
    object.put_unless("rotation", rotation.to_array(), [0.0, 0.0, 0.0, 1.0]);
    object.put_unless("scale", transform.scale.to_array(), [1.0; 3]);
}

fn in_source_order(children: Vec<usize>, kept: Option<&kept::Node>) -> Vec<usize> {
    let listed = kept.map_or(&[][..], |kept| &kept.children).iter().filter(|old| children.binary_search(old).is_ok());
    let mut seen = HashSet::new();
    listed.chain(&children).copied().filter(|&child| seen.insert(child)).collect()
}
