//! The space that a trunk, a head or a thigh fills, as a stack of convex cross-sections.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::{
    anatomy::{Anatomy, RestSkin, bounds},
    motion::BodyPose,
};

const SECTIONS: usize = 24;
const SIDES: usize = 16;
/// The reach of a section that cuts no skin, which leaves everything outside it.
const EMPTY: f64 = -1.0;
/// Sides that are within about this of being the nearest share in the way out, so that it turns smoothly.
const SOFTNESS: f64 = 0.005;

pub struct Volume {
    axis: DVec3,
    /// The outward normal of each side.
    normals: [DVec3; SIDES],
    /// Where it starts and ends along the axis.
    ends: [f64; 2],
    /// How far each section reaches along each normal.
    sections: [[f64; SIDES]; SECTIONS],
    carriers: Vec<Carrier>,
}

/// A point whose motion the skin about `centre` follows.
struct Carrier {
    point: usize,
    rest: DVec3,
    centre: DVec3,
}

impl Volume {
    /// Round the vertices of the points for which `has` holds. It bends with those of them that are among `carriers`.
    pub fn new(
        anatomy: &Anatomy,
        skin: &RestSkin,
        axis: DVec3,
        has: impl Fn(usize) -> bool,
        carriers: &[usize],
    ) -> Option<Self> {
        let own = || skin.vertices.iter().filter(|vertex| has(vertex.owner()));
        let carrier = |&point: &usize| {
            let (low, high) = bounds(own().filter(|vertex| vertex.owner() == point).map(|vertex| vertex.rest));
            (low.x <= high.x).then(|| Carrier { point, rest: anatomy.points[point].rest, centre: low.midpoint(high) })
        };
        let carriers: Vec<Carrier> = carriers.iter().filter_map(carrier).collect();
        let levels = || own().map(|vertex| vertex.rest.dot(axis));
        let ends = [levels().reduce(f64::min)?, levels().reduce(f64::max)?];
        if carriers.is_empty() || ends[1] - ends[0] < 1e-6 {
            return None;
        }
        let across = axis.any_orthonormal_vector();
        let normals =
            std::array::from_fn(|side| DQuat::from_axis_angle(axis, TAU * side as f64 / SIDES as f64) * across);
        let mut volume = Self { axis, normals, ends, sections: [[EMPTY; SIDES]; SECTIONS], carriers };
        for edge in skin.edges.iter().map(|edge| edge.map(|vertex| &skin.vertices[vertex])) {
            if edge.iter().all(|vertex| has(vertex.owner())) {
                volume.cut(edge.map(|vertex| vertex.rest));
            }
        }
        Some(volume)
    }

    /// Widens each section that the edge crosses.
    fn cut(&mut self, edge: [DVec3; 2]) {
        let [from, to] = edge.map(|end| self.level(end));
        let crossed = from.min(to).ceil() as usize..(from.max(to).ceil() as usize).min(SECTIONS);
        for section in crossed {
            let place = edge[0].lerp(edge[1], (section as f64 - from) / (to - from));
            for (reach, normal) in self.sections[section].iter_mut().zip(self.normals) {
                *reach = reach.max(place.dot(normal));
            }
        }
    }

    /// How far along the axis a place is, counted in sections from the first.
    fn level(&self, place: DVec3) -> f64 {
        (place.dot(self.axis) - self.ends[0]) / (self.ends[1] - self.ends[0]) * SECTIONS as f64 - 0.5
    }

    /// How deep a ball is inside it, and the way out. `None` if the ball is clear of it.
    pub fn depth(&self, pose: &BodyPose, centre: DVec3, radius: f64) -> Option<(f64, DVec3)> {
        let (place, rotation) = self.at_rest(pose, centre);
        let along = place.dot(self.axis);
        let caps = [(along - self.ends[0], -self.axis), (self.ends[1] - along, self.axis)];
        let level = self.level(place).clamp(0.0, (SECTIONS - 1) as f64);
        let [below, above] = [level.floor(), level.ceil()].map(|section| &self.sections[section as usize]);
        let reach = |side: usize| below[side] + (above[side] - below[side]) * level.fract();
        let sides = (0..SIDES).map(|side| (reach(side) - place.dot(self.normals[side]), self.normals[side]));
        let faces = sides.chain(caps);
        let nearest = faces.clone().map(|face| face.0).reduce(f64::min).filter(|nearest| nearest + radius > 0.0)?;
        let out: DVec3 = faces.map(|(depth, normal)| normal * ((nearest - depth) / SOFTNESS).exp()).sum();
        Some((nearest + radius, rotation * out.normalize_or_zero()))
    }

    /// Where a place would be if the body went back to rest, and how the skin there has rotated.
    fn at_rest(&self, pose: &BodyPose, place: DVec3) -> (DVec3, DQuat) {
        let (mut sum, mut total, mut nearest) = (DVec3::ZERO, 0.0, (0.0, DQuat::IDENTITY));
        for &Carrier { point, rest, centre } in &self.carriers {
            let unposed = rest + pose.turns[point].conjugate() * (place - pose.positions[point]);
            let weight = (unposed.distance_squared(centre) + 1e-6).powi(-4);
            (sum, total) = (sum + unposed * weight, total + weight);
            if weight > nearest.0 {
                nearest = (weight, pose.turns[point]);
            }
        }
        (sum / total, nearest.1)
    }
}
