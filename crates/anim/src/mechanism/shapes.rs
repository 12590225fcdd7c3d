//! How a part moves, as guessed from its name and from where its pivot is in its mesh.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};
use rigline_scene::{Scene, Transform};

use super::{Hint, Kind, Part, Source, main_axes, positive};
use crate::anatomy::{Anatomy, RestSkin, bounds, centre};

// Ranges, in degrees.
const LID: f64 = 100.0;
const DOOR: f64 = 90.0;
const LEVER: f64 = 50.0;
const CLAW: f64 = 30.0;
const LINK: f64 = 70.0;
const SWIVEL: f64 = 170.0;
const SUPPLE: f64 = 40.0;
/// The share of its own length by which a part slides.
const STROKE: f64 = 0.8;
/// A mesh bends if more than this share of a joint's vertices have another joint too.
const BLENDED: f64 = 0.2;

pub struct Shapes<'a> {
    anatomy: &'a Anatomy,
    skin: &'a RestSkin,
    /// The axes of each point's node.
    axes: Vec<DMat3>,
}

/// The box around a part.
struct Block {
    /// Each axis with half the length along it, longest first.
    sides: [(DVec3, f64); 3],
    /// From the pivot to the middle.
    offset: DVec3,
}

impl<'a> Shapes<'a> {
    pub fn new(scene: &Scene, anatomy: &'a Anatomy, skin: &'a RestSkin) -> Self {
        let world = scene.world(&scene.rest_pose());
        let axes = |node: usize| DMat3::from_quat(Transform::from_matrix(anatomy.to_body * world[node]).rotation);
        Self { anatomy, skin, axes: anatomy.points.iter().map(|point| axes(point.node)).collect() }
    }

    /// `None` for a joint that is fixed. `known` has the parts above it.
    pub fn part(&self, point: usize, hint: Option<Hint>, known: &[Part]) -> Option<Part> {
        let tree = &self.anatomy.tree;
        let above = known.iter().rfind(|part| tree.is_under(point, part.point));
        let (own, all) = (self.cloud(point, |p| p == point), self.cloud(point, |p| tree.is_under(p, point)));
        // Blades turn with their hub, and the rest of a finger with its root.
        let is_carried =
            above.is_some_and(|above| above.kind == Kind::Axle || above.hint == Some(Hint::Claw) && above.opens());
        if all.is_empty() || is_carried || hint == Some(Hint::Base) {
            return None;
        }
        let part = |kind, axis, range: [f64; 2]| Some(Part::new(point, kind, axis, range, Source::Shape));
        let hinge = |axis, from: f64, to: f64| part(Kind::Hinge, axis, [from.to_radians(), to.to_radians()]);
        let (block, whole) = (self.block(point, if own.is_empty() { &all } else { &own }), self.block(point, &all));
        let (has_mesh, is_last) = (!self.skin.vertices.is_empty(), own.len() == all.len());
        let round = whole.spindle().or_else(|| spindle(&all)).filter(|_| has_mesh);
        match hint {
            Some(Hint::Axle) => {
                let axis = round.or(has_mesh.then(|| whole.sides[2].0));
                part(Kind::Axle, axis.unwrap_or(if self.rest(point).y < 0.3 { DVec3::X } else { DVec3::Z }), [0.0, TAU])
            }
            Some(Hint::Swivel) => hinge(DVec3::Y, -SWIVEL, SWIVEL),
            Some(Hint::Slider) => self.slider(point, &block),
            Some(Hint::Door) if has_mesh && block.is_centred() => self.slider(point, &block),
            Some(Hint::Door) => hinge(self.panel_axis(point, &block), 0.0, DOOR),
            Some(Hint::Lid) if is_last || block.is_panel() => hinge(self.panel_axis(point, &block), 0.0, LID),
            Some(Hint::Lever) => hinge(block.throw_axis(), 0.0, LEVER),
            Some(Hint::Claw) if self.is_one_of_several(point) => hinge(self.claw_axis(point, &whole), 0.0, CLAW),
            _ if hint == Some(Hint::Supple) || !has_mesh || self.is_soft(point) => {
                part(Kind::Ball, DVec3::X, [0.0, SUPPLE.to_radians()])
            }
            _ if above.is_none() && !is_last && (own.is_empty() || self.stands(point, &own)) => None,
            _ if above.is_none() && !is_last && block.is_turntable() => hinge(DVec3::Y, -SWIVEL, SWIVEL),
            _ if is_last && above.is_none_or(Part::is_swivel) => match round {
                Some(axis) if block.along(axis) < 0.6 * block.sides[0].1 => part(Kind::Axle, axis, [0.0, TAU]),
                _ if block.is_centred() => None,
                _ if above.is_none() && block.is_panel() => hinge(self.panel_axis(point, &block), 0.0, LID),
                _ => hinge(self.link_axis(point, &block, above), -LINK / 2.0, LINK / 2.0),
            },
            _ => hinge(self.link_axis(point, &block, above), -LINK, LINK),
        }
    }

    fn rest(&self, point: usize) -> DVec3 {
        self.anatomy.points[point].rest
    }

    /// The vertices of some joints, as seen from `pivot`. With no mesh, the ends of their bones stand in.
    fn cloud(&self, pivot: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<DVec3> {
        let wanted: Vec<bool> = (0..self.anatomy.points.len()).map(is_wanted).collect();
        let vertices = self.skin.vertices.iter().map(|vertex| (vertex.rest, vertex.owner()));
        let ends = self.anatomy.tree.edges().map(|(point, parent)| (self.rest(point), parent));
        let places = vertices.chain(ends.filter(|_| self.skin.vertices.is_empty()));
        places.filter(|(_, owner)| wanted[*owner]).map(|(place, _)| place - self.rest(pivot)).collect()
    }

    /// Along the body's axes, or the node's if it fits those more tightly.
    fn block(&self, point: usize, cloud: &[DVec3]) -> Block {
        let [square, own] = [DMat3::IDENTITY, self.axes[point]].map(|axes| Block::around(cloud, axes));
        if !self.skin.vertices.is_empty() && own.volume() < 0.8 * square.volume() { own } else { square }
    }

    fn is_soft(&self, point: usize) -> bool {
        let owned = self.skin.vertices.iter().filter(|vertex| vertex.owner() == point);
        owned.clone().filter(|vertex| vertex.weights[0].1 < 0.95).count() as f64 > BLENDED * owned.count() as f64
    }

    /// Whether its mesh is what the object stands on.
    fn stands(&self, point: usize, cloud: &[DVec3]) -> bool {
        let floor = bounds(self.skin.vertices.iter().map(|vertex| vertex.rest)).0.y;
        self.rest(point).y + bounds(cloud.iter().copied()).0.y < floor + 0.01
    }

    fn is_one_of_several(&self, point: usize) -> bool {
        self.anatomy.tree.parent(point).is_some_and(|parent| self.anatomy.tree.children(parent).len() > 1)
    }

    /// A finger opens away from its fellows.
    fn claw_axis(&self, point: usize, block: &Block) -> DVec3 {
        let fellows = self.anatomy.tree.children(self.anatomy.tree.parent(point).unwrap_or(0));
        let outward = self.rest(point) - centre(&fellows.iter().map(|&p| self.rest(p)).collect::<Vec<_>>());
        block.offset.cross(outward).try_normalize().unwrap_or(DVec3::X)
    }

    /// Along the edge that the pivot is on. A panel that lies opens upward, and one that stands opens outward.
    fn panel_axis(&self, point: usize, block: &Block) -> DVec3 {
        let [(long, _), (short, _), (thin, _)] = block.sides;
        let axis = match [long, short].map(|side| block.off_centre(side)) {
            _ if self.skin.vertices.is_empty() && block.offset.x.abs() > block.offset.z.abs() => DVec3::Y,
            _ if self.skin.vertices.is_empty() => DVec3::X,
            // In a corner, as a door's is.
            [a, b] if a.min(b) > 0.5 && short.y.abs() > 0.9 => short,
            [a, b] if a > 0.5 && b < 0.5 => short,
            _ => long,
        };
        let swing = axis.cross(block.offset).normalize_or_zero();
        let outward = (self.rest(point) + block.offset - self.rest(0)).project_onto_normalized(thin);
        axis * swing.dot(DVec3::new(0.001, 1.0, 0.05) + outward).signum()
    }

    /// A drawer is pulled out, a door goes aside and a button goes in.
    fn slider(&self, point: usize, block: &Block) -> Option<Part> {
        let [(long, _), (short, _), (thin, _)] = block.sides;
        let away = self.rest(point) + block.offset - self.rest(0);

        let (axis, way) = match () {
            () if block.is_disc() => (thin, -away),
            () if !block.is_panel() => (long, away),
            () if thin.y.abs() > 0.9 || block.sides[2].1 > 0.25 * block.sides[1].1 => (DVec3::Z, DVec3::Z),
            () => (if long.y.abs() < 0.5 { long } else { short }, away),
        };
        let axis = if way.dot(axis) < -1e-3 { -axis } else { axis };
        let stroke = (2.0 * STROKE * block.along(axis)).max(0.02);
        Some(Part::new(point, Kind::Slider, axis, [0.0, stroke], Source::Shape))
    }

    /// Across the plane in which its chain is bent, or else level.
    fn link_axis(&self, point: usize, block: &Block, above: Option<&Part>) -> DVec3 {
        let tree = &self.anatomy.tree;
        let next = |point: usize| Some(tree.children(point)).filter(|next| next.len() == 1).map(|next| next[0]);
        let bone = |point: usize| (self.rest(next(point)?) - self.rest(point)).try_normalize();
        let own = bone(point).unwrap_or(block.offset.normalize_or_zero());
        let parallel = above.filter(|above| above.kind == Kind::Hinge && !above.is_swivel()).map(|above| above.axis);
        let mut normals = next(point).and_then(bone).into_iter().chain([DVec3::Y]).map(|other| own.cross(other));
        let normal = || normals.find(|normal| normal.length() > 0.2).map(|normal| positive(normal.normalize()));
        let axis = parallel.filter(|axis| axis.dot(own).abs() < 0.3).or_else(normal).unwrap_or(DVec3::X);
        squared(axis, [DMat3::IDENTITY, self.axes[point]])
    }
}

impl Block {
    fn around(cloud: &[DVec3], axes: DMat3) -> Self {
        let (low, high) = bounds(cloud.iter().map(|&place| axes.transpose() * place));
        let mut sides = [0, 1, 2].map(|n| (positive(axes.col(n)), ((high[n] - low[n]) / 2.0).max(1e-4)));
        sides.sort_by(|a, b| b.1.total_cmp(&a.1));
        Self { sides, offset: axes * low.midpoint(high) }
    }

    fn volume(&self) -> f64 {
        self.sides.iter().map(|(_, half)| half).product()
    }

    /// Half its length in a direction.
    fn along(&self, direction: DVec3) -> f64 {
        self.sides.iter().map(|(side, half)| side.dot(direction).abs() * half).sum()
    }

    /// 0 for a pivot in the middle along a direction, and 1 for one at the edge.
    fn off_centre(&self, direction: DVec3) -> f64 {
        self.offset.dot(direction).abs() / self.along(direction)
    }

    /// Its pivot is on no edge but the bottom one.
    fn is_centred(&self) -> bool {
        let is_upright = |side: DVec3| side.y.abs() > 0.9 && self.is_panel();
        self.sides[..2].iter().all(|&(side, _)| self.off_centre(side) < 0.4 || is_upright(side))
    }

    fn is_disc(&self) -> bool {
        self.sides[0].1 < 1.1 * self.sides[1].1 && self.sides[2].1 < 0.7 * self.sides[1].1
    }

    /// The axis of a disc that has its pivot in the middle.
    fn spindle(&self) -> Option<DVec3> {
        let is_balanced = self.sides[..2].iter().all(|&(side, _)| self.off_centre(side) < 0.05);
        (self.is_disc() && is_balanced).then_some(self.sides[2].0)
    }

    fn is_panel(&self) -> bool {
        self.sides[1].1 > 0.3 * self.sides[0].1
    }

    /// It is squat, and sits over its pivot.
    fn is_turntable(&self) -> bool {
        [DVec3::X, DVec3::Z]
            .iter()
            .all(|&side| self.off_centre(side) < 0.5 && self.along(side) > 0.4 * self.along(DVec3::Y))
    }

    /// An upright lever is thrown forward, one that leans is thrown over, and one that lies level is pushed down.
    fn throw_axis(&self) -> DVec3 {
        let arm = self.offset.normalize_or_zero();
        let level = DVec3::Y.cross(arm);
        if level.length() < 0.2 { DVec3::X } else { level.normalize() * if arm.y > 0.5 { -1.0 } else { 1.0 } }
    }
}

/// The line through the pivot about which vertices are evenly spread, as those of three blades are.
fn spindle(cloud: &[DVec3]) -> Option<DVec3> {
    let middle = centre(cloud);
    let [(long, a), (_, b), (thin, c)] = main_axes(cloud.iter().map(|&place| place - middle));
    let axis = if b > 0.8 * a { Some(thin) } else { (c > 0.8 * b).then_some(long) }?;
    let is_balanced = middle.reject_from_normalized(axis).length() < 0.15 * b.sqrt();
    is_balanced.then(|| squared(axis, [DMat3::IDENTITY]))
}

/// A direction, or the axis of one of `frames` that it all but lies along.
fn squared(direction: DVec3, frames: impl IntoIterator<Item = DMat3>) -> DVec3 {
    let mut axes = frames.into_iter().flat_map(|frame| [0, 1, 2].map(|n| frame.col(n)));
    axes.find(|axis| axis.dot(direction).abs() > 0.998).map_or(direction, positive)
}
