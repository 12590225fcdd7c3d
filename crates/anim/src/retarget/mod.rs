//! Moves clips from one rig to another.
//!
//! [`retarget()`] takes two [`Character`]s. Two rigs on one body get an exact transfer. Any others are joined by a
//! [`JointMap`], which is guessed from the joints' roles or read from a file.

mod across;
mod curves;
mod exact;
mod keys;
mod map;
mod map_file;
#[cfg(test)]
mod pack_tests;
mod shapes;
#[cfg(test)]
mod tests;
mod warn;

use std::collections::HashSet;

pub use map::JointMap;
use rigline_base::error::Result;
use rigline_scene::{Clip, Notes};
use serde::{Deserialize, Serialize};

use crate::anatomy::{Character, JointNames, Role};

#[derive(Debug, Clone)]
pub struct Retargeted {
    /// For the target's scene, under their own names.
    pub clips: Vec<Clip>,
    pub report: Report,
    /// What was dropped, and what is doubtful.
    pub notes: Notes,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    pub method: Method,
    /// How many of the target's joints follow one of the source's.
    pub matched_joints: usize,
    /// The source's bones that nothing in the target follows.
    pub target_lacks: Vec<String>,
    /// The roles whose joints were paired with no help from their names.
    pub doubtful: Vec<Role>,
    /// The target's stride over the source's.
    pub stride_ratio: f64,
    /// For an exact transfer between rigs with the same mesh, how far apart the two posed meshes get.
    pub vertex_distance_metres: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Exact,
    AcrossBodies,
}

/// Moves `clips`, which play on `source`, to `target`. With no `map` it guesses one, and refuses rigs whose limbs
/// cannot correspond.
pub fn retarget(source: &Character, target: &Character, clips: &[Clip], map: Option<&JointMap>) -> Result<Retargeted> {
    let guess = JointMap::guess(source, target);
    let by_name = || map.is_none().then(|| exact::Transfer::by_name(source, target, clips)).flatten();
    let exact = by_name().or_else(|| exact::Transfer::by_map(source, target, clips, map.unwrap_or(&guess)));
    let mut notes = Notes::default();
    let (mut moved, pairs, mut report) = if let Some(exact) = exact {
        let moved: Vec<Clip> = clips.iter().map(|clip| exact.clip(clip)).collect();
        let distances = clips.iter().zip(&moved).filter_map(|(before, after)| exact.vertex_distance(before, after));
        let report = Report { vertex_distance_metres: distances.reduce(f64::max), ..Report::new(Method::Exact) };
        (moved, exact.pairs(), report)
    } else {
        if map.is_none() {
            guess.check(target)?;
        }
        let map = map.unwrap_or(&guess);
        for (character, rig) in [(source, "source"), (target, "target")] {
            warn::crooked_rest(character, rig, &mut notes);
            character.anatomy.note_facing(rig, &mut notes);
        }
        let across = across::Transfer::new(source, target, map);
        if across.relaxes_fingers() {
            notes.add("the source has no fingers, so the target's are relaxed; a map's `offsets` can pose them", "");
        }
        let doubtful: Vec<Role> = map.links.iter().filter(|link| link.doubt.is_some()).map(|link| link.role).collect();
        let report = Report { stride_ratio: across.stride(), doubtful, ..Report::new(Method::AcrossBodies) };
        (clips.iter().map(|clip| across.clip(clip)).collect(), across.pairs(), report)
    };
    for role in &report.doubtful {
        notes.add("joints were paired by their place alone; --write-map shows how", &role.to_string());
    }
    let is_joint = target.membership();
    if pairs.iter().all(|&[_, to]| is_joint[to] || !target.scene.nodes[to].is_joint) {
        target.anatomy.note_other_skeletons(target.scene, &mut notes);
    }

    let followed: HashSet<usize> = pairs.iter().map(|pair| pair[0]).collect();
    let bones = source.joints.iter().filter(|joint| !matches!(joint.role, Role::Control | Role::End | Role::Root));
    let lacking = bones.filter(|joint| !followed.contains(&joint.node));
    let names = JointNames::of(source.scene);
    report.target_lacks = lacking.map(|joint| names.label(joint.node).into()).collect();
    report.matched_joints = pairs.iter().map(|pair| pair[1]).collect::<HashSet<_>>().len();
    for (before, after) in clips.iter().zip(&mut moved) {
        warn::lost_motion(source, before, &followed, &mut notes);
        if report.method == Method::AcrossBodies {
            warn::lost_stretch(source, before, &followed, &mut notes);
            warn::wrong_axis(source, before, &mut notes);
        }
        shapes::carry_over([source.scene, target.scene], &pairs, before, after, &mut notes);
    }
    Ok(Retargeted { clips: moved, report, notes })
}

impl Report {
    fn new(method: Method) -> Self {
        let (target_lacks, doubtful) = Default::default();
        Self { method, matched_joints: 0, target_lacks, doubtful, stride_ratio: 1.0, vertex_distance_metres: None }
    }
}
