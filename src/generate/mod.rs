//! Generation from file to file, and the clips that a model is trained on.

mod job;
mod library;

pub use job::{Generation, GenerationReport};
pub use library::Library;
