//! Lights, as distant lights and small spheres.

use rigline_scene::{Aspect, Light, LightKind, Setting};

use super::Writer;
use crate::{
    layer::{Data, Type},
    lux,
};

/// A sphere's, in metres. It is normalised, so its size only softens its shadows.
const RADIUS: f64 = 0.005;

pub fn type_name(light: &Light) -> &'static str {
    if light.kind == LightKind::Directional { lux::DISTANT } else { lux::SPHERE }
}

impl Writer<'_> {
    /// All but its intensity.
    pub fn write_light(&mut self, light: &Light, path: &str) {
        let prim = self.root.at(path);
        prim.set("inputs:color", Type::RGB.numbers(light.colour.to_array()));
        prim.set("inputs:normalize", Type::BOOL.numbers([true]));
        if light.kind != LightKind::Directional {
            prim.set("inputs:radius", Type::FLOAT.numbers([RADIUS / self.unit_metres]));
            prim.set("treatAsPoint", Type::BOOL.numbers([true]));
        }
        if let LightKind::Spot { inner, outer } = light.kind {
            prim.apply("ShapingAPI");
            prim.set("inputs:shaping:cone:angle", Type::FLOAT.numbers([outer.to_degrees()]));
            prim.set("inputs:shaping:cone:softness", Type::FLOAT.numbers([(1.0 - inner / outer).max(0.0)]));
            if inner > outer || outer > std::f64::consts::FRAC_PI_2 + 1e-6 {
                self.notes.add_change(
                    Aspect::Light,
                    "a spot light's cone is not a usual one, so check it",
                    &light.name,
                );
            }
        }
        if light.range.is_some() {
            self.notes.add_change(Aspect::Light, "a light's range is dropped: USD has none", &light.name);
        }
    }

    /// Once each light has its other attributes, on which its intensity depends.
    pub fn write_intensities(&mut self) {
        for (node, path) in std::mem::take(&mut self.light_paths) {
            let prim = &*self.root.at(&path);
            let input = |name: &str| match &prim.attribute(&format!("inputs:{name}")).or(prim.attribute(name))?.default
            {
                Some(Data::Numbers(numbers)) => numbers.first().copied(),
                _ => None,
            };
            let gain = lux::gain(prim.type_name.as_deref().unwrap_or_default(), self.unit_metres, input);
            let gain = gain * input("exposure").unwrap_or(0.0).exp2();
            self.write_setting(node, Setting::LightIntensity, &path, "inputs:intensity", |intensity| intensity / gain);
        }
    }
}
