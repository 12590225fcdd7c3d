//! Lights, in `KHR_lights_punctual`.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;
use rigline_scene::{Aspect, Light, LightKind, Node, Notes};

use super::{Put, Writer, element};
use crate::{
    extensions::LIGHTS,
    json::{Object, extension, peek},
    light,
};

/// How much narrower than the outer cone the inner one must be, in radians.
const LEAST_FADE: f64 = 1e-4;

pub struct Lights {
    /// The source's come first, so that what refers to them still holds.
    list: Vec<Object>,
    /// For each of the scene's nodes.
    pub of_node: Vec<Option<usize>>,
}

impl Lights {
    pub fn new(writer: &mut Writer) -> Self {
        let document = &writer.kept.json;
        let mut list: Vec<Object> = peek(extension(document, LIGHTS).and_then(|e| e.get("lights"))).unwrap_or_default();
        let place = |node: &Node| {
            let light = node.light.as_deref()?;
            if light::of_source(node, document).as_ref() == Some(light) {
                return light::source_index(node);
            }
            list.push(write(light, &mut writer.notes));
            Some(list.len() - 1)
        };
        let of_node = writer.scene.nodes.iter().map(place).collect();
        Self { list, of_node }
    }

    pub fn finish(self, root: &mut Object) {
        if !self.list.is_empty() {
            root.part("extensions", |all| all.part(LIGHTS, |extension| extension.put("lights", self.list)));
        }
    }
}

fn write(light: &Light, notes: &mut Notes) -> Object {
    let mut object = element(None, &light.name, &light.properties);
    let mut is_legal = light.intensity >= 0.0 && light.colour == light.colour.clamp(DVec3::ZERO, DVec3::ONE);
    match light.kind {
        LightKind::Directional => object.put("type", "directional"),
        LightKind::Point => object.put("type", "point"),
        LightKind::Spot { inner, outer } => {
            is_legal &= (0.0..=FRAC_PI_2 + LEAST_FADE).contains(&outer) && (0.0..=outer).contains(&inner);
            let outer = outer.clamp(LEAST_FADE, FRAC_PI_2);
            object.put("type", "spot");
            object.part("spot", |cone| {
                cone.put("innerConeAngle", inner.clamp(0.0, outer - LEAST_FADE));
                cone.put("outerConeAngle", outer);
            });
        }
    }
    object.put_unless("color", light.colour.clamp(DVec3::ZERO, DVec3::ONE).to_array(), [1.0; 3]);
    object.put("intensity", light.intensity.max(0.0));
    object.put_some("range", light.range.filter(|range| *range > 0.0 && light.kind != LightKind::Directional));
    if !is_legal {
        notes.add_change(Aspect::Light, "a light's setting outside the range that glTF allows is changed", &light.name);
    }
    object
}
