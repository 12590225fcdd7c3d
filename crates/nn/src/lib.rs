//! What every network shares. With `rigline-models`, it is the only user of candle.
//!
//! | module | holds |
//! |---|---|
//! | [`kernels`] | the fused operations of a transformer block |
//! | [`blocks`] | the layers of the UniMate transformer |
//! | [`graph`] | the starter's layers and optimiser, on batches that need no padding |
//! | [`flow`] | the flow-matching samplers |
//! | [`device`] | where a network runs |
//! | [`optimiser`], [`checkpoint`] | a training run, and its state on disk |

pub mod blocks;
pub mod checkpoint;
pub mod device;
pub mod flow;
#[doc(hidden)]
pub mod golden;
pub mod graph;
pub mod kernels;
pub mod optimiser;
pub mod version;
