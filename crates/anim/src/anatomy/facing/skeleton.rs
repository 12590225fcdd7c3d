//! What the names and the rest positions of a rig's joints say of its facing.

use glam::DVec3;

use super::{View, cue, weigh};
use crate::anatomy::{Leg, Side, centre, lexicon::Name, limbs, mean, names};

const FACE: &[&str] = &["head", "jaw", "nose", "snout", "mouth", "beak", "eye", "eyebrow"];

pub fn vote(view: &View) -> f64 {
    let names: Vec<&str> = view.sketch.marks.iter().map(|mark| view.scene.nodes[mark.node].name.as_str()).collect();
    weigh([
        (4.0, sides_by_name(&view.points, &names)),
        (3.5, ahead_by_name(&view.points, &names, FACE, &["tail"])),
        (1.5, ahead_by_name(&view.points, &names, &["front"], &["hind", "rear"])),
        (1.2, toes(view)),
        (1.6, knees(view)),
        (1.2, arms(view)),
        (1.6, stance(view)),
        (1.1, carriage(view)),
        (0.5, summit(view)),
        (0.4, crowding(view)),
    ])
}

/// Joints named for the left are on the left.
fn sides_by_name(points: &[DVec3], names: &[&str]) -> f64 {
    let names = Name::read_all(names.iter().copied());
    let agreements = points.iter().zip(names).map(|(&point, name)| Side::of(point).sign() * name.side.sign());
    mean(agreements.filter(|&agreement| agreement != 0.0))
}

/// Joints named for the `front` are ahead of those named for the `rear`. An upright body says little here.
fn ahead_by_name(points: &[DVec3], names: &[&str], front: &[&str], rear: &[&str]) -> f64 {
    let place = |words: &[&str]| {
        let named = points.iter().zip(names).filter(|(_, name)| names::mentions(name, words));
        let named: Vec<DVec3> = named.map(|(point, _)| *point).collect();
        centre(if named.is_empty() { points } else { &named }).z
    };
    cue(place(front) - place(rear), 0.25)
}

/// The top of the part of a leg that is near the floor.
fn ankle(view: &View, leg: &Leg) -> usize {
    view.chain(leg).take_while(|&p| view.points[p].y < view.points[leg.foot].y + 0.08).last().unwrap_or(leg.foot)
}

/// Feet point forward.
fn toes(view: &View) -> f64 {
    let lean = |leg: &Leg| {
        let ankle = ankle(view, leg);
        // On a limb that is flat from end to end, that would be the sweep of a fin.
        (ankle != leg.foot && ankle > leg.hip).then(|| cue(view.points[leg.foot].z - view.points[ankle].z, 0.05))
    };
    mean(view.legs.iter().filter_map(lean))
}

/// The knees of an upright body are modelled a little bent.
fn knees(view: &View) -> f64 {
    let bend = |leg: &Leg| {
        let [hip, ankle] = [leg.hip, ankle(view, leg)].map(|point| view.points[point]);
        let share = |knee: &DVec3| (knee.y - ankle.y) / (hip.y - ankle.y);
        let joints = view.chain(leg).map(|point| view.points[point]).filter(|knee| (0.25..0.8).contains(&share(knee)));
        let knee = joints.min_by(|a, b| (share(a) - 0.5).abs().total_cmp(&(share(b) - 0.5).abs()))?;
        Some(cue(knee.z - ankle.lerp(hip, share(&knee)).z, 0.02))
    };
    (1.0 - view.level) * mean(view.legs.iter().filter_map(bend))
}

/// The hands of an upright body are ahead of its shoulders.
fn arms(view: &View) -> f64 {
    let (points, tree) = (&view.points, &view.sketch.tree);
    let hands = tree.leaves().filter(|&end| Side::of(points[end]) != Side::Middle && points[end].y > 0.25);
    let reach = |hand: usize| cue(points[hand].z - points[limbs::limb_top(points, tree, hand)].z, 0.05);
    (1.0 - view.level) * mean(hands.map(reach))
}

/// Legs end ahead of where they start.
fn stance(view: &View) -> f64 {
    mean(view.legs.iter().map(|leg| cue(view.points[leg.foot].z - view.points[leg.hip].z, 0.1)))
}

/// A level body carries its front end higher than its rear.
fn carriage(view: &View) -> f64 {
    let end = |sign: f64| mean(view.points.iter().filter(|p| sign * p.z >= 0.3 * view.length).map(|p| p.y));
    view.level * cue(end(1.0) - end(-1.0), 0.15)
}

/// The highest point of a level body that stands is its head more often than its tail.
fn summit(view: &View) -> f64 {
    let stature = limbs::stature(&view.points);
    let top = mean(view.points.iter().filter(|point| point.y > stature - 1e-3).map(|point| point.z));
    if stature < 0.25 { 0.0 } else { view.level * cue(top, 0.2) }
}

/// A tail takes up length with few joints.
fn crowding(view: &View) -> f64 {
    view.level * cue(centre(&view.points).z, 0.1)
}
