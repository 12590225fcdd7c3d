//! Cameras.

use rigline_scene::{Camera, Projection};

use super::Writer;
use crate::{
    layer::{Type, Value},
    record::ENDLESS,
};

/// Of 35 mm film. Only the ratio to the focal length counts.
const FILM_HEIGHT: f64 = 24.0;
const FILM_ASPECT: f64 = 1.5;

impl Writer<'_> {
    pub fn write_camera(&mut self, node: usize, camera: &Camera, path: String) {
        let prim = self.root.at(&path);
        let (projection, width, height) = match camera.projection {
            Projection::Perspective { vertical_fov, aspect } => {
                prim.set("focalLength", Type::FLOAT.numbers([FILM_HEIGHT / 2.0 / (vertical_fov / 2.0).tan()]));
                ("perspective", FILM_HEIGHT * aspect.unwrap_or(FILM_ASPECT), FILM_HEIGHT)
            }
            // Apertures are in tenths of a unit.
            Projection::Orthographic { half_width, half_height } => {
                ("orthographic", half_width * 20.0, half_height * 20.0)
            }
        };
        prim.set("projection", Value::token(projection));
        prim.set("horizontalAperture", Type::FLOAT.numbers([width]));
        prim.set("verticalAperture", Type::FLOAT.numbers([height]));
        prim.set("clippingRange", Type::FLOAT2.numbers([camera.near, camera.far.unwrap_or(ENDLESS)]));
        if self.rigs.slots[node].is_some() {
            self.notes.add("a camera below a joint is moved beside the skeleton, with its motion baked", &camera.name);
            self.carried_cameras.push((node, path));
        }
    }
}
