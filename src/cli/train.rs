//! `rigline train`.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use rigline_base::{
    error::{Error, Result},
    yaml,
};
use rigline_models::{
    clips::{Clips, Split},
    source as models, starter,
    train::{Corpus, Recipe, STARTER_RECIPE, Trainer, Training, held_out_error},
    unimate,
};
use serde::Serialize;

use super::{
    Outcome,
    device::{DeviceArgs, hand_over},
    print,
    reading::Reading,
};
use crate::{asset::Warning, guard::Document};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

/// Train a model on a corpus of captioned clips, or resume its training
#[derive(clap::Args)]
pub struct Args {
    /// The model folder to write, for --model; a checkpoint in it is resumed
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace a model in that folder that has no checkpoint to resume
    #[arg(long)]
    overwrite: bool,
    /// The architecture, sizes and rates [default: the embedded model's; with --from, gentle rates]
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// Fine-tune this model: `starter`, a released model's name, or a folder
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
    /// Train for this many steps in all, not the recipe's
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroUsize>,
    /// Stop after this many steps of this run, to resume later
    #[arg(long, value_name = "N")]
    pause_after: Option<NonZeroUsize>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Args)]
pub struct Data {
    /// Folders of FBX, glTF, USD or BVH clips, or corpora with `clips.jsonl`
    #[arg(value_name = "CLIPS", required = true)]
    folders: Vec<PathBuf>,
    /// A CSV file with the columns caption, and file or clip [default: CLIPS/captions.csv, or the clips' names]
    #[arg(long, value_name = "FILE")]
    captions: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Data {
    pub fn list(&self) -> Result<Clips> {
        Clips::of(
            &self.folders,
            self.captions.as_deref(),
            Box::new(crate::generate::Library(self.reading.options(&self.folders[0]))),
        )
    }
}

#[derive(Serialize)]
struct Report {
    output: String,
    steps_done: usize,
    steps: usize,
    loss: Option<f64>,
    held_out_error: Option<Change>,
    /// The files that were left out.
    errors: Vec<print::Failure>,
}

#[derive(Clone, Copy, Serialize)]
struct Change {
    before: f64,
    after: f64,
}

pub fn run(args: Args) -> Result<Outcome> {
    let text = args.recipe.as_deref().map(yaml::read).transpose()?;
    let base = args.from.as_deref().and_then(models::folder).map(models::locate).transpose()?;
    let is_for_released = text.as_deref().map(unimate::train::Recipe::is_in).transpose();
    let is_released = is_for_released.map_err(|error| in_recipe(&args, error))? == Some(true)
        || base.as_deref().is_some_and(unimate::UniMate::is_in);
    if is_released && args.from.is_some() && base.is_none() {
        return Err(Error::usage("the recipe is for the paper's architecture", "leave out --from starter"));
    }
    let device = args.device.choice()?;
    hand_over(if is_released { device } else { device.for_small_network() })?;
    let train = if is_released { train_released } else { train_starter };
    let report = train(&args, text.as_deref(), base.as_deref())?;
    if let Some(Change { before, after }) = report.held_out_error {
        print::message(format!("the error on the held-out clips went from {before:.4} to {after:.4}"));
    }
    if args.json {
        print::json(&report)?;
    } else {
        print::line(args.output.display());
    }
    Ok(Outcome::failed_if(!report.errors.is_empty()))
}

/// The files in a folder with no checkpoint are not those of this run.
fn guard_output(args: &Args) -> Result<()> {
    let names = ["config.json", "motion.safetensors", "text.safetensors", "vocabulary.json", "weights.safetensors"];
    let check = |name: &str| Document::HandedOver.check(&args.output.join(name), args.overwrite);
    if rigline_nn::checkpoint::is_in(&args.output) { Ok(()) } else { names.into_iter().try_for_each(check) }
}

fn in_recipe(args: &Args, error: Error) -> Error {
    args.recipe.iter().fold(error, |error, path| error.in_file(path))
}

fn train_starter(args: &Args, text: Option<&str>, folder: Option<&Path>) -> Result<Report> {
    let choice = args.device.choice()?;
    let compute = choice.for_small_network().open()?;
    args.device.say(&compute);
    if folder.is_some_and(|folder| folder.canonicalize().ok() == args.output.canonicalize().ok() && folder.exists()) {
        return Err(Error::usage("it is the model to start from", "name another output folder").in_file(&args.output));
    }
    guard_output(args)?;
    starter::refuse_version_1(&args.output)?;
    let base = args.from.as_ref().map(|_| starter::Starter::open(folder, choice)).transpose()?;
    let mut recipe = match (text, &base) {
        (None, Some(base)) => Recipe::to_tune(&base.config),
        _ => Recipe::parse(text.unwrap_or(STARTER_RECIPE)).map_err(|error| in_recipe(args, error))?,
    };
    recipe.steps = args.steps.map_or(recipe.steps, NonZeroUsize::get);
    let clips = args.data.list()?;
    let corpus = Corpus::load(&clips, Split::Training, &recipe)?;
    let (errors, steps) = (tell(clips.errors.iter().chain(&corpus.errors)), recipe.steps);
    print::warnings(&clips.source, &Warning::list(&corpus.notes));
    print::flush_warnings();
    let [used, lessons, rigs] = corpus.counts();
    let [used, lessons, rigs, held_out] =
        [(used, "clip"), (lessons, "lesson"), (rigs, "rig"), (clips.count(Split::HeldOut), "clip")]
            .map(|(n, what)| print::count(n, what));
    print::message(format!("{lessons} from {used} on {rigs}; {held_out} held out"));

    let in_clips = |error: Error| error.in_file(&clips.source);
    let mut trainer = Trainer::open(recipe, corpus, base.as_ref(), &args.output, &compute).map_err(in_clips)?;
    let before = base.map(|base| held_out_error(&base, &clips)).transpose()?;
    if before == Some(None) {
        print::warning("no clip is held out, so the gain cannot be measured; add a second clip of some action");
    }
    let mut report = train(&mut trainer, args, steps, errors)?;
    if let Some(before) = before.flatten() {
        let after = held_out_error(&starter::Starter::open(Some(&args.output), choice)?, &clips)?;
        report.held_out_error = after.map(|after| Change { before, after });
    }
    Ok(report)
}

fn train_released(args: &Args, text: Option<&str>, base: Option<&Path>) -> Result<Report> {
    let recipe = text.map(unimate::train::Recipe::parse).transpose().map_err(|error| in_recipe(args, error))?;
    let (mut recipe, compute) = (recipe.unwrap_or_default(), args.device.choice()?.open()?);
    recipe.steps = args.steps.map_or(recipe.steps, NonZeroUsize::get);
    let steps = recipe.steps;
    let listed = args.data.list()?;
    let mut errors = tell(&listed.errors);
    let mut trainer = unimate::train::Trainer::open(recipe, &listed, base, &args.output, &compute)?;
    guard_output(args)?;
    let corpus = &trainer.corpus;
    errors.extend(tell(&corpus.errors));
    let clips = print::count(corpus.rigs.iter().map(|rig| rig.clips.len()).sum(), "clip");
    print::message(format!("{clips} on {}, with {compute}", print::count(corpus.rigs.len(), "rig")));
    if corpus.left_out > 0 {
        print::message(format!(
            "left out as short, idle, spliced or uncaptioned: {}",
            print::count(corpus.left_out, "clip")
        ));
    }
    print::message(format!("licence: {}", trainer.licence()));
    train(&mut trainer, args, steps, errors)
}

/// Prints errors now, and gives them as the report lists them.
pub fn tell<'a>(errors: impl IntoIterator<Item = &'a Error>) -> Vec<print::Failure> {
    errors.into_iter().inspect(|error| print::error(error)).map(Into::into).collect()
}

fn train(trainer: &mut impl Training, args: &Args, steps: usize, errors: Vec<print::Failure>) -> Result<Report> {
    if trainer.steps_done() > 0 {
        print::message(format!("resuming after step {}", trainer.steps_done()));
    }
    let end = args.pause_after.map_or(steps, |more| steps.min(trainer.steps_done().saturating_add(more.get())));
    let loss = train_until(trainer, end, steps)?;
    let output = args.output.to_string_lossy().into();
    Ok(Report { output, steps_done: end, steps, loss, held_out_error: None, errors })
}

/// Returns the mean loss since the checkpoint before the last, if any step was left to take.
fn train_until(trainer: &mut impl Training, end: usize, steps: usize) -> Result<Option<f64>> {
    let bar = print::progress("training", steps).with_position(trainer.steps_done() as u64);
    bar.reset_eta();
    let (mut losses, mut mean, mut saved) = (Vec::new(), None, Instant::now());
    // A folder that cannot be written shows now, and not a minute later.
    trainer.save()?;
    while trainer.steps_done() < end {
        losses.push(trainer.step()?);
        let loss = *mean.insert(losses.iter().sum::<f64>() / losses.len() as f64);
        bar.set_message(format!("loss {loss:.4}"));
        bar.inc(1);
        if saved.elapsed() > CHECKPOINT_INTERVAL || trainer.steps_done() == end {
            trainer.save()?;
            print::message(format!("step {} of {steps}: loss {loss:.4}", trainer.steps_done()));
            (losses, saved) = (Vec::new(), Instant::now());
        }
    }
    Ok(mean)
}
