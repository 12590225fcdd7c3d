//! Retargeting and renaming from file to file, as jobs for a worker.

mod job;
mod rename;
mod rest_files;
mod source;

pub use job::{Moved, Retargeting, RetargetingReport, Source};
pub use rename::{Renaming, RenamingReport};
pub use rest_files::{RestFiles, rest_candidates};
pub use source::{RetargetOptions, SourceScene};
