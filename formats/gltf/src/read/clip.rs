//! Animations.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    sync::Arc,
};

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Interpolation, Notes, RawScene, Remainder, Result, Setting, Track};

use super::{data::Data, frame_rate};
use crate::{
    array::{Array, Label},
    extensions::{ANIMATION_POINTER, pointer, setting_pointer},
    json::{Element, Object},
    kept, light,
};

/// An input accessor.
struct Timeline {
    times: Arc<[f64]>,
    label: Option<Box<Label>>,
}

/// A channel with its sampler, before their data is read.
struct Wire {
    target: Element,
    input: usize,
    output: usize,
    interpolation: String,
    kept: kept::Channel,
}

pub fn read(
    mut element: Element,
    scene: &RawScene,
    origin: &kept::Origin,
    data: &mut Data,
    notes: &mut Notes,
) -> Result<Clip> {
    let mut clip = Clip { name: element.take_name(), properties: element.take_properties(), ..Clip::default() };
    let samplers = element.take_parts("samplers")?;
    let wires = element.take_parts("channels")?.into_iter().map(|channel| Wire::new(channel, &samplers));
    let wires = wires.collect::<Result<Vec<_>>>()?;
    let timelines = timelines(&wires, &mut clip, data)?;

    let mut others = Vec::new();
    for mut wire in wires {
        let Timeline { times, label } = &timelines[&wire.input];
        let mut values = data.accessor(wire.output)?;
        let target = wire.take_target()?;
        let Wire { interpolation, target: rest, kept, .. } = wire;
        let kept = kept::Channel { target: rest.fields, input: label.clone(), output: values.label.take(), ..kept };
        if times.is_empty() {
            notes.add("a channel without keys is dropped", &clip.name);
        } else if let Some((node, path)) = target {
            let mesh = scene.nodes.get(node).and_then(|node| scene.meshes.get(node.mesh?));
            let keys = Keys { times, values: &values, interpolation: &interpolation };
            let channels = keys.channels(&path, mesh.map_or(0, |mesh| mesh.shapes.len()));
            let channels =
                channels.ok_or_else(|| element.error(format!("has {path} keys that do not match their times")))?;
            if channels.is_empty() {
                notes.add("a channel for the weights of a node without morph targets is dropped", &clip.name);
            }
            let remainder = if kept == kept::Channel::default() { Remainder::default() } else { Remainder::new(kept) };
            clip.tracks.extend(channels.into_iter().map(|channel| Track {
                node,
                channel,
                remainder: remainder.clone(),
            }));
        } else if let Some(channels) =
            settings(&kept.target, Keys { times, values: &values, interpolation: &interpolation }, scene)
        {
            let remainder = Remainder::new(kept);
            clip.tracks.extend(channels.map(|(node, channel)| Track { node, channel, remainder: remainder.clone() }));
        } else {
            others.push(kept::OtherChannel { channel: kept, interpolation, times: times.clone(), values });
        }
    }
    clip.remainder =
        Remainder::new(kept::Clip { origin: origin.clone(), index: element.index(), json: element.fields, others });
    Ok(clip)
}

/// A channel for each node that has the setting which `target` points at. `None` if no node has.
fn settings(target: &Object, keys: Keys, scene: &RawScene) -> Option<impl Iterator<Item = (usize, Channel)> + use<>> {
    let (setting, index) = Setting::ALL.into_iter().find_map(|setting| {
        let [before, after] = setting_pointer(setting);
        Some((setting, pointer(target)?.strip_prefix(before)?.strip_suffix(after)?.parse::<usize>().ok()?))
    })?;
    let candidates = if setting == Setting::Visibility { index..index + 1 } else { 0..scene.nodes.len() };
    let is_meant = |&node: &usize| {
        let has_index = scene.nodes.get(node).is_some_and(|node| match setting {
            Setting::Visibility => true,
            Setting::FieldOfView | Setting::ViewHalfHeight => node.camera == Some(index),
            Setting::LightIntensity => light::source_index(node) == Some(index),
        });
        has_index && scene.setting(node, setting).is_some()
    };
    let nodes: Vec<usize> = candidates.filter(is_meant).collect();
    let channel = setting.channel(keys.curve(&keys.values.floats(), 1, |value| value[0].into())?);
    (!nodes.is_empty()).then(|| nodes.into_iter().map(move |node| (node, channel.clone())))
}

/// Reads each input accessor once, counted from the clip's first key, and gives the clip its range and rate.
fn timelines(wires: &[Wire], clip: &mut Clip, data: &mut Data) -> Result<BTreeMap<usize, Timeline>> {
    let mut inputs = BTreeMap::new();
    for wire in wires {
        if let Entry::Vacant(entry) = inputs.entry(wire.input) {
            let array = data.accessor(wire.input)?;
            let times = array.floats();
            if !times.iter().all(|time| time.is_finite()) {
                return Err(wire.target.error("has a key time that is not a finite number"));
            }
            entry.insert((times, array.label));
        }
    }
    let all = || inputs.values().flat_map(|(times, _)| times).map(|&time| f64::from(time));
    clip.start = all().reduce(f64::min).unwrap_or(0.0);
    clip.duration = all().reduce(f64::max).unwrap_or(0.0) - clip.start;
    let shift = |times: Vec<f32>| times.into_iter().map(|time| f64::from(time) - clip.start).collect();
    let timelines: BTreeMap<_, _> =
        inputs.into_iter().map(|(input, (times, label))| (input, Timeline { times: shift(times), label })).collect();
    let lists: Vec<&[f64]> = timelines.values().map(|timeline| &*timeline.times).collect();
    clip.frame_rate = frame_rate::infer(&lists, clip.start.abs() + clip.duration);
    Ok(timelines)
}

impl Wire {
    fn new(mut channel: Element, samplers: &[Element]) -> Result<Self> {
        let sampler = samplers.get(channel.need::<usize>("sampler")?).cloned();
        let mut sampler = sampler.ok_or_else(|| channel.error("uses a sampler that does not exist"))?;
        let interpolation = sampler.take("interpolation")?.unwrap_or_else(|| "LINEAR".to_owned());
        if !["LINEAR", "STEP", "CUBICSPLINE"].contains(&interpolation.as_str()) {
            return Err(sampler.error(format!("has the unknown interpolation `{interpolation}`")));
        }
        Ok(Self {
            target: channel.need_part("target")?,
            input: sampler.need("input")?,
            output: sampler.need("output")?,
            interpolation,
            kept: kept::Channel { json: channel.fields, sampler: sampler.fields, ..kept::Channel::default() },
        })
    }

    /// The node and path, if the model can hold the channel. A pointer may be another way to say the same.
    fn take_target(&mut self) -> Result<Option<(usize, String)>> {
        let is_held = |path: &str| ["translation", "rotation", "scale", "weights"].contains(&path);
        let target = &mut self.target;
        let pointed = pointer(&target.fields).and_then(|pointer| pointer.strip_prefix("/nodes/")?.split_once('/'));
        let pointed = pointed.filter(|(_, path)| is_held(path));
        if let Some(found) = pointed.and_then(|(node, path)| Some((node.parse().ok()?, path.to_owned()))) {
            target.take_extension(ANIMATION_POINTER);
            target.fields.shift_remove("path");
            return Ok(Some(found));
        }
        let has_path = target.fields.get("path").and_then(|path| path.as_str()).is_some_and(is_held);
        if has_path && target.fields.get("node").is_some_and(|node| !node.is_null()) {
            return Ok(Some((target.need("node")?, target.need("path")?)));
        }
        Ok(None)
    }
}

struct Keys<'a> {
    times: &'a Arc<[f64]>,
    values: &'a Array,
    interpolation: &'a str,
}

impl Keys<'_> {
    /// `None` if there are too many or too few values.
    fn channels(&self, path: &str, shapes: usize) -> Option<Vec<Channel>> {
        let numbers = self.values.floats();
        let vector = |v: &[f32]| DVec3::from_array(std::array::from_fn(|axis| v[axis].into()));
        let quaternion = |q: &[f32]| DQuat::from_array(std::array::from_fn(|axis| q[axis].into()));
        let weight = |shape| Some(Channel::Weight { shape, curve: self.curve(&numbers, shapes, |w| w[shape].into())? });
        match path {
            "translation" => Some(vec![Channel::Translation(self.curve(&numbers, 3, vector)?)]),
            "rotation" => Some(vec![Channel::Rotation(self.curve(&numbers, 4, quaternion)?)]),
            "scale" => Some(vec![Channel::Scale(self.curve(&numbers, 3, vector)?)]),
            _ => (0..shapes).map(weight).collect(),
        }
    }

    fn curve<T>(&self, numbers: &[f32], width: usize, value: impl Fn(&[f32]) -> T) -> Option<Curve<T>> {
        let parts = if self.interpolation == "CUBICSPLINE" { 3 } else { 1 };
        let keys = (numbers.len() == self.times.len() * width * parts).then(|| numbers.chunks(width * parts))?;
        let part = |key: &[f32], part: usize| value(&key[part * width..]);
        let interpolation = match self.interpolation {
            "CUBICSPLINE" => Interpolation::Cubic(keys.clone().map(|key| [part(key, 0), part(key, 2)]).collect()),
            "STEP" => Interpolation::Step,
            _ => Interpolation::Linear,
        };
        Some(Curve { times: self.times.clone(), values: keys.map(|key| part(key, parts / 2)).collect(), interpolation })
    }
}
