//! Units and up axes as users name them.

use std::{borrow::Cow, fmt, str::FromStr};

use rigline_scene::Space;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A length in metres.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Unit(pub f64);

const UNITS: [(&str, f64); 6] = [("mm", 0.001), ("cm", 0.01), ("dm", 0.1), ("m", 1.0), ("in", 0.0254), ("ft", 0.3048)];

impl FromStr for Unit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = UNITS.iter().find(|(name, _)| text.eq_ignore_ascii_case(name)).map(|(_, metres)| *metres);
        let metres = named.or_else(|| text.parse().ok()).filter(|metres| Space::UNITS.contains(metres));
        metres.map(Self).ok_or("use mm, cm, dm, m, in, ft or a length in metres")
    }
}

impl JsonSchema for Unit {
    fn schema_name() -> Cow<'static, str> {
        "Unit".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["string", "number"] })
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match UNITS.iter().find(|(_, metres)| (self.0 / metres - 1.0).abs() < 1e-6) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "{} m", self.0 as f32),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[schemars(rename = "Axis", rename_all = "lowercase")]
pub enum Up {
    #[serde(alias = "y")]
    Y,
    #[serde(alias = "z")]
    Z,
}

/// What a user has said about a file's unit and axes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct SpaceChoice {
    pub unit: Option<Unit>,
    pub up: Option<Up>,
}

impl SpaceChoice {
    /// `space`, but for what was chosen.
    pub fn over(self, space: Space) -> Space {
        let unit_metres = self.unit.map_or(space.unit_metres, |unit| unit.0);
        match self.up {
            Some(Up::Y) => Space::y_up(unit_metres),
            Some(Up::Z) => Space::z_up(unit_metres),
            None => Space { unit_metres, ..space },
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self { unit: self.unit.or(other.unit), up: self.up.or(other.up) }
    }
}
