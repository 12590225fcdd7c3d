//! `rigline retarget`.

use std::{
    collections::HashSet,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use rigline_anim::{check::Finding, retarget::Method};
use rigline_base::error::{Error, Kind, Result};
use serde::Serialize;

use super::{
    Outcome, print,
    reading::Reading,
    writing::{self, Writing},
};
use crate::{
    asset::{self, FileType},
    export::{ExportOptions, ExportReport, Output, TreeEntry, plan_tree},
    retarget::{Moved, RetargetOptions, Retargeting, RetargetingReport, Source},
    worker::{self, Worker},
};

/// Retarget clips to another rig, whatever its joint names, proportions and format
#[derive(clap::Args)]
#[command(mut_arg(ExportOptions::CLIPS_FLAG, |flag| flag.long("write-clip")))]
#[command(after_help = "Examples:
  rigline retarget walk.bvh hero.fbx -o hero_walk.glb
  rigline retarget clips/ hero.fbx -o hero.glb
  rigline retarget clips/ characters/ -o out/ --to fbx")]
pub struct Args {
    /// The asset that has the clips, or a folder of such assets. Clips from a folder are named after their files
    source: PathBuf,
    /// The character to retarget them to, or a folder of characters
    target: PathBuf,
    /// The file to write: the whole target and the clips. For a folder of targets, the folder to write to
    #[arg(short, long, value_name = "PATH", required_unless_present = "write_map")]
    output: Option<PathBuf>,
    /// The format to write in a folder
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<FileType>,
    /// Move only the clips with this name or glob; may be repeated
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
    /// Rename the new clips; {clip} stands for each one's usual name
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// Pair the joints as this joint map says
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Save the guessed joint map to this file, so that you can correct it
    #[arg(long, value_name = "FILE", conflicts_with = "map")]
    write_map: Option<PathBuf>,
    /// Take the source's rest pose from this asset of the same skeleton, such as the pack's character
    #[arg(long, value_name = "FILE")]
    source_rest: Option<PathBuf>,
    /// Keep a calibration T-pose at the start of a clip
    #[arg(long)]
    keep_t_pose: bool,
    /// How many targets to work on at once [default: one for each core]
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
    targets: Vec<Target>,
    errors: Vec<print::Failure>,
}

#[derive(Serialize)]
struct Target {
    target: String,
    output: Option<String>,
    sources: Vec<SourceEntry>,
    findings: Vec<Finding>,
    #[serde(flatten)]
    export: ExportReport,
}

#[derive(Serialize)]
struct SourceEntry {
    source: String,
    #[serde(flatten)]
    moved: Moved,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.check()?;
    let mut report = Report::default();
    let targets = args.targets(&mut report)?;
    let sources = args.sources(&targets, &mut report)?;
    let job = |(target, output)| Retargeting {
        sources: sources.clone(),
        target,
        output,
        load_sources: args.reading.options(&args.source),
        load_target: args.reading.options(&args.target),
        options: RetargetOptions {
            forward: None,
            map: args.map.clone(),
            source_rest: args.source_rest.clone(),
            keep_t_pose: args.keep_t_pose,
        },
        clips: args.clips.clone(),
        name: args.name.clone(),
        write_map: args.write_map.clone(),
        overwrite_map: args.writing.overwrite,
    };
    let jobs: Vec<Retargeting> = targets.into_iter().map(job).collect();
    if let [job] = &jobs[..]
        && job.sources.len() == 1
    {
        let result = Worker::default().run(job);
        match result.as_ref().map_or_else(Some, |done| done.sources[0].as_ref().err()) {
            Some(error) if error.is_usage() => return Err(error.clone()),
            _ => report.add(job, result, args.json),
        }
    } else {
        let bar = print::progress("retargeting", jobs.len());
        let finish = |job: &Retargeting, result| report.add_or_retry(job.clone(), result, args.json);
        worker::run_all(&jobs, args.jobs.unwrap_or_else(worker::default_count), || bar.inc(1), finish);
    }
    if args.json {
        print::json(&report)?;
    }
    Ok(Outcome::failed_if(!report.errors.is_empty()))
}

impl Args {
    fn check(&self) -> Result<()> {
        if let Some(map) = &self.write_map {
            if self.source.is_dir() || self.target.is_dir() {
                return Err(Error::usage("--write-map pairs one source with one target", "name two files"));
            }
            if FileType::of_path(map).is_some() {
                return Err(Error::usage("this is an asset's name, and a map is YAML", "end it in .yaml").in_file(map));
            }
        }
        if let Some(rest) = &self.source_rest {
            std::fs::File::open(rest).map_err(|error| Error::io("read it", rest, &error).of_kind(Kind::Usage))?;
        }
        self.map.as_deref().map(rigline_base::yaml::read).transpose().map(drop)
    }

    /// Each target with its output.
    fn targets(&self, report: &mut Report) -> Result<Vec<(PathBuf, Option<Output>)>> {
        let Some(output) = self.output.as_ref().filter(|_| self.target.is_dir()) else {
            let named = self.output.as_deref().map(FileType::of_output).transpose()?;
            if self.to.is_some_and(|to| Some(to) != named) {
                return Err(Error::usage("--to is for a folder of targets", "drop it"));
            }
            let output = self.output.as_ref().map(|path| self.writing.to_file(&self.target, path)).transpose()?;
            return Ok(vec![(self.target.clone(), output)]);
        };
        let to = self.writing.format_of_folder(self.to, &self.target)?;
        let plan = plan_tree(&self.target, output, to)?;
        plan.errors.iter().for_each(|error| report.fail(error));
        let target = |TreeEntry { name, input, output }| (input, Some(self.writing.in_folder(&name, &output)));
        let targets: Vec<_> = plan.entries.into_iter().map(target).collect();
        if targets.is_empty() { Err(no_assets(&self.target)) } else { Ok(targets) }
    }

    /// A folder of sources may also hold the target, and the output of an earlier run.
    fn sources(&self, targets: &[(PathBuf, Option<Output>)], report: &mut Report) -> Result<Vec<Source>> {
        if !self.source.is_dir() {
            return Ok(vec![Source { file: self.source.clone(), title: None }]);
        }
        let tree = asset::walk(&self.source);
        tree.errors.iter().for_each(|error| report.fail(error));
        let others =
            targets.iter().flat_map(|(target, output)| output.iter().map(|output| &output.path).chain([target]));
        let others: HashSet<PathBuf> = others.filter_map(|path| path.canonicalize().ok()).collect();
        let source = |asset: &PathBuf| {
            let file = self.source.join(asset);
            let title =
                asset.with_extension("").iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("_");
            let is_other = file.canonicalize().is_ok_and(|real| others.contains(&real));
            (!is_other).then_some(Source { file, title: Some(title) })
        };
        let sources: Vec<Source> = tree.assets.iter().filter_map(source).collect();
        if sources.is_empty() { Err(no_assets(&self.source)) } else { Ok(sources) }
    }
}

fn no_assets(folder: &Path) -> Error {
    Error::new("it holds no FBX, glTF, USD or BVH file", "check the path").in_file(folder)
}

impl Report {
    /// A source that takes its worker down is left out, and the others are tried again.
    fn add_or_retry(&mut self, mut job: Retargeting, mut result: Result<RetargetingReport>, is_json: bool) {
        while let Err(error) = &result
            && job.sources.len() > 1
            && let Some(culprit) = job.sources.iter().position(|source| error.file.as_ref() == Some(&source.file))
        {
            self.fail(error);
            job.sources.remove(culprit);
            result = Worker::default().run(&job);
        }
        self.add(&job, result, is_json);
    }

    fn add(&mut self, job: &Retargeting, result: Result<RetargetingReport>, is_json: bool) {
        let done = match result {
            Ok(done) => done,
            Err(error) => return self.fail(&error),
        };
        let (mut sources, is_written) = (Vec::new(), !done.export.outputs.is_empty());
        let is_one_target = job.output.as_ref().is_none_or(|output| output.claim.is_named);
        for (source, moved) in job.sources.iter().zip(done.sources) {
            match moved {
                Ok(moved) => {
                    print::warnings(&source.file, &moved.warnings);
                    sources.push(SourceEntry { source: source.file.display().to_string(), moved });
                }
                Err(error) if is_one_target && job.sources.len() == 1 => self.fail(&error),
                Err(error) => {
                    self.fail(&Error { cause: format!("for {}: {}", job.target.display(), error.cause), ..error })
                }
            }
        }
        if job.output.is_some() && !is_written && sources.len() == job.sources.len() {
            self.fail(
                &Error::new("no source has a clip for it", "name a folder of animated files, and check --clip")
                    .in_file(&job.target),
            );
        }
        print::warnings(&job.target, &done.export.warnings);
        let output = job.output.as_ref().filter(|_| is_written).map(|output| output.path.display().to_string());
        if !is_json {
            sources.iter().for_each(print_source);
            job.write_map
                .iter()
                .filter(|_| !sources.is_empty())
                .for_each(|map| print::line(format_args!("wrote {}", map.display())));
            writing::print_files(&done.export);
            print_findings(output.as_ref().map_or(&*job.target, Path::new), &done.findings);
        }
        let (target, findings) = (job.target.display().to_string(), done.findings);
        self.targets.push(Target { target, output, sources, findings, export: done.export });
    }

    fn fail(&mut self, error: &Error) {
        let error = writing::with_flags(error.clone());
        print::error(&error);
        self.errors.push((&error).into());
    }
}

/// The worst first, and no more than fit on a screen.
fn print_findings(output: &Path, findings: &[Finding]) {
    const MOST_LINES: usize = 20;
    let mut lines: Vec<&Finding> = findings.iter().collect();
    lines.sort_by_key(|finding| !finding.is_error());
    print::findings(output, lines.iter().take(MOST_LINES));
    if let Some(more @ 1..) = lines.len().checked_sub(MOST_LINES) {
        print::findings(output, [format!("and {more} more; `rigline check` or --json lists them all")]);
    }
}

fn print_source(SourceEntry { source, moved }: &SourceEntry) {
    let Some(report) = &moved.report else { return };
    let (clips, joints) = (print::count(moved.clips.len(), "clip"), print::count(report.matched_joints, "joint"));
    match report.method {
        Method::Exact => print::line(format_args!("{source}: {clips} on {joints}, exactly")),
        Method::AcrossBodies => {
            print::line(format_args!("{source}: {clips} on {joints}, at {:.2} times the stride", report.stride_ratio));
        }
    }
    if let lacks @ [_, ..] = &report.target_lacks[..] {
        let more = if lacks.len() > 6 { ", …" } else { "" };
        let names = lacks[..lacks.len().min(6)].join(", ");
        print::line(format_args!("  the target lacks {}: {names}{more}", print::count(lacks.len(), "bone")));
    }
    if let Some(metres) = report.vertex_distance_metres {
        print::line(format_args!("  the meshes are at most {metres:.1e} m apart"));
    }
}
