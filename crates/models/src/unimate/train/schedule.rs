//! The authors' starting weights, and how their rates change over a run.

use std::f64::consts::PI;

use candle_nn::Init;

const WARM_UP: f64 = 0.03;
const LAST_RATE: f64 = 0.05;
/// Layers that start at zero, so that the network starts by predicting no velocity.
const SILENT: [&str; 5] =
    ["adaLN_modulation.1.", "root_out.2.", "joint_out.2.", "root_cross_attn.out_proj.", "tpos_pool.pool.out_proj."];

pub fn starting_weight(name: &str, shape: &[usize]) -> Init {
    let normal = |stdev| Init::Randn { mean: 0.0, stdev };
    match *shape {
        _ if name.ends_with("bias") || SILENT.iter().any(|layer| name.contains(layer)) => Init::Const(0.0),
        _ if name.ends_with("_scale") => Init::Const(0.02),
        _ if name.ends_with("embedding.weight") => normal(1.0),
        _ if name.starts_with("time_embedder") || name.starts_with("cond_embedder") => normal(0.02),
        [outputs, inputs] => {
            let bound = (6.0 / (outputs + inputs) as f64).sqrt();
            Init::Uniform { lo: -bound, up: bound }
        }
        [_] => Init::Const(1.0),
        _ => normal(0.02),
    }
}

/// The share of the full rate after `done` of a run's updates.
pub fn rate(done: usize, steps: usize) -> f64 {
    let (done, steps) = (done as f64, steps as f64);
    let warm = (WARM_UP * steps + 1e-9).floor();
    let cooling = (1.0 + (PI * (done - warm) / (steps - warm)).cos()) / 2.0;
    if done < warm { done / warm } else { LAST_RATE + (1.0 - LAST_RATE) * cooling }
}

/// The share of the moving average that stays at an update, counted from 1.
pub fn decay(update: usize) -> f64 {
    if update == 1 { 0.0 } else { ((99 + update) as f64 / (999 + update) as f64).powf(0.01).min(0.9999) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rates_are_those_of_the_released_run() {
        let rates = [(0, 0.0), (1500, 0.5), (3000, 1.0), (51_500, 0.525), (100_000, 0.05)];
        assert!(rates.into_iter().all(|(done, share)| (rate(done, 100_000) - share).abs() < 1e-9));
        let decays = [(1, 0.0), (2, 0.977325), (1000, 0.994035), (10_000, 0.999147), (1_000_000, 0.9999)];
        assert!(decays.into_iter().all(|(update, share)| (decay(update) - share).abs() < 1e-6));
    }
}
