//! Reads and writes BVH.

use rigline_scene::{Error, Exported, Imported, Result, Scene, Space};

/// `space` is the unit and axes that the file cannot state.
pub fn read(_bytes: &[u8], _space: Space) -> Result<Imported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}

/// The part of a scene that BVH can hold, and what is lost. An export is proved against this.
pub fn holdable(_scene: &Scene) -> Result<Imported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}

/// `scene` comes from [`holdable`].
pub fn write(_scene: &Scene, _space: Space) -> Result<Exported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}
