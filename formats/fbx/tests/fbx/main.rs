//! Text files written here are read, and scenes built here are written and read back.

mod bad_input;
mod bind_poses;
mod build;
mod field;
mod keeping;
mod meshes;
mod rigs;
mod round_trip;
mod takes;
mod text;
mod writing;

use glam::{DAffine3, DVec3};
use rigline_scene::{Imported, NoSideFiles, Notes, Scene, Space};

fn read(bytes: impl AsRef<[u8]>) -> Imported {
    rigline_fbx::read(bytes.as_ref(), &NoSideFiles).expect("the file is valid")
}

fn write(scene: &Scene, space: Space) -> (Vec<u8>, Notes) {
    let exported = rigline_fbx::write(scene, space).expect("the scene can be written");
    bind_poses::assert_valid(&exported.bytes);
    (exported.bytes, exported.notes)
}

/// The scene as it comes back from a file in its own unit and axes.
fn rewritten(scene: &Scene) -> Scene {
    read(write(scene, scene.source.space).0).scene
}

fn node(scene: &Scene, name: &str) -> usize {
    scene.nodes.iter().position(|node| node.name == name).unwrap_or_else(|| panic!("no node is called {name}"))
}

/// At rest, or at a time in a clip.
type Moment = Option<(usize, f64)>;

fn pose(scene: &Scene, moment: Moment) -> rigline_scene::Pose {
    moment.map_or_else(|| scene.rest_pose(), |(clip, time)| scene.pose(&scene.clips[clip], time))
}

fn world(scene: &Scene, name: &str, moment: Moment) -> DAffine3 {
    scene.world(&pose(scene, moment))[node(scene, name)]
}

fn vertices(scene: &Scene, name: &str, moment: Moment) -> Vec<DVec3> {
    let pose = pose(scene, moment);
    scene.deform(node(scene, name), &pose, &scene.world(&pose)).concat()
}

#[track_caller]
fn assert_near(found: DVec3, expected: impl Into<DVec3>) {
    let expected = expected.into();
    assert!(found.distance(expected) < 1e-5, "found {found}, expected {expected}");
}
