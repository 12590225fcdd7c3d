//! Articulated objects: a base, and parts that keep to their hinges, axles and sliders. All is in body space.
//!
//! | module | holds |
//! |---|---|
//! | `nature`, `names` | whether a rig is an object, and what its joints are called |
//! | `stated`, `clips`, `shapes` | the three sources of a [`Part`], most trusted first |
//! | `follow` | a mechanism's nearest to a free motion, or to a goal |
//! | `course` | the one main movement in a free motion |

mod clips;
mod course;
mod follow;
mod names;
mod nature;
mod shapes;
mod stated;

pub use course::{Course, Progress, spin};
use glam::{DMat3, DQuat, DVec3};
use nalgebra::{Matrix3, SymmetricEigen};
pub use names::{Hint, is_object_noun};
pub use nature::Nature;
use rigline_scene::Scene;
use serde::{Deserialize, Serialize};
pub use stated::{Articulation, PartFinding, describe};

use crate::{
    anatomy::{Anatomy, Hull, RestSkin},
    motion::BodyPose,
};

/// A part that rests within this share of its range from one end has a closed and an open position.
const AT_END: f64 = 0.15;

pub struct Mechanism {
    /// The rig's own, but that it keys the translation of what slides.
    pub anatomy: Anatomy,
    /// Those that move, parents first. The other joints are fixed.
    pub parts: Vec<Part>,
    hull: Hull,
}

#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub point: usize,
    pub kind: Kind,
    /// Of length 1, at rest.
    pub axis: DVec3,
    /// From closed to open, in radians or body sizes from rest. A ball bends as far as the second in any direction.
    pub range: [f64; 2],
    pub hint: Option<Hint>,
    pub source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Fixed,
    Hinge,
    /// A hinge with no stops.
    Axle,
    Slider,
    Ball,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Stated,
    Clips,
    Shape,
}

/// For each of a mechanism's parts, how far it has rotated or slid from rest, as a vector along its axis.
pub type Setting = Vec<DVec3>;

/// Where a mechanism's base is: rotated about its root, and then moved.
#[derive(Debug, Clone, Copy, Default)]
pub struct Placement {
    pub rotation: DQuat,
    pub offset: DVec3,
}

impl Mechanism {
    pub fn of(scene: &Scene, anatomy: &Anatomy) -> Self {
        let skin = RestSkin::of(scene, anatomy, &scene.rest_pose());
        let (shapes, played) = (shapes::Shapes::new(scene, anatomy, &skin), clips::Played::new(scene, anatomy));
        let joints: Vec<usize> = (0..anatomy.points.len()).filter(|&p| anatomy.points[p].tip.is_none()).collect();
        let hint = |point: usize| Hint::of(&scene.nodes[anatomy.points[point].node].name);
        // The root is the base, unless the base is a joint above it that moves no skin.
        let is_mounted = scene.ancestors(anatomy.points[0].node).any(|node| scene.nodes[node].is_joint);
        let may_move = joints.len() == 1 || is_mounted && hint(0).is_some_and(Hint::is_mechanical);
        let is_base = |point: usize| point == 0 && !may_move;
        let shown: Vec<Part> = joints.iter().filter(|&&p| !is_base(p)).filter_map(|&p| played.part(p)).collect();

        let mut parts: Vec<Part> = Vec::new();
        for &point in &joints {
            let stated = anatomy.overrides.parts.get(&anatomy.points[point].node).map(|it| it.part(anatomy, point));
            // Clips that work an object show what stays still in it too.
            let is_frame = shown.iter().any(|part| anatomy.tree.is_under(part.point, point));
            let is_named = hint(point).is_some_and(Hint::is_mechanical);
            let may_guess = !is_base(point) && (shown.is_empty() || is_named && !is_frame);
            let guessed = || shapes.part(point, hint(point), &parts).filter(|_| may_guess);
            let part = stated.or(shown.iter().find(|part| part.point == point).copied()).or_else(guessed);
            parts.extend(part.filter(|part| part.kind != Kind::Fixed).map(|part| Part { hint: hint(point), ..part }));
        }
        let (hull, mut anatomy) = (Hull::of_skin(&skin, anatomy), anatomy.clone());
        for part in parts.iter().filter(|part| part.kind == Kind::Slider) {
            anatomy.points[part.point].is_detached = true;
        }
        Self { anatomy, parts, hull }
    }

    pub fn at_rest(&self) -> Setting {
        vec![DVec3::ZERO; self.parts.len()]
    }

    pub fn pose(&self, base: Placement, setting: &[DVec3]) -> BodyPose {
        let Anatomy { points, tree, .. } = &self.anatomy;
        let (mut pose, mut moved) = (BodyPose::at_rest(&self.anatomy), self.parts.iter().zip(setting).peekable());
        for (index, point) in points.iter().enumerate() {
            let (mut turn, mut position) = match tree.parent(index) {
                Some(parent) => {
                    let turn = pose.turns[parent];
                    (turn, pose.positions[parent] + turn * (point.rest - points[parent].rest))
                }
                None => (base.rotation, point.rest + base.offset),
            };
            match moved.next_if(|(part, _)| part.point == index) {
                Some((part, &slide)) if part.kind == Kind::Slider => position += turn * slide,
                Some((_, &bend)) => turn *= DQuat::from_scaled_axis(bend),
                None => {}
            }
            (pose.turns[index], pose.positions[index]) = (turn, position);
        }
        pose
    }

    /// How far under the floor a pose reaches. It is negative for one that is clear of it.
    pub fn depth(&self, pose: &BodyPose) -> f64 {
        (0..pose.turns.len()).map(|point| self.depth_of(point, pose)).fold(f64::MIN, f64::max)
    }

    fn depth_of(&self, point: usize, pose: &BodyPose) -> f64 {
        match self.anatomy.points.iter().any(|point| point.deforms) {
            true => self.hull.depth(point, pose.positions[point], pose.turns[point]).unwrap_or(f64::MIN),
            false => -pose.positions[point].y,
        }
    }
}

impl Part {
    fn new(point: usize, kind: Kind, axis: DVec3, range: [f64; 2], source: Source) -> Self {
        Self { point, kind, axis, range, hint: None, source }
    }

    /// It goes between a closed and an open position, as a lid, a drawer or a lever does.
    pub fn opens(&self) -> bool {
        let [closed, open] = self.range;
        let rests_at_end = closed.abs().min(open.abs()) < AT_END * (open - closed).abs();
        matches!(self.kind, Kind::Hinge | Kind::Slider) && (rests_at_end || self.hint == Some(Hint::Lever))
    }

    /// It pans about the vertical, as a turret does.
    pub fn is_swivel(&self) -> bool {
        matches!(self.kind, Kind::Hinge | Kind::Axle) && self.axis.y.abs() > 0.9 && !self.opens()
    }

    /// The nearest that it comes to a rotation or a slide.
    pub fn limit(&self, value: DVec3) -> DVec3 {
        let [closed, open] = self.range;
        match self.kind {
            Kind::Fixed => DVec3::ZERO,
            Kind::Axle => self.axis * value.dot(self.axis),
            Kind::Ball => value.clamp_length_max(open.abs()),
            Kind::Hinge | Kind::Slider => self.axis * value.dot(self.axis).clamp(closed.min(open), closed.max(open)),
        }
    }
}

/// The main axes of some vectors about zero, each with their mean square along it, greatest first.
fn main_axes(vectors: impl ExactSizeIterator<Item = DVec3>) -> [(DVec3, f64); 3] {
    let count = vectors.len().max(1) as f64;
    let moments = vectors.fold(DMat3::ZERO, |sum, v| sum + DMat3::from_cols(v * v.x, v * v.y, v * v.z)) / count;
    let moments = if moments.is_finite() { moments } else { DMat3::ZERO };
    let eigen = SymmetricEigen::new(Matrix3::from_column_slice(&moments.to_cols_array()));
    let axis = |n: usize| DVec3::from_array([0, 1, 2].map(|row| eigen.eigenvectors[(row, n)]));
    let mut axes = [0, 1, 2].map(|n| (positive(axis(n)), eigen.eigenvalues[n].max(0.0)));
    axes.sort_by(|a, b| b.1.total_cmp(&a.1));
    axes
}

/// Of a direction and its opposite, the one whose largest component is positive.
fn positive(axis: DVec3) -> DVec3 {
    if axis.max_element() >= -axis.min_element() { axis } else { -axis }
}
