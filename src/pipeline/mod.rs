//! `rigline run`, and everything that reviews or steers it. Nothing here prints.
//!
//! A [`Plan`] compares what the [`Project`] wants with what is on disk, and changes nothing. [`work()`] does the steps
//! that are due and plans again, until none is left. There is no other state: the queue is the due steps in order of
//! priority, a shard is the due steps of some assets, and resuming is planning again.
//!
//! | to | use |
//! |---|---|
//! | see every asset, slot and take | [`Plan::of`], and [`Plan::report`] for what is wrong |
//! | follow a few assets between whole plans | [`Asset::read`] and [`Plan::refresh`] |
//! | read, make and export, or only some of that | [`work()`], with a [`Goal`] |
//! | approve, reject or undo | [`review`] |
//! | ask for takes, repair or retarget one, cancel, retry or hurry | [`queue`] |
//! | draw a clip or a take, or make the HTML report | the job [`BakeClip`], and [`Page`] |
//! | start a project, tidy one or send one to a farm | [`init`], [`gc()`], [`farm`] |

mod bake;
mod clip_file;
mod config;
mod decision;
pub mod farm;
mod gc;
mod history;
mod index;
pub mod init;
mod listing;
mod local;
pub mod locomotion;
mod models;
mod note;
mod page;
mod plan;
mod project;
mod prune;
pub mod queue;
pub mod review;
mod revision;
mod scheduler;
mod settings;
mod source;
mod store;
mod stored_rig;
mod task;
mod undo;
mod version;
mod watch;
mod work;

pub use bake::{BakeClip, Motion};
pub use config::{Approval, check_clip_name, clip_name, name_for, schema};
pub use decision::{Decision, Verdict};
pub use gc::{GcOptions, gc};
pub use history::History;
pub use listing::{export_folders, list_assets};
pub use note::Note;
pub use page::{Page, Sketching};
pub use plan::{Action, Asset, Due, Orphan, Plan, Shard, Slot, State};
pub use project::Project;
pub use revision::{HandStep, Revision, StoredTake};
pub use source::Source;
pub use task::{Export, TakeJob, TakeRecord, Task};
pub use undo::Undo;
pub use watch::Stamps;
pub use work::{Event, Goal, Options, work, work_with};

pub use crate::digest::Digest;
