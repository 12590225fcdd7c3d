//! Rules about the ground. Default limits are in legs, so they suit a mouse and a giant; users' limits are in metres.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::{
    Fault,
    finding::length,
    footing::{Footing, SUPPORT, bears_weight, lasts, leg, rests_on_ground, usual_slide, walks},
    runs_over,
};
use crate::motion::{Claim, Foot, Footfalls, Intent, Playback, Stance, quantile};

const SLIDE: f64 = 0.06;
const GROSS_SLIDE: f64 = 0.1;
const DEPTH: f64 = 0.035;
const GROSS_DEPTH: f64 = 0.05;
/// A swinging foot or a tail may brush the ground by this many times as much as a planted foot.
const BRUSH: f64 = 3.0;
const HOVER: f64 = 0.05;

pub fn slide(playback: &Playback, footing: Footing, limit: Option<f64>) -> Vec<Fault> {
    let (contacts, leg) = (&playback.contacts, leg(playback));
    // A cycle that plays in place has no speed but the one that its feet agree on. If they do not, nothing is known.
    let usual = usual_slide(playback);
    let most_hold = usual < SLIDE / 3.0 * leg;
    if playback.support() < SUPPORT || !(contacts.travels || most_hold) {
        return Vec::new();
    }
    // A fighter who shifts stance drags a foot on purpose, and so does a skater. One who walks does not.
    let walks = walks(playback) && footing == Footing::Grounded && Intent::of(playback.clip).sliding == Claim::None;
    let fault = |(foot, stance): (&Foot, &Stance)| {
        let slide = playback.metres(stance.slide());
        (slide > limit.unwrap_or(SLIDE * leg) && bears_weight(playback, foot, stance.frames())).then(|| {
            Fault::new(slide, format!("slides {} while planted", length(slide)), "try `rigline fix --lock-feet`")
                .at(playback.anatomy.points[foot.ankle].node)
                .on(stance.frames())
                .gross_if(slide > GROSS_SLIDE * leg && walks && (lasts(playback, stance) || usual > SLIDE * leg))
        })
    };
    contacts.stances().filter_map(fault).collect()
}

/// A point of the body under the ground.
struct Dip {
    point: usize,
    frames: RangeInclusive<usize>,
    depth: f64,
    is_gross: bool,
}

pub fn penetration(playback: &Playback, footing: Footing, limit: Option<f64>) -> Vec<Fault> {
    let [planted, brushing] = [1.0, BRUSH].map(|leeway| limit.unwrap_or(DEPTH * leeway * leg(playback)));
    let feet = &playback.contacts.feet;
    let mut dips = Vec::new();
    if feet.is_empty() {
        dips.extend(sunken_trunk(playback, brushing));
    } else if footing == Footing::Unknown {
        dips.extend(sunken_feet(playback, brushing));
    } else if footing != Footing::Aloft {
        dips.extend(feet.iter().flat_map(|falls| foot_dips(playback, falls, planted, brushing)));
        dips.extend(body_dips(playback, brushing));
    }
    // Joints only suggest where the skin is, so the skin must bear the worst of it out.
    let worst = dips.iter().max_by(|a, b| a.is_gross.cmp(&b.is_gross).then(a.depth.total_cmp(&b.depth)));
    let skin = worst.and_then(|dip| playback.mesh_height((dip.frames.start() + dip.frames.end()) / 2));
    if skin.is_some_and(|height| -height < planted) {
        return Vec::new();
    }
    let fault = |Dip { point, frames, depth, is_gross }| {
        let can_lift = feet.is_empty() || feet.iter().any(|falls| falls.foot.ankle == point);
        let remedy = if can_lift { "try `rigline fix --ground`" } else { "raise it, or the whole body" };
        let fault = Fault::new(depth, format!("is {} under the ground", length(depth)), remedy);
        fault.at(playback.anatomy.points[point].node).on(frames).gross_if(is_gross)
    };
    dips.into_iter().map(fault).collect()
}

/// How far under the ground a foot is on each frame.
fn depths(playback: &Playback, foot: &Foot) -> Vec<f64> {
    playback.poses.iter().map(|pose| -playback.metres(playback.height(foot, &pose.positions))).collect()
}

fn foot_dips(playback: &Playback, falls: &Footfalls, planted: f64, brushing: f64) -> Vec<Dip> {
    let (foot, gross) = (&falls.foot, GROSS_DEPTH * leg(playback));
    let depths = depths(playback, foot);
    let depth = |stance: &Stance| quantile(depths[stance.frames()].iter().copied(), 0.5);
    let is_every_step = falls.stances.iter().all(|stance| depth(stance) > 2.0 * gross);
    let stances = falls.stances.iter().map(|stance| {
        let depth = depth(stance);
        let shows = lasts(playback, stance) || is_every_step || depth > BRUSH * gross;
        let is_gross = depth > gross && shows && bears_weight(playback, foot, stance.frames());
        Dip { point: foot.ankle, frames: stance.frames(), depth, is_gross }
    });
    let swings = runs_over(&depths, brushing).into_iter().filter(|(run, _)| !run.clone().any(|f| falls.is_planted(f)));
    let swings = swings.map(|(frames, depth)| Dip { point: foot.ankle, frames, depth, is_gross: false });
    stances.filter(|dip| dip.depth > planted).chain(swings).collect()
}

/// Of the joints that are in no leg.
fn body_dips(playback: &Playback, limit: f64) -> Vec<Dip> {
    let Playback { anatomy, poses, contacts, .. } = playback;
    let floor = anatomy.to_body.transform_point3(DVec3::Y * anatomy.floor).y + contacts.ground;
    let is_leg = |point: usize| contacts.feet.iter().any(|falls| anatomy.tree.is_under(point, falls.foot.hip));
    let dips = |point: usize| {
        let depths: Vec<f64> = poses.iter().map(|pose| playback.metres(floor - pose.positions[point].y)).collect();
        runs_over(&depths, limit).into_iter().map(move |(frames, depth)| Dip { point, frames, depth, is_gross: false })
    };
    (0..anatomy.points.len()).filter(|&p| anatomy.points[p].tip.is_none() && !is_leg(p)).flat_map(dips).collect()
}

/// Of a body that plants no foot for long, as in a sprint.
fn sunken_feet(playback: &Playback, limit: f64) -> Vec<Dip> {
    let dips = |Footfalls { foot, .. }: &Footfalls| {
        let (point, runs) = (foot.ankle, runs_over(&depths(playback, foot), limit));
        runs.into_iter().map(move |(frames, depth)| Dip { point, frames, depth, is_gross: false })
    };
    playback.contacts.feet.iter().filter(|_| rests_on_ground(playback)).flat_map(dips).collect()
}

/// Of a body with no legs. It swims as it slithers, so nothing in its motion can belie a name such as `swim`.
fn sunken_trunk(playback: &Playback, limit: f64) -> Option<Dip> {
    let belongs = rests_on_ground(playback) && Intent::of(playback.clip).airborne == Claim::None;
    let depth = -playback.metres(quantile(playback.poses.iter().map(|pose| pose.positions[0].y), 0.5));
    (belongs && depth > limit).then(|| Dip { point: 0, frames: 0..=playback.poses.len() - 1, depth, is_gross: false })
}

pub fn hovering(playback: &Playback, footing: Footing, limit: Option<f64>) -> Vec<Fault> {
    let Playback { contacts, poses, .. } = playback;
    let (limit, heights) = (limit.unwrap_or(HOVER * leg(playback)), playback.heights());
    let gap = playback.metres(quantile(heights.iter().copied(), 0.1).min(contacts.clearance));
    let stands = || contacts.stances().all(|(foot, stance)| bears_weight(playback, foot, stance.frames()));
    if gap <= limit || playback.support() < 0.6 || !stands() || footing != Footing::Grounded {
        return Vec::new();
    }
    // With no mesh, a leg that ends at the shin does not show where its sole is.
    let lowest = (0..heights.len()).min_by(|&a, &b| heights[a].total_cmp(&heights[b])).unwrap_or(0);
    let has_soles = contacts.feet.iter().all(|falls| falls.foot.sole.len() > 1);
    if !playback.mesh_height(lowest).map_or(has_soles, |height| height > limit / 2.0) {
        return Vec::new();
    }
    let what = format!("the body stands {} above the ground", length(gap));
    vec![Fault::new(gap, what, "try `rigline fix --ground`").on(0..=poses.len() - 1)]
}
