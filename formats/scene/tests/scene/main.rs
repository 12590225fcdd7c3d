//! The scene model, through its public interface.

#![allow(clippy::unwrap_used)]

mod curves;
mod deform;
mod meshes;
mod rotations;
mod skeletons;
mod spaces;
mod text;
mod validation;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use proptest::{prelude::*, test_runner::RngSeed};
use rigline_scene::{Influence, Mesh, Node, Notes, RawScene, Scene, Skin, Surface, Transform};

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn vectors(reach: f64) -> impl Strategy<Value = DVec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(DVec3::from_array)
}

fn rotations() -> impl Strategy<Value = DQuat> {
    vectors(3.0).prop_map(DQuat::from_scaled_axis)
}

fn checked(raw: RawScene) -> Scene {
    Scene::new(raw, &mut Notes::default()).unwrap()
}

fn node(name: &str, parent: Option<usize>, translation: DVec3) -> Node {
    Node { name: name.into(), parent, rest: Transform::from_translation(translation), ..Node::default() }
}

fn weights(pairs: &[(u32, f32)]) -> Vec<Influence> {
    pairs.iter().map(|&(joint, weight)| Influence { joint, weight }).collect()
}

/// Two joints along X, and a triangle with a vertex on each and one on both. Node 2 shows it.
fn arm() -> RawScene {
    let surface = Surface {
        positions: vec![Vec3::new(0.0, 1.0, 0.0), Vec3::new(2.0, 0.0, 1.0), Vec3::new(1.0, 1.0, 0.0)],
        corners: vec![0, 1, 2],
        influences: [&[(0, 1.0)][..], &[(1, 1.0)], &[(0, 0.5), (1, 0.5)]].map(weights).into_iter().collect(),
        ..Surface::default()
    };
    let shown = Node { mesh: Some(0), skin: Some(0), ..node("sleeve", None, DVec3::ZERO) };
    let inverse_binds = vec![DAffine3::IDENTITY, DAffine3::from_translation(DVec3::NEG_X)];
    RawScene {
        nodes: vec![node("shoulder", None, DVec3::ZERO), node("elbow", Some(0), DVec3::X), shown],
        meshes: vec![Mesh { name: "cloth".into(), surfaces: vec![surface], ..Mesh::default() }],
        skins: vec![Skin { joints: vec![0, 1], inverse_binds, ..Skin::default() }],
        ..RawScene::default()
    }
}

#[track_caller]
fn assert_near(found: DVec3, wanted: impl Into<DVec3>) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) < 1e-5, "{found} is not {wanted}");
}
