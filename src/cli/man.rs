//! `rigline man`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::CommandFactory;
use rigline_base::error::{Error, Result};

use super::{Cli, Outcome, print};

/// Write a man page for rigline and for each of its commands
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rigline man ~/.local/share/man/man1")]
pub struct Args {
    /// The folder to write to
    dir: PathBuf,
}

pub fn run(Args { dir }: Args) -> Result<Outcome> {
    let write = |dir: &Path| fs::create_dir_all(dir).and_then(|()| clap_mangen::generate_to(Cli::command(), dir));
    write(&dir).map_err(|error| Error::io("write to it", &dir, &error))?;
    print::line(format_args!("wrote the man pages to {}", dir.display()));
    Ok(Outcome::AllWell)
}
