//! `rigline model`.

mod bench;
mod list;
mod progress;
mod pull;
mod verify;

use rigline_base::error::Result;
use rigline_hub::Pins;

use super::Outcome;

/// List, download, verify and time motion models
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::Args),
    Pull(pull::Args),
    Verify(verify::Args),
    Bench(bench::Args),
}

pub fn run(args: Args) -> Result<Outcome> {
    match args.command {
        Command::List(args) => list::run(args),
        Command::Pull(args) => pull::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Bench(args) => bench::run(args),
    }
}

#[derive(clap::Args)]
struct PinArgs {
    /// Accept files of another revision, whose checksums are not those that rigline knows
    #[arg(long)]
    unpinned: bool,
}

impl PinArgs {
    fn pins(&self) -> Pins {
        if self.unpinned { Pins::Warn } else { Pins::Enforce }
    }
}
