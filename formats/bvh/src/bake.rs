//! A clip, sampled at even frames for joints that have no rest rotation and no scale.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Interpolation, Node, Notes, Scene, Track, Transform};

/// For a clip with no frame rate whose keys fall between the default frames.
const FINE_RATE: f64 = 120.0;
/// The share of a frame within which a key counts as on it.
const ON_FRAME: f64 = 0.02;
/// A joint that strays less than this share of the longest bone from its offset needs no position channels.
const STILL: f64 = 2e-6;
/// The share by which a joint's size may change before that is a loss.
const STRETCH: f64 = 1e-3;

pub struct Frames {
    rate: f64,
    times: Arc<[f64]>,
}

impl Frames {
    /// Without a clip, there is one frame of the rest pose: many readers refuse a file with none.
    pub fn new(clip: Option<&Clip>, notes: &mut Notes) -> Self {
        let Some(clip) = clip else { return Self { rate: Clip::DEFAULT_FRAME_RATE, times: [0.0].into() } };
        let mut rate = clip.rate();
        if clip.frame_rate.is_none() && clip.duration > 0.0 && !has_keys_on_frames(clip, rate) {
            rate = (clip.duration * FINE_RATE).ceil() / clip.duration;
        }
        if !has_keys_on_frames(clip, rate) {
            notes.add("keys between frames are lost: BVH has even frames", &clip.name);
        }
        let last = (clip.duration * rate - ON_FRAME).ceil().max(0.0);
        if last - clip.duration * rate > ON_FRAME {
            notes.add("the clip is lengthened to a whole number of frames", &clip.name);
        }
        Self { rate, times: (0..=last as usize).map(|frame| frame as f64 / rate).collect() }
    }

    /// Whether the clip has nothing but these frames.
    pub fn are_keys_of(&self, clip: &Clip) -> bool {
        let fits = |track: &Track| {
            let times = track.channel.times();
            is_linear(&track.channel) && (times.len() == 1 || **times == *self.times)
        };
        clip.frame_rate == Some(self.rate) && self.times.last() == Some(&clip.duration) && clip.tracks.iter().all(fits)
    }
}

fn is_linear(channel: &Channel) -> bool {
    match channel {
        Channel::Translation(curve) | Channel::Scale(curve) => curve.interpolation == Interpolation::Linear,
        Channel::Rotation(curve) => curve.interpolation == Interpolation::Linear,
        Channel::Weight { curve, .. } | Channel::Property { curve, .. } => curve.interpolation == Interpolation::Linear,
        Channel::Setting { .. } => true,
    }
}

fn has_keys_on_frames(clip: &Clip, rate: f64) -> bool {
    let times = clip.tracks.iter().flat_map(|track| track.channel.times().iter());
    let mut frames = times.filter(|time| (0.0..=clip.duration).contains(time)).map(|time| time * rate);
    frames.all(|frame| (frame - frame.round()).abs() <= ON_FRAME)
}

/// One joint, frame by frame.
#[derive(Default)]
struct Keys {
    /// Empty for as long as the joint stays at its offset.
    positions: Vec<DVec3>,
    rotations: Vec<DQuat>,
    is_stretched: bool,
}

/// Moves each of `joints` as the scene's first clip moves its node in `sources`.
pub fn clip(scene: &Scene, frames: &Frames, joints: &[Node], sources: &[Option<usize>], notes: &mut Notes) -> Clip {
    let still = Clip::default();
    let source = scene.clips.first().unwrap_or(&still);
    let placed = |world: &[DAffine3]| -> Vec<Transform> {
        sources.iter().map(|node| node.map_or(Transform::IDENTITY, |n| Transform::from_matrix(world[n]))).collect()
    };
    let rest = placed(&scene.world(&scene.rest_pose()));
    let slack = STILL * joints.iter().map(|joint| joint.rest.translation.length()).fold(0.0, f64::max);
    let mut all: Vec<Keys> = joints.iter().map(|_| Keys::default()).collect();
    for (frame, &time) in frames.times.iter().enumerate() {
        let mut now = placed(&scene.world(&scene.pose(source, time.min(source.duration))));
        for (index, (joint, keys)) in joints.iter().zip(&mut all).enumerate() {
            // From here on, the rotation is the turn since the rest pose.
            now[index].rotation *= rest[index].rotation.inverse();
            let (own, parent) = (now[index], joint.parent.map_or(Transform::IDENTITY, |parent| now[parent]));
            let position = parent.rotation.inverse() * (own.translation - parent.translation);
            if !keys.positions.is_empty() || !position.abs_diff_eq(joint.rest.translation, slack) {
                keys.positions.resize(frame, joint.rest.translation);
                keys.positions.push(position);
            }
            keys.rotations.push((parent.rotation.inverse() * own.rotation).normalize());
            keys.is_stretched |=
                !own.scale.abs_diff_eq(rest[index].scale, STRETCH * rest[index].scale.abs().max_element());
        }
    }

    let mut tracks = Vec::new();
    for (node, Keys { positions, rotations, is_stretched }) in all.into_iter().enumerate() {
        if is_stretched {
            notes.add("animated scale is dropped, and joints keep their positions: BVH has none", &joints[node].name);
        }
        if !positions.is_empty() {
            tracks.push(Track::new(node, Channel::Translation(Curve::linear(frames.times.clone(), positions))));
        }
        tracks.push(Track::new(node, Channel::Rotation(Curve::linear(frames.times.clone(), rotations))));
    }
    let duration = frames.times.last().copied().unwrap_or(0.0);
    Clip { name: source.name.clone(), duration, frame_rate: Some(frames.rate), tracks, ..Clip::default() }
}
