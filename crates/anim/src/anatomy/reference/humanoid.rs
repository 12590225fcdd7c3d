//! Puts a humanoid in a T-pose, by what is true of every such body: the trunk and legs stand straight, knees bend back
//! and elbows forward, and a planted foot is flat. The clips show where those directions lie in each joint's axes.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};

use super::{
    mirror::Mirror,
    posing::{Posing, nearest_axis},
    rebuild::Motion,
};
use crate::{
    anatomy::{Character, Finger, Limb, LimbKind, Role, Segment, Side, mean},
    motion::quantile,
};

/// How far a neck leans forward, and how far a foot slopes from the ankle to the toes, where nothing shows it.
const NECK_LEAN: f64 = 0.2;
const FOOT_SLOPE: f64 = 0.45;

/// One of a joint's axes that is within this angle of a direction of the body is taken to be that direction.
const NEAR_AXIS: f64 = 0.6;

const SIDES: [Side; 2] = [Side::Left, Side::Right];

/// The world matrices of one frame.
type Sample = Vec<DAffine3>;

pub struct Humanoid {
    roles: BTreeMap<Role, Vec<usize>>,
    hips: usize,
    head: usize,
    /// Left then right, each the upper bone, the lower bone and the hand or foot.
    arms: [[usize; 3]; 2],
    legs: [[usize; 3]; 2],
}

impl Humanoid {
    /// By the roles that the character has in its reference pose. Dinosaurs have arms and legs too, but stoop.
    pub fn of(character: &Character) -> Option<Self> {
        let body = Self::with(character.roles())?;
        (!body.roles.contains_key(&Role::Tail) || body.trunk(&character.world).y > 0.8).then_some(body)
    }

    /// By names alone, which no pose misleads. Many an animal's front legs are named as arms, so it must have no tail.
    pub fn by_names(character: &Character) -> Option<Self> {
        Self::with(character.roles_by_name()).filter(|body| !body.roles.contains_key(&Role::Tail))
    }

    fn with(roles: BTreeMap<Role, Vec<usize>>) -> Option<Self> {
        let first = |role: Role| roles.get(&role)?.first().copied();
        let limb = |kind: LimbKind, side: Side| {
            let joint = |segment| first(Role::Limb(Limb { kind, side }, segment));
            let joints = [joint(Segment::Upper)?, joint(Segment::Lower)?, joint(Segment::Extremity)?];
            joint(Segment::Cannon).is_none().then_some(joints)
        };
        let pair = |kind| Some([limb(kind, Side::Left)?, limb(kind, Side::Right)?]);
        let (arms, legs) = (pair(LimbKind::Arm)?, pair(LimbKind::Leg)?);
        Some(Self { hips: first(Role::Hips)?, head: first(Role::Head)?, arms, legs, roles })
    }

    fn joints(&self, role: Role) -> &[usize] {
        self.roles.get(&role).map_or(&[], Vec::as_slice)
    }

    /// Between the tops of the legs.
    pub fn middle(&self, world: &[DAffine3]) -> DVec3 {
        world[self.legs[0][0]].translation.midpoint(world[self.legs[1][0]].translation)
    }

    /// The direction from there to the base of the neck.
    fn trunk(&self, world: &[DAffine3]) -> DVec3 {
        let top = self.joints(Role::Neck).first().unwrap_or(&self.head);
        (world[*top].translation - self.middle(world)).normalize_or_zero()
    }

    /// From the right leg to the left.
    fn across(&self, world: &[DAffine3]) -> DVec3 {
        span(world, self.legs[1][0], self.legs[0][0])
    }

    /// Whether a thigh points anywhere but away from the trunk, as in no true rest pose.
    pub fn is_folded(&self, world: &[DAffine3]) -> bool {
        self.legs.iter().any(|leg| span(world, leg[0], leg[1]).angle_between(-self.trunk(world)) > 1.2)
    }

    /// Whether it could be a T-pose or an A-pose.
    pub fn stands_straight(&self, world: &[DAffine3]) -> bool {
        let bend = |limb: &[usize; 3]| span(world, limb[0], limb[1]).angle_between(span(world, limb[1], limb[2]));
        let is_raised = |arm: &[usize; 3]| span(world, arm[0], arm[1]).angle_between(DVec3::Y) < 1.2;
        self.trunk(world).y > 0.97
            && self.legs.iter().all(|leg| bend(leg) < 0.4 && span(world, leg[0], leg[2]).angle_between(-DVec3::Y) < 0.5)
            && self.arms.iter().all(|arm| bend(arm) < 0.9 && !is_raised(arm))
    }

    /// Turns the whole body upright, with its sides along the axis of `left`.
    pub fn stand_up(&self, pose: &mut Posing, carrier: usize, left: DVec3) {
        let across = self.across(&pose.world);
        pose.aim(carrier, [across, left * across.dot(left).signum()], [self.trunk(&pose.world), DVec3::Y]);
    }

    /// `pose` is the mean of the `samples`, which is kept for whatever they do not settle.
    pub fn t_pose<'a>(&self, mut pose: Posing<'a>, motion: &Motion, samples: &[Sample], left: DVec3) -> Posing<'a> {
        self.stand_up(&mut pose, motion.carrier, left);
        let left = nearest_axis(self.across(&pose.world));
        let forward = left.cross(DVec3::Y);
        self.straighten_trunk(&mut pose, left);
        motion.symmetrise(&mut pose);
        for (index, side) in SIDES.into_iter().enumerate() {
            straighten_limb(&mut pose, samples, self.legs[index], -DVec3::Y, -forward);
            self.flatten_foot(&mut pose, &motion.mirror, samples, index, forward);
            straighten_limb(&mut pose, samples, self.arms[index], left * side.sign(), forward);
            self.open_hand(&mut pose, &motion.mirror, index, [left * side.sign(), forward]);
        }
        pose
    }

    fn straighten_trunk(&self, pose: &mut Posing, left: DVec3) {
        let (spine, neck) = (self.joints(Role::Spine), self.joints(Role::Neck));
        let chain = [&[self.hips], spine, neck, &[self.head]].concat();
        let height = span(&pose.world, self.hips, self.head).length();
        let level = |pose: &mut Posing, place: usize, lean: f64| {
            let joint = chain[place];
            let bone = chain.get(place + 1).map(|&next| span(&pose.world, joint, next));
            // The hips may be a pivot that lies anywhere about the first bone of the spine.
            let rises = |bone: &DVec3| bone.length() > 0.05 * height && bone.angle_between(DVec3::Y) < 1.3;
            let bone = bone.filter(rises).map_or(DVec3::Y, DVec3::normalize);
            let across = if place == 0 { self.across(&pose.world) } else { own_axis(pose, joint, left) };
            let up =
                if lean == 0.0 { own_axis(pose, joint, if place == 0 { bone + DVec3::Y } else { bone }) } else { bone };
            pose.aim(joint, [across, left], [up, DQuat::from_axis_angle(left, lean) * DVec3::Y]);
        };
        (0..=spine.len()).for_each(|place| level(pose, place, 0.0));
        // A spine runs down the back, so a straight one would leave the neck behind the legs.
        pose.aim(self.hips, [left, left], [self.trunk(&pose.world), DVec3::Y]);
        (1..=neck.len()).for_each(|place| level(pose, spine.len() + place, NECK_LEAN));
        level(pose, chain.len() - 1, 0.0);
    }

    /// The samples in which a leg stands with its ankle at its lowest. There are none if it never stands on the floor.
    fn planted<'s>(&self, samples: &'s [Sample], [_, shin, foot]: [usize; 3], size: f64) -> Vec<&'s Sample> {
        let stands = |sample: &&Sample| span(sample, foot, shin).normalize_or_zero().y > 0.6;
        let height = |sample: &Sample| sample[foot].translation.y;
        let lowest = quantile(samples.iter().filter(stands).map(height), 0.05);
        let is_low = |sample: &&Sample| height(sample) < lowest + 0.004 * size && lowest < 0.12 * size;
        samples.iter().filter(stands).filter(is_low).collect()
    }

    /// How far a pose must rise for its ankles to be as high as planted ones are.
    pub fn rise_to_stand(&self, world: &[DAffine3], samples: &[Sample], size: f64) -> Option<f64> {
        let rise = |&leg: &[usize; 3]| {
            let heights: Vec<f64> =
                self.planted(samples, leg, size).iter().map(|sample| sample[leg[2]].translation.y).collect();
            (!heights.is_empty()).then(|| quantile(heights, 0.5) - world[leg[2]].translation.y)
        };
        self.legs.iter().filter_map(rise).reduce(f64::min)
    }

    fn flatten_foot(&self, pose: &mut Posing, mirror: &Mirror, samples: &[Sample], index: usize, forward: DVec3) {
        let (foot, planted) = (self.legs[index][2], self.planted(samples, self.legs[index], mirror.size));
        let toes = self.joints(Role::Limb(Limb { kind: LimbKind::Leg, side: SIDES[index] }, Segment::Toe));
        let bone = toes.first().map(|&toe| span(&pose.world, foot, toe)).or_else(|| longest_bone(pose, mirror, foot));
        let up = pose.direction(foot, planted.iter().map(|sample| in_axes(sample[foot], DVec3::Y)).sum());
        // On tiptoe all the while, a foot never shows its sole.
        let is_flat = up != DVec3::ZERO && bone.is_none_or(|bone| (-0.85..0.15).contains(&bone.normalize().dot(up)));
        match bone {
            _ if is_flat => pose.aim(foot, [up, DVec3::Y], [bone.unwrap_or_default(), forward]),
            Some(bone) => pose.swing(foot, bone, forward * FOOT_SLOPE.cos() - DVec3::Y * FOOT_SLOPE.sin()),
            None => {}
        }
        if let Some(sample) = planted.get(planted.len() / 2).filter(|_| is_flat) {
            toes.iter().for_each(|&toe| pose.place(toe, pose.world[foot] * sample[foot].inverse() * sample[toe]));
        }
    }

    /// The palm faces down, and the fingers are straight.
    fn open_hand(&self, pose: &mut Posing, mirror: &Mirror, index: usize, [out, forward]: [DVec3; 2]) {
        let hand = self.arms[index][2];
        let joint =
            |finger: Finger, number: u8| self.joints(Role::Finger(SIDES[index], finger, number)).first().copied();
        let knuckles: Vec<usize> = Finger::ALL[1..].iter().filter_map(|&finger| joint(finger, 1)).collect();
        if let [first, .., last] = knuckles[..] {
            let along = span(&pose.world, hand, first) + span(&pose.world, hand, last);
            pose.aim(hand, [along, out], [span(&pose.world, last, first), forward]);
        } else {
            let along = knuckles.first().map(|&knuckle| span(&pose.world, hand, knuckle));
            pose.swing(hand, along.unwrap_or_else(|| bone_direction(pose, mirror, hand)), out);
        }
        for finger in Finger::ALL {
            let joints: Vec<usize> = (1..=3).filter_map(|number| joint(finger, number)).collect();
            // A thumb points wherever its first bone does.
            let line = joints.first().filter(|_| finger == Finger::Thumb).map(|&top| bone_direction(pose, mirror, top));
            joints
                .iter()
                .for_each(|&joint| pose.swing(joint, bone_direction(pose, mirror, joint), line.unwrap_or(out)));
        }
    }
}

/// Points both long bones along `direction`, rolled so that the lower one would bend towards `bends_to`.
fn straighten_limb(pose: &mut Posing, samples: &[Sample], joints: [usize; 3], direction: DVec3, bends_to: DVec3) {
    let hinge = |sample: &Sample| {
        let [upper, lower] = [0, 1].map(|bone| span(sample, joints[bone], joints[bone + 1]).normalize_or_zero());
        upper.cross(lower)
    };
    // A limb that stays straight does not show its hinge, and keeps its mean roll.
    let bends = mean(samples.iter().map(|sample| hinge(sample).length())) > 0.1;
    for (&joint, &next) in joints.iter().zip(&joints[1..]) {
        let ends = samples.iter().map(|sample| sample[joint].inverse().transform_point3(sample[next].translation));
        let end = ends.sum::<DVec3>() / samples.len() as f64;
        let axis = samples.iter().map(|sample| in_axes(sample[joint], hinge(sample))).sum::<DVec3>();
        let axis = if bends { pose.direction(joint, axis) } else { DVec3::ZERO };
        pose.aim(joint, [pose.direction(joint, end), direction], [axis, direction.cross(bends_to)]);
        // An IK foot hangs from the root, and has not come along.
        pose.move_to(next, pose.world[joint].transform_point3(end));
    }
}

fn span(world: &[DAffine3], from: usize, to: usize) -> DVec3 {
    world[to].translation - world[from].translation
}

fn in_axes(matrix: DAffine3, vector: DVec3) -> DVec3 {
    matrix.matrix3.inverse() * vector
}

/// The one of a joint's axes that points about along `direction`, or else that direction itself.
fn own_axis(pose: &Posing, joint: usize, direction: DVec3) -> DVec3 {
    let axis = pose.direction(joint, nearest_axis(in_axes(pose.world[joint], direction)));
    if axis.angle_between(direction) < NEAR_AXIS { axis } else { direction }
}

fn longest_bone(pose: &Posing, mirror: &Mirror, joint: usize) -> Option<DVec3> {
    let bones = mirror.ends(joint, &pose.world).into_iter().map(|(_, end)| end - pose.position(joint));
    bones.filter(|bone| bone.length() > 1e-3 * mirror.size).max_by(|a, b| a.length().total_cmp(&b.length()))
}

/// The last bone of a chain has no end, and is taken to lie in its own axes as the one before it does in its.
fn bone_direction(pose: &Posing, mirror: &Mirror, joint: usize) -> DVec3 {
    longest_bone(pose, mirror, joint).unwrap_or_else(|| pose.direction(joint, pose.locals[joint].translation))
}
