//! The files of a model.

use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
};

use candle_core::DType;
use rigline_base::{
    error::{Error, Result},
    output,
};

use rigline_nn::graph::Weights;
use serde::Serialize;

use super::{Config, text::Vocabulary};

const CONFIG: &str = "config.json";
const MOTION: &str = "motion.safetensors";
const TEXT: &str = "text.safetensors";
const VOCABULARY: &str = "vocabulary.json";

pub struct Files {
    pub config: File,
    pub motion: File,
    pub text: File,
}

pub struct File {
    pub path: PathBuf,
    pub bytes: Cow<'static, [u8]>,
}

impl Files {
    pub fn embedded() -> Self {
        let file = |name: &str, bytes: &'static [u8]| File { path: name.into(), bytes: bytes.into() };
        Self {
            config: file(CONFIG, rigline_weights::CONFIG),
            motion: file(MOTION, rigline_weights::MOTION),
            text: file(TEXT, rigline_weights::TEXT),
        }
    }

    /// Those in `folder`, or else the embedded ones.
    pub fn of(folder: Option<&Path>) -> Result<Self> {
        let Some(folder) = folder else { return Ok(Self::embedded()) };
        Ok(Self {
            config: File::read(folder, CONFIG)?,
            motion: File::read(folder, MOTION)?,
            text: File::read(folder, TEXT)?,
        })
    }

    /// That in `folder`, or else the embedded one.
    pub fn vocabulary(folder: Option<&Path>) -> Result<Vocabulary> {
        let embedded = || Ok(File { path: VOCABULARY.into(), bytes: rigline_weights::VOCABULARY.into() });
        folder.map_or_else(embedded, |folder| File::read(folder, VOCABULARY))?.parse(super::config::parse_json)
    }

    /// Tells one model from another. The config counts by its meaning, as a checkout may change its line ends.
    pub fn hash(&self, config: &impl Serialize) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(serde_json::json!(config).to_string().as_bytes());
        hasher.update(&self.motion.bytes).update(&self.text.bytes).finalize().to_hex()[..16].to_owned()
    }
}

impl File {
    fn read(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(name);
        let bytes = fs::read(&path).map_err(|error| Error::io("read this part of the model", &path, &error))?;
        Ok(Self { path, bytes: bytes.into() })
    }

    pub fn parse<T>(&self, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        parse(&self.bytes).map_err(|error| error.in_file(&self.path))
    }
}

/// Weights are stored in half precision, which does not show in the motion. The lexicon is the embedded one.
pub fn write_folder(folder: &Path, config: &Config, vocabulary: &Vocabulary, weights: &Weights) -> Result<()> {
    let bytes = safetensors::serialize(weights.tensors("", DType::F16)?, None).map_err(candle_core::Error::from)?;
    output::write_atomic(&folder.join(MOTION), &bytes)?;
    output::write_atomic(&folder.join(TEXT), rigline_weights::TEXT)?;
    output::write_atomic(&folder.join(VOCABULARY), format!("{}\n", serde_json::json!(vocabulary)).as_bytes())?;
    output::write_atomic(&folder.join(CONFIG), format!("{:#}\n", serde_json::json!(config)).as_bytes())
}

/// Such a model has another network, so training can neither go on from it nor write over it.
pub fn refuse_version_1(folder: &Path) -> Result<()> {
    let cause = "a model from rigline 0.1 generates as it stands, but cannot be trained further";
    match is_version_1(folder) {
        true => {
            Err(Error::usage(cause, "train anew into another folder, from `starter` or from scratch").in_file(folder))
        }
        false => Ok(()),
    }
}

pub fn is_version_1(folder: &Path) -> bool {
    File::read(folder, CONFIG).and_then(|file| file.parse(Config::parse)).is_ok_and(|config| config.version == 1)
}
