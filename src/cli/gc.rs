//! `rigline gc`.

use indicatif::DecimalBytes;
use rigline_base::error::Result;

use super::{Outcome, print, project::ProjectArgs};
use crate::pipeline;

/// Remove the takes that nothing needs. Decisions and exports stay
#[derive(clap::Args)]
pub struct Args {
    /// Count them, and remove nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (project, _) = args.project.survey()?;
    let collected = pipeline::gc(&project, args.dry_run)?;
    if args.project.json {
        print::json(&collected)?;
    } else {
        let verb = if args.dry_run { "would remove" } else { "removed" };
        let (takes, files) = (print::count(collected.takes, "take"), print::count(collected.files, "file"));
        print::line(format_args!("{verb} {takes}: {files}, {}", DecimalBytes(collected.bytes)));
    }
    Ok(Outcome::AllWell)
}
