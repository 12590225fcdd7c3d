//! `rigline train`.

use std::{
    num::NonZeroUsize,
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{Outcome, print};
use crate::{
    error::Result,
    unimate::train::{Corpus, Recipe, STARTER_RECIPE, Trainer},
    yaml,
};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

/// Train a starter model on a corpus of captioned clips, or resume its training
#[derive(clap::Args)]
pub struct Args {
    /// A folder with `clips.jsonl`; only its `train` split is used
    corpus: PathBuf,
    /// The model folder to write, for --model; a checkpoint in it is resumed
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Sizes, rates and actions [default: those of the embedded model]
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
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

pub fn run(args: Args) -> Result<Outcome> {
    let mut recipe = match &args.recipe {
        Some(path) => Recipe::parse(&yaml::read(path)?).map_err(|error| error.in_file(path))?,
        None => Recipe::parse(STARTER_RECIPE)?,
    };
    recipe.steps = args.steps.map_or(recipe.steps, NonZeroUsize::get);
    let corpus = Corpus::load(&args.corpus, &recipe)?;
    corpus.errors.iter().for_each(print::error);
    let (outcome, steps) = (Outcome::failed_if(!corpus.errors.is_empty()), recipe.steps);
    print::message(format!(
        "{} on {}",
        print::count(corpus.examples.len(), "phrase"),
        print::count(corpus.figures.len(), "rig")
    ));

    let mut trainer = Trainer::open(recipe, corpus, &args.output)?;
    if trainer.steps_done() > 0 {
        print::message(format!("resuming after step {}", trainer.steps_done()));
    }
    let end = args.pause_after.map_or(steps, |more| steps.min(trainer.steps_done().saturating_add(more.get())));
    let loss = train_until(&mut trainer, end, steps)?;
    if args.json {
        print::json(
            &serde_json::json!({ "model": args.output.to_string_lossy(), "steps_done": end, "steps": steps, "loss": loss }),
        )?;
    } else {
        print::line(args.output.display());
    }
    Ok(outcome)
}

/// Returns the mean loss since the checkpoint before the last, if any step was left to take.
fn train_until(trainer: &mut Trainer, end: usize, steps: usize) -> Result<Option<f64>> {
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
