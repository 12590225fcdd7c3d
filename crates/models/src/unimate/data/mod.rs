//! The data path: from a rig and its clips to the network's inputs, and from its output back to the rig.
//!
//! A [`Puppet`] picks the joints that the model sees (`prune`, `reduce`), names them (`labels`) and makes them a
//! [`Skeleton`]. [`features`] turns poses of that skeleton into rows of numbers, and back.

pub mod features;
#[cfg(test)]
pub mod golden;
mod heading;
mod labels;
mod outline;
mod prune;
mod puppet;
mod reduce;
mod skeleton;
mod statistics;
mod survey;
#[cfg(test)]
mod tests;

pub use features::{Frame, Row};
pub use puppet::Puppet;
pub use skeleton::{Skeleton, frames_of, matrix, motion_tensor};
pub use statistics::Statistics;

pub const FRAME_RATE: f64 = 30.0;
