//! Trains the paper's network as its authors do, at any size, from nothing or from a model's weights.
//!
//! A sample's random draws depend only on the seed and its number, so a resumed run ends with the same weights as an
//! unbroken one.

mod augment;
mod corpus;
mod filter;
#[cfg(test)]
mod golden;
mod loss;
mod recipe;
mod schedule;

use std::path::{Path, PathBuf};

use candle_core::{Device, Shape};
use rand::{Rng, SeedableRng, distr::weighted::WeightedIndex};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde_json::{Value, json};

use augment::Motion;
use corpus::Corpus;
use loss::{Loss, Sample};
pub use recipe::Recipe;

use rigline_base::error::{Error, Result};
use rigline_nn::{
    checkpoint,
    device::{Compute, in_batches, training_batch_size},
    flow,
    optimiser::{Optimiser, Parameters, starting_weight},
};

use super::{
    data::{Row, Statistics, features, matrix, motion_tensor},
    files::{Card, Folder},
    memory,
    network::{Network, TEXT_WIDTH},
    source,
};
use crate::{clips::Clips, train::Training};

/// How often a sample has no caption, which guidance needs.
const UNPROMPTED: f64 = 0.1;
const WEIGHT_DECAY: f64 = 1e-5;
/// The name of the statistics of a model that is trained from nothing.
const OWN_FAMILY: &str = "corpus";

pub struct Trainer {
    recipe: Recipe,
    pub corpus: Corpus,
    /// Of a rig. Each clip of a rig with `n` has the weight `1/√n`.
    draw: WeightedIndex<f64>,
    card: Card,
    statistics: Statistics,
    /// All that must be the same for a run to resume.
    identity: Value,
    folder: PathBuf,
    device: Device,
    network: Network,
    optimiser: Optimiser,
    steps_done: usize,
}

impl Trainer {
    /// Starts from the model in `base` or from nothing, or goes on from the checkpoint in `folder`.
    pub fn open(recipe: Recipe, corpus: &Clips, base: Option<&Path>, folder: &Path, compute: &Compute) -> Result<Self> {
        let device = compute.device.clone();
        if Folder::is_at(folder) && !checkpoint::is_in(folder) {
            return Err(
                Error::usage("it holds a model, and no run to resume", "name another output folder").in_file(folder)
            );
        }
        if base.is_some() && recipe.network.is_some() {
            return Err(Error::usage("the model to start from has its own sizes", "take `network` out of the recipe"));
        }
        let base = base.map(Folder::open).transpose()?;
        let config = base.as_ref().map_or_else(|| recipe.config(), |base| base.card.config.clone());
        let most_joints = base.as_ref().map_or(config.dataset.max_joints, |base| base.card.most_joints);
        let inherited = base.as_ref().map(|base| base.card.family(None)).transpose()?;
        let family = inherited.map_or(OWN_FAMILY, |(family, _)| family);
        let corpus = Corpus::load(corpus, most_joints, family)?;
        let statistics = inherited.map_or_else(|| corpus.statistics(), |(_, statistics)| statistics.clone());
        let joints = corpus.rigs.iter().map(|rig| rig.labels.len()).max().unwrap_or(0);
        if device.is_cpu() {
            memory::check_training(&config, joints + 1, recipe.batch.min(rayon::current_num_threads()))?;
        }

        let parameters = Parameters::default();
        let weight = |shape: Shape, name: &str| {
            let weight = match &base {
                Some(base) => base.weights.get(name, shape, &device)?,
                None => {
                    starting_weight(recipe.seed, name, schedule::starting_weight(name, shape.dims()), shape, &device)?
                }
            };
            Ok(parameters.add(name, &weight)?)
        };
        let network =
            source::build(&device, weight, |vb| Network::load(vb, config.clone())?.with_precision(compute.precision))?;
        let mut optimiser = parameters.into_optimiser()?;
        base.iter().try_for_each(|base| base.weights.check_all_used(optimiser.averages().map(|(name, _)| name)))?;
        let identity =
            json!({ "recipe": recipe, "from": base.as_ref().map(|base| &base.hash), "corpus": corpus.hash() });
        let steps_done = checkpoint::resume(folder, &identity, |state| optimiser.restore(state, &device))?;

        let card = Card {
            name: recipe.name.clone(),
            licence: licence(&recipe, base.as_ref().map(|base| &base.card)),
            guidance: base.as_ref().map_or(3.0, |base| base.card.guidance),
            statistics: [(family.to_owned(), statistics.clone())].into(),
            most_joints,
            config,
        };
        let draw = WeightedIndex::new(corpus.rigs.iter().map(|rig| (rig.clips.len() as f64).sqrt()))
            .map_err(|error| Error::new(format!("the clips cannot be drawn: {error}"), "check the corpus"))?;
        let folder = folder.to_owned();
        Ok(Self { recipe, corpus, draw, card, statistics, identity, folder, device, network, optimiser, steps_done })
    }

    pub fn licence(&self) -> &str {
        &self.card.licence
    }

    fn sample(&self, number: usize) -> Result<Sample> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.recipe.seed);
        rng.set_stream(number as u64);
        let (vectors, config, device) = (&self.corpus.vectors, &self.card.config, &Device::Cpu);
        let rig = &self.corpus.rigs[rng.sample(&self.draw)];
        let clip = &rig.clips[rng.random_range(0..rig.clips.len())];
        let caption = &vectors[&clip.captions[rng.random_range(0..clip.captions.len())]];
        let caption = if rng.random_bool(UNPROMPTED) { &vec![0.0; TEXT_WIDTH] } else { caption };

        let length = config.dataset.max_motion_length.min(clip.frames.len());
        let frames = clip.frames[rng.random_range(0..=clip.frames.len() - length)..][..length].to_vec();
        let names = rig.labels.iter().map(|label| vectors[label].clone()).collect();
        let mut motion = Motion { skeleton: rig.skeleton.clone(), names, frames };
        if self.recipe.augment {
            motion.vary(&mut rng);
        }
        let Motion { skeleton, names, mut frames } = motion;
        let yaw = features::yaw(&frames[0]);
        features::realign(&skeleton, &mut frames, yaw);

        let motion =
            motion_tensor(&frames.iter().map(|frame| self.statistics.normalise(frame)).collect::<Vec<_>>(), device)?;
        let (means, spreads): (Vec<&Row>, Vec<&Row>) =
            (0..names.len()).map(|joint| self.statistics.of_joint(joint)).unzip();
        Ok(Sample {
            rig: skeleton.inputs(&names, &self.statistics, config.model.max_freqs, device)?,
            caption: matrix(&[caption], device)?.squeeze(0)?,
            noise: flow::noise(&mut rng, motion.shape(), device)?,
            time: rng.random(),
            mean: matrix(&means, device)?,
            spread: matrix(&spreads, device)?,
            motion,
        })
    }
}

impl Training for Trainer {
    fn steps_done(&self) -> usize {
        self.steps_done
    }

    fn step(&mut self) -> Result<f64> {
        let (step, batch) = (self.steps_done + 1, self.recipe.batch);
        let samples = (step * batch..(step + 1) * batch).into_par_iter().map(|number| self.sample(number));
        let mut samples = samples.collect::<Result<Vec<_>>>()?;
        let (mut loss, mut gradients) = (0.0, self.optimiser.no_gradients()?);
        let learn = |samples: &[Sample]| {
            let loss = (Loss::of(&self.network, samples)?.total()?.sum_all()? / batch as f64)?;
            Ok((loss.backward()?, f64::from(loss.to_scalar::<f32>()?)))
        };
        let mut add = |(store, part)| -> candle_core::Result<()> {
            gradients = self.optimiser.add_gradients(&gradients, &store)?;
            loss += part;
            Ok(())
        };
        if self.device.is_cpu() {
            // One sample to a thread needs no padding.
            for samples in samples.chunks(rayon::current_num_threads()) {
                let parts: candle_core::Result<Vec<_>> = samples.par_chunks(1).map(learn).collect();
                parts?.into_iter().try_for_each(&mut add)?;
            }
        } else {
            let (frames, joints) =
                (|sample: &Sample| sample.motion.dims()[2], |sample: &Sample| sample.rig.graph.joints);
            samples.sort_by_key(|sample| (frames(sample), joints(sample)));
            for alike in samples.chunk_by(|a, b| frames(a) == frames(b)) {
                let bytes = memory::of_training_sample(&self.card.config, alike.last().map_or(0, joints));
                let size = training_batch_size(&self.device, bytes as usize);
                in_batches(alike, size, |samples, _| add(learn(samples)?).map(|()| Vec::<()>::new()))?;
            }
        }
        let rate = self.recipe.rate * schedule::rate(step - 1, self.recipe.steps);
        self.optimiser.update_by_adam(step, gradients, rate, WEIGHT_DECAY, 1.0 - schedule::decay(step))?;
        self.steps_done = step;
        Ok(loss)
    }

    fn save(&self) -> Result<()> {
        checkpoint::save(&self.folder, &self.identity, self.steps_done, self.optimiser.state())?;
        Folder::write(&self.folder, &self.card, self.optimiser.averages())
    }
}

/// A recipe cannot lift the terms of the weights that it starts from.
fn licence(recipe: &Recipe, base: Option<&Card>) -> String {
    match (&recipe.licence, base) {
        (Some(own), Some(base)) if *own != base.licence => {
            format!("{own}, and that of {}, which it was trained from: {}", base.name, base.licence)
        }
        (_, Some(base)) => base.licence.clone(),
        (own, None) => own.clone().unwrap_or("not stated".into()),
    }
}
