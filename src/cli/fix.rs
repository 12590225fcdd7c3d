//! `rigline fix`.

use std::path::PathBuf;

use rigline_anim::motion::Repair;
use rigline_base::error::Result;
use serde::Serialize;

use super::{
    Outcome, print,
    reading::Reading,
    writing::{self, Writing},
};
use crate::{
    check::{Fix, FixReport},
    export::ExportOptions,
    worker::Worker,
};

/// Repair clips. Unless you name the repairs, each clip gets those that its findings call for
#[derive(clap::Args)]
#[command(mut_arg(ExportOptions::CLIPS_FLAG, |flag| flag.long("write-clip")))]
pub struct Args {
    /// An FBX, glTF, USD or BVH file with clips
    input: PathBuf,
    /// The file to write: the whole asset, with its clips repaired
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Repair only the clips with this name or glob; may be repeated
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    repairs: Repairs,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    writing: Writing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Repairs, in the order that they are made")]
struct Repairs {
    /// Cut a calibration pose from the start
    #[arg(long)]
    trim_t_pose: bool,
    /// Take out pops and jitter, and leave clean motion as it is
    #[arg(long)]
    smooth: bool,
    /// Make the last pose meet the first, keeping the clip's travel
    #[arg(long)]
    close_loop: bool,
    /// Swing arms out of the trunk and the head
    #[arg(long)]
    clear_arms: bool,
    /// Stand the body on the ground, and lift what sinks into it
    #[arg(long)]
    ground: bool,
    /// Hold each planted foot still
    #[arg(long)]
    lock_feet: bool,
    /// Move the body's travel onto the root joint, which is added if the rig has none
    #[arg(long)]
    extract_root_motion: bool,
    /// Move the body's travel and its turning onto the root joint
    #[arg(long)]
    extract_heading: bool,
    /// Make the clips play in place, over the origin
    #[arg(long, conflicts_with_all = ["extract_root_motion", "extract_heading"])]
    remove_root_motion: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    input: &'a str,
    output: &'a str,
    #[serde(flatten)]
    fix: FixReport,
}

impl Repairs {
    fn list(&self) -> Vec<Repair> {
        let flags = [
            (self.trim_t_pose, Repair::TrimTPose),
            (self.smooth, Repair::Smooth),
            (self.close_loop, Repair::CloseLoop),
            (self.clear_arms, Repair::ClearArms),
            (self.ground, Repair::Ground),
            (self.lock_feet, Repair::LockFeet),
            (self.extract_root_motion, Repair::ExtractRootMotion),
            (self.extract_heading, Repair::ExtractHeading),
            (self.remove_root_motion, Repair::RemoveRootMotion),
        ];
        flags.into_iter().filter_map(|(is_set, repair)| is_set.then_some(repair)).collect()
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let output = args.writing.to_file(&args.input, &args.output)?;
    let (load, repairs) = (args.reading.options(&args.input), args.repairs.list());
    let job = Fix { input: args.input, output, load, repairs, clips: args.clips };
    let fix = Worker::default().run(&job)?;
    print::warnings(&job.input, &fix.export.warnings);
    print::findings(&args.output, &fix.findings);
    if args.json {
        print::json(&Report { input: &job.input.to_string_lossy(), output: &args.output.to_string_lossy(), fix })?;
        return Ok(Outcome::AllWell);
    }
    for fixed in &fix.clips {
        let figures: Vec<String> = fixed.repairs.iter().map(ToString::to_string).collect();
        let figures = if figures.is_empty() { "no repair is called for".into() } else { figures.join(", ") };
        let clip = if fixed.clip.is_empty() { String::new() } else { format!("clip `{}`: ", fixed.clip) };
        print::line(format_args!("{}: {clip}{figures}", args.output.display()));
    }
    writing::print_rest(&fix.export, &job.output);
    Ok(Outcome::AllWell)
}
