//! Noises examples, and measures how far the network's answers are from them.

use rand::Rng;
use rand_distr::StandardNormal;
use rigline_base::error::Result;
use rigline_nn::graph::{Engine, Graph, Value, Weights};

use super::example::Example;
use crate::starter::{
    batch::{Given, Slot, TOKEN, Tokens, push_tokens, samples_of},
    body::Description,
    features::{CHANNELS, Features, PATH, ROOT},
    network::{Context, MEANING, Motions, Network, PLAN, noise, show},
    text::Lexicon,
};

/// The share of examples that the denoiser sees with no sentence, for guidance.
const UNPROMPTED: f64 = 0.1;
/// Added to the words' vectors, so that a word that is near a learnt one acts like it.
const WORD_NOISE: f32 = 0.35;
/// What the root and the path count for, beside 1 for all the limbs.
const ROOT_WEIGHT: f32 = 0.2;
const PATH_WEIGHT: f32 = 0.15;
/// What moves counts for this much more than the held pose, and so does the change from sample to sample.
const MOVEMENT_WEIGHT: f32 = 2.0;
const PLAN_WEIGHT: f32 = 0.05;
const CRITIC_WEIGHT: f32 = 0.15;
/// Of the critic's softmax over cosines.
const TEMPERATURE: f32 = 0.09;

/// Some examples, ready for the network.
#[derive(Default)]
pub struct Shard {
    /// The critic learns quickly, and needs only some of the shards.
    pub trains_critic: bool,
    bodies: Vec<Description>,
    /// Each example's, and then an empty one.
    sentences: Vec<Vec<f32>>,
    /// Each with its own sentence, and as the denoiser has them.
    slots: Vec<Slot>,
    prompted: Vec<Slot>,
    times: Vec<f32>,
    clean: Vec<Features>,
    /// The values and facts of the tokens, for the denoiser and for the critic.
    noisy_rows: [Vec<f32>; 2],
    clean_rows: [Vec<f32>; 2],
    plans: Vec<[Option<f32>; PLAN]>,
    /// `[examples, examples]`: two with one caption are no wrong match.
    are_alike: Vec<bool>,
}

impl Shard {
    /// `times` is the mean and the deviation of the flow time's logit.
    pub fn of(examples: &[Example], lexicon: &Lexicon, times: [f32; 2], rng: &mut impl Rng) -> Self {
        let mut shard = Self::default();
        for (index, Example { proxy, poses, span, words, is_steady, is_afloat, caption }) in examples.iter().enumerate()
        {
            let (clean, limbs) = (Features::encode(proxy, poses, *span), proxy.limbs.len());
            let time = 1.0 / (1.0 + (-times[0] - times[1] * rng.sample::<f32, _>(StandardNormal)).exp());
            let (mut noisy, given) = (noise(*span, limbs, rng), given(&examples[index], rng));
            noisy.iter_mut().zip(&clean.values).for_each(|(noisy, clean)| *noisy += time * (clean - *noisy));
            show(&mut shard.noisy_rows, noisy, time, *span, &given, &clean);
            push_tokens(&mut shard.clean_rows[0], &clean.values, limbs);
            Given::nothing(*span, limbs).describe(*span, &mut shard.clean_rows[1]);

            let slot = Slot { span: *span, body: index, sentence: index };
            let blurred = |x: f32| x + WORD_NOISE * rng.random_range(-1.7..1.7);
            shard.sentences.push(lexicon.vectors(words).into_iter().map(blurred).collect());
            shard.prompted.push(if rng.random_bool(UNPROMPTED) {
                Slot { sentence: examples.len(), ..slot }
            } else {
                slot
            });
            let [length, period] = [!span.is_cycle, span.is_cycle].map(|is_it| is_it.then(|| span.seconds.ln()));
            shard.plans.push([length, period, Some(f32::from(*is_steady)), Some(f32::from(*is_afloat))]);
            shard.are_alike.extend(examples.iter().map(|other| other.caption == *caption));
            shard.bodies.push(Description::of(proxy));
            shard.slots.push(slot);
            shard.times.push(time);
            shard.clean.push(clean);
        }
        shard.sentences.push(Vec::new());
        shard
    }

    /// Adds the gradient of its part in the mean loss of `batch` examples to `sum`. Returns the denoiser's loss.
    pub fn learn(
        &self,
        network: &Network,
        weights: &Weights,
        engine: &Engine,
        batch: usize,
        sum: &mut Weights,
    ) -> Result<f32> {
        let (mut graph, mut loss) = (Graph::new(weights), 0.0);
        let (context, tokens, denoised) = self.denoise(network, &mut graph);
        let plans = network.plan(&mut graph, &context, &self.slots);
        let mean = |gradient: Vec<f32>| gradient.into_iter().map(|x| x / batch as f32).collect();
        let mut own =
            |denoised: &[f32], plans: &[f32]| [self.motion_loss(denoised, &mut loss), self.plan_gradient(plans)];
        if !self.trains_critic {
            engine.differentiate(&graph, [denoised, plans], sum, |[denoised, plans]| own(denoised, plans).map(mean))?;
            return Ok(loss);
        }
        let motions = network.meaning_of_motions(
            &mut graph,
            &context,
            Motions { tokens: &tokens, rows: self.clean_rows.clone() },
        );
        let outputs = [denoised, plans, motions, network.meaning_of_sentences(&mut graph, &context.text)];
        engine.differentiate(&graph, outputs, sum, |[denoised, plans, motions, sentences]| {
            let ([a, b], [c, d]) = (own(denoised, plans), self.critic_gradients(motions, sentences));
            [a, b, c, d].map(mean)
        })?;
        Ok(loss)
    }

    /// The denoiser's loss, summed over its examples.
    pub fn error(&self, network: &Network, weights: &Weights, engine: &Engine) -> Result<f32> {
        let (mut graph, mut loss) = (Graph::new(weights), 0.0);
        let (.., denoised) = self.denoise(network, &mut graph);
        self.motion_loss(&engine.evaluate(&graph, [denoised])?[0], &mut loss);
        Ok(loss)
    }

    fn denoise(&self, network: &Network, graph: &mut Graph) -> (Context, Tokens, Value) {
        let (context, tokens) =
            (network.context(graph, &self.bodies, &self.sentences), network.tokens(&self.slots, &self.bodies));
        let noisy = Motions { tokens: &tokens, rows: self.noisy_rows.clone() };
        let denoised = network.denoise(graph, &context, &self.prompted, &self.times, noisy);
        (context, tokens, denoised)
    }

    /// Adds to `loss`, and returns its gradient.
    fn motion_loss(&self, mut tokens: &[f32], loss: &mut f32) -> Vec<f32> {
        let mut gradient = Vec::with_capacity(tokens.len());
        for (clean, slot) in self.clean.iter().zip(&self.slots) {
            let (own, later) = tokens.split_at(slot.span.patches() * clean.limbs * TOKEN);
            let mut errors = samples_of(own, clean.limbs);
            errors.iter_mut().zip(&clean.values).for_each(|(error, clean)| *error -= clean);
            let mut pulls = pulls(&errors, clean.limbs, slot.span.is_cycle);
            // The root makes quiet clips count for as much as wild ones.
            let root = (errors.iter().zip(&pulls).map(|(error, pull)| error * pull).sum::<f32>() + 0.02).sqrt();
            pulls.iter_mut().for_each(|pull| *pull /= root);
            push_tokens(&mut gradient, &pulls, clean.limbs);
            (*loss, tokens) = (*loss + root, later);
        }
        gradient
    }

    /// Lengths go by their distance, so that the planner gives a median. The others are logits.
    fn plan_gradient(&self, plans: &[f32]) -> Vec<f32> {
        let pull = |(at, (&said, wanted)): (usize, (&f32, &Option<f32>))| {
            let said = if at % PLAN < 2 { said } else { 1.0 / (1.0 + (-said).exp()) };
            let miss = wanted.map_or(0.0, |wanted| said - wanted);
            PLAN_WEIGHT * if at % PLAN < 2 { (3.0 * miss).clamp(-1.0, 1.0) } else { miss }
        };
        plans.iter().zip(self.plans.as_flattened()).enumerate().map(pull).collect()
    }

    /// Each motion must pick out its own sentence, and each sentence its own motion (InfoNCE).
    fn critic_gradients(&self, motions: &[f32], sentences: &[f32]) -> [Vec<f32>; 2] {
        let (count, gain) = (self.slots.len(), 1.0 / (MEANING as f32 * TEMPERATURE));
        let mut gradients = [motions, sentences].map(|meanings| vec![0.0; meanings.len()]);
        let (motions, sentences) = (motions.as_chunks::<MEANING>().0, sentences.as_chunks::<MEANING>().0);
        let odds = |m: usize, s: usize| match m != s && self.are_alike[m * count + s] {
            true => 0.0,
            false => (gain * motions[m].iter().zip(sentences[s]).map(|(a, b)| a * b).sum::<f32>()).exp(),
        };
        let odds: Vec<Vec<f32>> = (0..count).map(|m| (0..count).map(|s| odds(m, s)).collect()).collect();
        let of_sentences: Vec<f32> = (0..count).map(|s| odds.iter().map(|row| row[s]).sum()).collect();
        for (m, row) in odds.iter().enumerate() {
            let of_motion: f32 = row.iter().sum();
            for (s, odds) in row.iter().enumerate() {
                let pull =
                    CRITIC_WEIGHT * gain * ((odds / of_motion).midpoint(odds / of_sentences[s]) - f32::from(m == s));
                for (gradient, (at, other)) in gradients.iter_mut().zip([(m, &sentences[s]), (s, &motions[m])]) {
                    gradient[at * MEANING..].iter_mut().zip(other).for_each(|(sum, other)| *sum += pull * other);
                }
            }
        }
        gradients
    }
}

/// Half the gradient of a weighted mean square of `errors`, which is then their dot product with these.
fn pulls(errors: &[f32], limbs: usize, is_cycle: bool) -> Vec<f32> {
    let rows: Vec<&[f32]> = errors.chunks_exact(limbs * CHANNELS).collect();
    let weight = |at: usize| match at {
        _ if PATH.contains(&at) => PATH_WEIGHT / PATH.len() as f32,
        _ if ROOT.contains(&at) => ROOT_WEIGHT / (ROOT.len() - PATH.len()) as f32,
        _ => f32::from(at % CHANNELS < ROOT.start) / (limbs * ROOT.start) as f32,
    };
    let (count, mut means) = (rows.len(), vec![0.0; limbs * CHANNELS]);
    let weights: Vec<f32> = (0..means.len()).map(|at| weight(at) / count as f32).collect();
    rows.iter().for_each(|row| means.iter_mut().zip(*row).for_each(|(mean, error)| *mean += error / count as f32));
    let mut pulls = Vec::with_capacity(errors.len());
    for (at, row) in rows.iter().enumerate() {
        let [before, after] = if is_cycle {
            [(at + count - 1) % count, (at + 1) % count]
        } else {
            [at.saturating_sub(1), (at + 1).min(count - 1)]
        };
        let others =
            rows[before].iter().zip(rows[after]).zip(&means).map(|((before, after), mean)| before + after + mean);
        pulls.extend(
            row.iter().zip(others).zip(&weights).map(|((e, others), w)| w * (e + MOVEMENT_WEIGHT * (3.0 * e - others))),
        );
    }
    pulls
}

/// Mostly nothing. Else the start, some key poses, some limbs or the path, as joins, edits and constraints give them.
fn given(Example { proxy, span, .. }: &Example, rng: &mut impl Rng) -> Given {
    let (limbs, last) = (proxy.limbs.len(), span.samples() - 1);
    let mut given = Given::nothing(*span, limbs);
    let mut samples = given.poses.chunks_exact_mut(limbs);
    match rng.random_range(0..100) {
        _ if span.is_cycle => {}
        0..10 => samples.by_ref().take(rng.random_range(2..7)).for_each(|sample| sample.fill(true)),
        10..16 => {
            let [ends, others] = [0.8, rng.random_range(0.0..0.1)];
            samples
                .enumerate()
                .for_each(|(at, sample)| sample.fill(rng.random_bool(if at % last == 0 { ends } else { others })));
        }
        16..19 => {
            let kept: Vec<bool> = (0..limbs).map(|_| rng.random()).collect();
            samples.for_each(|sample| sample.copy_from_slice(&kept));
            given.path = kept[0];
        }
        19..22 => given.path = true,
        _ => {}
    }
    given
}
