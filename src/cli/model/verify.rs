//! `rigline model verify`.

use std::path::Path;

use serde::Serialize;

use super::{STARTER, progress};
use crate::{
    cli::{Outcome, print},
    error::Result,
    unimate::{
        Model,
        hub::{self, Release},
    },
};

/// Check a model's files against their checksums, and that it loads. Nothing is downloaded
#[derive(clap::Args)]
pub struct Args {
    /// A name from `rigline model list`, or a model's folder [default: every model on this machine]
    model: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Verdict<'a> {
    name: &'a str,
    warnings: Vec<String>,
    error: Option<print::Failure>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let pulled = hub::RELEASES.iter().map(|release| release.name).filter(|name| hub::locate(name).is_ok());
    let names = args.model.as_deref().map_or_else(|| [STARTER].into_iter().chain(pulled).collect(), |name| vec![name]);
    let mut verdicts = Vec::new();
    for name in names {
        let mut warnings = Vec::new();
        let outcome = verify(name, &mut warnings);
        warnings.iter().for_each(|warning| print::warning(format_args!("{name}: {warning}")));
        match &outcome {
            Ok(()) if args.json => {}
            Ok(()) => print::line(format!("{name} is sound")),
            Err(error) => print::error(error),
        }
        verdicts.push(Verdict { name, warnings, error: outcome.as_ref().err().map(Into::into) });
    }
    if args.json {
        print::json(&serde_json::json!({ "models": verdicts }))?;
    }
    Ok(Outcome::failed_if(verdicts.iter().any(|verdict| verdict.error.is_some())))
}

fn verify(name: &str, warnings: &mut Vec<String>) -> Result<()> {
    let Ok(release) = Release::named(name) else {
        return Model::open((name != STARTER).then_some(Path::new(name)))?.verify();
    };
    for part in release.with_needs() {
        warnings.extend(hub::verify(part, &progress::show(part.name))?.warnings);
    }
    if release.makes_motion() {
        Model::open(Some(&hub::locate(name)?))?.verify()?;
    }
    Ok(())
}
