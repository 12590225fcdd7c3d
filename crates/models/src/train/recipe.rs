//! What to train, and how.

use std::collections::BTreeMap;

use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::lessons::Course;
use crate::starter::{Config, Sizes};

/// Of a course that the recipe does not list.
const USUAL_SHARE: f64 = 10.0;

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
    #[serde(default = "usual_noise")]
    pub(super) noise: [f32; 2],
    #[serde(default)]
    pub(super) shares: BTreeMap<Course, f64>,
    #[serde(default)]
    pub(super) early: Vec<Stage>,
    /// If there are any, clips of other actions are left out.
    #[serde(default)]
    pub(super) actions: Vec<ActionWeight>,
}

/// Other settings, for the steps up to `until`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stage {
    pub until: usize,
    pub noise: Option<[f32; 2]>,
    #[serde(default)]
    pub shares: BTreeMap<Course, f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ActionWeight {
    pub name: String,
    pub weight: f64,
}

impl Recipe {
    const VERSION: u32 = 1;

    pub fn parse(text: &str) -> Result<Self> {
        let recipe: Self = rigline_base::yaml::parse(text, Self::VERSION)?;
        recipe.network.check()?;
        check_run(recipe.steps, recipe.batch, &[("adam_rate", recipe.adam_rate), ("muon_rate", recipe.muon_rate)])?;
        if !recipe
            .early
            .iter()
            .filter_map(|stage| stage.noise)
            .chain([recipe.noise])
            .flatten()
            .all(|number| number.abs() <= 10.0)
        {
            return Err(Error::usage("`noise` is out of range", "give it two numbers from -10 to 10"));
        }
        if !recipe.early.iter().flat_map(|stage| stage.shares.values()).all(|share| (0.0..=1e9).contains(share)) {
            return Err(Error::usage("a share under `early` is out of range", "make it 0 or more"));
        }
        let shares = recipe.shares.iter().map(|(course, &share)| (format!("{course:?}").to_lowercase(), share));
        let mut weights = recipe.actions.iter().map(|action| (action.name.clone(), action.weight)).chain(shares);
        match weights.find(|(_, weight)| !(1e-9..=1e9).contains(weight)) {
            Some((name, weight)) => Err(Error::usage(format!("the weight of `{name}` is {weight}"), "make it above 0")),
            None => Ok(recipe),
        }
    }

    /// Gentle enough for one character's clips.
    pub fn to_tune(base: &Config) -> Self {
        Self {
            version: Self::VERSION,
            name: format!("{}, fine-tuned", base.name.trim_end_matches(", fine-tuned")),
            licence: base.licence.clone(),
            network: base.network.clone(),
            seed: 0,
            steps: 1000,
            batch: 16,
            adam_rate: 0.0003,
            muon_rate: 0.001,
            noise: usual_noise(),
            shares: BTreeMap::new(),
            early: Vec::new(),
            actions: Vec::new(),
        }
    }

    pub fn config(&self) -> Config {
        let (name, licence) = (self.name.clone(), self.licence.clone());
        Config { version: Config::VERSION, name, licence, network: self.network.clone() }
    }

    pub(super) fn noise_at(&self, step: usize) -> [f32; 2] {
        self.early.iter().filter(|stage| step <= stage.until).find_map(|stage| stage.noise).unwrap_or(self.noise)
    }

    pub(super) fn share_of(&self, course: Course) -> f64 {
        self.shares.get(&course).copied().unwrap_or(if matches!(course, Course::Bends | Course::Turns) {
            0.0
        } else {
            USUAL_SHARE
        })
    }

    /// How often the clips of an action are drawn, if at all.
    pub(super) fn weight_of(&self, action: &str) -> Option<f64> {
        let listed = self.actions.iter().find(|listed| listed.name == action);
        listed.map(|listed| listed.weight).or(self.actions.is_empty().then_some(1.0))
    }
}

fn usual_noise() -> [f32; 2] {
    [-1.8, 1.3]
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
