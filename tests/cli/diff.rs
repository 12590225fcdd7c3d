use glam::DVec3;
use rigline_scene::Channel;

use crate::rigs::{animated, glb, with_lamp};

#[test]
fn it_names_the_worst_joint_and_frame_in_millimetres() {
    let mut raw = animated("lamp");
    let Channel::Translation(curve) = &mut raw.clips[1].tracks[0].channel else { panic!("`hop` is a translation") };
    curve.values[12] += DVec3::Z * 0.004;
    let scratch = with_lamp();
    scratch.write("bumped.glb", glb(raw)).run("convert bumped.glb bumped.fbx").exits(0);

    scratch.run("diff lamp.glb bumped.fbx").exits(1).prints(&["4.000 mm off at frame 12 of clip `hop`", "different"]);
    let report = scratch.run("diff lamp.glb bumped.fbx --json --tolerance 0.01").exits(0).json();
    assert_eq!((&report["same"], &report["vertex"]["frame"]), (&true.into(), &12.into()));
    assert!((report["vertex"]["mm"].as_f64().unwrap() - 4.0).abs() < 0.01);
}

#[test]
fn a_lost_or_new_clip_is_a_difference() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb short.glb --clip hop").exits(0);
    scratch.run("diff lamp.glb short.glb").exits(1).prints(&["clip `sway` is missing"]);
    scratch.run("diff short.glb lamp.glb").exits(1).prints(&["clip `sway` is new"]);
}

#[test]
fn a_bvh_file_is_compared_with_the_clip_that_it_holds() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb hop.bvh --clip hop").exits(0);
    assert_eq!(scratch.run("diff lamp.glb hop.bvh --json").exits(0).json()["joint"]["clip"], "hop");
}

#[test]
fn an_unreadable_file_is_named() {
    with_lamp().write("empty.fbx", "").run("diff lamp.glb empty.fbx").exits(1).says(&["empty.fbx: the file is empty"]);
}
