//! Balls along a limb, which stand for it when it meets the body.

use glam::DVec3;

use super::parts::Parts;
use crate::{
    anatomy::{RestSkin, Role, Segment},
    motion::{BodyPose, IkChain, quantile},
};

/// The longest gap between two probes on a bone.
const SPACING: f64 = 0.035;
/// A probe's radius as a share of the limb's. Skin that only rests on skin overlaps it by about the remainder.
const FIRMNESS: f64 = 0.6;

pub struct Probe {
    /// The point that moves it, and its offset from there at rest.
    pub point: usize,
    offset: DVec3,
    pub radius: f64,
    /// It is above the elbow or knee, where a limb blends into the trunk.
    pub is_upper: bool,
    /// It is in the hand or foot.
    pub is_end: bool,
}

impl Probe {
    pub fn place(&self, pose: &BodyPose) -> DVec3 {
        pose.positions[self.point] + pose.turns[self.point] * self.offset
    }

    /// How deep it is in something when none of the limb shows there.
    pub fn burial_depth(&self) -> f64 {
        self.radius + self.radius / FIRMNESS
    }

    /// From the middle of the limb's first bone to its fingertips.
    pub fn along(parts: &Parts, skin: &RestSkin, chain: &IkChain) -> Vec<Self> {
        let tree = &parts.anatomy.tree;
        let joints: Vec<usize> = [chain.top].into_iter().chain(chain.hinge).chain([chain.end]).collect();
        let mut bones: Vec<[usize; 2]> = joints.windows(2).map(|bone| [bone[0], bone[1]]).collect();
        let is_digit = |&point: &usize| tree.is_under(point, chain.end) && parts.roles[point] != Role::Other;
        bones.extend((chain.end..parts.roles.len()).filter(is_digit).filter_map(|p| Some([p, parts.bone_end(p)?])));

        // A twist joint's vertices count for the bone that it is on.
        let bone_of = |point| tree.lineage(point).find_map(|above| bones.iter().position(|bone| bone[0] == above));
        let is_loose = |point: usize| matches!(parts.roles[point], Role::Other | Role::Limb(_, Segment::Girdle));
        let owners: Vec<Option<usize>> = (0..parts.roles.len()).map(|p| bone_of(p).filter(|_| !is_loose(p))).collect();
        let mut distances = vec![Vec::new(); bones.len()];
        for (bone, vertex) in skin.vertices.iter().filter_map(|vertex| Some((owners[vertex.owner()]?, vertex))) {
            let [start, end] = bones[bone].map(|point| parts.rest(point));
            distances[bone]
                .push((vertex.rest - start).reject_from_normalized((end - start).normalize_or_zero()).length());
        }

        let mut probes = Vec::new();
        for ([point, end], distances) in bones.iter().copied().zip(distances).filter(|(_, found)| !found.is_empty()) {
            let (radius, mut bone) = (FIRMNESS * quantile(distances, 0.3), parts.rest(end) - parts.rest(point));
            if tree.is_leaf(end) {
                bone = bone.clamp_length_max((bone.length() - radius / FIRMNESS).max(0.0));
            }
            let count = (bone.length() / SPACING).ceil().clamp(1.0, 30.0);
            let shares = (1..=count as usize).map(|step| step as f64 / count);
            probes.extend(shares.filter(|&share| point != chain.top || share >= 0.5).map(|share| Self {
                point,
                offset: bone * share,
                radius,
                is_upper: point == chain.top && share < 1.0,
                is_end: tree.is_under(point, chain.end),
            }));
        }
        probes
    }
}
