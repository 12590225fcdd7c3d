//! Animations.

use std::collections::{BTreeMap, HashMap};

use rigline_scene::{Channel, Clip, Curve, Format, Track};

use super::{
    Put, Writer,
    buffer::Role,
    element,
    keys::{Keys, Span},
    light::Lights,
    mesh::Meshes,
    setting,
};
use crate::{array::Array, extensions::pointer, json::Object, kept};

pub fn write_all(writer: &mut Writer, meshes: &Meshes, lights: &Lights) -> Vec<Object> {
    let scene = writer.scene;
    let weights = scene.rest_pose().weights;
    scene.clips.iter().filter_map(|clip| write(writer, clip, meshes, lights, &weights)).collect()
}

#[derive(Default)]
struct Animation {
    channels: Vec<Object>,
    samplers: Vec<Object>,
}

fn write(
    writer: &mut Writer,
    clip: &Clip,
    meshes: &Meshes,
    lights: &Lights,
    rest_weights: &[Vec<f64>],
) -> Option<Object> {
    let scene = writer.scene;
    let kept = clip.remainder.get::<kept::Clip>();
    let start = if scene.source.format == Some(Format::Gltf) { clip.start.max(0.0) } else { 0.0 };
    let others = kept.map(|kept| surviving(writer, clip, kept)).unwrap_or_default();
    // An animation needs a channel, so a clip that moves nothing holds the first node still.
    let still = scene.nodes.first().map(|node| Curve::linear([0.0].into(), vec![node.rest.translation]));
    let still = still.map(|curve| Track::new(0, Channel::Translation(curve)));
    let mut groups = groups(writer, clip, meshes);
    let settings = setting::gather(scene, clip, lights);
    if groups.is_empty() && others.is_empty() && settings.is_empty() {
        let Some(still) = &still else {
            writer.notes.add("a clip is dropped: glTF needs a node for it to animate", &clip.name);
            return None;
        };
        groups.push(vec![still]);
    }

    // glTF knows a clip's length only from its keys.
    let lists = groups.iter().flatten().map(|track| track.channel.times()).chain(others.iter().map(|o| &o.times));
    let lists = lists.chain(settings.values().map(|pointed| &pointed.curve.times));
    let span = Span { start, duration: clip.duration, rate: clip.rate() };
    let mut must_fill = !span.is_filled_by(lists.map(|times| &**times));
    let mut animation = Animation::default();
    for tracks in groups {
        let (track, nothing) = (tracks[0], kept::Channel::default());
        let Some((path, keys)) = keys(&tracks, &rest_weights[track.node], span, must_fill) else { continue };
        let mut channel = track.remainder.get().unwrap_or(&nothing).clone();
        channel.target.put("node", track.node);
        channel.target.put("path", path);
        animation.add(writer, channel, keys);
        must_fill = false;
    }
    for other in others {
        let times = other.times.iter().map(|time| (start + time) as f32).collect();
        let keys = Keys { times, values: other.values.clone(), interpolation: &other.interpolation };
        animation.add(writer, other.channel.clone(), keys);
    }
    for (pointer, pointed) in settings {
        let (channel, keys) = pointed.into_channel(pointer, span, std::mem::take(&mut must_fill));
        animation.add(writer, channel, keys);
    }
    let mut object = element(kept.map(|kept| &kept.json), &clip.name, &clip.properties);
    object.put("channels", animation.channels);
    object.put("samplers", animation.samplers);
    Some(object)
}

/// The kept channels whose targets are still in the document.
fn surviving<'a>(writer: &mut Writer, clip: &Clip, kept: &'a kept::Clip) -> Vec<&'a kept::OtherChannel> {
    let (scene, had) = (writer.scene, &writer.kept.counts);
    let is_there = |pointer: &str| match pointer.split('/').collect::<Vec<_>>()[..] {
        [_, "nodes", _, "extras", ..] => scene.nodes.len() >= had.nodes,
        [_, "cameras", ..] => scene.cameras.len() >= had.cameras,
        [_, "extensions", "KHR_lights_punctual", ..] => true,
        _ => false,
    };
    let survives = |other: &&kept::OtherChannel| {
        kept.origin == writer.kept.origin && (writer.is_intact || pointer(&other.channel.target).is_some_and(is_there))
    };
    let others: Vec<_> = kept.others.iter().filter(survives).collect();
    if others.len() < kept.others.len() {
        writer.notes.add("channels are dropped with the materials or other parts that they animate", &clip.name);
    }
    others
}

/// The tracks of each channel: one for a part of a transform, or all of a node's weights. A later track wins.
fn groups<'a>(writer: &mut Writer, clip: &'a Clip, meshes: &Meshes) -> Vec<Vec<&'a Track>> {
    let (mut groups, mut places) = (Vec::<Vec<&Track>>::new(), HashMap::new());
    for track in &clip.tracks {
        match &track.channel {
            Channel::Property { name, .. } => {
                writer.notes.add("curves of custom properties are dropped: glTF cannot animate them", name);
            }
            Channel::Setting { .. } => {}
            Channel::Weight { .. } if meshes.of_node[track.node].is_none() => {}
            channel => {
                let place = *places.entry((track.node, std::mem::discriminant(channel))).or_insert(groups.len());
                groups.resize(groups.len().max(place + 1), Vec::new());
                groups[place].push(track);
            }
        }
    }
    groups
}

fn keys(tracks: &[&Track], rest_weights: &[f64], span: Span, fill: bool) -> Option<(&'static str, Keys<'static>)> {
    Some(match &tracks.last()?.channel {
        Channel::Translation(curve) => ("translation", span.keys(&[curve], fill)),
        Channel::Rotation(curve) => ("rotation", span.keys(&[curve], fill)),
        Channel::Scale(curve) => ("scale", span.keys(&[curve], fill)),
        Channel::Weight { curve: last, .. } => {
            let driven = tracks.iter().filter_map(|track| match &track.channel {
                Channel::Weight { shape, curve } => Some((*shape, curve)),
                _ => None,
            });
            let driven: BTreeMap<_, _> = driven.collect();
            let held: Vec<_> = rest_weights.iter().map(|&w| Curve::linear([last.times[0]].into(), vec![w])).collect();
            let curves = held.iter().enumerate().map(|(shape, held)| driven.get(&shape).copied().unwrap_or(held));
            ("weights", span.keys(&curves.collect::<Vec<_>>(), fill))
        }
        Channel::Property { .. } | Channel::Setting { .. } => return None,
    })
}

impl Animation {
    fn add(&mut self, writer: &mut Writer, channel: kept::Channel, keys: Keys) {
        let kept::Channel { mut json, target, mut sampler, input, output } = channel;
        let times = Array { label: input, ..Array::from_floats(1, &keys.times) };
        sampler.put("input", writer.buffer.add(times, Role::Times));
        sampler.put("interpolation", keys.interpolation);
        sampler.put("output", writer.buffer.add(Array { label: output, ..keys.values }, Role::Keys));
        json.put("sampler", self.samplers.len());
        json.put("target", target);
        self.channels.push(json);
        self.samplers.push(sampler);
    }
}
