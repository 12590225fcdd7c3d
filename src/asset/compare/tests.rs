//! Each test spoils a copy of a small rig as a wrong writer would, or changes it as a right one may.

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Curve, Influence, Node, Notes, RawScene, Scene, Space, Surface, Transform};
use rigline_testing::{checked, tentacle};

use super::{Comparison, DEFAULT_TOLERANCE};

mod looks;

fn compare(a: &Scene, b: &Scene) -> Comparison {
    super::compare(a, b, &Notes::default())
}

fn after(change: impl FnOnce(&mut RawScene)) -> Comparison {
    let mut changed = tentacle();
    change(&mut changed);
    compare(&checked(tentacle()), &checked(changed))
}

fn fault_after(change: impl FnOnce(&mut RawScene)) -> String {
    after(change).fault(DEFAULT_TOLERANCE).expect("the change should be caught")
}

fn surface(scene: &mut RawScene) -> &mut Surface {
    &mut scene.meshes[0].surfaces[0]
}

fn rotation(scene: &mut RawScene, node: usize) -> &mut Curve<DQuat> {
    let mut tracks = scene.clips[0].tracks.iter_mut().filter(|track| track.node == node);
    let curve =
        tracks.find_map(|track| if let Channel::Rotation(curve) = &mut track.channel { Some(curve) } else { None });
    curve.unwrap()
}

#[test]
fn split_and_reordered_vertices_pass() {
    let comparison = after(|scene| {
        let old = surface(scene).clone();
        let sources = || old.corners.iter().rev().map(|&vertex| vertex as usize);
        let new = surface(scene);
        new.positions = sources().map(|vertex| old.positions[vertex]).collect();
        new.influences = sources().map(|vertex| old.influences.of(vertex).to_vec()).collect();
        new.corners = (0..old.corners.len() as u32).rev().collect();
        new.shapes[0].vertices = (0..).zip(sources()).filter(|(_, vertex)| *vertex == 0).map(|(new, _)| new).collect();
        new.shapes[0].positions = vec![old.shapes[0].positions[0]; new.shapes[0].vertices.len()];
    });
    assert!(comparison.mismatches.is_empty() && comparison.worst_mm() < 1e-3, "{comparison:?}");
}

#[test]
fn helper_nodes_and_changed_punctuation_pass() {
    let comparison = after(|scene| {
        scene.nodes.push(Node { name: "Armature".into(), ..Node::default() });
        scene.nodes[0].parent = Some(scene.nodes.len() - 1);
        scene.nodes.iter_mut().for_each(|node| node.name = node.name.replace(' ', "_").to_uppercase());
        scene.clips[0].name.insert_str(0, "Armature|");
        scene.clips.reverse();
    });
    assert!(comparison.mismatches.is_empty() && comparison.worst_mm() < 1e-3, "{comparison:?}");
}

#[test]
fn repeated_and_missing_names_are_paired_by_motion() {
    let named = |names: [&str; 4]| {
        let mut scene = tentacle();
        scene.nodes.iter_mut().zip(names).for_each(|(node, name)| node.name = name.into());
        checked(scene)
    };
    let comparison = compare(&named(["", "arm", "arm", "arm_1"]), &named(["joint0", "arm_1", "arm", "arm_1_1"]));
    assert_eq!(comparison.fault(1e-6), None);
}

#[test]
fn a_wrong_unit_or_axis_is_caught() {
    for wrong in [Space::y_up(0.01), Space::y_up(0.995), Space::z_up(1.0)] {
        assert!(fault_after(|scene| scene.convert_space(Space::STANDARD, wrong)).starts_with("joint"));
    }
}

#[test]
fn one_wrong_frame_is_named_with_its_joint_and_distance() {
    let joint = after(|scene| {
        let Channel::Translation(curve) = &mut scene.clips[1].tracks[0].channel else { panic!("the tip slides") };
        curve.values[17] += DVec3::X * 0.005;
    });
    let joint = joint.joint.unwrap();
    assert_eq!((joint.name.as_str(), joint.clip.as_deref(), joint.frame), ("arm 3", Some("reach"), Some(17)));
    assert!((joint.mm - 5.0).abs() < 1e-6);
}

#[test]
fn retiming_by_less_than_a_frame_is_caught() {
    let fault = fault_after(|scene| {
        let curve = rotation(scene, 1);
        curve.times = curve.times.iter().map(|time| time * 1.02).collect();
    });
    assert!(fault.contains("clip `wave`"), "{fault}");
}

#[test]
fn a_twisted_last_joint_is_caught_without_a_mesh() {
    let mut bare = tentacle();
    (bare.nodes[4].mesh, bare.clips[1].tracks) = (None, Vec::new());
    let mut twisted = bare.clone();
    rotation(&mut twisted, 3).values[5] *= DQuat::from_rotation_y(0.1);
    let fault = compare(&checked(bare), &checked(twisted)).fault(DEFAULT_TOLERANCE).unwrap();
    assert!(fault.starts_with("axes of joint `arm 3`") && fault.contains("frame 5"), "{fault}");
}

#[test]
fn lost_things_are_named() {
    assert_eq!(fault_after(|scene| drop(scene.clips.remove(0))), "clip `wave` is missing");
    assert_eq!(fault_after(|scene| scene.clips[0].duration = 0.5), "clip `wave` lasts 0.500 s instead of 1.000 s");
    assert_eq!(fault_after(|scene| scene.nodes[2].name = "other".into()), "a joint is missing (`arm 2`)");
    assert_eq!(fault_after(|scene| surface(scene).corners.clear()), "the meshes are missing");
}

#[test]
fn one_wrong_weight_is_caught_though_no_clip_shows_it() {
    let mut still = tentacle();
    still.clips.clear();
    let mut wrong = still.clone();
    let old = surface(&mut wrong).influences.clone();
    let stray = |vertex| (vertex == 2).then_some(Influence { joint: 3, weight: 0.05 });
    surface(&mut wrong).influences = (0..old.len()).map(|v| old.of(v).iter().copied().chain(stray(v))).collect();
    let fault = compare(&checked(still), &checked(wrong)).fault(DEFAULT_TOLERANCE).unwrap();
    assert!(fault.starts_with("vertex of `skin`") && fault.contains("test pose"), "{fault}");
}

#[test]
fn a_wrong_bind_matrix_or_blend_shape_is_caught() {
    assert!(fault_after(|scene| scene.skins[0].inverse_binds[2].translation.x += 0.01).starts_with("vertex"));
    assert!(fault_after(|scene| surface(scene).shapes[0].positions[0] *= 0.9).starts_with("vertex"));
    let fault = fault_after(|scene| {
        let Channel::Weight { curve, .. } = &mut scene.clips[1].tracks[1].channel else { panic!("the shape is keyed") };
        curve.values[23] += 0.2;
    });
    assert!(fault.contains("frame 23 of clip `reach`"), "{fault}");
}

#[test]
fn a_mesh_that_is_shown_very_often_is_still_compared() {
    let mut forest = RawScene { meshes: tentacle().meshes, ..RawScene::default() };
    let tree = surface(&mut forest);
    (tree.influences, tree.shapes, tree.positions) = (Default::default(), Vec::new(), tree.positions.repeat(500));
    forest.meshes[0].shapes.clear();
    let place = |index| Transform::from_translation(DVec3::X * f64::from(index) * 0.01);
    forest.nodes = (0..1000).map(|index| Node { mesh: Some(0), rest: place(index), ..Node::default() }).collect();
    let mut wrong = forest.clone();
    wrong.nodes[500].rest.scale *= 1.1;
    let (forest, wrong) = (checked(forest), checked(wrong));
    assert_eq!(compare(&forest, &forest).fault(0.0), None);
    assert!(compare(&forest, &wrong).fault(DEFAULT_TOLERANCE).unwrap().starts_with("vertex"));
}
