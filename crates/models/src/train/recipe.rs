//! What to train, and how.

use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::{
    prompt::Manner,
    starter::{Action, Beat, Config, Sizes, Trait},
};

/// The recipe of the embedded model.
pub static STARTER_RECIPE: &str = rigline_weights::RECIPE;

/// `models/starter/recipe.yaml` explains each field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub version: u32,
    pub name: String,
    #[serde(alias = "license")]
    pub licence: String,
    pub network: Sizes,
    pub seed: u64,
    pub steps: usize,
    pub batch: usize,
    pub adam_rate: f64,
    pub muon_rate: f64,
    pub actions: Vec<ActionRecipe>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActionRecipe {
    pub name: String,
    pub weight: f64,
    #[serde(default)]
    pub cycle: Option<Beat>,
    #[serde(default)]
    pub traits: Vec<Trait>,
    #[serde(default)]
    pub manners: Vec<Manner>,
    #[serde(default)]
    pub variants: Vec<String>,
}

impl Recipe {
    const VERSION: u32 = 1;

    pub fn parse(text: &str) -> Result<Self> {
        let recipe: Self = rigline_base::yaml::parse(text, Self::VERSION)?;
        recipe.network.check()?;
        check_run(recipe.steps, recipe.batch, &[("adam_rate", recipe.adam_rate), ("muon_rate", recipe.muon_rate)])?;
        if recipe.actions.is_empty() {
            return Err(Error::usage("`actions` is empty", "list those to train on"));
        }
        if let Some(action) = recipe.actions.iter().find(|action| !(action.weight > 0.0 && action.weight.is_finite())) {
            return Err(Error::usage(
                format!("the weight of `{}` is {}", action.name, action.weight),
                "make it above 0",
            ));
        }
        Ok(recipe)
    }

    /// Gentle enough for one character's clips.
    pub fn to_tune(base: &Config) -> Self {
        let action = |Action { name, cycle, traits, manners }| ActionRecipe {
            name,
            weight: 1.0,
            cycle,
            traits,
            manners,
            variants: Vec::new(),
        };
        Self {
            version: Self::VERSION,
            name: format!("{}, fine-tuned", base.name.trim_end_matches(", fine-tuned")),
            licence: base.licence.clone(),
            network: base.network.clone(),
            seed: 0,
            steps: 1000,
            batch: 16,
            adam_rate: 0.0004,
            muon_rate: 0.0015,
            actions: base.actions.iter().cloned().map(action).collect(),
        }
    }

    pub fn config(&self) -> Config {
        let action = |action: &ActionRecipe| Action {
            name: action.name.clone(),
            cycle: action.cycle,
            traits: action.traits.clone(),
            manners: action.manners.clone(),
        };
        Config {
            version: Config::VERSION,
            name: self.name.clone(),
            licence: self.licence.clone(),
            network: self.network.clone(),
            actions: self.actions.iter().map(action).collect(),
        }
    }
}

/// The numbers that the recipes of both architectures have.
pub fn check_run(steps: usize, batch: usize, rates: &[(&str, f64)]) -> Result<()> {
    if steps == 0 {
        return Err(Error::usage("`steps` is 0", "make it 1 or more"));
    }
    if !(1..=4096).contains(&batch) {
        return Err(Error::usage(format!("`batch` is {batch}"), "make it 1 to 4096"));
    }
    match rates.iter().find(|(_, rate)| !(f64::MIN_POSITIVE..=1.0).contains(rate)) {
        Some((key, rate)) => Err(Error::usage(format!("`{key}` is {rate}"), "make it above 0, and at most 1")),
        None => Ok(()),
    }
}
