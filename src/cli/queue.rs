//! `rigline queue`.

use clap::builder::RangedU64ValueParser;
use rigline_base::error::Result;
use rigline_models::{GenerateOptions, MOST_TAKES};
use serde::Serialize;
use serde_json::json;

use super::{
    Outcome, print,
    project::{ProjectArgs, Slots},
};
use crate::pipeline::{
    Action, Asset, Goal, Plan, Project, Slot, clip_name,
    queue::{self, ClipRequest},
};

/// List or change the work that waits for `rigline run`, even while it runs
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    project: ProjectArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Ask for a clip that pipeline.yaml does not have. A person must approve it
    Add {
        /// An asset's path, or a pattern
        asset: String,
        #[command(flatten)]
        options: Box<GenerateOptions>,
    },
    /// Ask for more takes of a prompt
    More {
        #[command(flatten)]
        slots: Slots,
        #[command(flatten)]
        count: Count,
    },
    /// Make no more takes of a clip. A clip from `queue add` is removed, unless its takes are partly made
    Cancel(Slots),
    /// Queue a cancelled or failed clip again
    Retry(Slots),
    /// Move a clip up or down the queue
    Priority {
        #[command(flatten)]
        slots: Slots,
        /// The new priority. The usual one is 0
        #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
        to: i32,
    },
}

#[derive(clap::Args)]
struct Count {
    /// How many takes
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::from(1..=MOST_TAKES as u64))]
    takes: usize,
}

#[derive(Serialize)]
struct Line<'a> {
    step: &'static str,
    asset: &'a str,
    clip: Option<&'a str>,
    seed: Option<u64>,
    priority: i32,
    running: bool,
    reason: &'static str,
}

pub fn run(args: Args) -> Result<Outcome> {
    if let Some(command) = &args.command {
        let (project, plan) = args.project.scanned()?;
        command.run(&project, &plan)?;
    }
    let project = args.project.open_reviewed()?;
    print_steps(&project, &Plan::of(&project)?, Goal::All, args.project.json)
}

impl Command {
    fn run(&self, project: &Project, plan: &Plan) -> Result<()> {
        let each = |slots: &Slots, change: &dyn Fn(&Asset, &Slot) -> Result<()>| {
            slots.of(plan)?.into_iter().try_for_each(|(asset, slot)| change(asset, slot))
        };
        match self {
            Self::Add { asset, options } => {
                let model = options.model.as_deref().map(|name| project.model_from_here(name)).transpose()?;
                let request = ClipRequest::of_prompt(GenerateOptions { model, ..(**options).clone() });
                let add = |asset| queue::enqueue(project, asset, &clip_name(options), request.clone());
                plan.select_assets(asset)?.into_iter().try_for_each(add)
            }
            Self::More { slots, count } => each(slots, &|asset, slot| queue::more(project, asset, slot, count.takes)),
            Self::Cancel(slots) => each(slots, &|asset, slot| queue::cancel(project, asset, slot)),
            Self::Retry(slots) => each(slots, &|asset, slot| queue::retry(project, asset, Some(slot))),
            Self::Priority { slots, to } => each(slots, &|asset, slot| queue::prioritise(project, asset, slot, *to)),
        }
    }
}

/// In the order in which they will be done. It fails for what they would leave wrong, such as an unreadable request.
pub fn print_steps(project: &Project, plan: &Plan, goal: Goal, is_json: bool) -> Result<Outcome> {
    let errors: Vec<_> = plan.errors.iter().chain(plan.assets.iter().flat_map(Asset::obstacles)).collect();
    errors.iter().for_each(|error| print::error(error));
    let outcome = Outcome::failed_if(!errors.is_empty());
    let (running, mut lines) = (queue::running(project), Vec::new());
    for due in plan.due(goal, true) {
        let (step, clip, seed) = match due.action {
            Action::Read => ("read", None, None),
            Action::Make(slot, job, _) => ("make", Some(slot.clip.as_str()), job.seed),
            Action::Export(..) => ("export", None, None),
        };
        let (priority, running) = (due.priority(), running.contains(&due.step().id));
        lines.push(Line { step, asset: &due.asset.path, clip, seed, priority, running, reason: due.reason });
    }
    if is_json {
        let errors: Vec<print::Failure> = errors.into_iter().map(Into::into).collect();
        return print::json(&json!({ "steps": lines, "errors": errors })).map(|()| outcome);
    }
    for Line { step, asset, clip, seed, running, reason, .. } in &lines {
        let clip = clip.map(|clip| format!(" `{clip}`")).unwrap_or_default();
        let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        print::line(format_args!("{step} {asset}{clip}{seed}: {}", if *running { "running" } else { *reason }));
    }
    match lines.len() {
        0 => print::line("nothing to do"),
        count => {
            print::line(format_args!("{} to do, and the takes and exports that follow", print::count(count, "step")))
        }
    }
    Ok(outcome)
}
