//! Makes a new body for an example each time it is drawn: other proportions, another rest pose, the other hand.

use glam::{DQuat, DVec3};
use rand::Rng;
use rand_distr::StandardNormal;
use rigline_anim::{
    anatomy::{MIRROR, Side, bounds, lowest, size},
    motion::mirrored,
};

use super::corpus::Example;
use crate::starter::{Action, Beat, Figure, Phrase, SAMPLES};

pub fn vary(figures: &[Figure], example: &Example, action: &Action, rng: &mut impl Rng) -> (Figure, Phrase) {
    let mut figure = figures[rng.random_range(..figures.len())].clone();
    let is_mirrored = example.cut.mirror.unwrap_or_else(|| rng.random());
    let (mut poses, mut turns): (Vec<_>, Vec<_>) = example.cut.poses.iter().map(|pose| figure.see(pose)).unzip();
    if is_mirrored && matches!(action.cycle, Some(Beat::Steps | Beat::Tail)) {
        poses.rotate_left(SAMPLES / 2);
        turns.rotate_left(SAMPLES / 2);
    }

    // A smooth field over the body stretches the bones, the same on both sides.
    let (wave, phase) = (normal(rng) * 5.0, rng.random_range(0.0..7.0));
    let stretches: Vec<f64> = figure.rest.iter().map(|p| (0.2 * (p.abs().dot(wave) + phase).sin()).exp()).collect();
    let stretched =
        |pose: &[DVec3]| figure.bones(pose).iter().zip(&stretches).map(|(&b, s)| b * *s).collect::<Vec<_>>();
    let mut rest_bones = stretched(&figure.rest);
    let reposed = match example.category.as_str() {
        "biped" if rng.random_bool(0.6) => relaxed_arms(&figure, &rest_bones, rng),
        "avian" if rng.random_bool(0.3) => spread_wings(&figure, &rest_bones),
        "insectoid" if rng.random_bool(0.3) => sprawled_legs(&figure, &rest_bones),
        _ => Vec::new(),
    };
    for (point, repose) in reposed {
        rest_bones[point] = repose * rest_bones[point];
        turns.iter_mut().for_each(|turns| turns[point] *= repose.inverse());
    }
    let mut rest = rebuild(&figure, &figure.rest, &rest_bones);
    poses.iter_mut().for_each(|pose| *pose = rebuild(&figure, pose, &stretched(pose)));

    let scale = (normal(rng) * 0.08).exp() * if is_mirrored { MIRROR } else { DVec3::ONE };
    let scale = scale * size(figure.rest.iter().copied()) / size(rest.iter().map(|&point| point * scale)).max(1e-3);
    poses.iter_mut().chain([&mut rest]).flatten().for_each(|point| *point *= scale);
    turns.iter_mut().flatten().filter(|_| is_mirrored).for_each(|turn| *turn = mirrored(*turn));
    figure.rest = rest;
    let phrase = Phrase { rolls: figure.rolls(&turns), poses, seconds: example.cut.seconds };
    (figure, phrase)
}

fn normal(rng: &mut impl Rng) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|_| rng.sample(StandardNormal)))
}

/// A pose with other bones, whose root and lowest point are where they were.
fn rebuild(figure: &Figure, pose: &[DVec3], bones: &[DVec3]) -> Vec<DVec3> {
    let mut rebuilt = pose.to_vec();
    figure.tree.edges().for_each(|(point, parent)| rebuilt[point] = rebuilt[parent] + bones[point]);
    let lift = lowest(pose) - lowest(&rebuilt);
    rebuilt.iter_mut().for_each(|point| point.y += lift);
    rebuilt
}

/// The turns of bones that make a T-pose some A-pose, with the elbows more or less bent.
fn relaxed_arms(figure: &Figure, bones: &[DVec3], rng: &mut impl Rng) -> Vec<(usize, DQuat)> {
    let (drop, bend) = (rng.random_range(0.0..1.1), rng.random_range(-0.4f64..0.9).max(0.0));
    let reach = bounds(figure.rest.iter().copied()).1;
    let relax = |(point, parent): (usize, usize)| {
        let (here, above) = (figure.rest[point], figure.rest[parent]);
        let points_out = bones[point].x.abs() > 0.8 * bones[point].length();
        let side = Side::of(here).sign();
        let bend = if above.x.abs() > 0.42 * reach.x { bend } else { 0.0 };
        (points_out && here.x.abs() > 0.1 && above.x.abs() > 0.04 && here.y > 0.45 * reach.y)
            .then(|| (point, DQuat::from_rotation_z(-drop * side) * DQuat::from_rotation_y(-bend * side)))
    };
    figure.tree.edges().filter_map(relax).collect()
}

/// The turns of bones that hold wings straight out. Few birds are modelled so, and all of them must fold those.
fn spread_wings(figure: &Figure, bones: &[DVec3]) -> Vec<(usize, DQuat)> {
    let height = bounds(figure.rest.iter().copied()).1.y;
    let spread = |(point, parent): (usize, usize)| {
        let (above, side) = (figure.rest[parent], Side::of(figure.rest[parent]));
        let is_wing = side != Side::Middle && figure.leg_ranks[point].is_none() && above.y > 0.3 * height;
        let bone = bones[point].try_normalize().filter(|_| is_wing && bones[point].length() > 0.12)?;
        Some((point, DQuat::from_rotation_arc(bone, DVec3::X * side.sign())))
    };
    figure.tree.edges().filter_map(spread).collect()
}

/// The turns of bones that lay legs flat and straight out, as many insects are modelled.
fn sprawled_legs(figure: &Figure, bones: &[DVec3]) -> Vec<(usize, DQuat)> {
    let sprawl = |(point, parent): (usize, usize)| {
        let bone = bones[point].try_normalize().filter(|_| figure.leg_ranks[parent].is_some())?;
        let out = DVec3::new(Side::of(figure.rest[point]).sign(), 0.0, 0.3 * bone.z).try_normalize()?;
        Some((point, DQuat::from_rotation_arc(bone, out)))
    };
    figure.tree.edges().filter_map(sprawl).collect()
}
