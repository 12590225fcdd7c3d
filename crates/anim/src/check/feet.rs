//! Rules about the ground. Default limits are in legs, so they suit a mouse and a giant; users' limits are in metres.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::{Fault, finding::length, runs_over};
use crate::motion::{BodyPose, Foot, Footfalls, Intent, Playback, Stance, quantile};

const SLIDE: f64 = 0.06;
const GROSS_SLIDE: f64 = 0.1;
const DEPTH: f64 = 0.035;
const GROSS_DEPTH: f64 = 0.05;
/// A swinging foot or a tail may brush the ground by this many times as much as a planted foot.
const BRUSH: f64 = 3.0;
const HOVER: f64 = 0.05;
/// A body that stands still farther than this from the ground is on something else, or in the air or water.
const NEAR_GROUND: f64 = 0.25;
/// In body sizes. Stubby legs are judged as if they were this long, since the eye goes by the whole body.
const SHORTEST_LEG: f64 = 0.3;
/// In seconds. A fault in a briefer touch of the ground is hard to see, unless every step has it.
const NOTICEABLE: f64 = 0.2;
/// Some foot is planted on at least this share of the frames of a clip that walks or stands.
const SUPPORT: f64 = 0.25;

pub fn slide(playback: &Playback, limit: Option<f64>) -> Vec<Fault> {
    let (contacts, leg) = (&playback.contacts, leg(playback));
    // A cycle that plays in place has no speed but the one that its feet agree on. If they do not, nothing is known.
    let usual = playback.metres(quantile(contacts.stances().map(|(_, stance)| stance.slide()), 0.4));
    let most_hold = usual < SLIDE / 3.0 * leg;
    if playback.support() < SUPPORT || !(contacts.travels || most_hold) {
        return Vec::new();
    }
    // A fighter who shifts stance drags a foot on purpose. One who walks does not.
    let walks = walks(playback) && is_grounded(playback);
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

pub fn penetration(playback: &Playback, limit: Option<f64>) -> Vec<Fault> {
    let [planted, brushing] = [1.0, BRUSH].map(|leeway| limit.unwrap_or(DEPTH * leeway * leg(playback)));
    let feet = &playback.contacts.feet;
    let mut dips = Vec::new();
    if feet.is_empty() {
        dips.extend(sunken_trunk(playback, brushing));
    } else if is_grounded(playback) {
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

fn foot_dips(playback: &Playback, falls: &Footfalls, planted: f64, brushing: f64) -> Vec<Dip> {
    let (foot, gross) = (&falls.foot, GROSS_DEPTH * leg(playback));
    let depths: Vec<f64> =
        playback.poses.iter().map(|p| -playback.metres(playback.height(foot, &p.positions))).collect();
    let stances = falls.stances.iter().map(|stance| {
        let depth = quantile(depths[stance.frames()].iter().copied(), 0.5);
        let shows = lasts(playback, stance) || depth > BRUSH * gross;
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

/// A body with no legs is known to belong above the ground only if it is modelled on it.
fn sunken_trunk(playback: &Playback, limit: f64) -> Option<Dip> {
    let belongs = playback.anatomy.floor.abs() < DEPTH * leg(playback) && !Intent::of(playback.clip).is_airborne;
    let depth = -playback.metres(quantile(playback.poses.iter().map(|pose| pose.positions[0].y), 0.5));
    (belongs && depth > limit).then(|| Dip { point: 0, frames: 0..=playback.poses.len() - 1, depth, is_gross: false })
}

pub fn hovering(playback: &Playback, limit: Option<f64>) -> Vec<Fault> {
    let Playback { contacts, poses, .. } = playback;
    let (limit, heights) = (limit.unwrap_or(HOVER * leg(playback)), playback.heights());
    let gap = playback.metres(quantile(heights.iter().copied(), 0.1).min(contacts.clearance));
    let stands = || contacts.stances().all(|(foot, stance)| bears_weight(playback, foot, stance.frames()));
    if gap <= limit || playback.support() < 0.6 || !stands() || !is_grounded(playback) {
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

/// What the default limits are shares of, in metres.
fn leg(playback: &Playback) -> f64 {
    playback.metres(playback.leg_length().max(SHORTEST_LEG))
}

fn lasts(playback: &Playback, stance: &Stance) -> bool {
    (stance.last() - stance.first) as f64 >= NOTICEABLE * playback.clip.rate()
}

/// The hip stays well above the foot. The feet of a body that falls, lies or rolls may drag.
fn bears_weight(
    Playback { anatomy, poses, .. }: &Playback,
    foot: &Foot,
    frames: impl IntoIterator<Item = usize>,
) -> bool {
    let upright = anatomy.points[foot.hip].rest.y - anatomy.points[foot.ankle].rest.y;
    let drop = |frame: usize| poses[frame].positions[foot.hip].y - poses[frame].positions[foot.ankle].y;
    frames.into_iter().all(|frame| drop(frame) >= 0.45 * upright)
}

/// The body covers ground, or would if it were not playing in place, each foot takes a step, and it does not fall.
fn walks(playback: &Playback) -> bool {
    let Playback { contacts, poses, .. } = playback;
    let steps = |Footfalls { foot, stances }: &Footfalls| {
        let from_hip = |pose: &BodyPose| (pose.positions[foot.ankle] - pose.positions[foot.hip]).with_y(0.0);
        poses.iter().any(|pose| from_hip(pose).distance(from_hip(&poses[0])) > GROSS_SLIDE * foot.leg_length)
            && bears_weight(playback, foot, [0, poses.len() - 1])
            && stances.iter().all(|stance| stance.slip.len() * 10 < poses.len() * 9)
    };
    (contacts.travels || contacts.ground_velocity != DVec3::ZERO) && contacts.feet.iter().all(steps)
}

/// Whether the clip is meant to play on level ground: not in the air or water, on a ladder or on stairs.
fn is_grounded(playback: &Playback) -> bool {
    let (contacts, leg, heights) = (&playback.contacts, playback.leg_length(), playback.heights());
    let strides = contacts.travels && contacts.feet.iter().all(|falls| falls.stances.len() > 1);
    let climb = heights[heights.len() - 1] - heights[0];
    playback.support() >= SUPPORT
        && !Intent::of(playback.clip).is_airborne
        && climb.abs() < NEAR_GROUND * leg
        && (contacts.clearance.abs() < NEAR_GROUND * leg || strides)
}
