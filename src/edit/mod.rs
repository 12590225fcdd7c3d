//! `rigline edit` from file to file, and the cut sheets that it shares with the pipeline.

mod job;
mod sheet;

pub use job::{Editing, EditingReport, drop_unread_channels};
pub use sheet::{Cut, CutSheet};
