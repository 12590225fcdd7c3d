//! Reads FBX with ufbx, and writes binary FBX 7.4.
//!
//! An FBX node says more than a scene's node can. Three modules each map one such difference both ways, so that an
//! FBX file that is read and written again keeps its rig:
//!
//! | module | difference |
//! |---|---|
//! | `placement` | pivots, pre- and post-rotation, rotation order |
//! | `inherit` | nodes that do not take their parent's scale the usual way |
//! | `cameras` | FBX cameras look along +X |
//!
//! What else an object states, and a scene has no place for, goes back into an FBX export through `kept`.
//!
//! This crate is an internal part of the `rigline` program. Its interface may change in any release.

mod cameras;
mod conventions;
mod inherit;
mod kept;
mod placement;
mod read;
mod varying;
mod write;
mod zoom;

pub use read::read;
pub use write::write;
