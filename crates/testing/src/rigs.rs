//! Small rigs for tests.

use std::path::Path;

use glam::{DQuat, DVec3};
use rigline_scene::{Node, Notes, RawScene, Scene, Transform};

/// A joint: its name, its parent's name or "", and its world position.
pub type Joint<'a> = (&'a str, &'a str, [f64; 3]);

/// One of the characters in `fixtures/`.
pub fn fixture(name: &str) -> Scene {
    read_glb(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../fixtures/{name}.glb")))
}

/// A GLB file that has no side files.
pub fn read_glb(path: &Path) -> Scene {
    rigline_gltf::read(&std::fs::read(path).unwrap(), &rigline_scene::NoSideFiles).unwrap().scene
}

/// A skeleton with no mesh. Each joint whose name ends in `_l` gets a mirrored twin.
pub fn skeleton(joints: &[Joint]) -> Scene {
    let mut placed: Vec<(String, String, DVec3)> = Vec::new();
    for &(name, parent, [x, y, z]) in joints {
        placed.push((name.into(), parent.into(), DVec3::new(x, y, z)));
        let right = |name: &str| name.strip_suffix("_l").map_or(name.to_owned(), |stem| format!("{stem}_r"));
        placed.extend(name.ends_with("_l").then(|| (right(name), right(parent), DVec3::new(-x, y, z))));
    }
    let node = |(name, parent, position): &(String, String, DVec3)| {
        let parent = placed.iter().position(|other| other.0 == *parent);
        let rest = Transform::from_translation(*position - parent.map_or(DVec3::ZERO, |parent| placed[parent].2));
        Node { name: name.clone(), parent, rest, is_joint: true, ..Node::default() }
    };
    Scene::new(RawScene { nodes: placed.iter().map(node).collect(), ..RawScene::default() }, &mut Notes::default())
        .unwrap()
}

pub fn biped() -> Scene {
    skeleton(&[
        ("root", "", [0.0, 0.0, 0.0]),
        ("hips", "root", [0.0, 0.95, 0.0]),
        ("chest", "hips", [0.0, 1.3, 0.0]),
        ("head", "chest", [0.0, 1.7, 0.0]),
        ("arm_l", "chest", [0.2, 1.4, 0.0]),
        ("elbow_l", "arm_l", [0.45, 1.4, 0.0]),
        ("hand_l", "elbow_l", [0.7, 1.4, 0.0]),
        ("thigh_l", "hips", [0.1, 0.9, 0.0]),
        ("knee_l", "thigh_l", [0.1, 0.5, 0.0]),
        ("ankle_l", "knee_l", [0.1, 0.08, 0.0]),
        ("toe_l", "ankle_l", [0.1, 0.0, 0.15]),
    ])
}

/// The scene after `change`.
pub fn edited(scene: Scene, change: impl FnOnce(&mut RawScene)) -> Scene {
    let mut raw = scene.into_raw();
    change(&mut raw);
    Scene::new(raw, &mut Notes::default()).unwrap()
}

/// The scene under one more node, which turns it about Y, scales it and moves it.
pub fn placed(scene: Scene, yaw: f64, scale: DVec3, translation: DVec3) -> Scene {
    edited(scene, |raw| {
        let top = raw.nodes.len();
        raw.nodes.iter_mut().for_each(|node| node.parent = node.parent.or(Some(top)));
        let rest = Transform { translation, rotation: DQuat::from_rotation_y(yaw), scale };
        raw.nodes.push(Node { rest, ..Node::default() });
    })
}
