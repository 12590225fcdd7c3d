//! Writes assets, with the changes that game engines ask for.
//!
//! Every command that writes an asset calls [`export()`] with an [`Output`]. A new option is a field of
//! [`ExportOptions`], which makes it a flag of those commands and a key of `pipeline.yaml`, and the code that honours it.

mod clips;
mod edits;
mod engine;
mod events;
mod job;
mod meshes;
mod names;
mod options;
mod output;
mod private;
mod tree;

pub use clips::Rename;
pub use edits::Cost;
pub use engine::Engine;
pub use job::{Conversion, OutputPaths};
pub use names::{export_names, file_name_part};
pub use options::{ExportOptions, not_negative};
pub use output::{ExportReport, Output, Written, export};
pub use tree::{TreeEntry, plan_tree, split_clashes};
