//! `rigline run`.

use std::{num::NonZeroUsize, path::PathBuf};

use super::{Outcome, print};
use crate::{
    error::Result,
    pipeline::{self, Action, Event, Goal, Options, Project, Shard, State},
    worker,
};

/// Do what pipeline.yaml asks and is not done yet, then export what is approved
#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds pipeline.yaml
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Do only share I of N, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many assets to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let project = Project::open(&args.project)?;
    project.check_prompts()?.iter().for_each(print::warning);
    let workers = args.jobs.unwrap_or_else(worker::default_count);
    let options = Options { goal: Goal::All, workers, shard: args.shard, retries: true };
    let bar = print::progress("working", 0);
    let plan = pipeline::work(&project, &options, |event| match event {
        Event::Planned(steps) => bar.set_length(bar.position() + steps as u64),
        Event::Ended(due) => {
            bar.inc(1);
            if let Action::Export(export) = due.action {
                export.deliveries.iter().for_each(|delivery| print::line(format_args!("exported {}", delivery.path)));
            }
        }
    })?;
    drop(bar);
    plan.warnings.iter().for_each(print::warning);
    let errors: Vec<_> = plan.errors.iter().chain(plan.assets.iter().flat_map(|asset| asset.errors())).collect();
    errors.iter().for_each(|error| print::error(error));
    let approved = plan.slots().filter(|(_, slot)| slot.state == State::Approved).count();
    print::line(format_args!("{approved} of {} approved", print::count(plan.slots().count(), "clip")));
    Ok(Outcome::failed_if(!errors.is_empty()))
}
