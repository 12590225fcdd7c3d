//! USD through its two public functions, on layers and scenes that are made here.

// Helpers fail a test as its own lines do.
#![allow(clippy::unwrap_used)]

mod clips;
mod composition;
mod damage;
mod geometry;
mod keeping;
mod plugins;
mod random;
mod rigs;
mod scenes;
mod skeletons;
mod text;
mod writing;

use glam::{DAffine3, DVec3};
use rigline_scene::{Error, Exported, Imported, Scene, SideFile};

/// A layer in metres with Y up. `metadata` is added to its own.
fn layer(metadata: &str, body: &str) -> String {
    format!("#usda 1.0\n(\nmetersPerUnit = 1\n{metadata}\n)\n{body}\n")
}

/// The first file is the root layer.
fn try_read(files: &[(&str, &[u8])]) -> Result<Imported, Error> {
    let side_files = files.iter().map(|(path, bytes)| SideFile { path: path.to_string(), bytes: (*bytes).into() });
    rigline_usd::read(files[0].1, files[0].0, &Exported { side_files: side_files.collect(), ..Exported::default() })
}

fn read_noted(text: &str) -> Imported {
    try_read(&[("root.usda", text.as_bytes())]).unwrap()
}

/// Of a layer that must raise no warning.
fn read(text: &str) -> Scene {
    let Imported { scene, notes } = read_noted(text);
    assert!(notes.is_empty(), "{notes:?}");
    scene
}

fn refusal(files: &[(&str, &[u8])]) -> String {
    try_read(files).map(drop).unwrap_err().to_string()
}

fn node(scene: &Scene, name: &str) -> usize {
    scene.nodes.iter().position(|node| node.name == name).unwrap_or_else(|| panic!("no node `{name}`"))
}

/// At rest, or at a time in a clip.
fn world(scene: &Scene, name: &str, moment: Option<(usize, f64)>) -> DAffine3 {
    let pose = moment.map_or_else(|| scene.rest_pose(), |(clip, time)| scene.pose(&scene.clips[clip], time));
    scene.world(&pose)[node(scene, name)]
}

fn points(scene: &Scene, name: &str, moment: Option<(usize, f64)>) -> Vec<DVec3> {
    let pose = moment.map_or_else(|| scene.rest_pose(), |(clip, time)| scene.pose(&scene.clips[clip], time));
    scene.deform(node(scene, name), &pose, &scene.world(&pose)).concat()
}

#[track_caller]
fn assert_near(found: DVec3, wanted: [f64; 3]) {
    assert!(found.abs_diff_eq(wanted.into(), 1e-5), "{found} is not {wanted:?}");
}

/// The attributes of one triangle.
const TRIANGLE: &str = "
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
";
