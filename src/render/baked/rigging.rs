//! What all the baked clips of one asset share: its joints, and the stick figure that they make.

use glam::DVec3;
use rigline_anim::anatomy::{Anatomy, Character, Finger, LimbKind, Overrides, Role, Segment, Side, Tree};
use rigline_scene::Scene;

use super::{BakedClip, Bone, Head, Joint};
use crate::render::mesh::Textures;

/// The work for eigenvectors grows with the cube of the joints.
const MOST_JOINTS_WITH_SPECTRUM: usize = 512;
/// In body sizes. Skin that reaches farther from a hand is a sword or a shield.
const HELD: f64 = 0.15;

#[derive(Default)]
pub struct Rigging {
    /// `None` for a prop.
    pub(super) anatomy: Option<Anatomy>,
    pub(super) joints: Vec<Joint>,
    /// Each of a baked clip's points, as a node and a place in that node's space.
    pub(super) anchors: Vec<(usize, DVec3)>,
    /// Which of those each of the anatomy's points is.
    pub(super) slots: Vec<usize>,
    pub(super) bones: Vec<Bone>,
    pub(super) head: Option<Head>,
    pub(super) spectrum: Vec<Vec<f32>>,
    /// For each node, the joint that it is or that is nearest above it.
    pub(in crate::render) owners: Vec<Option<usize>>,
    pub(in crate::render) textures: Textures,
}

impl Rigging {
    pub fn of(scene: &Scene, overrides: &Overrides) -> Self {
        let prop = |_| Self { owners: vec![None; scene.nodes.len()], ..Self::default() };
        Self { textures: Textures::of(scene), ..Character::of(scene, overrides).map_or_else(prop, Self::of_character) }
    }

    fn of_character(Character { scene, anatomy, joints: parts, .. }: Character) -> Self {
        let (points, tree) = (&anatomy.points, &anatomy.tree);
        let (body, tips): (Vec<usize>, Vec<usize>) = (0..points.len()).partition(|&p| points[p].tip.is_none());
        let nodes = body.iter().map(|&point| points[point].node).chain(anatomy.controls.iter().map(|c| c.node));
        let mut anchors: Vec<_> = nodes.map(|node| (node, DVec3::ZERO)).collect();
        let (mut slots, mut owners) = (vec![0; points.len()], vec![None; scene.nodes.len()]);
        body.iter().zip(0..).chain(tips.iter().zip(anchors.len()..)).for_each(|(&point, slot)| slots[point] = slot);
        anchors.iter().enumerate().for_each(|(joint, &(node, _))| owners[node] = Some(joint));
        for &node in scene.order() {
            owners[node] = owners[node].or_else(|| owners[scene.nodes[node].parent?]);
        }
        let mut roles = vec![Role::Other; scene.nodes.len()];
        parts.iter().for_each(|part| roles[part.node] = part.role);

        let mut joints: Vec<Joint> = Vec::new();
        for (index, &(node, _)) in anchors.iter().enumerate() {
            let (point, name) = (body.get(index).copied(), &scene.nodes[node].name);
            let hangs_from = point.and_then(|point| owners[points[tree.parent(point)?].node]).filter(|&up| up < index);
            let paired = point.filter(|&point| points[point].twin.is_some()).map(|point| Side::of(points[point].rest));
            let inherited = hangs_from.map(|parent| joints[parent].side).filter(|&side| side != Side::Middle);
            joints.push(Joint {
                name: if name.is_empty() { format!("node {node}") } else { name.clone() },
                role: roles[node],
                parent: scene.nodes[node].parent.and_then(|parent| owners[parent]),
                hangs_from,
                side: side_of(roles[node]).or(inherited).or(paired).unwrap_or(Side::Middle),
                is_control: point.is_none(),
            });
        }
        anchors.extend(tips.iter().map(|&tip| (points[tip].node, points[tip].tip.unwrap_or_default())));

        let spectrum = spectrum(&joints[..body.len()]);
        let mut rigging = Self { joints, anchors, slots, spectrum, owners, ..Self::default() };
        rigging.join(&anatomy);
        Self { anatomy: Some(anatomy), ..rigging }
    }

    /// Makes the stick figure.
    fn join(&mut self, Anatomy { points, tree, .. }: &Anatomy) {
        let joint = |point: usize| self.owners[points[point].node].unwrap_or(0);
        let role = |point: usize| self.joints[joint(point)].role;
        let is_head = |point: usize| points[point].tip.is_none() && role(point) == Role::Head;
        let is_hand =
            |point: usize| matches!(role(point), Role::Limb(l, Segment::Extremity) if l.kind == LimbKind::Arm);
        // A twist joint beside its bone, and not within it, would draw that bone twice.
        let mut is_spur: Vec<bool> = (0..points.len()).map(|p| role(p).is_twist() || role(p) == Role::End).collect();
        tree.edges().rev().for_each(|(point, parent)| is_spur[parent] &= is_spur[point]);
        let has = |finger| self.joints.iter().any(|joint| matches!(joint.role, Role::Finger(_, f, _) if f == finger));
        let longest = [Finger::Middle, Finger::Index].into_iter().find(|&finger| has(finger));

        let head = (0..points.len()).find(|&point| is_head(point));
        let reach = |from: usize, to: usize| points[from].rest.distance(points[to].rest);
        let crown = head.and_then(|head| {
            let ends = tree.children(head).iter().filter(|&&end| matches!(role(end), Role::Head | Role::End));
            ends.copied().max_by(|&a, &b| reach(head, a).total_cmp(&reach(head, b)))
        });
        let mut is_fine = vec![false; points.len()];
        for (point, parent) in tree.edges() {
            let is_finger = matches!(role(point), Role::Finger(_, finger, _) if Some(finger) != longest);
            let is_face = is_head(parent) && Some(point) != crown;
            is_fine[point] = is_fine[parent] || is_finger || is_face || is_spur[point] && role(point).is_twist();
            // Neither what a hand holds nor the way up from a root on the floor is a bone.
            let is_held =
                points[point].tip.is_some() && reach(parent, point) > HELD && tree.lineage(parent).any(is_hand);
            if !is_held && role(parent) != Role::Root {
                let (from, to) = (joint(parent), self.slots[point]);
                self.bones.push(Bone { from, to, joint: joint(point), is_fine: is_fine[point] });
            }
        }
        self.head = head.and_then(|head| {
            let along = crown.map(|crown| [head, crown]).or_else(|| Some([tree.parent(head)?, head]))?;
            // An upright head is round, however large. A level one may be mostly snout.
            let is_upright = |crown: usize| points[crown].rest.y - points[head].rest.y > 0.8 * reach(head, crown);
            let largest = if crown.is_some_and(is_upright) { 0.17 } else { 0.055 };
            let radius = crown.map_or(0.05, |crown| (reach(head, crown) / 2.0).clamp(0.035, largest)) as f32;
            Some(Head { joint: joint(head), along: along.map(|point| self.slots[point]), radius })
        });
    }
}

fn side_of(role: Role) -> Option<Side> {
    match role {
        Role::Pelvis(side) | Role::Eye(side) | Role::Ear(side) | Role::Finger(side, ..) => Some(side),
        Role::Limb(limb, _) => Some(limb.side),
        _ => role.is_part().then_some(Side::Middle),
    }
}

fn spectrum(body: &[Joint]) -> Vec<Vec<f32>> {
    if !(2..=MOST_JOINTS_WITH_SPECTRUM).contains(&body.len()) {
        return Vec::new();
    }
    let mut tree = Tree::default();
    for (index, joint) in body.iter().enumerate() {
        tree.push(joint.hangs_from.or((index > 0).then_some(0)));
    }
    let rows = tree.spectrum(BakedClip::EIGENVECTORS.min(body.len() - 1));
    // An eigenvector's sign is arbitrary. Fixing it makes like rigs look alike.
    let sign = |rank: usize| rows.iter().map(|row| row[rank]).find(|entry| entry.abs() > 1e-6).map_or(1.0, f64::signum);
    let signs: Vec<f64> = (0..rows[0].len()).map(sign).collect();
    rows.iter().map(|row| row.iter().zip(&signs).map(|(entry, sign)| (entry * sign) as f32).collect()).collect()
}
