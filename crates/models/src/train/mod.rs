//! Trains a starter model on a corpus.
//!
//! A step's random draws depend only on the seed and the step's number, so a resumed run ends with the same weights as
//! an unbroken one.

mod align;
mod augment;
mod corpus;
mod cut;
mod loss;
mod manners;
mod recipe;
#[cfg(test)]
mod tests;
mod tuning;
mod turning;

use std::path::{Path, PathBuf};

use rand::{Rng, SeedableRng, distr::weighted::WeightedIndex};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

pub use corpus::Corpus;
use loss::Sample;
pub use recipe::{Recipe, STARTER_RECIPE, check_run};
use rigline_nn::{
    checkpoint,
    optimiser::{Optimiser, Rates},
};
pub use tuning::held_out_error;

use rigline_base::error::{Error, Result};
use rigline_nn::device::Compute;

use super::starter::{self, Network};
use crate::MotionModel;

/// A batch is sorted by size and cut into shards of this many samples, which need little padding and run side by side.
const SHARD: usize = 16;
const WARM_UP_STEPS: f64 = 50.0;
/// The last part of the run, over which the rate falls to nothing.
const COOL_DOWN: f64 = 0.6;

/// The trainer of either architecture.
pub trait Training {
    fn steps_done(&self) -> usize;

    /// Takes one step, and returns its loss.
    fn step(&mut self) -> Result<f64>;

    /// Writes the checkpoint, and the model as it stands.
    fn save(&self) -> Result<()>;
}

pub struct Trainer {
    recipe: Recipe,
    /// All that must be the same for a run to resume.
    identity: serde_json::Value,
    corpus: Corpus,
    draw: WeightedIndex<f64>,
    folder: PathBuf,
    network: Network,
    optimiser: Optimiser,
    steps_done: usize,
}

impl Trainer {
    /// Starts afresh or from the weights of `base`, or goes on from the checkpoint in `folder`.
    pub fn open(
        recipe: Recipe,
        mut corpus: Corpus,
        base: Option<&starter::Starter>,
        folder: &Path,
        compute: &Compute,
    ) -> Result<Self> {
        let device = compute.device.clone();
        let (network, mut optimiser) =
            Optimiser::start(recipe.seed, &device, |vb| Network::load(vb, &recipe.config()))?;
        let lacking = match base {
            Some(base) => {
                tuning::start_from(base, &recipe, &mut optimiser, &device)?;
                let lacking = corpus.examples.is_empty().then_some("an action that the model knows".into());
                corpus.rehearse(base)?;
                lacking
            }
            // A model would claim to know such an action, and answer it with arbitrary motion.
            None => corpus.lacking().first().map(|&action| format!("`{}`", recipe.actions[action].name)),
        };
        if let Some(action) = lacking {
            let remedy = "add or caption such clips; --from starter needs only a few, of any action";
            return Err(Error::new(format!("there is no usable clip of {action} to train on"), remedy));
        }
        let identity = serde_json::json!([recipe, base.map(|base| base.card().hash), corpus.examples.len()]);
        let steps_done = checkpoint::resume(folder, &identity, &mut optimiser, &device)?;
        let draw = WeightedIndex::new(corpus.examples.iter().map(|example| example.weight))
            .map_err(|error| Error::usage(format!("the actions cannot be drawn: {error}"), "check their weights"))?;
        Ok(Self { recipe, identity, corpus, draw, folder: folder.to_owned(), network, optimiser, steps_done })
    }

    fn sample(&self, rng: &mut impl Rng) -> Sample {
        let example = &self.corpus.examples[rng.sample(&self.draw)];
        let action = &self.corpus.actions[example.action];
        let (figure, mut phrase) = augment::vary(&self.corpus.figures[example.rig], example, action, rng);
        let label = manners::teach(example, action, &figure, &mut phrase, rng);
        Sample { figure, phrase, label }
    }

    fn rates(&self, step: usize) -> Rates {
        let (step, steps) = (step as f64, self.recipe.steps as f64);
        let share = (step / WARM_UP_STEPS).min((1.0 - step / steps) / COOL_DOWN + 0.01).min(1.0);
        let average = (10.0 / (step + 10.0)).max(0.005);
        Rates { adam: self.recipe.adam_rate * share, muon: self.recipe.muon_rate * share, average }
    }
}

impl Training for Trainer {
    fn steps_done(&self) -> usize {
        self.steps_done
    }

    fn step(&mut self) -> Result<f64> {
        let (step, batch) = (self.steps_done + 1, self.recipe.batch);
        let mut rng = ChaCha8Rng::seed_from_u64(self.recipe.seed);
        rng.set_stream(step as u64);
        let mut samples: Vec<Sample> = (0..batch).map(|_| self.sample(&mut rng)).collect();
        samples.sort_by_key(|sample| sample.figure.len());

        let shards: Vec<_> = samples.chunks(SHARD).map(|shard| (shard, ChaCha8Rng::from_rng(&mut rng))).collect();
        let results = shards.into_par_iter().map(|(shard, mut rng)| {
            let loss = (loss::total(&self.network, shard, &mut rng)? / batch as f64)?;
            Ok((f64::from(loss.to_scalar::<f32>()?), loss.backward()?))
        });
        let (losses, gradients): (Vec<f64>, Vec<_>) = results.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let loss: f64 = losses.iter().sum();
        if !loss.is_finite() {
            return Err(Error::new(format!("training diverged at step {step}"), "lower the recipe's rates"));
        }
        self.optimiser.update(step, &gradients, &self.rates(step))?;
        self.steps_done = step;
        Ok(loss)
    }

    fn save(&self) -> Result<()> {
        checkpoint::save(&self.folder, &self.identity, self.steps_done, &self.optimiser)?;
        starter::write_folder(&self.folder, &self.recipe.config(), self.optimiser.averages())
    }
}
