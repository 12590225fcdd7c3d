//! Fine-tuning: what keeps a model from forgetting, and the measure of what it gained.

use std::collections::HashMap;

use candle_core::{Device, Tensor};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rigline_base::error::{Error, Result};
use rigline_nn::optimiser::Optimiser;

use super::{
    Corpus, Recipe, SHARD, augment,
    corpus::Example,
    cut::Cut,
    loss::{self, Sample},
};
use crate::{
    clips::{Clips, Split},
    starter::{Label, Starter},
};

/// The share of the draws that rehearse.
const REHEARSAL: f64 = 0.25;
/// How often each held-out phrase is tried, with other noise.
const TRIES: usize = 32;

impl Corpus {
    /// Adds the model's own takes of the actions that the clips lack, on the rig with the most clips.
    pub(super) fn rehearse(&mut self, model: &Starter) -> Result<()> {
        let count = |rig: &usize| self.examples.iter().filter(|example| example.rig == *rig).count();
        let Some(rig) = (0..self.figures.len()).max_by_key(count) else { return Ok(()) };
        let mut rehearsed = Vec::new();
        for action in self.lacking() {
            for (poses, seconds) in model.rehearse(&self.anatomies[rig], action, &[0, 1, 2, 3])? {
                let mirror = self.actions[action].cycle.is_none().then_some(false);
                rehearsed.push(Example::plain(Cut { poses, seconds, mirror, is_odd: false }, rig, Label::of(action)));
            }
        }
        let total: f64 = self.examples.iter().map(|example| example.weight).sum();
        let weight = total * REHEARSAL / (1.0 - REHEARSAL) / rehearsed.len() as f64;
        self.examples.extend(rehearsed.into_iter().map(|example| Example { weight, ..example }));
        Ok(())
    }
}

/// Gives a network that is about to be trained the weights of `base`.
pub(super) fn start_from(base: &Starter, recipe: &Recipe, optimiser: &mut Optimiser, device: &Device) -> Result<()> {
    let config = recipe.config();
    if (&config.network, &config.actions) != (&base.config.network, &base.config.actions) {
        let remedy = "give the recipe the network and the actions of that model's config.json";
        return Err(Error::usage("the recipe does not fit the model to start from", remedy));
    }
    let mut state: HashMap<String, Tensor> = optimiser.state().into_iter().collect();
    for (name, weight) in base.read_weights(device)? {
        state.extend(["weight", "average"].map(|part| (format!("{part}.{name}"), weight.clone())));
    }
    Ok(optimiser.restore(state, device)?)
}

/// The training loss on the held-out clips, if there are any. Every model gets the same noise.
pub fn held_out_error(model: &Starter, clips: &Clips) -> Result<Option<f64>> {
    let corpus = Corpus::load(clips, Split::HeldOut, &Recipe::to_tune(&model.config));
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut total = 0.0;
    for example in &corpus.examples {
        for _ in 0..TRIES / SHARD {
            let mut sample = |_| {
                let action = &corpus.actions[example.action];
                let (figure, phrase) = augment::vary(&corpus.figures[example.rig], example, action, &mut rng);
                Sample { figure, phrase, label: example.label.clone() }
            };
            let samples: Vec<Sample> = (0..SHARD).map(&mut sample).collect();
            total += f64::from(loss::total(model.network(), &samples, &mut rng)?.to_scalar::<f32>()?);
        }
    }
    Ok((!corpus.examples.is_empty()).then(|| total / (TRIES * corpus.examples.len()) as f64))
}
