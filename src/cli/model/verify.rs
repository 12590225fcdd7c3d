//! `rigline model verify`.

use std::path::Path;

use rigline_base::error::Result;
use rigline_hub::{self as hub, Pins, Release};
use rigline_models::source as models;
use rigline_nn::device::DeviceChoice;
use serde::Serialize;

use super::{PinArgs, progress};
use crate::cli::{
    Outcome,
    device::{DeviceArgs, hand_over},
    print,
};

/// Check a model's files against their checksums, that it loads, and that a GPU agrees with the CPU. Nothing is downloaded
#[derive(clap::Args)]
pub struct Args {
    /// A name from `rigline model list`, or a model's folder [default: every model on this machine]
    model: Option<String>,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    pins: PinArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Verdict<'a> {
    name: &'a str,
    device: Option<String>,
    /// Between a GPU's output and the CPU's, as a share of its size.
    difference: Option<f64>,
    warnings: Vec<String>,
    error: Option<print::Failure>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let pulled = hub::RELEASES.iter().map(|release| release.name).filter(|name| hub::locate(name).is_ok());
    let names =
        args.model.as_deref().map_or_else(|| [models::EMBEDDED].into_iter().chain(pulled).collect(), |name| vec![name]);
    let (device, mut verdicts) = (args.device.choice()?, Vec::new());
    hand_over(device)?;
    for name in names {
        let mut verdict = Verdict { name, ..Verdict::default() };
        let outcome = verify(&mut verdict, args.pins.pins(), device);
        verdict.device.iter().for_each(|device| args.device.say(device));
        verdict.warnings.iter().for_each(|warning| print::warning(format_args!("{name}: {warning}")));
        match (&outcome, verdict.difference) {
            (Ok(()), _) if args.json => {}
            (Ok(()), None) => print::line(format!("{name} is sound")),
            (Ok(()), Some(share)) => {
                print::line(format!("{name} is sound, and within {share:.1e} of the CPU's output"))
            }
            (Err(error), _) => print::error(error),
        }
        verdicts.push(Verdict { error: outcome.as_ref().err().map(Into::into), ..verdict });
    }
    if args.json {
        print::json(&serde_json::json!({ "models": verdicts }))?;
    }
    Ok(Outcome::failed_if(verdicts.iter().any(|verdict| verdict.error.is_some())))
}

/// Fills in what it finds on the way.
fn verify(verdict: &mut Verdict, pins: Pins, device: DeviceChoice) -> Result<()> {
    let name = verdict.name;
    let mut folder = models::folder(Path::new(name)).map(Path::to_owned);
    if let Ok(release) = Release::named(name) {
        for part in release.with_needs() {
            verdict.warnings.extend(hub::verify(part, pins, &progress::show(part.name))?.warnings);
        }
        if !release.makes_motion() {
            return Ok(());
        }
        folder = Some(hub::locate(name)?);
    }
    let model = models::open(folder.as_deref(), device)?;
    verdict.device = Some(model.device_name());
    model.verify()?;
    verdict.difference = rigline_models::compare_with_cpu(&*model, folder.as_deref())?;
    Ok(())
}
