//! The files of a model.

use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
};

use candle_core::{DType, Tensor};
use rigline_base::{
    error::{Error, Result},
    output,
};

use super::Config;

const CONFIG: &str = "config.json";
const MOTION: &str = "motion.safetensors";
const TEXT: &str = "text.safetensors";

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
        let file = |name: &str| {
            let path = folder.join(name);
            let bytes = fs::read(&path).map_err(|error| Error::io("read this part of the model", &path, &error))?;
            Ok::<_, Error>(File { path, bytes: bytes.into() })
        };
        Ok(Self { config: file(CONFIG)?, motion: file(MOTION)?, text: file(TEXT)? })
    }

    /// Tells one model from another. The config counts by its meaning, as a checkout may change its line ends.
    pub fn hash(&self, config: &Config) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(serde_json::json!(config).to_string().as_bytes());
        hasher.update(&self.motion.bytes).update(&self.text.bytes).finalize().to_hex()[..16].to_owned()
    }
}

impl File {
    pub fn parse<T>(&self, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        parse(&self.bytes).map_err(|error| error.in_file(&self.path))
    }
}

/// Weights are stored in half precision, which does not show in the motion. The text side is the embedded one.
pub fn write_folder<'a>(
    folder: &Path,
    config: &Config,
    weights: impl Iterator<Item = (&'a String, &'a Tensor)>,
) -> Result<()> {
    let halves = weights.map(|(name, weight)| Ok((name, weight.to_dtype(DType::F16)?))).collect::<Result<Vec<_>>>()?;
    let bytes = safetensors::serialize(halves, None).map_err(candle_core::Error::from)?;
    output::write_atomic(&folder.join(MOTION), &bytes)?;
    output::write_atomic(&folder.join(TEXT), rigline_weights::TEXT)?;
    output::write_atomic(&folder.join(CONFIG), format!("{:#}\n", serde_json::json!(config)).as_bytes())
}
