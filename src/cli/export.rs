//! `rigline export`.

use std::num::NonZeroUsize;

use super::{
    Outcome, print,
    project::{self, ProjectArgs},
    summary::Summary,
};
use crate::{
    error::Result,
    pipeline::{Approval, Goal, State},
};

/// Export what is approved, and make no takes. It needs no model for what a person has approved
#[derive(clap::Args)]
pub struct Args {
    /// How many assets to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (project, mut summary) = (args.project.open_reviewed()?, Summary::default());
    let plan = project::work(&project, &project::options(Goal::Export, args.jobs), |due| summary.count(due))?;
    let report = plan.report(&project, false);
    summary.print(&project, &plan, &report, args.project.json)?;
    let is_held_up = plan.slots().any(|(_, slot)| slot.approval == Approval::Automatic && slot.state == State::Queued);
    if is_held_up {
        print::warning("assets whose takes are approved automatically wait until `rigline run` has made them");
    }
    Ok(Outcome::failed_if(report.has_failed() || is_held_up))
}
