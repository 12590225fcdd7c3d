//! The command line. Each command has a file with its `Args` and a `run` that calls the library and prints.

mod approve;
mod check;
mod completions;
mod convert;
mod device;
mod diff;
mod edit;
mod eval;
mod export;
mod farm;
mod find;
mod fix;
mod gc;
mod generate;
mod init;
mod inspect;
mod man;
mod model;
mod preview;
mod print;
mod project;
mod queue;
mod reading;
mod reject;
mod rename;
mod report;
mod retarget;
mod review;
mod run;
mod showing;
mod status;
mod summary;
mod train;
mod warnings;
mod worker;
mod writing;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use rigline_base::error::{Error, Kind, Result};
use rigline_scene::Limit;

const EPILOGUE: &str = "\
To try it: rigline init demo --demo && cd demo && rigline run && rigline review

The exit code is 0 when all is well, 1 when an asset or a check failed or a required approval is missing, and 2 for \
bad usage or configuration.";

#[derive(Parser)]
#[command(name = "rigline", version, about, after_help = EPILOGUE, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// List every warning, and not one for each cause
    #[arg(short, long, global = true, display_order = 900)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Review(review::Args),
    Init(init::Args),
    Status(status::Args),
    Approve(approve::Args),
    Reject(reject::Args),
    Export(export::Args),
    Report(report::Args),
    Queue(queue::Args),
    Gc(gc::Args),
    Farm(farm::Args),
    Convert(convert::Args),
    Diff(diff::Args),
    Inspect(inspect::Args),
    Find(find::Args),
    Preview(preview::Args),
    Generate(generate::Args),
    Check(check::Args),
    Fix(fix::Args),
    Edit(edit::Args),
    Retarget(retarget::Args),
    Rename(rename::Args),
    Train(train::Args),
    Eval(eval::Args),
    Model(model::Args),
    Completions(completions::Args),
    Man(man::Args),
    #[command(name = crate::worker::SUBCOMMAND, hide = true)]
    Worker,
    #[command(name = rigline_nn::device::companion::SUBCOMMAND, hide = true)]
    Gpus,
}

impl Command {
    fn run(self) -> Result<Outcome> {
        Limit::verify_variables().map_err(|error| Error::usage(error.cause, error.remedy))?;
        match self {
            Self::Run(args) => run::run(args),
            Self::Review(args) => review::run(args),
            Self::Init(args) => init::run(args),
            Self::Status(args) => status::run(args),
            Self::Approve(args) => approve::run(args),
            Self::Reject(args) => reject::run(args),
            Self::Export(args) => export::run(args),
            Self::Report(args) => report::run(args),
            Self::Queue(args) => queue::run(args),
            Self::Gc(args) => gc::run(args),
            Self::Farm(args) => farm::run(args),
            Self::Convert(args) => convert::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Find(args) => find::run(args),
            Self::Preview(args) => preview::run(args),
            Self::Generate(args) => generate::run(args),
            Self::Check(args) => check::run(args),
            Self::Fix(args) => fix::run(args),
            Self::Edit(args) => edit::run(args),
            Self::Retarget(args) => retarget::run(args),
            Self::Rename(args) => rename::run(args),
            Self::Train(args) => train::run(args),
            Self::Eval(args) => eval::run(args),
            Self::Model(args) => model::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
            Self::Worker => worker::run(),
            Self::Gpus => Ok(device::list_gpus()),
        }
    }
}

/// How a command ended, when it has printed its own errors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    AllWell,
    /// An asset or a check failed.
    Failed,
}

impl Outcome {
    fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::AllWell }
    }
}

/// Runs the command on the process's command line. Exit codes: 0 all well, 1 an asset failed, 2 bad usage.
pub fn main() -> ExitCode {
    let Cli { command, verbose } = Cli::parse();
    print::set_verbose(verbose);
    let outcome = command.run();
    print::flush_warnings();
    match outcome.and_then(|outcome| print::finish().map(|()| outcome)) {
        Ok(Outcome::AllWell) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            let error = writing::with_flags(error);
            print::error(&error);
            ExitCode::from(if matches!(error.kind, Kind::Usage | Kind::Protected) { 2 } else { 1 })
        }
    }
}
