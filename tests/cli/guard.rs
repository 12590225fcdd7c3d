//! No command writes over what a person made.

use std::fs;

use crate::{
    rigs::{PNG, animated, glb, with_lamp, write_textured_lamp},
    scratch::{Scratch, fixture},
};

/// Each command that writes a file other than an asset, and that file.
const DOCUMENTS: [(&str, &str); 9] = [
    ("check lamp.glb --write-baseline known.json", "known.json"),
    ("check lamp.glb --junit check.xml", "check.xml"),
    ("run --junit run.xml", "run.xml"),
    ("run --write-baseline", "base.json"),
    ("report -o page.html", "page.html"),
    ("preview lamp.glb --size 16 --frames 1 -o a.png", "a.png"),
    ("preview lamp.glb --size 16 -o a.gif", "a.gif"),
    ("retarget lamp.glb lamp.glb --write-map map.yaml", "map.yaml"),
    ("man pages", "pages/rigline-run.1"),
];

#[test]
fn a_document_replaces_its_own_kind_and_anything_else_only_on_request() {
    let scratch = with_lamp();
    scratch.write("pipeline.yaml", "version: 1\nbaseline: base.json");
    for (command, file) in DOCUMENTS {
        scratch.write(file, "");
        // A project reads its baseline first, and refuses one that is none.
        if file == "base.json" {
            fs::remove_file(scratch.path(file)).unwrap();
        }
        let code = scratch.run(command).code;
        let written = scratch.read(file);
        assert!(!written.is_empty() && matches!(code, Some(0 | 1)), "{command}");
        // No longer the bytes that would be written, but still rigline's.
        scratch.write(file, [&written[..], b"\n"].concat());
        assert!(scratch.run(command).code == code && scratch.read(file) == written, "{command}");

        let name = file.rsplit('/').next().unwrap();
        assert_ne!(scratch.write(file, PNG).run(command).says(&[name]).code, Some(0), "{command}");
        assert_eq!(scratch.read(file), PNG, "{command}");
        if file == "base.json" {
            fs::remove_file(scratch.path(file)).unwrap();
        } else {
            scratch.run(command).says(&["--overwrite"]);
            assert!(
                scratch.run(&format!("{command} --overwrite")).code == code && scratch.read(file) == written,
                "{command}"
            );
        }
    }
}

#[test]
fn a_report_flag_that_swallows_an_asset_of_a_shell_pattern_leaves_it_whole() {
    let scratch = Scratch::new();
    scratch.write("art/bird.glb", fixture("bird")).write("art/fish.glb", fixture("fish"));
    for flag in ["--write-baseline", "--junit"] {
        let run = scratch.run(&format!("check {flag} art/bird.glb art/fish.glb")).exits(2);
        assert!(run.says(&["art/bird.glb", "did not write"]).stdout.is_empty());
        assert!(scratch.read("art/bird.glb") == fixture("bird"));
    }
    scratch.run("check art --write-baseline known.json").exits(0);
    scratch.run("check art --junit known.json").exits(2).says(&["as a JUnit report"]);
}

#[test]
fn a_joint_map_is_replaced_only_until_it_is_edited() {
    let scratch = with_lamp();
    scratch.write("fish.glb", glb(animated("fish"))).run("retarget fish.glb fish.glb --write-map map.yaml").exits(0);
    let of_fish = String::from_utf8(scratch.read("map.yaml")).unwrap();
    let command = "retarget lamp.glb lamp.glb --write-map map.yaml -o out.glb";
    for edited in [format!("{of_fish}# mine\n"), of_fish.replacen("  - {", "#  - {", 1)] {
        scratch.write("map.yaml", &edited).run(command).exits(1).says(&["map.yaml", "edited", "--overwrite"]);
        assert!(scratch.read("map.yaml") == edited.as_bytes() && !scratch.path("out.glb").exists());
    }
    scratch.write("map.yaml", of_fish.replace('\n', "\r\n")).run(command).exits(0);
    assert!(scratch.read("map.yaml") != of_fish.as_bytes());
}

#[test]
fn init_and_train_keep_what_is_there() {
    let scratch = with_lamp();
    scratch.write("pipeline.yaml", "mine").run("init").exits(2).says(&["there already", "--overwrite"]);
    scratch.write("model/config.json", "mine").run("train . -o model").exits(2).says(&["config.json", "--overwrite"]);
    assert_eq!([scratch.read("pipeline.yaml"), scratch.read("model/config.json")], [b"mine"; 2]);
    scratch.run("init --overwrite").exits(0).prints(&["for 1 asset"]);
}

#[test]
fn an_edited_export_of_a_tree_stays_and_so_does_an_edited_texture() {
    let (scratch, convert) = (Scratch::new(), "convert in out --to gltf");
    write_textured_lamp(&scratch, "in", "paint.png");
    scratch.write("in/paint.png", PNG).run(convert).exits(0);
    for file in scratch.files("out") {
        let (file, name) = (format!("out/{file}"), file.rsplit('/').next().unwrap());
        let written = scratch.read(&file);
        let edited = [&written[..], b" "].concat();
        scratch.write(&file, &edited).run(convert).exits(1).says(&[name, "edited since", "--overwrite"]);
        assert_eq!(scratch.read(&file), edited);
        scratch.run(&format!("{convert} --overwrite")).exits(0);
        assert!(scratch.read(&file) == written && scratch.files("out").len() == 3);
    }
}

#[test]
fn an_asset_that_the_user_names_is_replaced_and_gets_no_manifest() {
    let scratch = with_lamp();
    scratch.write("out/a.glb", "anything").run("convert lamp.glb out/a.glb").exits(0);
    assert_eq!(fs::read_dir(scratch.path("out")).unwrap().count(), 1);
}

#[test]
fn a_refused_clip_file_is_found_before_any_is_written() {
    let scratch = with_lamp();
    let split = "convert lamp.glb out/lamp.fbx --split-clips";
    scratch.write("out/lamp@hop.fbx", "precious").run(split).exits(1);
    assert_eq!(scratch.files("out"), ["lamp@hop.fbx"]);
    scratch.write("out/lamp@sway.fbx", "precious").run(split).exits(1).says(&["lamp@hop.fbx", "lamp@sway.fbx"]);
}

#[test]
fn a_clips_file_that_is_another_assets_output_fails_both_before_either_is_written() {
    let scratch = Scratch::new();
    scratch.write("in/a.glb", glb(animated("lamp"))).write("in/a@hop.glb", fixture("fish"));
    scratch.write("in/a@sway.glb", glb(animated("fish")));
    scratch.run("convert in out --to glb --split-clips").exits(1).says(&["a@hop.glb` collides", "2 failed"]);
    assert_eq!(scratch.files("out"), ["a@sway@hop.glb", "a@sway@sway.glb"]);
}

#[test]
fn a_new_file_in_a_tree_moves_no_others_output() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb in/a.fbx").exits(0);
    scratch.run("convert in out --to glb").exits(0);
    let before = scratch.read("out/a.glb");
    scratch.write("in/a.glb", fixture("fish")).run("convert in out --to glb").exits(0).says(&["a_glb.glb"]);
    assert!(scratch.files("out") == ["a.glb", "a_glb.glb"] && scratch.read("out/a.glb") == before);
}
