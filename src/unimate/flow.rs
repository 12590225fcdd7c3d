//! Flow matching: from noise at time 0 to motion at time 1.

use candle_core::{Device, Result, Shape, Tensor};
use rand::Rng;
use rand_distr::StandardNormal;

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

/// Takes an Euler step from each of `times` to the next, and from the last to 1.
pub fn euler(noise: Tensor, times: &[f64], velocity: impl Fn(&Tensor, f64) -> Result<Tensor>) -> Result<Tensor> {
    let ends = times.iter().skip(1).chain([&1.0]);
    times.iter().zip(ends).try_fold(noise, |x, (&time, &end)| (velocity(&x, time)? * (end - time))? + x)
}
