//! `rigline generate`.

use std::path::PathBuf;

use rigline_base::error::Result;
use rigline_models::{GenerateOptions, source as models};
use serde::Serialize;

use super::{
    Outcome,
    device::DeviceArgs,
    print,
    reading::Reading,
    writing::{self, Writing},
};
use crate::{
    generate::{DEFAULT_NAME, Generation, GenerationReport},
    worker::Worker,
};

const NAME_HELP: &str =
    "The new clip's name. With several takes, the best gets this name and the others get _2, _3 and so on";

/// Animate a rig from a sentence
#[derive(clap::Args)]
#[command(mut_arg("name", |name| name.default_value(DEFAULT_NAME).help(NAME_HELP)))]
#[command(mut_arg("model", |model| model.default_value(models::EMBEDDED)))]
pub struct Args {
    /// An FBX, glTF, USD or BVH file with a skeleton, or with a hierarchy of parts
    rig: PathBuf,
    /// The file to write: the whole asset and the new clip
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: GenerateOptions,
    #[command(flatten)]
    device: DeviceArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    writing: Writing,
}

#[derive(Serialize)]
struct Report<'a> {
    input: &'a str,
    output: &'a str,
    #[serde(flatten)]
    generation: GenerationReport,
}

pub fn run(args: Args) -> Result<Outcome> {
    let output = args.writing.to_file(&args.rig, &args.output)?;
    let mut options = args.options;
    options.check()?;
    let job = Generation {
        load: args.reading.options(&args.rig),
        model: options.model.take().as_deref().and_then(models::folder).map(PathBuf::from),
        device: args.device.choice()?,
        input: args.rig,
        output,
        options,
    };
    let bar = print::progress("generating", 100);
    let generation =
        Worker::default().run_with_progress(&job, |done, all| bar.set_position((100 * done / all.max(1)) as u64));
    drop(bar);
    let generation = generation?;
    args.device.say(&generation.device);
    print::warnings(&job.input, &generation.export.warnings);
    generation.takes.iter().for_each(|take| print::findings(&args.output, &take.findings));
    if !generation.ignored_words.is_empty() {
        print::warning(format!("the model ignores: {}", generation.ignored_words.join(", ")));
    }
    if args.json {
        print::json(&Report {
            input: &job.input.to_string_lossy(),
            output: &args.output.to_string_lossy(),
            generation,
        })?;
    } else {
        for take in &generation.takes {
            let action = take.provenance.action.as_ref().map(|action| format!("{action}, ")).unwrap_or_default();
            print::line(format!("{}: {action}{:.2} s, as clip `{}`", args.output.display(), take.seconds, take.clip));
        }
        writing::print_rest(&generation.export, &job.output);
    }
    Ok(Outcome::AllWell)
}
