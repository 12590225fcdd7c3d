use glam::{DQuat, DVec3};
use proptest::{prelude::*, sample::select};
use rigline_scene::{Axis, Channel, Clip, Curve, Mesh, Node, Notes, RawScene, Scene, Space, Track, Transform};

use crate::{LEG, METRES, assert_near, position, read, seeded};

const LEFT_HANDED: Space = Space { unit_metres: 0.01, right: Axis::Y, up: Axis::Z, front: Axis::NegativeX };

fn checked(raw: RawScene) -> Scene {
    Scene::new(raw, &mut Notes::default()).unwrap()
}

fn export(scene: &Scene, space: Space) -> (String, Notes) {
    let held = rigline_bvh::holdable(scene).unwrap();
    (String::from_utf8(rigline_bvh::write(&held.scene, space).unwrap().bytes).unwrap(), held.notes)
}

fn joint(name: &str, parent: Option<usize>) -> Node {
    Node { name: name.into(), parent, is_joint: true, rest: Transform::from_translation(DVec3::Y), ..Node::default() }
}

fn clip(duration: f64, tracks: Vec<Track>) -> Clip {
    Clip { duration, frame_rate: Some(10.0), tracks, ..Clip::default() }
}

fn vectors() -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-2.0..2.0).prop_map(DVec3::from_array)
}

#[test]
fn a_bvh_goes_back_with_its_names_channels_and_numbers() {
    let text =
        LEG.replace("Hips", "The Hips").replace("3 Zrotation Xrotation", "3 Xrotation Zrotation").replace("-90", "-80");
    for space in [METRES, Space::z_up(0.01), LEFT_HANDED] {
        let (written, notes) = export(&rigline_bvh::read(text.as_bytes(), space).unwrap().scene, space);
        assert_eq!(written, text.replace("  ", "\t").replace("0.0333333", "0.033333333333"));
        assert!(notes.is_empty());
    }
}

#[test]
fn a_spin_has_no_flips() {
    let turns = (0..=40).map(|frame| DQuat::from_rotation_x(f64::from(frame * 20).to_radians())).collect();
    let curve = Curve::linear((0..=40).map(|frame| f64::from(frame) / 10.0).collect(), turns);
    let clips = vec![clip(4.0, vec![Track::new(0, Channel::Rotation(curve))])];
    let (text, _) =
        export(&checked(RawScene { nodes: vec![joint("wheel", None)], clips, ..RawScene::default() }), METRES);
    for (frame, row) in text.lines().rev().take(41).enumerate() {
        assert_eq!(row, format!("0 1 0 0 {} 0", 800 - 20 * frame));
    }
}

#[test]
fn names_become_single_unique_words_under_one_root() {
    let names = ["left arm", "hand", "hand", "hand_1", "", "Root", "a}\nb"];
    let nodes = names.map(|name| joint(name, None)).into();
    let (text, notes) = export(&checked(RawScene { nodes, ..RawScene::default() }), METRES);
    let scene = read(text).scene;
    let written: Vec<_> = scene.nodes.iter().filter(|node| node.is_joint).map(|node| node.name.as_str()).collect();
    assert_eq!(written, ["Root_1", "left_arm", "hand", "hand_2", "hand_1", "joint", "Root", "a__b"]);
    assert!(notes.mention("renamed") && notes.mention("root joint is added"));
}

#[test]
fn without_joints_every_node_is_one_and_without_a_clip_there_is_one_frame() {
    let lid = Node { is_joint: false, mesh: Some(0), ..joint("lid", Some(0)) };
    let nodes = vec![Node { is_joint: false, ..joint("box", None) }, lid];
    let (text, notes) =
        export(&checked(RawScene { nodes, meshes: vec![Mesh::default()], ..RawScene::default() }), METRES);
    assert!(text.contains("Frames: 1\n") && notes.mention("meshes are dropped"));
    assert_near(position(&read(text).scene, "lid", 0.0), [0.0, 2.0, 0.0]);
    assert_eq!(read(export(&checked(RawScene::default()), METRES).0).scene.nodes[0].name, "Root");
}

#[test]
fn a_leaf_ends_at_its_tip() {
    let mut head = joint("head", None);
    head.rest.rotation = DQuat::from_rotation_z(90f64.to_radians());
    head.properties.insert("tip".into(), [2.0, 0.0, 0.0].into());
    let (text, notes) = export(&checked(RawScene { nodes: vec![head], ..RawScene::default() }), METRES);
    assert_near(position(&read(text).scene, "head_end", 0.0), [0.0, 3.0, 0.0]);
    assert!(notes.is_empty());
}

#[test]
fn each_loss_is_stated() {
    let growth = Channel::Scale(Curve::linear([0.0, 0.25].into(), vec![DVec3::ONE, DVec3::splat(2.0)]));
    let mut nodes = vec![joint("a", None), joint("b", Some(0)), Node::default()];
    nodes[0].properties.insert("mass".into(), 3.into());
    let clips = vec![clip(0.25, vec![Track::new(0, growth.clone()), Track::new(2, growth)]), clip(1.0, Vec::new())];
    let (text, notes) = export(&checked(RawScene { nodes, clips, ..RawScene::default() }), METRES);
    for loss in ["animated scale", "clips after the first", "properties", "no joint", "lengthened", "between frames"] {
        assert!(notes.mention(loss), "{loss}");
    }
    assert_near(position(&read(text).scene, "b", 0.3), [0.0, 3.0, 0.0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn joints_keep_their_world_positions_and_turns(
        parts in prop::collection::vec((prop::array::uniform4(vectors()), select(&[1.0, 0.5, -2.0][..]), any::<(u8, bool)>()), 1..8),
        space in select(vec![METRES, Space::z_up(0.01), LEFT_HANDED]),
    ) {
        let (mut nodes, mut tracks) = (Vec::new(), Vec::new());
        for (index, ([translation, turn, to, turn_to], scale, (parent, is_joint))) in parts.into_iter().enumerate() {
            let rest = Transform { translation, rotation: DQuat::from_scaled_axis(turn), scale: DVec3::splat(scale) };
            nodes.push(Node { rest, is_joint, ..joint(&index.to_string(), (usize::from(parent) % (index + 1)).checked_sub(1)) });
            let turns = vec![rest.rotation, DQuat::from_scaled_axis(turn_to)];
            tracks.push(Track::new(index, Channel::Rotation(Curve::linear([0.0, 1.0].into(), turns))));
            let slide = Channel::Translation(Curve::linear([0.3, 1.0].into(), vec![translation, to]));
            tracks.extend((parent < 80).then(|| Track::new(index, slide)));
        }
        let scene = checked(RawScene { nodes, clips: vec![clip(1.0, tracks)], ..RawScene::default() });
        let back = rigline_bvh::read(export(&scene, space).0.as_bytes(), space).unwrap().scene;
        let rest = scene.world(&scene.rest_pose());
        for &time in scene.clips[0].frame_times().iter() {
            let [ours, theirs] = [&scene, &back].map(|scene| scene.world(&scene.pose(&scene.clips[0], time)));
            for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| node.is_joint) {
                let found = theirs[back.nodes.iter().position(|other| other.name == node.name).unwrap()];
                assert_near(found.translation, ours[index].translation);
                prop_assert!(found.matrix3.abs_diff_eq(ours[index].matrix3 * rest[index].matrix3.inverse(), 1e-6));
            }
        }
    }
}
