//! Rules about the mesh: skin under the ground, and limbs inside the body.

use super::{
    Fault,
    finding::length,
    footing::{Footing, leg, rests_on_ground},
    runs_over,
};
use crate::{
    anatomy::{LimbKind, Role},
    motion::{
        Playback,
        collision::{BodyShape, LimbShape, Patch},
    },
};

// In legs. A sole bends and skin gives, so a little of either is taken for contact.
const DEPTH: f64 = 0.07;
const OVERLAP: f64 = 0.08;
/// In seconds. A limb that passes through the body more quickly is hard to see.
const NOTICEABLE: f64 = 0.1;

/// A long shoe or a big head may be under the ground while every joint is above it.
pub fn penetration(playback: &Playback, shape: &BodyShape, footing: Footing, limit: Option<f64>) -> Vec<Fault> {
    if !shape.stands_on_skin() || footing == Footing::Aloft || footing == Footing::Unknown && !rests_on_ground(playback)
    {
        return Vec::new();
    }
    let (limit, floor) = (limit.unwrap_or(DEPTH * leg(playback)), shape.floor + playback.contacts.ground);
    let dips = |patch: &Patch| {
        runs_over(
            &playback.poses.iter().map(|pose| -playback.metres(patch.height(pose, floor))).collect::<Vec<_>>(),
            limit,
        )
    };
    let fault = |subject: &str, depth: f64| {
        Fault::new(depth, format!("{subject} {} under the ground", length(depth)), "try `rigline fix --ground`")
    };
    let mut faults = Vec::new();
    for LimbShape { chain, middle, end, .. } in &shape.limbs {
        for (patch, point) in [(end, chain.end), (middle, chain.hinge.unwrap_or(chain.end))] {
            let node = playback.anatomy.points[point].node;
            faults.extend(
                dips(patch).into_iter().map(|(frames, depth)| fault("has its skin", depth).at(node).on(frames)),
            );
        }
    }
    for (patch, subject) in shape.core.iter().zip(["the pelvis is", "the chest is", "the head is"]) {
        faults.extend(dips(patch).into_iter().map(|(frames, depth)| fault(subject, depth).on(frames)));
    }
    faults
}

pub fn self_intersection(playback: &Playback, shape: &BodyShape, limit: Option<f64>) -> Vec<Fault> {
    let (limit, mut faults) = (limit.unwrap_or(OVERLAP * leg(playback)), Vec::new());
    for limb in &shape.limbs {
        let deepest = |pose| {
            let buried =
                shape.overlaps(limb, pose).filter(|overlap| overlap.is_buried && overlap.inside.limb().is_none());
            buried.max_by(|a, b| a.depth.total_cmp(&b.depth))
        };
        let overlaps: Vec<_> = playback.poses.iter().map(deepest).collect();
        let depths: Vec<f64> =
            overlaps.iter().map(|overlap| overlap.map_or(0.0, |o| playback.metres(o.depth))).collect();
        let runs = runs_over(&depths, limit).into_iter();
        for (frames, depth) in runs.filter(|(run, _)| run.clone().count() as f64 >= NOTICEABLE * playback.clip.rate()) {
            let Some(worst) = frames.clone().find(|&frame| depths[frame] == depth).and_then(|f| overlaps[f]) else {
                continue;
            };
            let what = format!(
                "is {} inside the {}",
                length(depth),
                if worst.inside == Role::Head { "head" } else { "trunk" }
            );
            let remedy =
                if limb.limb.kind == LimbKind::Arm { "try `rigline fix --clear-arms`" } else { "move the limb out" };
            faults.push(Fault::new(depth, what, remedy).at(playback.anatomy.points[worst.point].node).on(frames));
        }
    }
    faults
}
