//! Where rigline keeps what it can make again.

use std::{env, path::PathBuf};

use crate::environment::{LOCALAPPDATA, RIGLINE_CACHE, XDG_CACHE_HOME};

pub fn user_cache() -> Option<PathBuf> {
    let usual = || match env::consts::OS {
        "windows" => LOCALAPPDATA.path(),
        "macos" => Some(env::home_dir()?.join("Library/Caches")),
        _ => XDG_CACHE_HOME.path().or_else(|| Some(env::home_dir()?.join(".cache"))),
    };
    RIGLINE_CACHE.path().or_else(|| Some(usual()?.join("rigline")))
}
