//! Released models in the Hugging Face cache, which rigline shares with the Python client. Only [`pull`] downloads.
//!
//! `catalogue` says what each model is made of, `cache` knows the layout on disk, `client` speaks to the hub, and
//! `download` brings one file whole.

mod cache;
mod catalogue;
mod checksum;
mod client;
mod download;
mod environment;
mod pull;
mod verify;

use std::path::PathBuf;

pub use catalogue::{RELEASES, Release};
pub use pull::pull;
pub use verify::{Checked, Pins, verify};

use rigline_base::error::{Error, Result};

/// The folder of the release called `name`, such as `unimate` or `flan-t5-base`. It never downloads.
pub fn locate(name: &str) -> Result<PathBuf> {
    Ok(find(Release::named(name)?)?.folder)
}

fn find(release: &Release) -> Result<cache::Snapshot> {
    let repository = cache::Repository::of(release)?;
    repository.find(release).ok_or_else(|| {
        let cause = format!("the model {} is not in the cache {}", release.name, repository.cache().display());
        Error::usage(cause, format!("run `rigline model pull {}`", release.name))
    })
}

/// What a pull or a check is busy with.
pub enum Progress<'a> {
    /// Another process is downloading the same file.
    Waiting {
        file: &'a str,
    },
    /// The hub has asked for a pause.
    Limited {
        seconds: u64,
    },
    Downloading {
        file: &'a str,
        done: u64,
        bytes: u64,
    },
    Checking {
        file: &'a str,
        done: u64,
        bytes: u64,
    },
}
