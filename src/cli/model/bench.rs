//! `rigline model bench`.

use crate::{
    cli::{Outcome, print},
    error::Result,
    unimate::released,
};

/// Time one guided evaluation of the UniMate network at its released size, with made-up weights
#[derive(clap::Args)]
pub struct Args {
    /// The joints of the rig
    #[arg(long, default_value_t = 22, value_parser = clap::value_parser!(u16).range(2..=512))]
    joints: u16,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { joints, json }: Args) -> Result<Outcome> {
    let seconds = released::time_evaluation(joints.into())?.as_secs_f64();
    if json {
        print::json(&serde_json::json!({ "joints": joints, "evaluation_seconds": seconds }))?;
    } else {
        print::line(format!("{seconds:.3} s a guided evaluation, at {joints} joints"));
    }
    Ok(Outcome::AllWell)
}
