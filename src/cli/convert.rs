//! `rigline convert`.

use std::{
    collections::HashMap,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use rigline_base::error::{Error, Result};
use rigline_scene::Format;
use serde::Serialize;

use super::{Outcome, numbers, print, reading::Reading};
use crate::{
    asset::{DEFAULT_TOLERANCE, FileType, SpaceChoice, Unit, Up, Warning},
    export::{Conversion, Converted, Cost, Edits, Rename, Settings, Written, plan_tree},
    worker::{self, Worker},
};

/// Convert a file or a tree among FBX, glTF, USD and BVH, and prove each export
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
    /// How far an export may be off, as a share of the asset's size
    #[arg(long, value_name = "SHARE", default_value_t = DEFAULT_TOLERANCE, value_parser = numbers::not_negative)]
    tolerance: f64,
    /// Skip the proof, and the search for gross faults in the clips
    #[arg(long, conflicts_with = "tolerance")]
    no_verify: bool,
    /// In a tree or with --split-clips, also replace files that rigline did not write
    #[arg(long)]
    overwrite: bool,
    /// How many assets to convert at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For engines")]
struct EngineArgs {
    /// The unit to write: mm, cm, dm, m, in, ft or a length in metres
    #[arg(long, value_name = "UNIT")]
    to_unit: Option<Unit>,
    /// The up axis to write
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    to_up: Option<Up>,
    /// Keep only the clips with this name, or this pattern with * and ?; may be repeated
    #[arg(long, value_name = "NAME")]
    clip: Vec<String>,
    /// Rename a clip; may be repeated
    #[arg(long, value_name = "OLD=NEW")]
    rename_clip: Vec<Rename>,
    /// Write one file for each clip, as NAME@CLIP
    #[arg(long)]
    split_clips: bool,
    /// Leave out meshes, materials and textures
    #[arg(long)]
    animation_only: bool,
    /// Key every clip again at this frame rate
    #[arg(long, value_name = "RATE", value_parser = numbers::frame_rate)]
    fps: Option<f64>,
    /// Drop keys while no joint or vertex moves by more than this many millimetres
    #[arg(long, value_name = "MM", value_parser = numbers::not_negative)]
    reduce_keys: Option<f64>,
    /// Keep only the strongest N joints of each vertex
    #[arg(long, value_name = "N")]
    max_influences: Option<NonZeroUsize>,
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
    converted: Converted,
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
    let output = match (args.to, FileType::of_path(&args.output)) {
        (Some(to), None) => args.output.join(args.input.file_name().unwrap_or_default()).with_extension(to.extension()),
        (Some(to), Some(named)) if to != named => {
            return Err(
                Error::usage("--to and the extension name different formats", "drop --to").in_file(&args.output)
            );
        }
        _ => args.output.clone(),
    };
    let settings = args.settings(FileType::of_output(&output)?)?;
    let job = Conversion { input: args.input.clone(), is_in_tree: output != args.output, output, settings };
    match Worker::default().run(&job) {
        Err(error) if error.is_usage() => return Err(error),
        result => report.add(&job.input, result, args.json),
    }
    Ok(())
}

fn convert_tree(args: &Args, report: &mut Report) -> Result<()> {
    let no_format =
        || Error::usage("this is a folder", "name the format to write, as in --to glb").in_file(&args.input);
    let to = args.to.ok_or_else(no_format)?;
    let settings = args.settings(to)?;
    let plan = plan_tree(&args.input, &args.output, to)?;
    if plan.moves.is_empty() && plan.errors.is_empty() {
        return Err(Error::new("it holds no FBX, glTF, USD or BVH file", "check the path").in_file(&args.input));
    }
    for error in plan.errors {
        report.add(&error.file.clone().unwrap_or_default(), Err(error), args.json);
    }
    let job = |(input, output)| Conversion { input, output, is_in_tree: true, settings: settings.clone() };
    let jobs: Vec<Conversion> = plan.moves.into_iter().map(job).collect();
    let (bar, mut writers) = (print::progress("converting", jobs.len()), HashMap::new());
    let finish = |job: &Conversion, result: Result<Converted>| {
        let mut result = result.and_then(|converted| refuse_clash(converted, &job.input, &mut writers));
        if let Some(converted) = result.as_mut().ok().filter(|_| plan.renamed.contains(&job.input)) {
            let message = format!("its output would collide with another asset's, so it is `{}`", job.output.display());
            converted.warnings.push(Warning { message, count: 1, first: None });
        }
        report.add(&job.input, result, args.json);
    };
    worker::run_all(&jobs, args.jobs.unwrap_or_else(worker::default_count), || bar.inc(1), finish);
    drop(bar);
    print::flush_warnings();
    print::message(format_args!("{} converted, {} failed", print::count(report.converted, "asset"), report.failed));
    Ok(())
}

/// The names of clips' files and side files are known only once they are written. `writers` has those so far.
fn refuse_clash(converted: Converted, input: &Path, writers: &mut HashMap<String, PathBuf>) -> Result<Converted> {
    for file in converted.outputs.iter().flat_map(|written| written.side_files.iter().chain([&written.file])) {
        if let Some(other) = writers.insert(file.clone(), input.to_owned()).filter(|other| other != input) {
            let cause = format!("its output `{file}` collides with that of `{}`", other.display());
            return Err(Error::new(cause, "rename one of the two, and convert again").in_file(input));
        }
    }
    Ok(converted)
}

impl Args {
    fn settings(&self, to: FileType) -> Result<Settings> {
        let (engine, load) = (&self.engine, self.reading.options(&self.input));
        if to.format() == Format::Gltf
            && (engine.to_unit.is_some_and(|unit| unit.0 != 1.0) || engine.to_up == Some(Up::Z))
        {
            return Err(Error::usage("glTF is always in metres with Y up", "drop --to-unit and --to-up"));
        }
        let is_not_bvh = |file_type| file_type != FileType::Bvh;
        if load.bvh != SpaceChoice::default()
            && is_not_bvh(to)
            && FileType::of_path(&self.input).is_some_and(is_not_bvh)
        {
            return Err(Error::usage("--unit and --up describe BVH files only", "use --to-unit and --to-up"));
        }
        let edits = Edits {
            clips: engine.clip.clone(),
            renames: engine.rename_clip.clone(),
            max_influences: engine.max_influences,
            fps: engine.fps,
            reduce_keys_mm: engine.reduce_keys,
            animation_only: engine.animation_only,
        };
        Ok(Settings {
            load,
            edits,
            split_clips: engine.split_clips,
            space: SpaceChoice { unit: engine.to_unit, up: engine.to_up },
            tolerance: (!self.no_verify).then_some(self.tolerance),
            overwrite: self.overwrite,
        })
    }
}

impl Report {
    /// Prints the messages at once, and the result too unless it is to be JSON.
    fn add(&mut self, input: &Path, result: Result<Converted>, is_json: bool) {
        let error = result.as_ref().err().inspect(|error| print::error(error)).map(print::Failure::from);
        let converted = result.unwrap_or_default();
        print::warnings(input, &converted.warnings);
        if !is_json {
            converted.outputs.iter().for_each(print_output);
            converted.costs.iter().for_each(print_cost);
        }
        *if error.is_some() { &mut self.failed } else { &mut self.converted } += 1;
        self.assets.push(Entry { input: input.display().to_string(), converted, error });
    }
}

fn print_output(Written { file, proof, .. }: &Written) {
    match proof {
        Some(proof) => print::line(format_args!("wrote {file}, proved to {:.3} mm", proof.worst_mm())),
        None => print::line(format_args!("wrote {file}, not proved")),
    }
}

fn print_cost(Cost { option, mm, before, after }: &Cost) {
    let things = if option == "max-influences" { "influences" } else { "keys" };
    print::line(format_args!("  --{option} costs {mm:.3} mm: {before} {things} became {after}"));
}
