//! Runs whole jobs in other processes of this binary, as a parser can abort, hang or eat all memory.
//!
//! A worker that dies fails its job and is replaced. To add a kind of job, implement [`Job`] and list the type in
//! `cli/worker.rs`.
//!
//! | to run | use |
//! |---|---|
//! | one job, or several in turn | [`Worker::run`] |
//! | many at once | [`run_all`] |

pub mod any_path;
mod limits;
mod message;
mod pool;
mod process;
mod serve;

use std::path::{Path, PathBuf};

pub use limits::{allow_for, limited};
pub use message::blaming;
pub use pool::{default_count, run_all};
pub use process::Worker;
use serde::{Serialize, de::DeserializeOwned};
pub use serve::{Handler, serve};

use rigline_base::error::Result;

/// The hidden subcommand that makes this binary a worker.
pub const SUBCOMMAND: &str = "worker";

/// Work that is sent to a worker as JSON, so its numbers must be finite. Mark its paths with [`any_path`].
pub trait Job: Serialize + DeserializeOwned + Sync {
    /// Tells this type of job from the others.
    const KIND: &str;
    type Output: Serialize + DeserializeOwned + Send;

    /// The asset to blame if the worker dies.
    fn file(&self) -> &Path;

    /// The program that must run it, if this one cannot.
    fn program(&self) -> Option<PathBuf> {
        None
    }

    /// Whether memory matters more than time. Such a job gets a worker of its own, which gives freed memory back at once.
    fn is_large(&self) -> bool {
        false
    }

    /// Runs in the worker. It may call `progress` with the steps done and the steps in all.
    fn run(self, progress: &dyn Fn(usize, usize)) -> Result<Self::Output>;
}
