//! What a model is asked for.
//!
//! The flags, the keys of `pipeline.yaml`, its schema, a sheet's columns and the review screen's form are all derived
//! from [`GenerateOptions`]. The comments on its fields are their help.

mod direction;
mod edit_flags;
mod fields;

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
pub use direction::{FloorPath, KeyPose, Place, Reach, When};
pub use fields::OptionField;
use rigline_anim::anatomy::Facing;
use rigline_base::error::{Error, Result};
use rigline_nn::flow::Sampler;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Constraints;

/// Of one prompt. More is a slip of the finger, which would keep a farm busy for days.
pub const MOST_TAKES: usize = 1000;
const MOST_KEYS: usize = 200;

/// A request for motion. What is left out is the model's to choose.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct GenerateOptions {
    /// What it should do, such as "a fox runs"
    pub prompt: String,
    /// The clip's name [default: from the prompt]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The first take's seed. Another seed gives another take
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// The clip's length, from 0.1 to 600 [default: what suits the motion]
    #[arg(long)]
    #[schemars(range(min = 0.1, max = 600))]
    pub seconds: Option<f64>,
    /// How many takes to make, each with the next seed [default: 1]
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MOST_TAKES))]
    pub takes: Option<usize>,
    /// Make the clip loop, even if its action is not a cycle
    #[arg(long = "loop")]
    #[serde(rename = "loop")]
    pub is_loop: bool,
    /// Make locomotion travel, at the speed that its feet imply
    #[arg(long)]
    pub root_motion: bool,
    /// Take the network's first sample, with no repair and no choice among samples
    #[arg(long)]
    pub raw: bool,
    /// Make the clip an edit of one that the rig has
    #[command(flatten)]
    #[serde(rename = "keep")]
    pub constraints: Constraints,
    /// Travel through these points on the floor, in metres
    #[arg(long, value_name = "X,Z;..", allow_hyphen_values = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<FloorPath>,
    /// The speed in metres a second: along the path, or else the speed that a cycle's steps suit
    #[arg(long, value_name = "M")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<f64>,
    /// Put a hand, a foot or the head at a point at a given time, as in right_hand=-0.3,1.2,0.5@1.5. Repeatable
    #[arg(long, value_name = "ROLE=X,Y,Z@SECONDS", value_delimiter = ';')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reach: Vec<Reach>,
    /// Keep the head looking at this point
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look: Option<Place>,
    /// Hit a key pose from any clip or rig at a given time, as in hero.glb:Idle:0@0 or hero.glb:Idle@end. Repeatable
    #[arg(long, value_name = "FILE[:CLIP[:FRAME]]@SECONDS", value_delimiter = ';')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pose: Vec<KeyPose>,
    /// Make a variation of this clip of the rig, restyled by the prompt
    #[arg(long, value_name = "CLIP")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// How far a variation departs from its clip, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "S")]
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1))]
    pub strength: Option<f64>,
    /// The way that the rig faces, with Y up, if rigline guesses it wrongly
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, ignore_case = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward: Option<Facing>,
    /// A model's folder, a name that `rigline model list` shows, or `starter` for the embedded model
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<PathBuf>,
    /// The solver that turns noise into motion [default: the model's]
    #[arg(long, ignore_case = true)]
    pub sampler: Option<Sampler>,
    /// How many steps the sampler takes, from 1 to 1000 [default: the model's]
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 1, max = 1000))]
    pub steps: Option<usize>,
    /// How closely to follow the prompt, from 1 to 20 [default: the model's]
    #[arg(long)]
    #[schemars(range(min = 1, max = 20))]
    pub guidance: Option<f64>,
}

impl GenerateOptions {
    pub fn take_count(&self) -> usize {
        self.takes.unwrap_or(1)
    }

    /// What decides one take's motion on a given model. A take is the same under any name and beside any others.
    pub fn of_take(&self, seed: u64) -> Self {
        Self { seed, name: None, takes: None, model: None, ..self.clone() }
    }

    pub fn check(&self) -> Result<()> {
        self.fault().map_or(Ok(()), |(_, error)| Err(error))
    }

    /// The first option that cannot be honoured, by its key, and why.
    pub fn fault(&self) -> Option<(&'static str, Error)> {
        let refuse = |key, cause: &str, remedy: &str| Some((key, Error::usage(cause, remedy)));
        if self.seconds.is_some_and(|seconds| !(0.1..=600.0).contains(&seconds)) {
            return refuse("seconds", "the clip's length is out of range", "ask for 0.1 to 600 seconds");
        }
        if !(1..=MOST_TAKES).contains(&self.take_count()) {
            return refuse("takes", "the number of takes is out of range", &format!("ask for 1 to {MOST_TAKES}"));
        }
        if self.steps.is_some_and(|steps| !(1..=1000).contains(&steps)) {
            return refuse("steps", "the number of steps is out of range", "ask for 1 to 1000");
        }
        if self.steps.is_some() && self.sampler == Some(Sampler::Dopri5) {
            let remedy = "drop the steps, or choose another sampler";
            return refuse("steps", "the dopri5 sampler chooses its own steps", remedy);
        }
        if self.guidance.is_some_and(|guidance| !(1.0..=20.0).contains(&guidance)) {
            return refuse("guidance", "the guidance is out of range", "ask for 1 to 20");
        }
        if self.raw && (self.is_loop || self.root_motion) {
            return refuse("raw", "raw output is not looped or given root motion", "ask for one or the other");
        }
        if self.speed.is_some_and(|speed| !(1e-3..=1e3).contains(&speed)) {
            return refuse("speed", "the speed is out of range", "ask for 0.001 to 1000 metres a second");
        }
        if self.strength.is_some_and(|strength| !(0.0..=1.0).contains(&strength) || self.from.is_none()) {
            return refuse(
                "strength",
                "a strength is from 0 to 1, and needs a clip to vary",
                "give it such a value, and `from`",
            );
        }
        if self.reach.len() + self.pose.len() > MOST_KEYS {
            return refuse("reach", "there are too many reaches and poses", &format!("ask for up to {MOST_KEYS}"));
        }
        let is_placed = self.path.is_some() || self.speed.is_some() || !self.reach.is_empty() || !self.pose.is_empty();
        if self.path.is_some() && self.is_loop {
            return refuse(
                "path",
                "a clip that follows a path does not loop",
                "drop the loop, or ask for a speed in the place of the path",
            );
        }
        if self.speed.is_some() && self.path.is_none() && (!self.reach.is_empty() || !self.pose.is_empty()) {
            return refuse(
                "speed",
                "a speed alone makes a cycle, which has no reaches or key poses",
                "give a path too",
            );
        }
        if self.from.is_some() && (is_placed || self.seconds.is_some()) {
            return refuse(
                "from",
                "a variation has the length and the course of its clip",
                "drop the length, path, speed, reaches and poses",
            );
        }
        if self.raw && (is_placed || self.look.is_some()) {
            return refuse(
                "raw",
                "raw output is not held to a path, speed, reach, look or pose",
                "ask for one or the other",
            );
        }
        let keep = self.constraints.keep.as_ref()?;
        if is_placed || self.look.is_some() || self.from.is_some() {
            return refuse("keep", "an edit is directed by what it keeps", "drop the edit, or the other constraints");
        }
        if self.seconds.is_some() || self.is_loop || self.root_motion {
            let remedy = "drop the length, loop and root motion";
            return refuse("keep", "an edit has the length, ends and travel of its clip", remedy);
        }
        if keep.frames.is_empty() && keep.joints.is_empty() {
            return refuse("keep", "the edit keeps nothing of its clip", "name the frames or the joints to keep");
        }
        None
    }
}
