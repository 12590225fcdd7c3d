//! Legs, feet and twist joints. Points here are in body space.

use glam::DVec3;

use super::{Side, Tree, bounds};

/// A limb that reaches the floor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Leg {
    /// The first point off the midline.
    pub hip: usize,
    /// The end that stands on the floor.
    pub foot: usize,
    pub side: Side,
    /// 0 for the rearmost on its side.
    pub rank: usize,
}

/// The height by which high and low are judged. A snake has next to none, so it has a least value.
pub fn stature(points: &[DVec3]) -> f64 {
    bounds(points.iter().copied()).1.y.max(0.2)
}

/// The top of the limb that ends in `end`: the last point above it that is still on its side.
pub fn limb_top(points: &[DVec3], tree: &Tree, end: usize) -> usize {
    let side = Side::of(points[end]);
    tree.lineage(end).take_while(|&point| point > 0 && Side::of(points[point]) == side).last().unwrap_or(end)
}

pub fn legs(points: &[DVec3], tree: &Tree) -> Vec<Leg> {
    let standing = standing_legs(points, tree);
    let mut legs = if standing.is_empty() { sprawled_legs(points, tree) } else { standing };
    rank(&mut legs, |foot| points[foot].z);
    legs
}

fn standing_legs(points: &[DVec3], tree: &Tree) -> Vec<Leg> {
    let stature = stature(points);
    let mut ends: Vec<usize> = tree.leaves().filter(|&end| Side::of(points[end]) != Side::Middle).collect();
    ends.sort_by(|&a, &b| points[a].y.total_cmp(&points[b].y));
    let Some(sole) = ends.first().map(|&end| points[end].y).filter(|&sole| sole < 0.3 * stature) else {
        return Vec::new();
    };

    let mut legs: Vec<Leg> = Vec::new();
    for foot in ends.into_iter().take_while(|&end| points[end].y < sole + 0.15 * stature) {
        let hip = limb_top(points, tree, foot);
        // A fin lies flat, and a leg comes down.
        let comes_down =
            tree.lineage(foot).take_while(|&p| p >= hip).any(|p| points[p].y > points[foot].y + 0.15 * stature);
        if comes_down && legs.iter().all(|leg| leg.hip != hip) {
            legs.push(Leg { hip, foot, side: Side::of(points[foot]), rank: 0 });
        }
    }
    // A tail that curls to one side is no leg.
    if legs.iter().all(|leg| leg.side == legs[0].side) {
        return Vec::new();
    }
    legs
}

/// Insects and spiders are often modelled with their legs straight out. Fins come in at most two such pairs.
fn sprawled_legs(points: &[DVec3], tree: &Tree) -> Vec<Leg> {
    let (stature, mut legs) = (stature(points), Vec::<Leg>::new());
    let is_far_out = |&point: &usize| points[point].y < 0.2 * stature && points[point].x.abs() > 0.25;
    let mut ends: Vec<usize> = (0..points.len()).filter(is_far_out).collect();
    // The first point at the far end, as a claw may hang from there.
    ends.sort_by_key(|&end| ((-100.0 * points[end].x.abs()).round() as i64, end));
    for foot in ends {
        // Such a leg may start on the midline.
        let is_in_leg = |&point: &usize| point > 0 && tree.children(point).len() == 1;
        let top = limb_top(points, tree, foot);
        let hip = tree.parent(top).filter(is_in_leg).unwrap_or(top);
        if tree.depth(foot) >= tree.depth(hip) + 2 && legs.iter().all(|leg| leg.hip != hip) {
            legs.push(Leg { hip, foot, side: Side::of(points[foot]), rank: 0 });
        }
    }
    if legs.len() < 6 { Vec::new() } else { legs }
}

/// Numbers and orders legs by how far `forward` their feet are.
pub fn rank(legs: &mut [Leg], forward: impl Fn(usize) -> f64) {
    legs.sort_by(|a, b| forward(a.foot).total_cmp(&forward(b.foot)));
    for index in 0..legs.len() {
        legs[index].rank = legs[..index].iter().filter(|behind| behind.side == legs[index].side).count();
    }
    legs.sort_by_key(|leg| (leg.rank, leg.side as u8));
}

/// Feet that hang from the root or the trunk, as IK feet do, each with the end of the leg that it belongs to.
pub fn loose_feet(points: &[DVec3], tree: &Tree) -> Vec<(usize, usize)> {
    let stature = stature(points);
    let is_low = |point: usize| points[point].y < 0.2 * stature;
    let hangs_loose = |&(foot, parent): &(usize, usize)| {
        is_low(foot) && Side::of(points[foot]) != Side::Middle && Side::of(points[parent]) == Side::Middle
    };
    let leg_end = |(foot, _): (usize, usize)| {
        let gap = |end: &usize| points[*end].distance(points[foot]);
        let comes_down = |end: usize| {
            let top = limb_top(points, tree, end);
            !is_low(top) && points[top].y > points[foot].y + 0.15 * stature
        };
        let ends = tree.leaves().filter(|&end| Side::of(points[end]) == Side::of(points[foot]) && gap(&end) < 0.1);
        let lies_flat = |end: usize| {
            gap(&end) < 0.02
                && !tree.is_under(end, foot)
                && points[limb_top(points, tree, end)].distance(points[end]) > 0.1
        };
        Some((foot, ends.filter(|&end| comes_down(end) || lies_flat(end)).min_by(|a, b| gap(a).total_cmp(&gap(b)))?))
    };
    tree.edges().filter(hangs_loose).filter_map(leg_end).collect()
}

/// Joints that cut both long bones of a limb in half, on either side of its elbow or knee.
pub fn halving_joints(points: &[DVec3], tree: &Tree) -> Vec<usize> {
    // The child that continues the bone into `point` straight on, for about as far again.
    let halved = |point: usize| {
        let upper = points[point] - points[tree.parent(point)?];
        tree.children(point).iter().copied().find(|&child| {
            let lower = points[child] - points[point];
            (0.6..1.6).contains(&(lower.length() / upper.length())) && upper.angle_between(lower) < 0.05
        })
    };
    let mut found = Vec::new();
    for upper in (0..points.len()).filter(|&point| Side::of(points[point]) != Side::Middle) {
        let Some(hinge) = halved(upper).filter(|_| tree.parent(upper).is_none_or(|p| !found.contains(&p))) else {
            continue;
        };
        if let Some(&lower) = tree.children(hinge).iter().find(|&&lower| halved(lower).is_some()) {
            found.extend([upper, lower]);
        }
    }
    found
}
