//! What a model is asked for, and what a generated clip records of it.

use rigline_scene::{Clip, Notes};
use serde::{Deserialize, Serialize};

use super::{Keep, flow::Sampler};
use crate::error::{Error, Result};

/// What is left out is the model's to choose.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub prompt: String,
    pub seed: u64,
    pub seconds: Option<f64>,
    pub sampler: Option<Sampler>,
    /// Of the sampler.
    pub steps: Option<usize>,
    /// How hard the sampler steers towards the prompt.
    pub guidance: Option<f64>,
    pub keep: Option<Keep>,
    /// The clip must end as it starts, whether or not its action is a cycle.
    #[serde(rename = "loop")]
    pub is_loop: bool,
    /// Locomotion travels, and does not play in place.
    pub root_motion: bool,
    /// The network's first draw, with no repair.
    pub raw: bool,
}

impl Request {
    pub fn check(&self) -> Result<()> {
        let refuse = |cause, remedy| Err(Error::usage(cause, remedy));
        if self.seconds.is_some_and(|seconds| !(0.1..=600.0).contains(&seconds)) {
            return refuse("the clip's length is out of range", "ask for 0.1 to 600 seconds");
        }
        if self.steps.is_some_and(|steps| !(1..=1000).contains(&steps)) {
            return refuse("the number of steps is out of range", "ask for 1 to 1000");
        }
        if self.steps.is_some() && self.sampler == Some(Sampler::Dopri5) {
            return refuse("the dopri5 sampler chooses its own steps", "drop the steps, or choose another sampler");
        }
        if self.guidance.is_some_and(|guidance| !(1.0..=20.0).contains(&guidance)) {
            return refuse("the guidance is out of range", "ask for 1 to 20");
        }
        if self.raw && (self.is_loop || self.root_motion) {
            return refuse("raw output is not looped or given root motion", "ask for one or the other");
        }
        match &self.keep {
            Some(_) if self.seconds.is_some() || self.is_loop || self.root_motion => {
                refuse("an edit has the length, ends and travel of its clip", "drop the length, loop and root motion")
            }
            Some(keep) if keep.frames.is_empty() && keep.joints.is_empty() => {
                refuse("the edit keeps nothing of its clip", "name the frames or the joints to keep")
            }
            _ => Ok(()),
        }
    }
}

/// Enough to make a clip again, and to know on what terms it may be used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub version: u32,
    #[serde(flatten)]
    pub request: Request,
    /// What the model took the prompt to ask for, if it can say.
    pub action: Option<String>,
    pub model: String,
    pub model_hash: String,
    pub licence: String,
}

impl Provenance {
    pub const VERSION: u32 = 1;
    /// The clip's custom property that holds it.
    const PROPERTY: &str = "rigline";

    pub fn record_in(&self, clip: &mut Clip) {
        let mut record = serde_json::json!(self);
        record.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        clip.properties.insert(Self::PROPERTY.into(), record);
    }
}

/// One draw of a model.
#[derive(Default)]
pub struct Generated {
    /// It has no name and no provenance yet.
    pub clip: Clip,
    /// What the model took the prompt to ask for, if it can say.
    pub action: Option<String>,
    /// It ends as it starts.
    pub is_loop: bool,
    /// How unlike its action the model finds it: 0 for a usual draw, and 1 for one as bad as a check's warning.
    pub doubt: f64,
    /// What the user should know of it.
    pub notes: Notes,
}
