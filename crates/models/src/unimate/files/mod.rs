//! A model's folder: as the authors release it, or as `rigline train` writes it.

#[cfg(test)]
mod golden;
mod npy;
mod pickle;
mod tensor_file;
#[cfg(test)]
mod tests;
mod torch;
mod variant;
mod weights;

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Path, PathBuf},
};

use candle_core::Tensor;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use tensor_file::TensorFile;
pub(super) use variant::check_sizes;
pub use weights::{Weights, floats};

use rigline_base::{
    error::{Error, Result},
    output,
};
use rigline_nn::version::refuse_newer;

use super::{Config, data::Statistics};

const CONFIG: &str = "config.json";
const STATISTICS: &str = "dataset_stats.npy";
const CHECKPOINTS: &str = "checkpoints";
const TRAINED_WEIGHTS: &str = "weights.safetensors";
const VERSION: u32 = 1;
const UNSTATED_LICENCE: &str =
    "not stated; the released UniMate weights are probably CC-BY-NC-4.0, which forbids commercial use";

/// All that a model is, but for its weights.
#[derive(Debug, Clone)]
pub struct Card {
    pub(super) config: Config,
    pub name: String,
    pub licence: String,
    pub guidance: f64,
    /// The most joints that a real rig had in training.
    pub most_joints: usize,
    pub statistics: BTreeMap<String, Statistics>,
}

/// What a trained model's `config.json` has under `rigline`, besides the authors' keys.
#[derive(Serialize, Deserialize)]
struct Trained {
    version: u32,
    most_joints: usize,
    statistics: BTreeMap<String, Statistics>,
}

pub struct Folder {
    pub card: Card,
    pub weights: Weights,
    pub hash: String,
}

impl Folder {
    /// Whether `path` has this architecture's config, and not the starter's.
    pub fn is_at(path: &Path) -> bool {
        path.join(CHECKPOINTS).is_dir() || read_json(&path.join(CONFIG)).is_ok_and(|json| json["model"].is_object())
    }

    /// Reads no weights yet.
    pub fn open(path: &Path) -> Result<Self> {
        let in_config = |error: Error| error.in_file(&path.join(CONFIG));
        let json = read_json(&path.join(CONFIG))?;
        let trained = json.get("rigline").map(Trained::parse).transpose().map_err(in_config)?;
        let config = variant::config(&json).map_err(in_config)?;
        let (weights, statistics, most_joints, source) = match trained {
            Some(Trained { statistics, most_joints, .. }) => {
                (Weights::of_safetensors(&path.join(TRAINED_WEIGHTS))?, statistics, most_joints, path.join(CONFIG))
            }
            None => {
                let weights = Weights::of_checkpoint(&last_checkpoint(path)?, json["training"]["use_ema"] != false)?;
                let source = path.join(STATISTICS);
                let statistics = npy::families(&read(&source)?).map_err(|error| error.in_file(&source))?;
                // One slot is then headroom for the joint that training adds.
                let headroom = usize::from(json["dataset"]["use_addition_aug"] == true);
                (weights, statistics, config.dataset.max_joints - headroom, source)
            }
        };
        if statistics.is_empty() || !statistics.values().all(Statistics::is_sound) {
            return Err(damaged("its statistics are missing, not finite or of no spread").in_file(&source));
        }
        let text = |value: &Value| value.as_str().filter(|text| !text.trim().is_empty()).map(String::from);
        let release = rigline_hub::Release::in_folder(path).filter(|_| json.get("rigline").is_none());
        let stated_by_authors = release.map_or(UNSTATED_LICENCE, |release| release.licence);
        let card = Card {
            config,
            name: text(&json["experiment"]["name"]).unwrap_or("unimate".into()),
            licence: text(&json["licence"]).or(text(&json["license"])).unwrap_or(stated_by_authors.into()),
            guidance: json["sampling"]["cfg_scale"].as_f64().unwrap_or(3.0),
            most_joints: most_joints.max(2),
            statistics,
        };
        let mut hasher = blake3::Hasher::new();
        hasher.update(card.to_json().to_string().as_bytes()).update(&weights.fingerprint);
        Ok(Self { hash: hasher.finalize().to_hex()[..16].to_owned(), card, weights })
    }

    pub fn write<'a>(path: &Path, card: &Card, weights: impl Iterator<Item = (&'a String, &'a Tensor)>) -> Result<()> {
        let weights: Vec<_> = weights.collect();
        let serialize = |metadata| safetensors::serialize(weights.clone(), metadata).map_err(candle_core::Error::from);
        // With a hash of the numbers in it, the header alone tells one model from another.
        let hash = blake3::hash(&serialize(None)?).to_string();
        output::write_atomic(&path.join(TRAINED_WEIGHTS), &serialize(Some(HashMap::from([("blake3".into(), hash)])))?)?;
        output::write_atomic(&path.join(CONFIG), format!("{:#}\n", card.to_json()).as_bytes())
    }
}

impl Card {
    /// The statistics of `family`, or else those of the most varied data that the model has.
    pub fn family(&self, family: Option<&str>) -> Result<(&str, &Statistics)> {
        let usual = || self.statistics.get_key_value("objaverse").or(self.statistics.first_key_value());
        let is_only = self.statistics.len() == 1;
        let found = family.filter(|_| !is_only).map_or_else(usual, |family| self.statistics.get_key_value(family));
        found.map(|(name, statistics)| (name.as_str(), statistics)).ok_or_else(|| {
            let known = self.statistics.keys().cloned().collect::<Vec<_>>().join(", ");
            let cause = format!("the model has no statistics called `{}`", family.unwrap_or_default());
            Error::new(cause, format!("name one of {known} in the rig's anatomy file"))
        })
    }

    fn to_json(&self) -> Value {
        let (mut json, sizes) = (variant::supported(), json!(self.config));
        for section in ["model", "dataset"] {
            sizes[section].as_object().into_iter().flatten().for_each(|(key, size)| json[section][key] = size.clone());
        }
        json["experiment"] = json!({ "name": self.name });
        json["sampling"] = json!({ "cfg_scale": self.guidance });
        json["licence"] = json!(self.licence);
        json["rigline"] =
            json!(Trained { version: VERSION, most_joints: self.most_joints, statistics: self.statistics.clone() });
        json
    }
}

impl Trained {
    fn parse(json: &Value) -> Result<Self> {
        refuse_newer(json["version"].as_u64(), VERSION)?;
        Self::deserialize(json).map_err(|error| damaged(format!("its `rigline` section is damaged: {error}")))
    }
}

fn last_checkpoint(folder: &Path) -> Result<PathBuf> {
    let numbered = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        Some((name.strip_prefix("checkpoint_step_")?.strip_suffix(".pt")?.parse::<u64>().ok()?, entry.path()))
    };
    let last = fs::read_dir(folder.join(CHECKPOINTS)).into_iter().flatten().flatten().filter_map(numbered).max();
    last.map(|(_, path)| path).ok_or_else(|| {
        Error::new("it has no `checkpoints/checkpoint_step_N.pt`", "download or copy the whole folder").in_file(folder)
    })
}

fn damaged(cause: impl Into<String>) -> Error {
    Error::new(cause, "download or copy the file again")
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| Error::io("read this part of the model", path, &error))
}

pub fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&rigline_base::text::decode(&read(path)?, path)?)
        .map_err(|error| damaged(format!("it is not JSON: {error}")).in_file(path))
}
