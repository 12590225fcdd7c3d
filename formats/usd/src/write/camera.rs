//! Cameras.

use rigline_scene::{Camera, Projection, Setting};

use super::{Writer, tree::was};
use crate::{
    kept::Film,
    layer::{Type, Value},
    record::ENDLESS,
};

/// Of 35 mm film. Only the ratio to the focal length counts.
const FILM_HEIGHT: f64 = 24.0;
const FILM_ASPECT: f64 = 1.5;

impl Writer<'_> {
    pub fn write_camera(&mut self, node: usize, camera: &Camera, path: &str) {
        let projection = match camera.projection {
            Projection::Perspective { aspect, .. } => {
                let height = camera.remainder.get().map_or(FILM_HEIGHT, |Film(height)| *height);
                self.write_setting(node, Setting::FieldOfView, path, "focalLength", |fov| {
                    height / 2.0 / (fov / 2.0).tan()
                });
                let prim = self.root.at(path);
                prim.set("horizontalAperture", Type::FLOAT.numbers([height * aspect.unwrap_or(FILM_ASPECT)]));
                prim.set("verticalAperture", Type::FLOAT.numbers([height]));
                "perspective"
            }
            Projection::Orthographic { half_width, half_height } => {
                let aspect = Some(half_width / half_height).filter(|aspect| aspect.is_finite()).unwrap_or(1.0);
                // Apertures are in tenths of a unit.
                for (name, factor) in [("horizontalAperture", 20.0 * aspect), ("verticalAperture", 20.0)] {
                    self.write_setting(node, Setting::ViewHalfHeight, path, name, |half_height| half_height * factor);
                }
                "orthographic"
            }
        };
        let prim = self.root.at(path);
        prim.set("projection", Value::token(projection));
        if !was(&self.scene.nodes[node], "Camera") || self.scene.source.space.unit_metres != self.unit_metres {
            prim.set("clippingRange", Type::FLOAT2.numbers([camera.near, camera.far.unwrap_or(ENDLESS)]));
        }
    }
}
