//! Parts in a user's terms: as the anatomy file states them, and as `rigline inspect` shows them.

use std::{f64::consts::FRAC_PI_4, fmt};

use glam::DVec3;
use rigline_scene::Scene;
use serde::{Deserialize, Serialize};

use super::{Kind, Mechanism, Nature, Part, Source};
use crate::anatomy::{Anatomy, JointNames};

/// How a joint moves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Articulation {
    pub kind: Kind,
    /// In the world, at rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub axis: Option<[f64; 3]>,
    /// From closed to open, in degrees or metres from rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PartFinding {
    pub name: String,
    pub moves: Articulation,
    pub source: Source,
}

/// The parts of a rig that is plainly an object.
pub fn describe(scene: &Scene, anatomy: &Anatomy) -> Option<Vec<PartFinding>> {
    (Nature::of(scene, anatomy) == Nature::Object).then(|| {
        let names = JointNames::of(scene);
        let finding = |part: &Part| PartFinding {
            name: names.label(anatomy.points[part.point].node).into(),
            moves: Articulation::of(anatomy, part),
            source: part.source,
        };
        Mechanism::of(scene, anatomy).parts.iter().map(finding).collect()
    })
}

impl Articulation {
    /// What is wrong with it, and the remedy.
    pub fn fault(&self) -> Option<(&'static str, &'static str)> {
        let has_axis = self.axis.is_some_and(|axis| DVec3::from(axis).try_normalize().is_some());
        let has_range = self.range.is_some_and(|[from, to]| (to - from).is_finite() && from != to);
        match self.kind {
            Kind::Hinge | Kind::Axle | Kind::Slider if !has_axis => {
                Some(("this part has no axis", "give a direction with Y up, as in `axis: [1, 0, 0]`"))
            }
            Kind::Axle | Kind::Fixed if self.range.is_some() => {
                Some(("this kind of part takes no range", "remove `range`, or make it a `hinge`"))
            }
            kind if !has_range && (self.range.is_some() || matches!(kind, Kind::Hinge | Kind::Slider)) => {
                Some(("this part has no range", "give two ends in degrees or metres, as in `range: [0, 90]`"))
            }
            _ => None,
        }
    }

    pub(super) fn part(&self, anatomy: &Anatomy, point: usize) -> Part {
        let axis = self.axis.and_then(|axis| anatomy.to_body.transform_vector3(axis.into()).try_normalize());
        let range = self.range.map_or([0.0, FRAC_PI_4], |range| range.map(|end| end * unit(anatomy, self.kind)));
        Part::new(point, self.kind, axis.unwrap_or(DVec3::X), range, Source::Stated)
    }

    fn of(anatomy: &Anatomy, part: &Part) -> Self {
        let round = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
        let axis = anatomy.to_body.inverse().transform_vector3(part.axis).normalize_or_zero();
        let steps = if part.kind == Kind::Slider { 1e4 } else { 1.0 };
        Self {
            kind: part.kind,
            axis: (part.kind != Kind::Ball).then(|| axis.to_array().map(|value| round(value, 1e3))),
            range: (part.kind != Kind::Axle)
                .then(|| part.range.map(|end| round(end / unit(anatomy, part.kind), steps))),
        }
    }
}

/// As the anatomy file takes it.
impl fmt::Display for Articulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axis = self.axis.map(|[x, y, z]| format!(", axis: [{x}, {y}, {z}]")).unwrap_or_default();
        let range = self.range.map(|[from, to]| format!(", range: [{from}, {to}]")).unwrap_or_default();
        write!(f, "{{ kind: {}{axis}{range} }}", format!("{:?}", self.kind).to_lowercase())
    }
}

/// A metre in body sizes, or a degree in radians.
fn unit(anatomy: &Anatomy, kind: Kind) -> f64 {
    if kind == Kind::Slider { anatomy.to_body.matrix3.y_axis.length() } else { 1_f64.to_radians() }
}
