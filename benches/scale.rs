//! Converts a 500 MB character, a rig of 2,000 joints and an hour of motion, each also at a quarter of that size.
//!
//! `cargo bench --bench scale -- joints` runs one of them. GNU time measures the memory of the largest process.

#![allow(clippy::print_stdout, reason = "the timings are the result")]

mod common;

use std::{env, fs};

use common::{Result, fixture, seconds, swaying};
use glam::{DAffine3, DVec3, Vec3};
use rigline_gltf::Container;
use rigline_scene::{Node, Notes, RawScene, Scene, Space, Transform};

type Make = fn(f64) -> Result<Vec<u8>>;

/// A name, the file, and what makes it at a share of its whole size.
const CASES: [(&str, &str, Make); 3] =
    [("mesh", "in.glb", mesh), ("joints", "in.glb", joints), ("motion", "in.bvh", motion)];

fn main() -> Result<()> {
    let named: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let scratch = tempfile::tempdir()?;
    for (name, file, make) in CASES.iter().filter(|case| named.is_empty() || named.iter().any(|name| name == case.0)) {
        for share in [0.25, 1.0] {
            fs::write(scratch.path().join(file), make(share)?)?;
            let size = fs::metadata(scratch.path().join(file))?.len() as f64 / 1e6;
            println!("{name}, {size:.1} MB");
            let vrm = if *name == "motion" { "vrma" } else { "vrm" };
            for format in ["glb", "gltf", "fbx", "usdc", "usda", "usdz", "bvh", vrm] {
                let line = format!("convert {file} out/a.{format}");
                let seconds = seconds(scratch.path(), &["time", "--format=%M", "--output=peak"], &line, 1)?;
                let kilobytes: f64 = fs::read_to_string(scratch.path().join("peak"))?.trim().parse()?;
                let peak = kilobytes * 1024.0 / 1e6;
                println!("  to {format:<4} {seconds:5.1} s {peak:5.0} MB, {:.1} times the file", peak / size);
            }
        }
    }
    Ok(())
}

/// The humanoid, with thousands of skinned copies of its mesh side by side.
fn mesh(share: f64) -> Result<Vec<u8>> {
    let mut raw = fixture("humanoid")?.into_raw();
    let mesh_bytes = glb(raw.clone())?.len() - glb(RawScene { meshes: vec![Default::default()], ..raw.clone() })?.len();
    let copies = (share * 500e6) as usize / mesh_bytes;
    for surface in &mut raw.meshes[0].surfaces {
        let one = surface.clone();
        for copy in 1..copies {
            let (first, shift) =
                (surface.positions.len() as u32, Vec3::new((copy % 64) as f32, 0.0, (copy / 64) as f32));
            surface.positions.extend(one.positions.iter().map(|position| *position + shift * 0.03));
            surface.corners.extend(one.corners.iter().map(|corner| first + corner));
            one.influences.iter().for_each(|influences| surface.influences.push(influences.iter().copied()));
            surface.normals.iter_mut().zip(&one.normals).for_each(|(all, own)| all.values.extend(&own.values));
        }
    }
    glb(raw)
}

/// The humanoid, with chains of 20 joints that hang from its own and are part of its skin.
fn joints(share: f64) -> Result<Vec<u8>> {
    let mut raw = fixture("humanoid")?.into_raw();
    let own = raw.skins[0].joints.clone();
    for extra in 0..(share * 2000.0) as usize - own.len() {
        let parent = if extra % 20 == 0 { own[extra / 20 % own.len()] } else { raw.nodes.len() - 1 };
        let rest = Transform::from_translation(DVec3::new((extra as f64).sin(), 1.0, (extra as f64).cos()) * 0.01);
        raw.skins[0].joints.push(raw.nodes.len());
        raw.skins[0].inverse_binds.push(DAffine3::IDENTITY);
        raw.nodes.push(Node { name: format!("strand{extra}"), parent: Some(parent), rest, ..Node::default() });
    }
    glb(raw)
}

/// The humanoid's skeleton, at 120 frames a second.
fn motion(share: f64) -> Result<Vec<u8>> {
    let scene = swaying(fixture("humanoid")?, share * 3600.0, 120.0)?;
    Ok(rigline_bvh::write(&rigline_bvh::holdable(&scene)?.scene, Space::y_up(0.01))?.bytes)
}

/// With a clip of 10 s.
fn glb(raw: RawScene) -> Result<Vec<u8>> {
    let scene = swaying(Scene::new(raw, &mut Notes::default())?, 10.0, 30.0)?;
    Ok(rigline_gltf::write(&scene, Container::Glb, "")?.bytes)
}
