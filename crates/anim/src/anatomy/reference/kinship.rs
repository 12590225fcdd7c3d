//! Whether two rigs are one skeleton, whatever poses they are in.

use std::collections::{HashMap, VecDeque};

use glam::{DAffine3, DVec3};
use rigline_scene::{Channel, Clip, Scene, Transform};

use super::posing::{Posing, unit};
use crate::anatomy::{Character, Role, Segment};

/// Two exports of one skeleton may differ by this share of the body's size in a bone: 9 mm on a person.
pub const SAME_BONE: f64 = 5e-3;

/// Pairs of joints with the same name, whatever their prefixes. A name that repeats is paired in order.
pub fn namesakes(source: &Character, target: &Character) -> Vec<[usize; 2]> {
    let mut by_name = HashMap::<_, VecDeque<usize>>::new();
    source.joints.iter().for_each(|joint| by_name.entry(joint.name.key()).or_default().push_back(joint.node));
    let pair = |(key, node)| Some([by_name.get_mut(&key)?.pop_front()?, node]);
    target.joints.iter().map(|joint| (joint.name.key(), joint.node)).filter_map(pair).collect()
}

/// For each node, whether some clip changes its translation.
pub fn sliding<'a>(scene: &Scene, clips: impl IntoIterator<Item = &'a Clip>) -> Vec<bool> {
    let mut slides = vec![false; scene.nodes.len()];
    for track in clips.into_iter().flat_map(|clip| &clip.tracks) {
        if let Channel::Translation(curve) = &track.channel {
            let first = curve.values[0];
            slides[track.node] |= curve.values.iter().any(|value| value.distance(first) > 0.01 * first.length() + 1e-6);
        }
    }
    slides
}

/// Two rigs, and for each node of the second, its counterpart in the first. Only the second's roles are trusted, as
/// the first may rest in any pose.
pub struct Kinship<'a> {
    pub rigs: [&'a Character<'a>; 2],
    pub counterparts: Vec<Option<usize>>,
    /// For each node of the first rig.
    pub slides: Vec<bool>,
}

impl<'a> Kinship<'a> {
    /// `None` if a main joint of the second rig is not among the `pairs`. `clips` play on the first.
    pub fn new(rigs: [&'a Character; 2], pairs: &[[usize; 2]], clips: &[Clip]) -> Option<Self> {
        let mut counterparts = vec![None; rigs[1].scene.nodes.len()];
        pairs.iter().for_each(|&[from, to]| counterparts[to] = Some(from));
        let is_whole = rigs[1].joints.iter().all(|joint| !is_main(joint.role) || counterparts[joint.node].is_some());
        let slides = sliding(rigs[0].scene, rigs[0].scene.clips.iter().chain(clips));
        is_whole.then_some(Self { rigs, counterparts, slides })
    }

    /// Where a joint of the second rig and its counterpart lie in the axes of the joint above, in metres.
    pub fn offsets(&self, node: usize) -> Option<[DVec3; 2]> {
        let mut ancestors = self.rigs[1].scene.ancestors(node);
        let parents = ancestors.find_map(|above| Some([self.counterparts[above]?, above]))?;
        let nodes = [self.counterparts[node]?, node];
        Some([0, 1].map(|side| {
            let above = self.rigs[side].world[parents[side]];
            above.inverse().transform_point3(self.rigs[side].position(nodes[side])) * unit(above)
        }))
    }

    /// The offsets of the joints that no pose can move: not the hips, not a loose foot, and none that slides.
    fn bones(&self) -> Vec<[DVec3; 2]> {
        let Character { scene, joints, anatomy, .. } = self.rigs[1];
        let has_limbs = joints.iter().any(|joint| matches!(joint.role, Role::Limb(_, Segment::Lower)));
        let is_bone = |role: Role| if has_limbs { is_main(role) } else { !matches!(role, Role::Control | Role::End) };
        let is_fixed = |&node: &usize| {
            let is_loose = anatomy.point_of(node).is_none_or(|point| point == 0 || anatomy.points[point].is_detached);
            !is_loose && scene.nodes[node].parent.is_some() && self.counterparts[node].is_some_and(|n| !self.slides[n])
        };
        let bones = joints.iter().filter(|joint| joint.role > Role::Hips && is_bone(joint.role));
        bones.map(|joint| joint.node).filter(is_fixed).filter_map(|node| self.offsets(node)).collect()
    }

    /// Whether the bones have the same axes and lengths.
    pub fn is_one_skeleton(&self) -> bool {
        let (bones, near) = (self.bones(), SAME_BONE * self.rigs[1].size());
        bones.len() >= 3 && bones.iter().all(|[a, b]| a.distance(*b) < near)
    }

    /// Whether the bones have the same axes, whatever their lengths.
    pub fn has_same_axes(&self) -> bool {
        let bones = self.bones();
        let is_long = |[_, b]: &&[DVec3; 2]| b.length() > 0.05 * self.rigs[1].size();
        let agree: Vec<bool> = bones.iter().filter(is_long).map(|[a, b]| a.angle_between(*b) < 0.4).collect();
        !agree.is_empty() && agree.iter().filter(|&&agrees| agrees).count() * 10 >= agree.len() * 9
    }

    /// Each node's transform with the first rig in the second's reference pose.
    pub fn borrowed_pose(&self) -> Vec<Transform> {
        let [borrower, lender] = self.rigs;
        let lengths = self.bones().iter().fold([0.0; 2], |[a, b], bone| [a + bone[0].length(), b + bone[1].length()]);
        let ratio = if lengths[1] > 0.0 { lengths[0] / lengths[1] } else { 1.0 };
        let mut is_free = vec![true; lender.scene.nodes.len()];
        for point in lender.anatomy.points.iter().skip(1).filter(|point| point.tip.is_none()) {
            is_free[point.node] = point.is_detached;
        }
        lender.joints.iter().filter(|joint| joint.role <= Role::Hips).for_each(|joint| is_free[joint.node] = true);
        let mut pose = Posing::new(borrower.scene, borrower.locals.clone());
        for (to, from) in lender.scene.order().iter().filter_map(|&to| Some((to, self.counterparts[to]?))) {
            let is_placed = is_free[to] || self.slides[from];
            let translation = if is_placed { lender.position(to) * ratio } else { pose.position(from) };
            pose.place(from, DAffine3 { translation, ..lender.world[to] });
        }
        pose.locals
    }
}

/// Whether a body cannot do without joints of this role.
fn is_main(role: Role) -> bool {
    match role {
        Role::Limb(_, segment) => !role.is_twist() && segment != Segment::Toe,
        _ => matches!(role, Role::Hips | Role::Spine | Role::Neck | Role::Head),
    }
}
