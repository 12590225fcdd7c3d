//! `rigline review`.

use std::path::PathBuf;

use rigline_base::error::{Error, Result};

use super::{Outcome, showing::Showing};
use crate::{
    render::{Palette, Screen},
    review,
};

/// Watch, compare and approve takes in the terminal, and ask for more. `?` lists the keys
#[derive(clap::Args)]
pub struct Args {
    /// A project, or any folder of assets
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Draw with ASCII alone [default: if the locale is not UTF-8]
    #[arg(long)]
    ascii: bool,
    #[command(flatten)]
    showing: Showing,
}

pub fn run(args: Args) -> Result<Outcome> {
    if !Screen::is_available() {
        let remedy = "in a script, use `rigline status`, `approve`, `reject` and `export`; over SSH, pass -t";
        return Err(Error::usage("`review` needs an interactive terminal", remedy));
    }
    review::run(&args.folder, Palette::detect(args.ascii), args.showing.graphics()?).map(|()| Outcome::AllWell)
}
