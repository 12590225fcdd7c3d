//! `rigline report`.

use std::path::PathBuf;

use rigline_base::error::{Error, Result};
use serde::Serialize;

use super::{Outcome, print, project::ProjectArgs};
use crate::{guard::Document, pipeline::Page};

/// Write one HTML page that plays every take, with its findings and its decision
#[derive(clap::Args)]
pub struct Args {
    /// An asset's path, or a pattern [default: all]
    asset: Option<String>,
    /// The page [default: report.html in the project's folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the page even if rigline did not write it
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    project: ProjectArgs,
}

#[derive(Serialize)]
struct Json {
    file: String,
    takes: usize,
    errors: Vec<print::Failure>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (project, plan) = args.project.scanned()?;
    let file = args.output.clone().unwrap_or_else(|| project.path("report.html"));
    if !file.extension().is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm")) {
        return Err(Error::usage("the report is a web page", "end its name with .html").in_file(&file));
    }
    Document::WebReport.check(&file, args.overwrite)?;
    let assets = plan.select_assets_or_all(args.asset.as_deref())?;
    let mut errors: Vec<_> = plan.errors.iter().chain(assets.iter().flat_map(|asset| asset.errors())).collect();
    let bar = print::progress("drawing", 0);
    let page = Page::of(&project, &assets, &errors, |done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    });
    drop(bar);
    errors.extend(&page.errors);
    errors.iter().for_each(|error| print::error(error));
    Document::WebReport.write(&file, page.html()?.as_bytes(), args.overwrite)?;
    let (file, takes) = (file.display().to_string(), page.takes());
    if args.project.json {
        print::json(&Json { file, takes, errors: errors.iter().map(|error| (*error).into()).collect() })?;
    } else {
        print::line(format_args!("wrote {file}, with {}", print::count(takes, "take")));
    }
    Ok(Outcome::failed_if(!errors.is_empty()))
}
