//! A character as `rigline inspect` shows it.

use serde::{Deserialize, Serialize};

use super::{Anatomy, Character, JointNames, Leg, Role, Segment, character::Part, facing};
use crate::mechanism::{Nature, PartFinding, describe};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Findings {
    pub convention: Option<String>,
    /// `+z`, `-x` and so on, or the angle in degrees from +Z towards +X.
    pub forward: String,
    pub floor_metres: f64,
    /// Those that reach the floor.
    pub feet: Vec<String>,
    pub joints: Vec<JointFinding>,
    /// The moving parts, if it is an object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<Vec<PartFinding>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JointFinding {
    pub name: String,
    pub role: Role,
    /// Its role comes from its place alone.
    pub doubtful: bool,
    /// `None` for a rig with no mesh.
    pub deforms: Option<bool>,
    pub twin: Option<String>,
    /// For an IK target, or a foot that hangs from the root, the joint that it moves with.
    pub follows: Option<String>,
}

impl Findings {
    pub fn of(character: &Character) -> Self {
        let (anatomy, names) = (&character.anatomy, JointNames::of(character.scene));
        let name = |point: usize| names.label(anatomy.points[point].node).to_owned();
        let has_mesh = anatomy.points.iter().any(|point| point.deforms);
        let finding = |joint: &Part| {
            let point = anatomy.point_of(joint.node);
            let leg = point.filter(|&point| anatomy.points[point].is_detached).and_then(|p| anatomy.tree.parent(p));
            let control = anatomy.controls.iter().find(|c| c.node == joint.node && joint.role == Role::Control);
            JointFinding {
                name: names.label(joint.node).into(),
                role: joint.role,
                doubtful: !joint.is_sure && joint.role.is_part(),
                deforms: has_mesh.then(|| point.is_some_and(|point| anatomy.points[point].deforms)),
                twin: point.and_then(|point| anatomy.points[point].twin).map(name),
                follows: leg.or(control.and_then(|control| control.follows)).map(name),
            }
        };
        let foot = |leg: &Leg| {
            let is_foot = |point: &usize| {
                let node = anatomy.points[*point].node;
                character.joints.iter().any(|j| j.node == node && matches!(j.role, Role::Limb(_, Segment::Extremity)))
            };
            name(anatomy.tree.lineage(leg.foot).find(is_foot).unwrap_or(leg.foot))
        };
        let mut joints: Vec<JointFinding> = character.joints.iter().map(finding).collect();
        joints.sort_by_key(|joint| joint.role);
        // Parts move from the rest pose, which the reference pose need not be.
        let is_object = Nature::of(character.scene, anatomy) == Nature::Object;
        let at_rest = is_object.then(|| Anatomy::with(character.scene, &character.stated).ok()).flatten();
        Self {
            parts: at_rest.and_then(|anatomy| describe(character.scene, &anatomy)),
            convention: character.convention.map(|convention| convention.name.into()),
            forward: facing::name(anatomy.forward()),
            floor_metres: anatomy.floor.clamp(f64::MIN, f64::MAX),
            feet: anatomy.legs.iter().map(foot).collect(),
            joints,
        }
    }
}
