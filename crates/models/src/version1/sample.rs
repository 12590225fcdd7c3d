//! Draws phrases from the network.

use candle_core::{Device, Tensor};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rigline_base::error::{Error, Result};
use rigline_nn::{
    blocks::JointGraph,
    flow::{self, Sampler},
};

use super::{
    Description, Figure, Label, Network, PATCHES, Phrase, TOKEN,
    describe::{EIGENVECTORS, REST_FEATURES},
};
use crate::GenerateOptions;

const STEPS: usize = 8;
const GUIDANCE: f64 = 1.5;
/// The last flow time at which the network is asked. It has seen few that are later.
const LAST_TIME: f64 = 0.72;

/// Values that are known, as `[PATCHES, points, TOKEN]`, and a mask that is 1 for those and 0 for the rest.
pub struct Known {
    pub tokens: Vec<f32>,
    pub mask: Vec<f32>,
}

pub struct Draws<'a> {
    pub network: &'a Network,
    pub figure: &'a Figure,
    pub options: &'a GenerateOptions,
    pub seeds: &'a [u64],
}

impl Draws<'_> {
    /// One for each seed. Each `stream` is other noise, for the parts of a long clip.
    pub fn phrases(&self, label: &Label, stream: u64, known: Option<&Known>) -> Result<Vec<Phrase>> {
        let Self { network, figure, options, seeds } = *self;
        let sampler = options.sampler.unwrap_or(Sampler::Euler);
        // The adaptive sampler chooses its steps for a whole batch, so each draw must be one.
        if sampler == Sampler::Dopri5 && seeds.len() > 1 {
            let alone = seeds.chunks(1).map(|seeds| Draws { seeds, ..*self }.phrases(label, stream, known));
            return Ok(alone.collect::<Result<Vec<_>>>()?.concat());
        }
        let (shape, device) = ((PATCHES, figure.len(), TOKEN), network.device());
        let prepared = network.prepare(&[Description::of(figure)])?;
        let noise = |&seed: &u64| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(stream);
            flow::noise(&mut rng, shape, device)
        };
        let noise = Tensor::stack(&seeds.iter().map(noise).collect::<Result<Vec<_>, _>>()?, 0)?;
        let tensor = |values: &[f32]| Tensor::from_slice(values, shape, device);
        let known = known.map(|known| Ok::<_, Error>((tensor(&known.tokens)?, tensor(&known.mask)?))).transpose()?;
        let labels = [vec![label.clone(); seeds.len()], vec![Label::default(); seeds.len()]].concat();

        // The steps are dense near the noise, where the motion is decided.
        let steps = options.steps.unwrap_or(STEPS);
        let times: Vec<f64> =
            (0..steps).map(|step| LAST_TIME * (step as f64 / (steps - 1).max(1) as f64).powi(2)).collect();
        let denoise = |x: &Tensor, time: f64| {
            let branches =
                network.denoise(&prepared, &Tensor::cat(&[x, x], 0)?, &vec![time as f32; labels.len()], &labels)?;
            let branches = branches.reshape((2, seeds.len(), PATCHES, figure.len(), TOKEN))?;
            flow::guide(&branches, options.guidance.unwrap_or(GUIDANCE))
        };
        let x = sampler.solve(noise, &times, |x, time| {
            let time = time.min(LAST_TIME);
            let mut clean = denoise(x, time)?;
            if let Some((tokens, mask)) = &known {
                clean = (tokens.broadcast_sub(&clean)?.broadcast_mul(mask)? + clean)?;
            }
            (clean - x)? / (1.0 - time)
        })?;
        // The last step is free, so that the network joins what is known to the rest.
        let tokens = denoise(&x, times[steps - 1])?;
        let tokens: Vec<Vec<f32>> = tokens.flatten_from(1)?.to_vec2()?;
        if !tokens.iter().flatten().all(|number| number.is_finite()) {
            return Err(Error::new("the network's output is not finite", "check that the model's files are whole"));
        }
        Ok(tokens.iter().map(|tokens| Phrase::decode(tokens, figure)).collect())
    }
}

/// The network's output for a made-up figure.
pub fn probe(network: &Network) -> Result<Vec<f32>> {
    let (points, mut rng) = (super::BUDGET, ChaCha8Rng::seed_from_u64(0));
    let mut rows = |width: usize| (flow::noise(&mut rng, points * width, &Device::Cpu)? * 0.3)?.to_vec1();
    let figure =
        Description { rest: rows(REST_FEATURES)?, spectrum: rows(EIGENVECTORS)?, graph: JointGraph::made_up(points) };
    let x = flow::noise(&mut rng, (1, PATCHES, points, TOKEN), network.device())?;
    Ok(network.denoise(&network.prepare(&[figure])?, &x, &[0.3], &[Label::default()])?.flatten_all()?.to_vec1()?)
}
