//! The Hugging Face client's variables, read as it reads them.

use std::{env, fs, path::PathBuf, time::Duration};

use rigline_base::{
    environment::{
        HF_ENDPOINT, HF_HOME, HF_HUB_CACHE, HF_HUB_DISABLE_IMPLICIT_TOKEN, HF_HUB_DOWNLOAD_TIMEOUT, HF_HUB_OFFLINE,
        HF_TOKEN, HF_TOKEN_PATH, HUGGING_FACE_HUB_TOKEN, HUGGINGFACE_HUB_CACHE, Variable, XDG_CACHE_HOME,
    },
    error::{Error, Result},
};

const LEAST_PATIENCE_SECONDS: u32 = 60;

pub fn cache() -> Result<PathBuf> {
    let folder = HF_HUB_CACHE.path().or_else(|| HUGGINGFACE_HUB_CACHE.path()).or_else(|| Some(home()?.join("hub")));
    folder.ok_or_else(|| Error::usage("there is no home folder to keep models in", "set HF_HOME"))
}

pub fn endpoint() -> String {
    HF_ENDPOINT.text().as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/').to_owned()
}

pub fn token() -> Option<String> {
    let saved = || fs::read_to_string(HF_TOKEN_PATH.path().or_else(|| Some(home()?.join("token")))?).ok();
    let token = HF_TOKEN.text().or_else(|| HUGGING_FACE_HUB_TOKEN.text()).or_else(saved)?;
    let token = token.trim_start_matches('\u{feff}').trim();
    (!token.is_empty() && !is_on(HF_HUB_DISABLE_IMPLICIT_TOKEN)).then(|| token.to_owned())
}

pub fn is_offline() -> bool {
    is_on(HF_HUB_OFFLINE)
}

/// How long the hub may stay silent.
pub fn patience() -> Duration {
    let asked = HF_HUB_DOWNLOAD_TIMEOUT.text().and_then(|seconds| seconds.parse::<u32>().ok());
    Duration::from_secs(asked.unwrap_or(0).max(LEAST_PATIENCE_SECONDS).into())
}

fn home() -> Option<PathBuf> {
    let caches = || XDG_CACHE_HOME.path().or_else(|| Some(env::home_dir()?.join(".cache")));
    HF_HOME.path().or_else(|| Some(caches()?.join("huggingface")))
}

fn is_on(variable: Variable) -> bool {
    variable.text().is_some_and(|value| ["1", "ON", "YES", "TRUE"].contains(&value.to_uppercase().as_str()))
}
