use glam::{DAffine3, DQuat, DVec3};
use proptest::{prelude::*, sample::select};
use rigline_scene::{Axis, Channel, Clip, Curve, Interpolation, Scene, Space, Track};

use crate::{arm, assert_near, checked, rotations, seeded, vectors};

/// All 48 sets of axes, half of them left-handed.
fn spaces() -> impl Strategy<Value = Space> {
    const AXES: [Axis; 6] = [Axis::X, Axis::Y, Axis::Z, Axis::NegativeX, Axis::NegativeY, Axis::NegativeZ];
    let orders = select(&[[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]][..]);
    (orders, any::<[bool; 3]>(), select(&[1.0, 0.01, 0.0254][..])).prop_map(|(order, signs, unit_metres)| {
        let [right, up, front] = [0, 1, 2].map(|i| AXES[order[i] + 3 * usize::from(signs[i])]);
        Space { unit_metres, right, up, front }
    })
}

fn moving_arm(shift: DVec3, turn: DQuat) -> Scene {
    let mut raw = arm();
    raw.skins[0].mesh_bind = DAffine3::from_rotation_translation(turn, shift);
    (raw.nodes[0].rest.rotation, raw.nodes[1].rest.scale) = (turn, DVec3::new(1.0, 2.0, 0.5));
    let interpolation = Interpolation::Cubic(vec![[DVec3::Y, shift]; 2]);
    let slide = Curve { times: [0.0, 1.0].into(), values: vec![shift, DVec3::Z], interpolation };
    let bend = Channel::Rotation(Curve::linear([0.0, 1.0].into(), vec![turn, DQuat::from_rotation_z(1.0)]));
    let tracks = vec![Track::new(0, Channel::Translation(slide)), Track::new(0, bend.clone()), Track::new(1, bend)];
    raw.clips.push(Clip { duration: 1.0, tracks, ..Clip::default() });
    checked(raw)
}

/// The triangle's corners, part of the way through the clip.
fn corners(scene: &Scene) -> Vec<DVec3> {
    let pose = scene.pose(&scene.clips[0], 0.3);
    let points = scene.deform(2, &pose, &scene.world(&pose)).remove(0);
    scene.meshes[0].surfaces[0].corners.iter().map(|&vertex| points[vertex as usize]).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_scene_looks_the_same_in_any_space(space in spaces(), shift in vectors(2.0), turn in rotations()) {
        let scene = moving_arm(shift, turn);
        let axes = [space.right, space.up, space.front].map(Axis::vector);
        let standard = |point: DVec3| DVec3::from_array(axes.map(|axis| axis.dot(point))) * space.unit_metres;
        let mut found: Vec<_> = corners(&scene.in_space(space)).into_iter().map(standard).collect();
        if axes[0].cross(axes[1]) != axes[2] {
            found.swap(1, 2);
        }
        found.into_iter().zip(corners(&scene)).for_each(|(found, wanted)| assert_near(found, wanted));
    }

    #[test]
    fn converting_back_restores_local_transforms(space in spaces(), shift in vectors(2.0), turn in rotations()) {
        let scene = moving_arm(shift, turn);
        let mut raw = scene.in_space(space).into_raw();
        raw.convert_space(space, Space::STANDARD);
        for (back, node) in raw.nodes.iter().zip(&scene.nodes) {
            prop_assert!(back.rest.matrix().abs_diff_eq(node.rest.matrix(), 1e-9));
        }
        corners(&checked(raw)).into_iter().zip(corners(&scene)).for_each(|(found, wanted)| assert_near(found, wanted));
    }
}
