//! Reads and writes glTF 2.0.

use rigline_scene::{Error, Exported, Imported, Resolver, Result, Scene};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Glb,
    Json,
}

pub fn read(_bytes: &[u8], _resolver: &dyn Resolver) -> Result<Imported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}

/// Side files are named after `stem`, the output's file name without its extension.
pub fn write(_scene: &Scene, _container: Container, _stem: &str) -> Result<Exported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}
