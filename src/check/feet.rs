//! Rules about the ground. Default limits are in legs, so they suit a mouse and a giant; users' limits are in metres.

use std::ops::RangeInclusive;

use super::{Fault, finding::length};
use crate::motion::{Foot, Playback, Stance, is_named_off_the_ground, quantile};

const SLIDE: f64 = 0.06;
const GROSS_SLIDE: f64 = 0.1;
const DEPTH: f64 = 0.035;
const GROSS_DEPTH: f64 = 0.05;
/// A swinging foot or a tail may brush the ground by this much more than a planted foot.
const BRUSH: f64 = 3.0;
const HOVER: f64 = 0.05;
/// A body that stands still farther than this from the ground is on something else, or in the air or water.
const NEAR_GROUND: f64 = 0.25;

pub fn slide(playback: &Playback, limit: Option<f64>) -> Vec<Fault> {
    let contacts = &playback.contacts;
    if !walks_or_stands(playback) {
        return Vec::new();
    }
    // A cycle that plays in place has no speed but the one that its feet agree on. If they do not, nothing is known.
    let in_legs = |(foot, stance): (&Foot, &Stance)| stance.slide() / foot.leg_length;
    let holds = quantile(contacts.stances().map(in_legs), 0.4) < SLIDE / 2.0;
    if !contacts.travels && !holds {
        return Vec::new();
    }
    let fault = |(foot, stance): (&Foot, &Stance)| {
        let (slide, leg) = (playback.metres(stance.slide()), playback.metres(foot.leg_length));
        (slide > limit.unwrap_or(SLIDE * leg)).then(|| {
            Fault::new(slide, format!("slides {} while planted", length(slide)), "try `rigline fix --lock-feet`")
                .at(playback.anatomy.points[foot.ankle].node)
                .on(stance.frames())
                .gross_if(slide > GROSS_SLIDE * leg && is_grounded(playback))
        })
    };
    contacts.stances().filter_map(fault).collect()
}

pub fn penetration(playback: &Playback, limit: Option<f64>) -> Vec<Fault> {
    let Playback { anatomy, poses, contacts, .. } = playback;
    let leg = playback.metres(playback.leg_length());
    let limit_for = |leeway: f64| limit.unwrap_or(DEPTH * leg * leeway);
    let fault = |point: usize, (frames, depth): (RangeInclusive<usize>, f64)| {
        let what = format!("is {} under the ground", length(depth));
        Fault::new(depth, what, "try `rigline fix --ground`").at(anatomy.points[point].node).on(frames)
    };
    if contacts.feet.is_empty() {
        // Only a body that is modelled on the ground is known to belong above it.
        let belongs = anatomy.floor.abs() < DEPTH * leg && !is_named_off_the_ground(playback.clip);
        let depth = -playback.metres(quantile(poses.iter().map(|pose| pose.positions[0].y), 0.5));
        let is_sunk = belongs && depth > limit_for(BRUSH);
        return is_sunk.then(|| fault(0, (0..=poses.len() - 1, depth))).into_iter().collect();
    }
    if !is_grounded(playback) {
        return Vec::new();
    }
    let mut faults = Vec::new();
    for falls in &contacts.feet {
        let foot = &falls.foot;
        let depths: Vec<f64> =
            poses.iter().map(|pose| -playback.metres(playback.height(foot, &pose.positions))).collect();
        for stance in &falls.stances {
            let depth = quantile(depths[stance.frames()].iter().copied(), 0.5);
            if depth > limit_for(1.0) {
                faults.push(fault(foot.ankle, (stance.frames(), depth)).gross_if(depth > GROSS_DEPTH * leg));
            }
        }
        let dips = runs_over(&depths, limit_for(BRUSH)).into_iter();
        let swings = dips.filter(|(frames, _)| !frames.clone().any(|frame| falls.is_planted(frame)));
        faults.extend(swings.map(|dip| fault(foot.ankle, dip)));
    }
    let floor = anatomy.to_body.transform_point3(glam::DVec3::Y * anatomy.floor).y + contacts.ground;
    let is_leg = |point: usize| contacts.feet.iter().any(|falls| anatomy.tree.is_under(point, falls.foot.hip));
    for point in (0..anatomy.points.len()).filter(|&point| anatomy.points[point].tip.is_none() && !is_leg(point)) {
        let depths: Vec<f64> = poses.iter().map(|pose| playback.metres(floor - pose.positions[point].y)).collect();
        let dips = runs_over(&depths, limit_for(BRUSH)).into_iter();
        faults.extend(dips.map(|dip| fault(point, dip).remedy("raise it, or the body")));
    }
    faults
}

pub fn hovering(playback: &Playback, limit: Option<f64>) -> Vec<Fault> {
    // A foot that rolls onto its toes can be as high as one that hovers, so both ways of measuring must agree.
    let gap = playback.metres(quantile(playback.heights(), 0.1).min(playback.contacts.clearance));
    let hovers = gap > limit.unwrap_or(HOVER * playback.metres(playback.leg_length()));
    if !(hovers && playback.support() > 0.6 && is_grounded(playback)) {
        return Vec::new();
    }
    let what = format!("the body stands {} above the ground", length(gap));
    vec![Fault::new(gap, what, "try `rigline fix --ground`").on(0..=playback.poses.len() - 1)]
}

fn walks_or_stands(playback: &Playback) -> bool {
    playback.support() > 0.25
}

/// Whether the clip is meant to play on level ground: not in the air or water, on a ladder or on stairs.
fn is_grounded(playback: &Playback) -> bool {
    let (contacts, leg, heights) = (&playback.contacts, playback.leg_length(), playback.heights());
    let strides = contacts.travels && contacts.feet.iter().all(|falls| falls.stances.len() > 1);
    let climb = heights[heights.len() - 1] - heights[0];
    walks_or_stands(playback)
        && !is_named_off_the_ground(playback.clip)
        && climb.abs() < NEAR_GROUND * leg
        && (contacts.clearance.abs() < NEAR_GROUND * leg || strides)
}

/// Each run of frames whose values are over `limit`, with the highest of them.
pub fn runs_over(values: &[f64], limit: f64) -> Vec<(RangeInclusive<usize>, f64)> {
    let (mut runs, mut first) = (Vec::new(), 0);
    for run in values.chunk_by(|a, b| (*a > limit) == (*b > limit)) {
        if run[0] > limit {
            runs.push((first..=first + run.len() - 1, run.iter().copied().fold(limit, f64::max)));
        }
        first += run.len();
    }
    runs
}
