//! Tracks of blend shapes, custom properties and settings such as visibility, which go by name.

use std::collections::{HashMap, HashSet};

use rigline_scene::{Channel, Clip, Curve, Notes, Scene, Setting, Track};

use crate::anatomy::bare;

/// Copies them from `before` to `after`. `pairs` are nodes of the source and the target that move as one.
pub fn carry_over(scenes: [&Scene; 2], pairs: &[[usize; 2]], before: &Clip, after: &mut Clip, notes: &mut Notes) {
    after.tracks.extend(weights(scenes, before, notes));
    after.tracks.extend(other_curves(scenes, pairs, before, notes));
}

fn weights([source, target]: [&Scene; 2], clip: &Clip, notes: &mut Notes) -> Vec<Track> {
    let names: Vec<Vec<String>> = (0..source.nodes.len()).map(|node| plain_names(source, node)).collect();
    let mut by_name: HashMap<&str, Vec<_>> = HashMap::new();
    for track in &clip.tracks {
        if let Channel::Weight { shape, curve } = &track.channel {
            by_name.entry(&names[track.node][*shape]).or_default().push((track.node, *shape, curve));
        }
    }
    let (mut tracks, mut found) = (Vec::new(), HashSet::new());
    for node in 0..target.nodes.len() {
        for (shape, name) in plain_names(target, node).into_iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            // Two meshes may each have a shape of one name, with curves of their own.
            let likeness = |&&(from, from_shape, _): &&(usize, usize, _)| {
                let is_same_mesh = bare(&source.nodes[from].name) == bare(&target.nodes[node].name);
                (is_same_mesh, shape_names(source, from).nth(from_shape) == shape_names(target, node).nth(shape))
            };
            if let Some(&(.., curve)) = by_name.get(&*name).and_then(|all| all.iter().rev().max_by_key(likeness)) {
                tracks.push(Track::new(node, Channel::Weight { shape, curve: curve.clone() }));
                found.insert(name);
            }
        }
    }
    for Track { node, channel, .. } in &clip.tracks {
        if let Channel::Weight { shape, curve } = channel
            && !found.contains(&names[*node][*shape])
            && changes(curve)
        {
            let name = shape_names(source, *node).nth(*shape).unwrap_or_default();
            notes.add("blend-shape tracks are dropped, as the target has no shape of that name", name);
        }
    }
    tracks
}

/// Engines read curves such as a foot's contact from the clip, so the target needs the node but not the property.
fn other_curves([source, target]: [&Scene; 2], pairs: &[[usize; 2]], clip: &Clip, notes: &mut Notes) -> Vec<Track> {
    let named = target.nodes.iter().enumerate().rev().filter(|(_, node)| !node.name.is_empty());
    let by_name: HashMap<&str, usize> = named.map(|(index, node)| (bare(&node.name), index)).collect();
    let (mut tracks, mut driven) = (Vec::new(), HashSet::new());
    for Track { node, channel, .. } in &clip.tracks {
        let namesake = by_name.get(bare(&source.nodes[*node].name)).copied();
        let (name, component, curve, to) = match channel {
            Channel::Property { name, component, curve } => {
                let is_set = curve.values.iter().any(|&value| value != 0.0);
                let to = pairs.iter().find(|pair| pair[0] == *node).map(|pair| pair[1]).or(namesake);
                (&**name, *component, curve, to.filter(|&to| is_set || target.nodes[to].properties.contains_key(name)))
            }
            // Exporters key the visibility of every node, whether it changes or not.
            Channel::Setting { setting, curve } => {
                let is_plain = *setting == Setting::Visibility && curve.values.iter().all(|&value| value != 0.0);
                let differs = |&to: &usize| !is_plain || target.nodes[to].is_hidden;
                (
                    setting.name(),
                    None,
                    curve,
                    namesake.filter(|&to| target.setting(to, *setting).is_some()).filter(differs),
                )
            }
            _ => continue,
        };
        match to.filter(|&to| driven.insert((to, name, component))) {
            Some(to) => tracks.push(Track::new(to, channel.clone())),
            None if changes(curve) => notes.add("curves are dropped, as the target lacks their node", name),
            None => {}
        }
    }
    tracks
}

fn changes(curve: &Curve<f64>) -> bool {
    curve.values.iter().any(|&value| value != curve.values[0])
}

fn shape_names(scene: &Scene, node: usize) -> impl Iterator<Item = &str> {
    scene.nodes[node].mesh.into_iter().flat_map(|mesh| &scene.meshes[mesh].shapes).map(|shape| shape.name.as_str())
}

/// The names of a node's shapes in lower case, without a namespace or the deformer that Maya puts first, as in
/// `blendShape1.Smile`. `Smile.L` and `Smile.001` are whole names.
fn plain_names(scene: &Scene, node: usize) -> Vec<String> {
    let names: Vec<String> = shape_names(scene, node).map(|name| bare(name).to_lowercase()).collect();
    let is_suffix = |rest: &str| matches!(rest, "" | "l" | "r" | "left" | "right") || rest.parse::<u32>().is_ok();
    let plain =
        |name: &String| name.split_once('.').map(|(_, rest)| rest).filter(|rest| !is_suffix(rest)).map(str::to_owned);
    let plain: Vec<String> = names.iter().map(|name| plain(name).unwrap_or_else(|| name.clone())).collect();
    // In `eye.open` and `mouth.open`, the first words are no deformers.
    let mut counts = HashMap::<&str, usize>::new();
    plain.iter().for_each(|name| *counts.entry(name).or_default() += 1);
    plain.iter().zip(&names).map(|(plain, name)| if counts[&**plain] == 1 { plain } else { name }.clone()).collect()
}
