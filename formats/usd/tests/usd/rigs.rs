//! Rigs that UsdSkel has no direct way to hold.

use rigline_scene::*;
use rigline_usd::Encoding;

use crate::{DAffine3, DVec3, scenes::*, world};

#[test]
fn nodes_may_lie_between_and_below_joints() {
    let mut raw = arm();
    raw.nodes.extend([at("twist", Some(0), [0.5, 0.0, 0.0]), Node { mesh: Some(1), ..at("sword", Some(1), [1.0; 3]) }]);
    raw.nodes[1].parent = Some(3);
    raw.meshes.push(mesh(vec![triangle([None; 3])]));
    raw.clips[0].tracks.extend([turn(3, -1.0), turn(4, 2.0)]);
    let (back, notes) = assert_survives(&checked(raw));
    assert!(notes.mention("become joints"));
    assert_eq!(back.skins.len(), 1);
}

#[test]
fn a_joint_keeps_its_name_before_a_prop_does() {
    let mut raw = arm();
    raw.nodes.insert(1, at("elbow", Some(0), [1.0; 3]));
    (raw.nodes[2].parent, raw.skins[0].joints[1]) = (Some(1), 2);
    assert!(as_text(&checked(raw)).contains("shoulder/elbow_1/elbow"));
}

#[test]
fn one_skin_may_have_roots_under_different_nodes() {
    let mut raw = arm();
    raw.nodes.extend([at("left", None, [1.0; 3]), at("right", None, [2.0; 3]), at("deeper", Some(4), [1.0; 3])]);
    (raw.nodes[0].parent, raw.nodes[1].parent) = (Some(3), Some(5));
    raw.clips[0].tracks.push(turn(4, 1.0));
    assert_survives(&checked(raw));
}

#[test]
fn skins_may_differ_in_their_bind_poses() {
    let second = |change: &dyn Fn(&mut Skin)| {
        let mut raw = arm();
        raw.nodes.push(Node { mesh: Some(0), skin: Some(1), ..at("coat", None, [0.0; 3]) });
        raw.skins.push(raw.skins[0].clone());
        change(&mut raw.skins[1]);
        assert_survives(&checked(raw)).1
    };
    let shift = DAffine3::from_rotation_x(1.0);
    assert!(second(&|skin| skin.inverse_binds.iter_mut().for_each(|matrix| *matrix *= shift)).is_empty());
    assert!(second(&|skin| skin.inverse_binds[1] *= shift).mention("several bind poses"));
}

#[test]
fn a_flat_bind_matrix_is_named_whatever_rounding_makes_of_its_inverse() {
    for step in 1..20 {
        let (mut raw, twice) = (arm(), DVec3::new(0.211, -0.298, 0.047) * f64::from(step));
        raw.skins[0].inverse_binds[1].matrix3 = glam::DMat3::from_cols(twice, twice, DVec3::new(1.1, 0.7, 1.3));
        let (_, notes) = round_trip(&checked(raw), Encoding::Usda, Space::STANDARD);
        assert!(notes.mention("no inverse"), "{twice}");
    }
}

#[test]
fn a_vertex_with_no_weights_follows_its_node() {
    let mut raw = arm();
    raw.meshes[0] = mesh(vec![triangle([Some(0), None, Some(1)])]);
    raw.clips[0].tracks.push(turn(2, 1.5));
    assert_survives(&checked(raw));
}

#[test]
fn a_scaled_armature_is_bound_without_scale_beside_its_mesh() {
    let mut raw = arm();
    raw.nodes.push(at("armature", None, [1.0, 0.0, 0.0]));
    (raw.nodes[0].parent, raw.nodes[3].rest.scale) = (Some(3), DVec3::splat(0.01));
    let unbind = raw.nodes[3].rest.matrix().inverse();
    raw.skins[0].inverse_binds.iter_mut().for_each(|matrix| *matrix *= unbind);
    let scene = checked(raw);
    let (back, _) = assert_survives(&scene);
    assert!(back.skins[0].inverse_binds[1].abs_diff_eq(scene.skins[0].inverse_binds[1], 1e-9));
    let text = as_text(&scene);
    assert!(
        text.contains("bindTransforms = [((1, 0, 0, 0)") && text.contains("\n        def Mesh \"bodyShape\""),
        "{text}"
    );
}

#[test]
fn rounded_scales_do_not_add_up_along_a_chain() {
    let joint =
        |index: usize| Node { is_joint: true, ..at(&format!("j{index}"), index.checked_sub(1), [1.0, 0.0, 0.0]) };
    // Half precision would make it 1, and the last joint 4% too small.
    let grow = |node| Track::new(node, Channel::Scale(Curve::linear([0.0].into(), vec![DVec3::splat(1.0004)])));
    let clips = vec![clip("grow", (0..100).map(grow).collect())];
    let scene = checked(RawScene { nodes: (0..100).map(joint).collect(), clips, ..RawScene::default() });
    let (back, notes) = round_trip(&scene, Encoding::Usdc, Space::STANDARD);
    assert_same(&scene, &back, 1e-3);
    let tip = |scene| world(scene, "j99", Some((0, 0.5))).translation;
    assert!(tip(&scene).distance(tip(&back)) < 1e-5 && notes.mention("rounded"));
    assert!(back.skins.is_empty());
}

#[test]
fn depth_has_a_limit() {
    let chain = |length: usize| {
        let nodes = (0..length).map(|index| at("n", index.checked_sub(1), [0.0; 3])).collect();
        checked(RawScene { nodes, ..RawScene::default() })
    };
    for encoding in [Encoding::Usda, Encoding::Usdc] {
        assert!(rigline_usd::write(&chain(2500), encoding, Space::STANDARD, "a").is_ok());
        assert_eq!(round_trip(&chain(100), encoding, Space::STANDARD).0.nodes.len(), 100);
    }
    let error = rigline_usd::write(&chain(2501), Encoding::Usdc, Space::STANDARD, "a").unwrap_err();
    assert!(error.cause.contains("2500 levels"));
}

#[test]
fn the_skel_roots_extent_holds_skins_props_and_blend_shapes_on_every_frame() {
    let mut raw = arm();
    raw.nodes.push(Node { mesh: Some(1), weights: vec![1.0], ..at("crate", None, [-9.0, 0.0, 0.0]) });
    let offsets = ShapeOffsets { vertices: vec![0], positions: vec![glam::Vec3::Z * 7.0], normals: Vec::new() };
    let surfaces = vec![Surface { shapes: vec![offsets], ..triangle([None; 3]) }];
    raw.meshes.push(Mesh { surfaces, shapes: vec![BlendShape::default()], ..Mesh::default() });
    raw.clips[0].tracks.push(Track::new(
        0,
        Channel::Translation(Curve::linear([0.0, 1.0].into(), vec![DVec3::ZERO, DVec3::Y * 20.0])),
    ));
    let scene = checked(raw);
    let text = as_text(&scene);
    let numbers = |line: &str| -> Vec<f64> {
        line.split(['(', ')', ',', ']']).skip(1).filter_map(|n| n.trim().parse().ok()).collect()
    };
    let samples = text.split_once("extent.timeSamples = {").unwrap().1.split('}').next().unwrap();
    let rows: Vec<&str> = samples.lines().filter(|line| line.contains(':')).collect();
    assert!(rows.len() > 10);
    for row in rows {
        let (code, extent) = row.split_once(':').unwrap();
        let moment = Some((0, code.trim().parse::<f64>().unwrap() / scene.clips[0].rate() - scene.clips[0].start));
        let [low, high] = [0, 3].map(|at| DVec3::from_slice(&numbers(extent)[at..]));
        let points = [crate::points(&scene, "body", moment), crate::points(&scene, "crate", moment)].concat();
        let [least, most] = [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
        assert!((least - low).min_element() > -1e-4 && (high - most).min_element() > -1e-4, "{row}");
        assert!(low.distance(least) < 2.0 && high.distance(most) < 2.0, "{row}");
    }
}
