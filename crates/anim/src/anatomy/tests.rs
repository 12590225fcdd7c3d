use std::f64::consts::{FRAC_PI_2, PI};

use glam::DVec3;
use rigline_scene::{Mesh, Node, Notes, RawScene, Scene, Surface, Transform};

use super::*;
use rigline_testing::{Joint, edited, fixture, placed, skeleton};

const TRUNK: [Joint; 7] = [
    ("root", "", [0.0, 0.0, 0.0]),
    ("hips", "root", [0.0, 1.0, 0.0]),
    ("chest", "hips", [0.0, 1.4, 0.0]),
    ("skull", "chest", [0.0, 1.7, 0.0]),
    ("thigh_l", "hips", [0.1, 0.95, 0.0]),
    ("knee_l", "thigh_l", [0.1, 0.5, 0.03]),
    ("ankle_l", "knee_l", [0.1, 0.08, 0.0]),
];

fn biped(more: &[Joint]) -> (Scene, Anatomy) {
    let scene = skeleton(&[&TRUNK, more].concat());
    let anatomy = Anatomy::of(&scene, None).unwrap();
    (scene, anatomy)
}

fn point(scene: &Scene, anatomy: &Anatomy, name: &str) -> Option<usize> {
    anatomy.points.iter().position(|point| scene.nodes[point.node].name == name)
}

#[test]
fn legs_that_are_modelled_lying_flat_are_legs() {
    let mut raw = fixture("insect").into_raw();
    for node in
        raw.nodes.iter_mut().filter(|node| ["tibia", "tarsus", "claw"].iter().any(|part| node.name.contains(part)))
    {
        let side = if node.name.ends_with("_l") { DVec3::X } else { DVec3::NEG_X };
        node.rest.translation = side * node.rest.translation.length();
    }
    let anatomy = Anatomy::of(&Scene::new(raw, &mut Notes::default()).unwrap(), Some(DVec3::Z)).unwrap();
    assert_eq!(anatomy.legs.iter().map(|leg| leg.rank).collect::<Vec<_>>(), [0, 0, 1, 1, 2, 2]);
}

#[test]
fn counts_the_legs_of_each_body_plan() {
    for (name, legs) in [("humanoid", 2), ("quadruped", 4), ("bird", 2), ("insect", 6), ("snake", 0), ("lamp", 0)] {
        let anatomy = Anatomy::of(&fixture(name), None).unwrap();
        assert_eq!(anatomy.legs.len(), legs, "{name}");
        assert!(anatomy.floor.abs() < 1e-3, "{name} stands at {}", anatomy.floor);
        for pair in anatomy.legs.chunks(2) {
            assert_eq!(anatomy.points[pair[0].foot].twin, Some(pair[1].foot), "{name}");
        }
    }
}

#[test]
fn a_body_is_the_same_wherever_it_stands_and_whichever_way_it_faces() {
    for name in ["humanoid", "quadruped", "bird", "insect", "fish", "snake"] {
        let plain = Anatomy::of(&fixture(name), None).unwrap();
        for yaw in [0.0, FRAC_PI_2, PI, -FRAC_PI_2, 0.6] {
            let moved = placed(fixture(name), yaw, DVec3::splat(100.0), DVec3::new(3.0, -2.0, 7.0));
            let anatomy = Anatomy::of(&moved, None).unwrap();
            assert!(anatomy.forward().distance(DVec3::new(yaw.sin(), 0.0, yaw.cos())) < 1e-4, "{name} at {yaw}");
            assert!(anatomy.points.iter().zip(&plain.points).all(|(a, b)| a.rest.distance(b.rest) < 1e-4), "{name}");
        }
    }
}

#[test]
fn toes_show_the_facing_when_names_say_nothing() {
    let nameless = edited(fixture("humanoid"), |raw| raw.nodes.iter_mut().for_each(|node| node.name.clear()));
    let anatomy = Anatomy::of(&placed(nameless, PI, DVec3::ONE, DVec3::ZERO), None).unwrap();
    assert!(anatomy.forward().distance(DVec3::NEG_Z) < 1e-9);
}

#[test]
fn the_names_of_the_sides_outweigh_a_head_that_leans_back() {
    let (scene, _) = biped(&[("head", "skull", [0.0, 1.8, -0.1])]);
    let anatomy = Anatomy::of(&placed(scene, PI, DVec3::ONE, DVec3::ZERO), None).unwrap();
    assert!(anatomy.forward().distance(DVec3::NEG_Z) < 1e-9 && !anatomy.is_facing_doubtful);
}

#[test]
fn a_root_on_the_floor_is_a_control_unless_it_deforms() {
    let (scene, anatomy) = biped(&[]);
    assert_eq!(point(&scene, &anatomy, "hips"), Some(0));
    assert_eq!(anatomy.controls, [Control { node: 0, follows: None }]);
    assert!(Anatomy::of(&fixture("lamp"), None).unwrap().controls.is_empty());
}

#[test]
fn a_foot_that_hangs_from_the_root_belongs_to_its_leg() {
    let (scene, anatomy) = biped(&[("foot_l", "root", [0.1, 0.06, 0.0]), ("toe_l", "foot_l", [0.1, 0.0, 0.15])]);
    let [foot, ankle, toe] = ["foot_r", "ankle_r", "toe_r"].map(|name| point(&scene, &anatomy, name).unwrap());
    assert_eq!(anatomy.tree.parent(foot), Some(ankle));
    assert!(anatomy.points[foot].is_detached && !anatomy.points[toe].is_detached);
    assert_eq!(anatomy.legs[1].foot, toe);
}

#[test]
fn an_ik_target_follows_the_joint_that_it_sits_on() {
    let (scene, anatomy) = biped(&[("targets", "root", [0.0; 3]), ("target_l", "targets", [0.1, 0.08, 0.0])]);
    assert_eq!(point(&scene, &anatomy, "target_l"), None);
    let target = anatomy.controls.iter().find(|control| scene.nodes[control.node].name == "target_l").unwrap();
    assert_eq!(target.follows, point(&scene, &anatomy, "ankle_l"));
}

#[test]
fn joints_that_halve_an_arm_are_twist_joints_and_its_elbow_is_not() {
    let arm = [("a_l", "chest"), ("b_l", "a_l"), ("elbow_l", "b_l"), ("c_l", "elbow_l"), ("d_l", "c_l")];
    let arm: Vec<Joint> = arm.iter().zip(0..).map(|(j, i)| (j.0, j.1, [0.2 + 0.14 * f64::from(i), 1.5, 0.0])).collect();
    let (scene, anatomy) = biped(&arm);
    let twists =
        anatomy.points.iter().filter(|point| point.is_twist).map(|point| scene.nodes[point.node].name.as_str());
    assert_eq!(twists.collect::<Vec<_>>(), ["b_l", "b_r", "c_l", "c_r"]);
}

#[test]
fn a_hierarchy_of_parts_is_a_skeleton_and_a_single_prop_is_not() {
    let surface = Surface {
        positions: vec![glam::Vec3::Y, glam::Vec3::X, glam::Vec3::Z],
        corners: vec![0, 1, 2],
        ..Surface::default()
    };
    let part = |parent| Node { parent, mesh: Some(0), rest: Transform::from_translation(DVec3::Y), ..Node::default() };
    let anatomy = |nodes: Vec<Node>| {
        let meshes = vec![Mesh { surfaces: vec![surface.clone()], ..Mesh::default() }];
        Anatomy::of(
            &Scene::new(RawScene { nodes, meshes, ..RawScene::default() }, &mut Notes::default()).unwrap(),
            None,
        )
    };
    assert_eq!(anatomy(vec![part(None), part(Some(0)), part(Some(1))]).unwrap().points.len(), 4);
    assert!(anatomy(vec![Node::default(), part(Some(0))]).unwrap_err().cause.contains("no skeleton"));
}

#[test]
fn the_spectrum_of_a_chain_runs_from_end_to_end() {
    let (chain, _) = Tree::below(0, &[None, Some(0), Some(1)]);
    let spectrum = chain.spectrum(3);
    assert!((spectrum[0][0].abs() - 0.5f64.sqrt()).abs() < 1e-9 && (spectrum[0][0] + spectrum[2][0]).abs() < 1e-9);
    assert!(spectrum.iter().all(|row| row[2] == 0.0));
    assert_eq!(chain.distance(2, 0), 2);
}

#[test]
fn names_split_into_words_in_every_convention() {
    assert_eq!(names::words("mixamorig:LeftUpLeg2"), ["left", "up", "leg", "2"]);
    assert_eq!(names::words("LHipJoint"), ["l", "hip", "joint"]);
    let sides =
        |names: &[&str]| lexicon::Name::read_all(names.iter().copied()).iter().map(|n| n.side).collect::<Vec<_>>();
    assert_eq!(sides(&["DEF-thigh.R", "lShldr", "Collar"]), [Side::Right, Side::Left, Side::Middle]);
    assert_eq!(sides(&["lfemur", "rfemur", "lowerback", "左腕"]), [Side::Left, Side::Right, Side::Middle, Side::Left]);
}

#[test]
fn a_damaged_anatomy_file_gives_a_body_or_an_error() {
    let scene = skeleton(&TRUNK);
    let sound = "version: 1\nforward: -z\nfloor: 0.25\nroles: { ankle_l: left_foot, skull: tail, root: control, hips: hips }\n\
                 follows:\n  ankle_r: thigh_r\n  chest: root\nunimate: { exact_labels: true, labels: { chest: Spine } }\n";
    rigline_testing::mutation::assert_survives(sound.as_bytes(), |bytes| {
        Character::of(&scene, &Overrides::parse(&rigline_scene::decode_text(bytes)?, &scene)?)
    });
}

#[test]
fn a_long_chain_of_short_bones_is_a_body_and_not_a_stack_of_roots() {
    let link = |index: usize| Node {
        parent: index.checked_sub(1),
        is_joint: true,
        rest: Transform::from_translation(DVec3::Z * 0.01),
        ..Node::default()
    };
    let raw = RawScene { nodes: (0..80).map(link).collect(), ..RawScene::default() };
    let anatomy = Anatomy::of(&Scene::new(raw, &mut Notes::default()).unwrap(), None).unwrap();
    assert!(anatomy.points.len() >= 78, "the body has {} points", anatomy.points.len());
}
