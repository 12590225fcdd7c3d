//! Times `rigline convert` on a tree of the fixtures, each with a long clip, from FBX to every kind of format.

#![allow(clippy::print_stdout, reason = "the timings are the result")]

use std::{error::Error, fs, path::Path, process::Command, time::Instant};

use glam::DQuat;
use rigline_scene::{Channel, Clip, Curve, NoSideFiles, Space, Track};

const COPIES: usize = 12;
const RUNS: usize = 5;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (tree, out) = (scratch.path().join("in"), scratch.path().join("out"));
    fs::create_dir(&tree)?;
    for name in ["humanoid", "quadruped", "bird", "fish", "snake", "insect", "lamp"] {
        let bytes = animated_fbx(name)?;
        (0..COPIES).try_for_each(|copy| fs::write(tree.join(format!("{name}{copy}.fbx")), &bytes))?;
    }
    for format in ["glb", "fbx", "usdc", "bvh"] {
        let proved = median_seconds(&tree, &out, &["--to", format])?;
        let unproved = median_seconds(&tree, &out, &["--to", format, "--no-verify"])?;
        println!("fbx to {format:<4}  {proved:.3} s, or {unproved:.3} s with --no-verify");
    }
    Ok(())
}

/// A fixture whose every joint turns for 10 s.
fn animated_fbx(name: &str) -> Result<Vec<u8>> {
    let bytes = fs::read(format!("{}/fixtures/{name}.glb", env!("CARGO_MANIFEST_DIR")))?;
    let mut scene = rigline_gltf::read(&bytes, &NoSideFiles)?.scene;
    let mut clip = Clip { name: "sway".into(), duration: 10.0, ..Clip::default() };
    let times = clip.frame_times();
    for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| node.is_joint) {
        let turn = |time: &f64| node.rest.rotation * DQuat::from_rotation_x((time * 5.0 + index as f64).sin() * 0.3);
        let curve = Curve::linear(times.clone(), times.iter().map(turn).collect());
        clip.tracks.push(Track::new(index, Channel::Rotation(curve)));
    }
    scene.set_clip(clip)?;
    Ok(rigline_fbx::write(&scene, Space::y_up(0.01))?.bytes)
}

fn median_seconds(tree: &Path, out: &Path, options: &[&str]) -> Result<f64> {
    let mut seconds = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let run =
            Command::new(env!("CARGO_BIN_EXE_rigline")).arg("convert").args([tree, out]).args(options).output()?;
        seconds.push(start.elapsed().as_secs_f64());
        if !run.status.success() {
            return Err(String::from_utf8_lossy(&run.stderr).into());
        }
        fs::remove_dir_all(out)?;
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[RUNS / 2])
}
