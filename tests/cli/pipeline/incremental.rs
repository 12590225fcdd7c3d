use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use super::*;
use crate::rigs::{PNG, write_textured_lamp};

const IDLE: &str = "read 0 assets, made 0 takes, wrote 0 files";

#[test]
fn a_conversion_in_a_run_is_that_of_convert() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    scratch.run("run").exits(0);
    scratch.run("convert art/lamp.glb direct.glb").exits(0);
    assert!(scratch.read("out/lamp.glb") == scratch.read("direct.glb"));
}

#[test]
fn only_what_changed_is_done_again_and_a_dry_run_says_why() {
    let scratch = Scratch::new();
    write_textured_lamp(&scratch, "art", "paint.png");
    scratch.write("art/arm.bvh", arm(0)).configure(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    scratch.run("run --dry-run").exits(0).prints(&["read arm.bvh: it is new"]);
    assert!(!scratch.path(".rigline").exists());
    scratch.run("run");

    let redoes = |reason: &str, work: &str| {
        scratch.run("run --dry-run").exits(0).prints(&[reason]);
        scratch.run("run").exits(0).prints(&[work]);
        scratch.run("run").exits(0).prints(&[IDLE]);
    };
    scratch.write("art/paint.png", PNG);
    redoes("read lamp.gltf: a side file changed", "read 1 asset, made 2 takes, wrote 1 file");
    scratch.write("art/arm.bvh", arm(0));
    redoes("nothing to do", IDLE);
    scratch.write("art/arm.bvh", arm(1));
    redoes("read arm.bvh: the asset changed", "read 1 asset, made 1 take, wrote 1 file");
    scratch.write("art/arm.bvh.anatomy.yaml", "version: 1\nforward: -z");
    redoes("read arm.bvh: a side file changed", "read 1 asset");
    fs::remove_file(scratch.path("out/arm.glb")).unwrap();
    redoes("export arm.bvh: its export was changed or removed", "read 0 assets, made 0 takes, wrote 1 file");
    scratch.configure(&[
        AUTOMATIC,
        CONVERT,
        LENIENT,
        "exports: [{ path: 'out/{asset}.bvh', assets: arm.bvh, fps: 24 }]",
    ]);
    redoes("export arm.bvh: its settings changed", "made 0 takes, wrote 1 file");
    assert_eq!(scratch.files("out"), ["arm.bvh"]);
}

#[test]
fn a_bad_asset_fails_alone_and_is_tried_again() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    write_textured_lamp(&scratch, "art/b", "data:image/png;base64,iVBORw0KGgo=");
    let buffer = scratch.read("art/b/lamp.bin");
    fs::remove_file(scratch.path("art/b/lamp.bin")).unwrap();
    scratch.write("art/cut.glb", &fixture("lamp")[..999]);
    scratch.run("run").exits(1).says(&["art/cut.glb", "truncated", "lamp.bin"]);
    assert_eq!(scratch.files("out"), ["lamp.glb"]);
    scratch.write("art/b/lamp.bin", buffer).run("run").exits(1);
    assert_eq!(scratch.files("out"), ["b/lamp.glb", "lamp.glb"]);
}

#[test]
fn damaged_state_is_made_again() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    scratch.run("run").exits(0);
    let exports = scratch.exports();
    let database = scratch.files(".cache").into_iter().find(|name| name.ends_with("state.db")).unwrap();
    scratch.write(format!(".cache/{database}"), "not a database ".repeat(99));
    scratch.run("run").exits(0).says(&["state.db", "damaged"]).prints(&[IDLE]);
    for name in scratch.files(".rigline").into_iter().filter(|name| name.ends_with(".json")) {
        scratch.write(format!(".rigline/{name}"), "{");
    }
    scratch.run("run").exits(0).prints(&["read 1 asset, made 2 takes"]);
    assert!(scratch.exports() == exports);
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    scratch.write(".rigline", "").run("run").exits(1).says(&[".rigline", "cannot write"]);
    fs::remove_file(scratch.path(".rigline")).unwrap();
    scratch.write("out", "").run("run").exits(1).says(&["out/lamp.glb", "cannot write"]);
    fs::remove_file(scratch.path("out")).unwrap();
    scratch.run("run").exits(0).prints(&["made 0 takes, wrote 1 file"]);
}

#[test]
fn gc_removes_only_what_nothing_needs() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    scratch.write("art/arm.bvh", arm(0)).run("run").exits(0);
    scratch.write("art/arm.bvh", arm(1)).run("run").exits(0);
    assert_eq!(scratch.run("gc --dry-run --json").exits(0).json()["takes"], 1);
    scratch.run("gc").exits(0).prints(&["removed 1 take"]);
    assert_eq!(scratch.files(".rigline/takes").len(), 3);
    scratch.run("run").exits(0).prints(&[IDLE]);
}

#[test]
fn watching_follows_the_tree() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    let mut child = scratch.command("run --watch").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("1 asset,")));
    scratch.write("arm.bvh", arm(0));
    fs::rename(scratch.path("arm.bvh"), scratch.path("art/arm.bvh")).unwrap();
    assert!(lines.any(|line| line.starts_with("2 assets,")));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(scratch.files("out"), ["arm.glb", "lamp.glb"]);
}
