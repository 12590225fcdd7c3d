//! A clip's curves, by what they drive.

use std::collections::{BTreeMap, HashMap};

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Setting, Transform};

/// The node, the name and the component.
pub type PropertyKey<'a> = (usize, &'a str, Option<usize>);

/// Of two tracks that drive the same thing, the later counts, as in a pose.
pub struct Motion<'a> {
    pub clip: &'a Clip,
    pub nodes: HashMap<usize, NodeCurves<'a>>,
    /// By node and shape.
    pub weights: HashMap<(usize, usize), &'a Curve<f64>>,
    pub properties: BTreeMap<PropertyKey<'a>, &'a Curve<f64>>,
    pub settings: HashMap<(usize, Setting), &'a Curve<f64>>,
}

#[derive(Clone, Copy, Default)]
pub struct NodeCurves<'a> {
    pub translation: Option<&'a Curve<DVec3>>,
    pub rotation: Option<&'a Curve<DQuat>>,
    pub scale: Option<&'a Curve<DVec3>>,
}

impl<'a> Motion<'a> {
    pub fn new(clip: &'a Clip) -> Self {
        let (mut nodes, mut weights, mut properties) =
            <(HashMap<_, NodeCurves>, HashMap<_, _>, BTreeMap<_, _>)>::default();
        for track in &clip.tracks {
            match &track.channel {
                Channel::Translation(curve) => nodes.entry(track.node).or_default().translation = Some(curve),
                Channel::Rotation(curve) => nodes.entry(track.node).or_default().rotation = Some(curve),
                Channel::Scale(curve) => nodes.entry(track.node).or_default().scale = Some(curve),
                Channel::Weight { shape, curve } => _ = weights.insert((track.node, *shape), curve),
                Channel::Property { name, component, curve } => {
                    properties.insert((track.node, name.as_str(), *component), curve);
                }
                Channel::Setting { .. } => {}
            }
        }
        let settings = clip.settings().map(|(node, setting, curve)| ((node, setting), curve)).collect();
        Self { clip, nodes, weights, properties, settings }
    }

    pub fn of(&self, node: usize) -> NodeCurves<'a> {
        self.nodes.get(&node).copied().unwrap_or_default()
    }
}

impl NodeCurves<'_> {
    pub fn at(&self, time: f64, rest: Transform) -> Transform {
        Transform {
            translation: self.translation.map_or(rest.translation, |curve| curve.sample(time)),
            rotation: self.rotation.map_or(rest.rotation, |curve| curve.sample(time)),
            scale: self.scale.map_or(rest.scale, |curve| curve.sample(time)),
        }
    }
}
