//! `rigline man`.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::Man;
use rigline_base::error::{Error, Result};

use super::{Cli, Outcome, print};
use crate::guard::Document;

/// Write a man page for rigline and for each of its commands
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rigline man ~/.local/share/man/man1")]
pub struct Args {
    /// The folder to write to
    dir: PathBuf,
    /// Also replace files that are not rigline's man pages
    #[arg(long)]
    overwrite: bool,
}

pub fn run(Args { dir, overwrite }: Args) -> Result<Outcome> {
    let mut rigline = Cli::command().disable_help_subcommand(true);
    rigline.build();
    let pages = pages_of(&rigline);
    pages.iter().try_for_each(|page| Document::ManPage.check(&dir.join(page.get_filename()), overwrite))?;
    for page in pages {
        let (file, mut text) = (dir.join(page.get_filename()), Vec::new());
        page.render(&mut text).map_err(|error| Error::io("write it", &file, &error))?;
        Document::ManPage.write(&file, &text, overwrite)?;
    }
    print::line(format_args!("wrote the man pages to {}", dir.display()));
    Ok(Outcome::AllWell)
}

fn pages_of(command: &clap::Command) -> Vec<Man> {
    let below = command.get_subcommands().filter(|command| !command.is_hide_set()).flat_map(pages_of);
    below.chain([Man::new(command.clone())]).collect()
}
