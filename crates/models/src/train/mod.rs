//! Trains a starter model on a corpus.
//!
//! A [`Corpus`] holds clips as tracks of proxy poses, and the *lessons* that are cut from them: stretches of motion with
//! captions. Each time a lesson is drawn it becomes an *example*, on another body and in other words.
//!
//! A step's random draws depend only on the seed and the step's number, so a resumed run ends with the same weights as
//! an unbroken one.

mod bodies;
mod corpus;
mod example;
mod lessons;
mod loss;
mod recipe;
mod tuning;
mod wording;

use std::{
    mem,
    path::{Path, PathBuf},
};

pub use corpus::Corpus;
use loss::Shard;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
pub use recipe::{Recipe, STARTER_RECIPE, check_run};
use rigline_base::error::{Error, Result};
use rigline_nn::{
    checkpoint,
    device::Compute,
    graph::{Engine, Muon, Rates, Weights},
};
pub use tuning::held_out_error;
pub(crate) use wording::is_subject;

use crate::{
    MotionModel,
    starter::{self, Starter, network::Network, text::Vocabulary},
};

/// A batch is cut into shards of about this many samples, which run side by side.
const SHARD: usize = 40;
const WARM_UP_STEPS: f32 = 50.0;
/// The last part of the run, over which the rate falls to nothing.
const COOL_DOWN: f32 = 0.6;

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
    vocabulary: Vocabulary,
    folder: PathBuf,
    network: Network,
    engine: Engine,
    optimiser: Muon,
    /// A sum of gradients for each thread.
    sums: Vec<Weights>,
    /// Made during the step before.
    next_batch: Vec<Shard>,
    steps_done: usize,
}

impl Trainer {
    /// Starts afresh or from the weights of `base`, or goes on from the checkpoint in `folder`.
    pub fn open(
        recipe: Recipe,
        mut corpus: Corpus,
        base: Option<&Starter>,
        folder: &Path,
        compute: &Compute,
    ) -> Result<Self> {
        if corpus.lessons.is_empty() {
            return Err(Error::new("there is no usable clip to train on", "add clips, or name or caption those there"));
        }
        if base.is_some_and(|base| base.config.network != recipe.network) {
            let remedy = "give the recipe the network of that model's config.json";
            return Err(Error::usage("the recipe does not fit the model to start from", remedy));
        }
        let vocabulary = corpus.vocabulary(base.map(|base| &base.vocabulary));
        base.map(|base| corpus.rehearse(base, &recipe)).transpose()?;
        let network = Network::new(&recipe.network);
        let weights =
            base.map_or_else(|| Weights::untrained(&network.layout, recipe.seed), |base| base.weights.clone());
        let (mut optimiser, engine) = (Muon::new(weights), Engine::fastest(&compute.device));
        let identity = serde_json::json!([recipe, base.map(|base| base.card().hash), corpus.lessons.len()]);
        let steps_done = checkpoint::resume(folder, &identity, |state| optimiser.restore(state))?;
        let next_batch = batch(&corpus, &recipe, steps_done + 1);
        let sums = vec![Weights::zeros(&network.layout); rayon::current_num_threads().min(next_batch.len())];
        let folder = folder.to_owned();
        Ok(Self {
            recipe,
            identity,
            corpus,
            vocabulary,
            folder,
            network,
            engine,
            optimiser,
            sums,
            next_batch,
            steps_done,
        })
    }

    fn rates(&self, step: usize) -> Rates {
        let (step, steps) = (step as f32, self.recipe.steps as f32);
        let share = (step / WARM_UP_STEPS).min((1.0 - step / steps) / COOL_DOWN + 0.01).min(1.0);
        let average = (10.0 / (step + 10.0)).max(0.005);
        Rates { adam: self.recipe.adam_rate as f32 * share, muon: self.recipe.muon_rate as f32 * share, average }
    }
}

impl Training for Trainer {
    fn steps_done(&self) -> usize {
        self.steps_done
    }

    fn step(&mut self) -> Result<f64> {
        let (step, shards) = (self.steps_done + 1, mem::take(&mut self.next_batch));
        let Self { recipe, corpus, network, engine, optimiser, sums, .. } = self;
        let shares = shards.par_chunks(shards.len().div_ceil(sums.len()));
        sums.par_iter_mut().for_each(Weights::clear);
        let learn = |(shards, sum): (&[Shard], &mut Weights)| {
            shards.iter().map(|shard| shard.learn(network, &optimiser.weights, engine, recipe.batch, sum)).sum()
        };
        let (losses, next_batch): (Result<Vec<f32>>, _) =
            rayon::join(|| shares.zip(&mut *sums).map(learn).collect(), || batch(corpus, recipe, step + 1));
        let loss = f64::from(losses?.into_iter().sum::<f32>()) / recipe.batch as f64;
        if !loss.is_finite() {
            return Err(Error::new(format!("training diverged at step {step}"), "lower the recipe's rates"));
        }
        let rates = self.rates(step);
        if let Some((sum, others)) = self.sums.split_first_mut() {
            others.iter().for_each(|other| sum.add(other));
            self.optimiser.update(step, sum, &rates);
        }
        (self.steps_done, self.next_batch) = (step, next_batch);
        Ok(loss)
    }

    fn save(&self) -> Result<()> {
        checkpoint::save(&self.folder, &self.identity, self.steps_done, self.optimiser.state()?)?;
        starter::write_folder(&self.folder, &self.recipe.config(), &self.vocabulary, &self.optimiser.average)
    }
}

fn batch(corpus: &Corpus, recipe: &Recipe, step: usize) -> Vec<Shard> {
    let shards = recipe.batch.div_ceil(SHARD);
    let shard = |index: usize| {
        let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed);
        rng.set_stream((step * shards + index) as u64);
        let size = (index + 1) * recipe.batch / shards - index * recipe.batch / shards;
        let mut shard = Shard::of(&corpus.draw(size, step, &mut rng), &corpus.lexicon, recipe.noise_at(step), &mut rng);
        shard.trains_critic = index.is_multiple_of(2);
        shard
    };
    (0..shards).into_par_iter().map(shard).collect()
}
