//! The rotations that a map adds to joints of the target.

use glam::DQuat;

use super::rig::RetargetRig;
use crate::retarget::JointMap;

/// Points of the target, parents first, each with its offset in body space.
pub struct Offsets(Vec<(usize, DQuat)>);

impl Offsets {
    pub fn new(target: &RetargetRig, map: &JointMap) -> Self {
        let offsets = map.offsets.iter().filter_map(|(&node, &offset)| Some((target.point(node)?, offset)));
        let mut offsets: Vec<(usize, DQuat)> = offsets.collect();
        offsets.sort_by_key(|offset| offset.0);
        Self(offsets)
    }

    /// Rotates each such point in its own axes, with all that hangs from it. A point with no rotation has its parent's.
    pub fn add_to(&self, target: &RetargetRig, rotations: &mut [Option<DQuat>]) {
        let tree = &target.anatomy.tree;
        for &(point, offset) in &self.0 {
            let own = tree.lineage(point).find_map(|above| rotations[above]).unwrap_or_default();
            rotations[point] = Some(own);
            for below in (point..rotations.len()).filter(|&below| tree.is_under(below, point)) {
                rotations[below] = rotations[below].map(|rotation| own * offset * own.conjugate() * rotation);
            }
        }
    }
}
