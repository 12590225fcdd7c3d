//! Reads and writes FBX.

use rigline_scene::{Error, Exported, Imported, Resolver, Result, Scene, Space};

pub fn read(_bytes: &[u8], _resolver: &dyn Resolver) -> Result<Imported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}

/// `space` is the unit and axes of the file to write.
pub fn write(_scene: &Scene, _space: Space) -> Result<Exported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}
