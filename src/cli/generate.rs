//! `rigline generate`.

use std::path::PathBuf;

use serde::Serialize;

use super::{Outcome, print, reading::Reading};
use crate::{
    anatomy::Facing,
    asset::FileType,
    error::Result,
    unimate::{Generation, GenerationReport, Request},
    worker::Worker,
};

/// Animate a rig from a sentence
#[derive(clap::Args)]
pub struct Args {
    /// An FBX, glTF, USD or BVH file with a skeleton, or with a hierarchy of parts
    rig: PathBuf,
    /// What it should do, such as "a fox runs"
    prompt: String,
    /// The file to write: the whole asset and the new clip
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The new clip's name
    #[arg(long, default_value = "generated", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: String,
    /// Another seed gives another take
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The clip's length [default: about 2]
    #[arg(long)]
    seconds: Option<f64>,
    /// The way that the rig faces, with Y up, if it is misjudged
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, ignore_case = true)]
    forward: Option<Facing>,
    /// A folder that `rigline train` wrote, or `starter` for the embedded model
    #[arg(long, default_value = "starter")]
    model: PathBuf,
    /// Steps of the sampler [default: 8]
    #[arg(long)]
    steps: Option<usize>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Report<'a> {
    input: &'a str,
    output: &'a str,
    #[serde(flatten)]
    generation: GenerationReport,
}

pub fn run(args: Args) -> Result<Outcome> {
    FileType::of_output(&args.output)?;
    let request = Request { prompt: args.prompt, seed: args.seed, seconds: args.seconds, steps: args.steps };
    request.check()?;
    let job = Generation {
        load: args.reading.options(&args.rig),
        model: (args.model.as_os_str() != "starter").then_some(args.model),
        input: args.rig,
        output: args.output,
        name: args.name,
        forward: args.forward,
        request,
    };
    let generation = Worker::default().run(&job)?;
    print::warnings(&job.input, &generation.warnings);
    print::warnings(&job.output, &generation.findings);
    let action = generation.provenance.action.replace('_', " ");
    if !generation.ignored_words.is_empty() {
        print::warning(format!(
            "the model makes a plain \"{action}\" and ignores: {}",
            generation.ignored_words.join(", ")
        ));
    }
    if args.json {
        print::json(&Report {
            input: &job.input.to_string_lossy(),
            output: &job.output.to_string_lossy(),
            generation,
        })?;
    } else {
        print::line(format!(
            "{}: {action}, {:.2} s, as clip `{}`",
            job.output.display(),
            generation.seconds,
            generation.clip
        ));
    }
    Ok(Outcome::AllWell)
}
