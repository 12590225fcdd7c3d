//! Lights.

use std::f64::consts::FRAC_PI_2;

use rigline_scene::{Axis, Light, LightKind, Notes};
use ufbx::{LightDecay, LightType};

use super::{properties, vector};

/// `losses` gets what only an export to FBX keeps.
pub fn read(light: &ufbx::Light, node_name: &str, losses: &mut Notes) -> Light {
    let props = &light.element.props;
    // FBX measures a cone from side to side.
    let [inner, outer] = [light.inner_angle, light.outer_angle].map(|degrees| degrees.to_radians() / 2.0);
    let kind = match light.type_ {
        LightType::Directional => LightKind::Directional,
        LightType::Point | LightType::Volume => LightKind::Point,
        LightType::Spot => LightKind::Spot { inner: inner.min(outer), outer: inner.max(outer) },
        LightType::Area => LightKind::Spot { inner: 0.0, outer: FRAC_PI_2 },
    };
    if matches!(light.type_, LightType::Area | LightType::Volume) {
        losses.add("area and volume lights become spot and point lights", node_name);
    } else if kind != LightKind::Directional && light.decay != LightDecay::Quadratic {
        losses.add("a light now fades with the square of the distance, as only FBX has other decays", node_name);
    }
    let ends = kind != LightKind::Directional && properties::number(props, "EnableFarAttenuation") == Some(1.0);
    Light {
        name: light.element.name.to_string(),
        kind,
        colour: vector(light.color),
        intensity: if light.cast_light { light.intensity } else { 0.0 },
        range: properties::number(props, "FarAttenuationEnd").filter(|range| ends && *range > 0.0),
        axis: Axis::NegativeY,
        properties: properties::read(props),
    }
}
