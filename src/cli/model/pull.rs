//! `rigline model pull`.

use std::io::{self, IsTerminal};

use rigline_base::error::{Error, Result};
use rigline_hub::{self as hub, Release};
use rigline_models::source as models;

use super::{PinArgs, progress};
use crate::cli::{Outcome, print};

/// Download a released model, with its text encoder, into the Hugging Face cache
#[derive(clap::Args)]
pub struct Args {
    /// A name from `rigline model list`
    model: String,
    /// Accept a non-commercial licence without being asked
    #[arg(long, alias = "accept-license")]
    accept_licence: bool,
    #[command(flatten)]
    pins: PinArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    if args.model == models::EMBEDDED {
        return Err(Error::usage("the starter model is built in", "use it without a pull"));
    }
    let releases: Vec<_> = Release::named(&args.model)?.with_needs().collect();
    releases.iter().for_each(|release| show_licence(release));
    if releases.iter().any(|release| release.is_non_commercial) && !args.accept_licence {
        ask_for_consent(&args.model)?;
    }
    let mut pulled = Vec::new();
    for release in releases {
        let checked = hub::pull(release, args.pins.pins(), &progress::show(release.name))?;
        checked.warnings.iter().for_each(|warning| print::warning(format_args!("{}: {warning}", release.name)));
        let folder = checked.folder.display().to_string();
        if !args.json {
            print::line(format!("{} is in {folder}", release.name));
        }
        pulled.push(serde_json::json!({
            "name": release.name,
            "licence": release.licence,
            "folder": folder,
            "revision": checked.commit,
            "warnings": checked.warnings,
        }));
    }
    if args.json {
        print::json(&serde_json::json!({ "models": pulled }))?;
    }
    Ok(Outcome::AllWell)
}

fn show_licence(release: &Release) {
    let Release { name, megabytes, licence, repository, .. } = release;
    print::message(format!("{name} ({megabytes} MB) has the licence {licence}: https://huggingface.co/{repository}"));
    if release.is_non_commercial {
        print::message("  That is what its authors last stated, and it forbids commercial use. Check the page above.");
        print::message("  Every take and export made with it will name this licence.");
    }
}

fn ask_for_consent(model: &str) -> Result<()> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        let cause = format!("{model} is for non-commercial use only, and there is no terminal to ask on");
        return Err(Error::usage(cause, "pass --accept-licence if you accept that"));
    }
    print::message("Accept the licence and download? [y/N]");
    let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    let is_accepted = ["y", "yes"].contains(&answer.trim().to_lowercase().as_str());
    let refusal = || Error::new("the licence was not accepted, so nothing was downloaded", "use the starter model");
    is_accepted.then_some(()).ok_or_else(refusal)
}
