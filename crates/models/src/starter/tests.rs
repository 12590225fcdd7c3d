//! The way from motion to tokens and back to a rig, and damaged input.

use std::f64::consts::TAU;

use candle_core::Device;
use glam::{DQuat, DVec3};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rigline_anim::{
    anatomy::Anatomy,
    motion::{self, BodyPose},
};
use rigline_nn::{device::DeviceChoice, optimiser::Optimiser};
use rigline_testing::{
    fixture,
    mutation::{assert_survives, assert_tensors_survive},
};

use super::{fit::Fit, *};
use crate::MotionModel;

const RIGS: [&str; 7] = ["humanoid", "quadruped", "bird", "fish", "snake", "insect", "lamp"];

/// The body with each joint of the figure turned at random, and moved as a whole.
fn random_pose(anatomy: &Anatomy, figure: &Figure, rng: &mut impl Rng) -> BodyPose {
    let mut vector = || DVec3::from_array(std::array::from_fn(|_| rng.random_range(-0.3..0.3)));
    let mut turns = vec![DQuat::from_scaled_axis(vector()); anatomy.points.len()];
    for (point, parent) in anatomy.tree.edges() {
        let bend = if figure.points.contains(&point) { vector() } else { DVec3::ZERO };
        turns.push(turns[parent] * DQuat::from_scaled_axis(bend));
        turns.swap_remove(point);
    }
    BodyPose::of_turns(anatomy, figure.rest[0] + vector(), turns)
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
        let samples: Vec<BodyPose> = (0..SAMPLES).map(|_| random_pose(&anatomy, &figure, &mut rng)).collect();
        let phrase = Phrase::of(&figure, &samples, 1.25);
        let decoded = Phrase::decode(&phrase.encode(&figure, figure.len()), &figure);
        assert!(farthest(&decoded.poses.concat(), &phrase.poses.concat()) < 1e-5, "{rig}");
        assert!((decoded.seconds - 1.25).abs() < 1e-5);

        let fit = Fit::new(&anatomy, &figure);
        let pose = fit.pose(&Goals { places: decoded.poses[0].clone(), rolls: decoded.rolls[0].clone() }, false);
        let misses = figure.joints.iter().map(|&joint| pose.turns[joint].angle_between(samples[0].turns[joint]));
        assert!(misses.clone().all(|miss| miss < 0.1), "{rig}: {:?}", misses.collect::<Vec<_>>());
        let clip = motion::clip_of_poses(&scene, &anatomy, &[pose], FRAME_RATE);
        let played = anatomy.locate(&scene.world(&scene.pose(&clip, 0.0)));
        let played: Vec<DVec3> = figure.points.iter().map(|&point| played[point]).collect();
        assert!(farthest(&played, &phrase.poses[0]) < 0.03, "{rig}: {}", farthest(&played, &phrase.poses[0]));
    }
}

#[test]
fn a_phrase_is_followed_between_its_samples() {
    let phrase = |path: &dyn Fn(f64) -> f64| Phrase {
        poses: (0..SAMPLES).map(|sample| vec![DVec3::X * path(sample as f64)]).collect(),
        rolls: vec![vec![0.0]; SAMPLES],
        seconds: 1.0,
    };
    let (cycle, action) = (phrase(&|sample| (2.0 * TAU * sample / SAMPLES as f64).sin()), phrase(&|sample| sample));
    assert!((cycle.in_cycle(3.1).places[0].x - (2.0 * TAU * 3.1).sin()).abs() < 1e-9);
    assert!(
        (action.in_action(0.5).places[0].x - 11.5).abs() < 1e-9
            && (action.in_action(9.0).places[0].x - 23.0).abs() < 1e-9
    );
}

#[test]
fn a_crowd_of_sibling_joints_leaves_the_figure_its_limbs() {
    let feathered = rigline_testing::edited(rigline_testing::biped(), |raw| {
        let chest = raw.nodes.iter().position(|node| node.name == "chest");
        for feather in 0..1500 {
            let place = DVec3::new(f64::from(feather % 51 - 25) * 0.01, f64::from(feather / 51) * 0.01, -0.3);
            let rest = rigline_scene::Transform::from_translation(place);
            raw.nodes.push(rigline_scene::Node { parent: chest, rest, is_joint: true, ..Default::default() });
        }
    });
    let anatomy = Anatomy::of(&feathered, Some(DVec3::Z)).unwrap();
    let figure = Figure::reduce(&anatomy, BUDGET, |_| 1.0);
    let names: Vec<&str> =
        figure.points.iter().map(|&p| feathered.nodes[anatomy.points[p].node].name.as_str()).collect();
    assert!(names.len() <= BUDGET, "{names:?}");
    assert!(["head", "elbow_l", "hand_r", "knee_l", "ankle_r"].iter().all(|name| names.contains(name)), "{names:?}");
}

#[test]
fn only_hanging_arms_are_shown_held_out() {
    let spread = Figure::reduce(&Anatomy::of(&fixture("humanoid"), None).unwrap(), BUDGET, |_| 1.0);
    assert!(farthest(&spread.with_arms_out().rest, &spread.rest) < 1e-12);
    let mut hanging = spread.clone();
    let shoulder =
        spread.rest.iter().filter(|point| point.y > 0.6 && point.x > 0.08).map(|point| point.x).fold(1.0, f64::min);
    for point in hanging.rest.iter_mut().filter(|point| point.x.abs() > shoulder + 0.01) {
        *point = DVec3::new(shoulder.copysign(point.x), point.y - (point.x.abs() - shoulder), point.z);
    }
    let shown = hanging.with_arms_out();
    assert!(farthest(&hanging.rest, &spread.rest) > 0.45 && farthest(&shown.rest, &spread.rest) < 0.2);
}

#[test]
fn a_damaged_config_or_damaged_weights_run_or_are_refused() {
    let mut config =
        Config { network: Sizes { width: 32, layers: 2, without: Vec::new() }, ..Config::embedded().unwrap() };
    config.actions.truncate(2);
    let (_, optimiser) = Optimiser::start(0, &Device::Cpu, |vb| Network::load(vb, &config)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    write_folder(folder.path(), &config, optimiser.averages()).unwrap();
    let files = folder::Files::of(Some(folder.path())).unwrap();
    let run = |config: &[u8], weights: &[u8]| {
        sample::probe(&model::load_network(weights, &Config::parse(config)?, &Device::Cpu)?)
    };
    assert_survives(&files.config.bytes, |config| run(config, &files.motion.bytes));
    assert_tensors_survive(&files.motion.bytes, |weights| run(&files.config.bytes, weights));

    config.network.layers = 1;
    assert!(
        model::load_network(&files.motion.bytes, &config, &Device::Cpu).err().unwrap().cause.contains("more layers")
    );
}

#[test]
fn a_garbled_prompt_is_understood_or_refused() {
    let model = Starter::open(None, DeviceChoice::CPU).unwrap();
    let sound = "The fox’s cub half-walks -> RunLeft_01, then jumps 2.5 m while waving";
    assert_survives(sound.as_bytes(), |bytes| model.understand(&String::from_utf8_lossy(bytes)));
}
