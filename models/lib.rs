//! The files of the embedded model. They are a crate of their own, so that a change of code does not compile them again.

pub static CONFIG: &[u8] = include_bytes!("starter/config.json");
pub static MOTION: &[u8] = include_bytes!("starter/motion.safetensors");
pub static TEXT: &[u8] = include_bytes!("starter/text.safetensors");
/// The recipe that made `MOTION`.
pub static RECIPE: &str = include_str!("starter/recipe.yaml");
