//! What a model is asked for.
//!
//! The flags, the keys of `pipeline.yaml`, its schema, a sheet's columns and the review screen's form are all derived
//! from [`GenerateOptions`]. The comments on its fields are their help.

mod edit_flags;
mod fields;

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
pub use fields::OptionField;
use rigline_anim::anatomy::Facing;
use rigline_base::error::{Error, Result};
use rigline_nn::flow::Sampler;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Constraints;

/// Of one prompt. More is a slip of the finger, which would keep a farm busy for days.
pub const MOST_TAKES: usize = 1000;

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
    /// Make the clip end as it starts, even if its action is no cycle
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
    /// The way that the rig faces, with Y up, if it is misjudged
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, ignore_case = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward: Option<Facing>,
    /// A model's folder, a name that `rigline model list` shows, or `starter` for the embedded model
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<PathBuf>,
    /// How to get from noise to motion [default: the model's]
    #[arg(long, ignore_case = true)]
    pub sampler: Option<Sampler>,
    /// How many steps the sampler takes, from 1 to 1000 [default: the model's]
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 1, max = 1000))]
    pub steps: Option<usize>,
    /// How hard to steer towards the prompt, from 1 to 20 [default: the model's]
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
        let keep = self.constraints.keep.as_ref()?;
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
