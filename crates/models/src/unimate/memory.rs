//! Refuses work that the machine has too little memory for, before the system ends the process without a word.

use rigline_base::error::{Error, Result};
use sysinfo::System;

use super::Config;

pub(super) fn check_sampling(config: &Config, joints: usize) -> Result<()> {
    let needed = weights(config) + 2.0 * 16.0 * stream(config, joints);
    check(needed, available(), "close other programs, or run fewer jobs at once")
}

/// `threads` samples are in the network at once.
pub(super) fn check_training(config: &Config, joints: usize, threads: usize) -> Result<()> {
    let sample = weights(config) + of_training_sample(config, joints);
    // The weights, their average, two moments and the gradients, and four of those again while they are saved.
    let needed = 5.0 * weights(config) + (threads as f64 * sample).max(4.0 * weights(config));
    check(needed, available(), "train a smaller network, or on fewer threads with RAYON_NUM_THREADS")
}

/// The bytes that the CPU's kernels keep of a sample for its gradients.
pub(super) fn of_training_sample(config: &Config, joints: usize) -> f64 {
    40.0 * config.model.num_layers as f64 * stream(config, joints)
}

/// In bytes, roughly.
fn weights(config: &Config) -> f64 {
    let [width, hidden, layers] =
        [config.model.latent_dim, config.model.ff_size, config.model.num_layers].map(|n| n as f64);
    4.0 * (layers * (17.0 * width + 2.0 * hidden) + 30.0 * width) * width
}

/// The bytes of a window's tokens.
fn stream(config: &Config, joints: usize) -> f64 {
    (4 * (config.dataset.max_motion_length + 1) * joints * config.model.latent_dim) as f64
}

/// Within a container's limit, if there is one. A system that does not say has no limit.
fn available() -> f64 {
    let Ok(mut system) = System::new() else { return f64::MAX };
    system.refresh_memory();
    let contained = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let limits = contained.into_iter().chain([system.available_memory() + system.free_swap()]);
    limits.filter(|&bytes| bytes > 0).min().map_or(f64::MAX, |bytes| bytes as f64)
}

fn check(needed: f64, available: f64, remedy: &str) -> Result<()> {
    if needed <= available {
        return Ok(());
    }
    let [needed, available] = [needed, available].map(|bytes| bytes / 1e9);
    Err(Error::new(format!("the model needs about {needed:.1} GB of memory, and {available:.1} GB is free"), remedy))
}
