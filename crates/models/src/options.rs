//! What a model is asked for.

use rigline_base::error::{Error, Result};
use rigline_nn::flow::Sampler;
use serde::{Deserialize, Serialize};

use super::Constraints;

/// What is left out is the model's to choose.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GenerateOptions {
    pub prompt: String,
    pub seed: u64,
    pub seconds: Option<f64>,
    pub sampler: Option<Sampler>,
    /// How many steps the sampler takes from noise to motion.
    pub steps: Option<usize>,
    /// How hard the sampler steers towards the prompt.
    pub guidance: Option<f64>,
    #[serde(flatten)]
    pub constraints: Constraints,
    /// The clip must end as it starts, whether or not its action is a cycle.
    #[serde(rename = "loop")]
    pub is_loop: bool,
    /// Locomotion travels, and does not play in place.
    pub root_motion: bool,
    /// The network's first sample, with no repair.
    pub raw: bool,
}

impl GenerateOptions {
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
        match &self.constraints.keep {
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
