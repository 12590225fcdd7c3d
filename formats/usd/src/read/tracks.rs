//! From time samples to the tracks of one clip.

use std::{collections::HashMap, mem, sync::Arc};

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Error, KeyValue, RawScene, Result, Track, Transform, check_clip_size};

use super::{Reader, copies::Varying, shapes::Morph, skeleton::Rig, xform::Xform};
use crate::stage::{Attribute, Prim, Prims, Value};

/// Time codes closer than this are the same.
const SAME_CODE: f64 = 1e-6;

/// All that moves in one clip, in the order of the reader's placements, rigs, dials, controls and cacheable meshes.
pub struct Take {
    xforms: Vec<Option<Xform>>,
    animations: Vec<Option<Animation>>,
    dials: Vec<Attribute>,
    controls: Vec<[Attribute; 2]>,
    caches: Vec<Option<Attribute>>,
    copies: Vec<Varying>,
}

#[derive(Clone)]
struct Animation {
    joints: Vec<String>,
    /// Translations, rotations and scales.
    parts: [Attribute; 3],
    shapes: HashMap<String, usize>,
    weights: Attribute,
}

impl Take {
    fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        let joints = self.animations.iter().flatten().flat_map(|one| one.parts.iter().chain([&one.weights]));
        let controls = self.controls.iter().flatten().filter(|attribute| attribute.varies());
        let others = controls.chain(self.caches.iter().flatten()).chain(self.copies.iter().map(|it| &it.attribute));
        self.xforms.iter().flatten().flat_map(Xform::attributes).chain(joints).chain(&self.dials).chain(others)
    }

    /// The first and last time codes that have a sample.
    pub fn keyed_span(&self) -> Option<[f64; 2]> {
        let codes = self.attributes().flat_map(Attribute::codes);
        codes.map(|code| [code, code]).reduce(|[first, last], [code, _]| [first.min(code), last.max(code)])
    }

    /// Whether animations with no samples hold any joint away from its rest.
    pub fn leaves_rest(&self, scene: &RawScene, rigs: &[Rig]) -> bool {
        let (mut tracks, window) = (Vec::new(), Window { start: 0.0, end: 0.0, codes_per_second: 1.0 });
        for (rig, animation) in rigs.iter().zip(&self.animations) {
            animation.iter().for_each(|animation| animation.clone().joint_tracks(rig, scene, &window, &mut tracks));
        }
        tracks.iter().any(|track| match &track.channel {
            Channel::Rotation(curve) => !is_same_rotation(curve.values[0], scene.nodes[track.node].rest.rotation),
            _ => true,
        })
    }
}

/// The time codes over which a clip plays.
pub struct Window {
    start: f64,
    end: f64,
    codes_per_second: f64,
}

impl Window {
    /// Both ends, and those of `codes` that lie between, in order.
    pub fn crop(&self, codes: impl Iterator<Item = f64>) -> Vec<f64> {
        let inside = codes.filter(|&code| code > self.start + SAME_CODE && code < self.end - SAME_CODE);
        let mut codes: Vec<f64> = inside.chain([self.start, self.end]).collect();
        codes.sort_by(f64::total_cmp);
        codes.dedup_by(|a, b| *a - *b < SAME_CODE);
        codes
    }

    pub fn code(&self, time: f64) -> f64 {
        self.start + time * self.codes_per_second
    }

    pub fn times(&self, codes: &[f64]) -> Arc<[f64]> {
        codes.iter().map(|code| (code - self.start) / self.codes_per_second).collect()
    }
}

/// Two keys are enough for values that never change.
fn curve<T: KeyValue>(times: &Arc<[f64]>, values: Vec<T>) -> Curve<T> {
    if values.len() > 2 && values.iter().all(|value| *value == values[0]) {
        return Curve::linear([times[0], times[times.len() - 1]].into(), values[..2].to_vec());
    }
    Curve::linear(times.clone(), values)
}

/// A curve, unless it stays at `rest` to within single precision.
fn unless_at_rest(times: &Arc<[f64]>, values: Vec<DVec3>, rest: DVec3) -> Option<Curve<DVec3>> {
    values.iter().any(|value| value.distance(rest) > 1e-6 * rest.length()).then(|| curve(times, values))
}

fn is_same_rotation(a: DQuat, b: DQuat) -> bool {
    a.abs_diff_eq(b, 1e-6) || a.abs_diff_eq(-b, 1e-6)
}

/// Keeps each key on the side of the one before, as some programs interpolate the long way otherwise.
fn rotation_channel(times: &Arc<[f64]>, mut values: Vec<DQuat>) -> Channel {
    for key in 1..values.len() {
        values[key] = values[key] * values[key].dot(values[key - 1]).signum();
    }
    Channel::Rotation(curve(times, values))
}

/// The times of an attribute that has a value for each of `count` joints, and each joint's values. Samples are freed as
/// they are passed, so that a long clip is in memory only once.
fn by_joint<T>(
    mut rows: Attribute,
    count: usize,
    window: &Window,
    value: impl Fn(&[f64], usize) -> T,
) -> (Arc<[f64]>, Vec<Vec<T>>) {
    let (codes, mut passed) = (window.crop(rows.codes()), 0);
    let mut joints: Vec<Vec<T>> = (0..count).map(|_| Vec::with_capacity(codes.len())).collect();
    for &code in &codes {
        if let Some(row) = rows.at(code) {
            joints.iter_mut().enumerate().for_each(|(slot, values)| values.push(value(row.numbers(), slot)));
        }
        while rows.samples.get(passed + 1).is_some_and(|(next, _)| *next <= code) {
            rows.samples[passed].1 = Value::Texts(Vec::new());
            passed += 1;
        }
    }
    (window.times(&codes), joints)
}

impl Animation {
    /// This uses up the joints' samples.
    fn joint_tracks(&mut self, rig: &Rig, scene: &RawScene, window: &Window, tracks: &mut Vec<Track>) {
        let ([translations, rotations, scales], count) = (mem::take(&mut self.parts), self.joints.len());
        let vector = |row: &[f64], slot: usize| DVec3::from_slice(&row[slot * 3..]);
        let rotation = |row: &[f64], slot: usize| DQuat::from_slice(&row[slot * 4..]).settle();
        let (translation_times, translations) = by_joint(translations, count, window, vector);
        let (rotation_times, rotations) = by_joint(rotations, count, window, rotation);
        let (scale_times, scales) = by_joint(scales, count, window, vector);
        let joints = self.joints.iter().zip(translations).zip(rotations).zip(scales);
        for (((path, translations), rotations), scales) in joints {
            let Some(joint) = rig.by_path.get(path).map(|&joint| &rig.joints[joint]).filter(|j| !j.is_alias) else {
                continue;
            };
            let rest = scene.nodes[joint.node].rest;
            let channels = [
                unless_at_rest(&translation_times, translations, rest.translation).map(Channel::Translation),
                Some(rotation_channel(&rotation_times, rotations)),
                unless_at_rest(&scale_times, scales, rest.scale).map(Channel::Scale),
            ];
            tracks.extend(channels.into_iter().flatten().map(|channel| Track::new(joint.node, channel)));
        }
    }
}

impl Reader<'_> {
    /// `animations` has one entry for each rig.
    pub fn take(&mut self, prims: &Prims, animations: &[Option<&Prim>]) -> Result<Take> {
        let xforms = self.placements.iter().map(|placement| prims.find(&placement.path).map(Xform::new).transpose());
        let xforms = xforms.collect::<Result<_>>()?;
        let dials = self.dials.iter().map(|dial| prims.find(&dial.path).map(|prim| prim.attribute(&dial.attribute)));
        let dials = dials.map(Option::unwrap_or_default).collect();
        let animations = animations.iter().map(|prim| prim.map(|prim| self.animation(prim))).collect();
        let controls = self.controls.iter().map(|control| control.attributes(prims)).collect();
        let caches = self.cacheable.iter().map(|(path, _)| prims.find(path)?.varying("points")).collect();
        Ok(Take { xforms, animations, dials, controls, caches, copies: self.varying_copies(prims) })
    }

    fn animation(&mut self, prim: &Prim) -> Animation {
        let mut joints = prim.texts("joints");
        let mut parts = ["translations", "rotations", "scales"].map(|name| prim.attribute(name));
        let fits = |part: &Attribute, count: usize| {
            let fits = |value: &Value| value.numbers().len() == count;
            if part.samples.is_empty() {
                part.default.iter().any(fits)
            } else {
                part.samples.iter().all(|s| fits(&s.1))
            }
        };
        if !joints.is_empty() && !parts.iter().zip([3, 4, 3]).all(|(part, width)| fits(part, width * joints.len())) {
            let note = "an animation lacks a translation, rotation or scale for some joint, so as in USD it moves none";
            self.notes.add(note, prim.name());
            (joints, parts) = Default::default();
        }
        let (tokens, mut weights) = (prim.texts("blendShapes"), prim.attribute("blendShapeWeights"));
        if weights.rest().is_some() && !fits(&weights, tokens.len()) {
            self.notes.add("an animation has more or fewer weights than blend shapes, so it moves none", prim.name());
            weights = Attribute::default();
        }
        Animation { joints, parts, shapes: tokens.into_iter().zip(0..).collect(), weights }
    }

    /// The default weights of the animations that are bound.
    pub fn read_rest_weights(&mut self, animations: &[Option<&Prim>]) {
        let defaults = |prim: &Prim| -> Option<HashMap<String, f64>> {
            Some(
                prim.texts("blendShapes")
                    .into_iter()
                    .zip(prim.default("blendShapeWeights")?.numbers().to_vec())
                    .collect(),
            )
        };
        let defaults: Vec<_> = animations.iter().map(|prim| prim.and_then(defaults)).collect();
        for morph in &self.morphs {
            let weight = morph.rig.and_then(|rig| defaults[rig].as_ref()?.get(&morph.token));
            let Some((&weight, mesh)) = weight.zip(self.scene.nodes[morph.node].mesh) else { continue };
            let shapes = &mut self.scene.meshes[mesh].shapes;
            morph.shapes().for_each(|(stop, shape)| shapes[shape].weight = morph.share(stop, weight));
        }
    }

    pub fn fill_clip(&mut self, clip: &mut Clip, mut take: Take, [start, end]: [f64; 2]) -> Result<()> {
        let window = Window { start, end, codes_per_second: self.stage.codes_per_second() };
        (clip.start, clip.duration) = (start / window.codes_per_second, (end - start) / window.codes_per_second);
        if !(window.codes_per_second > 0.0 && clip.duration >= 0.0) {
            let cause = format!("clip `{}` has no valid length or rate", clip.name);
            return Err(Error::new(cause, "check the stage's time codes"));
        }
        let stored_keys = take.attributes().map(|attribute| attribute.samples.len()).sum();
        let sampled = take.xforms.iter().flatten().filter(|xform| xform.attributes().any(Attribute::varies)).count();
        check_clip_size(&clip.name, clip.duration * clip.rate(), sampled, stored_keys)?;
        let is_cut = |attribute: &Attribute| {
            let differs = |code, value: &Value| attribute.at(code).is_some_and(|end| *end != *value);
            let is_lost = |(code, value): &(f64, Value)| {
                *code < start - 0.01 && differs(start, value) || *code > end + 0.01 && differs(end, value)
            };
            attribute.samples.iter().any(is_lost)
        };
        if take.attributes().any(is_cut) {
            self.notes.add("keys outside the stage's `startTimeCode` and `endTimeCode` are dropped", &clip.name);
        }
        self.xform_tracks(&take, &window, clip);
        for (rig, animation) in self.rigs.iter().zip(&mut take.animations) {
            animation.iter_mut().for_each(|it| it.joint_tracks(rig, &self.scene, &window, &mut clip.tracks));
        }
        self.weight_tracks(&take, &window, &mut clip.tracks);
        self.dial_tracks(&take, &window, &mut clip.tracks);
        self.setting_tracks(&take.controls, &window, clip);
        let mut cached = Vec::new();
        for (index, points) in take.caches.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?))) {
            let (path, node) = self.cacheable[index].clone();
            if self.read_cache(node, points, &window, clip) {
                self.only_in_usd("a point cache becomes blend shapes, one for each of its samples", &path);
                cached.push(path);
            }
        }
        self.keep_samples(&take.copies, &cached, &window, clip);
        Ok(())
    }

    fn xform_tracks(&mut self, take: &Take, window: &Window, clip: &mut Clip) {
        for (placement, xform) in self.placements.iter().zip(&take.xforms) {
            let Some(xform) = xform else { continue };
            let nodes = &self.scene.nodes;
            let rest = nodes[placement.node].rest;
            let whole = placement.inner.map_or(rest.matrix(), |inner| rest.matrix() * nodes[inner].rest.matrix());
            let is_at_rest = xform.at(Some(window.start)).matrix().abs_diff_eq(whole, 1e-9);
            if is_at_rest && !xform.attributes().any(Attribute::varies) {
                continue;
            }
            // Euler angles and matrices take another way between keys than quaternions do, so each frame is a key.
            let frames = if xform.is_linear() { Arc::default() } else { clip.frame_times() };
            let frames = frames.iter().map(|&time| window.code(time));
            let codes = window.crop(xform.attributes().flat_map(Attribute::codes).chain(frames));
            let locals: Vec<_> = codes.iter().map(|&code| xform.at(Some(code))).collect();
            if locals.iter().any(|local| local.is_sheared()) {
                self.notes.add("shear in an animated transform is dropped", &placement.path);
            }
            let (times, keys) = (window.times(&codes), locals.iter().map(|local| local.transform()));
            let keys: Vec<Transform> = keys.collect();
            let turns = keys.iter().any(|key| !is_same_rotation(key.rotation, rest.rotation));
            let channels = [
                unless_at_rest(&times, keys.iter().map(|key| key.translation).collect(), rest.translation)
                    .map(Channel::Translation),
                turns.then(|| rotation_channel(&times, keys.iter().map(|key| key.rotation).collect())),
                unless_at_rest(&times, keys.iter().map(|key| key.scale).collect(), rest.scale).map(Channel::Scale),
            ];
            clip.tracks.extend(channels.into_iter().flatten().map(|channel| Track::new(placement.node, channel)));
            let unturned = || rotation_channel(&times, vec![DQuat::IDENTITY; times.len()]);
            clip.tracks.extend(placement.inner.map(|inner| Track::new(inner, unturned())));
        }
    }

    fn weight_tracks(&self, take: &Take, window: &Window, tracks: &mut Vec<Track>) {
        for morph in &self.morphs {
            let Some((rig, mesh)) = morph.rig.zip(self.scene.nodes[morph.node].mesh) else { continue };
            let driver =
                take.animations[rig].as_ref().and_then(|one| Some((&one.weights, *one.shapes.get(&morph.token)?)));
            let weight =
                |code| driver.and_then(|(weights, slot)| Some(weights.at(code)?.numbers()[slot])).unwrap_or(0.0);
            let keys = window.crop(driver.iter().flat_map(|(weights, _)| weights.codes()));
            let keys = with_crossings(morph, keys.into_iter().map(|code| (code, weight(code))));
            let times = window.times(&keys.iter().map(|(code, _)| *code).collect::<Vec<_>>());
            for (stop, shape) in morph.shapes() {
                let values: Vec<f64> = keys.iter().map(|(_, weight)| morph.share(stop, *weight)).collect();
                if values.iter().any(|value| *value != self.scene.meshes[mesh].shapes[shape].weight) {
                    tracks.push(Track::new(morph.node, Channel::Weight { shape, curve: curve(&times, values) }));
                }
            }
        }
    }

    fn dial_tracks(&self, take: &Take, window: &Window, tracks: &mut Vec<Track>) {
        for (dial, attribute) in self.dials.iter().zip(&take.dials).filter(|(_, a)| !a.samples.is_empty()) {
            let count = attribute.samples[0].1.numbers().len();
            if !(1..=4).contains(&count) || attribute.samples.iter().any(|(_, value)| value.numbers().len() != count) {
                continue;
            }
            let codes = window.crop(attribute.codes());
            let (times, rows) = (window.times(&codes), codes.iter().filter_map(|&code| attribute.at(code)));
            let rows: Vec<_> = rows.collect();
            tracks.extend((0..count).map(|index| {
                let component = if count > 1 { Some(index) } else { dial.component };
                let curve = curve(&times, rows.iter().map(|row| row.numbers()[index]).collect());
                Track::new(dial.node, Channel::Property { name: dial.name.clone(), component, curve })
            }));
        }
    }
}

/// Time codes with their weights, and a key more wherever the weight passes from one shape to the next.
fn with_crossings(morph: &Morph, keys: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let mut all = Vec::<(f64, f64)>::new();
    for (code, weight) in keys {
        if let Some(&(before, was)) = all.last() {
            let inner = morph.stops[1..morph.stops.len() - 1].iter().map(|(at, _)| *at);
            let passed = inner.filter(|at| (at - was) * (at - weight) < 0.0);
            all.extend(passed.map(|at| (before + (code - before) * (at - was) / (weight - was), at)));
        }
        all.push((code, weight));
    }
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all
}
