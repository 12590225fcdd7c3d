//! Asks the network about one sentence on one body.

use candle_core::{Device, Tensor};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rigline_base::error::{Error, Result};
use rigline_nn::{
    flow::Sampler,
    graph::{Graph, Value},
};

use super::{
    Starter,
    batch::{Given, Slot, push_tokens, samples_of},
    body::{Description, Proxy},
    features::{CHANNELS, Features, LONGEST, Span},
    likeness::cosine,
    network::{Context, MEANING, Motions, noise, show},
    text::Stem,
};
use crate::GenerateOptions;

const STEPS: usize = 10;
const GUIDANCE: f64 = 4.5;
/// A cycle's phase is known, so it needs less, and more makes its limbs snap.
const CYCLE_GUIDANCE: f64 = 3.5;
/// Creatures have few clips of each action, and guidance soon overdoes those. They get this share of it.
const CREATURE_SHARE: f64 = 0.6;
/// An action starts from noise that is this much stronger than in training. A small network averages what it is unsure
/// of, such as the moment of a strike, and stronger noise makes it commit.
const TEMPERATURE: f32 = 1.1;
/// See [`sharpened`]: its gain, and the seconds on each side that a sample is set against.
const SHARPENING: [f32; 2] = [0.4, 0.2];
/// The last flow time at which the network is asked. It has seen few that are later.
pub const LAST_TIME: f64 = 0.7;

/// What the network expects of a sentence's motion.
#[derive(Debug, Clone, Copy)]
pub struct Plan {
    /// As an action, and as one turn of a cycle.
    pub seconds: f32,
    pub period: f32,
    /// The chance that it would do as a cycle.
    pub steadiness: f32,
    pub is_afloat: bool,
    /// Its two sides step alike. Only the words tell that.
    pub is_even_gait: bool,
}

/// One motion to sample.
pub struct Job {
    pub span: Span,
    /// The seed, and which of its streams of noise.
    pub noise: [u64; 2],
    pub given: Given,
    pub known: Features,
    /// The flow time to start at, from noise that is so far mixed with what is `known`. It is alike for a batch.
    pub start: f64,
}

pub struct Question<'a> {
    model: &'a Starter,
    body: [Description; 1],
    is_person: bool,
    /// The sentence, and none.
    sentences: [Vec<f32>; 2],
}

impl Plan {
    pub fn is_cycle(self) -> bool {
        self.steadiness > 0.35
    }
}

impl Job {
    /// With nothing given.
    pub fn free(span: Span, limbs: usize, noise: [u64; 2]) -> Self {
        let known = Features { values: vec![0.0; span.samples() * limbs * CHANNELS], limbs };
        Self { span, noise, given: Given::nothing(span, limbs), known, start: 0.0 }
    }

    fn noise(&self) -> Vec<f32> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.noise[0]);
        rng.set_stream(self.noise[1]);
        let (start, temperature) = (self.start as f32, if self.span.is_cycle { 1.0 } else { TEMPERATURE });
        let noise = noise(self.span, self.known.limbs, &mut rng).into_iter().zip(&self.known.values);
        noise.map(|(noise, known)| (1.0 - start) * temperature * noise + start * known).collect()
    }
}

impl<'a> Question<'a> {
    pub fn new(model: &'a Starter, proxy: &Proxy, words: &[Stem]) -> Self {
        Self {
            model,
            is_person: proxy.is_person,
            body: [Description::of(proxy)],
            sentences: [model.lexicon.vectors(words), Vec::new()],
        }
    }

    pub fn plan(&self) -> Result<Plan> {
        let slot = Slot { span: Span { seconds: 1.0, is_cycle: false }, body: 0, sentence: 0 };
        let [plan] = self.ask(|graph, context| [self.model.network.plan(graph, context, &[slot])])?;
        let [seconds, period] = [plan[0], plan[1]].map(|logarithm| logarithm.exp().clamp(0.25, LONGEST));
        Ok(Plan {
            seconds,
            period,
            steadiness: 1.0 / (1.0 + (-plan[2]).exp()),
            is_afloat: plan[3] > 0.0,
            is_even_gait: false,
        })
    }

    pub fn sample(&self, jobs: &[Job], options: &GenerateOptions) -> Result<Vec<Features>> {
        let sampler = options.sampler.unwrap_or(Sampler::Euler);
        // The adaptive sampler chooses its steps for a whole batch, so each sample must be one.
        if sampler == Sampler::Dopri5 && jobs.len() > 1 {
            return Ok(jobs.chunks(1).map(|job| self.sample(job, options)).collect::<Result<Vec<_>>>()?.concat());
        }
        // The steps are dense near the noise, where the motion is decided.
        let steps = options.steps.unwrap_or(STEPS);
        let usual = if jobs.iter().all(|job| job.span.is_cycle) { CYCLE_GUIDANCE } else { GUIDANCE };
        let usual = if self.is_person { usual } else { 1.0 + CREATURE_SHARE * (usual - 1.0) };
        let start = jobs.first().map_or(0.0, |job| job.start);
        // A variation is steered the less, the more it keeps of its clip.
        let usual = 1.0 + (usual - 1.0) * (1.0 - start / LAST_TIME);
        let time = |step: usize| start + (LAST_TIME - start) * (step as f64 / (steps - 1).max(1) as f64).powi(2);
        let (times, guidance): (Vec<f64>, _) = ((0..steps).map(time).collect(), options.guidance.unwrap_or(usual));
        let denoise = |x: &Tensor, time: f64| self.denoise(jobs, &x.to_vec1()?, time as f32, guidance as f32);
        let x =
            sampler.solve(Tensor::from_iter(jobs.iter().flat_map(Job::noise), &Device::Cpu)?, &times, |x, time| {
                let time = time.min(LAST_TIME);
                (Tensor::new(sharpened(denoise(x, time)?, jobs), &Device::Cpu)? - x)? / (1.0 - time)
            })?;
        let mut clean = denoise(&x, times[steps - 1])?.into_iter();
        if !clean.as_slice().iter().all(|number| number.is_finite()) {
            return Err(Error::new("the network's output is not finite", "check that the model's files are whole"));
        }
        let features = |Job { known, .. }: &Job| Features {
            values: clean.by_ref().take(known.values.len()).collect(),
            limbs: known.limbs,
        };
        Ok(jobs.iter().map(features).collect())
    }

    /// The cosine between the sentence and each motion, as the critic sees them.
    pub fn agreements(&self, jobs: &[Job], motions: &[Features]) -> Result<Vec<f32>> {
        let (network, mut rows) = (&self.model.network, <[Vec<f32>; 2]>::default());
        for (job, motion) in jobs.iter().zip(motions) {
            push_tokens(&mut rows[0], &motion.values, motion.limbs);
            Given::nothing(job.span, motion.limbs).describe(job.span, &mut rows[1]);
        }
        let slots: Vec<Slot> = jobs.iter().map(|job| Slot { span: job.span, body: 0, sentence: 0 }).collect();
        let clean = Motions { tokens: &network.tokens(&slots, &self.body), rows };
        let [motions, sentences] = self.ask(|graph, context| {
            [network.meaning_of_motions(graph, context, clean), network.meaning_of_sentences(graph, &context.text)]
        })?;
        Ok(motions.chunks_exact(MEANING).map(|motion| cosine(motion, &sentences)).collect())
    }

    /// The network's first guess at a job.
    pub fn probe(&self, job: Job) -> Result<Vec<f32>> {
        Ok(self.denoise(std::slice::from_ref(&job), &job.noise(), 0.3, 1.0)?)
    }

    /// The clean motions behind `noisy`, which holds those of all the jobs.
    fn denoise(&self, jobs: &[Job], noisy: &[f32], time: f32, guidance: f32) -> candle_core::Result<Vec<f32>> {
        let (network, mut slots, mut rows) = (&self.model.network, Vec::new(), <[Vec<f32>; 2]>::default());
        for sentence in 0..if guidance == 1.0 { 1 } else { 2 } {
            let mut noisy = noisy.iter().copied();
            for Job { span, given, known, .. } in jobs {
                show(&mut rows, noisy.by_ref().take(known.values.len()).collect(), time, *span, given, known);
                slots.push(Slot { span: *span, body: 0, sentence });
            }
        }
        let motions = Motions { tokens: &network.tokens(&slots, &self.body), rows };
        let [tokens] =
            self.ask(|graph, context| [network.denoise(graph, context, &slots, &vec![time; slots.len()], motions)])?;
        let limbs = self.body[0].limbs;
        let mut clean = samples_of(&tokens, limbs);
        let free = clean.split_off(noisy.len());
        clean.iter_mut().zip(free).for_each(|(clean, free)| *clean = free + guidance * (*clean - free));
        Ok(clean)
    }

    fn ask<const N: usize>(
        &self,
        outputs: impl FnOnce(&mut Graph, &Context) -> [Value; N],
    ) -> candle_core::Result<[Vec<f32>; N]> {
        let mut graph = Graph::new(&self.model.weights);
        let context = self.model.network.context(&mut graph, &self.body, &self.sentences);
        let outputs = outputs(&mut graph, &context);
        self.model.engine.evaluate(&graph, outputs)
    }
}

/// Where the network is unsure when something happens, it smears that over time. Pressing each guess a little towards
/// its own peaks makes the next step commit to them.
fn sharpened(mut clean: Vec<f32>, jobs: &[Job]) -> Vec<f32> {
    let (mut rest, [gain, seconds]) = (&mut clean[..], SHARPENING);
    for Job { span, known, .. } in jobs {
        let (own, later) = rest.split_at_mut(known.values.len());
        let (before, width, last) = (own.to_vec(), known.limbs * CHANNELS, span.samples() as isize - 1);
        let reach = (seconds / span.step()).round().max(1.0) as isize;
        for (sample, values) in (0..).zip(own.chunks_exact_mut(width)).filter(|_| !span.is_cycle) {
            for other in (sample - reach..=sample + reach).map(|other: isize| other.clamp(0, last) as usize) {
                let pairs = before[sample as usize * width..].iter().zip(&before[other * width..]);
                values
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(value, (own, other))| *value += gain * (own - other) / (2 * reach + 1) as f32);
            }
        }
        rest = later;
    }
    clean
}
