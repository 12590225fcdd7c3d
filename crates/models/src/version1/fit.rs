//! From a figure's points to the rig's own joints: each bone keeps its length and aims at where its points should be.

use glam::{DMat3, DQuat, DVec3};
use nalgebra::Matrix3;
use rigline_anim::{
    anatomy::{Anatomy, Side},
    motion::{BodyPose, swing},
};

use super::{Figure, Goals};

/// How strongly a joint keeps the roll that it is given, where its points could settle another.
const INHERITANCE: f64 = 0.02;
/// The sine of the bend at which a knee or an elbow shows its hinge plainly.
const BENT: f64 = 0.35;

pub struct Fit<'a> {
    pub anatomy: &'a Anatomy,
    figure: &'a Figure,
    /// For each of the anatomy's points, the figure's points that it aims at. With none, it follows its parent.
    aims: Vec<Vec<usize>>,
    /// For each of the anatomy's points, the figure's point whose roll it takes.
    rolls: Vec<Option<usize>>,
    hinges: Vec<Option<Hinge>>,
}

/// The knee or elbow at the far end of a bone.
#[derive(Clone, Copy)]
struct Hinge {
    /// The figure's points: the joint, and the end of the bone below it.
    middle: usize,
    end: usize,
    /// At rest. Its sign means nothing.
    axis: DVec3,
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
        let (mut rolls, mut hinges) = (vec![None; slots.len()], vec![None; slots.len()]);
        for (slot, &point) in figure.points.iter().enumerate() {
            let reach = |&aim: &usize| figure.rest[aim].distance(figure.rest[slot]);
            rolls[point] = aims[point].iter().copied().max_by(|a, b| reach(a).total_cmp(&reach(b)));
            hinges[point] = Hinge::below(figure, slot).filter(|_| aims[point].len() == 1);
        }
        Self { anatomy, figure, aims, rolls, hinges }
    }

    /// Wings bend every way, so a body in flight has no hinges.
    pub fn pose(&self, goals: &Goals, has_hinges: bool) -> BodyPose {
        let (rest, places) = (|point: usize| self.anatomy.points[point].rest, &goals.places);
        let mut pose = BodyPose { turns: Vec::new(), positions: Vec::new() };
        for (point, aims) in self.aims.iter().enumerate() {
            let (mut turn, position) = self.anatomy.tree.parent(point).map_or((DQuat::IDENTITY, places[0]), |parent| {
                (pose.turns[parent], pose.positions[parent] + pose.turns[parent] * (rest(point) - rest(parent)))
            });
            let arm = |aim: usize| self.figure.rest[aim] - rest(point);
            if let Some(aim) = self.rolls[point] {
                turn *= DQuat::from_scaled_axis(arm(aim).normalize_or_zero() * goals.rolls[aim]);
            }
            turn = match aims[..] {
                [] => turn,
                [aim] => trusted_swing(turn * arm(aim), places[aim] - position) * turn,
                _ => best_turn(aims.iter().map(|&aim| (turn * arm(aim), places[aim] - position))) * turn,
            };
            if let Some(hinge) = self.hinges[point].filter(|_| has_hinges) {
                turn = hinge.roll(turn, position, places) * turn;
            }
            pose.turns.push(turn.normalize());
            pose.positions.push(position);
        }
        pose
    }
}

impl Hinge {
    /// Where the bone from `top` and the next are the longest pair of a limb.
    fn below(figure: &Figure, top: usize) -> Option<Self> {
        let (tree, bones) = (&figure.tree, figure.bones(&figure.rest));
        let only_child = |point: usize| if let [child] = *tree.children(point) { Some(child) } else { None };
        let span = |top: usize| {
            let middle = only_child(top).filter(|_| Side::of(figure.rest[top]) != Side::Middle)?;
            Some((middle, only_child(middle)?)).map(|(middle, end)| bones[middle].length() + bones[end].length())
        };
        let (middle, own) = (only_child(top)?, span(top)?);
        let end = only_child(middle)?;
        let is_longest = tree.parent(top).into_iter().chain([middle]).all(|other| span(other) < Some(own));
        let [upper, lower] = [middle, end].map(|point| bones[point].normalize_or_zero());
        // A straight limb bends fore and aft.
        let axis = Some(upper.cross(lower)).filter(|axis| axis.length() > BENT).unwrap_or(upper.cross(DVec3::Z));
        (is_longest && axis.length() > BENT).then(|| Self { middle, end, axis: axis.normalize() })
    }

    /// The roll of the upper bone that brings the hinge into line with the bend. It fades for a limb that is straight,
    /// or that is bent square to its hinge, so it never flips.
    fn roll(&self, turn: DQuat, top: DVec3, places: &[DVec3]) -> DQuat {
        let upper = (places[self.middle] - top).normalize_or_zero();
        let bend = upper.cross((places[self.end] - places[self.middle]).normalize_or_zero());
        let (axis, wanted) = (turn * self.axis, bend.normalize_or_zero());
        let angle = axis.cross(wanted).dot(upper) * axis.dot(wanted);
        DQuat::from_scaled_axis(upper * angle * (bend.length() / BENT).min(1.0).powi(2))
    }
}

/// A bone of next to no length has no direction worth following.
fn trusted_swing(bone: DVec3, goal: DVec3) -> DQuat {
    DQuat::IDENTITY.slerp(swing(bone, goal), (bone.length() / 0.01).min(1.0))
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
