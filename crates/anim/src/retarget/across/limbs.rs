//! A limb that both rigs have.

use super::rig::{RetargetRig, Rigs};
use crate::{
    anatomy::{Limb, LimbKind, Role, Segment},
    motion::BodyPose,
};

pub struct LimbPair {
    pub limb: Limb,
    /// The source's and the target's.
    pub chains: [Chain; 2],
    /// Whether the target's bones take the very directions of the source's. Otherwise each keeps its own posture, as
    /// the bent legs of two kinds of animal should.
    pub is_aligned: bool,
}

/// Points of a rig.
pub struct Chain {
    /// The long bones. There is at least one.
    pub bones: Vec<usize>,
    /// The hand or foot, or else where the last bone ends. With neither, it is the last bone itself.
    pub end: usize,
    /// The toe, or else the lowest point of the foot.
    pub toe: usize,
}

impl LimbPair {
    pub fn all(rigs: &Rigs) -> Vec<Self> {
        let [from, to] = rigs.map.limbs();
        let are_upright = [0, 1].map(|side| is_upright(rigs, side)) == [true; 2];
        let pair = |&limb: &Limb| {
            let chains = [Chain::of(rigs, limb, 0)?, Chain::of(rigs, limb, 1)?];
            let counts = chains.each_ref().map(|chain| chain.bones.len());
            let is_alike =
                limb.kind == LimbKind::Wing || are_upright && matches!(limb.kind, LimbKind::Arm | LimbKind::Leg);
            let has_ends = chains.iter().all(|chain| !chain.bones.contains(&chain.end));
            let is_aligned = is_alike && has_ends && !counts.contains(&3);
            Some(Self { limb, chains, is_aligned })
        };
        from.intersection(&to).filter_map(pair).collect()
    }

    pub fn role(&self, segment: Segment) -> Role {
        Role::Limb(self.limb, segment)
    }
}

impl Chain {
    fn of(rigs: &Rigs, limb: Limb, side: usize) -> Option<Self> {
        let (rig, points) = (rigs.both[side], |segment| rigs.points(Role::Limb(limb, segment))[side].clone());
        let bones: Vec<usize> = Segment::LONG.into_iter().flat_map(points).collect();
        let last = *bones.last()?;
        let end = points(Segment::Extremity).first().copied().or_else(|| rig.bone_end(last)).unwrap_or(last);
        let body = end..rig.character.anatomy.points.len();
        let sole = body.filter(|&point| rig.anatomy.tree.is_under(point, end));
        let lowest = sole.min_by(|&a, &b| rig.rest(a).y.total_cmp(&rig.rest(b).y));
        Some(Self { bones, end, toe: points(Segment::Toe).first().copied().or(lowest).unwrap_or(end) })
    }

    /// The joint at which a bone starts, and the one at which it ends.
    pub fn span(&self, bone: usize) -> [usize; 2] {
        [self.bones[bone], self.bones.get(bone + 1).copied().unwrap_or(self.end)]
    }

    /// How far the ankle and the toe are above where they rest.
    pub fn lifts(&self, rig: &RetargetRig, pose: &BodyPose) -> [f64; 2] {
        [self.end, self.toe].map(|point| pose.positions[point].y - rig.rest(point).y)
    }

    pub fn length(&self, rig: &RetargetRig) -> f64 {
        (0..self.bones.len()).map(|bone| self.span(bone)).map(|[a, b]| rig.rest(a).distance(rig.rest(b))).sum()
    }
}

/// Whether the top of the trunk is above the hips rather than before them.
pub fn is_upright(rigs: &Rigs, side: usize) -> bool {
    let place = |role: Role| rigs.points(role)[side].last().map(|&point| rigs.both[side].rest(point));
    let rise = |role| (place(role)? - place(Role::Hips)?).try_normalize();
    [Role::Head, Role::Neck, Role::Spine].into_iter().find_map(rise).is_none_or(|rise| rise.y > 0.75)
}
