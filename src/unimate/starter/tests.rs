//! The way from motion to tokens and back to a rig, without the network.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{fit::Fit, *};
use crate::{
    anatomy::{Anatomy, testing::fixture},
    motion,
};

const RIGS: [&str; 7] = ["humanoid", "quadruped", "bird", "fish", "snake", "insect", "lamp"];

/// The figure with each bone turned at random, and moved as a whole.
fn random_pose(figure: &Figure, rng: &mut impl Rng) -> Vec<DVec3> {
    let mut vector = || DVec3::from_array(std::array::from_fn(|_| rng.random_range(-0.3..0.3)));
    let turns: Vec<DQuat> = (0..figure.len()).map(|_| DQuat::from_scaled_axis(vector())).collect();
    let (bones, mut pose) = (figure.bones(&figure.rest), vec![figure.rest[0] + vector(); figure.len()]);
    figure.tree.edges().for_each(|(point, parent)| pose[point] = pose[parent] + turns[parent] * bones[point]);
    pose
}

fn farthest(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().zip(b).map(|(a, &b)| a.distance(b)).fold(0.0, f64::max)
}

#[test]
fn a_figure_keeps_the_feet_and_the_symmetry_within_its_budget() {
    for rig in RIGS {
        let anatomy = Anatomy::of(&fixture(rig), None).unwrap();
        let figure = Figure::reduce(&anatomy, BUDGET, |_| 1.0);
        assert!(figure.len() <= if rig == "insect" { 28 } else { 24 }, "{rig}");
        assert!(figure.points.iter().filter_map(|&p| anatomy.points[p].twin).all(|twin| figure.points.contains(&twin)));
        for leg in &anatomy.legs {
            assert!(figure.points.iter().filter(|&&p| anatomy.tree.is_under(p, leg.hip)).count() >= 2, "{rig}");
        }
    }
}

#[test]
fn tokens_hold_a_phrase_and_the_rig_can_play_it() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for rig in RIGS {
        let scene = fixture(rig);
        let anatomy = Anatomy::of(&scene, None).unwrap();
        let figure = Figure::reduce(&anatomy, BUDGET, |_| 1.0);
        let phrase = Phrase { poses: (0..SAMPLES).map(|_| random_pose(&figure, &mut rng)).collect(), seconds: 1.25 };
        let decoded = Phrase::decode(&phrase.encode(&figure, figure.len()), &figure);
        assert!(farthest(&decoded.poses.concat(), &phrase.poses.concat()) < 1e-5, "{rig}");
        assert!((decoded.seconds - 1.25).abs() < 1e-5);

        let fit = Fit::new(&anatomy, &figure);
        let clip = motion::clip_of_poses(&scene, &anatomy, &[fit.pose(&decoded.poses[0])], FRAME_RATE);
        let played = anatomy.locate(&scene.world(&scene.pose(&clip, 0.0)));
        let played: Vec<DVec3> = figure.points.iter().map(|&point| played[point]).collect();
        assert!(farthest(&played, &phrase.poses[0]) < 0.03, "{rig}: {}", farthest(&played, &phrase.poses[0]));
    }
}

#[test]
fn a_phrase_is_followed_between_its_samples() {
    let phrase = |path: &dyn Fn(f64) -> f64| Phrase {
        poses: (0..SAMPLES).map(|sample| vec![DVec3::X * path(sample as f64)]).collect(),
        seconds: 1.0,
    };
    let (cycle, action) = (phrase(&|sample| (2.0 * TAU * sample / SAMPLES as f64).sin()), phrase(&|sample| sample));
    assert!((cycle.in_cycle(3.1)[0].x - (2.0 * TAU * 3.1).sin()).abs() < 1e-9);
    assert!((action.in_action(0.5)[0].x - 11.5).abs() < 1e-9 && (action.in_action(9.0)[0].x - 23.0).abs() < 1e-9);
}
