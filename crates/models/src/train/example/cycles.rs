//! Plays a cycle: once round, or for a while and over the floor, straight or on a curve.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec2, Vec3};
use rand::Rng;
use rigline_anim::motion::ease;

use super::{Played, Source};
use crate::starter::{
    body::{Kind, Pose, Proxy, bones_of},
    features::{LONGEST, Span},
    text::{Stem, mentions, stem},
};

/// In body sizes a second. A cycle whose feet imply less stays where it is.
const SLOWEST: f32 = 0.1;

pub fn play(source: Source, mut caption: Vec<Stem>, rng: &mut impl Rng) -> Played {
    let goes =
        mentions(&caption, "walk run trot gallop crawl slither swim fly") && !mentions(&caption, "left right backward");
    let is_reversed = goes && !source.proxy.is_person && !source.track.is_afloat && rng.random_bool(0.08);
    if is_reversed {
        caption.retain(|word| *word != stem("forward"));
        source.say(&mut caption, "backward", rng);
    }
    let period = (source.seconds() * source.retime(&mut caption, rng)).min(LONGEST);
    let pose = |turns: f32| source.looped(if is_reversed { -turns } else { turns });
    let cycle = Span { seconds: period, is_cycle: true };
    let mut poses: Vec<Pose> = cycle.times().map(|time| pose(time / period)).collect();
    if rng.random_bool(if goes { 0.6 } else { 0.75 }) {
        return Played { poses, span: cycle, caption, is_steady: true };
    }

    let (span, phase) = (Span { seconds: rng.random_range(1.5..3.8), is_cycle: false }, rng.random_range(0.0..1.0));
    let mut velocity = velocity(source, &poses, cycle.step());
    // People's turns are in the capture. No other body has any.
    let mut turn = 0.0;
    if goes && !is_reversed && !source.proxy.is_person && rng.random_bool(0.5) {
        let (angle, phrases) = match rng.random_range(0..5) {
            0 => (PI, "turn around|turn around to left"),
            1 => (TAU, "in circle|in circle to left|in circle counterclockwise|around in circles"),
            _ => (FRAC_PI_2, "turn left|turn to left|veer left"),
        };
        turn = angle * rng.random_range(0.9..1.15);
        if angle < TAU && mentions(&caption, "walk") && rng.random() {
            (caption, velocity) = (Vec::new(), velocity * 0.4);
        }
        caption.retain(|word| *word != stem("forward"));
        let joining = if caption.is_empty() || angle == TAU { "" } else { "and" };
        source.say(&mut caption, joining, rng);
        source.say(&mut caption, phrases, rng);
    }
    poses = span.times().map(|time| pose(phase + time / period)).collect();
    travel(&mut poses, velocity * span.step(), turn);
    Played { poses, span, caption, is_steady: turn == 0.0 }
}

/// How fast a cycle would go, given the poses of one turn.
pub fn velocity(source: Source, poses: &[Pose], step: f32) -> Vec3 {
    let implied = source.proxy.implied_velocity(poses, step);
    if source.track.is_afloat || implied.length() < SLOWEST { Vec3::ZERO } else { implied }
}

/// Carries poses that play in place a `stride` further each, while they `turn` so far to the left in all.
pub fn travel(poses: &mut [Pose], stride: Vec3, turn: f32) {
    let (pivot, last, mut place) = (poses[0].root, poses.len() - 1, Vec3::ZERO);
    for (index, pose) in poses.iter_mut().enumerate() {
        let share = index as f64 / last as f64;
        let heading = turn * share.midpoint(ease(share)) as f32;
        pose.rotate(heading, pivot);
        pose.root += place;
        place += Quat::from_rotation_y(heading) * stride;
    }
}

/// Starts a cycle where its leading part is at its peak: the rear left foot forward, the left wing up, the tail to the
/// left, or the body high. A small network that had to guess at the phase would blur it.
pub fn align(proxy: &Proxy, poses: &mut [Pose]) {
    let frames: Vec<Vec<Vec3>> = poses.iter().map(|pose| proxy.points(pose)).collect();
    let swing = |point: usize, axis: usize| -> Vec2 {
        let value = |points: &Vec<Vec3>| points[point][axis] - if point > 0 { points[0][axis] } else { 0.0 };
        let phase = |frame: usize| Vec2::from_angle(TAU * frame as f32 / frames.len() as f32);
        frames.iter().enumerate().map(|(frame, points)| phase(frame) * value(points)).sum()
    };
    let leaders = [
        (Kind::Leg, 1, 2),
        (Kind::Wing, 1, 1),
        (Kind::Arm, 1, 1),
        (Kind::Tail, 0, 0),
        (Kind::Trunk, 0, 0),
        (Kind::Tail, 0, 1),
    ];
    let of_limbs = leaders
        .into_iter()
        .filter_map(|(kind, side, axis)| Some(swing(bones_of(proxy.limb(kind, side)?).end - 1, axis)));
    let swings: Vec<Vec2> = of_limbs.chain([swing(0, 1), swing(bones_of(0).end - 1, 1)]).collect();
    let widest = swings.iter().map(|swing| swing.length()).fold(0.0, f32::max);
    let peak = swings.iter().find(|swing| swing.length() >= 0.4 * widest).map_or(0.0, |swing| swing.to_angle() / TAU);
    poses.rotate_left((peak.rem_euclid(1.0) * poses.len() as f32).round() as usize % poses.len());
}
