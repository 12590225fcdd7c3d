//! Closes a loop, by spreading what the last frame misses over the whole clip.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue, Transform};

use super::rekey::one_hemisphere;
use crate::motion::{Playback, Signal, signal::carriers, signal::rotation_between};

/// A body that ends turned by more radians than this means to turn.
const DELIBERATE_TURN: f64 = 0.5;

pub fn seam(playback: &Playback) -> f64 {
    Signal::all(playback.scene, playback.anatomy, playback.clip).iter().map(Signal::gap).fold(0.0, f64::max)
}

pub fn close(playback: &Playback) -> Clip {
    let Playback { scene, anatomy, poses, .. } = playback;
    let (mut clip, times) = (playback.clip.clone(), playback.clip.frame_times());
    let (first, last) = (&poses[0], &poses[poses.len() - 1]);
    let travels = (last.positions[0] - first.positions[0]).with_y(0.0).length() > 0.2 * playback.leg_length();
    let turns = rotation_between(first.turns[0], last.turns[0]).y.abs() > DELIBERATE_TURN;
    let (mut is_carried, world) = (carriers(scene, anatomy), scene.world(&scene.pose(&clip, 0.0)));
    anatomy.controls.iter().for_each(|control| is_carried[control.node] = true);

    for track in &mut clip.tracks {
        let above = Transform::from_matrix(scene.nodes[track.node].parent.map(|p| world[p]).unwrap_or_default());
        let (up, is_carried) = (above.rotation.inverse() * DVec3::Y, is_carried[track.node]);
        match &mut track.channel {
            Channel::Translation(curve) if is_carried && travels => {
                spread(curve, &times, |value, first, last, share| value + (first - last).project_onto(up) * share);
            }
            Channel::Translation(curve) | Channel::Scale(curve) => spread(curve, &times, shift),
            Channel::Weight { curve, .. } => spread(curve, &times, shift),
            Channel::Rotation(curve) => {
                spread(curve, &times, |value, first, last, share| {
                    let heading = if is_carried && turns { twist(last * first.inverse(), up) } else { DQuat::IDENTITY };
                    value * DQuat::IDENTITY.slerp(last.inverse() * heading * first, share)
                });
                if curve.interpolation == Interpolation::Linear {
                    curve.values = one_hemisphere(std::mem::take(&mut curve.values));
                }
            }
            Channel::Property { .. } | Channel::Setting { .. } => {}
        }
    }
    clip
}

fn shift<T: KeyValue>(value: T, first: T, last: T, share: f64) -> T {
    value + (first + last * -1.0) * share
}

/// The part of a rotation that is about `axis`.
fn twist(rotation: DQuat, axis: DVec3) -> DQuat {
    DQuat::from_vec4(rotation.xyz().project_onto(axis).extend(rotation.w)).settle()
}

/// `mend` is given a value, the first and last values, and how far through the clip it is.
fn spread<T: KeyValue>(curve: &mut Curve<T>, times: &Arc<[f64]>, mend: impl Fn(T, T, T, f64) -> T) {
    let duration = times[times.len() - 1];
    let (first, last) = (curve.sample(0.0), curve.sample(duration));
    if first != last && curve.interpolation != Interpolation::Step {
        let values = times.iter().map(|&time| mend(curve.sample(time), first, last, time / duration)).collect();
        *curve = Curve::linear(times.clone(), values);
    }
}
