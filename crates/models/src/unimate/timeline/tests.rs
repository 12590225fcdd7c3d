use glam::{DQuat, DVec3};
use proptest::prelude::*;
use rigline_anim::anatomy::Anatomy;
use rigline_scene::Clip;
use rigline_testing::fixture;

use super::*;
use crate::Keep;

/// Walks a circle, nodding.
fn circling(puppet: &Puppet, frames: usize) -> Vec<Frame> {
    let pose = |frame: usize| {
        let (time, tree) = (frame as f64 * 0.1, &puppet.skeleton.tree);
        let turn = |joint| {
            DQuat::from_rotation_y(time) * DQuat::from_rotation_x(0.1 * (time * tree.depth(joint) as f64).sin())
        };
        puppet.skeleton.pose(DVec3::new(-time.cos(), 1.0, time.sin()), (0..tree.len()).map(turn).collect())
    };
    puppet.encode(&(0..=frames).map(pose).collect::<Vec<_>>()).0
}

fn gap(a: &[Frame], b: &[Frame]) -> f64 {
    a.concat().concat().iter().zip(b.concat().concat()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn a_window_after_a_turn_is_sampled_facing_forward_and_turned_back() {
    let scene = fixture("humanoid");
    let anatomy = Anatomy::of(&scene, None).unwrap();
    let puppet = Puppet::new(&scene, &anatomy, 70, "").unwrap();
    let (skeleton, whole, windows) = (&puppet.skeleton, circling(&puppet, 35), plan(2, None, 20));
    let mut timeline = Timeline::blank(skeleton, 35);
    timeline.accept(skeleton, &windows[0], whole[..20].to_vec());

    let (known, mut rest) = (timeline.known(skeleton, &windows[1], 20), whole[15..].to_vec());
    assert!(features::yaw(&whole[15]).abs() > 1.0 && features::yaw(&known.frames[0]).abs() < 1e-9);
    assert_eq!(known.held.iter().map(|frame| frame[1]).collect::<Vec<_>>(), [vec![FEATURES; 5], vec![0; 15]].concat());
    features::realign(skeleton, &mut rest, features::yaw(&whole[15]));
    assert!(gap(&known.frames[..5], &rest) < 1e-9);
    timeline.accept(skeleton, &windows[1], rest);
    assert!(gap(&timeline.frames, &whole) < 1e-9);
}

#[test]
fn an_edit_holds_its_poses_and_the_rows_that_turn_its_joints() {
    let mut scene = fixture("humanoid");
    let (anatomy, plain) = (Anatomy::of(&scene, None).unwrap(), scene.clone());
    let puppet = Puppet::new(&plain, &anatomy, 70, "").unwrap();
    let clip = puppet.clip(&circling(&puppet, 31), &puppet.placement);
    scene.set_clip(Clip { name: "circle".into(), frame_rate: Some(60.0), ..clip }).unwrap();
    let held = |frames: Vec<i64>, joints: Vec<String>| {
        let kept = Keep { clip: "circle".into(), frames, joints }.find(&scene, &anatomy).unwrap();
        Timeline::of_edit(&puppet, &kept).0.held
    };
    let of_root: Vec<usize> = held(vec![0, 2, -1], Vec::new()).iter().map(|frame| frame[0]).collect();
    assert_eq!(of_root, [vec![FEATURES, VELOCITY], vec![0; 28], vec![VELOCITY]].concat());

    let (tree, elbow) =
        (&puppet.skeleton.tree, puppet.labels.iter().position(|label| label == "Left Forearm").unwrap());
    let below = (0..tree.len()).map(|joint| if joint != elbow && tree.is_under(joint, elbow) { FEATURES } else { 0 });
    assert_eq!(
        held(Vec::new(), vec![scene.nodes[puppet.node(elbow)].name.clone()]),
        vec![below.collect::<Vec<_>>(); 31]
    );
}

#[test]
fn by_default_each_prompt_has_a_whole_window() {
    let windows = [(0, 0..60), (1, 50..110), (2, 100..160)].map(|(prompt, frames)| Window { prompt, frames });
    assert_eq!(plan(3, None, 60), windows);
}

proptest! {
    #[test]
    fn windows_overlap_and_cover_the_clip(prompts in 1..5usize, frames in 10..400usize, length in 4..80usize) {
        let windows = plan(prompts, Some(frames), length);
        prop_assert_eq!((windows[0].frames.start, windows[windows.len() - 1].frames.end), (0, frames));
        prop_assert!(windows.iter().all(|window| window.frames.len() <= length));
        prop_assert!(windows.windows(2).all(|w| w[1].frames.start < w[0].frames.end && w[0].frames.end < w[1].frames.end));
        prop_assert!((0..prompts).all(|prompt| windows.iter().any(|window| window.prompt == prompt)));
    }
}
