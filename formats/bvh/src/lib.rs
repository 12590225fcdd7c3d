//! Reads and writes BVH.
//!
//! A BVH skeleton has no rest rotations: at rest, every joint's axes are the world's. [`holdable`] rebuilds any scene
//! in that form, and [`write()`] prints it. End sites are nodes that are not joints.
//!
//! This crate is an internal part of the `rigline` program. Its interface may change in any release.

mod axes;
mod bake;
mod column;
mod hierarchy;
mod holdable;
mod motion;
mod read;
mod words;
mod write;

pub use holdable::holdable;
pub use read::read;
pub use write::write;
