//! `pipeline.yaml`. The comments on these types are the descriptions in its JSON Schema.

mod generate;
mod prompts;
mod sheet;
mod target;
mod template;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

pub use generate::Generate;
pub use prompts::{Prompt, check_clip_name, clip_name, name_for};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
pub use target::Target;
pub use template::{Places, Template};

use rigline_anim::{check::Settings, edit::Edits, motion::Repair};
use rigline_base::error::{Error, Result};
use rigline_nn::device::DeviceChoice;

use crate::asset::{SpaceChoice, Unit, Up};
pub use crate::globs::Globs;

pub const VERSION: u32 = 1;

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
    /// `starter` for the embedded model, or the folder of another, for jobs that do not say.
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
    /// The best take that passes its checks and shows its prompt is approved, unless a person has chosen.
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
    /// The operations of `rigline edit`, made on each take before its repairs.
    #[serde(default)]
    pub edit: Edits,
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
    /// An asset of the sources' skeleton that gives their rest pose, as for `rigline retarget --source-rest`.
    pub source_rest: Option<PathBuf>,
    /// Keeps a calibration T-pose at the start of a clip.
    #[serde(default)]
    pub keep_t_pose: bool,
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
        self.edit.check()?;
        self.generate.iter().try_for_each(Generate::check)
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
