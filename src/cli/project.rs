//! The flags and arguments of every command that works on a project.

use std::{num::NonZeroUsize, path::PathBuf};

use rigline_base::error::Result;

use super::print;
use crate::{
    pipeline::{self, Asset, Due, Event, Goal, Options, Plan, Project, Slot},
    worker,
};

#[derive(clap::Args)]
pub struct ProjectArgs {
    /// The folder that holds pipeline.yaml
    #[arg(long, value_name = "DIR", default_value = ".", global = true)]
    project: PathBuf,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct Slots {
    /// An asset's path, or a pattern
    asset: String,
    /// A clip's name, or a pattern [default: all]
    pub clip: Option<String>,
}

impl ProjectArgs {
    pub fn open(&self) -> Result<Project> {
        Project::open(&self.project)
    }

    /// A folder that has been reviewed needs no pipeline.yaml.
    pub fn open_reviewed(&self) -> Result<Project> {
        if Project::is_reviewed(&self.project) { Project::open_or_bare(&self.project) } else { self.open() }
    }

    /// With every asset read, so that the state of each slot is known.
    pub fn scanned(&self) -> Result<(Project, Plan)> {
        let project = self.open_reviewed()?;
        let plan = work(&project, &Options { retries: false, ..options(Goal::Read, None) }, |_| {})?;
        Ok((project, plan))
    }

    /// As [`Self::scan`], for a command that is about to mend what the warnings would say.
    pub fn scanned_quietly(&self) -> Result<Project> {
        let project = self.open_reviewed()?;
        pipeline::work(&project, &Options { retries: false, ..options(Goal::Read, None) }, |_| {})?;
        Ok(project)
    }
}

impl Slots {
    pub fn of<'a>(&self, plan: &'a Plan) -> Result<Vec<(&'a Asset, &'a Slot)>> {
        plan.select(&self.asset, self.clip.as_deref())
    }
}

pub fn options(goal: Goal, jobs: Option<NonZeroUsize>) -> Options {
    Options { goal, workers: jobs.unwrap_or_else(worker::default_count), shard: None, retries: true }
}

/// With a progress bar. It prints the plan's warnings.
pub fn work(project: &Project, options: &Options, mut ended: impl FnMut(Due)) -> Result<Plan> {
    let bar = print::progress("working", 0);
    let plan = pipeline::work(project, options, |event| match event {
        Event::Planned(steps) => bar.set_length(bar.position() + steps as u64),
        Event::Ended(due) => {
            bar.set_message(print::clean(&due.asset.path));
            bar.inc(1);
            ended(due);
        }
    })?;
    plan.warnings.iter().for_each(print::warning);
    Ok(plan)
}
