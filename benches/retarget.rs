//! Times `rigline retarget` against `rigline convert` on the humanoid fixture, for clips of three lengths.

#![allow(clippy::print_stdout, reason = "the timings are the result")]

use std::{error::Error, fs, path::Path, process::Command, time::Instant};

use glam::{DQuat, DVec3};
use rigline_gltf::Container;
use rigline_scene::{Channel, Clip, Curve, NoSideFiles, Notes, Scene, Space, Track};

const RUNS: usize = 5;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let bytes = fs::read(format!("{}/fixtures/humanoid.glb", env!("CARGO_MANIFEST_DIR")))?;
    let scene = rigline_gltf::read(&bytes, &NoSideFiles)?.scene;
    fs::write(scratch.path().join("same.glb"), &bytes)?;
    fs::write(
        scratch.path().join("other.glb"),
        rigline_gltf::write(&larger(scene.clone())?, Container::Glb, "")?.bytes,
    )?;
    println!("frames   convert   exact            across bodies");
    for seconds in [10.0, 100.0, 1000.0] {
        let source = rigline_fbx::write(&swaying(scene.clone(), seconds)?, Space::y_up(0.01))?;
        fs::write(scratch.path().join("source.fbx"), source.bytes)?;
        let time = |line| fastest_seconds(scratch.path(), line);
        let convert = time("convert source.fbx out.glb")?;
        let [exact, across] =
            [time("retarget source.fbx same.glb -o out.glb")?, time("retarget source.fbx other.glb -o out.glb")?]
                .map(|seconds| format!("{seconds:.3} s ({:.2}x)", seconds / convert));
        println!("{:<9}{convert:.3} s   {exact}  {across}", seconds * Clip::DEFAULT_FRAME_RATE);
    }
    Ok(())
}

fn larger(scene: Scene) -> Result<Scene> {
    let mut raw = scene.into_raw();
    raw.nodes.iter_mut().filter(|node| node.parent.is_none()).for_each(|top| top.rest.scale = DVec3::splat(1.3));
    Ok(Scene::new(raw, &mut Notes::default())?)
}

/// With a clip in which every joint turns.
fn swaying(mut scene: Scene, seconds: f64) -> Result<Scene> {
    let mut clip = Clip { name: "sway".into(), duration: seconds, ..Clip::default() };
    let times = clip.frame_times();
    for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| node.is_joint) {
        let turn = |time: &f64| node.rest.rotation * DQuat::from_rotation_x((time * 5.0 + index as f64).sin() * 0.3);
        let curve = Curve::linear(times.clone(), times.iter().map(turn).collect());
        clip.tracks.push(Track::new(index, Channel::Rotation(curve)));
    }
    scene.set_clip(clip)?;
    Ok(scene)
}

fn fastest_seconds(folder: &Path, line: &str) -> Result<f64> {
    let mut fastest = f64::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        let run = Command::new(env!("CARGO_BIN_EXE_rigline")).args(line.split(' ')).current_dir(folder).output()?;
        fastest = fastest.min(start.elapsed().as_secs_f64());
        if !run.status.success() {
            return Err(String::from_utf8_lossy(&run.stderr).into());
        }
    }
    Ok(fastest)
}
