//! Motion from a sentence.
//!
//! A [`MotionModel`] samples poses for some [`GenerateOptions`]. [`make_takes`] turns its samples into clips that a game
//! can use, and chooses among them.
//!
//! | module | holds |
//! |---|---|
//! | [`source`] | finds and opens the model that a user names |
//! | [`starter`], [`train`] | the small embedded model, and its trainer |
//! | `version1` | reads the model folders that rigline 0.1 trained |
//! | [`unimate`] | the paper's model, and its trainer |
//! | [`clips`], [`eval`] | captioned clips, and how a model measures up to them |

pub mod clips;
mod compare;
mod constraints;
mod direction;
pub mod eval;
mod model;
mod options;
mod provenance;
pub mod source;
pub mod starter;
mod take;
pub mod train;
pub mod unimate;
mod version1;

pub use compare::compare_with_cpu;
pub use constraints::{Constraints, Keep, Kept, clip_named};
pub use direction::Direction;
pub use model::{Card, FRAME_RATE, MotionModel, Request, Sample, Segment, Travel};
pub use options::{FloorPath, GenerateOptions, KeyPose, MOST_TAKES, OptionField, Place, Reach, When};
pub use provenance::Provenance;
pub use take::{Actor, GeneratedTake, make_takes, penalty_of};
