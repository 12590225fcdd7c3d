//! From transforms to tracks.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue, Track, Transform};

/// Keys this near in time are one, in seconds.
const SAME_TIME: f64 = 1e-3;

/// A change smaller than this share of a value is the rounding of a 32-bit file.
const ROUNDING: f64 = 2e-7;

/// A new clip as it is keyed, with the name, length and frame rate of the one that it is made from.
pub struct Keys {
    /// Every frame, and every key between frames.
    pub times: Arc<[f64]>,
    is_stepped: bool,
    pub clip: Clip,
}

impl Keys {
    pub fn like(clip: &Clip) -> Self {
        let channels = || clip.tracks.iter().map(|track| &track.channel).filter(|channel| channel.times().len() > 1);
        let mut lists: Vec<&Arc<[f64]>> = channels().map(Channel::times).collect();
        lists.dedup();
        let is_off_frame = |time: &f64| (time - (time * clip.rate()).round() / clip.rate()).abs() > SAME_TIME;
        let between = lists.iter().flat_map(|list| list.iter().copied()).filter(is_off_frame);
        let mut times: Vec<f64> = between.filter(|time| (0.0..clip.duration - SAME_TIME).contains(time)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < SAME_TIME);
        let frames = clip.frame_times();
        // Curves that each have their own times would multiply the keys.
        times.truncate(if times.len() > 8 * frames.len() { 0 } else { times.len() });
        times.extend(frames.iter());
        times.sort_by(f64::total_cmp);

        let steps = |channel: &Channel| match channel {
            Channel::Translation(curve) | Channel::Scale(curve) => curve.interpolation == Interpolation::Step,
            Channel::Rotation(curve) => curve.interpolation == Interpolation::Step,
            Channel::Weight { .. } | Channel::Property { .. } | Channel::Setting { .. } => true,
        };
        let Clip { name, start, duration, frame_rate, properties, .. } = clip;
        let (name, properties) = (name.clone(), properties.clone());
        let is_stepped = channels().all(steps) && channels().any(|channel| matches!(channel, Channel::Rotation(_)));
        let clip =
            Clip { name, start: *start, duration: *duration, frame_rate: *frame_rate, properties, ..Clip::default() };
        Self { times: times.into(), is_stepped, clip }
    }

    /// Adds a track for each part of `locals`, one for each time, that leaves `rest`.
    pub fn add(&mut self, node: usize, rest: &Transform, locals: &[Transform]) {
        let is_near = |a: DVec3, b: DVec3| a.distance(b) <= ROUNDING * b.length();
        if let Some(curve) = self.curve(rest.translation, locals.iter().map(|local| local.translation), is_near) {
            self.clip.tracks.push(Track::new(node, Channel::Translation(curve)));
        }
        // Keys stay in one hemisphere, for players that do not take the short way round.
        let rotations = locals.iter().scan(rest.rotation, |last, local| {
            *last = local.rotation * local.rotation.dot(*last).signum();
            Some(*last)
        });
        let is_same = |a: DQuat, b: DQuat| (a - b.normalize()).length() <= ROUNDING / 4.0;
        // Some formats know a clip's length only from its keys, so it has at least one track.
        let held = || Curve::linear(self.ends(), vec![rest.rotation; self.ends().len()]);
        if let Some(curve) = self.curve(rest.rotation, rotations, is_same).or(self.clip.tracks.is_empty().then(held)) {
            self.clip.tracks.push(Track::new(node, Channel::Rotation(curve)));
        }
        let is_as_large = |a: DVec3, b: DVec3| a.distance(b) <= 10.0 * ROUNDING * b.length();
        if let Some(curve) = self.curve(rest.scale, locals.iter().map(|local| local.scale), is_as_large) {
            self.clip.tracks.push(Track::new(node, Channel::Scale(curve)));
        }
    }

    fn curve<T: KeyValue>(
        &self,
        rest: T,
        values: impl Iterator<Item = T>,
        is_near: impl Fn(T, T) -> bool,
    ) -> Option<Curve<T>> {
        let values: Vec<T> = values.collect();
        if values.iter().all(|&value| is_near(value, rest)) {
            None
        } else if values.iter().all(|&value| is_near(value, values[0])) {
            Some(Curve::linear(self.ends(), vec![values[0]; self.ends().len()]))
        } else {
            let interpolation = if self.is_stepped { Interpolation::Step } else { Interpolation::Linear };
            Some(Curve { times: self.times.clone(), values, interpolation })
        }
    }

    fn ends(&self) -> Arc<[f64]> {
        if self.times.len() > 1 { [0.0, self.clip.duration].into() } else { self.times.clone() }
    }
}

/// Whether a channel visibly takes its node away from `rest`.
pub fn moves(channel: &Channel, rest: &Transform) -> bool {
    let leaves = |values: &[DVec3], rest: DVec3| values.iter().any(|v| v.distance(rest) > 0.01 * rest.length() + 1e-4);
    match channel {
        Channel::Translation(curve) => leaves(&curve.values, rest.translation),
        Channel::Scale(curve) => leaves(&curve.values, rest.scale),
        Channel::Rotation(curve) => curve.values.iter().any(|turn| turn.dot(rest.rotation).abs() < 0.9999),
        Channel::Weight { .. } | Channel::Property { .. } | Channel::Setting { .. } => false,
    }
}
