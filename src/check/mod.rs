//! Checks and repairs of files: the jobs [`Check`] and [`Fix`], and the [`Report`] and [`Baseline`] of many files.

mod baseline;
mod fix;
mod job;
mod report;

pub use baseline::Baseline;
pub use fix::{Fix, FixReport};
pub use job::{Check, Checked};
pub use report::{Located, Report};
