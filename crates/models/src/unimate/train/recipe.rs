//! What to train, and how.

use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::{
    train::check_run,
    unimate::{Config, files::check_sizes},
};

/// `models/unimate/small.yaml` explains each field. What a recipe leaves out is as in the released model's training.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Recipe {
    pub version: u32,
    pub architecture: Architecture,
    pub name: String,
    #[serde(alias = "license")]
    pub licence: Option<String>,
    pub network: Option<Sizes>,
    pub seed: u64,
    pub steps: usize,
    pub batch: usize,
    pub rate: f64,
    pub augment: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Architecture {
    Unimate,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Sizes {
    width: usize,
    layers: usize,
    heads: usize,
    frames: usize,
    joints: usize,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            version: Self::VERSION,
            architecture: Architecture::Unimate,
            name: "unimate-trained".into(),
            licence: None,
            network: None,
            seed: 1,
            steps: 100_000,
            batch: 16,
            rate: 1e-4,
            augment: true,
        }
    }
}

impl Default for Sizes {
    fn default() -> Self {
        Self { width: 512, layers: 10, heads: 8, frames: 60, joints: 70 }
    }
}

impl Recipe {
    const VERSION: u32 = 1;

    /// Whether a recipe is for this trainer. The starter's name no architecture. Either kind must state its version.
    pub fn is_in(text: &str) -> Result<bool> {
        #[derive(Deserialize)]
        struct Head {
            #[serde(rename = "version")]
            _version: u32,
            architecture: Option<Architecture>,
        }
        Ok(rigline_base::yaml::parse::<Head>(text, Self::VERSION)?.architecture.is_some())
    }

    pub fn parse(text: &str) -> Result<Self> {
        let recipe: Self = rigline_base::yaml::parse(text, Self::VERSION)?;
        check_run(recipe.steps, recipe.batch, &[("rate", recipe.rate)])?;
        check_sizes(&recipe.config()).map_err(|error| {
            let keys = [("latent_dim", "width"), ("num_", ""), ("max_motion_length", "frames"), ("max_", "")];
            let reword = |text: String| keys.iter().fold(text, |text, (theirs, ours)| text.replace(theirs, ours));
            Error::usage(reword(error.cause), reword(error.remedy))
        })?;
        Ok(recipe)
    }

    /// Of a network that starts from nothing.
    pub(super) fn config(&self) -> Config {
        let (Sizes { width, layers, heads, frames, joints }, mut config) =
            (self.network.unwrap_or_default(), Config::RELEASED);
        (config.model.latent_dim, config.model.ff_size) = (width, width.saturating_mul(4));
        (config.model.num_layers, config.model.num_heads) = (layers, heads);
        (config.dataset.max_motion_length, config.dataset.max_joints) = (frames, joints);
        config
    }
}
