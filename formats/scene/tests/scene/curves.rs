use glam::DQuat;
use proptest::prelude::*;
use rigline_scene::{Clip, Curve, Interpolation};

use crate::seeded;

fn curve(times: &[f64], values: &[f64], interpolation: Interpolation<f64>) -> Curve<f64> {
    Curve { times: times.into(), values: values.into(), interpolation }
}

#[test]
fn lines_join_keys_and_the_ends_hold() {
    let curve = curve(&[1.0, 3.0], &[10.0, 20.0], Interpolation::Linear);
    assert_eq!([0.0, 1.0, 1.5, 3.0, 9.0].map(|time| curve.sample(time)), [10.0, 10.0, 12.5, 20.0, 20.0]);
}

#[test]
fn two_keys_at_one_time_are_a_jump() {
    let curve = curve(&[0.0, 1.0, 1.0, 2.0], &[0.0, 2.0, 10.0, 12.0], Interpolation::Linear);
    assert_eq!([0.5, 1.0, 1.5].map(|time| curve.sample(time)), [1.0, 10.0, 11.0]);
}

#[test]
fn a_step_whose_time_was_rounded_comes_on_its_frame() {
    for frame in 1..100_000 {
        let time = f64::from(frame) / 30.0;
        let curve = curve(&[0.0, f64::from(time as f32)], &[0.0, 1.0], Interpolation::Step);
        assert_eq!([curve.sample(time - 1.0 / 60.0), curve.sample(time)], [0.0, 1.0], "frame {frame}");
    }
}

#[test]
fn rotations_take_the_short_way_whatever_their_signs_and_lengths() {
    let curve = Curve::linear([0.0, 1.0].into(), vec![DQuat::IDENTITY * 2.0, -DQuat::from_rotation_y(1.0)]);
    assert!(curve.sample(0.25).angle_between(DQuat::from_rotation_y(0.25)) < 1e-6);
}

#[test]
fn frames_include_both_ends() {
    let frames = |duration| Clip { duration, frame_rate: Some(4.0), ..Clip::default() }.frame_times().to_vec();
    assert_eq!(frames(0.0), [0.0]);
    assert_eq!(frames(0.5), [0.0, 0.25, 0.5]);
    assert_eq!(frames(0.6), [0.0, 0.25, 0.5, 0.6]);
    assert_eq!(frames(0.500001), [0.0, 0.25, 0.500001]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_spline_reproduces_any_cubic([a, b, c, d] in prop::array::uniform4(-5.0..5.0), time in 0.5..3.0) {
        let value = |t: f64| a + t * (b + t * (c + t * d));
        let slope = |t: f64| [b + t * (2.0 * c + t * 3.0 * d); 2];
        let times = [0.5, 1.0, 3.0];
        let curve = curve(&times, &times.map(value), Interpolation::Cubic(times.map(slope).into()));
        prop_assert!((curve.sample(time) - value(time)).abs() < 1e-9);
    }
}
