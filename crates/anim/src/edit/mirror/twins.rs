//! Each node's counterpart on the other side: by name where the names have sides, and else by place.

use std::collections::HashMap;

use glam::DVec3;
use rigline_base::error::{Error, Result};

use crate::anatomy::{Character, MIRROR, Name, Role, Segment, Side};

// In body sizes.
/// How far a node may be from the mirror image of its twin: rest poses are not always square.
const REACH: f64 = 0.15;
/// A part of the trunk that is farther than this from the plane shows that there is none.
const ASKEW: f64 = 0.12;
/// Past this many children of one node, only their names pair them.
const MOST_RIVALS: usize = 500;

/// A node in the middle is its own twin, and twins have twin parents. One that only one side has is `None`.
pub fn find(character: &Character) -> Result<Vec<Option<usize>>> {
    let scene = character.scene;
    let (mut sizes, mut is_bone) = (vec![1; scene.nodes.len()], character.membership());
    for &node in scene.order().iter().rev() {
        if let Some(parent) = scene.nodes[node].parent {
            (sizes[parent], is_bone[parent]) = (sizes[parent] + sizes[node], is_bone[parent] || is_bone[node]);
        }
    }
    let mut pairing = Pairing {
        names: Name::read_all(scene.nodes.iter().map(|node| node.name.as_str())),
        places: character
            .world
            .iter()
            .map(|world| character.anatomy.to_body.transform_point3(world.translation))
            .collect(),
        centres: Vec::new(),
        sizes,
        is_bone,
        twins: vec![None; scene.nodes.len()],
    };
    // Two collar bones may start at one point, so a node is known by all that hangs from it too.
    pairing.centres.clone_from(&pairing.places);
    for &node in scene.order().iter().rev() {
        let sum = pairing.centres[node];
        scene.nodes[node].parent.into_iter().for_each(|parent| pairing.centres[parent] += sum);
        pairing.centres[node] /= pairing.sizes[node] as f64;
    }
    let tops: Vec<usize> = (0..scene.nodes.len()).filter(|&node| scene.nodes[node].parent.is_none()).collect();
    pairing.pair(&tops, &tops);
    for &node in scene.order() {
        if let Some(twin) = pairing.twins[node] {
            pairing.pair(scene.children(node), scene.children(twin));
        }
    }
    pairing.check(character)?;
    Ok(pairing.twins)
}

struct Pairing {
    names: Vec<Name>,
    places: Vec<DVec3>,
    /// The mean place of each node and all below it.
    centres: Vec<DVec3>,
    /// How many nodes those are.
    sizes: Vec<usize>,
    /// It is a joint, or has one below it. A sword in one hand is no twin of a shield in the other.
    is_bone: Vec<bool>,
    twins: Vec<Option<usize>>,
}

impl Pairing {
    /// The children of a node and those of its twin, which may be the same.
    fn pair(&mut self, ours: &[usize], theirs: &[usize]) {
        let by_name: HashMap<_, usize> = theirs.iter().map(|&node| (self.names[node].key(), node)).collect();
        let namesake = |&node: &usize| {
            let (side, stem, number) = Some(self.names[node].key()).filter(|key| key.0 != Side::Middle)?;
            Some((0.0, node, *by_name.get(&(side.opposite(), stem, number))?))
        };
        let rivals = if ours.len().max(theirs.len()) > MOST_RIVALS { &[] } else { theirs };
        let couples = ours.iter().flat_map(|&node| rivals.iter().map(move |&other| (node, other)));
        let couples = couples.filter(|&(node, other)| self.is_bone[node] && self.is_bone[other]);
        // A lone child goes on its chain wherever the pose has put it.
        let reach = if ours.len() == 1 && theirs.len() == 1 { f64::MAX } else { REACH };
        let mut near: Vec<_> =
            couples.map(|(a, b)| (self.miss(a, b), a, b)).filter(|couple| couple.0 < reach).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let selves = ours.iter().filter(|_| ours == theirs).map(|&node| (0.0, node, node));
        for (_, node, twin) in ours.iter().filter_map(namesake).chain(near).chain(selves).collect::<Vec<_>>() {
            if self.twins[node].is_none() && self.twins[twin].is_none() {
                (self.twins[node], self.twins[twin]) = (Some(twin), Some(node));
            }
        }
    }

    fn miss(&self, node: usize, other: usize) -> f64 {
        let apart = |places: &[DVec3]| (places[node] * MIRROR).distance(places[other]);
        let unlike =
            self.sizes[node].abs_diff(self.sizes[other]) as f64 / self.sizes[node].max(self.sizes[other]) as f64;
        (apart(&self.places) + apart(&self.centres)) / 2.0 + 0.1 * unlike + if node == other { 0.0 } else { 1e-6 }
    }

    /// Hair or a holster on one side can swing the other way where it hangs. A limb or the trunk cannot.
    fn check(&self, character: &Character) -> Result<()> {
        let is_askew =
            |node: usize| self.twins[node].is_none_or(|twin| twin == node) && self.centres[node].x.abs() > ASKEW;
        let askew: Vec<_> = character
            .joints
            .iter()
            .filter(|joint| joint.role < Role::Control || joint.role == Role::Other)
            .filter(|joint| is_askew(joint.node))
            .collect();
        let has_pairs =
            character.joints.iter().any(|joint| self.twins[joint.node].is_some_and(|twin| twin != joint.node));
        let is_main = |role| !has_pairs || matches!(role, Role::Limb(_, Segment::Upper | Segment::Lower));
        askew.iter().find(|joint| is_main(joint.role)).map_or(Ok(()), |joint| {
            let name = &character.scene.nodes[joint.node].name;
            let cause = format!("its rig has no mirror plane, as `{name}` has no twin on the other side");
            Err(Error::new(
                cause,
                "retarget the clip to a symmetric rig, or correct `forward` in the rig's anatomy file",
            ))
        })
    }
}
