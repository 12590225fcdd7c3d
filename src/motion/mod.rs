//! Work on clips.

mod body_pose;
mod contacts;
mod drift;
mod foot;
mod ik;
mod reduce_keys;
mod resample;
#[cfg(test)]
pub mod testing;

pub use body_pose::{BodyPose, clip_of_poses};
pub use contacts::{Contacts, Footfalls, Stance, quantile};
pub use drift::drift;
pub use foot::Foot;
pub use ik::{hold_foot, leg_reach};
pub use reduce_keys::reduce_keys;
pub use resample::resample;
