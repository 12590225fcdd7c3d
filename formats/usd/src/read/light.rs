//! Lights. Those with an area become the nearest thing without one.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;
use rigline_scene::{Light, LightKind, Setting};

use super::{Reader, settings::Control};
use crate::{lux, stage::Prim};

/// What USD takes a distant light's intensity to be, which with its small angle is a few lux.
const SUN: f64 = 50_000.0;

impl Reader<'_> {
    pub fn read_light(&mut self, prim: &Prim) {
        // Files from before 2021 have no `inputs:`.
        let value = |name: &str| prim.value(&format!("inputs:{name}")).or_else(|| prim.value(name));
        let input = |name: &str| value(name)?.numbers().first().copied();
        let spelt = |name: &'static str| if prim.has(name) { name } else { name.trim_start_matches("inputs:") };
        let cone = input("shaping:cone:angle").map(f64::to_radians).filter(|angle| *angle <= FRAC_PI_2 + 1e-6);
        let softness = input("shaping:cone:softness").unwrap_or(0.0).clamp(0.0, 1.0);
        let kind = match (prim.type_name.as_str(), cone) {
            (lux::DISTANT, _) => LightKind::Directional,
            (_, Some(outer)) => LightKind::Spot { inner: outer * (1.0 - softness), outer },
            ("DiskLight" | "RectLight", None) => LightKind::Spot { inner: 0.0, outer: FRAC_PI_2 },
            _ => LightKind::Point,
        };
        if ![lux::DISTANT, lux::SPHERE].contains(&prim.type_name.as_str()) {
            self.only_in_usd("area lights become spot and point lights", prim.name());
        }
        if input("enableColorTemperature").is_some_and(|flag| flag != 0.0) {
            self.only_in_usd("the colour temperature of a light is dropped", prim.name());
        }
        let (node, usual) = (self.host(prim), if kind == LightKind::Directional { SUN } else { 1.0 });
        let control = Control {
            path: prim.path.clone(),
            node,
            setting: Setting::LightIntensity,
            inputs: [(spelt("inputs:intensity"), usual), (spelt("inputs:exposure"), 0.0)],
            gain: lux::gain(&prim.type_name, self.scene.source.space.unit_metres, input),
        };
        let intensity = self.add_control(prim, control);
        let (node, label) = (&mut self.scene.nodes[node], &self.records[prim.index].content);
        node.light = Some(Box::new(Light {
            name: label.name.as_ref().unwrap_or(&node.name).clone(),
            kind,
            colour: value("color").and_then(|colour| colour.vectors().next()).unwrap_or(DVec3::ONE),
            intensity,
            properties: label.properties.clone(),
            ..Light::default()
        }));
    }
}
