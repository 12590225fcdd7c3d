//! `rigline fix`.

use serde_json::json;

use crate::{
    check::popping_lamp,
    rigs::read_glb,
    scratch::{Scratch, fixture},
};

/// A BVH file of hips and two legs, up to its frames.
const LEGS: &str = "HIERARCHY\nROOT hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n\
    JOINT leg_l\n{\nOFFSET 10 0 0\nCHANNELS 1 Xrotation\nEnd Site\n{\nOFFSET 0 -90 0\n}\n}\n\
    JOINT leg_r\n{\nOFFSET -10 0 0\nCHANNELS 1 Xrotation\nEnd Site\n{\nOFFSET 0 -90 0\n}\n}\n}\n\
    MOTION\n";

fn with_popping_lamp() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("lamp.glb", popping_lamp(40.0).0);
    scratch
}

#[test]
fn with_no_repair_named_each_clip_gets_what_it_needs() {
    let scratch = with_popping_lamp();
    let report = scratch.run("fix lamp.glb -o fixed.fbx --json").exits(0).json();
    let [sway, hop] = [0, 1].map(|clip| &report["clips"][clip]["repairs"]);
    assert_eq!((&sway[0]["repair"], hop, &report["findings"]), (&json!("smooth"), &json!([]), &json!([])));
    assert!(sway[0]["after"].as_f64().unwrap() < sway[0]["before"].as_f64().unwrap() / 10.0);
    scratch.run("check fixed.fbx").exits(0).prints(&["0 errors, 0 warnings"]);
}

#[test]
fn other_clips_and_clean_tracks_keep_their_keys() {
    let scratch = with_popping_lamp();
    scratch.run("fix lamp.glb -o fixed.glb --smooth --clip s*").exits(0).prints(&["clip `sway`: roughness"]);
    let [before, after] = ["lamp.glb", "fixed.glb"].map(|file| read_glb(&scratch.read(file)).into_raw().clips);
    let tracks = before.iter().zip(&after).flat_map(|(old, new)| old.tracks.iter().zip(&new.tracks));
    assert_eq!(tracks.filter(|(old, new)| old.channel != new.channel).count(), 1);
}

#[test]
fn a_rig_with_no_root_joint_gets_one_for_its_root_motion() {
    let scratch = Scratch::new();
    let walk = format!("{LEGS}Frames: 3\nFrame Time: 0.5\n200 90 0 0 0\n200 90 50 0 0\n200 90 100 0 0\n");
    scratch.write("walk.bvh", walk);
    scratch.run("fix walk.bvh -o out.glb --extract-root-motion --unit cm").exits(0).says(&["a root joint is added"]);
    let scene = read_glb(&scratch.read("out.glb"));
    let world = scene.world(&scene.pose(&scene.clips[0], 1.0));
    for (name, height) in [("root", 0.0), ("hips", 0.9)] {
        let place = world[scene.nodes.iter().position(|node| node.name == name && node.is_joint).unwrap()].translation;
        assert!(place.distance([2.0, height, 1.0].into()) < 1e-4, "{name} is at {place}");
    }
}

#[test]
fn what_a_repair_leaves_is_a_warning() {
    with_popping_lamp().run("fix lamp.glb -o fixed.glb --close-loop").exits(0).says(&["warning: fixed.glb", "[pop]"]);
}

#[test]
fn a_repair_that_did_not_help_is_not_advised_again() {
    // The capture drops out, and then a leg jumps. Smoothing that jump would only disguise the dropout.
    let frames = (0..60).map(|frame| format!("0 90 0 {} 0\n", if frame < 40 { frame.min(10) * 2 } else { frame + 60 }));
    let scratch = Scratch::new();
    scratch.write("take.bvh", format!("{LEGS}Frames: 60\nFrame Time: 0.033333\n{}", String::from_iter(frames)));
    scratch.run("check take.bvh").prints(&["rigline fix --smooth"]);
    let run = scratch.run("fix take.bvh -o out.glb").exits(0).prints(&["out.glb: roughness"]);
    let run = run.says(&["the repair did not mend this"]);
    assert!(!run.stderr.contains("--smooth"), "{run:#?}");
}

#[test]
fn a_request_that_cannot_be_met_writes_nothing() {
    let scratch = with_popping_lamp();
    scratch.run("fix lamp.glb -o lamp.glb").exits(2).says(&["never written over"]);
    scratch.run("fix lamp.glb -o out.glb --clip run").exits(2).says(&["no clip matches `run`"]);
    scratch.write("still.glb", fixture("lamp")).run("fix still.glb -o out.glb").exits(1).says(&["no clip to repair"]);
    assert_eq!(scratch.files("."), ["lamp.glb", "still.glb"]);
}
