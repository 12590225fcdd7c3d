//! `rigline diff`.

use std::path::PathBuf;

use rigline_base::error::Result;
use serde::Serialize;

use super::{Outcome, print, reading::Reading};
use crate::{
    asset::{Comparison, DEFAULT_TOLERANCE, Diff},
    export::not_negative,
    worker::Worker,
};

/// Compare the joints and skinned vertices of two assets, in millimetres
#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if they differ by more than the tolerance.")]
pub struct Args {
    /// The original
    a: PathBuf,
    /// The file that should preserve it, in any format
    b: PathBuf,
    /// How far they may differ, as a share of the original's size
    #[arg(long, value_name = "SHARE", default_value_t = DEFAULT_TOLERANCE, value_parser = not_negative)]
    tolerance: f64,
    /// Also count differences in UVs, normals, colours, materials, visibility, lights and motion between frames
    #[arg(long)]
    looks: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Report<'a> {
    same: bool,
    tolerance_mm: f64,
    #[serde(flatten)]
    comparison: &'a Comparison,
}

pub fn run(args: Args) -> Result<Outcome> {
    let job = Diff { options: args.reading.options(&args.a), a: args.a, b: args.b };
    let (comparison, [about_a, about_b]) = Worker::default().run(&job)?;
    print::warnings(&job.a, &about_a);
    print::warnings(&job.b, &about_b);
    let looks_same = !args.looks || comparison.fault_in_looks(args.tolerance).is_none();
    let same = looks_same && comparison.fault(args.tolerance).is_none();
    let tolerance_mm = args.tolerance * comparison.size_mm;
    if args.json {
        print::json(&Report { same, tolerance_mm, comparison: &comparison })?;
    } else {
        comparison.mismatches.iter().for_each(print::line);
        comparison.gaps().for_each(|(what, gap)| print::line(format_args!("worst {what} {gap}")));
        if args.looks {
            comparison
                .between_frames
                .iter()
                .for_each(|gap| print::line(format_args!("worst joint between frames {gap}")));
            comparison.looks.iter().for_each(print::line);
        }
        let verdict = if same { "the same" } else { "different" };
        print::line(format_args!("{verdict}, with a tolerance of {tolerance_mm:.3} mm"));
    }
    Ok(Outcome::failed_if(!same))
}
