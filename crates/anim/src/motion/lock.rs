//! Holds planted feet still. Everything is in body space.

use glam::DVec3;

use super::{BodyPose, Foot, Footfalls, Stance, blur, ease, hold_foot, leg_reach, widen_peaks};
use crate::anatomy::Anatomy;

// In legs.
/// A longer slide is a skid or a wrong speed, which no bend of the leg can hide.
const LONGEST_SLIDE: f64 = 0.6;
/// The most that the body is lowered so that a foot reaches its place.
const MOST_CROUCH: f64 = 0.08;

/// `poses` are `rate` to the second. `anchor` gives the place along a stance's slip where its foot is held.
pub fn lock_feet(
    anatomy: &Anatomy,
    feet: &[Footfalls],
    poses: &[BodyPose],
    rate: f64,
    anchor: impl Fn(&Foot, &Stance) -> DVec3,
) -> Vec<BodyPose> {
    let goals: Vec<Vec<DVec3>> = feet.iter().map(|falls| goals(poses, falls, &anchor)).collect();
    let mut locked = poses.to_vec();
    for ((frame, pose), crouch) in locked.iter_mut().enumerate().zip(crouches(poses, feet, &goals, rate)) {
        pose.shift(DVec3::NEG_Y * crouch);
        for (falls, goals) in feet.iter().zip(&goals) {
            hold_foot(anatomy, &falls.foot, pose, goals[frame]);
        }
    }
    locked
}

/// Where the ankle belongs on each frame. Between stances, one correction eases into the next.
fn goals(
    poses: &[BodyPose],
    Footfalls { foot, stances }: &Footfalls,
    anchor: impl Fn(&Foot, &Stance) -> DVec3,
) -> Vec<DVec3> {
    let mut known = vec![(0, DVec3::ZERO)];
    for stance in stances.iter().filter(|stance| stance.slide() < LONGEST_SLIDE * foot.leg_length) {
        let anchor = anchor(foot, stance);
        known.extend(stance.frames().zip(stance.slip.iter().map(|&slip| anchor - slip)));
    }
    known.push((poses.len() - 1, DVec3::ZERO));

    let mut goals = vec![poses[0].positions[foot.ankle]];
    for (&(from, start), &(to, end)) in known.iter().zip(&known[1..]) {
        let offset = |frame: usize| start.lerp(end, ease((frame - from) as f64 / (to - from) as f64));
        goals.extend((from + 1..=to).map(|frame| poses[frame].positions[foot.ankle] + offset(frame)));
    }
    goals
}

/// How far the body comes down on each frame, gently, for its planted feet to reach their goals.
fn crouches(poses: &[BodyPose], feet: &[Footfalls], goals: &[Vec<DVec3>], rate: f64) -> Vec<f64> {
    let need = |(frame, BodyPose { positions, .. }): (usize, &BodyPose)| {
        let bent = feet.iter().zip(goals).filter(|(f, _)| f.foot.knee.is_some() && f.is_planted(frame));
        let needs = bent.map(|(Footfalls { foot, .. }, goals)| {
            let leg = positions[foot.hip] - goals[frame];
            let upright = (leg_reach(foot, positions).powi(2) - leg.with_y(0.0).length_squared()).max(0.0).sqrt();
            (leg.y - upright).min(MOST_CROUCH * foot.leg_length)
        });
        needs.fold(0.0, f64::max)
    };
    let needs: Vec<f64> = poses.iter().enumerate().map(need).collect();
    let margin = (0.15 * rate).clamp(1.0, 150.0) as usize;
    let mut widened: Vec<DVec3> = widen_peaks(&needs, margin).into_iter().map(|need| DVec3::Y * need).collect();
    // Other clips join at the ends, so those come down no more than they must.
    [0, needs.len() - 1].into_iter().for_each(|end| widened[end].y = needs[end]);
    blur(&widened, margin as f64 / 2.0).iter().map(|crouch| crouch.y.max(0.0)).collect()
}
