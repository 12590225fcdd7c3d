//! The Hugging Face client's variables, read as it reads them.

use std::{env, fs, path::PathBuf, time::Duration};

use rigline_base::error::{Error, Result};

const LEAST_PATIENCE_SECONDS: u32 = 60;

pub fn cache() -> Result<PathBuf> {
    let folder = path("HF_HUB_CACHE").or_else(|| path("HUGGINGFACE_HUB_CACHE")).or_else(|| Some(home()?.join("hub")));
    folder.ok_or_else(|| Error::usage("there is no home folder to keep models in", "set HF_HOME"))
}

pub fn endpoint() -> String {
    text("HF_ENDPOINT").as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/').to_owned()
}

pub fn token() -> Option<String> {
    let saved = || fs::read_to_string(path("HF_TOKEN_PATH").or_else(|| Some(home()?.join("token")))?).ok();
    let token = text("HF_TOKEN").or_else(|| text("HUGGING_FACE_HUB_TOKEN")).or_else(saved)?;
    let token = token.trim_start_matches('\u{feff}').trim();
    (!token.is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")).then(|| token.to_owned())
}

pub fn is_offline() -> bool {
    is_on("HF_HUB_OFFLINE")
}

/// How long the hub may stay silent.
pub fn patience() -> Duration {
    let asked = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u32>().ok());
    Duration::from_secs(asked.unwrap_or(0).max(LEAST_PATIENCE_SECONDS).into())
}

fn home() -> Option<PathBuf> {
    let caches = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")))
}

fn is_on(name: &str) -> bool {
    text(name).is_some_and(|value| ["1", "ON", "YES", "TRUE"].contains(&value.to_uppercase().as_str()))
}

fn text(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A leading `~` is the home folder: CI files set variables without a shell.
fn path(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    let at_home = path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
    Some(at_home.unwrap_or(path))
}
