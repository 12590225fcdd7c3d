//! Ties a rig to its proxy skeleton, so that poses go from either to the other.

use glam::{DQuat, DVec3, Quat, Vec3};
use rigline_anim::{
    anatomy::{Anatomy, Character, Role, Side},
    motion::{BodyPose, swing},
};
use rigline_scene::Scene;

use super::{
    BONES, Bone, Kind, Limb, Pose, Proxy, bones_of,
    chains::{self, Chain, Marker},
};

/// In body sizes. A bone that is shorter than this takes its direction more from its joint's rotation than its ends.
const SHORT: f64 = 0.01;
/// Which way a person's left arm hangs in the reference pose.
const HANGING: Vec3 = Vec3::new(0.28, -0.96, 0.0);

pub struct Binding<'a> {
    pub anatomy: &'a Anatomy,
    pub proxy: Proxy,
    /// One for each of the proxy's bones.
    ties: Vec<Tie>,
    /// For each of the anatomy's points, the bones whose rotations it blends. With none, it follows its parent.
    drivers: Vec<Vec<(usize, f32)>>,
    /// The proxy's size, in body sizes.
    pub size: f64,
}

struct Tie {
    end: Marker,
    /// The anatomy's point whose joint rotates the bone.
    joint: usize,
    /// From the rest pose to the reference pose.
    to_reference: Quat,
}

impl<'a> Binding<'a> {
    pub fn new(scene: &Scene, anatomy: &'a Anatomy) -> Self {
        let root = Bone { parent: 0, direction: Vec3::Y, length: 0.0 };
        let proxy =
            Proxy { root: anatomy.points[0].rest.as_vec3(), bones: vec![root], limbs: Vec::new(), is_person: false };
        let tie = Tie { end: Marker { point: 0, offset: DVec3::ZERO }, joint: 0, to_reference: Quat::IDENTITY };
        let mut binding =
            Self { anatomy, proxy, ties: vec![tie], drivers: vec![Vec::new(); anatomy.points.len()], size: 1.0 };
        binding.drivers[0].push((0, 1.0));
        let chains = chains::find(anatomy, &roles(scene, anatomy));
        for (limb, chain) in chains.iter().enumerate() {
            binding.add_limb(chain, binding.host(&chains[..limb], chain));
        }
        binding.rank_limbs();
        binding.hang_arms();
        binding.size = binding.proxy.normalise().into();
        binding
    }

    /// The proxy's pose for one of the rig's.
    pub fn observe(&self, pose: &BodyPose) -> Pose {
        let end = |Tie { end, .. }: &Tie| pose.positions[end.point] + pose.turns[end.point] * end.offset;
        let rotation = |(tie, bone): (&Tie, &Bone)| {
            let rolled = pose.turns[tie.joint] * tie.to_reference.inverse().as_dquat();
            let direction = rolled * bone.direction.as_dvec3();
            (swing(direction, end(tie) - end(&self.ties[bone.parent]) + direction * SHORT) * rolled).as_quat()
        };
        let mut rotations: Vec<Quat> = self.ties.iter().zip(&self.proxy.bones).map(rotation).collect();
        rotations[0] = pose.turns[0].as_quat();
        Pose { root: (pose.positions[0] / self.size).as_vec3(), rotations }
    }

    /// The rig's pose for one of the proxy's. Its bones keep their lengths.
    pub fn fit(&self, pose: &Pose) -> BodyPose {
        let rotation = |bone: usize| pose.rotations[bone] * self.ties[bone].to_reference;
        let mut turns: Vec<DQuat> = Vec::with_capacity(self.drivers.len());
        for (point, drivers) in self.drivers.iter().enumerate() {
            let add = |sum: Quat, &(bone, share): &(usize, f32)| {
                sum + rotation(bone) * share.copysign(sum.dot(rotation(bone)))
            };
            let blend = drivers.first().map(|&(bone, share)| drivers[1..].iter().fold(rotation(bone) * share, add));
            let inherited = || self.anatomy.tree.parent(point).map_or(DQuat::IDENTITY, |parent| turns[parent]);
            turns.push(blend.map_or_else(inherited, |blend| blend.as_dquat().normalize()));
        }
        BodyPose::of_turns(self.anatomy, pose.root.as_dvec3() * self.size, turns)
    }

    /// The anatomy's points whose joints bend a limb.
    pub fn joints_of(&self, limb: usize) -> impl Iterator<Item = usize> {
        bones_of(limb).skip(usize::from(limb > 0)).map(|bone| self.ties[bone].joint)
    }

    /// The proxy's point that a chain hangs from.
    fn host(&self, earlier: &[Chain], chain: &Chain) -> usize {
        let fork = chain.markers[0].point;
        let place = |(limb, host): (usize, &Chain)| {
            Some((limb, host.arcs[host.markers.iter().position(|marker| marker.point == fork)?]))
        };
        let Some((limb, arc)) = earlier.iter().enumerate().find_map(place) else { return 0 };
        let (host, first) = (&earlier[limb], bones_of(limb).start);
        let has_neck = limb == 0 && host.supple == 2;
        match chain.kind {
            Kind::Arm | Kind::Wing if has_neck => first + 1,
            _ if limb > 0 && host.supple == 0 && arc < host.stops[0] => self.proxy.bones[first].parent,
            _ => {
                let places = (first..).zip(host.stops).chain([(self.proxy.bones[first].parent, 0.0)]);
                places.min_by(|a, b| (a.1 - arc).abs().total_cmp(&(b.1 - arc).abs())).map_or(0, |(point, _)| point)
            }
        }
    }

    fn add_limb(&mut self, chain: &Chain, host: usize) {
        let (anatomy, first) = (self.anatomy, self.proxy.bones.len());
        for (index, stop) in chain.stops.into_iter().enumerate() {
            let (end, parent) = (chain.marker_at(anatomy, stop), if index == 0 { host } else { first + index - 1 });
            let mut joints = chain.markers[..=chain.bone_before(stop)].iter().map(|marker| marker.point);
            let joint = joints.rfind(|&point| !anatomy.points[point].is_twist).unwrap_or(0);
            let bone = (end.rest(anatomy) - self.ties[parent].end.rest(anatomy)).as_vec3();
            let direction = if bone.length() > 1e-4 { bone.normalize() } else { Vec3::Y };
            self.proxy.bones.push(Bone { parent, direction, length: bone.length() });
            self.ties.push(Tie { end, joint, to_reference: Quat::IDENTITY });
        }
        let mut joints = 0;
        for (marker, &[from, to]) in chain.markers.iter().zip(chain.arcs.array_windows()) {
            if self.drivers[marker.point].is_empty() {
                let arcs = [0.1, 0.3, 0.5, 0.7, 0.9].map(|share| from + share * (to - from));
                self.drivers[marker.point] = arcs.into_iter().flat_map(|arc| shares(chain, arc, host, first)).collect();
                joints += usize::from(to > chain.stops[0] + 1e-6 && !anatomy.points[marker.point].is_twist);
            }
        }
        let end = self.ties[first + BONES - 1].end.rest(anatomy);
        let is_paired = !matches!(chain.kind, Kind::Trunk | Kind::Tail);
        let side = if is_paired { Side::of(end).sign() as i8 } else { 0 };
        self.proxy.limbs.push(Limb { kind: chain.kind, side, rank: 0, joints });
    }

    fn rank_limbs(&mut self) {
        let (points, limbs) = (self.proxy.points(&self.proxy.reference()), self.proxy.limbs.clone());
        let place = |limb: usize| (points[bones_of(limb).end - 1].z, limb);
        for (index, limb) in self.proxy.limbs.iter_mut().enumerate() {
            let fellows =
                (0..limbs.len()).filter(|&other| (limbs[other].kind, limbs[other].side) == (limb.kind, limb.side));
            limb.rank = fellows.filter(|&other| place(other) < place(index)).count();
        }
    }

    /// So that a T-pose and an A-pose give the same motion.
    fn hang_arms(&mut self) {
        let proxy = &self.proxy;
        let has_pair =
            |kind| proxy.limbs_of(kind).count() == 2 && proxy.limb(kind, 1).and(proxy.limb(kind, -1)).is_some();
        let rise = (proxy.points(&proxy.reference())[BONES - 1] - proxy.root).normalize_or_zero().y;
        self.proxy.is_person = has_pair(Kind::Leg) && has_pair(Kind::Arm) && rise > 0.8;
        let arms: Vec<usize> = self.proxy.limbs_of(Kind::Arm).filter(|_| self.proxy.is_person).collect();
        for arm in arms {
            let (hanging, mut above) =
                (HANGING.with_x(HANGING.x * f32::from(self.proxy.limbs[arm].side)), Quat::IDENTITY);
            for bone in bones_of(arm).skip(1) {
                above = Quat::from_rotation_arc(above * self.proxy.bones[bone].direction, hanging) * above;
                (self.ties[bone].to_reference, self.proxy.bones[bone].direction) = (above, hanging);
            }
        }
    }
}

/// The bones whose rotations hold at a place along a chain. Where it is supple, each gives way to the next.
fn shares(chain: &Chain, arc: f64, host: usize, first: usize) -> Vec<(usize, f32)> {
    let bone = chain.stops.partition_point(|&stop| stop <= arc).min(BONES - 1);
    let centre = |bone: usize| chain.stops[bone].midpoint(bone.checked_sub(1).map_or(0.0, |above| chain.stops[above]));
    let next = bone + usize::from(arc > centre(bone));
    if next >= chain.supple {
        return vec![(first + bone, 1.0)];
    }
    let (above, start) = next.checked_sub(1).map_or((host, 0.0), |above| (first + above, centre(above)));
    let share = ((arc - start) / (centre(next) - start).max(1e-9)) as f32;
    vec![(above, 1.0 - share), (first + next, share)]
}

/// For each of the anatomy's points.
fn roles(scene: &Scene, anatomy: &Anatomy) -> Vec<Role> {
    let mut of_nodes = vec![Role::Other; scene.nodes.len()];
    let character = Character::at_rest(scene, anatomy.clone());
    character.joints.iter().for_each(|joint| of_nodes[joint.node] = joint.role);
    anatomy.points.iter().map(|point| if point.tip.is_some() { Role::End } else { of_nodes[point.node] }).collect()
}
