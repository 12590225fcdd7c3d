//! What the tests of several crates share: small rigs, and damaged copies of a file.
#![allow(clippy::unwrap_used, clippy::print_stderr)]

pub mod mutation;
mod painted;
mod rigs;
mod tentacle;

pub use painted::painted;
pub use rigs::{Joint, biped, edited, fixture, placed, read_glb, reshaped, skeleton, without_toes};
pub use tentacle::{checked, tentacle};
