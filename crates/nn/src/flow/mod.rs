//! Flow matching: from noise at time 0 to motion at time 1.

mod adaptive;
#[cfg(test)]
mod tests;

use candle_core::{Device, Result, Shape, Tensor};
use rand::Rng;
use rand_distr::StandardNormal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Standard normal noise. It is drawn on the CPU, so that a seed means the same on every device.
pub fn noise(rng: &mut impl Rng, shape: impl Into<Shape>, device: &Device) -> Result<Tensor> {
    let shape = shape.into();
    let values: Vec<f32> = rng.sample_iter(StandardNormal).take(shape.elem_count()).collect();
    Tensor::from_vec(values, shape, device)
}

/// Classifier-free guidance. `branches` stacks the prediction with the prompt on the one without.
pub fn guide(branches: &Tensor, guidance: f64) -> Result<Tensor> {
    let (prompted, free) = (branches.get(0)?, branches.get(1)?);
    ((prompted - &free)? * guidance)? + free
}

/// The times from 0 to 1, both included, in so many equal steps.
pub fn even_grid(steps: usize) -> Vec<f64> {
    (0..=steps).map(|step| step as f64 / steps as f64).collect()
}

/// How the way from noise to motion is followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Sampler {
    /// One evaluation of the network a step
    Euler,
    /// Two evaluations a step, and much closer for the same work
    Midpoint,
    /// Dormand–Prince, as in the UniMate paper: it chooses its own steps, and may take hundreds
    Dopri5,
}

impl Sampler {
    /// Carries `x` from the first time of `grid` to the last. The adaptive sampler ignores the times between, and
    /// may ask for the velocity beyond the last.
    pub fn solve(self, x: Tensor, grid: &[f64], velocity: impl Fn(&Tensor, f64) -> Result<Tensor>) -> Result<Tensor> {
        let advance = |x: &Tensor, velocity: Tensor, step: f64| (velocity * step)? + x;
        let mut steps = grid.windows(2).map(|pair| (pair[0], pair[1] - pair[0]));
        match (self, grid) {
            (Self::Euler, _) => steps.try_fold(x, |x, (time, step)| advance(&x, velocity(&x, time)?, step)),
            (Self::Midpoint, _) => steps.try_fold(x, |x, (time, step)| {
                let halfway = advance(&x, velocity(&x, time)?, step / 2.0)?;
                advance(&x, velocity(&halfway, time + step / 2.0)?, step)
            }),
            (Self::Dopri5, &[start, .., end]) => adaptive::solve(x, start, end, velocity),
            (Self::Dopri5, _) => Ok(x),
        }
    }

    /// Sampling with replacement, from time 0: the kept values go straight from their noise to their known motion,
    /// and the rest follows them. With Euler steps, it is how the paper edits.
    pub fn solve_keeping(
        self,
        noise: Tensor,
        grid: &[f64],
        kept: &Kept,
        velocity: impl Fn(&Tensor, f64) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let (straight, end) = ((&kept.motion - &noise)?, grid.last().copied().unwrap_or(0.0));
        let x = self.solve(noise.clone(), grid, |x, time| kept.choose(&straight, &velocity(x, time)?))?;
        // Rounding has gathered along the way, and kept values must end exactly.
        kept.choose(&((noise * (1.0 - end))? + (&kept.motion * end)?)?, &x)
    }
}

/// The part of a motion that is known already.
#[derive(Debug, Clone)]
pub struct Kept {
    /// Shaped like the noise. Only the values under the mask matter.
    pub motion: Tensor,
    /// Bytes that are 1 where a value is kept. It is broadcast to the motion's shape.
    pub mask: Tensor,
}

impl Kept {
    /// `kept` under the mask, and `free` elsewhere.
    pub fn choose(&self, kept: &Tensor, free: &Tensor) -> Result<Tensor> {
        self.mask.broadcast_as(free.shape())?.where_cond(kept, free)
    }
}
