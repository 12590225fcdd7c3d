//! The parts of a leg that contacts and IK work with.

use glam::DVec3;

use super::IkChain;
use crate::anatomy::{Anatomy, Leg};

/// The foot is the end of the leg that is within this share of the leg's height from its lowest point.
const FOOT_HEIGHT: f64 = 0.2;

/// Indices are an anatomy's points, and lengths are in body space.
#[derive(Debug, Clone)]
pub struct Foot {
    /// Where the leg swings from, below any collar bone.
    pub hip: usize,
    /// `None` for a leg of one bone.
    pub knee: Option<usize>,
    /// The only side that the knee may bend to, as the hip sees it at rest. Without one, it keeps each pose's side.
    pub knee_side: Option<DVec3>,
    pub ankle: usize,
    /// The ankle and all below it. Any of them may bear the weight.
    pub sole: Vec<usize>,
    /// Along the bones, from the hip to the end of the leg. Small movements of the foot are judged by it.
    pub leg_length: f64,
}

impl Foot {
    /// One for each of the anatomy's legs, in their order.
    pub fn all(anatomy: &Anatomy) -> Vec<Self> {
        anatomy.legs.iter().map(|leg| Self::of(anatomy, leg)).collect()
    }

    pub fn of(anatomy: &Anatomy, leg: &Leg) -> Self {
        let rest = |point: usize| anatomy.points[point].rest;
        // From the end of the leg upwards.
        let mut chain: Vec<usize> = anatomy.tree.lineage(leg.foot).take_while(|&point| point >= leg.hip).collect();
        // A leg that is modelled lying flat is measured along the floor.
        let span = rest(leg.hip) - rest(leg.foot);
        let lies_flat = chain.iter().all(|&point| rest(point).y - rest(leg.foot).y < 0.15 * span.length());
        let up = if lies_flat { span.normalize_or(DVec3::Y) } else { DVec3::Y };
        let above_end = |point: usize| (rest(point) - rest(leg.foot)).dot(up);
        let height = chain.iter().map(|&point| above_end(point)).fold(0.0, f64::max);
        let low = chain.iter().take_while(|&&point| above_end(point) < FOOT_HEIGHT * height).count().max(1);
        while let [_, _, .., below, top] = chain[low - 1..]
            && above_end(top) - above_end(below) < 0.1 * height
            && rest(top).distance(rest(below)) < 0.3 * height
        {
            chain.pop();
        }

        let along = |points: &[usize]| points.windows(2).map(|bone| rest(bone[0]).distance(rest(bone[1]))).sum::<f64>();
        let limb = &chain[low - 1..];
        let half = along(limb) / 2.0;
        let off_middle = |&index: &usize| (along(&limb[..=index]) - half).abs();
        let bends = |&index: &usize| anatomy.points[limb[index]].tip.is_none() && off_middle(&index) < 0.8 * half;
        let knee = (1..limb.len() - 1).filter(bends).min_by(|a, b| off_middle(a).total_cmp(&off_middle(b)));
        let ankle = limb[0];
        Self {
            hip: limb[limb.len() - 1],
            knee: knee.map(|index| limb[index]),
            ankle,
            sole: (ankle..anatomy.points.len()).filter(|&point| anatomy.tree.is_under(point, ankle)).collect(),
            knee_side: None,
            leg_length: along(&chain).max(1e-3),
        }
    }

    pub fn chain(&self) -> IkChain {
        IkChain {
            top: self.hip,
            hinge: self.knee,
            end: self.ankle,
            has_extremity: true,
            hinge_side: self.knee_side,
            straight_side: DVec3::Z,
        }
    }

    /// The point of the sole that has risen least.
    pub fn bearer(&self, anatomy: &Anatomy, positions: &[DVec3]) -> usize {
        let lift = |&point: &usize| positions[point].y - anatomy.points[point].rest.y;
        self.sole.iter().copied().min_by(|a, b| lift(a).total_cmp(&lift(b))).unwrap_or(self.ankle)
    }

    /// How far the foot is above where it stands at rest. A heel may rise while the toes stay down.
    pub fn lift(&self, anatomy: &Anatomy, positions: &[DVec3]) -> f64 {
        self.sole.iter().map(|&point| positions[point].y - anatomy.points[point].rest.y).fold(f64::MAX, f64::min)
    }
}
