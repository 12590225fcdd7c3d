//! A worker that dies or runs away fails one asset.

#![cfg(unix)]

use std::process::Command;

use crate::{
    rigs::long_bvh,
    scratch::{RIGLINE, Scratch, fixture},
};

const SMALL: &str = r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "empty"}]}"#;

/// The system kills a process that writes past the shell's limit on file size, here in the middle of an export.
#[test]
fn a_killed_worker_fails_its_asset_and_leaves_no_part_of_it() {
    let scratch = Scratch::new();
    scratch.write("in/a.gltf", SMALL).write("in/b.glb", fixture("humanoid")).write("in/c.gltf", SMALL);
    let limited = |line: &str| {
        let script = format!("ulimit -c 0; ulimit -f 8; exec \"$0\" {line}");
        scratch.run_command(Command::new("sh").args(["-c", &script, RIGLINE]))
    };
    limited("convert in out --to glb --jobs 1").exits(1).says(&["b.glb", "died", "signal", "2 assets converted"]);
    limited("convert in/b.glb out/b.glb").exits(1).says(&["b.glb", "died"]);
    assert_eq!(scratch.files("out"), ["a.glb", "c.glb"]);
}

#[test]
fn a_parser_past_its_limits_is_stopped() {
    let scratch = Scratch::new();
    scratch.write("long.bvh", long_bvh());
    scratch.write("small.gltf", SMALL);
    let limited =
        |line: &str, limit, most| scratch.run_command(Command::new(RIGLINE).args(line.split(' ')).env(limit, most));
    limited("convert long.bvh out.glb", "RIGLINE_MAX_READ_SECONDS", "0").exits(1).says(&["long.bvh", "more than 0 s"]);
    let run = limited("diff small.gltf long.bvh", "RIGLINE_MAX_READ_MB", "16");
    run.exits(1).says(&["long.bvh: reading it took more than 16 MB", "RIGLINE_MAX_READ_MB"]);
    assert_eq!(scratch.files(""), ["long.bvh", "small.gltf"]);
}
