//! The built program, run as a user runs it.

#![allow(clippy::unwrap_used, reason = "a helper that cannot set its test up should fail it")]

mod bad_input;
mod check;
mod containment;
mod convert;
mod damage;
mod device;
mod diff;
#[cfg(unix)]
mod docs;
mod edit;
mod engine;
mod find;
mod fix;
mod generate;
mod guard;
mod help;
mod inspect;
mod install;
mod layers;
mod limits;
mod looks;
mod model;
mod outputs;
mod packs;
mod pipeline;
mod presets;
mod preview;
mod reference;
mod releases;
mod retarget;
#[cfg(unix)]
mod review;
mod rigs;
mod saved_forms;
mod scratch;
mod side_files;
mod textures;
mod train;
mod tree;
mod tune;
mod unimate;
mod vrm;
