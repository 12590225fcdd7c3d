//! Work on clips.

mod drift;
mod reduce_keys;
mod resample;

pub use drift::drift;
pub use reduce_keys::reduce_keys;
pub use resample::resample;
