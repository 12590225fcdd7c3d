//! `rigline init`.

use std::path::{Path, PathBuf};

use rigline_base::error::Result;

use super::{Outcome, print};
use crate::pipeline::{self, init};

/// Write a pipeline.yaml fitted to the assets in a folder
#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Add the seven sample rigs, and a pipeline that animates them
    #[arg(long)]
    demo: bool,
    /// Print the JSON Schema of pipeline.yaml, and write nothing
    #[arg(long, conflicts_with = "demo")]
    schema: bool,
    /// Replace a pipeline.yaml or a sample rig that is there already
    #[arg(long, conflicts_with = "schema")]
    overwrite: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    if args.schema {
        print::json(&pipeline::schema())?;
    } else {
        let write = if args.demo { init::demo } else { init::fitted };
        let assets = print::count(write(&args.dir, args.overwrite)?, "asset");
        let (folder, place) =
            if args.dir == Path::new(".") { (Path::new(""), "") } else { (&*args.dir, " in that folder") };
        let file = folder.join("pipeline.yaml");
        print::line(format_args!("wrote {} for {assets}; `rigline run`{place} comes next", file.display()));
    }
    Ok(Outcome::AllWell)
}
