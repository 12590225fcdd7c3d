//! Generation from file to file, and the clips that a model is trained on.

mod job;
mod key_poses;
mod library;

pub use job::{DEFAULT_NAME, Generation, GenerationReport};
pub use key_poses::key_poses;
pub use library::Library;
