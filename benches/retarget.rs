//! Times `rigline retarget` against `rigline convert` on the humanoid fixture, for clips of three lengths.

#![allow(clippy::print_stdout, reason = "the timings are the result")]

mod common;

use std::fs;

use common::{Result, fixture, seconds, swaying};
use glam::DVec3;
use rigline_gltf::Container;
use rigline_scene::{Notes, Scene, Space};

const RUNS: usize = 5;
const RATE: f64 = 30.0;

fn main() -> Result<()> {
    let (scratch, scene) = (tempfile::tempdir()?, fixture("humanoid")?);
    for (name, target) in [("same.glb", scene.clone()), ("other.glb", larger(scene.clone())?)] {
        fs::write(scratch.path().join(name), rigline_gltf::write(&target, Container::Glb, "")?.bytes)?;
    }
    println!("frames   convert   exact            across bodies");
    for length in [10.0, 100.0, 1000.0] {
        let source = rigline_fbx::write(&swaying(scene.clone(), length, RATE)?, Space::y_up(0.01))?;
        fs::write(scratch.path().join("source.fbx"), source.bytes)?;
        let time = |line: &str| seconds(scratch.path(), &[], line, RUNS);
        let convert = time("convert source.fbx out/a.glb")?;
        let onto = |target| {
            let seconds = time(&format!("retarget source.fbx {target} -o out/a.glb"));
            seconds.map(|seconds| format!("{seconds:.3} s ({:.2}x)", seconds / convert))
        };
        println!("{:<9}{convert:.3} s   {}  {}", length * RATE, onto("same.glb")?, onto("other.glb")?);
    }
    Ok(())
}

fn larger(scene: Scene) -> Result<Scene> {
    let mut raw = scene.into_raw();
    raw.nodes.iter_mut().filter(|node| node.parent.is_none()).for_each(|top| top.rest.scale = DVec3::splat(1.3));
    Ok(Scene::new(raw, &mut Notes::default())?)
}
