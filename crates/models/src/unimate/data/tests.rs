//! Production rigs, which the reference implementation does not take.

use glam::{DQuat, DVec3};
use rigline_anim::anatomy::{Anatomy, Overrides, Tree};
use rigline_scene::{Clip, Scene};
use rigline_testing::{edited, fixture, placed, skeleton};

use super::{skeleton::spectrum, *};

/// A turning, travelling clip in which every joint of the skeleton bends.
fn wriggle(puppet: &Puppet) -> (Vec<Frame>, Clip) {
    let tree = &puppet.skeleton.tree;
    let pose = |frame: usize| {
        let (time, mut turns) = (frame as f64, vec![DQuat::from_rotation_y(frame as f64 * 0.5)]);
        for (joint, parent) in tree.edges() {
            let bend = if tree.is_leaf(joint) { 0.0 } else { 0.2 * (time + joint as f64).sin() };
            turns.push(turns[parent] * DQuat::from_rotation_x(bend));
        }
        puppet.skeleton.pose(DVec3::new(0.1 * time, 1.0, 0.2 * time), turns)
    };
    let frames = puppet.encode(&(0..9).map(pose).collect::<Vec<_>>()).0;
    let clip = puppet.clip(&frames, &puppet.placement);
    (frames, clip)
}

fn assert_same(a: &[Frame], b: &[Frame]) {
    let rows = a.concat().into_iter().zip(b.concat());
    // The height above the floor is that of the lowest of all the poses, and the last pose is lost.
    let gaps =
        rows.flat_map(|(a, b)| [0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11].map(|channel| (a[channel] - b[channel]).abs()));
    let gap = gaps.max_by(f64::total_cmp).unwrap();
    assert!(gap < 1e-5, "{gap}");
}

fn assert_round_trip(scene: &Scene, most: usize) -> Vec<String> {
    let anatomy = Anatomy::of(scene, None).unwrap();
    let puppet = Puppet::new(scene, &anatomy, most, "objaverse").unwrap();
    let (frames, clip) = wriggle(&puppet);
    assert_same(&puppet.encode(&puppet.poses(&clip, frames.len())).0, &frames);
    assert!(puppet.labels.len() <= most && puppet.labels.iter().all(|label| labels::is_in_vocabulary(label)));
    puppet.labels
}

#[test]
fn features_survive_any_rig_and_any_joint_limit() {
    for name in ["humanoid", "quadruped", "bird", "insect", "snake", "fish", "lamp"] {
        assert_round_trip(&fixture(name), 70);
        assert_round_trip(&fixture(name), 12);
    }
    assert_round_trip(&placed(fixture("humanoid"), 2.0, DVec3::new(-0.01, 0.01, 0.01), DVec3::ONE), 70);
}

#[test]
fn feet_on_a_floor_root_hang_from_their_legs_and_nameless_joints_get_labels() {
    let scene = skeleton(&[
        ("floor", "", [0.0, 0.0, 0.0]),
        ("a", "floor", [0.0, 1.0, 0.0]),
        ("b", "a", [0.0, 1.3, 0.0]),
        ("c", "b", [0.0, 1.6, 0.0]),
        ("d_l", "b", [0.2, 1.4, 0.0]),
        ("e_l", "d_l", [0.5, 1.4, 0.0]),
        ("f_l", "e_l", [0.8, 1.4, 0.0]),
        ("g_l", "a", [0.1, 0.9, 0.0]),
        ("h_l", "g_l", [0.1, 0.5, 0.05]),
        ("i_l", "h_l", [0.1, 0.1, 0.0]),
        ("foot_l", "floor", [0.1, 0.1, 0.0]),
        ("toe_l", "foot_l", [0.1, 0.0, 0.15]),
    ]);
    let labels = assert_round_trip(&scene, 70);
    assert!(
        ["Hips", "Left Thigh", "Right Shin", "Left Foot"].iter().all(|label| labels.contains(&label.to_string())),
        "{labels:?}"
    );

    let anatomy = Anatomy::of(&scene, None).unwrap();
    let world = scene.world(&scene.pose(&wriggle(&Puppet::new(&scene, &anatomy, 70, "").unwrap()).1, 0.2));
    let at = |name: &str| world[scene.nodes.iter().position(|node| node.name == name).unwrap()].translation;
    assert!((at("foot_l").distance(at("h_l")) - DVec3::new(0.0, 0.4, 0.05).length()).abs() < 1e-6);
}

#[test]
fn a_rig_saved_in_mid_stride_is_seen_in_its_bind_pose() {
    let scene = fixture("humanoid");
    let anatomy = Anatomy::of(&scene, None).unwrap();
    let thigh = anatomy.points[anatomy.legs[0].hip].node;
    let striding = edited(scene.clone(), |raw| raw.nodes[thigh].rest.rotation *= DQuat::from_rotation_x(0.5));
    let its_anatomy = Anatomy::of(&striding, Some(anatomy.forward())).unwrap();
    let puppets =
        [Puppet::new(&scene, &anatomy, 70, "").unwrap(), Puppet::new(&striding, &its_anatomy, 70, "").unwrap()];
    let [plain, posed] = puppets
        .each_ref()
        .map(|puppet| puppet.scene.pose(&puppet.clip(&[puppet.skeleton.rest_frame()], &puppet.placement), 0.0));
    assert!(plain.locals[thigh].rotation.angle_between(posed.locals[thigh].rotation) < 1e-3);
    assert_round_trip(&striding, 70);
}

#[test]
fn a_user_can_label_a_joint() {
    let scene = fixture("lamp");
    let name = &scene.nodes[Anatomy::of(&scene, None).unwrap().points[1].node].name;
    let text = format!("version: 1\nunimate: {{ exact_labels: true, labels: {{ '{name}': Tentacle }} }}");
    let anatomy = Anatomy::with(&scene, &Overrides::parse(&text, &scene).unwrap()).unwrap();
    let puppet = Puppet::new(&scene, &anatomy, 70, "").unwrap();
    assert_eq!(puppet.labels[..2], [labels::exact(&scene.nodes[puppet.node(0)].name), "Tentacle".into()]);
}

#[test]
fn equal_limbs_get_eigenvectors_that_each_weigh_most_on_one_limb() {
    let (star, _) = Tree::below(0, &[None, Some(0), Some(0), Some(0)]);
    let rows = spectrum(&star, 2);
    let expected = [
        [0.0, 0.0],
        [2.0 / 6f64.sqrt(), 0.0],
        [-1.0 / 6f64.sqrt(), 0.5f64.sqrt()],
        [-1.0 / 6f64.sqrt(), -0.5f64.sqrt()],
    ];
    assert!(rows.concat().iter().zip(expected.concat()).all(|(a, b)| (a - b).abs() < 1e-9), "{rows:?}");
}
