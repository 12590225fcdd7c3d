//! `rigline generate`.

use std::path::PathBuf;

use rigline_anim::anatomy::Facing;
use rigline_base::error::Result;
use rigline_models::{Constraints, GenerateOptions, Keep, source as models};
use rigline_nn::flow::Sampler;
use serde::Serialize;

use super::{
    Outcome,
    device::DeviceArgs,
    print,
    reading::Reading,
    writing::{self, Writing},
};
use crate::{
    generate::{Generation, GenerationReport},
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
    /// The clip's length, from 0.1 to 600 [default: about 2 for each action]
    #[arg(long)]
    seconds: Option<f64>,
    /// How many takes to add, from this seed on. The best has the name, and the others get _2, _3 and so on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=100))]
    takes: u8,
    /// Make the clip end as it starts, even if its action is no cycle
    #[arg(long = "loop")]
    is_loop: bool,
    /// Make locomotion travel, at the speed that its feet imply
    #[arg(long)]
    root_motion: bool,
    /// Write the network's first sample, with no repair and no choice among samples
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    edit: Edit,
    /// The way that the rig faces, with Y up, if it is misjudged
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, ignore_case = true)]
    forward: Option<Facing>,
    /// A model's folder, a name that `rigline model list` shows, or `starter` for the embedded model
    #[arg(long, default_value = models::EMBEDDED)]
    model: PathBuf,
    /// How to get from noise to motion [default: the model's]
    #[arg(long, ignore_case = true)]
    sampler: Option<Sampler>,
    /// Steps of the sampler [default: the model's]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// How hard to steer towards the prompt, from 1 to 20 [default: the model's]
    #[arg(long)]
    guidance: Option<f64>,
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

#[derive(clap::Args)]
pub struct Edit {
    /// Keep parts of this clip of the rig, and make the rest [default: its first and last frames]
    #[arg(long, value_name = "CLIP")]
    edit: Option<String>,
    /// The frames to keep, counted from 0; the last is -1
    #[arg(long, value_name = "N,..", requires = "edit", value_delimiter = ',', allow_hyphen_values = true)]
    keep_frames: Vec<i64>,
    /// The joints to keep, each with all below it
    #[arg(long, value_name = "JOINT,..", requires = "edit", value_delimiter = ',')]
    keep_joints: Vec<String>,
}

impl Edit {
    pub fn keep(&self) -> Option<Keep> {
        let is_plain = self.keep_frames.is_empty() && self.keep_joints.is_empty();
        let frames = if is_plain { vec![0, -1] } else { self.keep_frames.clone() };
        Some(Keep { clip: self.edit.clone()?, frames, joints: self.keep_joints.clone() })
    }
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
    let options = GenerateOptions {
        prompt: args.prompt,
        seed: args.seed,
        seconds: args.seconds,
        sampler: args.sampler,
        steps: args.steps,
        guidance: args.guidance,
        constraints: Constraints { keep: args.edit.keep() },
        is_loop: args.is_loop,
        root_motion: args.root_motion,
        raw: args.raw,
    };
    options.check()?;
    let job = Generation {
        load: args.reading.options(&args.rig),
        model: models::folder(&args.model).map(PathBuf::from),
        device: args.device.choice()?,
        input: args.rig,
        output,
        takes: args.takes.into(),
        name: args.name,
        forward: args.forward,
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
