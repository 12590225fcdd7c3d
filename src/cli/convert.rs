//! `rigline convert`.

use std::{
    collections::HashMap,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use rigline_base::error::{Error, Result};
use serde::Serialize;

use super::{
    Outcome, print,
    reading::Reading,
    writing::{self, Writing},
};
use crate::{
    asset::{FileType, SpaceChoice, Warning},
    export::{Conversion, Engine, ExportReport, Output, TreeEntry, plan_tree, split_clashes},
    worker::{self, Worker},
};

/// Convert a file or a tree among FBX, glTF, USD and BVH, and verify each export
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rigline convert hero.fbx hero.glb\n  rigline convert assets out --to fbx")]
pub struct Args {
    /// An asset, or a folder of them
    input: PathBuf,
    /// The file to write, whose extension names the format, or the folder to write to
    output: PathBuf,
    /// The format to write in a folder
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<FileType>,
    /// How many assets to convert at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    writing: Writing,
}

#[derive(Default, Serialize)]
struct Report {
    converted: usize,
    failed: usize,
    assets: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    input: String,
    #[serde(flatten)]
    export: ExportReport,
    error: Option<print::Failure>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut report = Report::default();
    if args.input.is_dir() {
        convert_tree(&args, &mut report)?;
    } else {
        convert_file(&args, &mut report)?;
    }
    if args.json {
        print::json(&report)?;
    }
    Ok(Outcome::failed_if(report.failed > 0))
}

fn convert_file(args: &Args, report: &mut Report) -> Result<()> {
    let of_engine = args.writing.options.engine.filter(|_| args.output.extension().is_none()).map(Engine::file_type);
    let path = match (args.to.or(of_engine), FileType::of_path(&args.output)) {
        (Some(to), None) => args.output.join(args.input.file_name().unwrap_or_default()).with_extension(to.extension()),
        (Some(to), Some(named)) if to != named => {
            return Err(
                Error::usage("--to and the extension name different formats", "drop --to").in_file(&args.output)
            );
        }
        _ => args.output.clone(),
    };
    args.check(FileType::of_output(&path)?)?;
    let mut output = args.writing.to_file(&args.input, &path)?;
    output.claim.is_named = path == args.output;
    match Worker::default().run(&args.job(args.input.clone(), output)) {
        Err(error) if error.is_usage() => return Err(error),
        result => report.add(&args.input, result, args.json),
    }
    Ok(())
}

fn convert_tree(args: &Args, report: &mut Report) -> Result<()> {
    let to = args.writing.format_of_folder(args.to, &args.input)?;
    let workers = args.jobs.unwrap_or_else(worker::default_count);
    args.check(to)?;
    let mut plan = plan_tree(&args.input, &args.output, to)?;
    if plan.entries.is_empty() && plan.errors.is_empty() {
        return Err(Error::new("it holds no FBX, glTF, USD or BVH file", "check the path").in_file(&args.input));
    }
    let job = |TreeEntry { name, input, output }| args.job(input, args.writing.in_folder(&name, &output));
    let mut jobs: Vec<Conversion> = plan.entries.into_iter().map(job).collect();
    let mut clashes = split_clashes(&jobs, workers);
    jobs.retain(|job| clashes.remove(&job.input).map(|error| plan.errors.push(error)).is_none());
    for error in plan.errors {
        report.add(&error.file.clone().unwrap_or_default(), Err(error), args.json);
    }
    let (bar, mut writers) = (print::progress("converting", jobs.len()), HashMap::new());
    let finish = |Conversion { input, output, .. }: &Conversion, result: Result<ExportReport>| {
        let mut result = result.and_then(|export| refuse_shared_side_file(export, input, &mut writers));
        if let Some(export) = result.as_mut().ok().filter(|_| input.file_stem() != output.path.file_stem()) {
            let message =
                format!("its output would collide with another asset's, so it is `{}`", output.path.display());
            export.warnings.push(Warning { message, count: 1, first: None });
        }
        report.add(input, result, args.json);
    };
    worker::run_all(&jobs, workers, || bar.inc(1), finish);
    drop(bar);
    print::message(format_args!("{} converted, {} failed", print::count(report.converted, "asset"), report.failed));
    Ok(())
}

/// A side file makes way for one that is there, but two workers may find the same place free at once. `writers` has
/// the side files so far.
fn refuse_shared_side_file(
    export: ExportReport,
    input: &Path,
    writers: &mut HashMap<String, PathBuf>,
) -> Result<ExportReport> {
    for file in export.outputs.iter().flat_map(|written| &written.side_files) {
        if let Some(other) = writers.insert(file.clone(), input.to_owned()).filter(|other| other != input) {
            let cause = format!("its side file `{file}` collides with that of `{}`", other.display());
            return Err(Error::new(cause, "rename one of the two, and convert again").in_file(input));
        }
    }
    Ok(export)
}

impl Args {
    fn check(&self, to: FileType) -> Result<()> {
        let is_not_bvh = |file_type| file_type != FileType::Bvh;
        if self.reading.options(&self.input).bvh != SpaceChoice::default()
            && is_not_bvh(to)
            && FileType::of_path(&self.input).is_some_and(is_not_bvh)
        {
            return Err(Error::usage("--unit and --up describe BVH files only", "use --to-unit and --to-up"));
        }
        self.writing.options.check(to)
    }

    fn job(&self, input: PathBuf, output: Output) -> Conversion {
        let load = self.reading.options(&self.input);
        Conversion { input, output: output.with_bvh_space(load.bvh), load }
    }
}

impl Report {
    /// Prints the messages at once, and the result too unless it is to be JSON.
    fn add(&mut self, input: &Path, result: Result<ExportReport>, is_json: bool) {
        let result = result.map_err(writing::with_flags);
        let error = result.as_ref().err().inspect(|error| print::error(error)).map(print::Failure::from);
        let export = result.unwrap_or_default();
        print::warnings(input, &export.warnings);
        if !is_json {
            writing::print_files(&export);
        }
        *if error.is_some() { &mut self.failed } else { &mut self.converted } += 1;
        self.assets.push(Entry { input: input.display().to_string(), export, error });
    }
}
