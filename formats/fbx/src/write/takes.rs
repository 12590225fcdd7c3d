//! Clips, each as a take with one layer.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Error, Node, RawScene, Result};

use super::{
    attributes::Control,
    document::{Document, Id},
    keys::{Keys, Shape},
    models,
    properties::{Props, animatable, user_name},
    record::Record,
};
use crate::{conventions::LCL, placement::Placement};

const TICKS_A_SECOND: f64 = 46_186_158_000.0;
/// A tick count must fit in 64 bits.
const MOST_SECONDS: f64 = 9e7;

const STEP_FLAGS: i32 = 0x0002;
const LINEAR_FLAGS: i32 = 0x6104;
/// A key's slopes, then its two tangent weights of 0.3333 packed into the bits of one float, then its velocities.
const KEY_DATA: [f32; 4] = [0.0, 0.0, f32::from_bits(3333 << 16 | 3333), 0.0];

const AXES: [&str; 3] = ["d|X", "d|Y", "d|Z"];

pub struct Take {
    pub name: String,
    pub start: i64,
    pub stop: i64,
}

/// `channels` has each node's blend channels, and `controls` the properties of its settings.
pub fn write(
    scene: &RawScene,
    models: &[Option<Id>],
    channels: &[Vec<Id>],
    controls: &[Vec<Control>],
    document: &mut Document,
) -> Result<Vec<Take>> {
    let posed = posed_joints(scene);
    let mut takes = Vec::new();
    for clip in &scene.clips {
        if clip.start.abs() + clip.duration > MOST_SECONDS {
            let cause = format!("clip `{}` lies beyond the times that FBX can hold", clip.name);
            return Err(Error::new(cause, "move it nearer to frame 0"));
        }
        if scene.nodes.is_empty() {
            document.notes.add("a clip with no node to move is dropped", &clip.name);
            continue;
        }
        let (take, layer) = stack(clip, document);
        let mut writer = LayerWriter { clip, layer, curves: 0, last_times: Arc::default(), document };
        for (index, tracks) in by_node(clip, &posed) {
            let Some(model) = models[index] else { continue };
            writer.transform(&scene.nodes[index], model, &tracks);
            tracks.weights.iter().for_each(|(&shape, curve)| writer.weight(channels[index][shape], curve));
            tracks
                .properties
                .iter()
                .for_each(|(name, curves)| writer.property(&scene.nodes[index], model, name, curves));
        }
        let settings: BTreeMap<_, _> = clip.settings().map(|(node, setting, curve)| ((node, setting), curve)).collect();
        for ((node, setting), curve) in settings {
            let Some(rest) = scene.setting(node, setting) else { continue };
            let of_setting = controls[node].iter().filter(|control| control.setting == setting);
            of_setting.for_each(|control| writer.setting(control, curve, rest));
        }
        // Importers, ours too, take a stack with no keys for no clip.
        if let Some((index, model)) = models.iter().enumerate().find_map(|(index, model)| Some((index, (*model)?)))
            && writer.curves == 0
        {
            writer.transform(
                &scene.nodes[index],
                model,
                &NodeTracks { held: [true, false, false], ..NodeTracks::default() },
            );
        }
        takes.push(take);
    }
    Ok(takes)
}

/// The section in which older importers look for the takes.
pub fn list(takes: &[Take]) -> Record {
    let entry = |take: &Take| {
        let span = |name| Record::new(name).value(take.start).value(take.stop);
        let entry = Record::new("Take").value(&*take.name).field("FileName", "");
        entry.child(span("LocalTime")).child(span("ReferenceTime"))
    };
    Record::new("Takes").field("Current", takes.first().map_or("", |take| &take.name)).children(takes.iter().map(entry))
}

/// Returns the take and its layer.
fn stack(clip: &Clip, document: &mut Document) -> (Take, Id) {
    let (start, stop) = (ticks(clip, 0.0), ticks(clip, clip.duration));
    let props = (Props::default().time("LocalStart", start).time("LocalStop", stop))
        .time("ReferenceStart", start)
        .time("ReferenceStop", stop)
        .users(&clip.properties, &mut document.notes);
    let stack = document.add(("AnimationStack", "AnimStack", ""), &clip.name, |stack| stack.child(props));
    // assimp drops every clip if a layer's record has no child.
    let layer = document.add(("AnimationLayer", "AnimLayer", ""), "BaseLayer", |layer| layer.child(Props::default()));
    document.connect(layer, stack);
    (Take { name: clip.name.clone(), start, stop }, layer)
}

/// A time that was rounded to 32 bits goes back on its frame.
fn ticks(clip: &Clip, time: f64) -> i64 {
    let time = clip.start + time;
    let frame = (time * clip.rate()).round() / clip.rate();
    let snapped = if (time - frame).abs() < 5e-7 + time.abs() * 1e-7 { frame } else { time };
    (snapped * TICKS_A_SECOND).round() as i64
}

/// Each joint that some clip moves, and which of its translation, rotation and scale. The other takes hold these at
/// rest, or an editor would leave them as the last take did.
fn posed_joints(scene: &RawScene) -> BTreeSet<(usize, usize)> {
    let tracks = scene.clips.iter().flat_map(|clip| &clip.tracks).filter(|track| scene.nodes[track.node].is_joint);
    let posed = tracks.filter_map(|track| match track.channel {
        Channel::Translation(_) => Some((track.node, 0)),
        Channel::Rotation(_) => Some((track.node, 1)),
        Channel::Scale(_) => Some((track.node, 2)),
        Channel::Weight { .. } | Channel::Property { .. } | Channel::Setting { .. } => None,
    });
    posed.collect()
}

/// A property's curves, by the component that each drives.
type PropertyCurves<'a> = BTreeMap<usize, &'a Curve<f64>>;

#[derive(Default)]
struct NodeTracks<'a> {
    translation: Option<&'a Curve<DVec3>>,
    rotation: Option<&'a Curve<DQuat>>,
    scale: Option<&'a Curve<DVec3>>,
    /// Whether each of those three is keyed at rest if it has no curve.
    held: [bool; 3],
    weights: BTreeMap<usize, &'a Curve<f64>>,
    properties: BTreeMap<&'a str, PropertyCurves<'a>>,
}

fn by_node<'a>(clip: &'a Clip, posed: &BTreeSet<(usize, usize)>) -> BTreeMap<usize, NodeTracks<'a>> {
    let mut nodes: BTreeMap<usize, NodeTracks> = BTreeMap::new();
    posed.iter().for_each(|&(node, part)| nodes.entry(node).or_default().held[part] = true);
    for track in &clip.tracks {
        let node = nodes.entry(track.node).or_default();
        match &track.channel {
            Channel::Translation(curve) => node.translation = Some(curve),
            Channel::Rotation(curve) => node.rotation = Some(curve),
            Channel::Scale(curve) => node.scale = Some(curve),
            Channel::Weight { shape, curve } => _ = node.weights.insert(*shape, curve),
            Channel::Property { name, component, curve } => {
                node.properties.entry(name).or_default().insert(component.unwrap_or(0), curve);
            }
            Channel::Setting { .. } => {}
        }
    }
    nodes
}

struct LayerWriter<'a> {
    clip: &'a Clip,
    layer: Id,
    /// How many it has written.
    curves: usize,
    /// Baked curves all have the same times, and share one list.
    last_times: Arc<[i64]>,
    document: &'a mut Document,
}

impl LayerWriter<'_> {
    fn transform(&mut self, node: &Node, model: Id, tracks: &NodeTracks) {
        let (clip, placement, rest) = (self.clip, Placement::of(node), models::at_rest(node));
        let all_keys = [
            translation_keys(clip, node, &placement, tracks),
            tracks.rotation.map(|curve| Keys::of_rotation(clip, curve, &placement.gimbal(), rest[1])),
            tracks.scale.map(|curve| Keys::of_curve(clip, curve, |scale| scale)),
        ];
        for (part, keys) in all_keys.into_iter().enumerate() {
            let Some(keys) = keys.or_else(|| tracks.held[part].then(|| Keys::held(clip, rest[part]))) else { continue };
            let defaults = AXES.into_iter().zip(rest[part].to_array());
            let curve_node = self.curve_node(["T", "R", "S"][part], defaults, model, LCL[part]);
            let times = self.times(&keys);
            (0..3).for_each(|axis| self.curve(curve_node, AXES[axis], &times, &keys, axis));
        }
    }

    fn weight(&mut self, channel: Id, curve: &Curve<f64>) {
        let keys = Keys::of_curve(self.clip, curve, |weight| DVec3::X * weight * 100.0);
        let curve_node =
            self.curve_node("DeformPercent", [("d|DeformPercent", keys.values[0].x)], channel, "DeformPercent");
        let times = self.times(&keys);
        self.curve(curve_node, "d|DeformPercent", &times, &keys, 0);
    }

    fn setting(&mut self, control: &Control, curve: &Curve<f64>, rest: f64) {
        let keys = Keys::of_curve(self.clip, curve, |value| DVec3::X * control.value(value, rest));
        let (name, input) = (control.property, format!("d|{}", control.property));
        let curve_node = self.curve_node(name, [(&*input, control.stated)], control.object, name);
        let times = self.times(&keys);
        self.curve(curve_node, &input, &times, &keys, 0);
    }

    fn property(&mut self, node: &Node, model: Id, name: &str, curves: &PropertyCurves) {
        let rest = node.properties.get(name).and_then(animatable).unwrap_or_default();
        let (name, width) = (user_name(name), rest.len().min(AXES.len()));
        if curves.range(width..).next().is_some() {
            self.document.notes.add("a curve is dropped: FBX animates only numbers and vectors of three", &name);
        }
        if width == 0 {
            return;
        }
        let own = format!("d|{name}");
        let inputs = if width == 1 { &[own.as_str()][..] } else { &AXES };
        let curve_node = self.curve_node(&name, inputs.iter().copied().zip(rest), model, &name);
        for (&part, curve) in curves.range(..width) {
            let keys = Keys::of_curve(self.clip, curve, |number| DVec3::X * number);
            let times = self.times(&keys);
            self.curve(curve_node, inputs[part], &times, &keys, 0);
        }
    }

    fn curve_node<'n>(
        &mut self,
        name: &str,
        inputs: impl IntoIterator<Item = (&'n str, f64)>,
        on: Id,
        property: &str,
    ) -> Id {
        let props = inputs.into_iter().fold(Props::default(), |props, (input, value)| props.number(input, value));
        let id = self.document.add(("AnimationCurveNode", "AnimCurveNode", ""), name, |record| record.child(props));
        self.document.connect(id, self.layer);
        self.document.connect_to_property(id, on, property);
        id
    }

    fn times(&mut self, keys: &Keys) -> Arc<[i64]> {
        let rising = |last: &mut i64, &time: &f64| {
            *last = ticks(self.clip, time).max(*last + 1);
            Some(*last)
        };
        let times: Vec<i64> = keys.times.iter().scan(i64::MIN, rising).collect();
        if *self.last_times != *times {
            self.last_times = times.into();
        }
        self.last_times.clone()
    }

    fn curve(&mut self, curve_node: Id, input: &str, times: &Arc<[i64]>, keys: &Keys, axis: usize) {
        let mut values: Vec<f32> = keys.values.iter().map(|value| value[axis] as f32).collect();
        let mut times = times.clone();
        if values.len() > 2 && values.iter().all(|value| *value == values[0]) {
            times = Arc::new([times[0], times[times.len() - 1]]);
            values = vec![values[0]; 2];
        }
        let id = self.document.add(("AnimationCurve", "AnimCurve", ""), "", |curve| {
            let count = values.len() as i32;
            (curve.field("Default", f64::from(values[0])).field("KeyVer", 4009))
                .field("KeyTime", times)
                .field("KeyValueFloat", values)
                .field("KeyAttrFlags", vec![if keys.steps { STEP_FLAGS } else { LINEAR_FLAGS }])
                .field("KeyAttrDataFloat", KEY_DATA.to_vec())
                .field("KeyAttrRefCount", vec![count])
        });
        self.document.connect_to_property(id, curve_node, input);
        self.curves += 1;
    }
}

/// With pivots, `Lcl Translation` also depends on the rotation and the scale.
fn translation_keys(clip: &Clip, node: &Node, placement: &Placement, tracks: &NodeTracks) -> Option<Keys> {
    let (rotation, scale) = if placement.has_pivots() { (tracks.rotation, tracks.scale) } else { (None, None) };
    let shapes = [tracks.translation.map(Shape::of), rotation.map(Shape::of), scale.map(Shape::of)];
    let shapes: Vec<Shape> = shapes.into_iter().flatten().collect();
    let value = |time| {
        let rotation = rotation.map_or(node.rest.rotation, |curve| curve.sample(time));
        let scale = scale.map_or(node.rest.scale, |curve| curve.sample(time));
        tracks.translation.map_or(node.rest.translation, |curve| curve.sample(time)) - placement.shift(rotation, scale)
    };
    (!shapes.is_empty()).then(|| Keys::of_vector(clip, &shapes, value))
}
