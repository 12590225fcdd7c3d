//! The stick figure of a baked clip at one moment.

use glam::Vec3;

use super::baked::{BakedClip, Moment};

/// Dots to a body's size, from which fingers and faces are drawn.
const LARGE: f32 = 260.0;

/// In stage space.
pub struct Figure {
    pub points: Vec<Vec3>,
    pub sticks: Vec<Stick>,
    pub head: Option<Ball>,
}

pub struct Stick {
    pub ends: [Vec3; 2],
    /// Whose colour it has.
    pub joint: usize,
    pub is_fine: bool,
}

pub struct Ball {
    pub centre: Vec3,
    pub radius: f32,
    pub joint: usize,
}

impl Figure {
    /// `scale` is the dots to a body's size.
    pub fn of(baked: &BakedClip, moment: Moment, scale: f32) -> Self {
        let points = baked.pose(moment);
        let head = baked.head.map(|head| {
            let way = (points[head.along[1]] - points[head.along[0]]).normalize_or_zero();
            Ball { centre: points[head.joint] + way * head.radius, radius: head.radius, joint: head.joint }
        });
        let bones = baked.bones.iter().filter(|bone| !bone.is_fine || scale >= LARGE);
        let sticks = bones.filter_map(|bone| {
            let [mut from, to] = [bone.from, bone.to].map(|point| points[point]);
            // The ball stands for the skull, and only a snout sticks out of it.
            if let Some(ball) = head.as_ref().filter(|ball| ball.joint == bone.from && !bone.is_fine) {
                (from.distance(to) > 3.0 * ball.radius).then_some(())?;
                from = from.move_towards(to, 2.0 * ball.radius);
            }
            Some(Stick { ends: [from, to], joint: bone.joint, is_fine: bone.is_fine })
        });
        let sticks = sticks.collect();
        Self { points, sticks, head }
    }
}
