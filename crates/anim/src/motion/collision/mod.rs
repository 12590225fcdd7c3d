//! A body's shape as its mesh gives it, and what keeps that out of the floor and out of itself.
//!
//! Everything is in body space. A [`BodyShape`] is built once for a rig, and then answers for any pose.

mod arms;
mod floor;
mod parts;
mod patch;
mod probe;
mod shape;
#[cfg(test)]
mod tests;
mod volume;

pub use arms::{clear_arms, keep_arms_out};
pub use floor::{body_lifts, lift_limbs};
pub use patch::Patch;
pub use shape::{BodyShape, LimbShape, Overlap};
