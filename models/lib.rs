//! The files of the embedded model. They are a crate of their own, so that a change of code does not compile them again.

pub static CONFIG: &[u8] = include_bytes!("starter/config.json");
pub static MOTION: &[u8] = include_bytes!("starter/motion.safetensors");
pub static TEXT: &[u8] = include_bytes!("starter/text.safetensors");
pub static VOCABULARY: &[u8] = include_bytes!("starter/vocabulary.json");
/// The recipe that made `MOTION`, and the lists of words that training uses.
pub static RECIPE: &str = include_str!("starter/recipe.yaml");
pub static WORDINGS: &str = include_str!("starter/wordings.txt");
pub static SUBJECTS: &str = include_str!("starter/subjects.txt");
pub static ACTIONS: &str = include_str!("starter/actions.txt");
