//! What can be asked of an export.

use std::{num::NonZeroUsize, str::FromStr};

use rigline_base::error::{Error, Result};
use rigline_scene::Format;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::Engine;
use super::Rename;
use crate::{
    asset::{DEFAULT_TOLERANCE, FileType, SpaceChoice, Unit, Up},
    globs::{self, Globs},
};

// Each field is a flag, and a key of an entry of `exports`. Its comment is the help of both.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct ExportOptions {
    /// Write the files that this engine asks for, with their events and without their prompts
    #[arg(long = "for", value_name = "ENGINE", ignore_case = true)]
    #[serde(rename = "for")]
    pub engine: Option<Engine>,
    /// The unit to write: mm, cm, dm, m, in, ft or a length in metres
    #[arg(id = "to_unit", long = "to-unit", value_name = "UNIT")]
    #[serde(deserialize_with = "Scalar::unit")]
    pub unit: Option<Unit>,
    /// The up axis to write
    #[arg(id = "to_up", long = "to-up", value_name = "AXIS", ignore_case = true)]
    pub up: Option<Up>,
    /// Write only the clips with these names, or these patterns with * and ?
    #[arg(id = ExportOptions::CLIPS_FLAG, long = "clip", value_name = "NAME")]
    #[serde(deserialize_with = "globs::one_or_many")]
    #[schemars(with = "Option<Globs>")]
    pub clips: Vec<String>,
    /// Rename these clips, each as OLD=NEW
    #[arg(long = "rename-clip", value_name = "OLD=NEW")]
    #[schemars(with = "Vec<String>")]
    pub rename_clips: Vec<Rename>,
    /// Write one file for each clip, as NAME@CLIP
    #[arg(long)]
    pub split_clips: bool,
    /// Leave out meshes, materials and textures
    #[arg(long)]
    pub animation_only: bool,
    /// Key every clip again at this frame rate
    #[arg(long, value_name = "RATE", value_parser = frame_rate)]
    #[serde(deserialize_with = "Scalar::frame_rate")]
    #[schemars(range(min = 1, max = 1000))]
    pub fps: Option<f64>,
    /// Drop keys while no joint or vertex moves by more than this many millimetres
    #[arg(long, value_name = "MM", value_parser = not_negative)]
    #[serde(deserialize_with = "Scalar::not_negative")]
    #[schemars(range(min = 0))]
    pub reduce_keys: Option<f64>,
    /// Keep only this many joints for each vertex, the strongest
    #[arg(long, value_name = "N")]
    pub max_influences: Option<NonZeroUsize>,
    /// Mark the footsteps, and list each clip's length, loop, speed and events in FILE.clips.json
    #[arg(long)]
    pub events: bool,
    /// Keep the prompts of generated clips, which presets and a project's exports leave out
    #[arg(long)]
    pub keep_prompts: bool,
    /// How far an export may be off, as a share of the asset's size [default: 0.001]
    #[arg(long, value_name = "SHARE", value_parser = not_negative)]
    #[serde(deserialize_with = "Scalar::not_negative")]
    #[schemars(range(min = 0))]
    pub tolerance: Option<f64>,
    /// Do not read each export back to verify it
    #[arg(long, conflicts_with = "tolerance")]
    pub no_verify: bool,
}

impl ExportOptions {
    /// clap's id of `--clip`, for a command that has another use for that name.
    pub const CLIPS_FLAG: &str = "export_clips";

    /// Fails for what the format cannot hold.
    pub fn check(&self, to: FileType) -> Result<()> {
        if to.format() == Format::Gltf && (self.unit.is_some_and(|unit| unit.0 != 1.0) || self.up == Some(Up::Z)) {
            return Err(Error::usage("glTF is always in metres with Y up", "ask for no other unit or up axis"));
        }
        self.engine.map_or(Ok(()), |engine| engine.check(to))
    }

    pub fn space(&self) -> SpaceChoice {
        SpaceChoice { unit: self.unit, up: self.up }.or(self.engine.map(Engine::space).unwrap_or_default())
    }

    /// Whether each clip gets a file of its own.
    pub fn splits(&self) -> bool {
        self.split_clips || self.engine.is_some_and(Engine::splits)
    }

    /// Whether the meshes then get one too.
    pub fn has_mesh_file(&self) -> bool {
        self.engine.is_some_and(Engine::splits) && !self.animation_only
    }

    pub(super) fn has_events(&self) -> bool {
        self.events || self.engine.is_some()
    }

    /// With this unit and up axis where none is chosen.
    pub fn or_space(self, space: SpaceChoice) -> Self {
        let SpaceChoice { unit, up } = self.space().or(space);
        Self { unit, up, ..self }
    }

    /// `None` if exports are not to be verified.
    pub(super) fn tolerance(&self) -> Option<f64> {
        (!self.no_verify).then(|| self.tolerance.unwrap_or(DEFAULT_TOLERANCE))
    }
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    let rate: f64 =
        text.parse().ok().filter(|rate| (1.0..=1000.0).contains(rate)).ok_or("use a rate from 1 to 1000")?;
    // 23.976, 29.97 and 59.94 are how people write the television rates.
    let mut television = [24.0, 30.0, 60.0].into_iter().map(|whole| whole / 1.001);
    Ok(television.find(|exact| (rate - exact).abs() < 1e-3).unwrap_or(rate))
}

pub fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0).ok_or("use a number, 0 or more")
}

/// A key's value, which goes through the parser of its flag.
#[derive(Deserialize)]
#[serde(untagged, expecting = "write a number or a word")]
enum Scalar {
    Number(f64),
    Text(String),
}

impl Scalar {
    fn unit<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Unit>, D::Error> {
        Self::parse(deserializer, Unit::from_str)
    }

    fn frame_rate<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
        Self::parse(deserializer, frame_rate)
    }

    fn not_negative<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
        Self::parse(deserializer, not_negative)
    }

    fn parse<'de, D: Deserializer<'de>, T>(
        deserializer: D,
        parse: fn(&str) -> Result<T, &'static str>,
    ) -> Result<Option<T>, D::Error> {
        let parsed = Option::deserialize(deserializer)?.map(|scalar| match scalar {
            Self::Number(number) => parse(&number.to_string()),
            Self::Text(text) => parse(&text),
        });
        parsed.transpose().map_err(de::Error::custom)
    }
}
