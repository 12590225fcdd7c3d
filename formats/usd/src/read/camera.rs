//! Cameras.

use rigline_scene::{Camera, Projection, Remainder};

use super::Reader;
use crate::{record::ENDLESS, stage::Prim};

/// The lens attributes, and their values where a prim has none.
const LENS: [(&str, f64); 3] = [("focalLength", 50.0), ("horizontalAperture", 20.955), ("verticalAperture", 15.2908)];

impl Reader<'_> {
    pub fn read_camera(&mut self, prim: &Prim) {
        if LENS.iter().any(|(name, _)| prim.attribute(name).varies()) {
            self.notes.add("an animated lens is read at rest", prim.name());
        }
        let [focal_length, width, height] = LENS.map(|(name, usual)| prim.number(name).unwrap_or(usual));
        let projection = match prim.text("projection").as_deref() {
            // Apertures are in tenths of a unit.
            Some("orthographic") => Projection::Orthographic { half_width: width / 20.0, half_height: height / 20.0 },
            _ => Projection::Perspective {
                vertical_fov: 2.0 * (height / 2.0).atan2(focal_length),
                aspect: Some(width / height).filter(|aspect| aspect.is_finite()),
            },
        };
        let range = prim.value("clippingRange").and_then(|range| range.numbers().try_into().ok());
        let [near, far] = range.unwrap_or([1.0, 1e6]);
        let (node, label) = (self.host(prim), &self.records[prim.index].content);
        let node = &mut self.scene.nodes[node];
        node.camera = Some(self.scene.cameras.len());
        self.scene.cameras.push(Camera {
            name: label.name.as_ref().unwrap_or(&node.name).clone(),
            projection,
            near,
            far: Some(far).filter(|far| *far < ENDLESS / 2.0),
            properties: label.properties.clone(),
            remainder: Remainder::default(),
        });
    }
}
