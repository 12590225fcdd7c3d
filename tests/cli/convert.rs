//! One file, from format to format.

use rigline_scene::{Channel, Curve, Skinning, Track};

use crate::{
    rigs::{animated, glb, with_lamp},
    scratch::Scratch,
};

#[test]
fn every_format_is_proved_and_converts_back() {
    let scratch = with_lamp();
    for extension in ["glb", "gltf", "fbx", "usd", "usda", "usdc", "usdz", "bvh"] {
        let report = scratch.run(&format!("convert lamp.glb out.{extension} --json")).exits(0).json();
        let proof = &report["assets"][0]["outputs"][0]["proof"];
        assert!(proof["joint"]["mm"].as_f64().unwrap() < 0.1, "{extension}: {proof}");
        assert_eq!(proof["vertex"].is_object(), extension != "bvh");
        scratch.run(&format!("diff lamp.glb out.{extension}")).exits(0);
        scratch.run(&format!("convert out.{extension} back.glb")).exits(0).prints(&["wrote back.glb, verified to 0.0"]);
    }
}

#[test]
fn an_ordinary_file_raises_no_warning_and_gives_the_same_bytes_each_time() {
    let scratch = with_lamp();
    for extension in ["glb", "fbx", "usdz"] {
        let outputs = ["a", "b"].map(|folder| {
            assert_eq!(scratch.run(&format!("convert lamp.glb {folder}/lamp.{extension}")).exits(0).stderr, "");
            scratch.read(format!("{folder}/lamp.{extension}"))
        });
        assert!(outputs[0] == outputs[1]);
    }
}

#[test]
fn a_failed_verification_leaves_no_file_and_can_be_skipped() {
    let scratch = with_lamp();
    // No format holds every digit.
    scratch.run("convert lamp.glb out/lamp.fbx --tolerance 0").exits(1).says(&[
        "lamp.glb",
        "verification",
        "mm off",
        "--no-verify",
    ]);
    assert_eq!(scratch.files(""), ["lamp.glb"]);
    scratch.run("convert lamp.glb out/lamp.fbx --no-verify").exits(0).prints(&["not verified"]);
}

#[test]
fn a_format_keeps_its_own_unit_and_axes_and_others_get_their_custom() {
    let scratch = with_lamp();
    let space_after = |arguments: &str, output: &str| {
        scratch.run(&format!("convert {arguments} {output}")).exits(0);
        let asset = &scratch.run(&format!("inspect {output} --json")).exits(0).json()["assets"][0];
        assert!((asset["height_metres"].as_f64().unwrap() - 0.49).abs() < 0.01);
        format!("{:.4} {}", asset["unit_metres"].as_f64().unwrap(), asset["up"].as_str().unwrap())
    };
    assert_eq!(space_after("lamp.glb", "plain.fbx"), "0.0100 +Y");
    assert_eq!(space_after("lamp.glb --to-unit in --to-up z", "max.fbx"), "0.0254 +Z");
    assert_eq!(space_after("max.fbx", "again.fbx"), "0.0254 +Z");
    assert_eq!(space_after("max.fbx", "plain.usda"), "1.0000 +Y");
}

#[test]
fn unit_and_up_state_what_a_bvh_file_cannot() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb lamp.bvh --unit m --up z").exits(0);
    scratch.run("diff lamp.glb lamp.bvh --unit m --up z").exits(0);
    scratch.run("diff lamp.glb lamp.bvh --unit m").exits(1);
    scratch.run("diff lamp.glb lamp.bvh --up z").exits(1);
}

#[test]
fn losses_are_counted_on_stderr_and_in_json() {
    let mut raw = animated("lamp");
    raw.clips.push(raw.clips[0].clone());
    raw.clips[2].name = "third".into();
    let scratch = Scratch::new();
    let run = scratch.write("lamp.glb", glb(raw)).run("convert lamp.glb lamp.bvh --json").exits(0);
    let report = run.says(&["warning: lamp.glb: ", "clip", "mesh"]).json();
    let warnings = report["assets"][0]["warnings"].as_array().unwrap();
    assert!(warnings.iter().any(|w| w["message"].as_str().unwrap().contains("clip") && w["count"] == 2), "{report}");
}

#[test]
fn a_stated_loss_does_not_fail_the_verification() {
    let mut raw = animated("snake");
    raw.skins[0].skinning = Skinning::DualQuaternion;
    let curve = Curve::linear([0.0, 1.0].into(), vec![0.0, 1.0]);
    raw.nodes[0].properties.insert("glow".into(), 0.5.into());
    raw.clips[0].tracks.push(Track::new(0, Channel::Property { name: "glow".into(), component: None, curve }));
    let scene = rigline_scene::Scene::new(raw, &mut Default::default()).unwrap();
    let scratch = Scratch::new();
    scratch.write("snake.fbx", rigline_fbx::write(&scene, Default::default()).unwrap().bytes);
    scratch.run("convert snake.fbx snake.glb").exits(0).says(&["dual-quaternion", "glow"]);
}

#[test]
fn joints_that_trouble_engines_are_named() {
    let mut raw = animated("lamp");
    let joints = raw.skins[0].joints.clone();
    (raw.nodes[joints[1]].name, raw.nodes[joints[2]].name) = ("Hand".into(), "Hand".into());
    raw.nodes[joints[3]].rest.scale.x = -1.0;
    let scratch = Scratch::new();
    scratch.write("lamp.glb", glb(raw));
    for extension in ["glb", "fbx", "usdc"] {
        scratch.run(&format!("convert lamp.glb out.{extension}")).exits(0).says(&[
            "duplicate",
            "`Hand`",
            "negative scale",
        ]);
    }
}

#[test]
fn bad_usage_exits_with_2_and_writes_nothing() {
    let scratch = with_lamp();
    for (arguments, remedy) in [
        ("lamp.glb out.obj", ".fbx"),
        ("lamp.glb out.glb --to fbx", "drop --to"),
        ("lamp.glb out.glb --to-unit cm", "always in metres"),
        ("lamp.glb out.fbx --unit m", "--to-unit"),
        ("lamp.glb out.fbx --to-unit 0", "mm, cm"),
        ("lamp.glb out.fbx --fps NaN", "from 1 to 1000"),
        (". out", "--to glb"),
        (". . --to fbx", "folder of its own"),
    ] {
        scratch.run(&format!("convert {arguments}")).exits(2).says(&[remedy]);
    }
    assert_eq!(scratch.files(""), ["lamp.glb"]);
}

#[test]
fn a_gross_fault_in_a_clip_is_a_warning() {
    let mut raw = animated("humanoid");
    let Channel::Translation(curve) = &mut raw.clips[1].tracks[0].channel else { panic!("no hop") };
    curve.values[15].y += 1.0;
    let scratch = Scratch::new();
    scratch.write("popped.glb", glb(raw));
    scratch.run("convert popped.glb out.fbx").exits(0).says(&["`pop`", "`hop`"]);
}

#[test]
fn a_long_clip_is_checked_to_its_end_and_may_hold_still_for_a_while() {
    use rigline_scene::{Channel, Clip, Curve, Track};

    let (scratch, mut raw) = (Scratch::new(), crate::rigs::animated("lamp"));
    let joint = raw.skins[0].joints[1];
    let times = [0.0, 20_500.0, 20_501.0, 20_502.0, 20_600.0].map(|frame| frame / 30.0);
    let values =
        [0.0, 0.0, 2.5, 0.0, 0.0].map(|angle| raw.nodes[joint].rest.rotation * glam::DQuat::from_rotation_x(angle));
    let tracks = vec![Track::new(joint, Channel::Rotation(Curve::linear(times.into(), values.into())))];
    raw.clips = vec![Clip { name: "watch".into(), duration: times[4], tracks, ..Clip::default() }];
    let run =
        scratch.write("lamp.glb", crate::rigs::glb(raw)).run("convert lamp.glb out.glb").exits(0).says(&["`pop`"]);
    assert!(!run.stderr.contains("frozen"), "{run:?}");
}

#[test]
fn a_long_capture_is_verified_in_full_and_written_unchanged() {
    let (scratch, joints, frames) = (Scratch::new(), 30, 18_000);
    let joint = |index| format!("JOINT j{index} {{ OFFSET 0 5 0 CHANNELS 1 Xrotation\n");
    let chain = (1..joints).map(joint).collect::<String>() + &"}\n".repeat(joints);
    let angle = |step: usize| format!("{:.3} ", (step as f64 / 20.0).sin() * 3.0);
    let row = |frame: usize| (frame..frame + joints).map(angle).collect::<String>() + "\n";
    let motion = format!("MOTION\nFrames: {frames}\nFrame Time: 0.01\n") + &(0..frames).map(row).collect::<String>();
    scratch.write("long.bvh", format!("HIERARCHY\nROOT j0 {{ OFFSET 0 0 0 CHANNELS 1 Xrotation\n{chain}{motion}"));
    for (output, data) in [("long.glb", "long.glb"), ("long.gltf", "long.bin")] {
        let report = scratch.run(&format!("convert long.bvh verified/{output} --json")).exits(0).json();
        assert!(report["assets"][0]["outputs"][0]["proof"]["joint"]["frame"].as_u64() > Some(0));
        scratch.run(&format!("convert long.bvh plain/{output} --no-verify")).exits(0);
        let written = scratch.read(format!("verified/{data}"));
        // From this size on, an export leaves memory while it is verified.
        assert!(written.len() > 8 << 20 && written == scratch.read(format!("plain/{data}")));
    }
}
