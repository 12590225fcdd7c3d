//! The starter model: a UniMate small enough to embed and to train on a CPU. `models/starter/README.md` says why it is
//! as it is.
//!
//! | module | holds |
//! |---|---|
//! | `body` | the proxy skeleton that stands in for a rig, and its poses |
//! | `text` | words, their vectors, and which of them the model has learnt |
//! | `features` | motion as the network sees it |
//! | `network`, `batch` | the network, and its inputs |
//! | `script`, `steer`, `sample`, `perform`, `shortfall`, `model` | from a prompt to poses |
//! | `likeness` | how near two texts are in meaning |
//! | `config`, `folder` | the files of a model |

pub(crate) mod batch;
pub(crate) mod body;
pub(crate) mod config;
pub(crate) mod features;
mod folder;
mod likeness;
mod many_legs;
mod model;
pub(crate) mod network;
mod perform;
mod sample;
mod script;
mod shortfall;
mod steer;
pub(crate) mod text;

pub use config::{Config, Part, Sizes};
pub use folder::refuse_version_1;
pub(crate) use folder::{Files, is_version_1, write_folder};
pub use model::Starter;
