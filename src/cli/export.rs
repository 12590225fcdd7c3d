//! `rigline export`.

use std::num::NonZeroUsize;

use rigline_base::error::Result;

use super::{
    Outcome, print,
    project::{self, ProjectArgs},
    summary::Summary,
};
use crate::pipeline::{Approval, Goal, State};

/// Export the approved clips without making any new takes
#[derive(clap::Args)]
pub struct Args {
    /// How many assets to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also replace files that were edited since rigline wrote them, or that it did not write
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (project, mut summary) = (args.project.open_reviewed()?.overwriting(args.overwrite), Summary::default());
    let plan = project::work(&project, &project::options(Goal::Export, args.jobs), |due| summary.count(due))?;
    let report = plan.report(&project, false);
    summary.print(&project, &plan, &report, args.project.json)?;
    let held_up = plan.slots().find(|(_, slot)| slot.approval == Approval::Automatic && slot.state == State::Queued);
    if let Some((asset, slot)) = held_up {
        print::warning(format_args!(
            "assets with automatic takes still to make keep their last export until `rigline run`, as {} does for `{}`",
            asset.path, slot.clip
        ));
    }
    Ok(Outcome::failed_if(report.has_failed() || held_up.is_some()))
}
