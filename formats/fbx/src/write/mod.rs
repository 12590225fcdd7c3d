use rigline_scene::{Error, Exported, Result, Scene, Space};

/// `space` is the unit and axes of the file to write.
pub fn write(_scene: &Scene, _space: Space) -> Result<Exported> {
    Err(Error::new("this format is not supported yet", "use another format"))
}
