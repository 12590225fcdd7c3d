//! The state of an unfinished training run.

use std::{collections::HashMap, fs, io, path::Path};

use candle_core::{Device, Tensor};
use rigline_base::{
    error::{Error, Result},
    output,
};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::version::refuse_newer;

const FILE: &str = "checkpoint.safetensors";
const VERSION: u32 = 1;
/// The file's one metadata entry; several would come in any order.
const KEY: &str = "rigline";

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    step: usize,
    recipe: Value,
}

pub fn is_in(folder: &Path) -> bool {
    folder.join(FILE).exists()
}

/// `recipe` is all that must be the same for the run to resume.
pub fn save(folder: &Path, recipe: &impl Serialize, step: usize, state: Vec<(String, Tensor)>) -> Result<()> {
    let header = serde_json::json!(Header { version: VERSION, step, recipe: serde_json::json!(recipe) });
    let metadata = HashMap::from([(KEY.to_owned(), header.to_string())]);
    let bytes = safetensors::serialize(state, Some(metadata)).map_err(candle_core::Error::from)?;
    output::write_atomic(&folder.join(FILE), &bytes)
}

/// Gives the state in the folder's checkpoint, if it has one, to `restore`. Returns the steps done.
pub fn resume(
    folder: &Path,
    recipe: &impl Serialize,
    restore: impl FnOnce(HashMap<String, Tensor>) -> candle_core::Result<()>,
) -> Result<usize> {
    let path = folder.join(FILE);
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
        other => other.map_err(|error| Error::io("read it", &path, &error))?,
    };
    let refuse = |cause: &str, remedy: &str| Error::new(cause, remedy).in_file(&path);
    let damaged = || refuse("the checkpoint is damaged", "remove it to train from the start");
    let header = SafeTensors::read_metadata(&bytes)
        .ok()
        .and_then(|(_, header)| serde_json::from_str::<Value>(header.metadata().as_ref()?.get(KEY)?).ok());
    let header = header.ok_or_else(damaged)?;
    refuse_newer(header["version"].as_u64(), VERSION).map_err(|error| error.in_file(&path))?;
    let header = Header::deserialize(header).map_err(|_| damaged())?;
    if header.recipe != serde_json::json!(recipe) {
        let remedy = "train with that recipe, step count and data to resume it, or name another output folder";
        return Err(refuse("the checkpoint comes from another recipe", remedy));
    }
    let state = candle_core::safetensors::load_buffer(&bytes, &Device::Cpu);
    state.and_then(restore).map_err(|_| damaged())?;
    Ok(header.step)
}
