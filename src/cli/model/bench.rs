//! `rigline model bench`.

use rigline_base::error::Result;
use rigline_models::unimate;

use crate::cli::{
    Outcome,
    device::{DeviceArgs, hand_over},
    print,
};

/// Time one guided evaluation of the UniMate network at its released size, with made-up weights
#[derive(clap::Args)]
pub struct Args {
    /// The joints of the rig
    #[arg(long, default_value_t = 22, value_parser = clap::value_parser!(u16).range(2..=512))]
    joints: u16,
    /// Also sample so many clips together, at 32 evaluations each
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=100))]
    takes: Option<u8>,
    #[command(flatten)]
    device: DeviceArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { joints, takes, device, json }: Args) -> Result<Outcome> {
    let device = device.choice()?;
    hand_over(device)?;
    let speed = unimate::measure_speed(&device.open()?, joints.into(), takes.map(usize::from))?;
    if json {
        print::json(&speed)?;
        return Ok(Outcome::AllWell);
    }
    print::line(format!("{:.3} s a guided evaluation at {joints} joints", speed.evaluation_seconds));
    print::line(format!("{:.0} GFLOP/s on {}", speed.gflops, speed.device));
    if let Some((seconds, takes)) = speed.clip_seconds.zip(takes) {
        print::line(format!("{seconds:.3} s a clip in a batch of {takes}"));
    }
    Ok(Outcome::AllWell)
}
