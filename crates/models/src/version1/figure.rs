//! A body reduced to the few points that the network sees, so that fingers do not drown out legs.

use std::{
    collections::BTreeSet,
    f64::consts::{PI, TAU},
};

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, MIRROR, Side, Tree},
    motion::BodyPose,
};

/// The points of a body with up to four legs.
pub const BUDGET: usize = 24;
/// Each further pair of legs, up to four pairs, brings this many more.
const POINTS_FOR_MORE_LEGS: usize = 4;
/// A point that shapes the outline less than this, in body sizes, goes whatever the budget.
const NEGLIGIBLE: f64 = 0.008;
/// With more points than this, as with feathers or cloth, they are dropped in batches.
const CROWD: usize = 256;
/// An end is compared with this many of the bones on either side of it at a fork.
const NEIGHBOURS: usize = 32;
/// In radians.
const ARM_LIFT: f64 = 1.1;

#[derive(Debug, Clone)]
pub struct Figure {
    /// Indices into the anatomy's points.
    pub points: Vec<usize>,
    /// For each of those, the one whose joint turns the bone that leads to it. The root has its own.
    pub joints: Vec<usize>,
    pub tree: Tree,
    /// In body space.
    pub rest: Vec<DVec3>,
    /// For a point of a leg, which pair that is from the rear.
    pub leg_ranks: Vec<Option<usize>>,
}

impl Figure {
    /// Drops the points that matter least, a mirrored pair at a time.
    pub fn reduce(anatomy: &Anatomy, budget: usize) -> Self {
        let pairs = anatomy.legs.len() / 2;
        let budget = budget + POINTS_FOR_MORE_LEGS * (pairs.clamp(2, 4) - 2);
        let mut outline = Outline::new(anatomy);
        outline.thin_out();
        while outline.alive.len() > 1 {
            // Equal bones tie, and rounding must not choose between them.
            let worths = outline.alive.iter().map(|&point| (point, outline.worth(point) - point as f64 * 1e-6));
            let Some((point, worth)) = worths.min_by(|a, b| a.1.total_cmp(&b.1)) else {
                break;
            };
            if outline.alive.len() < budget && worth > NEGLIGIBLE {
                break;
            }
            outline.remove_pair(point);
        }

        let (tree, points) = Tree::below(0, &outline.parents);
        let leg_rank =
            |&point: &usize| anatomy.legs.iter().find(|leg| anatomy.tree.is_under(point, leg.hip)).map(|leg| leg.rank);
        let rest = points.iter().map(|&point| anatomy.points[point].rest).collect();
        let joints = points.iter().map(|&point| anatomy.tree.parent(point).unwrap_or(0)).collect();
        Self { leg_ranks: points.iter().map(leg_rank).collect(), joints, tree, rest, points }
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// The figure with hanging arms held out. The corpus's people are modelled so, and the network takes a body whose
    /// arms hang for one of its monsters.
    pub fn with_arms_out(&self) -> Self {
        let (mut figure, bones) = (self.clone(), self.bones(&self.rest));
        let is_biped = self.leg_ranks.iter().flatten().max() == Some(&0);
        let mut lifts = vec![DQuat::IDENTITY; self.len()];
        for (point, parent) in self.tree.edges().filter(|&(point, _)| is_biped && self.leg_ranks[point].is_none()) {
            let (shoulder, bone) = (self.rest[parent], bones[point]);
            let hangs = shoulder.y > 0.6 && bone.length() > 0.08 && direction(bone).y < -0.85;
            lifts[point] = match lifts[parent] == DQuat::IDENTITY && hangs {
                true => DQuat::from_rotation_z(ARM_LIFT * Side::of(shoulder).sign()),
                false => lifts[parent],
            };
            figure.rest[point] = figure.rest[parent] + lifts[point] * bone;
        }
        figure
    }

    pub fn mirrored(&self) -> Self {
        Self { rest: self.rest.iter().map(|&point| point * MIRROR).collect(), ..self.clone() }
    }

    /// Where its points are in a pose, and how the bones that lead to them have turned.
    pub fn see(&self, pose: &BodyPose) -> (Vec<DVec3>, Vec<DQuat>) {
        let turns = self.joints.iter().skip(1).map(|&joint| pose.turns[joint]);
        let places = self.points.iter().map(|&point| pose.positions[point]);
        (places.collect(), [DQuat::IDENTITY].into_iter().chain(turns).collect())
    }

    /// How far each bone has turned about its own length against the bone above it, in each of a series of poses.
    pub fn rolls(&self, turns: &[Vec<DQuat>]) -> Vec<Vec<f64>> {
        let (bones, mut angles) = (self.bones(&self.rest), vec![0.0; self.len()]);
        let rolls = |turns: &Vec<DQuat>| {
            let mut rolls = vec![0.0; self.len()];
            for (point, parent) in self.tree.edges() {
                let bend = turns[parent].inverse() * turns[point];
                let (sine, cosine) = (bend.xyz().dot(direction(bones[point])), bend.w);
                angles[point] += (2.0 * sine.atan2(cosine) - angles[point] + PI).rem_euclid(TAU) - PI;
                // A bone that is folded right back has no one roll, so it fades out there.
                rolls[point] = angles[point].clamp(-PI, PI) * (2.0 * sine.hypot(cosine)).min(1.0);
            }
            rolls
        };
        turns.iter().map(rolls).collect()
    }

    /// From each point's parent to the point, in any pose of this figure. The root's is zero.
    pub fn bones(&self, pose: &[DVec3]) -> Vec<DVec3> {
        (0..self.len()).map(|point| pose[point] - pose[self.tree.parent(point).unwrap_or(0)]).collect()
    }
}

/// A bone's direction, which fades away for bones too short to have one.
pub fn direction(bone: DVec3) -> DVec3 {
    bone / bone.length().max(1e-3)
}

/// The tree while points are taken out of it.
struct Outline<'a> {
    anatomy: &'a Anatomy,
    /// Without the root, which always stays.
    alive: BTreeSet<usize>,
    parents: Vec<Option<usize>>,
    children: Vec<BTreeSet<usize>>,
}

impl<'a> Outline<'a> {
    fn new(anatomy: &'a Anatomy) -> Self {
        let tree = &anatomy.tree;
        let children = (0..tree.len()).map(|point| tree.children(point).iter().copied().collect()).collect();
        Self { anatomy, alive: (1..tree.len()).collect(), parents: tree.parents().to_vec(), children }
    }

    /// Drops the least of a crowd of points, up to a quarter at a time.
    fn thin_out(&mut self) {
        while self.alive.len() > CROWD {
            let mut worths: Vec<(usize, f64)> = self.alive.iter().map(|&point| (point, self.worth(point))).collect();
            worths.sort_by(|a, b| a.1.total_cmp(&b.1));
            let (batch, kept) = worths.split_at(worths.len() / 4);
            for &(point, _) in batch {
                // A point may have come to matter now that its neighbour is gone.
                if self.worth(point).total_cmp(&kept[0].1).is_le() {
                    self.remove_pair(point);
                }
            }
        }
    }

    fn remove_pair(&mut self, point: usize) {
        self.remove(point);
        self.anatomy.points[point].twin.into_iter().for_each(|twin| self.remove(twin));
    }

    fn remove(&mut self, point: usize) {
        let Some(parent) = self.parents[point].filter(|_| self.alive.len() > 1) else { return };
        let orphans = std::mem::take(&mut self.children[point]);
        orphans.iter().for_each(|&orphan| self.parents[orphan] = Some(parent));
        self.children[parent].remove(&point);
        self.children[parent].extend(orphans);
        self.parents[point] = None;
        self.alive.remove(&point);
    }

    /// About how much of the outline, and of its freedom to bend, would go with this point.
    fn worth(&self, point: usize) -> f64 {
        let rest = |point: usize| self.anatomy.points[point].rest;
        let (here, parent) = (rest(point), self.parents[point].unwrap_or(0));
        let above = here.distance(rest(parent));
        let Some(below) = self.children[point].iter().map(|&child| here.distance(rest(child))).reduce(f64::max) else {
            // An end matters as far as it stands clear of the bones around it, and more if it bears weight.
            let around = |(fork, from): (usize, usize)| {
                let before = self.children[fork].range(..from).rev().take(NEIGHBOURS);
                before.chain(self.children[fork].range(from..).take(NEIGHBOURS)).map(move |&child| (fork, child))
            };
            let bones = [(parent, point)].into_iter().chain(self.parents[parent].zip(Some(parent))).flat_map(around);
            let gaps = bones.filter(|bone| bone.1 != point).map(|(a, b)| distance_to_bone(here, rest(a), rest(b)));
            return gaps.fold(above, f64::min) * if here.y < 0.05 { 1.5 } else { 1.0 };
        };
        let is_fork = self.children[point].len() > 1;
        let role = match (self.anatomy.points[point].is_twist, is_fork) {
            (true, _) => 0.1,
            (false, true) => 2.0,
            (false, false) => 1.0,
        };
        // Of two joints close together, the lower is the pivot of the long bone.
        (above * 1.25).min(below) * role * if Side::of(here) == Side::Middle { 0.8 } else { 1.3 }
    }
}

fn distance_to_bone(point: DVec3, start: DVec3, end: DVec3) -> f64 {
    let along = (point - start).dot(end - start) / start.distance_squared(end).max(1e-12);
    point.distance(start.lerp(end, along.clamp(0.0, 1.0)))
}
