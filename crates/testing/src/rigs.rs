//! Small rigs for tests.

use std::path::Path;

use glam::{DAffine3, DQuat, DVec3};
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

/// The same mesh with feet of one joint: what the toes moved, the feet do.
pub fn without_toes(scene: Scene) -> Scene {
    let is_toe = |node: usize| scene.nodes[node].name.starts_with("toe");
    let foot = |toe: usize| scene.ancestors(toe).find(|&above| !is_toe(above)).unwrap();
    edited(scene.clone(), |raw| {
        for skin in &mut raw.skins {
            for slot in (0..skin.joints.len()).filter(|&slot| is_toe(skin.joints[slot])).collect::<Vec<_>>() {
                let heir = skin.joints.iter().position(|&joint| joint == foot(skin.joints[slot])).unwrap();
                (skin.joints[slot], skin.inverse_binds[slot]) = (skin.joints[heir], skin.inverse_binds[heir]);
            }
        }
        for toe in (0..raw.nodes.len()).filter(|&node| is_toe(node)) {
            (raw.nodes[toe].is_joint, raw.nodes[toe].parent) = (false, None);
        }
    })
}

/// A fixture with other proportions: `warp` moves every joint and vertex.
pub fn reshaped(scene: Scene, warp: impl Fn(DVec3) -> DVec3) -> Scene {
    let warped = |matrix: DAffine3| DAffine3 { translation: warp(matrix.translation), ..matrix };
    let world: Vec<DAffine3> = scene.world(&scene.rest_pose()).into_iter().map(warped).collect();
    edited(scene, |raw| {
        for (index, node) in raw.nodes.iter_mut().enumerate().filter(|(_, node)| node.is_joint) {
            let above = node.parent.map_or(DAffine3::IDENTITY, |parent| world[parent]);
            node.rest = Transform::from_matrix(above.inverse() * world[index]);
        }
        for skin in &mut raw.skins {
            skin.inverse_binds = skin.joints.iter().map(|&joint| world[joint].inverse()).collect();
        }
        let vertices = raw.meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces).flat_map(|s| &mut s.positions);
        vertices.for_each(|vertex| *vertex = warp(vertex.as_dvec3()).as_vec3());
    })
}
