//! What an export may and may not replace.

use std::{io, process::Command};

use crate::{
    rigs::{animated, glb, with_lamp},
    scratch::RIGLINE,
};

#[test]
fn a_source_is_never_written_over() {
    let scratch = with_lamp();
    let before = scratch.read("lamp.glb");
    scratch.run("convert lamp.glb ./lamp.glb --fps 5 --overwrite").exits(2).says(&["source asset"]);
    assert!(scratch.read("lamp.glb") == before);
}

#[test]
fn a_side_file_makes_way_for_someone_elses() {
    let scratch = with_lamp();
    scratch.write("out/lamp.bin", "precious").run("convert lamp.glb out/lamp.gltf").exits(0);
    assert_eq!(scratch.read("out/lamp.bin"), b"precious");
    assert_eq!(scratch.files("out"), ["lamp.bin", "lamp.gltf", "lamp_2.bin"]);
    scratch.run("diff lamp.glb out/lamp.gltf").exits(0);
}

#[test]
fn an_export_replaces_its_own_earlier_side_files() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb out/a.gltf").exits(0);
    scratch.write("fish.glb", glb(animated("fish"))).run("convert fish.glb out/a.gltf").exits(0);
    assert_eq!(scratch.files("out"), ["a.bin", "a.gltf"]);
    scratch.run("diff fish.glb out/a.gltf").exits(0);
}

#[test]
fn an_output_that_cannot_be_written_leaves_no_side_file() {
    let scratch = with_lamp();
    scratch.write("out/a.gltf/inside", "").run("convert lamp.glb out/a.gltf").exits(1).says(&["a.gltf", "folder"]);
    assert_eq!(scratch.files("out"), ["a.gltf/inside"]);
}

#[cfg(unix)]
#[test]
fn outputs_have_the_permissions_of_any_new_file() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb out.fbx").exits(0);
    let [ordinary, output] = ["lamp.glb", "out.fbx"].map(|name| scratch.path(name).metadata().unwrap().permissions());
    assert_eq!(output, ordinary);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let run = with_lamp().run_command(Command::new(RIGLINE).args(["inspect", "lamp.glb"]).stdout(writer)).exits(0);
    assert_eq!(run.stderr, "");
}

#[test]
fn a_layer_or_buffer_of_the_source_is_never_written_over() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb a.gltf").exits(0);
    scratch.write("copy.gltf", scratch.read("a.gltf")).run("convert copy.gltf a.gltf --fps 5").exits(0);
    scratch.run("diff lamp.glb copy.gltf").exits(0);

    let layer = "#usda 1.0\ndef Xform \"prop\" {\n}\n";
    scratch.write("layer.usda", layer).write("shot.usda", "#usda 1.0\n(\n    subLayers = [@./layer.usda@]\n)\n");
    scratch.run("convert shot.usda layer.usda").exits(2).says(&["layer.usda", "source asset"]);
    assert_eq!(scratch.read("layer.usda"), layer.as_bytes());
}
