//! Repairs to a clip. Each leaves alone the tracks that it need not change, and measures what it achieved.

mod arms;
mod feet;
mod ground;
mod looping;
mod rekey;
mod root;
mod smooth;
#[cfg(test)]
mod tests;

use std::{fmt, ops::RangeInclusive};

pub use rekey::one_hemisphere;
pub(crate) use rekey::with_poses;
use rigline_base::error::Result;
use rigline_scene::{Clip, Scene};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Playback, Stillness, blur, calibration_frames, collision::BodyShape, ease};
use crate::{anatomy::Anatomy, edit::trim_start};

/// A repair to a clip. They work best in this order, as smoothing or closing a loop can make a foot slide.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Repair {
    /// Cut a calibration pose from the start.
    TrimTPose,
    /// Take out pops and jitter, and leave clean motion as it is.
    Smooth,
    /// Make the last pose meet the first, keeping the clip's travel.
    CloseLoop,
    /// Swing arms out of the trunk and the head.
    ClearArms,
    /// Stand the body on the ground, and lift what sinks into it.
    Ground,
    /// Hold each planted foot still.
    LockFeet,
    /// Move the body's travel onto the root joint.
    ExtractRootMotion,
    /// Move the body's travel and its turning onto the root joint.
    ExtractHeading,
    /// Make the clip play in place, over the origin.
    RemoveRootMotion,
}

/// What a repair did to the figure that it is meant to change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Repaired {
    pub repair: Repair,
    pub measure: String,
    pub unit: String,
    pub before: f64,
    pub after: f64,
}

/// Applies `repairs` in the order given to a clip made for `scene`.
pub fn repair(scene: &Scene, anatomy: &Anatomy, clip: &mut Clip, repairs: &[Repair]) -> Result<Vec<Repaired>> {
    let needs_shape = repairs.iter().any(|repair| matches!(repair, Repair::ClearArms | Repair::Ground));
    let shape = needs_shape.then(|| BodyShape::of(scene, anatomy)).flatten();
    let mut done = Vec::new();
    for &repair in repairs {
        let playback = Playback::new(scene, anatomy, clip);
        let ((measure, unit, before), changed) =
            (repair.measure(&playback, shape.as_ref()), repair.apply(&playback, shape.as_ref())?);
        let result = Playback::new(scene, anatomy, &changed);
        let (_, _, mut after) = repair.measure(&result, shape.as_ref());
        let hides_a_fault =
            || repair != Repair::TrimTPose && false_frames(&result).len() < false_frames(&playback).len();
        // Root motion is asked for outright. The rest mend a fault, so they stand only if it shrinks.
        if after < before && !hides_a_fault()
            || matches!(repair, Repair::ExtractRootMotion | Repair::ExtractHeading | Repair::RemoveRootMotion)
        {
            *clip = changed;
        } else {
            after = before;
        }
        done.push(Repaired { repair, measure: measure.into(), unit: unit.into(), before, after });
    }
    Ok(done)
}

/// The runs of frames that are no motion at all: a calibration pose, and where a capture drops out.
fn false_frames(Playback { scene, anatomy, clip, .. }: &Playback) -> Vec<RangeInclusive<usize>> {
    let lead_in = calibration_frames(scene, anatomy, clip).checked_sub(1).map(|last| 0..=last);
    lead_in.into_iter().chain(Stillness::of(clip).freezes(clip, Stillness::LONGEST_HOLD)).collect()
}

impl Repair {
    fn apply(self, playback: &Playback, shape: Option<&BodyShape>) -> Result<Clip> {
        Ok(match self {
            Self::TrimTPose => {
                let mut clip = playback.clip.clone();
                trim_start(&mut clip, calibration_frames(playback.scene, playback.anatomy, playback.clip));
                clip
            }
            Self::Smooth => smooth::smooth(playback),
            Self::CloseLoop => looping::close(playback),
            Self::ClearArms => arms::clear(playback, shape),
            Self::Ground => ground::ground(playback, shape),
            Self::LockFeet => feet::lock(playback),
            Self::ExtractRootMotion => root::extract(playback, false)?,
            Self::ExtractHeading => root::extract(playback, true)?,
            Self::RemoveRootMotion => root::remove(playback),
        })
    }

    /// What it is meant to change: a name, a unit and the value.
    fn measure(self, playback: &Playback, shape: Option<&BodyShape>) -> (&'static str, &'static str, f64) {
        match self {
            Self::TrimTPose => {
                let frames = calibration_frames(playback.scene, playback.anatomy, playback.clip);
                ("calibration pose", "s", frames as f64 / playback.clip.rate())
            }
            Self::Smooth => ("roughness", "deg", smooth::roughness(playback)),
            Self::CloseLoop => ("seam", "deg", looping::seam(playback)),
            Self::ClearArms => ("depth of the arms in the body", "m", arms::depth(playback, shape)),
            Self::Ground => ("distance from the ground", "m", ground::error(playback, shape)),
            Self::LockFeet => ("foot slide", "m", feet::slide(playback)),
            Self::ExtractRootMotion => ("travel of the root", "m", root::root_travel(playback)),
            Self::ExtractHeading => ("turning of the root", "deg", root::root_turning(playback)),
            Self::RemoveRootMotion => ("travel of the body", "m", root::body_travel(playback)),
        }
    }
}

impl fmt::Display for Repaired {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { measure, unit, before, after, .. } = self;
        write!(f, "{measure} {before:.3} -> {after:.3} {unit}")
    }
}
