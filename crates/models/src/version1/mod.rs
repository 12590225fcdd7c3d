//! Reads and samples the model folders that rigline 0.1 trained. Nothing makes them any more.
//!
//! Such a model knows a list of actions, and `prompt` finds those in a sentence. A rig is reduced to a [`Figure`] of
//! about two dozen points. The [`Network`] makes a [`Phrase`] for those, and `fit` turns the rig's own joints to follow
//! it. `play` spreads phrases over frames.

mod config;
mod describe;
mod edit;
mod figure;
mod fit;
mod model;
mod network;
mod phrase;
mod play;
mod prompt;
mod sample;
mod script;

use config::{Action, Config, Label, Trait};
use describe::Description;
use figure::{BUDGET, Figure};
pub use model::Version1;
use network::Network;
use phrase::{CHANNELS, Goals, PATCHES, Phrase, SAMPLES, TOKEN};

use crate::FRAME_RATE;
