//! `rigline train`.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{Outcome, device::DeviceArgs, print};
use crate::{
    error::{Error, Result},
    unimate::{
        Model, released,
        train::{Corpus, Recipe, STARTER_RECIPE, Trainer},
    },
    yaml,
};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

/// Train a model on a corpus of captioned clips, or resume its training
#[derive(clap::Args)]
pub struct Args {
    /// A folder with `clips.jsonl`; only its `train` split is used
    corpus: PathBuf,
    /// The model folder to write, for --model; a checkpoint in it is resumed
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The architecture, sizes and rates [default: the embedded model's; with --from, the UniMate paper's rates]
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// Start from the weights of this model
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
    /// Train for this many steps in all, not the recipe's
    #[arg(long)]
    steps: Option<NonZeroUsize>,
    /// Stop after this many steps of this run, to resume later
    #[arg(long, value_name = "STEPS")]
    pause_after: Option<NonZeroUsize>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// The trainer of either architecture.
trait Training {
    fn steps_done(&self) -> usize;
    fn step(&mut self) -> Result<f64>;
    fn save(&self) -> Result<()>;
}

macro_rules! training {
    ($($trainer:ty),*) => {$(
        impl Training for $trainer {
            fn steps_done(&self) -> usize {
                self.steps_done()
            }
            fn step(&mut self) -> Result<f64> {
                self.step()
            }
            fn save(&self) -> Result<()> {
                self.save()
            }
        }
    )*};
}
training!(Trainer, released::train::Trainer);

pub fn run(args: Args) -> Result<Outcome> {
    let (text, base) =
        (args.recipe.as_deref().map(yaml::read).transpose()?, args.from.as_deref().map(Model::locate).transpose()?);
    let is_released = text.as_deref().is_some_and(released::train::Recipe::is_in)
        || base.as_deref().is_some_and(released::Model::is_in);
    if is_released {
        train_released(&args, text.as_deref(), base.as_deref())
    } else {
        train_starter(&args, text.as_deref())
    }
}

fn in_recipe(args: &Args, error: Error) -> Error {
    args.recipe.iter().fold(error, |error, path| error.in_file(path))
}

fn train_starter(args: &Args, text: Option<&str>) -> Result<Outcome> {
    if let Some(from) = &args.from {
        return Err(Error::usage("it is no model of the paper's architecture", "name the folder of one").in_file(from));
    }
    let compute = args.device.choice()?.for_small_network().open()?;
    args.device.say(&compute);
    let mut recipe = Recipe::parse(text.unwrap_or(STARTER_RECIPE)).map_err(|error| in_recipe(args, error))?;
    recipe.steps = args.steps.map_or(recipe.steps, NonZeroUsize::get);
    let corpus = Corpus::load(&args.corpus, &recipe)?;
    corpus.errors.iter().for_each(print::error);
    let (outcome, steps) = (Outcome::failed_if(!corpus.errors.is_empty()), recipe.steps);
    print::message(format!(
        "{} on {}",
        print::count(corpus.examples.len(), "phrase"),
        print::count(corpus.figures.len(), "rig")
    ));
    train(&mut Trainer::open(recipe, corpus, &args.output, &compute)?, args, steps).map(|()| outcome)
}

fn train_released(args: &Args, text: Option<&str>, base: Option<&Path>) -> Result<Outcome> {
    let recipe = text.map(released::train::Recipe::parse).transpose().map_err(|error| in_recipe(args, error))?;
    let (mut recipe, compute) = (recipe.unwrap_or_default(), args.device.choice()?.open()?);
    recipe.steps = args.steps.map_or(recipe.steps, NonZeroUsize::get);
    let steps = recipe.steps;
    let mut trainer = released::train::Trainer::open(recipe, &args.corpus, base, &args.output, &compute)?;
    let corpus = &trainer.corpus;
    corpus.errors.iter().for_each(print::error);
    let outcome = Outcome::failed_if(!corpus.errors.is_empty());
    let clips = print::count(corpus.rigs.iter().map(|rig| rig.clips.len()).sum(), "clip");
    print::message(format!("{clips} on {}, with {compute}", print::count(corpus.rigs.len(), "rig")));
    if corpus.left_out > 0 {
        print::message(format!(
            "left out as short, idle, spliced or uncaptioned: {}",
            print::count(corpus.left_out, "clip")
        ));
    }
    print::message(format!("licence: {}", trainer.licence()));
    train(&mut trainer, args, steps).map(|()| outcome)
}

fn train(trainer: &mut impl Training, args: &Args, steps: usize) -> Result<()> {
    if trainer.steps_done() > 0 {
        print::message(format!("resuming after step {}", trainer.steps_done()));
    }
    let end = args.pause_after.map_or(steps, |more| steps.min(trainer.steps_done().saturating_add(more.get())));
    let loss = train_until(trainer, end, steps)?;
    if args.json {
        print::json(
            &serde_json::json!({ "model": args.output.to_string_lossy(), "steps_done": end, "steps": steps, "loss": loss }),
        )?;
    } else {
        print::line(args.output.display());
    }
    Ok(())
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
