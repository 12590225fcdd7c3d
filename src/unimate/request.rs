//! What a model is asked for, and what a generated clip records of it.

use rigline_scene::Clip;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub prompt: String,
    pub seed: u64,
    /// The clip's length. Without it, the motion takes the time that the network gives it.
    pub seconds: Option<f64>,
    /// Of the sampler. Without it, the model's usual number.
    pub steps: Option<usize>,
}

impl Request {
    pub fn check(&self) -> Result<()> {
        if self.seconds.is_some_and(|seconds| !(0.1..=600.0).contains(&seconds)) {
            return Err(Error::usage("the clip's length is out of range", "ask for 0.1 to 600 seconds"));
        }
        if self.steps.is_some_and(|steps| !(1..=1000).contains(&steps)) {
            return Err(Error::usage("the number of steps is out of range", "ask for 1 to 1000"));
        }
        Ok(())
    }
}

/// Enough to make a clip again, and to know on what terms it may be used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub version: u32,
    pub prompt: String,
    /// What the model took the prompt to ask for.
    pub action: String,
    pub seed: u64,
    pub steps: usize,
    pub model: String,
    pub model_hash: String,
    pub licence: String,
}

impl Provenance {
    pub const VERSION: u32 = 1;
    /// The clip's custom property that holds it.
    const PROPERTY: &str = "rigline";

    pub fn record_in(&self, clip: &mut Clip) {
        clip.properties.insert(Self::PROPERTY.into(), serde_json::json!(self));
    }
}

pub struct Generated {
    /// It has no name yet.
    pub clip: Clip,
    pub provenance: Provenance,
    /// Words of the prompt that the model could not honour.
    pub ignored: Vec<String>,
}
