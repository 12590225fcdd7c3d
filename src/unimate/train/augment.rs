//! Makes a new body for an example each time it is drawn: other proportions, another rest pose, the other hand.

use glam::{DQuat, DVec3};
use rand::Rng;
use rand_distr::StandardNormal;

use super::{
    align::lowest,
    corpus::{Corpus, Example},
    recipe::Beat,
};
use crate::{
    anatomy::{MIRROR, Side, bounds, size},
    unimate::starter::{Figure, Phrase, SAMPLES},
};

pub fn vary(corpus: &Corpus, example: &Example, rng: &mut impl Rng) -> (Figure, Phrase) {
    let figures = &corpus.figures[example.rig];
    let mut figure = figures[rng.random_range(..figures.len())].clone();
    let is_mirrored = example.cut.mirror.unwrap_or_else(|| rng.random());
    let mut poses: Vec<Vec<DVec3>> =
        example.cut.phrase.poses.iter().map(|pose| figure.points.iter().map(|&point| pose[point]).collect()).collect();
    if is_mirrored && matches!(example.beat, Some(Beat::Steps | Beat::Tail)) {
        poses.rotate_left(SAMPLES / 2);
    }

    // A smooth field over the body stretches the bones, the same on both sides.
    let (wave, phase) = (normal(rng) * 5.0, rng.random_range(0.0..7.0));
    let stretches: Vec<f64> = figure.rest.iter().map(|p| (0.2 * (p.abs().dot(wave) + phase).sin()).exp()).collect();
    let stretched =
        |pose: &[DVec3]| figure.bones(pose).iter().zip(&stretches).map(|(&b, s)| b * *s).collect::<Vec<_>>();
    let mut rest_bones = stretched(&figure.rest);
    if example.is_biped && rng.random_bool(0.6) {
        relax_arms(&figure, &mut rest_bones, rng);
    }
    let mut rest = rebuild(&figure, &figure.rest, &rest_bones);
    poses.iter_mut().for_each(|pose| *pose = rebuild(&figure, pose, &stretched(pose)));

    let scale = (normal(rng) * 0.08).exp() * if is_mirrored { MIRROR } else { DVec3::ONE };
    let scale = scale * size(figure.rest.iter().copied()) / size(rest.iter().map(|&point| point * scale)).max(1e-3);
    poses.iter_mut().chain([&mut rest]).flatten().for_each(|point| *point *= scale);
    figure.rest = rest;
    (figure, Phrase { poses, seconds: example.cut.phrase.seconds })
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

/// Turns a T-pose into some A-pose, with the elbows more or less bent.
fn relax_arms(figure: &Figure, bones: &mut [DVec3], rng: &mut impl Rng) {
    let (drop, bend) = (rng.random_range(0.0..1.1), rng.random_range(-0.4f64..0.9).max(0.0));
    let reach = bounds(figure.rest.iter().copied()).1;
    for (point, parent) in figure.tree.edges() {
        let (here, above) = (figure.rest[point], figure.rest[parent]);
        let points_out = bones[point].x.abs() > 0.8 * bones[point].length();
        if points_out && here.x.abs() > 0.1 && above.x.abs() > 0.04 && here.y > 0.45 * reach.y {
            let side = Side::of(here).sign();
            let bend = if above.x.abs() > 0.42 * reach.x { bend } else { 0.0 };
            bones[point] = DQuat::from_rotation_z(-drop * side) * DQuat::from_rotation_y(-bend * side) * bones[point];
        }
    }
}
