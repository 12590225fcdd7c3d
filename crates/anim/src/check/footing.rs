//! What a clip's motion shows of how the ground bears the body.

use glam::DVec3;

use crate::motion::{BodyPose, Claim, Foot, Footfalls, Intent, Playback, Stance, quantile};

/// In legs. Feet that stay farther than this from the ground are on something else, or in the air or water.
const NEAR_GROUND: f64 = 0.25;
/// In body sizes. Stubby legs are judged as if they were this long, since the eye goes by the whole body.
const SHORTEST_LEG: f64 = 0.3;
/// In seconds. A fault in a briefer touch of the ground is hard to see, unless every step has it.
const NOTICEABLE: f64 = 0.2;
/// Some foot is planted on at least this share of the frames of a clip that walks or stands.
pub const SUPPORT: f64 = 0.25;
/// In legs. A foot that moves less than this in a noticeable time is held, where one in the air or water drifts.
const FIRM: f64 = 0.005;
/// In legs. Feet that usually slide farther than this while they are down may be pushing on nothing.
const SWEEP: f64 = 0.1;

/// What bears the body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Footing {
    /// Its feet, on level ground.
    Grounded,
    /// Its feet, which may be on something above the ground but cannot be under it.
    Perched,
    /// Nothing that shows, and nothing says that it is meant to leave the ground.
    Unknown,
    /// The air, water, a seat, stairs or a ladder.
    Aloft,
}

impl Footing {
    pub fn of(playback: &Playback) -> Self {
        let (contacts, leg, heights) = (&playback.contacts, playback.leg_length(), playback.heights());
        let climbs = (heights[heights.len() - 1] - heights[0]).abs() >= NEAR_GROUND * leg;
        let is_near = playback.support() >= SUPPORT && contacts.clearance.abs() < NEAR_GROUND * leg;
        match Intent::of(playback.clip).airborne {
            Claim::Stated => Self::Aloft,
            _ if climbs => Self::Aloft,
            Claim::None if is_near || strides(playback) => Self::Grounded,
            Claim::Hinted if strides(playback) && grips(playback) => Self::Grounded,
            _ if stands(playback) => Self::Perched,
            Claim::None => Self::Unknown,
            Claim::Hinted => Self::Aloft,
        }
    }
}

/// What the default limits are shares of, in metres.
pub fn leg(playback: &Playback) -> f64 {
    playback.metres(playback.leg_length().max(SHORTEST_LEG))
}

/// Whether the rig is modelled on the ground, and so is known to belong above it even when it plants no foot.
pub fn rests_on_ground(playback: &Playback) -> bool {
    playback.anatomy.floor.abs() < 0.035 * leg(playback)
}

pub fn lasts(playback: &Playback, stance: &Stance) -> bool {
    (stance.last() - stance.first) as f64 >= NOTICEABLE * playback.clip.rate()
}

/// The hip stays well above the foot. The feet of a body that falls, lies or rolls may drag.
pub fn bears_weight(playback: &Playback, foot: &Foot, frames: impl IntoIterator<Item = usize>) -> bool {
    frames.into_iter().all(|frame| uprightness(playback, foot, frame) >= 0.45)
}

/// How far the hip is above the foot, as a share of how far it is at rest.
fn uprightness(Playback { anatomy, poses, .. }: &Playback, foot: &Foot, frame: usize) -> f64 {
    let positions = &poses[frame].positions;
    let at_rest = anatomy.points[foot.hip].rest.y - anatomy.points[foot.ankle].rest.y;
    // A leg that is modelled lying flat has no height at rest.
    1.0 + (positions[foot.hip].y - positions[foot.ankle].y - at_rest) / at_rest.max(1e-9)
}

/// The body covers ground, or would if it were not playing in place, each foot takes a step, and it does not fall.
pub fn walks(playback: &Playback) -> bool {
    let Playback { contacts, poses, .. } = playback;
    let steps = |Footfalls { foot, stances }: &Footfalls| {
        let from_hip = |pose: &BodyPose| (pose.positions[foot.ankle] - pose.positions[foot.hip]).with_y(0.0);
        poses.iter().any(|pose| from_hip(pose).distance(from_hip(&poses[0])) > 0.1 * foot.leg_length)
            && bears_weight(playback, foot, [0, poses.len() - 1])
            && stances.iter().all(|stance| stance.slip.len() * 10 < poses.len() * 9)
    };
    (contacts.travels || contacts.ground_velocity != DVec3::ZERO) && contacts.feet.iter().all(steps)
}

/// It walks or runs on a level surface, at whatever height: each foot in turn comes down and bears the body.
fn strides(playback: &Playback) -> bool {
    let treads = |Footfalls { foot, stances }: &Footfalls| {
        !stances.is_empty() && stances.iter().all(|stance| bears_weight(playback, foot, stance.frames()))
    };
    playback.support() >= SUPPORT / 2.0 && walks(playback) && playback.contacts.feet.iter().all(treads)
}

/// Its planted feet keep their place on the ground. Feet that tread water sweep on through it.
fn grips(playback: &Playback) -> bool {
    usual_slide(playback) < SWEEP * leg(playback)
}

/// In metres.
pub fn usual_slide(playback: &Playback) -> f64 {
    playback.metres(quantile(playback.contacts.stances().map(|(_, stance)| stance.slide()), 0.4))
}

/// For a good part of the clip, a straight leg stands on a flat foot that keeps still.
fn stands(playback: &Playback) -> bool {
    let Playback { anatomy, poses, contacts, clip, .. } = playback;
    let span = (NOTICEABLE * clip.rate() / 2.0).ceil() as usize;
    let is_firm = |foot: &Foot, frame: usize| {
        let place = |at: usize| poses[at].positions[foot.bearer(anatomy, &poses[frame].positions)];
        let drift = place(frame - span).distance(place(frame)) + place(frame).distance(place(frame + span));
        let is_flat = (poses[frame].turns[foot.ankle] * DVec3::Y).y > 0.9;
        drift < FIRM * foot.leg_length && is_flat && uprightness(playback, foot, frame) > 0.7
    };
    let mut is_standing = vec![false; poses.len()];
    for (foot, stance) in contacts.stances() {
        let frames = stance.first + span..=stance.last().saturating_sub(span);
        frames.for_each(|frame| is_standing[frame] |= is_firm(foot, frame));
    }
    is_standing.iter().filter(|&&is_standing| is_standing).count() as f64 >= SUPPORT / 2.0 * poses.len() as f64
}
