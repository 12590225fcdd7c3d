//! Lights that shine from a point or from far away.

use glam::DVec3;

use crate::{Axis, Properties};

#[derive(Debug, Clone, PartialEq)]
pub struct Light {
    pub name: String,
    pub kind: LightKind,
    /// Linear.
    pub colour: DVec3,
    /// In lux for a directional light, and in candela for the others.
    pub intensity: f64,
    /// The distance at which it ends. `None` is infinity.
    pub range: Option<f64>,
    /// The axis of its node along which it shines: −Y in FBX, and −Z elsewhere.
    pub axis: Axis,
    pub properties: Properties,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LightKind {
    Directional,
    Point,
    /// It starts to fade at `inner` and ends at `outer`. Both are in radians from the middle of the cone.
    Spot {
        inner: f64,
        outer: f64,
    },
}

impl Default for Light {
    fn default() -> Self {
        Self {
            name: String::new(),
            kind: LightKind::Point,
            colour: DVec3::ONE,
            intensity: 1.0,
            range: None,
            axis: Axis::NegativeZ,
            properties: Properties::new(),
        }
    }
}

impl Light {
    pub(crate) fn numbers(&self) -> impl Iterator<Item = f64> {
        let cone = if let LightKind::Spot { inner, outer } = self.kind { [inner, outer] } else { [0.0; 2] };
        self.colour.to_array().into_iter().chain([self.intensity]).chain(self.range).chain(cone)
    }
}
