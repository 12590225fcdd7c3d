//! Finds a node's light in `KHR_lights_punctual`. The JSON stays in the remainders, as nodes may share a light.

use std::f64::consts::FRAC_PI_4;

use glam::DVec3;
use rigline_scene::{Light, LightKind, Node};

use crate::{
    extensions::LIGHTS,
    json::{Object, extension, peek},
    kept,
};

/// The place in the source's list of the light that a node had.
pub fn source_index(node: &Node) -> Option<usize> {
    peek(extension(&node.remainder.get::<kept::Node>()?.json, LIGHTS)?.get("light"))
}

/// `document` is the top level of the source.
pub fn of_source(node: &Node, document: &Object) -> Option<Light> {
    let json = extension(document, LIGHTS)?.get("lights")?.get(source_index(node)?)?;
    let angle = |key, usual| json["spot"][key].as_f64().unwrap_or(usual);
    Some(Light {
        name: peek(json.get("name")).unwrap_or_default(),
        kind: match json.get("type")?.as_str()? {
            "directional" => LightKind::Directional,
            "point" => LightKind::Point,
            "spot" => {
                LightKind::Spot { inner: angle("innerConeAngle", 0.0), outer: angle("outerConeAngle", FRAC_PI_4) }
            }
            _ => return None,
        },
        colour: peek(json.get("color")).map_or(DVec3::ONE, DVec3::from_array),
        intensity: peek(json.get("intensity")).unwrap_or(1.0),
        range: peek(json.get("range")),
        properties: peek(json.get("extras")).unwrap_or_default(),
        ..Light::default()
    })
}
