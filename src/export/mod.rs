//! Conversion of files and trees, with the changes that game engines ask for.

mod clips;
mod edits;
mod job;
mod meshes;
mod tree;

pub use clips::Rename;
pub use edits::{Cost, Edits, frame_rate};
pub use job::{Conversion, Converted, Settings, Written, file_name_part};
pub use tree::plan_tree;
