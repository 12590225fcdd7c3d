//! `rigline model list`.

use rigline_base::error::Result;
use rigline_hub as hub;
use rigline_models::{source as models, starter};
use serde::Serialize;

use crate::cli::{Outcome, print};

/// Show the models that rigline knows, and which are on this machine
#[derive(clap::Args)]
pub struct Args {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    about: &'static str,
    licence: String,
    present: bool,
    folder: Option<String>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (about, licence) = ("the default, built in", starter::Config::embedded()?.licence);
    let mut entries = vec![Entry { name: models::EMBEDDED, about, licence, present: true, folder: None }];
    entries.extend(hub::RELEASES.iter().map(|release| {
        let folder = hub::locate(release.name).ok().map(|folder| folder.display().to_string());
        let (name, about, licence) = (release.name, release.about, release.licence.to_owned());
        Entry { name, about, licence, present: folder.is_some(), folder }
    }));
    if args.json {
        print::json(&serde_json::json!({ "models": entries }))?;
    } else {
        let row = |entry: Entry| {
            let state = if entry.present { "here" } else { "not pulled" };
            [entry.name.to_owned(), state.to_owned(), entry.licence, entry.about.to_owned()]
        };
        print::table(["model", "state", "licence", "about"], entries.into_iter().map(row));
    }
    Ok(Outcome::AllWell)
}
