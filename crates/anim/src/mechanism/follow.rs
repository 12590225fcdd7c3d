//! Settings that bring a mechanism as near as it can come to a free motion, or to a goal.

use glam::{DQuat, DVec3};

use super::{Kind, Mechanism, Part, Placement, Setting};
use crate::{
    anatomy::centre,
    motion::{BodyPose, blur, envelope, rotation_between},
};

/// In body sizes. The way that the end of an arm faces counts for as much as a bone of this length.
const POINTER: f64 = 0.15;
/// How far a part may dip under the floor, in body sizes.
const GIVE: f64 = 1e-3;
/// A reach bends each joint by this share of what it lacks, so many times, so that they all take part.
const DAMPING: f64 = 0.25;
const ROUNDS: usize = 300;
/// How nearly straight an arm is at full reach.
const STRETCH: f64 = 0.9;

impl Mechanism {
    /// For each of `poses`, with its base placed as in `bases`. A part takes on the rotation that those above it lack.
    pub fn follow(&self, poses: &[BodyPose], bases: &[Placement]) -> Vec<Setting> {
        let ends: Vec<usize> = self.parts.iter().map(|part| self.end_of(part.point)).collect();
        let follow = |(wanted, base): (&BodyPose, &Placement)| {
            let (mut setting, mut turns) = (self.at_rest(), vec![base.rotation; wanted.turns.len()]);
            let mut parts = self.parts.iter().zip(&ends).zip(&mut setting).peekable();
            for point in 0..turns.len() {
                turns[point] = self.anatomy.tree.parent(point).map_or(base.rotation, |parent| turns[parent]);
                if let Some(((part, &end), value)) = parts.next_if(|((part, _), _)| part.point == point) {
                    *value = self.lack(part, end, turns[point].inverse(), wanted);
                    if part.kind != Kind::Slider {
                        turns[point] *= DQuat::from_scaled_axis(part.limit(*value));
                    }
                }
            }
            setting
        };
        let mut settings: Vec<Setting> = poses.iter().zip(bases).map(follow).collect();
        self.fit_ranges(&mut settings);
        settings
    }

    /// Scales down the motion of each part that would pass a stop, where a clamp would freeze it for a while.
    pub fn fit_ranges(&self, settings: &mut [Setting]) {
        for (index, part) in self.parts.iter().enumerate() {
            let size = |value: DVec3| if part.kind == Kind::Ball { value.length() } else { value.dot(part.axis) };
            let share = |is_negative: bool| {
                let values = settings.iter().map(|setting| setting[index]);
                let side = values.filter(|&value| size(value) != 0.0 && (size(value) < 0.0) == is_negative);
                side.map(|value| size(part.limit(value)) / size(value)).fold(1.0, f64::min).max(0.0)
            };
            let shares = [false, true].map(share);
            let scaled = |setting: &Setting| setting[index] * shares[usize::from(size(setting[index]) < 0.0)];
            let values = blur(&settings.iter().map(scaled).collect::<Vec<_>>(), 1.5);
            settings.iter_mut().zip(values).for_each(|(setting, value)| setting[index] = part.limit(value));
        }
    }

    /// What `part` must do to be as in `wanted`. `undo` takes out the rotation of what carries it.
    fn lack(&self, part: &Part, end: usize, undo: DQuat, wanted: &BodyPose) -> DVec3 {
        let rest = self.anatomy.points[end].rest - self.anatomy.points[part.point].rest;
        let arm = undo * (wanted.positions[end] - wanted.positions[part.point]);
        let twist = |point: usize| {
            let bend = undo * wanted.turns[point];
            2.0 * (bend.xyz().dot(part.axis) * bend.w.signum()).atan2(bend.w.abs())
        };
        match part.kind {
            Kind::Slider => arm - rest,
            Kind::Ball => rotation_between(DQuat::IDENTITY, undo * wanted.turns[part.point]),
            _ if part.is_swivel() => {
                let (sin, cos) = twist(end).sin_cos();
                let (across, along) = projected(part.axis, rest, arm);
                part.axis * (across + sin * POINTER.powi(2)).atan2(along + cos * POINTER.powi(2))
            }
            Kind::Hinge => part.axis * twist(part.point),
            Kind::Axle | Kind::Fixed => DVec3::ZERO,
        }
    }

    /// Its longest arm stretched out. `way` is in the arm's own terms: Z is where it points at rest, and X its left.
    /// `None` if it has no arm of two hinges.
    pub fn reach(&self, way: DVec3) -> Option<Setting> {
        let (points, tree) = (&self.anatomy.points, &self.anatomy.tree);
        let is_link = |part: &Part| part.kind == Kind::Hinge && !part.opens() || part.is_swivel();
        let last = self.parts.iter().filter(|part| is_link(part)).max_by_key(|part| tree.depth(part.point))?.point;
        let is_in_arm = |(_, part): &(usize, &Part)| is_link(part) && tree.is_under(last, part.point);
        let arm: Vec<(usize, &Part)> = self.parts.iter().enumerate().filter(is_in_arm).collect();
        let links = arm.iter().filter(|(_, part)| !part.is_swivel()).map(|(_, part)| points[part.point].rest);
        // The middle of a gripper, and not one of its fingers.
        let tips: Vec<DVec3> = tree.leaves().filter(|&p| tree.is_under(p, last)).map(|p| points[p].rest).collect();
        let tip = centre(&tips);
        let links: Vec<DVec3> = links.chain([tip]).collect();
        if links.len() < 3 {
            return None;
        }
        let length: f64 = links.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let ahead = (tip - links[0]).with_y(0.0);
        let heading = if ahead.length() > 0.05 { ahead.x.atan2(ahead.z) } else { 0.0 };
        let goal = links[0] + DQuat::from_rotation_y(heading) * way.normalize_or_zero() * STRETCH * length;
        let mut setting = self.at_rest();
        for &(index, part) in arm.iter().cycle().take(ROUNDS * arm.len()) {
            let pose = self.pose(Placement::default(), &setting);
            let (pivot, end) =
                (pose.positions[part.point], pose.positions[last] + pose.turns[last] * (tip - points[last].rest));
            let (across, along) = projected(pose.turns[part.point] * part.axis, end - pivot, goal - pivot);
            setting[index] = part.limit(setting[index] + part.axis * DAMPING * across.atan2(along + 1e-3));
        }
        Some(setting)
    }

    /// Eases the parts back towards rest wherever they would go through the floor that the base stands on.
    pub fn keep_off_floor(&self, settings: &mut [Setting]) {
        let rest = BodyPose::at_rest(&self.anatomy);
        let is_fixed = |&point: &usize| self.parts.iter().all(|part| !self.anatomy.tree.is_under(point, part.point));
        if !(0..rest.turns.len()).filter(is_fixed).any(|point| self.depth_of(point, &rest) > -0.02) {
            return;
        }
        let deepest = self.depth(&rest).max(0.0) + GIVE;
        let eased =
            |setting: &Setting, share: f64| setting.iter().map(|value| value * (1.0 - share)).collect::<Setting>();
        let needed = |setting: &Setting| {
            let is_clear =
                |share: &f64| self.depth(&self.pose(Placement::default(), &eased(setting, *share))) <= deepest;
            (0..50).map(|step| f64::from(step) / 50.0).find(is_clear).unwrap_or(1.0)
        };
        let shares = envelope(&settings.iter().map(needed).collect::<Vec<_>>(), 5);
        settings.iter_mut().zip(shares).for_each(|(setting, share)| *setting = eased(setting, share));
    }

    /// The farthest of the points that a joint moves.
    fn end_of(&self, joint: usize) -> usize {
        let (points, tree) = (&self.anatomy.points, &self.anatomy.tree);
        let distance = |point: &usize| points[*point].rest.distance(points[joint].rest);
        let ends = tree.leaves().filter(|&point| tree.is_under(point, joint));
        ends.max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(joint)
    }
}

/// The sine and the cosine of the angle about `axis` from one vector to another, each times both their radii.
fn projected(axis: DVec3, from: DVec3, to: DVec3) -> (f64, f64) {
    (from.cross(to).dot(axis), from.reject_from_normalized(axis).dot(to))
}
