//! How fast this machine runs the network at the released size.

use std::time::{Duration, Instant};

use candle_core::Device;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{
    Config, formula,
    network::{FEATURES, Network, RigInputs, TEXT_WIDTH},
};
use crate::{
    error::Result,
    unimate::{blocks::JointGraph, flow},
};

const REPEATS: usize = 3;

/// The best of a few guided evaluations of a full window on a rig of `joints` joints, two or more.
pub fn time_evaluation(joints: usize) -> Result<Duration> {
    let (config, device) = (Config::RELEASED, Device::Cpu);
    let (frames, eigenvectors) = (config.dataset.max_motion_length, config.model.max_freqs);
    let network = Network::load(formula::weights(1, &device), config)?;

    // The work is the same whatever the numbers are.
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut noise = |dims: &[usize]| flow::noise(&mut rng, dims, &device);
    let inputs = RigInputs {
        rest: noise(&[joints, FEATURES])?,
        parent_rest: noise(&[joints, FEATURES])?,
        depths: (0..joints).collect(),
        graph: JointGraph { joints, distances: vec![0; joints * joints], relations: vec![0; joints * joints] },
        spectrum: noise(&[joints, eigenvectors])?,
        names: noise(&[joints, TEXT_WIDTH])?,
    };
    let (rig, x) = (network.prepare(&inputs, frames)?, noise(&[1, joints, FEATURES, frames])?);
    let prompts = network.prompts(&noise(&[1, TEXT_WIDTH])?)?;
    (0..REPEATS).try_fold(Duration::MAX, |best, _| {
        let start = Instant::now();
        network.guided_velocities(&rig, &x, 0.5, &prompts, 3.0)?;
        Ok(best.min(start.elapsed()))
    })
}
