//! `rigline inspect`.

use std::{collections::BTreeMap, num::NonZeroUsize, path::PathBuf};

use rigline_anim::{
    anatomy::Findings,
    mechanism::{PartFinding, Source},
};
use rigline_base::error::{Error, Result};
use serde::Serialize;
use serde_json::Value;

use super::{Outcome, print, reading::Reading};
use crate::{
    asset::{self, Inspected, Inspection, Summary, Unit},
    worker,
};

/// The most joints of one role that are listed, unless as JSON.
const MOST_NAMES: usize = 10;

/// List the joints, size, units and clips of a file or a folder, and the role of each joint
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
    anatomy: Option<Findings>,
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
    let finish = |job: &Inspection, result: Result<Inspected>| match result {
        Ok(found) => {
            print::warnings(&job.file, &found.summary.warnings);
            let in_tree = job.file.strip_prefix(&args.path).ok().filter(|_| is_tree);
            report.add(in_tree.map_or_else(|| job.file.display().to_string(), asset::slashed), found);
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
    fn add(&mut self, file: String, Inspected { summary, anatomy }: Inspected) {
        if let Some(skeleton) = &summary.skeleton {
            self.skeletons.entry(skeleton.clone()).or_default().push(file.clone());
        }
        self.assets.push(Asset { file, summary, anatomy });
    }

    fn fail(&mut self, error: &Error) {
        print::error(error);
        self.errors.push(error.into());
    }
}

fn print_tree(report: &Report) {
    let row = |Asset { file, summary, .. }: &Asset| {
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

fn print_asset(Asset { file, summary, anatomy }: &Asset) {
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
    anatomy.iter().for_each(print_anatomy);
}

/// A row for each role. A `?` marks a joint whose role comes from its place alone.
fn print_anatomy(Findings { convention, forward, floor_metres, feet, joints, parts }: &Findings) {
    let paired = joints.iter().filter(|joint| joint.twin.is_some()).count();
    let deforming = joints.iter().filter(|joint| joint.deforms == Some(true)).count();
    let facts = [
        ["faces".into(), forward.clone()],
        ["floor".into(), format!("{:.3} m", (floor_metres * 1e3).round() / 1e3 + 0.0)],
        ["stands on".into(), if feet.is_empty() { "no feet".into() } else { feet.join(", ") }],
        ["symmetry".into(), print::count(paired / 2, "mirrored pair")],
        ["deforming".into(), print::count(deforming, "joint")],
    ];
    let roles = joints.chunk_by(|a, b| a.role == b.role).map(|group| {
        let names = group.iter().take(MOST_NAMES).map(|joint| {
            let follows = joint.follows.as_ref().map(|leader| format!(" (follows {leader})")).unwrap_or_default();
            format!("{}{}{follows}", joint.name, if joint.doubtful { "?" } else { "" })
        });
        let more = (group.len() > MOST_NAMES).then(|| format!("and {} more", group.len() - MOST_NAMES));
        [format!("  {}", group[0].role), names.chain(more).collect::<Vec<_>>().join(", ")]
    });
    print::line("");
    print::table(["convention", convention.as_deref().unwrap_or("unknown")], facts.into_iter().chain(roles));
    if let Some(parts) = parts {
        let row = |part: &PartFinding| {
            [
                format!("  {}", part.name),
                format!("{}{}", part.moves, if part.source == Source::Shape { "?" } else { "" }),
            ]
        };
        print::line("");
        print::table(["object", &print::count(parts.len(), "moving part")], parts.iter().map(row));
    }
}

fn print_property(key: &str, value: &Value) {
    match value {
        Value::Object(inner) => inner.iter().for_each(|(name, value)| print_property(&format!("{key}.{name}"), value)),
        Value::String(text) => print::line(format_args!("    {key}: {text}")),
        _ => print::line(format_args!("    {key}: {value}")),
    }
}
