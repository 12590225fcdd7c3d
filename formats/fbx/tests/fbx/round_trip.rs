//! Whatever the curves and the space, a written file moves as its scene does.

use glam::{DQuat, DVec3, DVec4};
use proptest::{prelude::*, test_runner::RngSeed};
use rigline_scene::{Axis, Channel, Curve, Interpolation, Skinning, Space};

use crate::{build, read, vertices, world, write};

fn vector() -> impl Strategy<Value = DVec3> + Clone {
    [-1.0..1.0, -1.0..1.0, -1.0..1.0].prop_map(DVec3::from)
}

fn rotation() -> impl Strategy<Value = DQuat> + Clone {
    let in_gimbal_lock =
        vector().prop_map(|v| DQuat::from_rotation_z(v.z) * DQuat::from_rotation_y(90_f64.to_radians()));
    prop_oneof![4 => vector().prop_map(|axis| DQuat::from_scaled_axis(axis * 3.0)), 1 => in_gimbal_lock]
}

/// A few keys, off the frames and with large changes between them.
fn curve<T: Copy + std::fmt::Debug>(
    value: impl Strategy<Value = T>,
    slope: impl Strategy<Value = T> + Clone,
) -> impl Strategy<Value = Curve<T>> {
    (prop::collection::vec((0.15..0.5, value, [slope.clone(), slope]), 1..5), 0..3).prop_map(|(keys, kind)| {
        let times = keys.iter().scan(-0.2, |time, key| Some(std::mem::replace(time, *time + key.0))).collect();
        let slopes = Interpolation::Cubic(keys.iter().map(|key| key.2).collect());
        let interpolation = [Interpolation::Step, Interpolation::Linear, slopes][kind as usize].clone();
        Curve { times, values: keys.iter().map(|key| key.1).collect(), interpolation }
    })
}

fn space() -> impl Strategy<Value = Space> {
    let left_handed = Space { unit_metres: 0.0254, right: Axis::Y, up: Axis::Z, front: Axis::NegativeX };
    prop::sample::select(vec![Space::STANDARD, Space::y_up(0.01), Space::z_up(0.001), left_handed])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn joints_and_vertices_follow_on_and_between_frames(
        moves in curve(vector(), vector()),
        turns in curve(rotation(), vector().prop_map(|v| DQuat::from_vec4(DVec4::from((v, 0.0))))),
        rest in rotation(),
        mirror in prop::sample::select(vec![1.0, -1.0]),
        rate in prop::sample::select(vec![None, Some(24.0), Some(30000.0 / 1001.0), Some(12.5)]),
        space in space(),
    ) {
        let mut raw = build::character();
        (raw.nodes[0].rest.rotation, raw.nodes[1].rest.scale.y) = (rest, mirror);
        raw.clips.push(build::clip("any", 1.3, [(0, Channel::Translation(moves)), (0, Channel::Rotation(turns))]));
        raw.clips.iter_mut().for_each(|clip| clip.frame_rate = rate);
        let scene = build::checked(raw);
        let copy = read(write(&scene, space).0).scene;
        prop_assert_eq!(copy.source.space, space);
        prop_assert!((copy.clips[1].rate() - scene.clips[1].rate()).abs() < 1e-9);
        let frames = scene.clips[1].frame_times();
        let between = frames.windows(2).map(|pair| (pair[0] * 0.6 + pair[1] * 0.4, 5e-3));
        let times = frames.iter().map(|&time| (time, 1e-4)).chain(between);
        for (moment, limit) in times.map(|(time, limit)| (Some((1, time)), limit)).chain([(None, 1e-5), (Some((0, 0.5)), 1e-4)]) {
            let [before, after] = [&scene, &copy].map(|scene| {
                [vertices(scene, "body", moment), vec![world(scene, "spine", moment).translation]].concat()
            });
            let worst = before.iter().zip(&after).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max);
            prop_assert!(before.len() == after.len() && worst < limit, "{worst} at {moment:?}");
        }
    }
}

#[test]
fn dual_quaternion_skins_keep_their_shares() {
    for shares in [vec![], vec![0.0, 0.5, 1.0]] {
        let mut raw = build::character();
        raw.skins[0].skinning = Skinning::DualQuaternion;
        raw.meshes[0].surfaces[0].dual_quaternion_share = shares;
        let scene = build::checked(raw);
        let [before, after] = [&scene, &crate::rewritten(&scene)].map(|scene| vertices(scene, "body", Some((0, 1.0))));
        before.into_iter().zip(after).for_each(|(a, b)| crate::assert_near(a, b));
    }
}
