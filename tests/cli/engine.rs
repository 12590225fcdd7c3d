//! The options that game engines need.

use rigline_scene::Scene;
use serde_json::Value;

use crate::{
    rigs::{animated, glb, read_glb, with_lamp},
    scratch::Scratch,
};

/// Converts the animated snake, and checks the stated cost against what `diff` finds.
fn convert_snake(options: &str) -> (Scene, f64) {
    let scratch = Scratch::new();
    let run = scratch.write("in.glb", glb(animated("snake"))).run(&format!("convert in.glb out.glb --json {options}"));
    let millimetres = |gap: &Value| gap["mm"].as_f64().unwrap();
    let cost = millimetres(&run.exits(0).json()["assets"][0]["costs"][0]);
    let found = millimetres(&scratch.run("diff in.glb out.glb --json").json()["joint"]);
    assert!(cost > 0.01 && found <= cost + 1e-3, "{options} states {cost} mm, and diff finds {found} mm");
    (read_glb(&scratch.read("out.glb")), cost)
}

fn clip_names(scratch: &Scratch, file: &str) -> Vec<String> {
    read_glb(&scratch.read(file)).clips.iter().map(|clip| clip.name.clone()).collect()
}

#[test]
fn fps_rekeys_a_clip_and_keeps_its_length() {
    let (scene, _) = convert_snake("--fps 12");
    assert!(scene.clips.iter().all(|clip| clip.duration == 1.0 && clip.tracks[0].channel.times().len() == 13));
}

#[test]
fn key_reduction_stays_within_its_error() {
    let (scene, cost) = convert_snake("--reduce-keys 20");
    assert!(cost <= 20.0 && scene.clips[1].tracks[0].channel.times().len() < 15);
}

#[test]
fn influences_are_limited_and_still_sum_to_1() {
    let (scene, _) = convert_snake("--max-influences 1");
    let mut vertices = scene.meshes[0].surfaces.iter().flat_map(|surface| surface.influences.iter());
    assert!(vertices.all(|influences| influences.len() == 1 && influences[0].weight == 1.0));
}

#[test]
fn clips_are_chosen_and_renamed() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb out.glb --clip s* --rename-clip sway=Idle").exits(0);
    assert_eq!(clip_names(&scratch, "out.glb"), ["Idle"]);
    scratch.run("convert lamp.glb no.glb --clip swya").exits(1).says(&["`swya`", "`sway`, `hop`"]);
    scratch.run("convert lamp.glb no.glb --rename-clip sway=hop").exits(1).says(&["two clips"]);
    scratch.run("convert . tree --to glb --clip hop --clip run").exits(0).says(&["no clip matches `run`"]);
    assert_eq!(clip_names(&scratch, "tree/lamp.glb"), ["hop"]);
}

#[test]
fn each_clip_gets_a_safely_named_file_of_its_own() {
    let mut raw = animated("lamp");
    (raw.clips[0].name, raw.clips[1].name) = ("../Rig|Hop".into(), "../rig:hop".into());
    let scratch = Scratch::new();
    scratch.write("lamp.glb", glb(raw)).run("convert lamp.glb out/lamp.glb --split-clips").exits(0);
    assert_eq!(scratch.files("out"), ["lamp@___Rig_Hop.glb", "lamp@___rig_hop_1.glb"]);
    assert_eq!(clip_names(&scratch, "out/lamp@___rig_hop_1.glb"), ["../rig:hop"]);
}

#[test]
fn a_clips_file_does_not_replace_someone_elses() {
    let scratch = with_lamp();
    scratch
        .write("lamp@sway.fbx", "precious")
        .run("convert lamp.glb lamp.fbx --split-clips")
        .exits(1)
        .says(&["--overwrite"]);
    assert_eq!(scratch.read("lamp@sway.fbx"), b"precious");
}

#[test]
fn animation_only_keeps_the_joints_and_clips() {
    let scratch = with_lamp();
    for extension in ["glb", "fbx", "usdc"] {
        scratch.run(&format!("convert lamp.glb out.{extension} --animation-only")).exits(0);
        let report = scratch.run(&format!("diff lamp.glb out.{extension} --json")).exits(1).json();
        assert_eq!(report["mismatches"], serde_json::json!(["the meshes are missing"]));
        assert!(report["joint"]["mm"].as_f64().unwrap() < 0.01);
        assert_eq!(scratch.run(&format!("inspect out.{extension} --json")).json()["assets"][0]["joints"], 5);
    }
}

#[test]
fn every_command_that_writes_an_asset_takes_the_same_options() {
    let scratch = with_lamp();
    scratch.write("man.glb", glb(animated("humanoid"))).write("bare.glb", crate::scratch::fixture("lamp"));
    for (command, choice) in [
        ("generate lamp.glb walks --seconds 1 --raw", "--clip generated --rename-clip generated=go"),
        ("retarget lamp.glb bare.glb", "--clip hop --rename-clip hop=go"),
        ("fix lamp.glb --smooth --clip hop", "--write-clip hop --rename-clip hop=go"),
        ("rename man.glb unreal", "--clip HOP --rename-clip hop=go"),
    ] {
        let name = command.split(' ').next().unwrap();
        let options = format!("{choice} --split-clips --fps 12 --animation-only");
        let file = format!("{name}/a@go.glb");
        scratch.run(&format!("{command} -o {name}/a.glb {options}")).exits(0).prints(&["a@go.glb", "--fps costs"]);
        let scene = read_glb(&scratch.read(&file));
        assert_eq!(scratch.files(name), ["a@go.glb"]);
        assert!(scene.meshes.is_empty() && scene.clips[0].name == "go", "{command}");
        assert!(scene.clips[0].tracks.iter().any(|track| track.channel.times().len() == 13), "{command}");
        scratch.run(&format!("{command} -o no.glb --to-up z")).exits(2).says(&["glTF is always"]);
    }
}
