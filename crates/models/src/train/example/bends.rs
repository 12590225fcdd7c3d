//! Bends a part of a creature that stands or walks, and eases one into a pose that its clip only holds.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use rand::Rng;
use rigline_anim::motion::ease;

use super::{Played, Source, cycles};
use crate::{
    starter::{
        body::{Kind, Pose, Proxy, bones_of, bounds},
        features::Span,
        text::Stem,
    },
    train::lessons::{Bend, Bent, wings},
};

/// In seconds: how much later the end of a part moves than its start.
const LAG: f32 = 0.1;

pub fn play(
    source: Source,
    category: &str,
    (bend, walks): (Bend, bool),
    mut caption: Vec<Stem>,
    rng: &mut impl Rng,
) -> Played {
    let (proxy, pace) = (source.proxy, rng.random_range(0.8..1.25));
    let span = Span { seconds: rng.random_range(1.8..4.0), is_cycle: false };
    let (phase, period) = (rng.random_range(0.0..1.0), source.seconds());
    let mut poses: Vec<Pose> = span.times().map(|time| source.looped(phase + time / period)).collect();

    let (start, rise) = (rng.random_range(0.05..0.4), rng.random_range(0.45..0.85));
    let comes_back = span.seconds > 2.6 && rng.random_bool(0.3);
    let end = if comes_back { span.seconds - rng.random_range(0.1..0.4) } else { f32::MAX };
    let eased = |share: f32| ease(f64::from(share).clamp(0.0, 1.0)) as f32;
    let held = |time: f32| eased((time - start) / rise).min(eased((end - time) / rise));
    let swing = |time: f32| match bend.swings {
        0 => held(time),
        swings => {
            eased((time - start) / 0.2).min(eased((end - time) / rise))
                * (TAU * f32::from(swings) / 10.0 * pace * (time - start)).sin()
        }
    };
    let [up, left] = [bend.up, bend.left].map(|degrees| f32::from(degrees).to_radians() * rng.random_range(0.8..1.2));
    let shares = shares(proxy, bend.part, category);
    for (pose, time) in poses.iter_mut().zip(span.times()) {
        let before = proxy.points(pose);
        for (bone, &share) in shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            let (amount, rotation) = (swing(time - LAG * share), &mut pose.rotations[bone]);
            *rotation = match bend.part {
                Bent::Head => {
                    Quat::from_rotation_y(left * amount * share)
                        * Quat::from_rotation_x(-up * amount * share)
                        * *rotation
                }
                Bent::Tail => {
                    Quat::from_rotation_y(-left * amount * share)
                        * Quat::from_rotation_x(up * amount * share)
                        * *rotation
                }
                Bent::Wings => {
                    let (side, angle) = (f32::from(proxy.limbs[(bone - 1) / 4].side), 0.15 + up * amount);
                    let spread = Vec3::new(side * angle.cos(), angle.sin(), -0.15 * share).normalize();
                    rotation.lerp(Quat::from_rotation_arc(proxy.bones[bone].direction, spread), held(time))
                }
            };
        }
        // A snake's root may be in the part that is bent, and the rest of it must stay where it was.
        let after = proxy.points(pose);
        let still = (1..shares.len()).filter(|&bone| shares[bone] == 0.0);
        pose.root += still.clone().map(|bone| before[bone] - after[bone]).sum::<Vec3>() / still.count().max(1) as f32;
    }
    if walks {
        let velocity = cycles::velocity(source, &poses, span.step());
        cycles::travel(&mut poses, velocity * span.step(), 0.0);
        source.say(&mut caption, "while walking|as it walks", rng);
    }
    Played { poses, span, caption, is_steady: false }
}

/// For each bone, how much of a part's bend it has.
fn shares(proxy: &Proxy, part: Bent, category: &str) -> Vec<f32> {
    let (mut shares, points) = (vec![0.0; proxy.bones.len()], proxy.points(&proxy.reference()));
    match part {
        _ if proxy.limbs_of(Kind::Leg).count() == 0 => {
            let (low, high) = bounds(&points);
            for (index, bone) in proxy.bones.iter().enumerate().skip(1) {
                let forward = (points[index].z.midpoint(points[bone.parent].z) - low.z) / (high.z - low.z).max(1e-3);
                let along = if part == Bent::Head { forward } else { 1.0 - forward };
                shares[index] = ((along - 0.58) / 0.2).clamp(0.0, 1.0);
            }
            return shares;
        }
        Bent::Head => shares[3..5].copy_from_slice(&[0.7, 1.0]),
        Bent::Tail => {
            let bones: Vec<usize> = proxy.limbs_of(Kind::Tail).flat_map(bones_of).collect();
            (1..bones.len()).for_each(|at| shares[bones[at]] = 0.5 + 0.5 * at as f32 / (bones.len() - 1) as f32);
        }
        Bent::Wings => {
            wings(proxy, category).for_each(|wing| shares[bones_of(wing)].copy_from_slice(&[0.0, 0.3, 0.7, 1.0]));
            return shares;
        }
    }
    for limb in proxy.limbs_of(Kind::Other) {
        let host = shares[proxy.bones[bones_of(limb).start].parent];
        shares[bones_of(limb)].fill(host);
    }
    shares
}

/// From the reference pose into the clip, or the other way.
pub fn settle(source: Source, mut caption: Vec<Stem>, rng: &mut impl Rng) -> Played {
    let (proxy, span) = (source.proxy, Span { seconds: rng.random_range(1.8..4.0), is_cycle: false });
    let (start, length, rises) = (rng.random_range(0.1..0.5), rng.random_range(0.8..1.3), rng.random_bool(0.2));
    let (standing, floor) = (proxy.reference(), proxy.lowest(&proxy.reference()));
    let pose = |time: f32| {
        let share = ease(f64::from((time - start) / length).clamp(0.0, 1.0)) as f32;
        let mut pose = standing.mix(&source.looped(time / source.seconds()), if rises { 1.0 - share } else { share });
        pose.root.y += floor - proxy.lowest(&pose);
        pose
    };
    let poses = span.times().map(pose).collect();
    if rises {
        caption.clear();
        source.say(&mut caption, "get up|stand up", rng);
    }
    Played { poses, span, caption, is_steady: false }
}

/// From standing, through some steps on a tight curve, to standing.
pub fn turn(source: Source, degrees: u16, caption: Vec<Stem>, rng: &mut impl Rng) -> Played {
    let angle = f32::from(degrees).to_radians();
    let span = Span { seconds: rng.random_range(1.5..3.0) + 0.25 * angle, is_cycle: false };
    let walk: Vec<Pose> = span.times().map(|time| source.looped(time / source.seconds())).collect();
    let (velocity, standing) = (cycles::velocity(source, &walk, span.step()), source.proxy.reference());
    let share = |time: f32| ease(f64::from(time.min(span.seconds - time) / 0.35).clamp(0.0, 1.0)) as f32;
    let mut poses: Vec<Pose> =
        walk.iter().zip(span.times()).map(|(pose, time)| standing.mix(pose, 0.8 * share(time))).collect();
    cycles::travel(&mut poses, 0.25 * velocity * span.step(), angle);
    Played { poses, span, caption, is_steady: false }
}
