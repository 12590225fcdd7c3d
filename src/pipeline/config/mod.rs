//! `pipeline.yaml`. The comments on these types are the descriptions in its JSON Schema.

mod prompts;
mod target;
mod template;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

pub use prompts::{Prompt, name_for};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_saphyr::Spanned;
pub use target::Target;
pub use template::{Places, Template};

use rigline_anim::{check::Settings, motion::Repair};
use rigline_base::error::{Error, Result};
use rigline_models::{Constraints, GenerateOptions, Keep};
use rigline_nn::{device::DeviceChoice, flow::Sampler};

use crate::asset::{SpaceChoice, Unit, Up};
pub use crate::globs::Globs;

pub const VERSION: u32 = 1;
/// For one slot. More is a slip of the finger, which would keep a farm busy for days.
pub const MOST_TAKES: usize = 1000;

/// What `rigline run` makes of a tree of assets. Paths are relative to this file.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "rigline pipeline")]
pub struct Config {
    /// The version of this file's format.
    #[schemars(range(min = 1, max = VERSION))]
    #[allow(dead_code, reason = "`yaml::parse` checks it")]
    version: u32,
    #[serde(default)]
    pub assets: Assets,
    /// `starter` for the embedded model, or the folder of another.
    pub model: Option<PathBuf>,
    /// Where the model runs: auto, cpu, cuda or cuda:N, and perhaps :f32 or :bf16 after it. `--device` overrides it.
    #[serde(default)]
    pub device: DeviceChoice,
    /// For jobs that do not say.
    #[serde(default)]
    pub approval: Approval,
    /// The clips that the project wants, under names of your choice.
    #[serde(default)]
    pub jobs: BTreeMap<String, Job>,
    /// Severities and limits that differ from the defaults. Later entries win.
    #[serde(default)]
    pub checks: Vec<Checking>,
    /// The file that lists known faults, which do not fail. `rigline run --write-baseline` writes it.
    pub baseline: Option<PathBuf>,
    /// Where each asset goes, with its approved clips.
    #[serde(default)]
    pub exports: Vec<Target>,
}

/// Which files are assets.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Assets {
    /// The folder to walk. Assets are known by their paths below it.
    pub root: PathBuf,
    /// The assets to use. Without it, all of them.
    pub include: Globs,
    /// Lines as in a .gitignore. Files named .riglineignore in the tree count too.
    pub ignore: Vec<String>,
    /// The unit of BVH files, which state none: mm, cm, dm, m, in, ft or a length in metres. The default is cm.
    #[serde(deserialize_with = "unit")]
    pub bvh_unit: Option<Unit>,
    /// The up axis of BVH files. The default is y.
    pub bvh_up: Option<Up>,
}

/// Who approves a take.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Approval {
    /// A person must.
    #[default]
    Required,
    /// The best take that passes its checks is approved, unless a person has chosen.
    Automatic,
}

/// A job has one of `convert`, `generate` and `retarget`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// The assets that get the clips. Without it, all of them.
    #[serde(default)]
    pub assets: Globs,
    pub convert: Option<Convert>,
    pub generate: Option<Generate>,
    pub retarget: Option<Retarget>,
    /// Applied to each take, in this order, before it is checked.
    #[serde(default)]
    pub repairs: Vec<Repair>,
    pub approval: Option<Approval>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Checking {
    /// The assets that the rules are for. Without it, all of them.
    #[serde(default)]
    pub assets: Globs,
    pub rules: Settings,
}

/// Takes each asset's own clips through repairs, checks and approval.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Convert {
    /// The clips to keep, by name. Without it, all of them.
    #[serde(default)]
    pub clips: Globs,
}

/// Makes clips from sentences.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Generate {
    /// Each clip's name, and its sentence.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    prompts: BTreeMap<String, Spanned<String>>,
    /// A CSV file with a `prompt` column, and perhaps `name`, `assets` and `seconds`.
    prompts_file: Option<PathBuf>,
    /// The first seed.
    #[serde(default)]
    pub seed: u64,
    /// How many seeds to offer for each prompt. The default is 1. Rejected seeds are passed over.
    #[serde(default, deserialize_with = "takes")]
    #[schemars(range(min = 1, max = MOST_TAKES))]
    pub takes: Option<usize>,
    /// The length of each clip. Without it, about 2.
    #[serde(default, deserialize_with = "seconds")]
    #[schemars(range(min = 0.1, max = 600))]
    seconds: Option<f64>,
    /// Makes each clip end as it starts, even if its action is no cycle.
    #[serde(default, rename = "loop")]
    is_loop: bool,
    /// Makes locomotion travel, at the speed that its feet imply.
    #[serde(default)]
    root_motion: bool,
    /// Takes the network's first draw, with no repair and no choice among draws.
    #[serde(default)]
    raw: bool,
    /// How to get from noise to motion. Without it, the model's usual way.
    sampler: Option<Sampler>,
    /// Of the sampler. Without it, the model's usual number.
    #[schemars(range(min = 1, max = 1000))]
    steps: Option<usize>,
    /// Makes each clip an edit of one that the asset has.
    pub keep: Option<Keep>,
}

/// Moves the clips of other assets to each asset.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Retarget {
    /// The assets that have the clips.
    pub from: Globs,
    /// The clips to move, by name. Without it, all of them.
    #[serde(default)]
    pub clips: Globs,
    /// The new clips' names, from {clip} and {asset}, the source's file name. By default they keep their own, or
    /// take the file's if they have none.
    pub name: Option<Template>,
    /// A joint map, as for `rigline retarget --map`.
    pub map: Option<PathBuf>,
}

pub fn schema() -> schemars::Schema {
    schemars::schema_for!(Config)
}

impl Config {
    /// From the project's folder.
    pub fn export_folders(&self) -> BTreeSet<&str> {
        self.exports.iter().map(|target| target.path.folder()).collect()
    }

    pub fn checks_of(&self, asset: &str) -> Settings {
        let mut settings = Settings::default();
        self.checks.iter().filter(|entry| entry.assets.matches(asset)).for_each(|entry| settings.overlay(&entry.rules));
        settings
    }
}

impl Job {
    pub fn check(&self) -> Result<()> {
        let kinds = [self.convert.is_some(), self.generate.is_some(), self.retarget.is_some()];
        if kinds.into_iter().filter(|has| *has).count() != 1 {
            let cause = "it must have one of `convert`, `generate` and `retarget`";
            return Err(Error::usage(cause, "give it exactly one; a plain conversion is `convert: {}`"));
        }
        self.generate.iter().try_for_each(|generate| generate.request().check())
    }
}

impl Generate {
    /// What all its prompts ask for.
    pub fn request(&self) -> GenerateOptions {
        let Self { seconds, is_loop, root_motion, raw, sampler, steps, .. } = *self;
        GenerateOptions {
            seconds,
            is_loop,
            root_motion,
            raw,
            sampler,
            steps,
            constraints: Constraints { keep: self.keep.clone() },
            ..GenerateOptions::default()
        }
    }
}

impl Assets {
    pub fn bvh_space(&self) -> SpaceChoice {
        SpaceChoice { unit: self.bvh_unit, up: self.bvh_up }
    }
}

// Values are checked as they are read, so that a fault gets its line and column.

fn unit<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Unit>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(de::Error::custom)
}

fn takes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    within(usize::deserialize(deserializer)?, 1, MOST_TAKES)
}

fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    within(f64::deserialize(deserializer)?, 0.1, 600.0)
}

fn within<T: PartialOrd + std::fmt::Display, E: de::Error>(value: T, least: T, most: T) -> Result<Option<T>, E> {
    if least <= value && value <= most { Ok(Some(value)) } else { Err(E::custom(format!("use {least} to {most}"))) }
}
