//! Which branches are limbs, and of what kind.

use super::{Labeller, trunk::Trunk};
use crate::anatomy::{Limb, LimbKind, Side, lexicon::Word};

/// A branch with no telling name is a limb if it reaches this far, in body sizes.
const LEAST_REACH: f64 = 0.12;

/// A branch that leaves the midline and may be a limb.
pub struct Branch {
    pub top: usize,
    side: Side,
    /// What its names call it. Any leg is [`LimbKind::Leg`].
    named: Option<LimbKind>,
    stands: bool,
    /// The farthest that it gets from its top, in body sizes.
    reach: f64,
    /// Larger towards the head.
    station: f64,
    /// It is named as a front limb, or hangs from high on the body.
    is_raised: bool,
}

impl Branch {
    /// How surely it is a main limb.
    pub fn weight(&self) -> f64 {
        self.reach + f64::from(u8::from(self.named.is_some() || self.stands))
    }
}

impl Labeller<'_> {
    /// From the rear forward.
    pub fn branches(&self) -> Vec<Branch> {
        let leaves_midline = |&(joint, parent): &(usize, usize)| self.sides[joint] != self.sides[parent];
        let tops = self.tree.edges().filter(leaves_midline).flat_map(|(joint, _)| self.limb_tops(joint));
        let mut branches: Vec<Branch> = tops.filter_map(|top| self.branch(top)).collect();
        branches.sort_by(|a, b| a.station.total_cmp(&b.station));
        branches
    }

    /// One joint may carry several legs, as on a spider.
    fn limb_tops(&self, joint: usize) -> Vec<usize> {
        let is_leg = |&child: &usize| self.heights[child] >= 3 && !self.says(joint, &[Word::Hand, Word::LowerBone]);
        let legs: Vec<usize> = self.tree.children(joint).iter().copied().filter(is_leg).collect();
        if legs.len() > 1 && !self.says(joint, &[Word::Girdle, Word::Shoulder]) { legs } else { vec![joint] }
    }

    fn branch(&self, top: usize) -> Option<Branch> {
        let bones: Vec<usize> = self.below(top).into_iter().filter(|&joint| self.is_bone(joint)).collect();
        let says = |words: &[Word]| bones.iter().any(|&joint| self.says(joint, words));
        let kinds = [
            (&[Word::Wing][..], LimbKind::Wing),
            (&[Word::Fin], LimbKind::Fin),
            (&[Word::Leg], LimbKind::Leg),
            (&[Word::Arm, Word::Hand], LimbKind::Arm),
            (&[Word::Foot, Word::Ankle], LimbKind::Leg),
        ];
        let named = kinds.into_iter().find(|(words, _)| says(words)).map(|(_, kind)| kind);
        let ends = self.below(top).into_iter().map(|joint| self.far_end(joint).distance(self.at(top)));
        let reach = ends.fold(0.0, f64::max);
        // A short fin may be the lowest part of a fish, but it slopes where a leg comes down.
        let fall = bones.iter().map(|&joint| self.at(top).y - self.far_end(joint).y).fold(0.0, f64::max);
        let slopes = named.is_none() && reach < 2.0 * LEAST_REACH && fall < 0.6 * reach && bones.len() < 3;
        let stands = !slopes && bones.iter().any(|&joint| self.shape(joint).stands);
        let is_long = if self.has_geometry() { reach > LEAST_REACH } else { self.heights[top] >= 3 };
        let is_facial = says(&[Word::Ear, Word::Eye, Word::Jaw]) || self.says(top, &[Word::Extra]);
        let is_named_front = says(&[Word::Front]);
        let station = match self.has_geometry() {
            true => self.at(*bones.last()?).z + self.at(top).z,
            false => f64::from(i8::from(is_named_front) - i8::from(says(&[Word::Hind]))),
        };
        let is_raised = is_named_front || self.at(top).y - fall > 0.25;
        let is_limb = named.is_some() || (stands || is_long) && !is_facial;
        is_limb.then_some(Branch { top, side: self.sides[top], named, stands, reach, station, is_raised })
    }

    /// The tops of the rearmost leg of each side.
    pub fn rear_legs(&self, branches: &[Branch]) -> Vec<usize> {
        let rearmost = |side| Self::legs(branches, side, true).first().map(|leg| leg.top);
        [Side::Left, Side::Right].into_iter().filter_map(rearmost).collect()
    }

    fn legs(branches: &[Branch], side: Side, is_upright: bool) -> Vec<&Branch> {
        let any_stands = branches.iter().any(|branch| branch.stands);
        let is_leg = |branch: &&Branch| match branch.named {
            // A raptor's "front legs" are arms, and a fox's "arms" are legs.
            Some(LimbKind::Leg) => branch.stands || !(any_stands && branch.is_raised),
            Some(LimbKind::Arm) => branch.stands && !is_upright,
            Some(_) => false,
            None => branch.stands,
        };
        branches.iter().filter(|branch| branch.side == side).filter(is_leg).collect()
    }

    pub fn label_limbs(&mut self, branches: &[Branch], trunk: &Trunk) {
        for side in [Side::Left, Side::Right] {
            let legs = Self::legs(branches, side, trunk.is_upright);
            for (rank, leg) in legs.iter().enumerate() {
                let kind = match rank {
                    _ if legs.len() == 1 => LimbKind::Leg,
                    0 => LimbKind::Hind,
                    _ if rank + 1 == legs.len() => LimbKind::Front,
                    _ if rank <= usize::from(LimbKind::MOST_MIDDLE_LEGS) => LimbKind::Middle(rank as u8),
                    _ => continue,
                };
                self.label_limb(leg.top, Limb { kind, side }, trunk);
            }

            let is_on_head = |branch: &Branch| trunk.head.is_some_and(|head| self.tree.is_under(branch.top, head));
            let is_free = |branch: &&Branch| {
                branch.side == side
                    && legs.iter().all(|leg| leg.top != branch.top)
                    && (branch.named.is_some() || !is_on_head(branch))
            };
            let mut others: Vec<&Branch> = branches.iter().filter(is_free).collect();
            others.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
            // Further limbs of a kind have no role, and are matched by name.
            let mut taken = Vec::new();
            for branch in others {
                let kind = match branch.named {
                    Some(LimbKind::Leg) => LimbKind::Arm,
                    Some(kind) => kind,
                    None if !taken.is_empty() => continue,
                    None if trunk.is_upright => LimbKind::Arm,
                    None if legs.is_empty() => LimbKind::Fin,
                    None if legs.len() == 1 && branch.reach < 0.25 => LimbKind::Arm,
                    None => LimbKind::Wing,
                };
                if !taken.contains(&kind) {
                    taken.push(kind);
                    self.label_limb(branch.top, Limb { kind, side }, trunk);
                }
            }
        }
    }
}
