//! Work on tracks of any kind, and on the same track of several clips.

use std::{
    collections::HashMap,
    mem::{Discriminant, discriminant},
    sync::Arc,
};

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue, Scene, Track};

use crate::motion::{one_hemisphere, rotation_between};

/// Evaluates an expression with a channel's curve, whatever its type of value.
macro_rules! with_curve {
    ($channel:expr, $curve:ident => $work:expr) => {
        match $channel {
            rigline_scene::Channel::Translation($curve) | rigline_scene::Channel::Scale($curve) => $work,
            rigline_scene::Channel::Rotation($curve) => $work,
            rigline_scene::Channel::Weight { curve: $curve, .. }
            | rigline_scene::Channel::Property { curve: $curve, .. }
            | rigline_scene::Channel::Setting { curve: $curve, .. } => $work,
        }
    };
}

/// A value whose changes are vectors.
pub trait Value: KeyValue {
    /// For a rotation, in its own axes.
    fn change_to(self, other: Self) -> DVec3;
    fn changed(self, change: DVec3) -> Self;
    /// The channel's curve, if it has this type of value.
    fn curve(channel: &Channel) -> Option<&Curve<Self>>;

    /// Keys as every player reads them rightly.
    fn tidy(values: Vec<Self>) -> Vec<Self> {
        values
    }
}

impl Value for f64 {
    fn change_to(self, other: Self) -> DVec3 {
        DVec3::X * (other - self)
    }

    fn changed(self, change: DVec3) -> Self {
        self + change.x
    }

    fn curve(channel: &Channel) -> Option<&Curve<Self>> {
        match channel {
            Channel::Weight { curve, .. } | Channel::Property { curve, .. } | Channel::Setting { curve, .. } => {
                Some(curve)
            }
            _ => None,
        }
    }
}

impl Value for DVec3 {
    fn change_to(self, other: Self) -> DVec3 {
        other - self
    }

    fn changed(self, change: DVec3) -> Self {
        self + change
    }

    fn curve(channel: &Channel) -> Option<&Curve<Self>> {
        if let Channel::Translation(curve) | Channel::Scale(curve) = channel { Some(curve) } else { None }
    }
}

impl Value for DQuat {
    fn change_to(self, other: Self) -> DVec3 {
        self.inverse() * rotation_between(self, other)
    }

    fn changed(self, change: DVec3) -> Self {
        self * DQuat::from_scaled_axis(change)
    }

    fn curve(channel: &Channel) -> Option<&Curve<Self>> {
        if let Channel::Rotation(curve) = channel { Some(curve) } else { None }
    }

    fn tidy(values: Vec<Self>) -> Vec<Self> {
        one_hemisphere(values)
    }
}

pub fn is_still<T: KeyValue>(curve: &Curve<T>) -> bool {
    let is_flat = |slopes: &Vec<[T; 2]>| slopes.iter().flatten().all(|&slope| slope == slope * 0.0);
    curve.values.iter().all(|value| *value == curve.values[0])
        && if let Interpolation::Cubic(slopes) = &curve.interpolation { is_flat(slopes) } else { true }
}

pub fn is_stepped<T: KeyValue>(curve: &Curve<T>) -> bool {
    curve.interpolation == Interpolation::Step && !is_still(curve)
}

pub fn held<T: KeyValue>(value: T) -> Curve<T> {
    Curve::linear([0.0].into(), vec![value])
}

/// A key for each of `times`, or a single one if the values are all the same.
pub fn keyed<T: Value>(times: &Arc<[f64]>, values: Vec<T>, is_stepped: bool) -> Curve<T> {
    let interpolation = if is_stepped { Interpolation::Step } else { Interpolation::Linear };
    match values.iter().all(|&value| values[0].change_to(value).length() < 1e-12) {
        true => Curve { interpolation, ..held(values[0]) },
        false => Curve { times: times.clone(), values: T::tidy(values), interpolation },
    }
}

/// The times of this many frames after the first.
pub fn frame_times(frames: usize, rate: f64) -> Arc<[f64]> {
    (0..=frames).map(|frame| frame as f64 / rate).collect()
}

/// What a track drives.
type Target = (usize, Discriminant<Channel>, String, Option<usize>);

fn target(Track { node, channel, .. }: &Track) -> Target {
    let (name, part) = match channel {
        Channel::Weight { shape, .. } => ("", Some(*shape)),
        Channel::Property { name, component, .. } => (name.as_str(), *component),
        Channel::Setting { setting, .. } => (setting.name(), None),
        _ => ("", None),
    };
    (*node, discriminant(channel), name.to_owned(), part)
}

/// The same track, holding the value that its node has when no clip plays.
pub fn at_rest(scene: &Scene, track: &Track) -> Track {
    let (node, mut channel) = (&scene.nodes[track.node], track.channel.clone());
    match &mut channel {
        Channel::Translation(curve) => *curve = held(node.rest.translation),
        Channel::Rotation(curve) => *curve = held(node.rest.rotation),
        Channel::Scale(curve) => *curve = held(node.rest.scale),
        Channel::Weight { shape, curve } => {
            let own = node.mesh.map(|mesh| scene.meshes[mesh].shapes[*shape].weight);
            *curve = held(node.weights.get(*shape).copied().or(own).unwrap_or(0.0));
        }
        Channel::Property { name, component, curve } => {
            let value =
                node.properties.get(name).and_then(|value| component.map_or(Some(value), |part| value.get(part)));
            *curve = held(value.and_then(|value| value.as_f64().or(value.as_bool().map(f64::from))).unwrap_or(0.0));
        }
        Channel::Setting { setting, curve } => {
            *curve = held(scene.setting(track.node, *setting).unwrap_or(curve.values[0]));
        }
    }
    Track::new(track.node, channel)
}

/// Each thing that either clip drives, as the track of the first and the channel of the second.
pub fn paired(scene: &Scene, [first, second]: [&Clip; 2]) -> Vec<(Track, Channel)> {
    let mut others: HashMap<Target, &Track> = second.tracks.iter().map(|track| (target(track), track)).collect();
    let mut partner = |track: &Track| others.remove(&target(track)).cloned().unwrap_or_else(|| at_rest(scene, track));
    let mut pairs: Vec<_> = first.tracks.iter().map(|track| (track.clone(), partner(track).channel)).collect();
    let alone = second.tracks.iter().filter_map(|track| others.remove(&target(track)));
    pairs.extend(alone.map(|track| (at_rest(scene, track), track.channel.clone())));
    pairs
}

/// Makes one curve of two that drive the same thing.
pub trait Combine {
    fn combine<T: Value>(&self, node: usize, first: &Curve<T>, second: &Curve<T>) -> Curve<T>;

    /// The tracks of both clips, combined.
    fn tracks(&self, scene: &Scene, clips: [&Clip; 2]) -> Vec<Track> {
        let combined = |(mut track, other): (Track, Channel)| {
            with_curve!(&mut track.channel, curve => if let Some(other) = Value::curve(&other) {
                *curve = self.combine(track.node, curve, other);
            });
            track
        };
        paired(scene, clips).into_iter().map(combined).collect()
    }
}

/// The node's translation curve, which is added if it has none.
pub fn translation<'a>(scene: &Scene, clip: &'a mut Clip, node: usize) -> &'a mut Curve<DVec3> {
    match channel(clip, node, Channel::Translation(held(scene.nodes[node].rest.translation))) {
        Channel::Translation(curve) => curve,
        _ => unreachable!("the channel is of the kind that was asked for"),
    }
}

/// The same for its rotation.
pub fn rotation<'a>(scene: &Scene, clip: &'a mut Clip, node: usize) -> &'a mut Curve<DQuat> {
    match channel(clip, node, Channel::Rotation(held(scene.nodes[node].rest.rotation))) {
        Channel::Rotation(curve) => curve,
        _ => unreachable!("the channel is of the kind that was asked for"),
    }
}

fn channel(clip: &mut Clip, node: usize, otherwise: Channel) -> &mut Channel {
    let is_it = |track: &Track| track.node == node && discriminant(&track.channel) == discriminant(&otherwise);
    let index = clip.tracks.iter().rposition(is_it).unwrap_or_else(|| {
        clip.tracks.push(Track::new(node, otherwise));
        clip.tracks.len() - 1
    });
    &mut clip.tracks[index].channel
}
