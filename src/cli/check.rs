//! `rigline check`.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    env, fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use rigline_anim::check::{Settings, Severity};
use rigline_base::error::{Error, Result};
use serde::Serialize;

use super::{Outcome, print, reading::Reading};
use crate::{
    asset::{self, LoadOptions, SpaceChoice},
    check::{Baseline, Check, Checked, Located, Report},
    guard::Document,
    pipeline::{self, Project},
    worker,
};

/// The terminal gets the worst findings and a count of the rest.
const MOST_LINES: usize = 40;

/// Check rigs and clips for sliding feet, pops, bad skin weights and other problems
#[derive(clap::Args)]
pub struct Args {
    /// Assets, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Take severities, limits and the BVH unit from this pipeline.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Leave out the findings that this file lists, so that only new ones fail
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept all the current findings, and list them in this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Write a JUnit report too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Let --write-baseline and --junit replace a file that rigline did not write as one
    #[arg(long)]
    overwrite: bool,
    /// Print findings as GitHub Actions annotations
    #[arg(long, conflicts_with = "json")]
    github: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// How many assets to check at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Json<'a> {
    files: usize,
    clips: usize,
    findings: Vec<Located<'a>>,
    errors: Vec<print::Failure>,
    /// Left out by the baseline.
    known: usize,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.write_baseline.iter().try_for_each(|path| Document::Baseline.check(path, args.overwrite))?;
    args.junit.iter().try_for_each(|path| Document::JunitReport.check(path, args.overwrite))?;
    let mut baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let (mut report, mut clips, here) = (Report::default(), 0, env::current_dir().unwrap_or_default());
    let jobs = jobs(&args, &here, &mut report)?;
    let bar = print::progress("checking", jobs.len());
    let finish = |job: &Check, result: Result<Checked>| match result {
        Ok(checked) => {
            clips += checked.clips;
            report.add(&name(&job.file, &here), checked.findings);
        }
        Err(error) => {
            let other = error.file.as_ref().filter(|file| **file != job.file);
            let place = other.map(|file| format!("{}: ", name(file, &here))).unwrap_or_default();
            report.fail(&name(&job.file, &here), Error { cause: place + &error.cause, ..error });
        }
    };
    worker::run_all(&jobs, args.jobs.unwrap_or_else(worker::default_count), || bar.inc(1), finish);
    drop(bar);

    if let Some(path) = &args.write_baseline {
        baseline.insert(Baseline::of(&report)).write(path, args.overwrite)?;
    }
    baseline.inspect(|baseline| baseline.excuse(&mut report));
    report.failures().for_each(print::error);
    if args.json {
        let (findings, errors) = (report.findings().collect(), report.failures().map(Into::into).collect());
        print::json(&Json { files: report.file_count(), clips, findings, errors, known: report.known })?;
    } else {
        if args.github {
            report.github().iter().for_each(print::line)
        } else {
            print_findings(&report)
        }
        print_totals(&report, clips);
    }
    if let Some(path) = &args.junit {
        report.write_junit("check", path, args.overwrite)?;
    }
    Ok(Outcome::failed_if(report.has_failed()))
}

fn jobs(args: &Args, here: &Path, report: &mut Report) -> Result<Vec<Check>> {
    let project = args.config.as_deref().map(Project::open).transpose()?;
    let (mut jobs, mut seen) = (Vec::new(), HashSet::new());
    for path in &args.paths {
        let mut files = vec![path.clone()];
        if path.is_dir() {
            let mut tree = asset::walk(path);
            leave_out_exports(path, &mut tree.assets, project.as_ref());
            // A gate that looks at nothing must not pass for one that found nothing.
            if tree.assets.is_empty() && tree.errors.is_empty() {
                return Err(Error::usage("this folder holds no asset", "check the path").in_file(path));
            }
            files = tree.assets.iter().map(|asset| path.join(asset)).collect();
            for error in tree.errors {
                report.fail(&name(error.file.as_ref().unwrap_or(path), here), error);
            }
        }
        // Under a configuration, side files may lie anywhere in its tree, not just in the folder that was named.
        let load = args.reading.options(if project.is_some() { Path::new("") } else { path });
        for file in files.into_iter().filter(|file| seen.insert(here.join(file))) {
            jobs.push(match &project {
                Some(project) => with_flags(project.check_of(&file), &load),
                None => Check { settings: Settings::default(), load: load.clone(), file },
            });
        }
    }
    Ok(jobs)
}

/// A project's exports repeat its assets, so they are checked only when their own folder is named. The project is the
/// one given, or any that lies in or above `folder`.
fn leave_out_exports(folder: &Path, assets: &mut Vec<PathBuf>, project: Option<&Project>) {
    let Ok(folder) = fs::canonicalize(folder) else { return };
    let files: Vec<PathBuf> = assets.iter().map(|asset| folder.join(asset)).collect();
    let mut projects: HashSet<PathBuf> = HashSet::from_iter(project.and_then(|project| project.real_folder().ok()));
    projects.extend(
        HashSet::<&Path>::from_iter(files.iter().flat_map(|file| file.ancestors().skip(1)))
            .into_iter()
            .map(Path::to_owned),
    );
    let exports = projects.iter().flat_map(|project| pipeline::export_folders(project));
    let exports: Vec<PathBuf> = exports.filter(|exports| !folder.starts_with(exports)).collect();
    assets.retain(|asset| !exports.iter().any(|exports| folder.join(asset).starts_with(exports)));
    if assets.len() < files.len() {
        let left_out = print::count(files.len() - assets.len(), "file");
        print::message(format_args!("left out {left_out} in export folders; name such a folder to check it"));
    }
}

/// A flag wins over the configuration.
fn with_flags(job: Check, flags: &LoadOptions) -> Check {
    let bvh = SpaceChoice { unit: flags.bvh.unit.or(job.load.bvh.unit), up: flags.bvh.up.or(job.load.bvh.up) };
    Check { load: LoadOptions { root: flags.root.clone().or(job.load.root), bvh }, ..job }
}

/// One spelling for a file, however it was typed and on whatever system, so that a baseline can be shared.
fn name(file: &Path, here: &Path) -> String {
    asset::slashed(file.strip_prefix(here).unwrap_or(file))
}

pub fn print_findings(report: &Report) {
    let mut findings: Vec<Located> = report.findings().collect();
    findings.sort_by_key(|located| Reverse(located.finding.severity));
    for Located { file, finding } in findings.iter().take(MOST_LINES) {
        print::line(format_args!("{}: {file}: {finding}", finding.severity));
    }
    if findings.len() > MOST_LINES {
        let mut counts = BTreeMap::new();
        findings[MOST_LINES..].iter().for_each(|located| *counts.entry(located.finding.rule).or_insert(0) += 1);
        let counts: Vec<String> = counts.iter().map(|(rule, count)| format!("{count} {rule}")).collect();
        print::line(format_args!("and {}; --json lists them all", counts.join(", ")));
    }
}

fn print_totals(report: &Report, clips: usize) {
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning")];
    let mut totals = counts.map(|(severity, noun)| print::count(report.count(severity), noun)).to_vec();
    let failed = report.failures().count();
    totals.extend((failed > 0).then(|| format!("{} unreadable", print::count(failed, "file"))));
    totals.extend((report.known > 0).then(|| format!("{} more in the baseline", report.known)));
    let checked = [(report.file_count(), "file"), (clips, "clip")].map(|(number, noun)| print::count(number, noun));
    print::line(format_args!("{}: {}", checked.join(", "), totals.join(", ")));
}
