use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DMat3, DQuat, DVec3, EulerRot};
use proptest::{prelude::*, sample::select};
use rigline_scene::{Transform, continuous_euler};

use crate::{rotations, seeded, vectors};

const ORDERS: [EulerRot; 8] = {
    use EulerRot::*;
    [XYZ, XZY, YXZ, YZX, ZXY, ZYX, XYZEx, ZXYEx]
};

fn turn(order: EulerRot, angles: DVec3) -> DQuat {
    DQuat::from_euler(order, angles.x, angles.y, angles.z)
}

#[test]
fn axes_that_lie_along_each_other_still_give_a_rotation() {
    let along = DVec3::new(0.1, 0.7, 0.3);
    let found = Transform::from_matrix(DAffine3::from_mat3(DMat3::from_cols(along, along * 3.0, DVec3::X)));
    assert!(found.matrix().x_axis.abs_diff_eq(along, 1e-9), "{found:?}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_matrix_comes_apart_even_if_mirrored_or_flat(
        translation in vectors(9.0),
        rotation in rotations(),
        scale in prop::array::uniform3(select(&[-2.0, 0.0, 1e-4, 1.0, 30.0][..])),
    ) {
        let matrix = Transform { translation, rotation, scale: scale.into() }.matrix();
        let found = Transform::from_matrix(matrix);
        prop_assert!(found.rotation.is_normalized());
        prop_assert!(found.matrix().abs_diff_eq(matrix, 1e-9), "{found:?}");
    }

    #[test]
    fn euler_angles_follow_a_path_through_many_turns(order in select(&ORDERS[..]), step in vectors(0.2)) {
        let mut angles = DVec3::ZERO;
        for frame in 0..100 {
            let wanted = step * f64::from(frame);
            angles = continuous_euler(turn(order, wanted), order, angles);
            prop_assert!(angles.abs_diff_eq(wanted, 1e-6), "{angles} for {wanted}");
        }
    }

    #[test]
    fn in_gimbal_lock_the_angles_stay_put(order in select(&ORDERS[..]), outer in vectors(3.0), is_up: bool) {
        let locked = outer.with_y(if is_up { FRAC_PI_2 } else { -FRAC_PI_2 });
        let found = continuous_euler(turn(order, locked), order, locked);
        prop_assert!(found.abs_diff_eq(locked, 1e-6), "{found} for {locked}");
    }
}
