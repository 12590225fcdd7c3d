//! What a worker and its parent say to each other, a line of JSON at a time.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::any_path;

pub(super) static IS_WORKER: AtomicBool = AtomicBool::new(false);

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub kind: String,
    pub job: Value,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Progress(usize, usize),
    /// A file that must not be left behind if the worker dies.
    Temporary(#[serde(with = "any_path")] PathBuf),
    /// The file that is being parsed, if any.
    Blame(#[serde(with = "any_path::optional")] Option<PathBuf>),
    /// The worker is about to end itself.
    GivingUp(Error),
    Done(Result<Value>),
}

impl Reply {
    /// Does nothing outside a worker.
    pub fn send(&self) {
        if IS_WORKER.load(Ordering::Relaxed) {
            // A library may have printed half a line. With the parent gone, the worker ends anyway.
            let line = format!("\n{}\n", serde_json::to_string(self).unwrap_or_default());
            drop(io::stdout().write_all(line.as_bytes()));
        }
    }
}

/// If the worker dies during `work`, the error names `file` and not the job's own.
pub fn blaming<T>(file: &Path, work: impl FnOnce() -> T) -> T {
    Reply::Blame(Some(file.to_owned())).send();
    let result = work();
    Reply::Blame(None).send();
    result
}

pub(super) fn garbled(error: serde_json::Error) -> Error {
    Error::new(format!("cannot pass the job to or from a worker: {error}"), "report this as a bug in rigline")
}
