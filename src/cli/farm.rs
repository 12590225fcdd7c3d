//! `rigline farm`.

use std::{env, ffi::OsString, num::NonZeroUsize, path::PathBuf};

use rigline_base::error::Result;
use serde_json::json;

use super::{Outcome, print, project::ProjectArgs};
use crate::pipeline::farm::{self, LOGS, Slurm};

/// Run the project on a render farm
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    farm: Farm,
    /// How many tasks to split the assets among
    #[arg(long, value_name = "N", default_value = "4", global = true)]
    shards: NonZeroUsize,
    #[command(flatten)]
    project: ProjectArgs,
}

#[derive(clap::Subcommand)]
enum Farm {
    /// Submit a Slurm job array, and a job that gathers its results
    Slurm {
        /// Print the two scripts, and submit nothing
        #[arg(long)]
        dry_run: bool,
        /// The program on the nodes [default: this one]
        #[arg(long, value_name = "FILE")]
        rigline: Option<PathBuf>,
        /// An option for the gather step's sbatch alone, as in --gather=--partition=cpu; may be repeated
        #[arg(long, value_name = "SBATCH_OPTION", allow_hyphen_values = true)]
        gather: Vec<OsString>,
        /// Options for sbatch, such as --partition=render. Those for an array or GPUs go to the shards alone
        #[arg(last = true, value_name = "SBATCH_OPTION")]
        options: Vec<OsString>,
    },
    /// Print an Open Job Description template, as for AWS Deadline Cloud. Save it in the project's folder as template.json
    Openjd,
}

pub fn run(args: Args) -> Result<Outcome> {
    // A fault in the configuration should not wait its turn on the farm.
    let project = args.project.open()?;
    project.check_prompts()?.iter().for_each(print::warning);
    let Farm::Slurm { dry_run, rigline, gather, options } = args.farm else {
        return print::json(&farm::openjd(args.shards)).map(|()| Outcome::AllWell);
    };
    let rigline = rigline.or_else(|| env::current_exe().ok()).unwrap_or_else(|| "rigline".into());
    let slurm =
        Slurm { project: &project, rigline: &rigline, shards: args.shards, options: &options, gather_options: &gather };
    let [array, gather] = if dry_run { slurm.scripts() } else { slurm.submit() }?;
    if args.project.json {
        print::json(&json!({ "array": array, "gather": gather }))?;
    } else if dry_run {
        format!("{array}\n{gather}").lines().for_each(print::line);
    } else {
        let log = project.path(LOGS).join(format!("{gather}.log"));
        print::line(format_args!(
            "submitted array {array} and gather step {gather}, which reports in {}",
            log.display()
        ));
    }
    Ok(Outcome::AllWell)
}
