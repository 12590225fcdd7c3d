//! `rigline inspect`.

use std::{
    collections::BTreeMap,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use serde::Serialize;
use serde_json::Value;

use super::{Outcome, print, reading::Reading};
use crate::{
    asset::{self, Inspection, Summary, Unit},
    error::{Error, Result},
    worker,
};

/// List what a file or a tree holds: joints, height, unit and up axis, clips, and shared skeletons
#[derive(clap::Args)]
pub struct Args {
    /// An asset, or a folder of them
    path: PathBuf,
    /// How many assets to read at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Default, Serialize)]
struct Report {
    assets: Vec<Asset>,
    /// The files that have each skeleton.
    skeletons: BTreeMap<String, Vec<String>>,
    errors: Vec<print::Failure>,
}

#[derive(Serialize)]
struct Asset {
    /// Relative to the tree.
    file: String,
    #[serde(flatten)]
    summary: Summary,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut report = Report::default();
    let is_tree = args.path.is_dir();
    let mut files = vec![args.path.clone()];
    if is_tree {
        let tree = asset::walk(&args.path);
        files = tree.assets.iter().map(|asset| args.path.join(asset)).collect();
        tree.errors.iter().for_each(|error| report.fail(error));
    }
    let options = args.reading.options(&args.path);
    let jobs: Vec<_> = files.into_iter().map(|file| Inspection { file, options: options.clone() }).collect();
    let bar = print::progress("reading", jobs.len());
    let finish = |job: &Inspection, result: Result<Summary>| match result {
        Ok(summary) => {
            print::warnings(&job.file, &summary.warnings);
            report.add(job.file.strip_prefix(&args.path).ok().filter(|_| is_tree).unwrap_or(&job.file), summary);
        }
        Err(error) => report.fail(&error),
    };
    worker::run_all(&jobs, args.jobs.unwrap_or_else(worker::default_count), || bar.inc(1), finish);
    drop(bar);

    match &report.assets[..] {
        _ if args.json => print::json(&report)?,
        [] if jobs.is_empty() => print::message(format_args!("{} holds no asset", args.path.display())),
        [] => {}
        [asset] if !is_tree => print_asset(asset),
        _ => print_tree(&report),
    }
    Ok(Outcome::failed_if(!report.errors.is_empty()))
}

impl Report {
    fn add(&mut self, file: &Path, summary: Summary) {
        let file = file.display().to_string();
        if let Some(skeleton) = &summary.skeleton {
            self.skeletons.entry(skeleton.clone()).or_default().push(file.clone());
        }
        self.assets.push(Asset { file, summary });
    }

    fn fail(&mut self, error: &Error) {
        print::error(error);
        self.errors.push(error.into());
    }
}

fn print_tree(report: &Report) {
    let row = |Asset { file, summary }: &Asset| {
        let names: Vec<&str> = summary.clips.iter().take(3).map(|clip| clip.name.as_str()).collect();
        let more = if summary.clips.len() > names.len() { ", …" } else { "" };
        [
            file.clone(),
            summary.joints.to_string(),
            format!("{:.2} m", summary.height_metres),
            Unit(summary.unit_metres).to_string(),
            summary.up.clone(),
            summary.skeleton.clone().unwrap_or_else(|| "-".into()),
            format!("{:<3}{}{more}", summary.clips.len(), names.join(", ")),
        ]
    };
    print::table(["file", "joints", "height", "unit", "up", "skeleton", "clips"], report.assets.iter().map(row));
    for (skeleton, files) in report.skeletons.iter().filter(|(_, files)| files.len() > 1) {
        print::line("");
        print::line(format_args!("{} files share skeleton {skeleton}:", files.len()));
        files.iter().for_each(|file| print::line(format_args!("  {file}")));
    }
}

fn print_asset(Asset { file, summary }: &Asset) {
    let Summary { format, up, joints, meshes, vertices, faces, blend_shapes, influences, materials, images, .. } =
        summary;
    let skeleton = summary.skeleton.as_ref().map(|skeleton| format!(" (skeleton {skeleton})")).unwrap_or_default();
    let rows = [
        ("format", format!("{format}, in {}, {up} up", Unit(summary.unit_metres))),
        ("height", format!("{:.3} m", summary.height_metres)),
        ("joints", format!("{joints}{skeleton}")),
        ("meshes", format!("{meshes} (vertices {vertices}, faces {faces}, blend shapes {blend_shapes})")),
        ("influences", format!("up to {influences} a vertex")),
        ("materials", format!("{materials} (images {images})")),
        ("clips", summary.clips.len().to_string()),
    ];
    print::table(["file", file], rows.map(|(label, value)| [label.into(), value]));
    for clip in &summary.clips {
        let name = if clip.name.is_empty() { "(no name)" } else { &clip.name };
        let rate = clip.fps.map(|fps| format!(" at {} fps", (fps * 1e3).round() / 1e3)).unwrap_or_default();
        print::line(format_args!("  {name}: {:.3} s{rate}", clip.seconds));
        clip.properties.iter().for_each(|(key, value)| print_property(key, value));
    }
}

fn print_property(key: &str, value: &Value) {
    match value {
        Value::Object(inner) => inner.iter().for_each(|(name, value)| print_property(&format!("{key}.{name}"), value)),
        Value::String(text) => print::line(format_args!("    {key}: {text}")),
        _ => print::line(format_args!("    {key}: {value}")),
    }
}
