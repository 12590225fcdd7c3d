//! `rigline run`, and everything that reviews or steers it. Nothing here prints.
//!
//! A [`Plan`] compares what the [`Project`] wants with what is on disk, and changes nothing. [`work()`] does the steps
//! that are due and plans again, until none is left. There is no other state: the queue is the due steps in order of
//! priority, a shard is the due steps of some assets, and resuming is planning again.
//!
//! | to | use |
//! |---|---|
//! | see every asset, slot and take | [`Plan::of`] |
//! | read, make and export, or only some of that | [`work()`], with a [`Goal`] |

mod clip_file;
mod config;
mod decision;
mod digest;
mod index;
mod local;
mod plan;
mod project;
mod queue;
mod rig;
mod scan;
mod source;
mod store;
mod task;
mod work;

use digest::Digest;
pub use plan::{Action, Plan, Shard, State};
pub use project::Project;
pub use task::Task;
pub use work::{Event, Goal, Options, work};
