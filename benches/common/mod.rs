//! What the benchmarks of single commands share.

use std::{error::Error, fs, path::Path, process::Command, time::Instant};

use glam::DQuat;
use rigline_scene::{Channel, Clip, Curve, NoSideFiles, Scene, Track};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub fn fixture(name: &str) -> Result<Scene> {
    let bytes = fs::read(format!("{}/fixtures/{name}.glb", env!("CARGO_MANIFEST_DIR")))?;
    Ok(rigline_gltf::read(&bytes, &NoSideFiles)?.scene)
}

/// With a clip in which every joint turns.
pub fn swaying(mut scene: Scene, seconds: f64, rate: f64) -> Result<Scene> {
    let mut clip = Clip { name: "sway".into(), duration: seconds, frame_rate: Some(rate), ..Clip::default() };
    let times = clip.frame_times();
    for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| node.is_joint) {
        let turn = |time: &f64| node.rest.rotation * DQuat::from_rotation_x((time * 5.0 + index as f64).sin() * 0.3);
        let curve = Curve::linear(times.clone(), times.iter().map(turn).collect());
        clip.tracks.push(Track::new(index, Channel::Rotation(curve)));
    }
    scene.set_clip(clip)?;
    Ok(scene)
}

/// The median time of rigline with the arguments in `line`, under the program in `wrapper` if there is one. Each run
/// starts without the folder `out`.
pub fn seconds(folder: &Path, wrapper: &[&str], line: &str, runs: usize) -> Result<f64> {
    let words: Vec<&str> =
        [wrapper, &[env!("CARGO_BIN_EXE_rigline")]].concat().into_iter().chain(line.split(' ')).collect();
    let mut seconds = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        let run = Command::new(words[0]).args(&words[1..]).current_dir(folder).output()?;
        seconds.push(start.elapsed().as_secs_f64());
        if !run.status.success() {
            return Err(String::from_utf8_lossy(&run.stderr).into());
        }
        fs::remove_dir_all(folder.join("out"))?;
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[runs / 2])
}
