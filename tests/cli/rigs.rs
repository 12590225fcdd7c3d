//! Inputs made from the fixtures.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec2};
use rigline_gltf::Container;
use rigline_scene::{
    Attribute, Channel, Clip, Curve, Image, NoSideFiles, Notes, RawScene, Scene, Texture, TextureSlot, Track,
};
use serde_json::Value;

use crate::scratch::{Scratch, fixture};

/// Only `preview` decodes an image, so a signature will do.
pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n the lamp's paint";

pub const FLAG: &str = include_str!("inputs/flag.fbx");

pub fn read_glb(bytes: &[u8]) -> Scene {
    rigline_gltf::read(bytes, &NoSideFiles).unwrap().scene
}

pub fn glb(raw: RawScene) -> Vec<u8> {
    rigline_gltf::write(&Scene::new(raw, &mut Notes::default()).unwrap(), Container::Glb, "").unwrap().bytes
}

/// A fixture with two clips of 1 s at 30 frames a second. In `sway` every joint turns; in `hop` the first one rises.
pub fn animated(name: &str) -> RawScene {
    let mut raw = read_glb(&fixture(name)).into_raw();
    let times: Arc<[f64]> = (0..=30).map(|frame| f64::from(frame) / 30.0).collect();
    let waves = || times.iter().map(|time| (time * std::f64::consts::TAU).sin());
    let joints = &raw.skins[0].joints;
    let turn = |&joint: &usize| {
        let values = waves().map(|wave| raw.nodes[joint].rest.rotation * DQuat::from_rotation_x(wave * 0.2));
        Track::new(joint, Channel::Rotation(Curve::linear(times.clone(), values.collect())))
    };
    let heights = waves().map(|wave| raw.nodes[joints[0]].rest.translation + DVec3::Y * wave.abs() * 0.1);
    let rise = Track::new(joints[0], Channel::Translation(Curve::linear(times.clone(), heights.collect())));
    let clip = |name: &str, tracks| Clip { name: name.into(), duration: 1.0, tracks, ..Clip::default() };
    raw.clips = vec![clip("sway", joints.iter().map(turn).collect()), clip("hop", vec![rise])];
    raw
}

/// A folder that holds the animated lamp as `lamp.glb`.
pub fn with_lamp() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("lamp.glb", glb(animated("lamp")));
    scratch
}

/// Writes `FOLDER/lamp.gltf` and its `lamp.bin`, but not the texture that it looks for at `uri`.
pub fn write_textured_lamp(scratch: &Scratch, folder: &str, uri: &str) {
    let mut raw = animated("lamp");
    raw.images.push(Image { bytes: Some(PNG.into()), ..Image::default() });
    raw.materials[0].textures.insert(TextureSlot::BaseColour, Texture::default());
    for surface in &mut raw.meshes[0].surfaces {
        surface.uv_sets = vec![Attribute::per_vertex(vec![Vec2::ZERO; surface.positions.len()])];
    }
    let scene = Scene::new(raw, &mut Notes::default()).unwrap();
    let exported = rigline_gltf::write(&scene, Container::Json, "lamp").unwrap();
    let mut document: Value = serde_json::from_slice(&exported.bytes).unwrap();
    document["images"][0]["uri"] = uri.into();
    document["asset"]["generator"] = "an artist's tool".into();
    let buffer = exported.side_files.iter().find(|file| file.path == "lamp.bin").unwrap();
    scratch
        .write(format!("{folder}/lamp.gltf"), document.to_string())
        .write(format!("{folder}/lamp.bin"), &buffer.bytes);
}

/// Two million frames, which take far more memory to read than a test allows.
pub fn long_bvh() -> String {
    const FRAMES: usize = 2_000_000;
    let head = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n}\nMOTION";
    format!("{head}\nFrames: {FRAMES}\nFrame Time: 0.01\n{}", "1 2 3\n4 5 6\n".repeat(FRAMES / 2))
}

pub fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}
