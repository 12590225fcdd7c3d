//! `rigline run`.

use std::{
    num::NonZeroUsize,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use rigline_base::error::Result;

use super::{
    Outcome,
    device::DeviceArgs,
    print,
    project::{self, ProjectArgs},
    queue::print_steps,
    summary::Summary,
};
use crate::{
    guard::Document,
    pipeline::{Digest, Goal, Options, Plan, Project, Shard},
};

/// Between looks at the tree. A large one is looked at less often, so that watching costs a tenth of a core at most.
const WATCH_PAUSE: Duration = Duration::from_millis(500);

/// Make the clips that pipeline.yaml asks for, and export the approved ones. Finished work is not repeated
#[derive(clap::Args)]
pub struct Args {
    /// Say what would be done and why, and do nothing
    #[arg(long, conflicts_with_all = ["watch", "junit", "github", "write_baseline"])]
    dry_run: bool,
    /// Keep running, and follow changes to the tree, the configuration, the decisions and the queue
    #[arg(long, conflicts_with_all = ["shard", "write_baseline"])]
    watch: bool,
    /// Act as a gate: fail unless every clip is approved and the export folders hold only approved work. Takes that need a person's approval are not made
    #[arg(long)]
    require_approved: bool,
    /// Split the assets into N shards and work only on shard I, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Exit with 0 even if assets or checks fail. The run that gathers the shards reports them
    #[arg(long, requires = "shard")]
    no_fail: bool,
    /// Accept the current findings and failures, and list them in the file that `baseline` names
    #[arg(long, conflicts_with = "shard")]
    write_baseline: bool,
    /// Write a JUnit report too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print findings and failures as GitHub Actions annotations
    #[arg(long, conflicts_with = "json")]
    github: bool,
    /// Also replace files that were edited since rigline wrote them, or that it did not write
    #[arg(long, conflicts_with = "watch")]
    overwrite: bool,
    /// How many assets to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    if args.dry_run {
        return args.dry_run();
    }
    let (outcome, fingerprint) = args.run_once()?;
    if args.watch {
        args.watch(fingerprint);
    }
    Ok(if args.no_fail { Outcome::AllWell } else { outcome })
}

impl Args {
    fn options(&self) -> Options {
        let goal = if self.require_approved { Goal::Gate } else { Goal::All };
        Options { shard: self.shard, ..project::options(goal, self.jobs) }
    }

    fn open(&self) -> Result<Project> {
        Ok(self.project.open()?.on_device(self.device.device).overwriting(self.overwrite))
    }

    fn dry_run(&self) -> Result<Outcome> {
        let project = self.project.open()?;
        project.check_prompts()?.iter().for_each(print::warning);
        let plan = Plan::of_shard(&project, self.shard)?;
        plan.warnings.iter().for_each(print::warning);
        print_steps(&project, &plan, self.options().goal, self.project.json)
    }

    fn run_once(&self) -> Result<(Outcome, Digest)> {
        let (mut project, options, mut summary) = (self.open()?, self.options(), Summary::default());
        self.junit.iter().try_for_each(|file| Document::JunitReport.check(file, self.overwrite))?;
        project.device_names().inspect(|names| self.device.say(names));
        project.check_prompts()?.iter().for_each(print::warning);
        if self.write_baseline {
            project.baseline_file()?;
            let plan = project::work(&project, &options, |due| summary.count(due))?;
            project.write_baseline(&plan.faults(&project))?;
            // What the baseline now excuses is approved and exported below.
            project = self.open()?;
        }
        let plan = project::work(&project, &options, |due| summary.count(due))?;
        let report = plan.report(&project, self.require_approved);
        if self.github {
            report.github().iter().for_each(print::line);
        }
        summary.print(&project, &plan, &report, self.project.json)?;
        if let Some(file) = &self.junit {
            report.write_junit("run", file, self.overwrite)?;
        }
        Ok((Outcome::failed_if(report.has_failed()), if self.watch { plan.fingerprint() } else { Digest::default() }))
    }

    /// It plans again and again, as network shares tell nobody of their changes.
    fn watch(&self, fingerprint: Digest) -> ! {
        print::message("watching; Ctrl-C ends it");
        let (mut last, mut pause) = (Ok(fingerprint), WATCH_PAUSE);
        loop {
            thread::sleep(pause);
            let start = Instant::now();
            let now = self.project.open().and_then(|project| Ok(Plan::of(&project)?.fingerprint()));
            pause = WATCH_PAUSE.max(start.elapsed() * 10);
            if now != last {
                last = self.run_once().inspect_err(print::error).map_or(now, |(_, fingerprint)| Ok(fingerprint));
            }
        }
    }
}
