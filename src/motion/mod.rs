//! Work on clips.

mod body_pose;
mod drift;
mod reduce_keys;
mod resample;

pub use body_pose::{BodyPose, clip_of_poses};
pub use drift::drift;
pub use reduce_keys::reduce_keys;
pub use resample::resample;
