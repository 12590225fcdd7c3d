//! `rigline init`.

use std::path::{Path, PathBuf};

use rigline_base::error::Result;

use super::{Outcome, print};
use crate::pipeline::{self, init, locomotion};

/// Start a project: write a pipeline.yaml for the assets in a folder
#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Add the sample rigs, and a pipeline that animates them
    #[arg(long)]
    demo: bool,
    /// Also write the prompts and the job for a standard set of clips
    #[arg(long, conflicts_with_all = ["demo", "schema"], ignore_case = true)]
    set: Option<Set>,
    /// Print the JSON Schema of pipeline.yaml, and write nothing
    #[arg(long, conflicts_with = "demo")]
    schema: bool,
    /// Replace a pipeline.yaml or a sample rig that is there already
    #[arg(long, conflicts_with = "schema")]
    overwrite: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Set {
    /// Idle, walks, run, strafes, turns and jump, for each asset that stands on feet
    Locomotion,
}

pub fn run(args: Args) -> Result<Outcome> {
    if args.schema {
        print::json(&pipeline::schema())?;
    } else if let Some(Set::Locomotion) = args.set {
        let (is_new, sheet) = (init::with_locomotion(&args.dir, args.overwrite)?, args.dir.join(locomotion::SHEET));
        if is_new {
            print::line(format_args!("wrote pipeline.yaml and {}; `rigline run` comes next", sheet.display()));
        } else {
            print::line(format_args!("wrote {}; add this to the `jobs` of pipeline.yaml:", sheet.display()));
            print::verbatim(locomotion::JOB);
        }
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
