//! Articulated objects: the base stays, and the parts keep to their hinges.

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Scene, Track};
use serde_json::{Value, json};

use super::{frames, path, take};
use crate::{
    rigs::{glb, read_glb},
    scratch::{Scratch, fixture},
};

fn node(scene: &Scene, name: &str) -> usize {
    scene.nodes.iter().position(|node| node.name == name).unwrap()
}

/// A joint's angle about `axis` on each frame, in degrees. It must do nothing else.
fn angles(scene: &Scene, joint: &str, axis: DVec3) -> Vec<f64> {
    let (clip, joint) = (scene.clips.last().unwrap(), node(scene, joint));
    let angle = |&time: &f64| {
        let local = scene.pose(clip, time).locals[joint];
        assert!(local.translation.abs_diff_eq(scene.nodes[joint].rest.translation, 1e-6));
        assert!(local.rotation.xyz().reject_from(axis).length() < 1e-5, "{} leaves its hinge", scene.nodes[joint].name);
        2.0 * local.rotation.xyz().dot(axis).atan2(local.rotation.w).to_degrees()
    };
    clip.frame_times().iter().map(angle).collect()
}

fn span(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max) - values.iter().copied().fold(f64::MAX, f64::min)
}

/// A take of a fixture, whose first joint must stay as it rests.
fn on_fixed_base(rig: Vec<u8>, prompt: &str, flags: &str) -> Scene {
    let scene = read_glb(&take(rig, prompt, flags));
    let (base, rest) = (scene.skins[0].joints[0], scene.world(&scene.rest_pose()));
    assert!(frames(&scene).iter().all(|world| world[base].abs_diff_eq(rest[base], 1e-6)), "{prompt}");
    scene
}

/// The fixture, with nothing in its names to go by.
fn nameless(name: &str) -> Vec<u8> {
    let mut raw = read_glb(&fixture(name)).into_raw();
    raw.nodes.iter_mut().enumerate().for_each(|(index, node)| node.name = format!("n{index}"));
    glb(raw)
}

fn parts(rig: Vec<u8>) -> Value {
    Scratch::new().write("rig.glb", rig).run("inspect rig.glb --json").exits(0).json()["assets"][0]["anatomy"]["parts"]
        .take()
}

#[test]
fn a_chest_opens_and_closes_on_its_hinge() {
    for (prompt, ends) in [("the chest opens", [0.0, 100.0]), ("closes", [100.0, 0.0]), ("opens and closes", [0.0; 2])]
    {
        let lid = angles(&on_fixed_base(fixture("chest"), prompt, ""), "lid", DVec3::NEG_X);
        assert!((lid[0] - ends[0]).abs() < 1.0 && (lid[lid.len() - 1] - ends[1]).abs() < 1.0, "{prompt}: {lid:?}");
        assert!(span(&lid) > 70.0 && lid.iter().all(|angle| (-0.01..100.01).contains(angle)), "{prompt}: {lid:?}");
    }
}

#[test]
fn the_timing_is_the_samples_and_the_raw_sample_is_left_alone() {
    let lid = |flags| angles(&on_fixed_base(fixture("chest"), "opens", flags), "lid", DVec3::NEG_X);
    let (first, second) = (lid("--seconds 2 --seed 1"), lid("--seconds 2 --seed 2"));
    assert!(first.iter().zip(second).any(|(a, b)| (a - b).abs() > 1.0));
    let raw = frames(&read_glb(&take(fixture("chest"), "opens", "--raw")));
    assert!(raw.iter().any(|world| !world[0].abs_diff_eq(raw[0][0], 1e-4)));
}

#[test]
fn a_windmill_turns_its_sails_one_way_and_by_whole_turns_in_a_loop() {
    let scene = on_fixed_base(fixture("windmill"), "the windmill spins", "--loop --seconds 4 --root-motion");
    let sails = angles(&scene, "sails", DVec3::Z);
    let steps: Vec<f64> = sails.windows(2).map(|pair| (pair[1] - pair[0]).rem_euclid(360.0)).collect();
    assert!(steps.iter().all(|step| (0.5..30.0).contains(step)), "{steps:?}");
    let turns = steps.iter().sum::<f64>() / 360.0;
    assert!((turns - turns.round()).abs() < 1e-4, "{turns}");
    assert!(span(&angles(&scene, "cap", DVec3::Y)) < 1e-6);
}

#[test]
fn a_robot_arm_reaches_scans_and_opens_its_gripper() {
    let arm = |prompt: &str| {
        let scene = on_fixed_base(fixture("robot_arm"), prompt, "");
        let links = ["shoulder", "elbow", "wrist"].map(|joint| span(&angles(&scene, joint, DVec3::X)));
        (links.iter().sum::<f64>(), span(&angles(&scene, "turntable", DVec3::Y)), path(&scene, "gripper_tip_l"))
    };
    let (_, _, tip) = arm("reaches forward");
    assert!(tip[tip.len() - 1].z > tip[0].z + 0.4 && tip.iter().all(|place| place.y > 0.0), "{tip:?}");
    let (links, turntable, _) = arm("looks around");
    assert!(links < 1e-6 && turntable > 60.0, "{links}, {turntable}");
    let (links, turntable, tip) = arm("opens its gripper");
    assert!(links + turntable < 1e-6 && tip[tip.len() - 1].x > tip[0].x + 0.05, "{tip:?}");
}

#[test]
fn a_lamp_leaves_its_place_only_when_asked_and_keeps_to_its_hinges_either_way() {
    let (bowing, hopping) = (on_fixed_base(fixture("lamp"), "bows", ""), read_glb(&take(fixture("lamp"), "jumps", "")));
    for scene in [&bowing, &hopping] {
        let bends = ["lower_arm", "upper_arm", "head"].map(|joint| span(&angles(scene, joint, DVec3::X)));
        assert!(bends.iter().sum::<f64>() > 5.0, "{bends:?}");
    }
    assert!(path(&bowing, "head_tip").iter().all(|place| place.y > 0.0));
    assert!(span(&path(&hopping, "base").iter().map(|place| place.y).collect::<Vec<_>>()) > 0.01);
}

#[test]
fn shapes_alone_show_the_parts_and_no_creature_has_any() {
    let found = |name: &str| -> Vec<Value> {
        let parts = parts(nameless(name));
        parts.as_array().unwrap().iter().map(|part| json!([part["moves"]["kind"], part["moves"]["axis"]])).collect()
    };
    let (swivel, link) = (json!(["hinge", [0.0, 1.0, 0.0]]), json!(["hinge", [1.0, 0.0, 0.0]]));
    assert_eq!(found("chest"), [json!(["hinge", [-1.0, 0.0, 0.0]])]);
    assert_eq!(found("windmill"), [swivel, json!(["axle", [0.0, 0.0, 1.0]])]);
    assert_eq!(found("lamp"), [link.clone(), link.clone(), link]);
    for creature in ["humanoid", "quadruped", "bird", "fish", "snake", "insect"] {
        assert!(parts(fixture(creature)).is_null() && parts(nameless(creature)).is_null(), "{creature}");
    }
}

#[test]
fn a_root_that_is_named_for_the_whole_object_is_still_its_base() {
    let mut raw = read_glb(&fixture("chest")).into_raw();
    raw.nodes[0].name = "trapdoor".into();
    assert!(span(&angles(&on_fixed_base(glb(raw), "opens", ""), "lid", DVec3::NEG_X)) > 99.0);
}

#[test]
fn an_assets_own_clip_beats_its_shape() {
    let mut raw = read_glb(&fixture("chest")).into_raw();
    let keys = Curve::linear([0.0, 1.0].into(), vec![DQuat::from_rotation_y(0.7), DQuat::IDENTITY]);
    let tracks = vec![Track::new(1, Channel::Rotation(keys))];
    raw.clips = vec![Clip { name: "Close".into(), duration: 1.0, tracks, ..Clip::default() }];
    let lid = angles(&on_fixed_base(glb(raw), "opens", ""), "lid", DVec3::Y);
    assert!(lid[0].abs() < 0.5 && (lid[lid.len() - 1] - 0.7_f64.to_degrees()).abs() < 0.5, "{lid:?}");
}

#[test]
fn the_anatomy_file_states_a_part_or_that_the_rig_is_no_object() {
    let scratch = Scratch::new();
    let generate = |keys: &str| {
        scratch.write("chest.glb", fixture("chest")).write("chest.glb.anatomy.yaml", format!("version: 1\n{keys}"));
        scratch.run("generate chest.glb opens -o out.glb --overwrite")
    };
    generate("parts:\n  lid: { kind: slider, axis: [1, 0, 0], range: [0, 0.5] }").exits(0);
    let lid = path(&read_glb(&scratch.read("out.glb")), "lid_tip");
    assert!((lid[lid.len() - 1] - lid[0]).abs_diff_eq(DVec3::X * 0.5, 1e-3), "{lid:?}");
    scratch.run("inspect chest.glb").exits(0).prints(&["{ kind: slider, axis: [1, 0, 0], range: [0, 0.5] }"]);

    generate("parts:\n  lid: { kind: hinge, range: [0, 90] }").exits(1).says(&["anatomy.yaml", "line 3", "no axis"]);
    generate("parts:\n  lid: { kind: hinge, axis: [1, 0, 0] }").exits(1).says(&["line 3", "no range"]);
    generate("parts:\n  lod: { kind: fixed }").exits(1).says(&["no joint `lod`", "`lid`"]);
    generate("object: false").exits(0);
    assert!(scratch.run("inspect chest.glb --json").json()["assets"][0]["anatomy"]["parts"].is_null());
}

#[test]
fn a_step_that_an_object_leaves_out_is_named() {
    let scratch = Scratch::new();
    scratch.write("arm.glb", fixture("robot_arm")).write("chest.glb", fixture("chest"));
    let run = |rig, prompt| scratch.run_args(["generate", rig, prompt, "-o", "out.glb"]).exits(0);
    run("arm.glb", "reaches up, then opens its gripper").says(&["a step is left out", "reaches up"]);
    assert!(!run("chest.glb", "the chest opens, then closes").stderr.contains("left out"));
}
