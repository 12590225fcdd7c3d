use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use rigline_scene::Scene;
use rigline_testing::{edited, fixture, skeleton};

use super::*;
use crate::anatomy::{Anatomy, Character, Convention, Overrides};

/// The role of each joint, in the order of the scene's nodes.
fn roles(scene: &Scene, overrides: &str) -> BTreeMap<usize, String> {
    let overrides = Overrides::parse(&format!("version: 1\n{overrides}"), scene).unwrap();
    Character::of(scene, &overrides).unwrap().joints.iter().map(|joint| (joint.node, joint.role.to_string())).collect()
}

fn role_of(scene: &Scene, overrides: &str, name: &str) -> String {
    roles(scene, overrides)[&scene.nodes.iter().position(|node| node.name == name && node.is_joint).unwrap()].clone()
}

/// Labels lines of `role name parent` by names and parents alone. A line with `*` stands for both sides.
fn assert_labelled(lines: &str, [left, right]: [&str; 2]) {
    let both = |line: &str| [line.replace('*', left), line.replace("left_", "right_").replace('*', right)];
    let mut lines: Vec<String> = lines.split(';').flat_map(both).collect();
    lines.dedup();
    lines.reverse();
    let joints: Vec<Vec<&str>> = lines.iter().map(|line| line.split_whitespace().collect()).collect();
    let names = Name::read_all(joints.iter().map(|joint| joint[1]));
    let parents = joints.iter().map(|joint| joints.iter().position(|other| other.get(1) == joint.get(2)));
    let evidence: Vec<_> =
        names.into_iter().zip(parents).map(|(name, parent)| Evidence { name, parent, shape: None }).collect();
    for (joint, role) in joints.iter().zip(label(&evidence)) {
        assert_eq!(role.to_string(), joint[0], "{}", joint[1]);
    }
}

#[test]
fn conventions_that_have_no_preset_are_read_from_their_words() {
    let studio = "root Armadillo_World; hips Armadillo_COG_jnt Armadillo_World;
        spine Armadillo_back1_jnt Armadillo_COG_jnt; spine Armadillo_back2_jnt Armadillo_back1_jnt;
        neck Armadillo_neck_jnt Armadillo_back2_jnt; head Armadillo_skull_jnt Armadillo_neck_jnt;
        left_clavicle Armadillo_*_scapula Armadillo_back2_jnt; left_upper_arm Armadillo_*_shoulder Armadillo_*_scapula;
        left_forearm Armadillo_*_elbow Armadillo_*_shoulder; left_forearm_twist Armadillo_*_roll Armadillo_*_elbow;
        left_hand Armadillo_*_wrist Armadillo_*_roll; left_thumb_1 Armadillo_*_thumbA Armadillo_*_wrist;
        left_thigh Armadillo_*_hip Armadillo_COG_jnt; left_shin Armadillo_*_knee Armadillo_*_hip;
        left_foot Armadillo_*_ankle Armadillo_*_knee; left_toe Armadillo_*_ball Armadillo_*_ankle;
        end Armadillo_*_toeEnd Armadillo_*_ball; control Armadillo_*_footIK Armadillo_World";
    assert_labelled(studio, ["Lf", "Rt"]);
    let mmd = "hips センター; spine 上半身 センター; neck 首 上半身; head 頭 首; pelvis 下半身 センター;
        left_clavicle *肩 上半身; left_upper_arm *腕 *肩; left_forearm *ひじ *腕; left_hand *手首 *ひじ;
        left_thigh *足 下半身; left_shin *ひざ *足; left_foot *足首 *ひざ";
    assert_labelled(mmd, ["左", "右"]);
}

#[test]
fn each_body_plan_gets_its_roles() {
    let expected = [
        ("humanoid", "root root, shoulder_l left_clavicle, hand_r right_hand, toe_l left_toe, head_top end"),
        ("quadruped", "chest spine, front_paw_l left_front_foot, hind_lower_leg_r right_hind_lower_leg, tail_2 tail"),
        ("bird", "body hips, lower_wing_l left_lower_wing, outer_wing_r right_outer_wing, foot_l left_foot"),
        ("insect", "middle_femur_l left_middle_upper_leg, front_tibia_r right_front_lower_leg"),
        ("fish", "fin_l left_upper_fin, spine_2 tail, head head"),
    ];
    for (name, pairs) in expected {
        let scene = fixture(name);
        for (joint, role) in pairs.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert_eq!(role_of(&scene, "", joint), role, "{name}: {joint}");
        }
    }
}

#[test]
fn meaningless_names_fall_back_on_structure() {
    for name in ["humanoid", "quadruped", "bird"] {
        let numbered = edited(fixture(name), |raw| {
            raw.nodes
                .iter_mut()
                .enumerate()
                .for_each(|(index, node)| node.name = format!("Bone.{:03}", index * 7 % 41));
        });
        // Only its name makes a toe of a last joint that moves no skin.
        let named = roles(&fixture(name), "");
        for (node, role) in roles(&numbered, "") {
            assert!(role == named[&node] || role == "end" && numbered.children(node).is_empty(), "{name}: {role}");
        }
    }
}

#[test]
fn a_collar_bone_on_the_midline_and_a_twist_joint_in_the_thigh_need_no_names() {
    let scene = skeleton(&[
        ("a", "", [0.0, 1.0, 0.0]),
        ("b", "a", [0.0, 1.4, 0.0]),
        ("c", "b", [0.0, 1.7, 0.0]),
        ("d_l", "b", [0.0, 1.4, 0.0]),
        ("e_l", "d_l", [0.22, 1.45, 0.0]),
        ("f_l", "e_l", [0.49, 1.45, 0.0]),
        ("g_l", "f_l", [0.68, 1.45, 0.02]),
        ("h_l", "a", [0.1, 0.95, 0.0]),
        ("i_l", "h_l", [0.1, 0.73, 0.01]),
        ("j_l", "i_l", [0.1, 0.5, 0.02]),
        ("k_l", "j_l", [0.1, 0.08, 0.0]),
        ("m_l", "k_l", [0.1, 0.0, 0.15]),
    ]);
    let found = ["d_l", "g_l", "i_l", "j_l"].map(|name| role_of(&scene, "", name));
    assert_eq!(found, ["left_clavicle", "left_hand", "left_thigh_twist", "left_shin"]);
}

#[test]
fn a_foot_far_from_its_leg_joins_it_by_name() {
    let scene = skeleton(&[
        ("hips", "", [0.0, 1.0, 0.0]),
        ("head", "hips", [0.0, 1.7, 0.0]),
        ("thigh_l", "hips", [0.1, 0.95, 0.0]),
        ("shin_l", "thigh_l", [0.1, 0.5, 0.02]),
        ("foot_l", "hips", [0.1, 0.05, 0.0]),
    ]);
    assert_eq!(["thigh_r", "foot_r"].map(|name| role_of(&scene, "", name)), ["right_thigh", "right_foot"]);
}

#[test]
fn a_rig_that_rests_in_mid_stride_is_read_in_its_bind_pose() {
    let posed = edited(fixture("humanoid"), |raw| {
        let thigh = raw.nodes.iter_mut().find(|node| node.name == "thigh_l").unwrap();
        thigh.rest.rotation *= DQuat::from_rotation_x(1.4);
    });
    let (bound, character) = (fixture("humanoid"), Character::of(&posed, &Overrides::default()).unwrap());
    let world = bound.world(&bound.rest_pose());
    assert!(character.world.iter().zip(world).all(|(a, b)| a.abs_diff_eq(b, 1e-5)));
}

#[test]
fn every_role_and_preset_reads_back() {
    for convention in Convention::all() {
        assert!(convention.required().count() >= 18, "{}", convention.name);
        for (role, _) in convention.required() {
            assert!(role.is_part() && role.to_string().parse() == Ok(role), "{}: {role}", convention.name);
        }
    }
}

#[test]
fn overrides_change_the_roles_and_the_body() {
    let scene = fixture("quadruped");
    let text = "forward: -z\nfloor: 0.25\nroles:\n  spine: other\n  tail_3: control\n  tail_tip: control\n";
    assert_eq!(role_of(&scene, text, "spine"), "other");
    let anatomy = Anatomy::with(&scene, &Overrides::parse(&format!("version: 1\n{text}"), &scene).unwrap()).unwrap();
    assert!(anatomy.forward().distance(DVec3::NEG_Z) < 1e-9 && anatomy.floor == 0.25);
    assert_eq!(anatomy.controls.len(), 2);

    let arms = "version: 1\nroles: { front_paw_l: left_hand, front_paw_r: right_hand }";
    assert_eq!(Anatomy::with(&scene, &Overrides::parse(arms, &scene).unwrap()).unwrap().legs.len(), 2);
}

#[test]
fn a_fault_in_overrides_gets_its_line() {
    let fault = |text: &str| Overrides::parse(text, &fixture("humanoid")).unwrap_err().to_string();
    assert_eq!(
        fault("version: 1\nroles:\n  hnad_l: left_hand"),
        "line 3: the rig has no joint `hnad_l`; did you mean `hand_l`?"
    );
    assert!(fault("version: 2\nwings: 4").contains("version 2"));
    assert!(fault("version: 1\nroles:\n  hand_l: left_hnd").contains("did you mean `left_hand`"));
    assert!(fault("version: 1\nfollows:\n  thigh_l: foot_l").starts_with("line 3: a joint cannot follow"));
}
