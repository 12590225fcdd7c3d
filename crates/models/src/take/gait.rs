//! Fits a cycle to a character controller: its speed, and its phase.

use glam::DVec3;
use rigline_anim::anatomy::{Anatomy, Side};

use super::Sequence;
use crate::{FRAME_RATE, direction::Direction};

/// Planting the feet lengthens or shortens a stride by up to this factor.
const MOST_WARP: f64 = 1.45;

/// Gives a sequence the speed that is asked. Returns what it misses of that, in words.
pub fn pace(sequence: &mut Sequence, direction: &Direction, anatomy: &Anatomy, is_cycle: bool) -> Option<String> {
    let step = direction.speed.filter(|_| direction.route.is_none())? / FRAME_RATE;
    let own = sequence.steps.iter().sum::<DVec3>() / sequence.steps.len() as f64;
    let (course, is_borne) = (own.normalize_or(DVec3::Z), !anatomy.legs.is_empty() && !sequence.is_airborne[0]);
    if is_borne && !(1.0 / MOST_WARP..MOST_WARP).contains(&(own.length() / step)) {
        let [own, asked] = [own.length(), step].map(|step| step * FRAME_RATE * direction.size);
        return Some(format!("its steps suit {own:.2} m/s, and not {asked:.2} m/s"));
    }
    sequence.steps.fill(course * step);
    if let Some(leg) = anatomy.legs.iter().find(|leg| is_cycle && is_borne && leg.side == Side::Left) {
        start_with_foot_ahead(sequence, leg.foot, course);
    }
    None
}

/// So that the cycles of a set blend with one another.
fn start_with_foot_ahead(Sequence { poses, .. }: &mut Sequence, foot: usize, course: DVec3) {
    let lead = |frame: &usize| (poses[*frame].positions[foot] - poses[*frame].positions[0]).dot(course);
    let first = (0..poses.len() - 1).max_by(|a, b| lead(a).total_cmp(&lead(b))).unwrap_or(0);
    poses.pop();
    poses.rotate_left(first);
    poses.extend_from_within(..1);
}
