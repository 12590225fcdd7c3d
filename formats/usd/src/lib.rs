//! Reads and writes USD.

use rigline_scene::{Error, Exported, Imported, Resolver, Result, Scene, Space};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Usda,
    Usdc,
    Usdz,
}

/// `file_name` is the root layer's own, so that a reference back to it is seen as a cycle.
pub fn read(_bytes: &[u8], _file_name: &str, _resolver: &dyn Resolver) -> Result<Imported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}

/// `space` is the unit and axes of the file to write. Side files are named after `stem`.
pub fn write(_scene: &Scene, _encoding: Encoding, _space: Space, _stem: &str) -> Result<Exported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}
