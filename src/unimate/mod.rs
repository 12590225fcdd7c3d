//! Motion from a sentence: the UniMate flow-matching transformer, and the only user of candle.
//!
//! | module | holds |
//! |---|---|
//! | [`Model`], `choose`, `keep` | the way in: a request, the choice among draws, and edits of a clip |
//! | `ops`, `blocks`, `flow` | what every model shares: kernels, transformer blocks and the samplers |
//! | [`device`] | where a network runs |
//! | [`released`] | the paper's network |
//! | [`starter`] | the small embedded model, from a rig to a clip |
//! | [`train`] | its trainer |
//! | [`clips`], [`eval`] | captioned clips, and how a model measures up to them |
//! | `prompt` | its text side |
//! | [`hub`] | released models in the Hugging Face cache |

mod blocks;
mod choose;
pub mod clips;
mod compare;
pub mod device;
pub mod eval;
pub mod flow;
#[cfg(test)]
mod golden;
pub mod hub;
mod job;
mod keep;
mod model;
mod prompt;
pub mod released;
mod request;
pub mod starter;
pub mod train;
mod version;

pub use choose::{Stage, Take};
pub use job::{Generation, GenerationReport};
pub use keep::{Keep, Kept};
pub use model::Model;
pub use request::{Generated, Provenance, Request};

use rigline_kernels as ops;

use crate::error::Error;

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        if device::is_out_of_memory(&error) {
            return Self::new("the GPU has too little free memory", "end other work on it, or use --device cpu");
        }
        let message = error.to_string();
        let cause = format!("the network failed: {}", message.lines().next().unwrap_or_default());
        Self::new(cause, "check that the model's files are whole and belong together")
    }
}

#[cfg(test)]
fn largest_difference(a: &candle_core::Tensor, b: &candle_core::Tensor) -> f32 {
    let differences: Vec<f32> = (a - b).unwrap().flatten_all().unwrap().to_vec1().unwrap();
    differences.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap()
}
