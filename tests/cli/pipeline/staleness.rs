//! An approval means one clip, for one request.

use super::*;

fn job(options: &str, repairs: &str) -> String {
    format!("jobs: {{ a: {{ generate: {{ prompts: {{ walk: walks }}, {options} }}, repairs: [{repairs}] }} }}")
}

fn with_approved_walk() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("art/lamp.glb", fixture("lamp")).configure(&[&job("seconds: 1", ""), LENIENT, TO_GLB]);
    scratch.run("run").exits(0);
    scratch.run("approve lamp.glb").exits(0);
    scratch
}

/// Leaves the decisions as rigline 0.1.0 wrote them.
fn without_settings(scratch: &Scratch) {
    for file in scratch.files("reviews").iter().filter(|file| file.ends_with(".json")) {
        let mut decision: Value = serde_json::from_slice(&scratch.read(format!("reviews/{file}"))).unwrap();
        decision.as_object_mut().unwrap().remove("settings").unwrap();
        scratch.write(format!("reviews/{file}"), decision.to_string());
    }
}

#[test]
fn each_setting_that_shapes_a_clip_makes_its_approval_stale_by_name() {
    let scratch = with_approved_walk();
    scratch.forget();
    for (options, repairs, change) in [
        ("seconds: 6", "", "`seconds` changed from 1 to 6"),
        ("seconds: 1, loop: true", "", "`loop` changed from false to true"),
        ("seconds: 1, root_motion: true", "", "`root_motion` changed"),
        ("seconds: 1, guidance: 3", "", "`guidance` changed from the default to 3"),
        ("seconds: 1, forward: -z", "", "the facing (`forward`) changed"),
        ("seconds: 1", "smooth, ground", "`repairs` changed from none to [smooth, ground]"),
    ] {
        scratch.configure(&[&job(options, repairs), TO_GLB]).run("run --require-approved").exits(1).says(&[change]);
        assert!(scratch.exports().is_empty(), "{change}");
    }
    scratch.configure(&[&job("seconds: 1.0, loop: false, takes: 3, seed: 9, model: absent", ""), TO_GLB]);
    scratch.run("run --require-approved").exits(0).prints(&["made 0 takes, wrote 1 file"]);
    scratch.write("art/lamp.glb.anatomy.yaml", "version: 1\nforward: X");
    assert_eq!(scratch.slot("walk")["stale"], "the facing (`forward`) changed from the default to +x");
}

#[test]
fn a_stale_take_can_be_approved_for_the_new_request() {
    let scratch = with_approved_walk();
    let take = scratch.slot("walk")["approved"].as_str().unwrap().to_owned();
    scratch.configure(&[&job("seconds: 2", ""), TO_GLB]).run(&format!("approve lamp.glb --take {take}")).exits(0);
    assert_eq!(scratch.slot("walk")["approved"], take);
}

#[test]
fn a_map_counts_by_its_entries_and_so_does_the_source_s_facing() {
    let jobs = "jobs: { a: { assets: plain.glb, retarget: { from: lamp.glb, clips: sway, map: map.yaml } } }";
    let scratch = with_clips(&[jobs, LENIENT, TO_GLB]);
    scratch.write("art/plain.glb", fixture("lamp"));
    scratch.run("retarget art/lamp.glb art/plain.glb --write-map map.yaml").exits(0);
    scratch.run("run").exits(0);
    scratch.run("approve plain.glb").exits(0);
    let map = String::from_utf8(scratch.read("map.yaml")).unwrap();
    assert_eq!(scratch.write("map.yaml", format!("# checked\n{map}")).slot("sway")["state"], "approved");
    let without_a_joint = map.rsplit_once("\n  - ").unwrap().0;
    assert_eq!(scratch.write("map.yaml", without_a_joint).slot("sway")["stale"], "`map` changed");
    scratch.write("map.yaml", &map).write("art/lamp.glb.anatomy.yaml", "version: 1\nforward: -z");
    assert!(scratch.slot("sway")["stale"].as_str().unwrap().starts_with("the source's facing"));
}

#[test]
fn an_approval_of_the_first_release_holds_until_a_setting_changes_after_the_upgrade() {
    let scratch = with_approved_walk();
    without_settings(&scratch);
    scratch.forget().configure(&[&job("seconds: 2", ""), TO_GLB]);
    let words = ["holds, though `seconds` changed from 1 to 2", "added to 1 approval", "commit reviews/"];
    scratch.run("run --require-approved").exits(0).says(&words);
    assert_eq!(scratch.forget().run("run --require-approved").exits(0).stderr, "");
    assert_eq!(scratch.configure(&[&job("seconds: 3", "")]).slot("walk")["state"], "stale");
}

#[test]
fn a_clip_keeps_the_name_that_it_was_approved_under_when_its_column_comes_to_be_read() {
    let scratch = with_clips(&["jobs: { a: { generate: { prompts_file: shots.csv, raw: true } } }", LENIENT]);
    scratch.write("shots.csv", "Prompt\nit walks\n").run("run").exits(0);
    scratch.run("approve lamp.glb").exits(0);
    scratch.write("shots.csv", "Clip,Prompt\ngo,it walks\nleap,it jumps\n");
    assert_eq!(["it_walks", "leap"].map(|clip| scratch.slot(clip)["state"].clone()), ["approved", "queued"]);
}
