//! Writes changes that were worked out in the world back into a clip's tracks.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Scene, Track, Transform};

use crate::motion::{BodyPose, Playback};

/// A smaller change, in metres or radians, is rounding.
const UNCHANGED: f64 = 1e-6;

/// The clip with the body in other `poses`. IK targets go with the points that they sit on.
pub fn with_poses(playback: &Playback, poses: &[BodyPose]) -> Clip {
    let Playback { scene, anatomy, .. } = playback;
    let joints = anatomy.points.iter().enumerate().filter(|(_, point)| point.tip.is_none());
    let targets = anatomy.controls.iter().filter_map(|control| Some((control.node, control.follows?)));
    let driven: Vec<(usize, usize)> = joints.map(|(index, point)| (point.node, index)).chain(targets).collect();
    let to_world = anatomy.to_body.inverse();
    with_moves(scene, playback.clip, |frame, _| {
        let (old, new) = (&playback.poses[frame], &poses[frame]);
        let moved = |&(node, point): &(usize, usize)| {
            let turn = new.turns[point] * old.turns[point].inverse();
            let shift = new.positions[point] - turn * old.positions[point];
            (node, to_world * DAffine3::from_rotation_translation(turn, shift) * anatomy.to_body)
        };
        driven.iter().map(moved).collect()
    })
}

/// The clip with some nodes moved rigidly in the world; the others follow their parents. `moves` is given each frame's
/// number and world matrices.
pub fn with_moves(scene: &Scene, clip: &Clip, moves: impl Fn(usize, &[DAffine3]) -> HashMap<usize, DAffine3>) -> Clip {
    let times = clip.frame_times();
    let mut keys: Vec<Keys> = scene.nodes.iter().map(|_| Keys::default()).collect();
    for (frame, &time) in times.iter().enumerate() {
        let pose = scene.pose(clip, time);
        let mut world = scene.world(&pose);
        let moves = moves(frame, &world);
        for &node in scene.order() {
            let above = scene.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| world[parent]);
            let mut local = pose.locals[node];
            if let Some(&moved) = moves.get(&node) {
                local = keys[node].push(above, local, moved * world[node]);
            }
            world[node] = above * local.matrix();
        }
    }

    let mut clip = clip.clone();
    for (node, keys) in keys.into_iter().enumerate() {
        if keys.has_moved {
            set_track(&mut clip, node, Channel::Translation(Curve::linear(times.clone(), keys.translations)));
        }
        if keys.has_turned {
            set_track(&mut clip, node, Channel::Rotation(Curve::linear(times.clone(), one_hemisphere(keys.rotations))));
        }
    }
    clip
}

/// The same rotations, for players that do not take the short way round.
pub fn one_hemisphere(mut rotations: Vec<DQuat>) -> Vec<DQuat> {
    for index in 1..rotations.len() {
        rotations[index] = rotations[index] * rotations[index].dot(rotations[index - 1]).signum();
    }
    rotations
}

#[derive(Default)]
struct Keys {
    translations: Vec<DVec3>,
    rotations: Vec<DQuat>,
    has_moved: bool,
    has_turned: bool,
}

impl Keys {
    /// Adds and returns the transform that puts a node at `goal`. A node scaled to nothing keeps its `old` one.
    fn push(&mut self, above: DAffine3, old: Transform, goal: DAffine3) -> Transform {
        let unscaled = above.inverse() * goal * DAffine3::from_scale(old.scale.recip());
        let mut new = old;
        if unscaled.is_finite() {
            let Transform { translation, rotation, .. } = Transform::from_matrix(unscaled);
            if above.transform_vector3(translation - old.translation).length() > UNCHANGED {
                (new.translation, self.has_moved) = (translation, true);
            }
            if (rotation * old.rotation.inverse()).xyz().length() > UNCHANGED {
                (new.rotation, self.has_turned) = (rotation, true);
            }
        }
        self.translations.push(new.translation);
        self.rotations.push(new.rotation);
        new
    }
}

fn set_track(clip: &mut Clip, node: usize, channel: Channel) {
    let kind = std::mem::discriminant(&channel);
    match clip.tracks.iter_mut().rfind(|track| track.node == node && std::mem::discriminant(&track.channel) == kind) {
        Some(track) => track.channel = channel,
        None => clip.tracks.push(Track::new(node, channel)),
    }
}
