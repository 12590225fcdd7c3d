//! Which part of the body each point's vertices belong to.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::{
    anatomy::{Anatomy, Limb, LimbKind, RestSkin, Role, Segment, Vertex},
    motion::IkChain,
};

/// A joint with no role is a prop, a cape or the like if its vertices reach farther than this from a joint with one.
const LOOSE: f64 = 0.22;

pub struct Parts<'a> {
    pub anatomy: &'a Anatomy,
    /// The points of each role, parents first.
    points: BTreeMap<Role, Vec<usize>>,
    /// For each point, its own role or else that of the part that it hangs from. What hangs loose is [`Role::Other`].
    pub roles: Vec<Role>,
}

impl<'a> Parts<'a> {
    /// `joints` holds the nodes of each role.
    pub fn new(anatomy: &'a Anatomy, joints: &BTreeMap<Role, Vec<usize>>, skin: &RestSkin) -> Self {
        let to_points = |nodes: &[usize]| nodes.iter().filter_map(|&node| anatomy.point_of(node)).collect();
        let of_body = joints.iter().filter(|(role, _)| role.is_part() && **role != Role::Root);
        let points: BTreeMap<Role, Vec<usize>> = of_body.map(|(&role, nodes)| (role, to_points(nodes))).collect();
        let mut inherited: Vec<Option<(usize, Role)>> = vec![None; anatomy.points.len()];
        for (&role, points) in &points {
            points.iter().for_each(|&point| inherited[point] = Some((point, role)));
        }
        for (point, parent) in anatomy.tree.edges() {
            inherited[point] = inherited[point].or(inherited[parent]);
        }
        let mut roles: Vec<Role> = inherited.iter().map(|found| found.map_or(Role::Other, |found| found.1)).collect();
        for vertex in &skin.vertices {
            let Some((holder, role)) = inherited[vertex.owner()].filter(|found| found.0 != vertex.owner()) else {
                continue;
            };
            let is_in_leg = role.limb().is_some_and(|limb| limb.kind.is_leg());
            if !is_in_leg && vertex.rest.distance(anatomy.points[holder].rest) > LOOSE {
                roles[vertex.owner()] = Role::Other;
            }
        }
        Self { anatomy, points, roles }
    }

    pub fn points(&self, role: Role) -> &[usize] {
        self.points.get(&role).map_or(&[], Vec::as_slice)
    }

    pub fn rest(&self, point: usize) -> DVec3 {
        self.anatomy.points[point].rest
    }

    /// The child that is farthest from a point, which is where its bone ends.
    pub fn bone_end(&self, point: usize) -> Option<usize> {
        let length = |child: &usize| self.rest(*child).distance(self.rest(point));
        let children = self.anatomy.tree.children(point).iter().copied();
        let children = children.filter(|child| length(child) > 1e-6 && self.roles[*child] != Role::Other);
        children.max_by(|a, b| length(a).total_cmp(&length(b)))
    }

    /// The limb that a point is in, below its girdle.
    pub fn limb(&self, point: usize) -> Option<Limb> {
        match self.roles[point] {
            Role::Limb(limb, segment) if segment != Segment::Girdle => Some(limb),
            Role::Finger(side, ..) => Some(Limb { kind: LimbKind::Arm, side }),
            _ => None,
        }
    }

    pub fn is_in_trunk(&self, point: usize) -> bool {
        use Role::*;
        matches!(self.roles[point], Hips | Pelvis(_) | Spine | Neck | Limb(_, Segment::Girdle))
    }

    pub fn chains(&self) -> Vec<(Limb, IkChain)> {
        let mut limbs: Vec<Limb> = self.points.keys().filter_map(|role| role.limb()).collect();
        limbs.dedup();
        limbs.into_iter().filter_map(|limb| Some((limb, self.chain(limb)?))).collect()
    }

    fn chain(&self, limb: Limb) -> Option<IkChain> {
        let points = |segment| self.points(Role::Limb(limb, segment)).iter().copied();
        let bones: Vec<usize> = Segment::LONG.into_iter().flat_map(points).collect();
        let (top, last) = (*bones.first()?, *bones.last()?);
        let end = points(Segment::Extremity).next().or_else(|| self.bone_end(last))?;
        let is_below = |point, above| point != above && self.anatomy.tree.is_under(point, above);
        let hinge = bones.get(1).copied().filter(|&hinge| is_below(hinge, top) && is_below(end, hinge));
        let straight_side = if limb.kind.is_leg() { DVec3::Z } else { DVec3::NEG_Z };
        let has_extremity = points(Segment::Extremity).next().is_some();
        is_below(end, top).then_some(IkChain { top, hinge, end, has_extremity, hinge_side: None, straight_side })
    }

    /// For a bare skeleton: a ball round each joint, as thick as a slim person is there, and soles on the floor.
    pub fn stand_in_skin(&self) -> RestSkin {
        let chains = self.chains();
        let feet: Vec<usize> = chains.iter().filter(|(limb, _)| limb.kind.is_leg()).map(|leg| leg.1.end).collect();
        let mut vertices = Vec::new();
        for (index, point) in self.anatomy.points.iter().enumerate() {
            let radius = match self.roles[index] {
                _ if feet.iter().any(|&foot| self.anatomy.tree.is_under(index, foot)) => {
                    vertices.push(Vertex::rigid(point.rest.with_y(0.0), index));
                    continue;
                }
                Role::Finger(..) => 0.005,
                Role::Limb(_, Segment::Extremity) | Role::Tail => 0.012,
                _ if self.anatomy.tree.is_leaf(index) => 0.012,
                Role::Limb(..) => 0.025,
                _ => 0.05,
            };
            let cube = (0..27).map(|n| DVec3::from_array([n % 3, n / 3 % 3, n / 9].map(f64::from)) - 1.0);
            let ball = cube.filter_map(DVec3::try_normalize).map(|direction| point.rest + direction * radius);
            vertices.extend(ball.map(|rest| Vertex::rigid(rest.with_y(rest.y.max(0.0)), index)));
        }
        RestSkin { vertices, edges: Vec::new() }
    }
}
