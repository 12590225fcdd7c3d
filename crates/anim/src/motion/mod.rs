//! Work on clips.

mod body_pose;
mod calibration;
pub mod collision;
mod contacts;
mod drift;
mod foot;
mod foot_path;
mod hand;
mod ik;
mod intent;
mod lock;
mod playback;
mod reduce_keys;
mod repair;
mod resample;
mod root_joint;
mod signal;
mod smoothing;
mod stillness;
#[doc(hidden)]
pub mod testing;

pub use body_pose::{BodyPose, clip_of_poses, mirrored, poses_of_clip, seen_from};
pub use calibration::calibration_frames;
pub use contacts::{Contacts, Footfalls, Stance, quantile};
pub use drift::drift;
pub use foot::Foot;
pub use hand::{Hand, HandShape};
pub use ik::{IkChain, hold_foot, leg_reach, rotate, swing, usual_knee_side};
pub use intent::{Claim, Intent};
pub use lock::lock_feet;
pub use playback::Playback;
pub use reduce_keys::reduce_keys;
pub(crate) use repair::with_poses;
pub use repair::{Repair, Repaired, one_hemisphere, repair};
pub use resample::resample;
pub use root_joint::{add_root_joint, awaits_root_joint, pelvis, root_joint};
pub use signal::{Signal, rotation_between};
pub use smoothing::{blur, ease, envelope, fade, widen_peaks};
pub use stillness::Stillness;
