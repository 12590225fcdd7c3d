//! The file beside an asset in which a user corrects its anatomy.

use std::collections::BTreeMap;

use rigline_base::{
    error::{Error, Result},
    yaml,
};
use rigline_scene::Scene;
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::{Anatomy, Facing, Leg, Role, Segment, Side, names::JointNames};
use crate::mechanism::Articulation;

const VERSION: u32 = 1;

/// What a user has said of one scene. Joints are node indices.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub forward: Option<Facing>,
    pub floor: Option<f64>,
    /// A joint of the skeleton to use, where there are several.
    pub skeleton: Option<usize>,
    pub roles: BTreeMap<usize, Role>,
    /// Joints that move with another than their parent.
    pub follows: BTreeMap<usize, usize>,
    /// Whether it is an object, and no creature.
    pub object: Option<bool>,
    /// How the joints of an object move.
    pub parts: BTreeMap<usize, Articulation>,
    pub unimate: ForUnimate<BTreeMap<usize, String>>,
}

/// How the paper's model is to see the rig.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ForUnimate<Labels: Default> {
    /// The name of one of the model's sets of statistics.
    pub statistics: Option<String>,
    /// Joints are labelled by the authors' rules alone.
    pub exact_labels: bool,
    pub labels: Labels,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    forward: Option<Facing>,
    floor: Option<f64>,
    skeleton: Option<Spanned<String>>,
    #[serde(default)]
    roles: BTreeMap<String, Spanned<Role>>,
    #[serde(default)]
    follows: BTreeMap<String, Spanned<String>>,
    object: Option<bool>,
    #[serde(default)]
    parts: BTreeMap<String, Spanned<Articulation>>,
    #[serde(default)]
    unimate: ForUnimate<BTreeMap<String, Spanned<String>>>,
}

impl Overrides {
    pub fn parse(text: &str, scene: &Scene) -> Result<Self> {
        let File { forward, floor, skeleton, roles, follows, object, parts, unimate, .. } = yaml::parse(text, VERSION)?;
        if floor.is_some_and(|floor| !floor.is_finite()) {
            return Err(Error::usage("`floor` is not a finite number", "give a height in metres"));
        }
        let names = JointNames::of(scene);
        let skeleton =
            skeleton.map(|joint| names.find(&joint.value, "the rig", joint.referenced.line())).transpose()?;
        let mut overrides = Self { forward, floor, skeleton, object, ..Self::default() };
        for (joint, part) in parts {
            let line = part.referenced.line();
            if let Some((cause, remedy)) = part.value.fault() {
                return Err(Error::usage(format!("line {line}: {cause}"), remedy));
            }
            overrides.parts.insert(names.find(&joint, "the rig", line)?, part.value);
        }
        for (joint, role) in roles {
            overrides.roles.insert(names.find(&joint, "the rig", role.referenced.line())?, role.value);
        }
        (overrides.unimate.statistics, overrides.unimate.exact_labels) = (unimate.statistics, unimate.exact_labels);
        for (joint, label) in unimate.labels {
            overrides.unimate.labels.insert(names.find(&joint, "the rig", label.referenced.line())?, label.value);
        }
        for (joint, leader) in follows {
            let line = leader.referenced.line();
            let (joint, leader) = (names.find(&joint, "the rig", line)?, names.find(&leader.value, "the rig", line)?);
            let above = |&node: &usize| overrides.follows.get(&node).copied().or(scene.nodes[node].parent);
            if std::iter::successors(Some(leader), above).any(|node| node == joint) {
                let cause = format!("line {line}: a joint cannot follow one that moves with it");
                return Err(Error::usage(cause, "name a joint of another chain"));
            }
            overrides.follows.insert(joint, leader);
        }
        Ok(overrides)
    }

    /// Whether a file that serves a whole folder is about other rigs: it names joints, and `scene` has none of them.
    pub fn is_for_other_rigs(text: &str, scene: &Scene) -> Result<bool> {
        let File { skeleton, roles, follows, parts, unimate, .. } = yaml::parse(text, VERSION)?;
        let (names, skeleton) = (JointNames::of(scene), skeleton.map(|joint| joint.value));
        let moved = follows.keys().chain(parts.keys());
        let mut joints = roles.keys().chain(moved).chain(unimate.labels.keys()).chain(&skeleton).peekable();
        Ok(joints.peek().is_some() && joints.all(|joint| names.node(joint, "").is_err()))
    }

    /// Applies what leaves the points and their tree as they are.
    pub(super) fn correct(&self, anatomy: &mut Anatomy) {
        anatomy.floor = self.floor.unwrap_or(anatomy.floor);
        for index in 0..anatomy.controls.len() {
            if let Some(&leader) = self.follows.get(&anatomy.controls[index].node) {
                anatomy.controls[index].follows = anatomy.point_of(leader);
            }
        }
        let points = self.roles.iter().filter_map(|(&node, &role)| Some((anatomy.point_of(node)?, role)));
        let points: Vec<(usize, Role)> = points.collect();
        for &(point, role) in &points {
            anatomy.points[point].is_twist = role.is_twist();
            let sharing = |role: Role| points.iter().filter(move |other| other.1 == role).map(|other| other.0);
            if let Some((_, twin)) = sharing(role).zip(sharing(role.mirrored())).find(|&(a, b)| a == point && b != a) {
                anatomy.points[point].twin = Some(twin);
            }
            correct_legs(anatomy, point, role);
        }
    }
}

fn correct_legs(anatomy: &mut Anatomy, point: usize, role: Role) {
    let Anatomy { legs, tree, points, .. } = anatomy;
    let has_point = |leg: &Leg| tree.is_under(leg.foot, point) && tree.is_under(point, leg.hip);
    match role {
        Role::Limb(limb, Segment::Extremity) if limb.kind.is_leg() && !legs.iter().any(has_point) => {
            let ends = tree.leaves().filter(|&end| tree.is_under(end, point));
            let foot = ends.min_by(|&a, &b| points[a].rest.y.total_cmp(&points[b].rest.y)).unwrap_or(point);
            let on_side = tree.lineage(point).take_while(|&p| p > 0 && Side::of(points[p].rest) == limb.side);
            legs.push(Leg { hip: on_side.last().unwrap_or(point), foot, side: limb.side, rank: 0 });
        }
        Role::Limb(limb, _) if !limb.kind.is_leg() => legs.retain(|leg| !has_point(leg)),
        Role::Tail => legs.retain(|leg| !has_point(leg)),
        _ => return,
    }
    super::limbs::rank(legs, |foot| points[foot].rest.z);
}
