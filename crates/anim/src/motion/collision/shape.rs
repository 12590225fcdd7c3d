//! A body's skin, cut into the parts that touch the floor and each other.

use std::collections::BTreeMap;

use glam::DVec3;
use rigline_scene::{Pose, Scene};

use super::{Patch, parts::Parts, probe::Probe, volume::Volume};
use crate::{
    anatomy::{Anatomy, Character, Hull, Limb, LimbKind, RestSkin, Role, Segment, Vertex},
    motion::{BodyPose, IkChain},
};

/// Skin that rests lower than this share of the hips' height, and is no foot, is a hem that may sweep the floor.
const HEM: f64 = 0.2;

pub struct BodyShape {
    /// Without a mesh on its feet, it has a slim stand-in, which limbs pass through.
    pub is_skinned: bool,
    /// The height that it stands on at rest.
    pub floor: f64,
    /// The pelvis, the chest and the head.
    pub core: [Patch; 3],
    pub limbs: Vec<LimbShape>,
    /// Each joint of the tail from its base, with the skin from there to the tip.
    pub tail: Vec<(usize, Patch)>,
    /// What limbs stay out of: the trunk as [`Role::Spine`], the head, and the thighs.
    obstacles: Vec<(Role, Volume)>,
}

pub struct LimbShape {
    pub limb: Limb,
    pub chain: IkChain,
    /// The skin about the elbow or knee.
    pub middle: Patch,
    /// The skin from halfway down the forearm or shin.
    pub end: Patch,
    /// The hand or foot alone.
    pub extremity: Patch,
    /// Each with how deep it may be in each obstacle, which is as deep as it was modelled.
    probes: Vec<(Probe, Vec<f64>)>,
}

/// A place on a limb that is inside the body.
#[derive(Debug, Clone, Copy)]
pub struct Overlap {
    pub limb: Limb,
    /// The limb's point that moves the place.
    pub point: usize,
    /// [`Role::Spine`] for the trunk, [`Role::Head`], or a thigh.
    pub inside: Role,
    /// Next to 0 for a limb that only rests on the skin.
    pub depth: f64,
    pub place: DVec3,
    /// The shortest way out, of length 1.
    pub way_out: DVec3,
    /// The place is in the hand or foot.
    pub is_end: bool,
    /// The limb's whole thickness is inside, below the elbow or knee. A chubby body presses its limbs in less deep.
    pub is_buried: bool,
}

impl BodyShape {
    /// For poses of `anatomy`, which was read from the scene's rest pose. `None` if the scene has no character.
    pub fn of(scene: &Scene, anatomy: &Anatomy) -> Option<Self> {
        let joints = Character::of(scene, &anatomy.overrides).ok()?.roles();
        Some(Self::new(scene, anatomy, &scene.rest_pose(), &joints))
    }

    /// `pose` is the one that `anatomy` was read from, and `joints` holds the nodes of each role.
    pub fn new(scene: &Scene, anatomy: &Anatomy, pose: &Pose, joints: &BTreeMap<Role, Vec<usize>>) -> Self {
        let skin = RestSkin::of(scene, anatomy, pose);
        let parts = Parts::new(anatomy, joints, &skin);
        let shape = Self::of_skin(&parts, &skin);
        if skin.vertices.is_empty() || shape.legs().any(|leg| leg.end.is_empty()) {
            return Self { is_skinned: false, floor: 0.0, ..Self::of_skin(&parts, &parts.stand_in_skin()) };
        }
        shape.with_probes(&parts, &skin)
    }

    pub fn legs(&self) -> impl Iterator<Item = &LimbShape> {
        self.limbs.iter().filter(|shape| shape.limb.kind.is_leg())
    }

    /// Whether its soles tell where the floor is.
    pub fn stands_on_skin(&self) -> bool {
        self.is_skinned && self.legs().next().is_some()
    }

    pub fn arms(&self) -> impl Iterator<Item = &LimbShape> {
        self.limbs.iter().filter(|shape| shape.limb.kind == LimbKind::Arm)
    }

    pub fn limb(&self, limb: Limb) -> Option<&LimbShape> {
        self.limbs.iter().find(|shape| shape.limb == limb)
    }

    /// How far the lowest skin of the trunk, head and limbs is above `floor`. Tails, capes and props do not count.
    pub fn height(&self, pose: &BodyPose, floor: f64) -> f64 {
        let patches = self.limbs.iter().flat_map(|limb| [&limb.middle, &limb.end]).chain(&self.core);
        patches.map(|patch| patch.height(pose, floor)).fold(f64::INFINITY, f64::min)
    }

    /// Where a limb is deepest inside the trunk or the head, if it is inside them at all.
    pub fn deepest_overlap(&self, limb: &LimbShape, pose: &BodyPose) -> Option<Overlap> {
        let overlaps = self.overlaps(limb, pose).filter(|overlap| overlap.inside.limb().is_none());
        overlaps.max_by(|a, b| a.depth.total_cmp(&b.depth))
    }

    /// Every place where a limb is inside the trunk, the head or, for an arm, a thigh.
    pub fn overlaps<'a>(&'a self, limb: &'a LimbShape, pose: &'a BodyPose) -> impl Iterator<Item = Overlap> + 'a {
        limb.probes.iter().flat_map(move |(probe, allowances)| {
            let (place, point, is_end) = (probe.place(pose), probe.point, probe.is_end);
            let obstacles = self.obstacles.iter().zip(allowances).filter(|(_, allowed)| allowed.is_finite());
            obstacles.filter_map(move |((inside, volume), allowed)| {
                let (depth, way_out) = volume.depth(pose, place, probe.radius).filter(|found| found.0 > *allowed)?;
                Some(Overlap {
                    limb: limb.limb,
                    point,
                    inside: *inside,
                    depth: depth - allowed,
                    place,
                    way_out,
                    is_end,
                    is_buried: point != limb.chain.top && depth - allowed > probe.burial_depth(),
                })
            })
        })
    }

    fn of_skin(parts: &Parts, skin: &RestSkin) -> Self {
        let anatomy = parts.anatomy;
        let limb = |(limb, chain)| {
            let [middle, end, extremity] = Default::default();
            LimbShape { limb, chain, middle, end, extremity, probes: Vec::new() }
        };
        let mut shape = Self {
            is_skinned: true,
            floor: anatomy.to_body.transform_point3(DVec3::Y * anatomy.floor).y,
            core: Default::default(),
            limbs: parts.chains().into_iter().map(limb).collect(),
            tail: parts.points(Role::Tail).iter().map(|&point| (point, Patch::default())).collect(),
            obstacles: Vec::new(),
        };
        let hips = shape.legs().map(|leg| parts.rest(leg.chain.top).y - shape.floor).reduce(f64::min);
        let hem = hips.map_or(f64::MIN, |hips| shape.floor + HEM * hips);
        let hull = Hull::of_skin(skin, anatomy);
        for vertex in (0..anatomy.points.len()).flat_map(|point| hull.corners(point)) {
            shape.add(parts, vertex, vertex.rest.y < hem);
        }
        shape
    }

    /// Puts a vertex in its patches. One on a limb goes with the nearest of the limb's three joints.
    fn add(&mut self, parts: &Parts, vertex: &Vertex, is_low: bool) {
        let (anatomy, owner) = (parts.anatomy, vertex.owner());
        let distance = |point: usize| parts.rest(point).distance(vertex.rest);
        if let Some(shape) = self.limbs.iter_mut().find(|shape| Some(shape.limb) == parts.limb(owner)) {
            let IkChain { top, hinge, end, .. } = shape.chain;
            let is_extremity = anatomy.tree.is_under(owner, end) || matches!(parts.roles[owner], Role::Finger(..));
            let nearest = [end, top].into_iter().chain(hinge).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            if is_extremity {
                shape.extremity.push(anatomy, vertex);
            }
            if is_extremity || nearest == Some(end) {
                return shape.end.push(anatomy, vertex);
            } else if nearest == hinge && !is_low {
                return shape.middle.push(anatomy, vertex);
            }
        }
        match parts.roles[owner] {
            Role::Other | Role::Ear(_) => {}
            Role::Tail => {
                let carriers = self.tail.iter_mut().filter(|(point, _)| anatomy.tree.is_under(owner, *point));
                carriers.for_each(|(_, patch)| patch.push(anatomy, vertex));
            }
            _ if is_low => {}
            Role::Head | Role::Jaw | Role::Eye(_) => self.core[2].push(anatomy, vertex),
            _ => {
                let [hips, chest] = trunk_ends(parts);
                self.core[usize::from(distance(chest) < distance(hips))].push(anatomy, vertex);
            }
        }
    }

    fn with_probes(mut self, parts: &Parts, skin: &RestSkin) -> Self {
        let (anatomy, [hips, chest]) = (parts.anatomy, trunk_ends(parts));
        let spine = parts.rest(chest) - parts.rest(hips);
        let axis = if spine.z.abs() > spine.y.abs() { DVec3::Z } else { DVec3::Y };
        let backbone = [Role::Hips, Role::Spine, Role::Neck].map(|role| parts.points(role)).concat();
        let trunk = Volume::new(anatomy, skin, axis, |point| parts.is_in_trunk(point), &backbone);
        let is_in_head = |point: usize| matches!(parts.roles[point], Role::Head | Role::Jaw);
        let head = Volume::new(anatomy, skin, axis, is_in_head, parts.points(Role::Head));
        let thigh = |leg: &LimbShape| {
            let roles = [Segment::Upper, Segment::UpperTwist].map(|segment| Role::Limb(leg.limb, segment));
            let IkChain { top, hinge, end, .. } = leg.chain;
            let axis = (parts.rest(top) - parts.rest(hinge.unwrap_or(end))).normalize_or(DVec3::Y);
            let carriers = roles.map(|role| parts.points(role)).concat();
            (roles[0], Volume::new(anatomy, skin, axis, |point| roles.contains(&parts.roles[point]), &carriers))
        };
        let volumes = [(Role::Spine, trunk), (Role::Head, head)].into_iter().chain(self.legs().map(thigh));
        self.obstacles = volumes.filter_map(|(role, volume)| Some((role, volume?))).collect();

        let rest = BodyPose::at_rest(anatomy);
        for shape in &mut self.limbs {
            let allowance = |probe: &Probe, (role, volume): &(Role, Volume)| match role {
                Role::Spine if probe.is_upper => f64::INFINITY,
                Role::Limb(..) if probe.is_upper || shape.limb.kind != LimbKind::Arm => f64::INFINITY,
                _ => volume.depth(&rest, probe.place(&rest), probe.radius).map_or(0.0, |found| found.0),
            };
            let allowed = |probe: Probe| {
                let allowances = self.obstacles.iter().map(|obstacle| allowance(&probe, obstacle)).collect();
                (probe, allowances)
            };
            shape.probes = Probe::along(parts, skin, &shape.chain).into_iter().map(allowed).collect();
        }
        self
    }
}

/// The hips, and the joint where the trunk ends.
fn trunk_ends(parts: &Parts) -> [usize; 2] {
    let hips = parts.points(Role::Hips).first().copied().unwrap_or(0);
    let tops = [parts.points(Role::Neck).first(), parts.points(Role::Head).first(), parts.points(Role::Spine).last()];
    [hips, tops.into_iter().flatten().next().copied().unwrap_or(hips)]
}
