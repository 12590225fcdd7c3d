//! The starter model: a UniMate small enough to embed and to train on a CPU.
//!
//! A rig is reduced to a [`Figure`] of about two dozen points. The [`Network`] makes a [`Phrase`] for those, and `fit`
//! turns the rig's own joints to follow it. `play` joins phrases, and `ground` plants the feet.
//! `models/starter/README.md` says why.

mod config;
mod describe;
mod doubt;
mod edit;
mod figure;
mod fit;
mod folder;
mod ground;
mod model;
mod network;
mod phrase;
mod play;
mod sample;
mod script;
#[cfg(test)]
mod tests;

pub use config::{Action, Beat, Config, Label, Sizes, Trait};
pub(super) use describe::Description;
pub(super) use figure::{BUDGET, Figure};
pub(super) use folder::{EMBEDDED_TEXT, write_folder};
pub use model::Model;
pub(super) use network::Network;
pub(super) use phrase::{CHANNELS, Goals, PATCH, PATCHES, Phrase, SAMPLES, TOKEN};

/// Of generated clips, and of the corpus as it is read.
pub const FRAME_RATE: f64 = 30.0;
