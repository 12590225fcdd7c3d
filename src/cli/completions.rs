//! `rigline completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use rigline_base::error::Result;

use super::{Cli, Outcome, print};

/// Print the script that completes rigline's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rigline completions bash > ~/.local/share/bash-completion/completions/rigline")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "rigline", &mut script);
    print::verbatim(&String::from_utf8_lossy(&script));
    Ok(Outcome::AllWell)
}
