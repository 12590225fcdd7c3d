//! In-betweening, and editing with joints kept.

use glam::DAffine3;
use rigline_scene::Scene;

use super::{generate, path, take};
use crate::{
    rigs::read_glb,
    scratch::{Scratch, fixture},
};

fn walker() -> Vec<u8> {
    take(fixture("humanoid"), "walks", "--name walk --root-motion --seconds 2")
}

/// The world matrices at a frame.
fn posed(scene: &Scene, clip: usize, frame: u32) -> Vec<DAffine3> {
    scene.world(&scene.pose(&scene.clips[clip], f64::from(frame) / 30.0))
}

fn gap(scene: &Scene, frame: u32, joint: &str) -> f64 {
    let node = scene.nodes.iter().position(|node| node.name == joint).unwrap();
    posed(scene, 0, frame)[node].translation.distance(posed(scene, 1, frame)[node].translation)
}

#[test]
fn kept_frames_are_exact_and_the_rest_is_new() {
    let scene = read_glb(&take(walker(), "jumps", "--edit walk --keep-frames 0,7,-1"));
    for frame in [0, 7, 60] {
        assert!(posed(&scene, 0, frame).iter().zip(posed(&scene, 1, frame)).all(|(a, b)| a.abs_diff_eq(b, 1e-4)));
    }
    assert!((8..60).any(|frame| gap(&scene, frame, "foot_l") > 0.2));
    assert!(path(&scene, "head").windows(2).all(|step| step[0].distance(step[1]) < 0.25));
}

#[test]
fn kept_legs_walk_on_while_a_hand_waves() {
    let scene = read_glb(&take(walker(), "waves", "--edit walk --keep-joints thigh_l,thigh_r"));
    assert!((0..=60).all(|frame| gap(&scene, frame, "foot_l").max(gap(&scene, frame, "foot_r")) < 1e-4));
    assert!((0..=60).any(|frame| gap(&scene, frame, "hand_r") > 0.3));
}

#[test]
fn what_cannot_be_kept_is_named() {
    let rig = walker();
    for (flags, words) in [
        ("--edit wakl", "did you mean `walk`"),
        ("--edit walk --keep-frames 61", "0 to 60"),
        ("--edit walk --keep-joints thihg_l", "did you mean `thigh_l`"),
        ("--edit walk --keep-joints hips", "whole body"),
        ("--edit walk --seconds 3", "length"),
    ] {
        generate(rig.clone(), "waves", flags).1.exits(2).says(&[words]);
    }
}

#[test]
fn a_pipeline_job_can_edit() {
    let config = "version: 1
assets: { root: art }
approval: automatic
jobs: { greet: { generate: { prompts: { greet: waves }, keep: { clip: walk, joints: [thigh_l, thigh_r] } } } }
checks: [{ rules: { foot_slide: { severity: warning }, pop: { severity: warning } } }]
exports: [{ path: 'out/{asset}.glb' }]";
    let scratch = Scratch::new();
    scratch.write("art/man.glb", walker()).write("pipeline.yaml", config).run("run").exits(0);
    let scene = read_glb(&scratch.read("out/man.glb"));
    assert!(gap(&scene, 20, "foot_l") < 1e-4 && (0..=60).any(|frame| gap(&scene, frame, "hand_r") > 0.3));
}
