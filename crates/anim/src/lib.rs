//! Work on rigs and clips in memory. Nothing here opens a file, starts a worker or runs a network.
//!
//! | module | holds |
//! |---|---|
//! | [`anatomy`] | the body in a rig, and the role of each joint |
//! | [`motion`] | contacts, IK, repairs, resampling and key reduction |
//! | [`edit`] | trimming, loops, mirroring, joins, blends and events |
//! | [`mechanism`] | the hinges, axles and sliders of an object |
//! | [`check`] | rules that turn a scene into findings |
//! | [`retarget`] | joint maps, and the transfer of clips |

pub mod anatomy;
pub mod check;
pub mod edit;
mod extent;
pub mod mechanism;
pub mod motion;
pub mod retarget;

pub use extent::extent;
