//! Times `rigline convert` on a tree of the fixtures, each with a long clip, from FBX to every kind of format.

#![allow(clippy::print_stdout, reason = "the timings are the result")]

mod common;

use std::fs;

use common::{Result, fixture, seconds, swaying};
use rigline_scene::Space;

const COPIES: usize = 12;
const RUNS: usize = 5;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let tree = scratch.path().join("in");
    fs::create_dir(&tree)?;
    for name in ["humanoid", "quadruped", "bird", "fish", "snake", "insect", "lamp"] {
        let bytes = rigline_fbx::write(&swaying(fixture(name)?, 10.0, 30.0)?, Space::y_up(0.01))?.bytes;
        (0..COPIES).try_for_each(|copy| fs::write(tree.join(format!("{name}{copy}.fbx")), &bytes))?;
    }
    for format in ["glb", "fbx", "usdc", "bvh"] {
        let time = |flags| seconds(scratch.path(), &[], &format!("convert in out --to {format}{flags}"), RUNS);
        println!("fbx to {format:<4}  {:.3} s, or {:.3} s with --no-verify", time("")?, time(" --no-verify")?);
    }
    Ok(())
}
