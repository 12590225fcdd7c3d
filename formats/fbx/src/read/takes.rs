//! Takes to clips.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Error, Notes, RawScene, Result, Setting, Track, check_clip_size};
use ufbx::{Anim, AnimCurve, AnimOpts, AnimProp, AnimRoot, AnimStack, ElementData};

use super::{
    NodeIndex,
    animated::{Animated, Followers, curves, is_moving, layers, moving_curves, props},
    properties, shapes,
    timeline::Timeline,
    transform, vector,
};
use crate::{
    conventions::{FULL_INTENSITY, LCL, NTSC_RATES},
    placement::Placement,
    zoom,
};

/// A value that strays by less than this share of its size, or this many radians, is only showing rounding.
const STILL: f64 = 2e-6;

/// 3ds Max fades nodes with their visibility. Above this, one counts as shown.
const SHOWN: f64 = 1e-3;

const PLACEMENT: [&str; 7] = [
    "RotationOffset",
    "RotationPivot",
    "ScalingOffset",
    "ScalingPivot",
    "PreRotation",
    "PostRotation",
    "RotationOrder",
];

/// A take with no keys is no clip: exporters write one into every still file.
pub fn read(file: &ufbx::Scene, index: &NodeIndex, scene: &RawScene, notes: &mut Notes) -> Result<Vec<Clip>> {
    let (rate, mut clips) = (frame_rate(file), Vec::new());
    let (shapes, followers) = (shape_places(index, scene), Followers::new(file));
    for stack in &file.anim_stacks {
        let Some(timeline) = timeline(stack, rate) else { continue };
        let stored_keys = props(stack).flat_map(curves).map(|curve| curve.keyframes.len()).sum();
        let channels = props(stack).filter(|prop| is_moving(prop)).count();
        check_clip_size(&stack.element.name, timeline.frame_count(), channels, stored_keys)?;
        // Several takes often share their curves, and then each leaves out the others' keys on purpose.
        if file.anim_stacks.len() == 1 && props(stack).flat_map(curves).any(|curve| timeline.cuts(curve)) {
            notes.add("motion outside a take's stated range is not read", &stack.element.name);
        }
        let fades = props(stack).filter(|prop| is_layer(&prop.element)).flat_map(moving_curves).collect();
        let unmuted = unmuted(file, stack)?;
        let mut take =
            Take { stack, anim: unmuted.as_deref().unwrap_or(&stack.anim), timeline, fades, scene, tracks: Vec::new() };
        for mut animated in followers.animated(stack).filter(|animated| !is_layer(animated.element)) {
            take.read(&mut animated, index, &shapes);
            note_unread(&animated, &followers, notes);
        }
        clips.push(take.into_clip());
    }
    Ok(clips)
}

/// The animation of a take that has muted layers, without them.
fn unmuted(file: &ufbx::Scene, stack: &AnimStack) -> Result<Option<AnimRoot>> {
    let ids: Vec<u32> = layers(stack).map(|layer| layer.element.typed_id).collect();
    let anim = (ids.len() < stack.layers.len())
        .then(|| ufbx::create_anim(file, AnimOpts { layer_ids: ids.into(), ..AnimOpts::default() }).map_err(Box::new));
    anim.transpose().map_err(|_| Error::invalid(format!("the layers of take `{}` are damaged", stack.element.name)))
}

fn frame_rate(file: &ufbx::Scene) -> f64 {
    let stated = Some(file.settings.frames_per_second).filter(|rate| rate.is_normal() && *rate > 0.0);
    let stated = stated.unwrap_or(Clip::DEFAULT_FRAME_RATE);
    NTSC_RATES.into_iter().find(|exact| (exact - stated).abs() < 0.005).unwrap_or(stated)
}

/// The range that the take states, or else that of its keys.
fn timeline(stack: &AnimStack, rate: f64) -> Option<Timeline> {
    let curves = props(stack).flat_map(curves);
    let ranges = curves.filter_map(|curve| Some((curve.keyframes.first()?.time, curve.keyframes.last()?.time)));
    let (first, last) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    // FBX's "for ever" is some six years.
    let is_stated = stack.time_end > stack.time_begin && stack.time_end - stack.time_begin < 1e8;
    let (start, end) = if is_stated { (stack.time_begin, stack.time_end) } else { (first, last.max(first)) };
    Some(Timeline::new(start, end, rate))
}

fn note_unread<'a>(left: &Animated<'a>, followers: &Followers<'a>, notes: &mut Notes) {
    for (&name, props) in &left.properties {
        let is_read_elsewhere = !followers.of(left.element, name).is_empty() || repeats_a_channel(left.element, name);
        if props.iter().any(|prop| is_moving(prop)) && !is_read_elsewhere {
            let message = "the animation of materials and of other such properties is not read";
            notes.add(message, &format!("{}.{name}", left.element.name));
        }
    }
}

/// Blender writes a blend shape's curve twice: on its channel, and on a property of the mesh.
fn repeats_a_channel(element: &ufbx::Element, name: &str) -> bool {
    let is_keyed = |channel: &ufbx::BlendChannel| {
        channel.element.connections_dst.iter().any(|link| link.dst_prop == "DeformPercent")
    };
    let mut channels = ufbx::as_mesh(element).into_iter().flat_map(shapes::channels);
    channels.any(|channel| channel.element.name == name && is_keyed(channel))
}

fn is_layer(element: &ufbx::Element) -> bool {
    element.type_ == ufbx::ElementType::AnimLayer
}

/// For each blend channel, the nodes that show it and the number of its first shape on each.
type ShapePlaces = BTreeMap<u32, Vec<(usize, usize)>>;

fn shape_places(index: &NodeIndex, scene: &RawScene) -> ShapePlaces {
    let mut places = ShapePlaces::new();
    for (number, node) in index.nodes.iter().enumerate().filter(|(number, _)| scene.nodes[*number].mesh.is_some()) {
        let mut first = 0;
        for channel in node.mesh.as_deref().into_iter().flat_map(shapes::channels) {
            places.entry(channel.element.element_id).or_default().push((number, first));
            first += channel.keyframes.len();
        }
    }
    places
}

struct Take<'a> {
    stack: &'a AnimStack,
    /// Of the layers that play.
    anim: &'a Anim,
    timeline: Timeline,
    /// The curves of the layers' weights.
    fades: Vec<&'a AnimCurve>,
    scene: &'a RawScene,
    tracks: Vec<Track>,
}

impl<'a> Take<'a> {
    /// Makes tracks, and takes the properties that it used out of `animated`.
    fn read(&mut self, animated: &mut Animated<'a>, index: &NodeIndex, shapes: &ShapePlaces) {
        let Animated { element, properties: by_name } = animated;
        match element.as_data() {
            ElementData::Node(node) => {
                let Some(number) = index.of(node) else { return by_name.clear() };
                let lcl = LCL.map(|name| by_name.remove(name).unwrap_or_default());
                let others: Vec<_> = PLACEMENT.iter().filter_map(|name| by_name.remove(name)).flatten().collect();
                self.transform(node, number, &lcl, &others);
                if let Some(props) = by_name.remove("Visibility") {
                    self.setting(element, &[number], Setting::Visibility, &props, |value, _| f64::from(value > SHOWN));
                }
                by_name.retain(|name, props| !self.user_property(element, number, name, props));
            }
            ElementData::BlendChannel(channel) => {
                let places = shapes.get(&element.element_id).map_or(&[][..], Vec::as_slice);
                by_name.remove("DeformPercent").into_iter().for_each(|props| self.weights(channel, places, &props));
            }
            ElementData::Light(light) => {
                let Some(props) = by_name.remove("Intensity") else { return };
                let intensity = |value, _| if light.cast_light { value / FULL_INTENSITY } else { 0.0 };
                self.setting(element, &holders(element, index), Setting::LightIntensity, &props, intensity);
            }
            ElementData::Camera(_) => self.zoom(element, &holders(element, index), by_name),
            _ => {}
        }
    }

    /// Exporters key several of the properties that zoom, all to the same effect, so one is read.
    fn zoom(&mut self, camera: &ufbx::Element, nodes: &[usize], by_name: &mut BTreeMap<&str, Vec<&'a AnimProp>>) {
        let deciding = zoom::deciding(properties::number(&camera.props, "ApertureMode"));
        let moves = |name: &&str| by_name.get(name).is_some_and(|props| props.iter().any(|prop| is_moving(prop)));
        let lens = deciding.iter().copied().chain(zoom::PERSPECTIVE).find(moves).unwrap_or(deciding[0]);
        for (name, setting) in [(lens, Setting::FieldOfView), (zoom::ORTHOGRAPHIC, Setting::ViewHalfHeight)] {
            let Some((props, stated)) = by_name.remove(name).zip(properties::number(&camera.props, name)) else {
                continue;
            };
            self.setting(camera, nodes, setting, &props, |value, rest| {
                let widening = Some(zoom::widening(name, stated, value)).filter(|it| it.is_normal()).unwrap_or(1.0);
                if setting == Setting::FieldOfView { zoom::widen(rest, widening) } else { rest * widening }
            });
        }
        by_name.retain(|name, _| !zoom::PERSPECTIVE.contains(name));
    }

    /// `convert` gets the property's value, and the setting's at rest.
    fn setting(
        &mut self,
        element: &ufbx::Element,
        nodes: &[usize],
        setting: Setting,
        props: &[&'a AnimProp],
        convert: impl Fn(f64, f64) -> f64,
    ) {
        let is_linear = !self.is_layered() && matches!(setting, Setting::ViewHalfHeight | Setting::LightIntensity);
        let sampling = self.timeline.sampling(&self.drivers(&[props]), is_linear);
        // Layers cannot blend a switch, so the top one with a curve sets it.
        let top = props.iter().rfind(|prop| curves(prop).next().is_some()).unwrap_or(&props[0]);
        let value = |time| match setting {
            Setting::Visibility => top.anim_value.evaluate_real(time),
            _ => ufbx::evaluate_prop(self.anim, element, &top.prop_name, time).value_vec4.x,
        };
        for &node in nodes {
            let Some(rest) = self.scene.setting(node, setting) else { continue };
            let curve = sampling.curve(|time| convert(value(time), rest));
            let curve = self.unless_at_rest(curve, rest, |a, b| (a - b).abs() <= STILL * b.abs());
            self.tracks.extend(curve.map(|curve| Track::new(node, setting.channel(curve))));
        }
    }

    fn is_layered(&self) -> bool {
        self.stack.layers.len() > 1
    }

    /// The curves that make a value of `props` change.
    fn drivers(&self, props: &[&[&'a AnimProp]]) -> Vec<&'a AnimCurve> {
        let props = || props.iter().copied().flatten();
        let fades = self.fades.iter().copied().filter(|_| props().next().is_some());
        props().flat_map(|prop| moving_curves(prop)).chain(fades).collect()
    }

    fn transform(&mut self, node: &ufbx::Node, number: usize, lcl: &[Vec<&'a AnimProp>; 3], others: &[&'a AnimProp]) {
        let (placement, rest) = (Placement::of(&self.scene.nodes[number]), self.scene.nodes[number].rest);
        let (gimbal, [moved, turned, scaled]) = (placement.gimbal(), lcl);
        let pivots = placement.has_pivots() || !others.is_empty();
        // ufbx can evaluate anything, but looks up every property of the node each time.
        let is_plain = !self.is_layered() && others.is_empty() && !pivots;
        let whole = |time| transform(node.evaluate_transform(self.anim, time));
        let stated = |props: &[&AnimProp], time| vector(props[0].anim_value.evaluate_vec3(time));
        let mut channels = Vec::new();

        let shifts: &[&[&AnimProp]] = if pivots { &[moved, turned, scaled, others] } else { &[moved] };
        if shifts.iter().any(|props| !props.is_empty()) {
            let shift = placement.shift(rest.rotation, rest.scale);
            let value = |time| if is_plain { stated(moved, time) + shift } else { whole(time).translation };
            let curve = self.timeline.sampling(&self.drivers(shifts), is_plain).curve(value);
            channels.extend(self.unless_at_rest(curve, rest.translation, is_near).map(Channel::Translation));
        }
        if !turned.is_empty() || !others.is_empty() {
            let value = |time| if is_plain { gimbal.rotation(stated(turned, time)) } else { whole(time).rotation };
            let mut curve = self.timeline.sampling(&self.drivers(&[turned, others]), false).curve(value);
            align_signs(&mut curve.values, rest.rotation);
            let is_near = |a: DQuat, b: DQuat| (a - b).length_squared() < STILL * STILL / 4.0;
            channels.extend(self.unless_at_rest(curve, rest.rotation, is_near).map(Channel::Rotation));
        }
        if !scaled.is_empty() {
            let value = |time| if is_plain { stated(scaled, time) } else { whole(time).scale };
            let curve = self.timeline.sampling(&self.drivers(&[scaled]), !self.is_layered()).curve(value);
            channels.extend(self.unless_at_rest(curve, rest.scale, is_near).map(Channel::Scale));
        }
        self.tracks.extend(channels.into_iter().map(|channel| Track::new(number, channel)));
    }

    fn weights(&mut self, channel: &ufbx::BlendChannel, places: &[(usize, usize)], props: &[&'a AnimProp]) {
        let is_linear = !self.is_layered() && channel.keyframes.len() == 1;
        let sampling = self.timeline.sampling(&self.drivers(&[props]), is_linear);
        for index in 0..channel.keyframes.len() {
            let share = |weight| shapes::share(channel, index, weight);
            let curve = sampling.curve(|time| share(channel.evaluate_blend_weight(self.anim, time)));
            let Some(curve) = self.unless_at_rest(curve, share(channel.weight), |a, b| a == b) else { continue };
            let track =
                |&(node, first)| Track::new(node, Channel::Weight { shape: first + index, curve: curve.clone() });
            self.tracks.extend(places.iter().map(track));
        }
    }

    /// Returns whether `name` is a user property.
    fn user_property(&mut self, element: &ufbx::Element, node: usize, name: &str, props: &[&'a AnimProp]) -> bool {
        let Some(rest) = element.props.find_prop(name).filter(|prop| properties::is_users(prop)) else { return false };
        let (width, sampling) =
            (properties::width(rest), self.timeline.sampling(&self.drivers(&[props]), !self.is_layered()));
        for part in 0..width.min(3) {
            let value = |time| properties::numbers(&ufbx::evaluate_prop(self.anim, element, name, time))[part];
            let curve = self.unless_at_rest(sampling.curve(value), properties::numbers(rest)[part], |a, b| a == b);
            let channel =
                |curve| Channel::Property { name: name.to_owned(), component: (width > 1).then_some(part), curve };
            self.tracks.extend(curve.map(|curve| Track::new(node, channel(curve))));
        }
        true
    }

    /// Baked files key everything. What holds still needs no more than its value, and what stays at rest not even that.
    fn unless_at_rest<T: Copy>(&self, curve: Curve<T>, rest: T, is_near: impl Fn(T, T) -> bool) -> Option<Curve<T>> {
        let stays_at = |value: T| curve.values.iter().all(|&key| is_near(key, value));
        if stays_at(rest) {
            None
        } else if stays_at(curve.values[0]) {
            Some(self.timeline.held(curve.values[0]))
        } else {
            Some(curve)
        }
    }

    fn into_clip(mut self) -> Clip {
        self.tracks.sort_by_key(|track| track.node);
        Clip {
            name: self.stack.element.name.to_string(),
            start: self.timeline.start,
            duration: self.timeline.end - self.timeline.start,
            frame_rate: Some(self.timeline.rate),
            tracks: self.tracks,
            properties: properties::read(&self.stack.element.props),
            ..Clip::default()
        }
    }
}

/// The nodes that have a camera or light.
fn holders(attribute: &ufbx::Element, index: &NodeIndex) -> Vec<usize> {
    attribute.instances.into_iter().filter_map(|node| index.of(node)).collect()
}

fn is_near(a: DVec3, b: DVec3) -> bool {
    a.distance_squared(b) <= STILL * STILL * b.length_squared()
}

/// Puts each quaternion on the side of the one before, for players that blend them as they are.
fn align_signs(rotations: &mut [DQuat], mut previous: DQuat) {
    for rotation in rotations {
        if rotation.dot(previous) < 0.0 {
            *rotation = -*rotation;
        }
        previous = *rotation;
    }
}
