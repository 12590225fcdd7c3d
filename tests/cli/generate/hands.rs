//! Fingers and jaws, which are posed by rule.

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Influence, Node, RawScene, Scene, Track, Transform};

use super::{frames, path, take};
use crate::{
    rigs::{glb, read_glb},
    scratch::fixture,
};

const PHALANX: f64 = 0.03;

/// Adds a chain of joints, each `bone` from the last and bent by `bend`. A stray vertex makes each move some skin.
fn add_chain(raw: &mut RawScene, parent: &str, names: &[String], start: DVec3, bone: DVec3, bend: DQuat) {
    let mut parent = raw.nodes.iter().position(|node| node.name == parent);
    for (number, name) in names.iter().enumerate() {
        let rest = Transform { translation: if number == 0 { start } else { bone }, rotation: bend, scale: DVec3::ONE };
        raw.nodes.push(Node { name: name.clone(), parent: parent.replace(raw.nodes.len()), rest, ..Node::default() });
        let lineage = std::iter::successors(parent, |&node| raw.nodes[node].parent);
        let world = lineage.fold(DAffine3::IDENTITY, |below, node| raw.nodes[node].rest.matrix() * below);
        let (skin, surface) = (&mut raw.skins[0], &mut raw.meshes[0].surfaces[0]);
        surface.normals = None;
        surface.corners.extend([0, 1, surface.positions.len() as u32]);
        surface.positions.push(world.translation.as_vec3());
        surface.influences.push([Influence { joint: skin.joints.len() as u32, weight: 1.0 }]);
        skin.joints.push(raw.nodes.len() - 1);
        skin.inverse_binds.push(world.inverse());
    }
}

/// The humanoid with a jaw, and with fingers whose joints each rest curled by `curl` radians.
fn handy(curl: f64) -> RawScene {
    let mut raw = read_glb(&fixture("humanoid")).into_raw();
    for (side, sign) in [("l", 1.0), ("r", -1.0)] {
        for (finger, z) in [("index", 0.03), ("middle", 0.01), ("ring", -0.01), ("pinky", -0.03)] {
            let names = ["1", "2", "3", "tip"].map(|joint| format!("{finger}_{joint}_{side}"));
            let (start, bend) = (DVec3::new(0.09 * sign, 0.0, z), DQuat::from_rotation_z(-curl * sign));
            add_chain(&mut raw, &format!("hand_{side}"), &names, start, DVec3::X * PHALANX * sign, bend);
        }
    }
    let names = ["jaw", "jaw_tip"].map(String::from);
    add_chain(&mut raw, "head", &names, DVec3::new(0.0, 0.04, 0.03), DVec3::new(0.0, -0.03, 0.1), DQuat::IDENTITY);
    raw
}

/// On each frame, how far a fingertip is from its knuckle, where 1 is straight.
fn straightness(scene: &Scene, finger: &str, side: &str) -> Vec<f64> {
    let [knuckle, tip] = ["1", "tip"].map(|joint| path(scene, &format!("{finger}_{joint}_{side}")));
    knuckle.iter().zip(tip).map(|(knuckle, tip)| knuckle.distance(tip) / (3.0 * PHALANX)).collect()
}

fn is_relaxed(values: &[f64]) -> bool {
    values.iter().all(|value| (0.92..0.98).contains(value))
}

#[test]
fn fingers_relax_from_any_rest_pose_unless_the_take_is_raw() {
    for curl in [0.0, 1.2] {
        let scene = read_glb(&take(glb(handy(curl)), "stands still", ""));
        assert!(["l", "r"].iter().all(|side| is_relaxed(&straightness(&scene, "middle", side))), "{curl}");
        // They curl towards the palm, which faces down at rest.
        let node = |name: &str| scene.nodes.iter().position(|node| node.name == name).unwrap();
        let world = &frames(&scene)[0];
        assert!(world[node("hand_r")].inverse().transform_point3(world[node("middle_tip_r")].translation).y < -0.03);
    }
    let raw = read_glb(&take(glb(handy(0.0)), "stands still", "--raw"));
    assert!(straightness(&raw, "middle", "l").iter().all(|value| *value > 0.999));
}

#[test]
fn the_sentence_shapes_the_hand_that_it_names() {
    let scene = read_glb(&take(glb(handy(0.0)), "punches with the left fist", ""));
    assert!(straightness(&scene, "index", "l").iter().all(|value| *value < 0.65));
    assert!(is_relaxed(&straightness(&scene, "index", "r")));

    let scene = read_glb(&take(glb(handy(0.0)), "points to the left with his right hand", ""));
    let [index, ring] = ["index", "ring"].map(|finger| straightness(&scene, finger, "r"));
    assert!(index.iter().zip(ring).any(|(index, ring)| *index > 0.99 && ring < 0.65));
    assert!(is_relaxed(&straightness(&scene, "ring", "l")));

    let scene = read_glb(&take(glb(handy(0.0)), "walks in place without punching", ""));
    assert!(is_relaxed(&straightness(&scene, "index", "r")));
}

#[test]
fn an_edit_keeps_the_fingers_of_a_kept_arm() {
    let mut raw = handy(0.0);
    let keys = Curve::linear([0.0, 1.0].into(), vec![DQuat::IDENTITY, DQuat::from_rotation_y(0.3)]);
    let tracks =
        vec![Track::new(raw.nodes.iter().position(|node| node.name == "forearm_l").unwrap(), Channel::Rotation(keys))];
    raw.clips = vec![Clip { name: "own".into(), duration: 1.0, tracks, ..Clip::default() }];
    let scene = read_glb(&take(glb(raw), "punches", "--edit own --keep-joints upper_arm_l"));
    assert!(straightness(&scene, "index", "l").iter().all(|value| *value > 0.999));
    assert!(straightness(&scene, "index", "r").iter().all(|value| *value < 0.65));
}

#[test]
fn a_jaw_opens_to_shout_and_else_stays_shut() {
    let gape = |prompt: &str| {
        let scene = read_glb(&take(glb(handy(0.0)), prompt, ""));
        let (clip, jaw) = (&scene.clips[0], scene.nodes.iter().position(|node| node.name == "jaw").unwrap());
        let opening = |&time: &f64| scene.pose(clip, time).locals[jaw].rotation.to_scaled_axis().x.to_degrees();
        clip.frame_times().iter().map(opening).fold(0.0, f64::max)
    };
    assert!(gape("jumps and shouts") > 15.0 && gape("jumps") < 1.0);
}
