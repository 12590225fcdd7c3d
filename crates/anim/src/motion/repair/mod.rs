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

use std::fmt;

pub use rekey::one_hemisphere;
use rigline_base::error::Result;
use rigline_scene::{Clip, Scene};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Playback, blur, collision::BodyShape, ease};
use crate::anatomy::Anatomy;

/// A repair to a clip. They work best in this order, as smoothing or closing a loop can make a foot slide.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Repair {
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
        let (_, _, mut after) = repair.measure(&Playback::new(scene, anatomy, &changed), shape.as_ref());
        // Root motion is asked for outright. The rest mend a fault, so they stand only if it shrinks.
        if after < before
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

impl Repair {
    fn apply(self, playback: &Playback, shape: Option<&BodyShape>) -> Result<Clip> {
        Ok(match self {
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
