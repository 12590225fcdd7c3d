//! The starter model: a UniMate small enough to embed and to train on a CPU.
//!
//! A rig is reduced to a [`Figure`] of about two dozen points. The [`Network`] makes a [`Phrase`] for those, and `fit`
//! turns the rig's own joints to follow it. `play` spreads phrases over frames.
//! `models/starter/README.md` says why.

mod config;
mod describe;
mod edit;
mod figure;
mod fit;
mod folder;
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
pub(super) use folder::write_folder;
pub use model::Starter;
pub(super) use network::Network;
pub(super) use phrase::{CHANNELS, Goals, PATCH, PATCHES, Phrase, SAMPLES, TOKEN};

pub use crate::FRAME_RATE;
