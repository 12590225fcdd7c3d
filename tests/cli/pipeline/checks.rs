use glam::DVec3;
use rigline_scene::Channel;

use super::*;

/// Every rule but one is lenient, and `hop` breaks that one: it plays 5 cm under the floor.
fn with_sunken_clip(more: &[&str]) -> Scratch {
    let checks = LENIENT.replace("}]", "}, { assets: '*.glb', rules: { ground_penetration: { severity: error } } }]");
    let mut raw = animated("lamp");
    raw.clips.remove(0);
    if let Channel::Translation(curve) = &mut raw.clips[0].tracks[0].channel {
        curve.values.iter_mut().for_each(|value| *value = *value * DVec3::new(1.0, 0.01, 1.0) - DVec3::Y * 0.05);
    }
    let scratch = Scratch::new();
    scratch.write("art/<a&b>.glb", glb(raw)).configure(&[&[AUTOMATIC, &checks, TO_GLB], more].concat());
    scratch
}

#[test]
fn an_error_holds_its_clip_back_and_is_in_every_report() {
    let scratch = with_sunken_clip(&[CONVERT]);
    let report = scratch.run("run --json --junit junit.xml").exits(1).json();
    let findings = report["findings"].as_array().unwrap();
    let error = findings.iter().find(|finding| finding["severity"] == "error").unwrap();
    assert_eq!([&error["file"], &error["clip"], &error["rule"]], ["art/<a&b>.glb", "hop", "ground_penetration"]);
    assert!(String::from_utf8(scratch.read("junit.xml")).unwrap().contains(r#"name="art/&lt;a&amp;b&gt;.glb""#));
    scratch.run("run --github").exits(1).prints(&["::error file=art/<a&b>.glb"]);
    assert!(scratch.exports().is_empty());
    scratch.run("status").exits(0).prints(&["to review", "its best take has 1 check error"]);

    scratch.run("approve * hop").exits(0).says(&["approved in spite of clip `hop`", "[ground_penetration]"]);
    scratch.run("run").exits(0).prints(&["wrote 1 file"]);
}

#[test]
fn a_take_that_does_not_show_its_prompt_waits_for_a_person() {
    let (scratch, mut raw) = (Scratch::new(), animated("lamp"));
    raw.clips[0].properties.insert("rigline".into(), serde_json::json!({ "off_prompt": true }));
    let checks = LENIENT.replace(", off_prompt: { severity: info }", "");
    scratch.write("art/lamp.glb", glb(raw)).configure(&[AUTOMATIC, CONVERT, &checks, TO_GLB]);
    scratch.run("run").exits(0).prints(&["[off_prompt]", "exported without `sway` (to review)"]);
    assert_eq!(scratch.clips("out/lamp.glb"), ["hop"]);
    scratch.run("status").exits(0).prints(&["may not show its prompt"]);
    scratch.run("run --require-approved").exits(1).says(&["`sway` has no approved take"]);

    scratch.configure(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]).run("run --require-approved").exits(0);
    assert_eq!(scratch.clips("out/lamp.glb"), ["sway", "hop"]);
}

#[test]
fn a_baseline_lets_known_faults_through_but_not_new_ones() {
    let scratch = with_sunken_clip(&[CONVERT, "baseline: known.json"]);
    scratch.run("run --write-baseline").exits(0).prints(&["wrote 1 file", "known fault"]);
    scratch.forget().write("art/new.glb", scratch.read("art/<a&b>.glb")).run("run").exits(1).prints(&["art/new.glb"]);
    assert_eq!(scratch.files("out"), ["<a&b>.glb"]);
}

#[test]
fn a_rig_with_no_root_joint_is_exported_with_one_for_its_root_motion() {
    let scratch = Scratch::new();
    let job =
        "jobs: { a: { generate: { prompts: { go: it walks }, root_motion: true }, repairs: [extract_root_motion] } }";
    scratch
        .write("art/fox.glb", fixture("quadruped"))
        .configure(&[AUTOMATIC, job, LENIENT, TO_GLB])
        .run("run")
        .exits(0);
    let scene = read_glb(&scratch.read("out/fox.glb"));
    let root = scene.nodes.iter().position(|node| node.name == "root" && node.is_joint).unwrap();
    let end = scene.world(&scene.pose(&scene.clips[0], scene.clips[0].duration))[root].translation;
    assert!(end.z > 0.1 && end.y.abs() < 1e-3, "{end}");
}

#[test]
fn a_repair_comes_before_the_checks() {
    let scratch = with_sunken_clip(&["jobs: { all: { convert: {}, repairs: [ground] } }"]);
    scratch.run("run").exits(0).prints(&["1 approved"]);
    let repair = &scratch.slot("hop")["takes"][0]["repairs"][0];
    assert!(repair["before"].as_f64().unwrap() > 0.04 && repair["after"].as_f64().unwrap() < 0.01, "{repair}");
}
