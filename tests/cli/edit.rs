//! `rigline edit`, and the same operations in a project. The maths is tested beside it.

use rigline_anim::motion::testing::Walker;
use rigline_scene::{Clip, RawScene};
use serde_json::json;

use crate::{
    rigs::{glb, read_glb, with_lamp},
    scratch::{Scratch, fixture},
};

/// Writes three strides of the humanoid as raw capture: a BVH file at 120 frames a second.
pub fn write_take(scratch: &Scratch, file: &str) {
    let walker = Walker::on(read_glb(&fixture("humanoid")));
    let clip = Clip { name: "walk".into(), ..walker.walk(1.0, |_, pose| pose.turn(glam::DQuat::from_rotation_y(0.7))) };
    scratch.write("walker.glb", glb(RawScene { clips: vec![clip], ..walker.scene.into_raw() }));
    scratch.run(&format!("convert walker.glb {file} --fps 120")).exits(0);
}

/// The name of each, and how many frames it has.
fn clips(scratch: &Scratch, file: &str) -> Vec<String> {
    let assets = scratch.run(&format!("inspect {file} --json")).exits(0).json();
    let frames = |clip: &serde_json::Value| clip["seconds"].as_f64().unwrap() * clip["fps"].as_f64().unwrap() + 1.0;
    let clips = assets["assets"][0]["clips"].as_array().unwrap().iter();
    clips.map(|clip| format!("{} {:.0}", clip["name"].as_str().unwrap(), frames(clip))).collect()
}

#[test]
fn only_the_chosen_clip_changes() {
    let scratch = with_lamp();
    scratch.run("edit lamp.glb -o out.glb --clip sway --trim 5:15 --name {clip}_short").exits(0).prints(&["11 frames"]);
    assert_eq!(clips(&scratch, "out.glb"), ["sway_short 11", "hop 31"]);
    let [before, after] = ["lamp.glb", "out.glb"].map(|file| read_glb(&scratch.read(file)).into_raw().clips);
    assert_eq!(before[1].tracks[0].channel, after[1].tracks[0].channel);
}

#[test]
fn a_take_becomes_a_clean_loop() {
    let scratch = Scratch::new();
    write_take(&scratch, "take.bvh");
    let report = scratch.run("edit take.bvh -o walk.fbx --find-loop --recentre --name walk --json").exits(0).json();
    assert_eq!(
        (&report["assets"][0]["clips"][0]["frames"], &report["assets"][0]["findings"]),
        (&json!(121), &json!([]))
    );
    assert_eq!(scratch.run("inspect walk.fbx --json").json()["assets"][0]["clips"][0]["properties"]["loop"], true);
}

#[test]
fn a_sheet_cuts_a_folder_and_one_bad_file_stops_no_other() {
    let scratch = Scratch::new();
    ["takes/a.bvh", "takes/b.bvh", "takes/spare.bvh"].iter().for_each(|file| write_take(&scratch, file));
    scratch
        .write("cuts.csv", "\u{feff}Take;Name;Start;End;Loop\r\na;start;0;59;\r\na;walk;60;300;x\r\nb;long;0;999;\r\n");
    let run = scratch.run("edit takes -o out --to fbx --cut cuts.csv").exits(1);
    run.says(&[
        "b.bvh: clip `long`: frames 0:999 go past its last frame, which is 360",
        "spare.bvh: it has no clip to edit",
    ]);
    assert_eq!(
        (scratch.files("out"), clips(&scratch, "out/a.fbx")),
        (vec!["a.fbx".into()], vec!["start 60".into(), "walk 121".into()])
    );
}

#[test]
fn a_join_or_a_blend_is_a_new_clip_and_may_take_another_file() {
    let scratch = with_lamp();
    scratch.run("edit lamp.glb -o out.glb --blend sway hop 0.5").exits(0);
    assert_eq!(clips(&scratch, "out.glb"), ["sway 31", "hop 31", "sway_hop 31"]);
    write_take(&scratch, "take.bvh");
    scratch.run("edit walker.glb -o twice.glb --join walk take.bvh").exits(0).prints(&["from its frame 90 to frame 0"]);
    assert_eq!(clips(&scratch, "twice.glb"), ["walk 91", "walk_take 181"]);
}

#[test]
fn markers_survive_formats_retargeting_and_edits() {
    let scratch = Scratch::new();
    write_take(&scratch, "take.bvh");
    scratch.write("hero.glb", fixture("humanoid")).run("edit take.bvh -o a.usda --marker kick_left=120").exits(0);
    scratch.run("retarget a.usda hero.glb -o b.fbx --clip t* --name my_{clip}").exits(0);
    scratch.run("edit b.fbx -o c.glb --clip my_take --mirror --speed 2").exits(0);
    let events = &read_glb(&scratch.read("c.glb")).into_raw().clips[0].properties["rigline_events"];
    assert_eq!(*events, json!([{ "name": "kick_right", "time": 0.5 }]));
}

#[test]
fn a_row_that_one_file_skips_is_named() {
    let scratch = with_lamp();
    scratch.write("cuts.csv", "take,name,first,last\nsway,lean,n/a,9\nswya,back,9,20");
    scratch.run("edit lamp.glb -o out.glb --cut cuts.csv").exits(0).says(&["line 3", "skipped (`back`)"]);
    assert_eq!(clips(&scratch, "out.glb"), ["lean 10", "hop 31"]);
    scratch.write("cuts.csv", "name,first,last\n\"lean\nback\",0,9");
    scratch.run("edit lamp.glb -o out.glb --cut cuts.csv").exits(2).says(&["line 2", "line break"]);
}

#[test]
fn a_mirrored_clip_changes_sides_in_its_name_too() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb art/turns.glb --rename-clip sway=turn_left").exits(0);
    scratch.run("edit art/turns.glb -o out.glb --mirror").exits(0);
    assert_eq!(clips(&scratch, "out.glb"), ["turn_right 31", "hop 31"]);
    scratch.run("edit art/turns.glb -o out.glb --mirror --name {clip}_m").exits(0);
    assert_eq!(clips(&scratch, "out.glb"), ["turn_left_m 31", "hop_m 31"]);

    let job = "jobs: { other: { convert: { clips: turn_left }, edit: { mirror: true } } }";
    scratch.write("pipeline.yaml", format!("version: 1\nassets: {{ root: art }}\n{job}"));
    assert_eq!(scratch.run("status --json").json()["slots"][0]["clip"], "turn_right");
}

#[test]
fn a_request_that_cannot_be_met_names_the_clip_and_writes_nothing() {
    let scratch = with_lamp();
    scratch.write("twice.csv", "name,first,last\nup,0,5\nUp,5,9").write("clash.csv", "name,first,last\nhop,0,5");
    for (flags, code, words) in [
        ("--trim 20:31", 1, ["clip `sway`", "within 0:30"]),
        ("--clip sway --trim 0:7 --find-loop", 1, ["clip `sway`: it has no cycle", "--close-loop"]),
        ("--cut twice.csv", 2, ["line 3", "`Up` too; give each its own name"]),
        ("--cut clash.csv --clip sway", 2, ["two clips would be named `hop`", "another name"]),
        ("--join sway hpo", 1, ["no clip `hpo`", "did you mean `hop`?"]),
        ("--blend sway hop 2", 2, ["weight", "from 0 to 1"]),
        ("--marker hit=31", 1, ["clip `sway`", "up to 30"]),
        ("--speed 0", 2, ["speed", "from 0.01"]),
        ("", 2, ["no edit is named", "--help"]),
    ] {
        scratch.run(&format!("edit lamp.glb -o out.glb {flags}")).exits(code).says(&words);
    }
    scratch.run("retarget lamp.glb lamp.glb -o out.glb --clip run").exits(2).says(&["no clip matches `run`"]);
    assert_eq!(scratch.files("."), ["clash.csv", "lamp.glb", "twice.csv"]);
}

#[test]
fn a_job_edits_its_takes_and_another_edit_needs_another_approval() {
    let scratch = with_lamp();
    let configure = |edit: &str| {
        let job =
            format!("jobs: {{ short: {{ convert: {{ clips: sway }}, edit: {{ name: '{{clip}}_cut', {edit} }} }} }}");
        scratch.write("pipeline.yaml", format!("version: 1\n{job}\nexports: [{{ path: 'out/{{asset}}.glb' }}]"));
    };
    configure("trim: '0:11', reverse: true");
    for line in ["run", "approve lamp.glb", "run --require-approved"] {
        scratch.run(line).exits(0);
    }
    assert_eq!(clips(&scratch, "out/lamp.glb"), ["sway_cut 12"]);
    configure("trim: '0:13', reverse: true");
    scratch.run("run --require-approved").exits(1);
    assert_eq!(scratch.run("status --json").json()["slots"][0]["stale"], "`trim` changed from 0:11 to 0:13");
    configure("speed: 0");
    scratch.run("run").exits(2).says(&["job `short`: the speed"]);
}

#[test]
fn a_row_whose_take_is_not_there_fails_the_gate() {
    let scratch = with_lamp();
    scratch.write("cuts.csv", "take,name,first,last\nsway,lean,0,9\nswya,back,9,20");
    scratch.write(
        "pipeline.yaml",
        "version: 1\napproval: automatic\njobs: { cut: { convert: {}, edit: { cut: cuts.csv } } }",
    );
    scratch.run("run --require-approved").exits(1).says(&["line 3: no take matches that of `back`"]);
}
