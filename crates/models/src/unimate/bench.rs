//! How fast this machine runs the network at the released size.

use std::time::Instant;

use candle_core::{Device, Result, Tensor};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rigline_nn::{blocks::JointGraph, device::Compute, flow};
use serde::Serialize;

use super::{
    Config, formula,
    network::{FEATURES, Network, Rig, RigInputs, TEXT_WIDTH},
    sample::{Sampling, Take},
};

const REPEATS: usize = 3;
const GUIDANCE: f64 = 3.0;

/// Each time is the median of a few runs, after one to warm up.
#[derive(Debug, Serialize)]
pub struct Speed {
    pub joints: usize,
    pub device: String,
    /// Of both guidance branches on a full window.
    pub evaluation_seconds: f64,
    /// The arithmetic in the blocks, a multiply-add counting as two.
    pub gflops: f64,
    /// For each clip of a batch, sampled in the usual way.
    pub clip_seconds: Option<f64>,
}

/// On a rig of two or more joints. With `takes`, it also samples a batch of so many clips.
pub fn measure_speed(compute: &Compute, joints: usize, takes: Option<usize>) -> Result<Speed> {
    let (config, device) = (Config::RELEASED, &compute.device);
    let network = Network::load(formula::weights(1, device), config.clone())?.with_precision(compute.precision)?;
    let MadeUp { rig, takes: batch } = MadeUp::new(&network, &config, joints, takes.unwrap_or(1))?;
    let one = |tensor: &Tensor| tensor.unsqueeze(0)?.to_device(device);
    let (x, prompts) = (one(&batch[0].noise)?, network.prompts(&one(&batch[0].caption)?)?);
    let evaluation_seconds = median_seconds(|| {
        network.guided_velocities(&rig, &x, 0.5, &prompts, GUIDANCE)?;
        device.synchronize()
    })?;

    let sample = || network.sample(&rig, &batch, Sampling::new(None, None, GUIDANCE, false), &|_, _| {}).map(drop);
    // A CPU takes a minute for a clip, and is warm by now.
    let time_batch = || if device.is_cpu() { seconds(sample) } else { median_seconds(sample) };
    let clip_seconds = takes.map(|takes| time_batch().map(|seconds| seconds / takes as f64)).transpose()?;
    let gflops = operations(&config, joints) as f64 / evaluation_seconds / 1e9;
    Ok(Speed { joints, device: compute.to_string(), evaluation_seconds, gflops, clip_seconds })
}

/// In the blocks of one guided evaluation: the layers' products, and attention's two.
fn operations(Config { model, dataset, .. }: &Config, joints: usize) -> u64 {
    let (width, rows) = (model.latent_dim, dataset.max_motion_length + 1);
    let a_token = width * (8 * width + 3 * (2 * model.ff_size / 3) + 2 * (joints + rows));
    2 * a_token as u64 * (2 * rows * joints * model.num_layers) as u64
}

fn seconds(work: impl Fn() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

fn median_seconds(work: impl Fn() -> Result<()>) -> Result<f64> {
    work()?;
    let mut times = (0..REPEATS).map(|_| seconds(&work)).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[REPEATS / 2])
}

/// A rig and takes of random numbers. The work is the same whatever the numbers are.
pub struct MadeUp {
    pub rig: Rig,
    pub takes: Vec<Take>,
}

impl MadeUp {
    pub fn new(network: &Network, config: &Config, joints: usize, takes: usize) -> Result<Self> {
        let (frames, mut rng) = (config.dataset.max_motion_length, ChaCha8Rng::seed_from_u64(0));
        let inputs = made_up_rig(config, joints, &mut rng)?;
        let mut noise = |dims: &[usize]| flow::noise(&mut rng, dims, &Device::Cpu);
        let take = |_| {
            let caption = (noise(&[TEXT_WIDTH])? * 0.06)?;
            Ok(Take { caption, noise: noise(&[joints, FEATURES, frames])?, kept: None })
        };
        Ok(Self { takes: (0..takes).map(take).collect::<Result<_>>()?, rig: network.prepare(&[&inputs], frames)? })
    }
}

pub fn made_up_rig(config: &Config, joints: usize, rng: &mut ChaCha8Rng) -> Result<RigInputs> {
    let mut noise = |dims: &[usize]| flow::noise(rng, dims, &Device::Cpu);
    Ok(RigInputs {
        rest: noise(&[joints, FEATURES])?,
        parent_rest: noise(&[joints, FEATURES])?,
        depths: (0..joints).collect(),
        graph: JointGraph::made_up(joints),
        spectrum: (noise(&[joints, config.model.max_freqs])? * 0.2)?,
        // The size of T5's vectors.
        names: (noise(&[joints, TEXT_WIDTH])? * 0.06)?,
    })
}
