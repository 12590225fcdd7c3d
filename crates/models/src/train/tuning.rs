//! Fine-tuning: what keeps a model from forgetting, and the measure of what it gained.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rigline_base::error::Result;

use super::{
    Corpus, Recipe, SHARD,
    lessons::{Course, Form, Lesson, Track},
    loss::Shard,
};
use crate::{
    clips::{Clips, Split},
    starter::{Starter, text::Stem},
};

/// The share of the draws that rehearse, and how many of the model's actions they show.
const REHEARSAL: f64 = 0.3;
const REHEARSED: usize = 48;
/// How often each held-out lesson is tried, and the most tries in all.
const TRIES: usize = 32;
const MOST_TRIES: usize = 2000;

impl Corpus {
    /// Adds the model's own takes of its commonest actions that the clips lack, on the rig with the most clips.
    pub(super) fn rehearse(&mut self, model: &Starter, recipe: &Recipe) -> Result<()> {
        let count = |body: &usize| self.tracks.iter().filter(|track| track.body == *body).count();
        let Some(body) = (0..self.bodies.len()).max_by_key(count) else { return Ok(()) };
        let is_taught = |action: &&str| {
            self.lessons.iter().flat_map(|lesson| &lesson.captions).flatten().any(|word| **word == **action)
        };
        let lacking = model.vocabulary.common_actions().into_iter().filter(|action| !is_taught(action));
        let lacking: Vec<Stem> = lacking.take(REHEARSED).map(Stem::from).collect();
        let weight = self.lessons.iter().map(|lesson| lesson.weight).sum::<f64>() * REHEARSAL / (1.0 - REHEARSAL);
        for action in &lacking {
            let (poses, plan) = model.rehearse(&self.bodies[body].proxy, std::slice::from_ref(action))?;
            let form = if plan.is_cycle() { Form::Cycle } else { Form::Span };
            let lesson = Lesson::new(Course::People, action, form, [0, poses.len() - 1], vec![vec![action.clone()]]);
            self.lessons.push(Lesson { track: self.tracks.len(), weight: weight / lacking.len() as f64, ..lesson });
            self.tracks.push(Track { body, poses, is_captured: false, is_afloat: plan.is_afloat });
        }
        self.reweigh(recipe);
        Ok(())
    }
}

/// The training loss on the held-out clips, if there are any. Every model gets the same noise.
pub fn held_out_error(model: &Starter, clips: &Clips) -> Result<Option<f64>> {
    let recipe = Recipe::to_tune(&model.config);
    let (corpus, mut rng) = (Corpus::load(clips, Split::HeldOut, &recipe)?, ChaCha8Rng::seed_from_u64(0));
    let (shards, mut total) = ((TRIES * corpus.lessons.len()).min(MOST_TRIES).div_ceil(SHARD), 0.0);
    for _ in 0..shards {
        let shard = Shard::of(&corpus.draw(SHARD, 0, &mut rng), &corpus.lexicon, recipe.noise, &mut rng);
        total += f64::from(shard.error(&model.network, &model.weights, &model.engine)?);
    }
    Ok((shards > 0).then(|| total / (shards * SHARD) as f64))
}
