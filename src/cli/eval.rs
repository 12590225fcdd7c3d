//! `rigline eval`.

use std::path::PathBuf;

use rigline_base::error::Result;
use rigline_models::{
    GenerateOptions,
    clips::Split,
    eval::{Evaluation, Scores, evaluate},
    source as models,
};
use serde::Serialize;

use super::{
    Outcome,
    device::{DeviceArgs, hand_over},
    print,
    train::{Data, tell},
};

/// Measure a model against held-out clips
#[derive(clap::Args)]
pub struct Args {
    /// `starter`, a released model's name, or a model's folder
    #[arg(long, default_value = models::EMBEDDED)]
    model: PathBuf,
    /// Takes for each held-out clip
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..=100))]
    takes: u64,
    /// Measure the network's first sample, with no repair and no choice among samples
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    device: DeviceArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: Data,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    evaluation: &'a Evaluation,
    /// The files that were left out.
    errors: &'a [print::Failure],
}

pub fn run(args: Args) -> Result<Outcome> {
    let (folder, device) = (models::folder(&args.model), args.device.choice()?);
    hand_over(models::device(folder, device))?;
    let model = models::open(folder, device)?;
    args.device.say(model.device_name());
    let clips = args.data.list()?;
    let bar = print::progress("generating", clips.count(Split::HeldOut));
    let (request, mut errors) = (GenerateOptions { raw: args.raw, ..GenerateOptions::default() }, clips.errors.clone());
    let evaluation = evaluate(&*model, &clips, (&request, args.takes), &mut errors, &|| bar.inc(1));
    bar.finish_and_clear();
    let errors = tell(&errors);
    match evaluation? {
        evaluation if args.json => print::json(&Report { evaluation: &evaluation, errors: &errors })?,
        evaluation => show(&evaluation),
    }
    Ok(Outcome::failed_if(!errors.is_empty()))
}

fn show(Evaluation { frechet_distance, held_out_error, refused, generated, real }: &Evaluation) {
    let row = |name: &str, figure: fn(&Scores) -> String| [name.to_owned(), figure(generated), figure(real)];
    print::table(
        ["", "generated", "real"],
        [
            row("clips", |scores| scores.clips.to_string()),
            row("diversity", |scores| scores.diversity.map_or("-".into(), |diversity| format!("{diversity:.2}"))),
            row("prompt agreement", |scores| format!("{:.0}%", 100.0 * scores.prompt_agreement)),
            row("foot slide, of height", |scores| format!("{:.2}%", 100.0 * scores.foot_slide)),
            row("without errors", |scores| format!("{:.0}%", 100.0 * scores.without_errors)),
        ],
    );
    print::line(format_args!("Fréchet distance: {frechet_distance:.2}"));
    held_out_error.inspect(|error| print::line(format_args!("held-out error: {error:.4}")));
    if *refused > 0 {
        print::warning(format!("the model cannot follow the captions of {}", print::count(*refused, "clip")));
    }
}
