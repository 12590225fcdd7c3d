//! The network of the UniMate paper, at any size: a token for each joint in each frame, predicting velocity.
//!
//! | module | holds |
//! |---|---|
//! | [`UniMate`], `captions`, `timeline` | from a options to a clip, a window at a time |
//! | `files` | a model's folder |
//! | `text` | the T5 encoder |
//! | `data` | rigs and clips as the network's numbers, and back |
//! | `network`, `sample` | the network, and sampling with it |
//! | [`train`] | the authors' training |

mod bench;
mod captions;
mod data;
mod files;
mod formula;
#[cfg(test)]
mod golden;
mod memory;
mod model;
mod network;
mod sample;
mod source;
mod text;
mod timeline;
pub mod train;

pub use bench::measure_speed;
pub use model::UniMate;
use serde::{Deserialize, Serialize};

/// The parts of the authors' `config.json` that size the network.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Config {
    model: ModelConfig,
    dataset: DatasetConfig,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct ModelConfig {
    latent_dim: usize,
    num_layers: usize,
    num_heads: usize,
    ff_size: usize,
    max_freqs: usize,
    num_tpos_queries: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct DatasetConfig {
    max_motion_length: usize,
    max_joints: usize,
    max_depth: usize,
}

impl Config {
    /// The sizes of `unimate_uniml3d_f60_v2`.
    const RELEASED: Self = Self {
        model: ModelConfig {
            latent_dim: 512,
            num_layers: 10,
            num_heads: 8,
            ff_size: 2048,
            max_freqs: 8,
            num_tpos_queries: 4,
        },
        dataset: DatasetConfig { max_motion_length: 60, max_joints: 71, max_depth: 19 },
    };

    fn deepest(&self) -> usize {
        if self.dataset.max_depth == 0 { self.dataset.max_joints } else { self.dataset.max_depth }
    }

    /// The base of the frame encoding follows the trained window, whatever the length of a clip.
    fn frame_base(&self) -> f64 {
        let reach = 8.0 * (self.dataset.max_motion_length + 1) as f64 / std::f64::consts::PI;
        100.0 * ((reach / 100.0).floor() + 1.0)
    }
}
