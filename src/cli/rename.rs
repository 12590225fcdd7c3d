//! `rigline rename`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use rigline_anim::anatomy::Convention;
use rigline_base::error::Result;
use serde::Serialize;

use super::{
    Outcome, print,
    reading::Reading,
    writing::{self, Writing},
};
use crate::{
    retarget::{Renaming, RenamingReport},
    worker::Worker,
};

/// Rename a rig's joints to a known convention, with its skins and clips intact
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rigline rename hero.fbx unreal -o hero_unreal.fbx")]
pub struct Args {
    /// An asset with a humanoid skeleton
    rig: PathBuf,
    /// The convention whose names it gets
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(Convention::all().iter().map(|known| known.name)))]
    convention: String,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    writing: Writing,
}

#[derive(Serialize)]
struct Report<'a> {
    input: &'a str,
    output: &'a str,
    #[serde(flatten)]
    renaming: RenamingReport,
}

pub fn run(args: Args) -> Result<Outcome> {
    let output = args.writing.to_file(&args.rig, &args.output)?;
    let (load, convention) = (args.reading.options(&args.rig), args.convention.to_lowercase());
    let job = Renaming { input: args.rig, output, load, convention };
    let report = Worker::default().run(&job)?;
    print::warnings(&job.input, &report.export.warnings);
    if args.json {
        let (input, output) = (&job.input.to_string_lossy(), &args.output.to_string_lossy());
        print::json(&Report { input, output, renaming: report })?;
    } else {
        print::table(["old", "new"], report.renamed.iter().map(|joint| [joint.old.clone(), joint.new.clone()]));
        print::line(format_args!("{} renamed", print::count(report.renamed.len(), "joint")));
        writing::print_files(&report.export);
    }
    Ok(Outcome::AllWell)
}
