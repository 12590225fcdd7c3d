//! `rigline gc`.

use indicatif::DecimalBytes;
use rigline_base::error::Result;

use super::{Outcome, print, project::ProjectArgs};
use crate::pipeline::{self, GcOptions};

/// Free disk space by removing the takes that the project no longer needs
#[derive(clap::Args)]
pub struct Args {
    /// Also remove left-over exports, such as those of deleted and renamed assets
    #[arg(long)]
    exports: bool,
    /// Say what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let project = if args.exports { args.project.scanned_quietly()? } else { args.project.scanned()?.0 };
    let collected = pipeline::gc(&project, GcOptions { is_dry_run: args.dry_run, exports: args.exports })?;
    collected.kept.iter().for_each(print::warning);
    if args.project.json {
        print::json(&collected)?;
    } else {
        let verb = if args.dry_run { "would remove" } else { "removed" };
        collected.exports.iter().for_each(|file| print::line(format_args!("{verb} {}", project.path(file).display())));
        let (takes, files) = (print::count(collected.takes, "take"), print::count(collected.files, "file"));
        print::line(format_args!("{verb} {takes}: {files}, {}", DecimalBytes(collected.bytes)));
    }
    Ok(Outcome::AllWell)
}
