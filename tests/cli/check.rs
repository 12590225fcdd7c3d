//! `rigline check`, and its reports.

use glam::DQuat;
use rigline_scene::Channel;
use serde_json::json;

use crate::{
    rigs::{animated, glb},
    scratch::{Scratch, fixture},
};

/// The lamp, whose clip `sway` has one key of its third joint turned by `degrees`. Also that joint's name.
pub fn popping_lamp(degrees: f64) -> (Vec<u8>, String) {
    let mut raw = animated("lamp");
    let track = &mut raw.clips[0].tracks[2];
    let Channel::Rotation(curve) = &mut track.channel else { panic!("`sway` only turns") };
    curve.values[15] *= DQuat::from_rotation_z(degrees.to_radians());
    let joint = raw.nodes[track.node].name.clone();
    (glb(raw), joint)
}

#[test]
fn the_sample_rigs_have_no_finding() {
    let run = Scratch::new().run_args(["check", "--json", concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures")]).exits(0);
    assert_eq!((&run.json()["files"], &run.json()["findings"]), (&json!(10), &json!([])));
}

#[test]
fn an_error_fails_the_check_and_names_its_place() {
    let (scratch, (lamp, joint)) = (Scratch::new(), popping_lamp(40.0));
    scratch.write("art/lamp.glb", lamp);
    let mut findings = scratch.run("check ./art art/lamp.glb --json").exits(1).json()["findings"].take();
    assert!((findings[0]["value"].take().as_f64().unwrap() - 40.0).abs() < 1.0);
    assert!(findings[0]["message"].take().as_str().unwrap().contains("rigline fix --smooth"));
    let expected = json!([{
        "file": "art/lamp.glb", "clip": "sway", "rule": "pop", "severity": "error", "joint": joint,
        "frames": [15, 15], "value": null, "message": null,
    }]);
    assert_eq!(findings, expected);
    scratch.run("check art").exits(1).prints(&["error: art/lamp.glb: clip `sway`", "1 file, 2 clips: 1 error, 0 warn"]);
}

#[test]
fn a_warning_passes() {
    Scratch::new()
        .write("lamp.glb", popping_lamp(20.0).0)
        .run("check lamp.glb")
        .exits(0)
        .prints(&["warning: lamp.glb"]);
}

#[test]
fn a_bad_file_fails_alone_and_an_empty_folder_is_refused() {
    let scratch = Scratch::new();
    scratch.write("art/a.glb", "junk").write("art/b.glb", fixture("lamp")).write("none/notes.txt", "");
    let report = scratch.run("check art --json").exits(1).says(&["art/a.glb"]).json();
    assert_eq!((&report["files"], &report["errors"][0]["file"]), (&json!(2), &json!("art/a.glb")));
    scratch.run("check none").exits(2).says(&["holds no asset"]);
    scratch.run("check gone.glb").exits(1).says(&["gone.glb"]);
}

#[test]
fn a_baseline_excuses_old_faults_but_not_new_or_worse_ones() {
    let scratch = Scratch::new();
    scratch.write("art/old.glb", popping_lamp(40.0).0).write("art/junk.glb", "junk");
    scratch.run("check art --write-baseline known.json").exits(0).prints(&["2 more in the baseline"]);
    scratch.run("check ./art --baseline known.json").exits(0);

    scratch.write("art/new.glb", popping_lamp(40.0).0);
    let report = scratch.run("check art --baseline known.json --json").exits(1).json();
    assert_eq!((&report["findings"][0]["file"], &report["known"]), (&json!("art/new.glb"), &json!(2)));
    scratch.write("art/old.glb", popping_lamp(70.0).0).run("check art/old.glb --baseline known.json").exits(1);

    scratch.write("known.json", "<<<<<<< HEAD\n").run("check art --baseline known.json").exits(2).says(&["conflict"]);
    scratch.write("known.json", r#"{"version": 2}"#).run("check art --baseline known.json").exits(2).says(&["newer"]);
}

#[test]
fn names_stay_text_in_junit_and_github_reports() {
    let (scratch, mut raw) = (Scratch::new(), crate::rigs::read_glb(&popping_lamp(40.0).0).into_raw());
    raw.clips[0].name = "<a>\n::error::100%\u{1b}".into();
    scratch.write("a,b&c.glb", glb(raw)).write("fine.glb", fixture("lamp")).write("junk.glb", "junk");
    let run = scratch.run("check . --github --junit out/report.xml").exits(1);
    assert_eq!(run.stdout.lines().filter(|line| line.starts_with("::")).count(), 2);
    run.prints(&["::error file=a%2Cb&c.glb,title=rigline pop::", "<a>%0A::error::100%25\\u{1b}"]);

    let xml = String::from_utf8(scratch.read("out/report.xml")).unwrap();
    for part in [
        r#"tests="3" skipped="0" failures="1" errors="1""#,
        r#"name="a,b&amp;c.glb""#,
        r"&lt;a&gt;\n::error::100%\u{1b}",
    ] {
        assert!(xml.contains(part), "{part} is not in {xml}");
    }
}

#[test]
fn a_configuration_sets_severities_and_limits_by_glob() {
    let scratch = Scratch::new();
    let config = "version: 1\nassets: {root: art}\nchecks:\n- rules: {pop: {severity: warning}}\n\
                  - {assets: ['raw/**'], rules: {pop: {limit: 60}}}\n";
    scratch.write("game/pipeline.yaml", config);
    scratch.write("game/art/hero.glb", popping_lamp(40.0).0).write("game/art/raw/take.glb", popping_lamp(40.0).0);
    for tree in ["game", "./game/art/", "game/art/raw/.."] {
        scratch.run(&format!("check {tree} --config game/pipeline.yaml")).exits(0).prints(&["hero.glb", "1 warning"]);
    }
    scratch.write("game/pipeline.yaml", config.replace("pop: {limit", "pops: {limit"));
    scratch.run("check game --config game/pipeline.yaml").exits(2).says(&["line 5", "did you mean `pop`"]);
}

#[test]
fn check_and_fix_read_the_anatomy_file() {
    let scratch = Scratch::new();
    scratch
        .write("lamp.glb", glb(animated("lamp")))
        .write("lamp.glb.anatomy.yaml", "version: 1\nroles: { tial: tail }");
    for command in ["check lamp.glb", "fix lamp.glb -o fixed.glb"] {
        let run = scratch.run(command).says(&["lamp.glb.anatomy.yaml", "tial"]);
        assert_ne!(run.code, Some(0));
    }
}

#[test]
fn a_skeleton_past_the_limit_is_named_and_not_worked_on() {
    let joints = "JOINT b { OFFSET 0 1 0 }\n".repeat(4000);
    let motion = "MOTION\nFrames: 2\nFrame Time: 0.1\n0\n9\n";
    let scratch = Scratch::new();
    scratch
        .write("crowd.bvh", format!("HIERARCHY\nROOT a {{ OFFSET 0 0 0\nCHANNELS 1 Zrotation\n{joints}}}\n{motion}"));
    scratch.run("check crowd.bvh").exits(0).prints(&["4001 joints", "cannot be checked"]);
    for command in ["fix crowd.bvh", "generate crowd.bvh walks", "rename crowd.bvh unreal"] {
        scratch.run(&format!("{command} -o out.glb")).exits(1).says(&["crowd.bvh", "more than 4000 joints"]);
    }
}
