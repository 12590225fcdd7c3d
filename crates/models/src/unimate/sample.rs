//! From noise to normalised motion, for several takes on one rig.

use std::cell::Cell;

use candle_core::{DType, Device, Result, Tensor};
use rigline_nn::{
    device,
    flow::{self, Kept, Sampler},
};

use super::network::{Network, Rig};

/// Progress is told in so many parts of a take.
const PARTS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sampling {
    pub sampler: Sampler,
    /// The adaptive sampler ignores it.
    pub steps: usize,
    pub guidance: f64,
}

impl Sampling {
    /// What is not given is the usual: 16 midpoint steps, or for an edit the paper's 50 Euler steps.
    pub fn new(sampler: Option<Sampler>, steps: Option<usize>, guidance: f64, is_edit: bool) -> Self {
        let sampler = sampler.unwrap_or(if is_edit { Sampler::Euler } else { Sampler::Midpoint });
        Self { sampler, steps: steps.unwrap_or(if sampler == Sampler::Euler { 50 } else { 16 }), guidance }
    }
}

/// One motion to make. Its tensors may be on any device.
#[derive(Debug, Clone)]
pub struct Take {
    /// The prompt's vector.
    pub caption: Tensor,
    /// `[joints, features, frames]`.
    pub noise: Tensor,
    pub kept: Option<Kept>,
}

impl Network {
    /// A motion for each take, shaped like its noise, on the CPU. There, a take's bytes do not depend on the others.
    pub fn sample(
        &self,
        rig: &Rig,
        takes: &[Take],
        sampling: Sampling,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Vec<Tensor>> {
        // The adaptive sampler chooses its steps for a whole batch, so each take must be one.
        let is_adaptive = sampling.sampler == Sampler::Dopri5;
        let size = if is_adaptive { 1 } else { device::batch_size(self.device(), self.bytes_a_take(rig)) };
        let told = Cell::new(0);
        device::in_batches(takes, size, |batch, done| {
            let tell = |time: f64| {
                let parts = done * PARTS + (time.min(1.0) * (batch.len() * PARTS) as f64) as usize;
                told.set(told.get().max(parts));
                progress(told.get(), takes.len() * PARTS);
            };
            let motions = self.sample_batch(rig, batch, sampling, tell)?.to_device(&Device::Cpu)?;
            tell(1.0);
            (0..batch.len()).map(|take| motions.get(take)?.contiguous()).collect()
        })
    }

    fn sample_batch(&self, rig: &Rig, takes: &[Take], sampling: Sampling, tell: impl Fn(f64)) -> Result<Tensor> {
        let stack = |part: &dyn Fn(&Take) -> Result<Tensor>| {
            let parts = takes.iter().map(|take| part(take)?.to_device(self.device())).collect::<Result<Vec<_>>>()?;
            Tensor::stack(&parts, 0)
        };
        let prompts = self.prompts(&stack(&|take| Ok(take.caption.clone()))?)?;
        let velocity = |x: &Tensor, time: f64| {
            tell(time);
            self.guided_velocities(rig, x, time, &prompts, sampling.guidance)
        };
        let (noise, grid) = (stack(&|take| Ok(take.noise.clone()))?, flow::even_grid(sampling.steps));
        if takes.iter().all(|take| take.kept.is_none()) {
            return sampling.sampler.solve(noise, &grid, velocity);
        }
        let motion = stack(&|take| Ok(take.kept.as_ref().map_or(&take.noise, |kept| &kept.motion).clone()))?;
        let mask = stack(&|take| match &take.kept {
            Some(kept) => kept.mask.broadcast_as(take.noise.shape())?.contiguous(),
            None => Tensor::zeros(take.noise.shape(), DType::U8, self.device()),
        })?;
        sampling.sampler.solve_keeping(noise, &grid, &Kept { motion, mask }, velocity)
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;
    use crate::unimate::{Config, bench::MadeUp, formula};

    /// Large enough that a batch of three is shared among threads, and a single take is not.
    #[test]
    fn a_take_has_the_same_bytes_in_any_batch_and_on_any_threads() {
        let mut config = Config::RELEASED;
        (config.model.latent_dim, config.model.ff_size, config.model.num_layers) = (128, 256, 1);
        config.dataset.max_motion_length = 30;
        let network = Network::load(formula::weights(1, &Device::Cpu), config.clone()).unwrap();
        let MadeUp { rig, mut takes } = MadeUp::new(&network, &config, 9, 3).unwrap();
        let mask = Tensor::from_iter((0..30).map(|frame| u8::from(frame < 4)), &Device::Cpu).unwrap();
        takes[0].kept = Some(Kept { motion: takes[1].noise.clone(), mask });
        for &sampler in Sampler::value_variants() {
            let sample = |takes: &[Take], threads: usize| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let sampling = Sampling { sampler, steps: 2, guidance: 3.0 };
                let motions = pool.install(|| network.sample(&rig, takes, sampling, &|_, _| {})).unwrap();
                motions.iter().map(|motion| motion.flatten_all().unwrap().to_vec1().unwrap()).collect::<Vec<Vec<f32>>>()
            };
            let together = sample(&takes, 3);
            assert!(together[1] != together[2]);
            for (take, expected) in takes.chunks(1).zip(&together) {
                assert!(sample(take, 1)[0] == *expected, "{sampler:?}");
            }
        }
    }
}
