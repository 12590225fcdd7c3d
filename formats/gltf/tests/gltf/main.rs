//! glTF, through the crate's public interface.

#![allow(clippy::unwrap_used)]

mod clips;
mod damage;
mod encodings;
mod file;
mod independent;
mod indices;
mod keeping;
mod looks;
mod materials;
mod meshes;
mod rigs;

use glam::DVec3;
use proptest::test_runner::{Config, RngSeed};
use rigline_gltf::Container;
use rigline_scene::{Exported, Notes, RawScene, Scene};
use serde_json::Value;

/// A scene as it comes back from a `.gltf`.
struct Trip {
    scene: Scene,
    json: Value,
    exported: Exported,
}

/// Also checks that a `.glb` gives the same vertices, and that reading repairs nothing.
fn trip(scene: &Scene) -> Trip {
    let [binary, exported] =
        [Container::Glb, Container::Json].map(|kind| rigline_gltf::write(scene, kind, "out").unwrap());
    let [from_binary, back] = [&binary, &exported].map(|file| rigline_gltf::read(&file.bytes, file).unwrap());
    assert!(binary.side_files.is_empty() && !back.notes.mention("normalised"));
    assert_eq!(corners(&from_binary.scene, 0.5), corners(&back.scene, 0.5));
    Trip { scene: back.scene, json: serde_json::from_slice(&exported.bytes).unwrap(), exported }
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn checked(raw: RawScene) -> Scene {
    Scene::new(raw, &mut Notes::default()).unwrap()
}

/// The world position of each corner of each triangle, `time` seconds into the first clip if there is one.
fn corners(scene: &Scene, time: f64) -> Vec<DVec3> {
    let pose = scene.clips.first().map_or_else(|| scene.rest_pose(), |clip| scene.pose(clip, time));
    let (world, mut all) = (scene.world(&pose), Vec::new());
    for (index, mesh) in scene.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.mesh?))) {
        for (surface, points) in scene.meshes[mesh].surfaces.iter().zip(scene.deform(index, &pose, &world)) {
            let used = surface.triangles().into_iter().flat_map(|(_, corners)| corners);
            all.extend(used.map(|corner| points[surface.corners[corner] as usize]));
        }
    }
    all
}

#[track_caller]
fn assert_near(found: &[DVec3], wanted: &[impl Into<DVec3> + Copy]) {
    let wanted: Vec<DVec3> = wanted.iter().map(|&point| point.into()).collect();
    let is_near = found.len() == wanted.len() && found.iter().zip(&wanted).all(|(a, b)| a.distance(*b) < 1e-4);
    assert!(is_near, "{found:?} is not {wanted:?}");
}
