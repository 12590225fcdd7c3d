//! `rigline edit`.

use std::{collections::HashSet, num::NonZeroUsize, path::PathBuf};

use rigline_anim::edit::{Blend, Edits};
use rigline_base::error::{Error, Result};
use serde::Serialize;

use super::{
    Outcome, print,
    reading::Reading,
    writing::{self, Writing},
};
use crate::{
    asset::FileType,
    edit::{Cut, CutSheet, Editing, EditingReport},
    export::{ExportOptions, Output, TreeEntry, plan_tree},
    worker::{self, Worker},
};

/// Trim, cut, loop, mirror, retime, join and blend clips, in a file or a folder
#[derive(clap::Args)]
#[command(mut_arg(ExportOptions::CLIPS_FLAG, |flag| flag.long("write-clip")))]
#[command(after_help = "Examples:
  rigline edit take.bvh -o walk.fbx --trim 120:480 --find-loop --recentre --name walk
  rigline edit hero.fbx -o out.fbx --blend walk wave 1 --joint spine
  rigline edit takes/ -o clips/ --to fbx --cut cuts.csv")]
pub struct Args {
    /// An asset with clips, or a folder of them
    input: PathBuf,
    /// The file to write: the whole asset, with its clips edited. For a folder, the folder to write to
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// The format to write in a folder
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<FileType>,
    /// Edit only the clips with this name or glob; may be repeated
    #[arg(long = "clip", value_name = "NAME", conflicts_with_all = ["join", "blend"])]
    clips: Vec<String>,
    /// How many assets to edit at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "New clips")]
    new: NewClips,
    #[command(flatten, next_help_heading = "Edits, in the order that they are made")]
    edits: Edits,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    writing: Writing,
}

#[derive(clap::Args)]
struct NewClips {
    /// Add a clip that plays A and then B. Each is a clip of the asset, or a file with one clip
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, conflicts_with_all = ["blend", "cut"])]
    join: Vec<String>,
    /// Add a mix of A and B, in phase. WEIGHT is B's share, from 0 to 1
    #[arg(long, num_args = 3, value_names = ["A", "B", "WEIGHT"], action = clap::ArgAction::Set, conflicts_with = "cut")]
    blend: Vec<String>,
    /// Blend only this joint or role, and all that hangs from it; may be repeated
    #[arg(long = "joint", value_name = "JOINT", requires = "blend")]
    joints: Vec<String>,
}

#[derive(Default, Serialize)]
struct Report {
    assets: Vec<Entry>,
    errors: Vec<print::Failure>,
}

#[derive(Serialize)]
struct Entry {
    input: String,
    #[serde(flatten)]
    editing: EditingReport,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (mut report, mut warnings) = (Report::default(), Vec::new());
    let (first, mut edits) = args.edits()?;
    let sheet = edits.cut.take().map(|file| CutSheet::read(&file, &mut warnings)).transpose()?;
    warnings.iter().for_each(print::warning);
    let job = |(input, output)| Editing {
        input,
        output,
        load: args.reading.options(&args.input),
        edits: edits.clone(),
        clips: args.clips.clone(),
        first: first.clone(),
        sheet: sheet.clone(),
        is_in_batch: args.input.is_dir(),
    };
    let jobs: Vec<Editing> = args.files(&mut report)?.into_iter().map(job).collect();
    if args.input.is_dir() {
        let bar = print::progress("editing", jobs.len());
        let finish = |job: &Editing, result| report.add(job, result, args.json);
        worker::run_all(&jobs, args.jobs.unwrap_or_else(worker::default_count), || bar.inc(1), finish);
        drop(bar);
        report.name_unused(&args, sheet.as_ref());
    } else {
        match Worker::default().run(&jobs[0]) {
            Err(error) if error.is_usage() => return Err(error),
            result => report.add(&jobs[0], result, args.json),
        }
        // The other rows may be for other takes, or their `take` may be misspelt.
        if let ([first, others @ ..], []) = (&report.unused(&args, sheet.as_ref())[..], &report.errors[..]) {
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            print::warning(format_args!("{}: rows for other takes are skipped (`{}`{more})", first.place, first.name));
        }
    }
    if args.json {
        print::json(&report)?;
    }
    Ok(Outcome::failed_if(!report.errors.is_empty()))
}

impl Args {
    /// The clip that a join or a blend starts from, and all the edits.
    fn edits(&self) -> Result<(Option<String>, Edits)> {
        let (NewClips { join, blend, joints }, mut edits) = (&self.new, self.edits.clone());
        edits.join = join.get(1).cloned();
        if let [_, with, weight] = &blend[..] {
            edits.blend =
                Some(Blend { with: with.clone(), weight: weight.parse().unwrap_or(-1.0), joints: joints.clone() });
        }
        if edits.is_empty() {
            return Err(Error::usage("no edit is named", "see `rigline edit --help`, or use `rigline convert`"));
        }
        edits.check()?;
        Ok((join.first().or(blend.first()).cloned(), edits))
    }

    /// Each input with its output.
    fn files(&self, report: &mut Report) -> Result<Vec<(PathBuf, Output)>> {
        let bvh = self.reading.options(&self.input).bvh;
        if !self.input.is_dir() {
            if self.to.is_some_and(|to| Some(to) != FileType::of_path(&self.output)) {
                return Err(Error::usage("--to is for a folder", "drop it"));
            }
            return Ok(vec![(
                self.input.clone(),
                self.writing.to_file(&self.input, &self.output)?.with_bvh_space(bvh),
            )]);
        }
        let to = self.writing.format_of_folder(self.to, &self.input)?;
        let plan = plan_tree(&self.input, &self.output, to)?;
        plan.errors.iter().for_each(|error| report.fail(error));
        let file =
            |TreeEntry { name, input, output }| (input, self.writing.in_folder(&name, &output).with_bvh_space(bvh));
        Ok(plan.entries.into_iter().map(file).collect())
    }
}

impl Report {
    fn add(&mut self, job: &Editing, result: Result<EditingReport>, is_json: bool) {
        let editing = match result {
            Ok(editing) => editing,
            Err(error) => return self.fail(&error),
        };
        print::warnings(&job.input, &editing.export.warnings);
        print::findings(&job.output.path, &editing.findings);
        for clip in editing.clips.iter().filter(|_| !is_json) {
            let remarks: String = clip.remarks.iter().map(|remark| format!("; {remark}")).collect();
            let length = format!("{} in {:.2} s", print::count(clip.frames, "frame"), clip.seconds);
            print::line(format_args!("{}: clip `{}`: {length}{remarks}", job.input.display(), clip.clip));
        }
        if !is_json {
            writing::print_files(&editing.export);
        }
        self.assets.push(Entry { input: job.input.display().to_string(), editing });
    }

    /// The rows that gave no clip.
    fn unused<'a>(&self, args: &Args, sheet: Option<&'a CutSheet>) -> Vec<&'a Cut> {
        let made: HashSet<&String> =
            self.assets.iter().flat_map(|asset| &asset.editing.clips).map(|clip| &clip.clip).collect();
        let cuts = sheet.into_iter().flat_map(|sheet| &sheet.cuts);
        cuts.filter(|cut| !made.contains(&args.edits.new_name(&cut.name))).collect()
    }

    /// In a folder, a row or a pattern may be meant for any of the files, but must be for one.
    fn name_unused(&mut self, args: &Args, sheet: Option<&CutSheet>) {
        for cut in self.unused(args, sheet) {
            let cause = format!("{}: clip `{}` was not made", cut.place, cut.name);
            self.fail(&Error::new(cause, "see that its `take` names a file that can be edited"));
        }
        if self.assets.iter().all(|asset| asset.editing.clips.is_empty()) && self.errors.is_empty() {
            self.fail(
                &Error::new("nothing in it has a clip to edit", "check the path and --clip").in_file(&args.input),
            );
        }
    }

    fn fail(&mut self, error: &Error) {
        let error = writing::with_flags(error.clone());
        print::error(&error);
        self.errors.push((&error).into());
    }
}
