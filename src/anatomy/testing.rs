//! Small rigs for tests.

use std::path::Path;

use glam::{DQuat, DVec3};
use rigline_scene::{Node, Notes, RawScene, Scene, Transform};

use crate::asset::{self, LoadOptions};

/// A joint: its name, its parent's name or "", and its world position.
pub type Joint<'a> = (&'a str, &'a str, [f64; 3]);

/// One of the characters in `fixtures/`.
pub fn fixture(name: &str) -> Scene {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/{name}.glb"));
    asset::load(&path, &LoadOptions::default()).unwrap().scene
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
