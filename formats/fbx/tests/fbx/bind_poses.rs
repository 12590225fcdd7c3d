//! Autodesk's rules for a bind pose. [`crate::write`] holds every export of these tests to them.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Channel, Curve, Node, RawScene, Skin, Space, Track, Transform};

use crate::{
    assert_near,
    build::{character, checked, named},
    read, vertices, world, write,
};

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

/// What `FbxPose::IsValidBindPose` asks, at its default tolerance. Each skinned mesh must also be in some pose.
#[track_caller]
pub fn assert_valid(bytes: &[u8]) {
    let file = ufbx::load_memory(bytes, ufbx::LoadOpts::default()).expect("ufbx opens the file");
    fn clusters(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::SkinCluster> {
        node.mesh.iter().flat_map(|mesh| &mesh.skin_deformers).flat_map(|skin| &skin.clusters)
    }
    for node in file.nodes.iter().filter(|node| clusters(node).next().is_some()) {
        assert!(node.bind_pose.is_some(), "`{}` is in no bind pose", node.element.name);
    }
    for pose in file.poses.iter().filter(|pose| pose.is_bind_pose) {
        let entries =
            pose.bone_poses.iter().map(|entry| (entry.bone_node.element.element_id, affine(&entry.bone_to_world)));
        let matrices: HashMap<u32, DAffine3> = entries.collect();
        let of = |node: &ufbx::Node| match matrices.get(&node.element.element_id) {
            Some(matrix) => *matrix,
            None => panic!("the bind pose lacks `{}`", node.element.name),
        };
        for node in pose.bone_poses.iter().map(|entry| &entry.bone_node) {
            node.parent.iter().filter(|parent| !parent.is_root).for_each(|parent| _ = of(parent));
            for cluster in clusters(node) {
                let joint = of(cluster.bone_node.as_ref().expect("a cluster has a joint"));
                assert!(joint.matrix3.determinant().abs() > 1e-6, "the SDK cannot invert {joint}");
                assert!(joint.abs_diff_eq(affine(&cluster.bind_to_world), 1e-4));
                // The SDK keeps a pose as translations, rotations and scales.
                let [joint, mesh] = [joint, of(node)].map(|matrix| Transform::from_matrix(matrix).matrix());
                assert!((joint.inverse() * mesh).abs_diff_eq(affine(&cluster.mesh_node_to_bone), 1e-4));
            }
        }
    }
}

/// The character, in lengths that are `1 / scale` as large, under a turned armature that makes up for it.
fn under_armature(scale: f64) -> RawScene {
    let mut raw = character();
    let rest = Transform { scale: DVec3::splat(scale), rotation: DQuat::from_rotation_x(1.0), ..Transform::IDENTITY };
    raw.nodes.push(Node { rest, ..named("armature", None, [0.0; 3]) });
    raw.nodes.push(Node { mesh: Some(0), ..named("hat", Some(1), [0.0, 0.3 / scale, 0.0]) });
    (raw.nodes[0].parent, raw.nodes[2].parent) = (Some(3), Some(3));
    raw.nodes[..2].iter_mut().for_each(|joint| joint.rest.translation /= scale);
    raw.skins[0]
        .inverse_binds
        .iter_mut()
        .for_each(|unbind| *unbind = DAffine3::from_scale(DVec3::splat(1.0 / scale)) * *unbind);
    let hop = Curve::linear([0.0, 1.0].into(), vec![DVec3::Y / scale, DVec3::ONE / scale]);
    raw.clips[0].tracks.push(Track::new(0, Channel::Translation(hop)));
    raw
}

#[test]
fn a_tiny_armature_is_applied_and_nothing_moves() {
    for (scale, written) in [(0.01, 1.0), (1e-4, 1.0), (0.1, 0.1)] {
        let scene = checked(under_armature(scale));
        let (bytes, notes) = write(&scene, Space::y_up(0.01));
        let copy = read(bytes).scene;
        assert_eq!(notes.mention("tiny scale"), scale != written);
        assert_near(copy.nodes[3].rest.scale, [written; 3]);
        for moment in [None, Some((0, 0.5))] {
            assert_near(world(&copy, "spine", moment).translation, world(&scene, "spine", moment).translation);
            for mesh in ["body", "hat"] {
                assert_near(vertices(&copy, mesh, moment)[4], vertices(&scene, mesh, moment)[4]);
            }
        }
    }
}

#[test]
fn a_joint_that_was_bound_tiny_is_made_invertible() {
    let mut raw = character();
    raw.nodes.push(named("pin", Some(1), [0.0; 3]));
    raw.skins[0].joints.push(3);
    raw.skins[0].inverse_binds.push(DAffine3::from_scale(DVec3::splat(200.0)));
    let scene = checked(raw);
    let (bytes, notes) = write(&scene, Space::y_up(0.01));
    assert!(notes.mention("enlarged"));
    assert_near(vertices(&read(bytes).scene, "body", Some((0, 0.5)))[4], vertices(&scene, "body", Some((0, 0.5)))[4]);
}

#[test]
fn skins_share_a_pose_unless_they_disagree() {
    for (shift, poses) in [(0.0, 1), (0.25, 2)] {
        let mut raw = under_armature(1.0);
        // A group between the joints, a joint in no skin, and a skinned mesh below another.
        raw.nodes
            .extend([named("group", Some(0), [0.0; 3]), Node { is_joint: true, ..named("end", Some(1), [1.0; 3]) }]);
        raw.nodes.push(Node { mesh: Some(0), skin: Some(1), ..named("coat", Some(2), [0.0; 3]) });
        raw.nodes[1].parent = Some(5);
        let mut skin: Skin = raw.skins[0].clone();
        skin.inverse_binds[1].translation.x += shift;
        raw.skins.push(skin);
        if shift != 0.0 {
            raw.nodes[7].parent = Some(3);
        }
        let file = ufbx::load_memory(&write(&checked(raw), Space::y_up(0.01)).0, ufbx::LoadOpts::default());
        let file = file.expect("ufbx opens the file");
        assert_eq!(file.poses.len(), poses);
        assert!(file.poses[0].bone_poses.iter().any(|entry| entry.bone_node.element.name == "end"));
    }
}

#[test]
fn bind_matrices_in_single_precision_agree_far_from_the_origin() {
    let mut raw = character();
    let bind =
        DAffine3::from_rotation_translation(DQuat::from_scaled_axis(DVec3::new(0.3, 1.1, 2.0)), DVec3::splat(900.0));
    raw.skins[0].inverse_binds[1] =
        DAffine3::from_cols_array(&bind.inverse().to_cols_array().map(|n| f64::from(n as f32)));
    assert!(write(&checked(raw), Space::y_up(0.01)).1.is_empty());
}
