//! Reads and writes glTF 2.0.

#![allow(dead_code)]

mod array;
mod extensions;
mod glb;
mod json;
mod kept;
mod read;
mod uri;

pub use read::read;
use rigline_scene::{Error, Exported, Result, Scene};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Glb,
    Json,
}

/// Side files are named after `stem`, the output's file name without its extension.
pub fn write(_scene: &Scene, _container: Container, _stem: &str) -> Result<Exported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}
