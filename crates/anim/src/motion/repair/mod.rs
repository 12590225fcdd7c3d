//! Repairs to a clip. Each leaves alone the tracks that it need not change, and measures what it achieved.

mod feet;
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

use super::{Playback, blur, ease};
use crate::anatomy::Anatomy;

/// A repair to a clip. They work best in this order, as smoothing or closing a loop can make a foot slide.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Repair {
    /// Take out pops and jitter, and leave clean motion as it is.
    Smooth,
    /// Make the last pose meet the first, keeping the clip's travel.
    CloseLoop,
    /// Stand the body on the ground, and lift feet that sink into it.
    Ground,
    /// Hold each planted foot still.
    LockFeet,
    /// Move the body's travel onto the root joint.
    ExtractRootMotion,
    /// Make the clip play in place.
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
    let mut done = Vec::new();
    for &repair in repairs {
        let (measure, unit, figure) = repair.measure();
        let playback = Playback::new(scene, anatomy, clip);
        let (before, changed) = (figure(&playback), repair.apply(&playback)?);
        let mut after = figure(&Playback::new(scene, anatomy, &changed));
        // Root motion is asked for outright. The rest mend a fault, so they stand only if it shrinks.
        if after < before || matches!(repair, Repair::ExtractRootMotion | Repair::RemoveRootMotion) {
            *clip = changed;
        } else {
            after = before;
        }
        done.push(Repaired { repair, measure: measure.into(), unit: unit.into(), before, after });
    }
    Ok(done)
}

impl Repair {
    fn apply(self, playback: &Playback) -> Result<Clip> {
        Ok(match self {
            Self::Smooth => smooth::smooth(playback),
            Self::CloseLoop => looping::close(playback),
            Self::Ground => feet::ground(playback),
            Self::LockFeet => feet::lock(playback),
            Self::ExtractRootMotion => root::extract(playback)?,
            Self::RemoveRootMotion => root::remove(playback),
        })
    }

    fn measure(self) -> (&'static str, &'static str, fn(&Playback) -> f64) {
        match self {
            Self::Smooth => ("roughness", "deg", smooth::roughness),
            Self::CloseLoop => ("seam", "deg", looping::seam),
            Self::Ground => ("distance from the ground", "m", feet::ground_error),
            Self::LockFeet => ("foot slide", "m", feet::slide),
            Self::ExtractRootMotion => ("travel of the root", "m", root::root_travel),
            Self::RemoveRootMotion => ("travel of the body", "m", root::body_travel),
        }
    }
}

impl fmt::Display for Repaired {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { measure, unit, before, after, .. } = self;
        write!(f, "{measure} {before:.3} -> {after:.3} {unit}")
    }
}
