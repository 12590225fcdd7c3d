//! `rigline man`.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::{
    Man,
    roff::{Roff, bold, roman},
};
use rigline_base::{
    environment,
    error::{Error, Result},
};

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
        if page.get_filename() == "rigline.1" {
            text.extend(environment_section().into_bytes());
        }
        Document::ManPage.write(&file, &text, overwrite)?;
    }
    print::line(format_args!("wrote the man pages to {}", dir.display()));
    Ok(Outcome::AllWell)
}

fn environment_section() -> String {
    let mut section = Roff::new();
    section.control("SH", ["ENVIRONMENT"]);
    for (topic, variables) in environment::by_topic() {
        section.control("SS", [topic]);
        for variable in variables {
            section.control("TP", []).text([bold(variable.name)]).text([roman(variable.meaning.replace('`', ""))]);
        }
    }
    section.render()
}

fn pages_of(command: &clap::Command) -> Vec<Man> {
    let below = command.get_subcommands().filter(|command| !command.is_hide_set()).flat_map(pages_of);
    below.chain([Man::new(command.clone())]).collect()
}
