//! From a figure's points to the rig's own joints: each bone keeps its length and aims at where its points should be.

use glam::{DMat3, DQuat, DVec3};
use nalgebra::Matrix3;

use super::figure::Figure;
use crate::{anatomy::Anatomy, motion::BodyPose};

/// How strongly a joint keeps its parent's turn, which settles its roll.
const INHERITANCE: f64 = 0.02;

pub struct Fit<'a> {
    anatomy: &'a Anatomy,
    figure: &'a Figure,
    /// For each of the anatomy's points, the figure's points that it aims at. With none, it follows its parent.
    aims: Vec<Vec<usize>>,
}

impl<'a> Fit<'a> {
    pub fn new(anatomy: &'a Anatomy, figure: &'a Figure) -> Self {
        let mut slots = vec![None; anatomy.points.len()];
        figure.points.iter().enumerate().for_each(|(slot, &point)| slots[point] = Some(slot));
        let mut aims = vec![Vec::new(); slots.len()];
        for (point, parent) in anatomy.tree.edges().rev() {
            let below = slots[point].map_or_else(|| aims[point].clone(), |slot| vec![slot]);
            aims[parent].extend(below);
        }
        for (index, point) in anatomy.points.iter().enumerate() {
            // A fork that the figure skips is part of the rigid piece above it, and a tip has no joint to turn.
            if point.tip.is_some() || slots[index].is_none() && (aims[index].len() > 1 || point.is_twist) {
                aims[index].clear();
            }
        }
        Self { anatomy, figure, aims }
    }

    /// `goals` are the figure's points.
    pub fn pose(&self, goals: &[DVec3]) -> BodyPose {
        let rest = |point: usize| self.anatomy.points[point].rest;
        let mut pose = BodyPose { turns: Vec::new(), positions: Vec::new() };
        for (point, aims) in self.aims.iter().enumerate() {
            let (inherited, position) = self.anatomy.tree.parent(point).map_or((DQuat::IDENTITY, goals[0]), |parent| {
                (pose.turns[parent], pose.positions[parent] + pose.turns[parent] * (rest(point) - rest(parent)))
            });
            let arms =
                aims.iter().map(|&aim| (inherited * (self.figure.rest[aim] - rest(point)), goals[aim] - position));
            pose.turns.push(if aims.is_empty() { inherited } else { best_turn(arms) * inherited });
            pose.positions.push(position);
        }
        pose
    }
}

/// The small rotation that best takes the first of each pair to the second (Kabsch's method).
fn best_turn(arms: impl Iterator<Item = (DVec3, DVec3)>) -> DQuat {
    let (mut spread, mut inertia) = (DMat3::ZERO, 1e-5);
    for (from, to) in arms {
        spread += DMat3::from_cols(to * from.x, to * from.y, to * from.z);
        inertia += INHERITANCE * from.length_squared();
    }
    let svd = Matrix3::from_column_slice(&(spread + DMat3::IDENTITY * inertia).to_cols_array()).svd(true, true);
    let (Some(mut u), Some(v_t)) = (svd.u, svd.v_t) else { return DQuat::IDENTITY };
    if (u * v_t).determinant() < 0.0 {
        u.column_mut(2).neg_mut();
    }
    DQuat::from_mat3(&DMat3::from_cols_slice((u * v_t).as_slice())).normalize()
}
