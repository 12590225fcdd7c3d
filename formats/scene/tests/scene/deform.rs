use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use glam::{DAffine3, DQuat, DVec3, Vec3};
use rigline_scene::{BlendShape, Channel, Clip, Curve, RawScene, ShapeOffsets, Skinning, Track};

use crate::{arm, assert_near, checked, weights};

/// The vertices, with the elbow twisted by a quarter turn.
fn twisted(raw: RawScene) -> Vec<DVec3> {
    let scene = checked(raw);
    let mut pose = scene.rest_pose();
    pose.locals[1].rotation = DQuat::from_rotation_x(FRAC_PI_2);
    scene.deform(2, &pose, &scene.world(&pose)).remove(0)
}

#[test]
fn a_linear_skin_averages_and_ignores_its_own_node() {
    let mut raw = arm();
    raw.nodes[2].rest.translation = DVec3::splat(7.0);
    let points = twisted(raw);
    assert_near(points[0], [0.0, 1.0, 0.0]);
    assert_near(points[1], [2.0, -1.0, 0.0]);
    assert_near(points[2], [1.0, 0.5, 0.5]);
}

#[test]
fn a_dual_quaternion_skin_keeps_its_volume_by_its_share() {
    let mut raw = arm();
    raw.skins[0].skinning = Skinning::DualQuaternion;
    let points = twisted(raw.clone());
    assert_near(points[1], [2.0, -1.0, 0.0]);
    assert_near(points[2], [1.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]);

    raw.meshes[0].surfaces[0].dual_quaternion_share = vec![0.5; 3];
    let half = (0.5 + FRAC_1_SQRT_2) / 2.0;
    assert_near(twisted(raw)[2], [1.0, half, half]);
}

#[test]
fn a_dual_quaternion_skin_follows_scale_and_translation() {
    let mut raw = arm();
    raw.skins[0].skinning = Skinning::DualQuaternion;
    (raw.nodes[0].rest.scale, raw.nodes[0].rest.translation) = (DVec3::splat(2.0), DVec3::Z);
    assert_near(twisted(raw)[2], [2.0, 2.0 * FRAC_1_SQRT_2, 1.0 + 2.0 * FRAC_1_SQRT_2]);
}

#[test]
fn the_mesh_bind_comes_first_and_an_unweighted_vertex_follows_the_node() {
    let mut raw = arm();
    raw.skins[0].mesh_bind = DAffine3::from_translation(DVec3::Y);
    raw.nodes[2].rest.translation = DVec3::Z;
    raw.meshes[0].surfaces[0].influences = [&[][..], &[(1, 1.0)], &[(0, 1.0)]].map(weights).into_iter().collect();
    let points = twisted(raw);
    assert_near(points[0], [0.0, 1.0, 1.0]);
    assert_near(points[1], [2.0, -1.0, 1.0]);
}

#[test]
fn a_clip_overrides_the_node_which_overrides_the_mesh_for_a_blend_shape() {
    let mut raw = arm();
    raw.meshes[0].shapes = vec![BlendShape { name: "bulge".into(), weight: 0.25 }];
    raw.meshes[0].surfaces[0].shapes =
        vec![ShapeOffsets { vertices: vec![1], positions: vec![Vec3::Y], normals: vec![] }];
    assert_near(twisted(raw.clone())[1], [2.0, -1.0, 0.25]);
    raw.nodes[2].weights = vec![0.5];
    assert_near(twisted(raw.clone())[1], [2.0, -1.0, 0.5]);

    let channel = Channel::Weight { shape: 0, curve: Curve::linear([0.0].into(), vec![2.0]) };
    let clip = Clip { tracks: vec![Track::new(2, channel)], ..Clip::default() };
    assert_eq!(checked(raw).pose(&clip, 0.0).weights[2], [2.0]);
}
