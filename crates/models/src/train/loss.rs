//! The flow-matching loss of the starter model.

use candle_core::{Result, Tensor};
use rand::Rng;
use rand_distr::StandardNormal;
use rigline_nn::flow;

use crate::starter::{CHANNELS, Description, Figure, Label, Network, PATCH, PATCHES, Phrase, SAMPLES, TOKEN};

/// How often the label is withheld, so that guidance has something to steer away from.
const UNPROMPTED: f64 = 0.1;
/// Flow times are logit-normal. Most are near the noise, where the motion is decided.
const TIME_MEAN: f32 = -1.5;
const TIME_DEVIATION: f32 = 1.2;
/// What an error in the movement counts for, on top of its part in the plain error.
const MOVEMENT_WEIGHT: f64 = 2.0;

pub struct Sample {
    pub figure: Figure,
    pub phrase: Phrase,
    pub label: Label,
}

/// The sum of the samples' losses.
pub fn total(network: &Network, samples: &[Sample], rng: &mut impl Rng) -> Result<Tensor> {
    let (batch, device) = (samples.len(), network.device());
    let points = samples.iter().map(|sample| sample.figure.len()).max().unwrap_or(0);
    let clean = samples.iter().flat_map(|sample| sample.phrase.encode(&sample.figure, points));
    let clean = Tensor::from_iter(clean, device)?.reshape((batch, PATCHES, points, TOKEN))?;

    let logits = rng.sample_iter(StandardNormal).map(|normal: f32| TIME_MEAN + TIME_DEVIATION * normal);
    let times: Vec<f32> = logits.map(|logit| 1.0 / (1.0 + (-logit).exp())).take(batch).collect();
    let label = |sample: &Sample| if rng.random_bool(UNPROMPTED) { Label::default() } else { sample.label.clone() };
    let labels: Vec<Label> = samples.iter().map(label).collect();
    let noise = flow::noise(rng, clean.shape(), device)?;
    let noisy = ((&clean - &noise)?.broadcast_mul(&Tensor::from_slice(&times, (batch, 1, 1, 1), device)?)? + noise)?;

    let figures = network.prepare(&samples.iter().map(|sample| Description::of(&sample.figure)).collect::<Vec<_>>())?;
    let error = (network.denoise(&figures, &noisy, &times, &labels)? - clean)?;

    // For each point, the mean square of its error, and that of its error's mean over time: the held pose.
    let whole = (error.sqr()?.sum(3)?.sum(1)? / (SAMPLES * CHANNELS) as f64)?;
    let held = error.sum(1)?.reshape((batch, points, PATCH, CHANNELS))?.sum(2)?;
    let held = (held / SAMPLES as f64)?.sqr()?.mean(2)?;
    let errors = ((whole * (1.0 + MOVEMENT_WEIGHT))? - (held * MOVEMENT_WEIGHT)?)?;

    let share = |real: usize| (0..points).map(move |point| if point < real { (real as f32).recip() } else { 0.0 });
    let shares = Tensor::from_iter(samples.iter().flat_map(|sample| share(sample.figure.len())), device)?;
    // The root makes quiet clips count for as much as wild ones.
    ((errors * shares.reshape((batch, points))?)?.sum(1)? + 0.02)?.sqrt()?.sum_all()
}
