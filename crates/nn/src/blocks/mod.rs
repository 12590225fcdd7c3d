//! The parts of the UniMate transformer that every model shares. Fields and tensors are named as in the authors'
//! checkpoint.

mod block;
mod graph;
mod layers;
mod pool;
mod rope;
#[cfg(test)]
mod tests;

pub use block::{Block, BlockConfig};
pub use graph::{DISTANCE_CLASSES, JointGraph};
pub use layers::{Linear, Mlp, Modulation, Norm};
pub use pool::{CrossAttention, SkeletonPool};
pub use rope::{SpectralRope, frame_turns, waves};

pub use crate::kernels::Positions;
