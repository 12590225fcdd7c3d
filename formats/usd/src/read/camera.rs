//! Cameras.

use rigline_scene::{Camera, Projection, Remainder, Setting};

use super::{Reader, settings::Control};
use crate::{kept::Film, record::ENDLESS, stage::Prim};

/// The lens attributes, and their values where a prim has none.
pub const LENS: [(&str, f64); 3] =
    [("verticalAperture", 15.2908), ("focalLength", 50.0), ("horizontalAperture", 20.955)];

impl Reader<'_> {
    pub fn read_camera(&mut self, prim: &Prim) {
        let [height, _, width] = LENS.map(|(name, usual)| prim.number(name).unwrap_or(usual));
        if prim.varying(LENS[2].0).is_some() && prim.varying(LENS[0].0).is_none() {
            self.notes.add("the animated aspect ratio of a camera is read at rest", prim.name());
        }
        let node = self.host(prim);
        let control =
            |setting, gain| Control { path: prim.path.clone(), node, setting, inputs: [LENS[0], LENS[1]], gain };
        let projection = match prim.text("projection").as_deref() {
            // Apertures are in tenths of a unit.
            Some("orthographic") => Projection::Orthographic {
                half_width: width / 20.0,
                half_height: self.add_control(prim, control(Setting::ViewHalfHeight, 1.0 / 20.0)),
            },
            _ => Projection::Perspective {
                vertical_fov: self.add_control(prim, control(Setting::FieldOfView, 1.0)),
                aspect: Some(width / height).filter(|aspect| aspect.is_finite()),
            },
        };
        let range = prim.value("clippingRange").and_then(|range| range.numbers().try_into().ok());
        let [near, far] = range.unwrap_or([1.0, 1e6]);
        let (node, label) = (&mut self.scene.nodes[node], &self.records[prim.index].content);
        node.camera = Some(self.scene.cameras.len());
        self.scene.cameras.push(Camera {
            name: label.name.as_ref().unwrap_or(&node.name).clone(),
            projection,
            near,
            far: Some(far).filter(|far| *far < ENDLESS / 2.0),
            properties: label.properties.clone(),
            remainder: Remainder::new(Film(height)),
        });
    }
}
