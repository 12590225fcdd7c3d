//! Any scene, as the skeleton and clip that BVH can hold.

use std::collections::HashSet;

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Channel, Format, Imported, Node, Notes, RawScene, Result, Scene, Source, Transform, UniqueNames};

use crate::{bake, hierarchy::end_site_name};

/// Where a leaf has no end of its own, its bone goes on for this share of its length.
const END_SHARE: f64 = 0.5;

/// The part of a scene that BVH can hold, and what is lost. An export is verified against this.
pub fn holdable(scene: &Scene) -> Result<Imported> {
    let mut notes = Notes::default();
    let frames = bake::Frames::new(scene.clips.first(), &mut notes);
    let (nodes, clip) = match scene.clips.first() {
        Some(clip) if is_plain(scene) && frames.are_keys_of(clip) => (scene.nodes.clone(), clip.clone()),
        _ => {
            let rest = scene.world(&scene.rest_pose());
            let (mut nodes, sources) = joints(scene, &rest, &mut notes);
            let clip = bake::clip(scene, &frames, &nodes, &sources, &mut notes);
            nodes.extend(end_sites(scene, &rest, &nodes, &sources));
            (nodes, clip)
        }
    };
    note_losses(scene, &mut notes);
    let source = Source { format: scene.source.format, space: scene.source.space, ..Source::default() };
    let mut held = RawScene { nodes, clips: vec![clip], source, ..RawScene::default() };
    held.nodes.iter_mut().for_each(|node| node.properties.clear());
    held.clips[0].properties.clear();
    Ok(Imported { scene: Scene::new(held, &mut notes)?, notes })
}

/// Whether the scene is as a BVH file without scale channels was read.
fn is_plain(scene: &Scene) -> bool {
    let is_plain_node = |(index, node): (usize, &Node)| {
        let is_end_site = node.parent.is_some() && scene.children(index).is_empty();
        (node.rest.rotation, node.rest.scale) == (DQuat::IDENTITY, DVec3::ONE)
            && (node.is_joint || is_end_site)
            && node.mesh.or(node.skin).or(node.camera).is_none()
    };
    let is_plain_track = |track: &rigline_scene::Track| {
        scene.nodes[track.node].is_joint && matches!(track.channel, Channel::Translation(_) | Channel::Rotation(_))
    };
    scene.source.format == Some(Format::Bvh)
        && scene.nodes.iter().enumerate().all(is_plain_node)
        && scene.clips[0].tracks.iter().all(is_plain_track)
}

/// The joints, parents first, and the scene's node behind each. Without joints, every node is one.
fn joints(scene: &Scene, rest: &[DAffine3], notes: &mut Notes) -> (Vec<Node>, Vec<Option<usize>>) {
    let has_joints = scene.nodes.iter().any(|node| node.is_joint);
    let is_held = |node: usize| scene.nodes[node].is_joint || !has_joints;
    let mut above = vec![None; scene.nodes.len()];
    for &node in scene.order() {
        above[node] =
            scene.nodes[node].parent.and_then(|parent| if is_held(parent) { Some(parent) } else { above[parent] });
    }
    let held = || scene.order().iter().copied().filter(|&node| is_held(node));
    let roots = held().filter(|&node| above[node].is_none()).count();
    let (mut nodes, mut sources) = (Vec::new(), Vec::new());
    let needs_root = roots == 0 || (roots > 1 && scene.source.format != Some(Format::Bvh));
    if needs_root {
        notes.add("a root joint is added: BVH readers expect exactly one", "");
        nodes.push(Node { name: "Root".to_owned(), is_joint: true, ..Node::default() });
        sources.push(None);
    }
    let mut places = vec![0; scene.nodes.len()];
    for node in held() {
        places[node] = nodes.len();
        sources.push(Some(node));
        let origin = above[node].map_or(DVec3::ZERO, |parent| rest[parent].translation);
        nodes.push(Node {
            name: scene.nodes[node].name.clone(),
            parent: above[node].map(|parent| places[parent]).or(needs_root.then_some(0)),
            rest: Transform::from_translation(rest[node].translation - origin),
            is_joint: true,
            remainder: scene.nodes[node].remainder.clone(),
            ..Node::default()
        });
    }
    if scene.source.format != Some(Format::Bvh) {
        rename(&mut nodes, usize::from(needs_root), notes);
    }
    (nodes, sources)
}

/// Most readers take a name to be one word, and unique. The first `added` nodes give way to the scene's own.
fn rename(nodes: &mut [Node], added: usize, notes: &mut Notes) {
    let legal = |name: &str| name.replace(|c: char| c.is_whitespace() || c.is_control() || "{}".contains(c), "_");
    let (mut names, mut seen) = (UniqueNames::default(), HashSet::new());
    let mut is_fine = |name: &str| !name.is_empty() && legal(name) == name && seen.insert(name.to_owned());
    let wrong: Vec<usize> = (0..nodes.len()).filter(|&index| index < added || !is_fine(&nodes[index].name)).collect();
    seen.iter().for_each(|name| _ = names.claim(name));
    for index in wrong {
        let node = &mut nodes[index];
        if index >= added && !node.name.is_empty() {
            notes.add("joints are renamed: a BVH name is one word, and unique", &node.name);
        }
        node.name = names.claim(&if node.name.is_empty() { "joint".to_owned() } else { legal(&node.name) });
    }
}

/// One for each leaf: at its `tip` property, or at an empty node under it, or further along its bone.
fn end_sites(scene: &Scene, rest: &[DAffine3], joints: &[Node], sources: &[Option<usize>]) -> Vec<Node> {
    let own_end = |node: usize| {
        let is_empty = |&&child: &&usize| scene.nodes[child].mesh.or(scene.nodes[child].camera).is_none();
        let child = scene.children(node).iter().find(is_empty).map(|&child| scene.nodes[child].rest.translation);
        let tip = scene.nodes[node].properties.get("tip");
        let tip = tip.and_then(|tip| Some(DVec3::new(tip[0].as_f64()?, tip[1].as_f64()?, tip[2].as_f64()?)));
        Some(rest[node].transform_vector3(tip.or(child)?))
    };
    let parents: HashSet<_> = joints.iter().filter_map(|joint| joint.parent).collect();
    let end_site = |(index, joint): (usize, &Node)| {
        let onward = if joint.parent.is_some() { joint.rest.translation * END_SHARE } else { DVec3::ZERO };
        let rest = Transform::from_translation(sources[index].and_then(own_end).unwrap_or(onward));
        Node { name: end_site_name(&joint.name), parent: Some(index), rest, ..Node::default() }
    };
    joints.iter().enumerate().filter(|(index, _)| !parents.contains(index)).map(end_site).collect()
}

fn note_losses(scene: &Scene, notes: &mut Notes) {
    scene.meshes.iter().for_each(|mesh| notes.add("meshes are dropped with their materials: BVH has none", &mesh.name));
    for node in scene.nodes.iter().filter(|node| node.light.is_some()) {
        notes.add("lights are dropped: BVH has none", &node.name);
    }
    scene.cameras.iter().for_each(|camera| notes.add("cameras are dropped: BVH has none", &camera.name));
    scene
        .clips
        .iter()
        .skip(1)
        .for_each(|clip| notes.add("clips after the first are dropped: BVH holds one", &clip.name));
    for clip in scene.clips.iter().take(1).filter(|clip| !clip.name.is_empty() || clip.start != 0.0) {
        notes.add("the clip's name and start time are dropped: BVH has neither", &clip.name);
    }
    let of_nodes = scene.nodes.iter().map(|node| &node.properties);
    let all = of_nodes.chain(scene.clips.first().map(|clip| &clip.properties)).chain([&scene.properties]);
    for name in all.flat_map(|properties| properties.keys()).filter(|name| *name != "tip") {
        notes.add("custom properties are dropped: BVH has none", name);
    }

    // A node above a joint lives on in that joint's motion.
    let has_joints = scene.nodes.iter().any(|node| node.is_joint);
    let mut matters: Vec<bool> = scene.nodes.iter().map(|node| node.is_joint || !has_joints).collect();
    for &node in scene.order().iter().rev() {
        if let Some(parent) = scene.nodes[node].parent {
            matters[parent] |= matters[node];
        }
    }
    for track in scene.clips.iter().take(1).flat_map(|clip| &clip.tracks) {
        let name = &scene.nodes[track.node].name;
        match track.channel {
            Channel::Weight { .. } | Channel::Property { .. } => {
                notes.add("curves of blend shapes and custom properties are dropped: BVH has none", name);
            }
            Channel::Setting { setting, .. } => {
                notes.add(format!("animated {} is dropped: BVH has none", setting.name()), name);
            }
            _ if !matters[track.node] => notes.add("tracks that move no joint are dropped", name),
            _ => {}
        }
    }
}
