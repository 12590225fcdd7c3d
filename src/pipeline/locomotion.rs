//! The sheet of prompts for a set of clips that a character controller blends.

use std::path::Path;

use rigline_base::error::{Error, Result};

use crate::{
    asset::{Inspected, Inspection, LoadOptions, slashed},
    worker,
};

pub const SHEET: &str = "locomotion.csv";
pub const JOB: &str = "  locomotion:
    generate:
      prompts_file: locomotion.csv
    approval: required
";

/// In metres. The speeds below are those of a person so tall.
const HEIGHT: f64 = 1.75;
/// Each clip's name, its prompt, and its speed in metres a second if it is a gait.
const CLIPS: [(&str, &str, f64); 9] = [
    ("idle_loop", "stands idle", 0.0),
    ("walk_loop", "walks forward", 1.3),
    ("walk_back_loop", "walks backward", 0.9),
    ("run_loop", "runs forward", 3.2),
    ("strafe_left_loop", "sidesteps left", 0.9),
    ("strafe_right_loop", "sidesteps right", 0.9),
    ("turn_left", "turns left", 0.0),
    ("turn_right", "turns right", 0.0),
    ("jump_up", "jumps up", 0.0),
];

/// Rows for each of `assets` that stands on feet. They are named from `root`.
pub fn sheet(root: &Path, assets: &[&Path]) -> Result<Vec<u8>> {
    let job = |asset: &&Path| Inspection { file: root.join(asset), options: LoadOptions::default() };
    let (jobs, mut rows): (Vec<Inspection>, _) = (assets.iter().map(job).collect(), Vec::new());
    worker::run_all(
        &jobs,
        worker::default_count(),
        || (),
        |job, found| {
            let Ok(Inspected { summary, anatomy: Some(anatomy) }) = found else { return };
            let asset = format!("./{}", slashed(job.file.strip_prefix(root).unwrap_or(&job.file)));
            // A fish may rest on its fins.
            let has_legs = anatomy.joints.iter().any(|joint| joint.role.limb().is_some_and(|limb| limb.kind.is_leg()));
            // Only people are known to step sideways.
            let clips = CLIPS.iter().filter(|(name, ..)| anatomy.feet.len() == 2 || !name.starts_with("strafe"));
            for (name, prompt, speed) in clips.filter(|_| has_legs) {
                let speed = if *speed > 0.0 {
                    format!("{:.2}", (speed * summary.height_metres / HEIGHT).max(0.01))
                } else {
                    String::new()
                };
                let loops = if name.ends_with("_loop") { "yes" } else { "" };
                rows.push([asset.clone(), (*name).into(), (*prompt).into(), speed, loops.into()]);
            }
        },
    );
    if rows.is_empty() {
        return Err(Error::usage("no asset there stands on feet", "name a folder with a character in it").in_file(root));
    }
    let mut sheet = csv::Writer::from_writer(Vec::new());
    let written = [["assets", "name", "prompt", "speed", "loop"].map(String::from)]
        .iter()
        .chain(&rows)
        .try_for_each(|row| sheet.write_record(row));
    written
        .ok()
        .and_then(|()| sheet.into_inner().ok())
        .ok_or_else(|| Error::new("the sheet could not be written", "try again"))
}
