use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec3};
use rigline_scene::{Clip, Scene};
use rigline_testing::{edited, fixture, placed, skeleton};

use crate::{
    anatomy::{Anatomy, Character, Overrides},
    motion::testing::Walker,
};

const YAWS: [f64; 4] = [0.0, FRAC_PI_2, PI, -FRAC_PI_2];

fn nameless(scene: Scene) -> Scene {
    edited(scene, |raw| raw.nodes.iter_mut().for_each(|node| node.name = "Bone".into()))
}

/// Whether the scene is judged rightly once it is turned by `yaw`, and whether that is said to be a guess.
fn judged(scene: &Scene, yaw: f64) -> (bool, bool) {
    let turned = placed(scene.clone(), yaw, DVec3::ONE, DVec3::ZERO);
    let anatomy = Anatomy::of(&turned, None).unwrap();
    assert!(Character::of(&turned, &Overrides::default()).unwrap().anatomy.forward().dot(anatomy.forward()) > 0.99);
    (anatomy.forward().dot(DQuat::from_rotation_y(yaw) * DVec3::Z) > 0.99, anatomy.is_facing_doubtful)
}

/// A nameless biped that is the same from the front and from behind, with a walk at `pace`.
fn flat_walker(pace: f64) -> (Scene, Clip) {
    let scene = skeleton(&[
        ("hips", "", [0.0, 0.95, 0.0]),
        ("head", "hips", [0.0, 1.7, 0.0]),
        ("thigh_l", "hips", [0.1, 0.9, 0.0]),
        ("knee_l", "thigh_l", [0.1, 0.45, 0.0]),
        ("ankle_l", "knee_l", [0.1, 0.0, 0.0]),
    ]);
    let clip = Clip { name: "Take 001".into(), ..Walker::on(scene.clone()).walk(pace, |_, _| ()) };
    (nameless(scene), clip)
}

#[test]
fn named_rigs_are_judged_rightly_with_no_warning() {
    for name in ["humanoid", "quadruped", "bird", "insect", "fish", "snake"] {
        assert_eq!(YAWS.map(|yaw| judged(&fixture(name), yaw)), [(true, false); 4], "{name}");
    }
}

#[test]
fn a_rig_with_meaningless_names_is_judged_by_its_shape_or_is_said_to_be_a_guess() {
    for name in ["humanoid", "quadruped", "bird", "insect", "fish", "snake", "lamp"] {
        for (is_right, is_guess) in YAWS.map(|yaw| judged(&nameless(fixture(name)), yaw)) {
            assert!(is_right || is_guess && !["humanoid", "quadruped", "bird"].contains(&name), "{name}");
        }
    }
}

#[test]
fn a_rig_that_shows_no_front_is_a_guess_even_as_it_stands() {
    let (scene, _) = flat_walker(0.0);
    assert_eq!(judged(&scene, 0.0), (true, true));
    assert!(YAWS.iter().all(|&yaw| judged(&scene, yaw).1));
}

#[test]
fn its_own_walk_shows_the_front_of_a_rig_whether_it_travels_or_not() {
    for (scene, walk) in [0.0, 1.0].map(flat_walker) {
        let scene = edited(scene, |raw| raw.clips.push(walk));
        assert_eq!(YAWS.map(|yaw| judged(&scene, yaw)), [(true, false); 4]);
    }
}

#[test]
fn a_generated_or_a_backward_walk_shows_nothing() {
    let (scene, walk) = flat_walker(1.0);
    let mut generated = walk.clone();
    generated.properties.insert("rigline".into(), serde_json::json!({"model_hash": "0"}));
    for clip in [generated, Clip { name: "Walk_Backwards".into(), ..walk }] {
        assert_eq!(judged(&edited(scene.clone(), |raw| raw.clips.push(clip)), PI), (false, true));
    }
}

#[test]
fn shoes_show_the_front_of_a_rig_whose_joints_lie_in_one_plane() {
    let flattened = |scene: Scene| {
        let mut world = scene.world(&scene.rest_pose());
        world.iter_mut().for_each(|matrix| matrix.translation.z = 0.0);
        edited(scene, |raw| {
            for (index, node) in raw.nodes.iter_mut().enumerate().filter(|(_, node)| node.is_joint) {
                let above = node.parent.map(|parent| world[parent]).unwrap_or_default();
                node.rest = rigline_scene::Transform::from_matrix(above.inverse() * world[index]);
            }
            for skin in &mut raw.skins {
                skin.inverse_binds = skin.joints.iter().map(|&joint| world[joint].inverse()).collect();
            }
        })
    };
    let scene = nameless(flattened(fixture("humanoid")));
    assert_eq!(YAWS.map(|yaw| judged(&scene, yaw).0), [true; 4]);
}
