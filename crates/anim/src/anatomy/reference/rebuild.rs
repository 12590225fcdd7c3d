//! A neutral pose for a skeleton that rests in a frame of its own motion.
//!
//! Any body gets the mean of its frames, made symmetric, facing forward and on the floor. Two kinds of rig allow
//! better: one whose joints have no rotation in the true pose, and a [humanoid](super::humanoid).

use glam::{DAffine3, DQuat, DVec3, DVec4};
use rigline_base::error::Result;
use rigline_scene::{Channel, Clip, Transform};

use super::{
    humanoid::Humanoid,
    kinship::sliding,
    mirror::Mirror,
    posing::{Posing, decompose, nearest_axis},
};
use crate::{
    anatomy::{Character, Facing, Role, bounds},
    motion::quantile,
};

/// At most so many frames are looked at, spread over all the clips.
const MOST_SAMPLES: usize = 200;

/// A character, and its clips as evidence of how it stands.
pub struct Motion<'a> {
    character: &'a Character<'a>,
    pub mirror: Mirror,
    /// For each node, whether a clip translates it.
    slides: Vec<bool>,
    /// The joint that carries the whole body: the hips, or one that sits with them.
    pub carrier: usize,
}

impl<'a> Motion<'a> {
    pub fn of(character: &'a Character) -> Option<Self> {
        let (scene, is_joint) = (character.scene, character.membership());
        let slides = sliding(scene, &scene.clips);
        let mirror = Mirror::of(character, &slides)?;
        let hips = character.joints.iter().find(|joint| joint.role == Role::Hips)?.node;
        let sits_with = |&node: &usize| {
            let parent = scene.nodes[node].parent.filter(|&parent| is_joint[parent] && !slides[node])?;
            (character.position(parent).distance(character.position(node)) < 0.12 * mirror.size).then_some(parent)
        };
        let carrier = std::iter::successors(Some(hips), sits_with).last()?;
        Some(Self { character, mirror, slides, carrier })
    }

    /// A true rest pose may be crooked or crouched too, so it takes more to doubt one that no clip passes through.
    pub fn is_rest_a_pose(&self) -> bool {
        let Character { scene, world, .. } = self.character;
        if scene.clips.iter().any(|clip| self.passes_through_rest(clip)) {
            return !self.is_rest_neutral();
        }
        let crookedness = self.mirror.crookedness(world, &self.slides);
        self.humanoid(self.character).map_or(crookedness > 30.0, |body| crookedness > 15.0 || body.is_folded(world))
    }

    /// Whether the body rests symmetric, facing along an axis and not in mid-air, and straight if it is a humanoid.
    pub fn is_rest_neutral(&self) -> bool {
        let world = &self.character.world;
        let across = self.mirror.across(world);
        let lands = || self.samples().iter().any(|sample| self.lowest(sample) < 0.5 * self.lowest(world));
        self.mirror.crookedness(world, &self.slides) < 3.0
            && across.dot(nearest_axis(across.with_y(0.0))) > 0.998
            && !(self.lowest(world) > 0.05 * self.mirror.size && lands())
            && self.humanoid(self.character).is_none_or(|body| body.stands_straight(world))
    }

    /// `posed` is the character in any pose. A body that lies or crawls in it passes for an animal but for its names.
    fn humanoid(&self, posed: &Character) -> Option<Humanoid> {
        Humanoid::of(posed).or_else(|| Humanoid::by_names(self.character))
    }

    /// Whether some frame has the limbs as the reference pose has them.
    fn passes_through_rest(&self, clip: &Clip) -> bool {
        let limbs = clip.tracks.iter().filter(|track| self.is_below_carrier(track.node));
        let rotations = limbs.filter_map(|track| match &track.channel {
            Channel::Rotation(curve) => Some((curve, self.character.locals[track.node].rotation)),
            _ => None,
        });
        let rotations: Vec<_> = rotations.collect();
        let is_rest =
            |&time: &f64| rotations.iter().all(|(curve, rest)| curve.sample(time).angle_between(*rest) < 0.02);
        !rotations.is_empty() && clip.frame_times().iter().any(is_rest)
    }

    fn is_below_carrier(&self, node: usize) -> bool {
        self.character.scene.ancestors(node).any(|above| above == self.carrier)
    }

    /// The world matrices of frames from all over the clips.
    fn samples(&self) -> Vec<Vec<DAffine3>> {
        let scene = self.character.scene;
        let frames: Vec<(&Clip, f64)> = scene
            .clips
            .iter()
            .flat_map(|clip| clip.frame_times().to_vec().into_iter().map(move |t| (clip, t)))
            .collect();
        let spread = frames.iter().step_by(frames.len().div_ceil(MOST_SAMPLES).max(1));
        spread.map(|&(clip, time)| scene.world(&scene.pose(clip, time))).collect()
    }

    /// Where the joints and the ends of the body's bones are. Roots and controls are left out.
    fn body<'w>(&'w self, world: &'w [DAffine3]) -> impl Iterator<Item = DVec3> + 'w {
        let points = self.character.anatomy.points.iter();
        let body = points.filter(|point| point.is_detached || self.is_below_carrier(point.node));
        body.map(|point| world[point.node].transform_point3(point.tip.unwrap_or_default()))
    }

    pub fn lowest(&self, world: &[DAffine3]) -> f64 {
        bounds(self.body(world)).0.y
    }

    /// Each node's transform in the neutral pose.
    pub fn neutral_pose(&self) -> Result<Vec<Transform>> {
        let Character { scene, stated, .. } = self.character;
        let samples = self.samples();
        let left = self.left(&samples);
        let floor = quantile(samples.iter().map(|sample| self.lowest(sample)), 0.1);
        let is_grounded = floor < 0.08 * self.mirror.size;
        let ground = if is_grounded { floor } else { 0.0 };
        let mean = self.mean_pose(&samples, left, ground);
        let (zero_pose, mut symmetric) = (self.zero_pose(&mean), mean.clone());
        self.symmetrise(&mut symmetric);

        // Roles are surer in a symmetric pose.
        let level = Character::in_reference(scene, Some(symmetric.locals.clone()), stated)?;
        if let Some(humanoid) = self.humanoid(&level) {
            let mut upright = zero_pose.map(|mut zero| {
                humanoid.stand_up(&mut zero, self.carrier, left);
                zero.square(self.carrier);
                zero
            });
            upright.take_if(|zero| !humanoid.stands_straight(&zero.world));
            let mut pose = upright.unwrap_or_else(|| humanoid.t_pose(mean, self, &samples, left));
            let rise = humanoid
                .rise_to_stand(&pose.world, &samples, self.mirror.size)
                .unwrap_or(ground - self.lowest(&pose.world));
            let offset = -humanoid.middle(&pose.world).with_y(-rise);
            self.shift(&mut pose, offset);
            return Ok(pose.locals);
        }
        let mut pose = zero_pose.unwrap_or(symmetric);
        let (low, high) = bounds(self.body(&pose.world));
        // What swims or hovers has no floor to stand on.
        let rise = if level.anatomy.legs.is_empty() && !is_grounded { 0.0 } else { ground - low.y };
        self.shift(&mut pose, -low.midpoint(high).reject_from(left).with_y(-rise));
        Ok(pose.locals)
    }

    pub fn symmetrise(&self, pose: &mut Posing) {
        let roots: Vec<usize> = self.character.scene.ancestors(self.carrier).collect();
        self.mirror.symmetrise(pose, self.carrier, |node| !roots.contains(&node), &self.slides);
    }

    /// For each node, the samples that show how it stands. A leg shows that only while it is on the `ground`.
    fn telling_samples(&self, samples: &[Vec<DAffine3>], ground: f64) -> Vec<Vec<usize>> {
        let mut telling = vec![(0..samples.len()).collect::<Vec<_>>(); self.character.scene.nodes.len()];
        for limb in self.mirror.limbs() {
            let height = |sample: &Vec<DAffine3>| {
                let ends = limb.iter().flat_map(|&joint| self.mirror.ends(joint, sample)).map(|(_, end)| end.y);
                ends.fold(sample[limb[0]].translation.y, f64::min)
            };
            let heights: Vec<f64> = samples.iter().map(height).collect();
            let lowest = quantile(heights.iter().copied(), 0.1);
            if lowest < ground + 0.05 * self.mirror.size {
                let is_down = |&sample: &usize| heights[sample] <= lowest + 0.005 * self.mirror.size;
                limb.iter().for_each(|&joint| telling[joint].retain(is_down));
            }
        }
        telling
    }

    /// Moves the body and its loose limbs, and leaves the roots above it where they are.
    fn shift(&self, pose: &mut Posing, offset: DVec3) {
        self.tops().into_iter().for_each(|node| pose.move_to(node, pose.position(node) + offset));
    }

    /// The carrier, and the joints that hang beside it or beside one of its roots.
    fn tops(&self) -> Vec<usize> {
        let scene = self.character.scene;
        let roots: Vec<usize> = scene.ancestors(self.carrier).collect();
        let is_top =
            |node: &usize| !roots.contains(node) && scene.nodes[*node].parent.is_none_or(|p| roots.contains(&p));
        self.mirror.joints.iter().copied().filter(is_top).collect()
    }

    /// The world direction of the body's left. A stance may be side-on and a take may walk anywhere, so the body faces
    /// +Z, as the formats have it, unless it is said not to or plays in place with its back to that.
    fn left(&self, samples: &[Vec<DAffine3>]) -> DVec3 {
        let usual = samples.iter().map(|sample| self.mirror.across(sample)).sum::<DVec3>() / samples.len() as f64;
        let (low, high) = bounds(samples.iter().map(|sample| sample[self.carrier].translation.with_y(0.0)));
        let stated = self.character.stated.forward.map(|forward| DVec3::Y.cross(Facing::vector(forward)));
        match stated.unwrap_or(DVec3::X) {
            left if !self.mirror.is_named => left * left.dot(usual).signum(),
            left if stated.is_none() && usual.x < -0.8 && low.distance(high) < 0.5 * self.mirror.size => -left,
            left => left,
        }
    }

    /// The mean of the samples, each turned to have its left along `left`. The roots stay at the origin.
    fn mean_pose(&self, samples: &[Vec<DAffine3>], left: DVec3, ground: f64) -> Posing<'a> {
        let Character { scene, locals, .. } = self.character;
        let mut fixed = Posing::new(scene, locals.clone());
        let is_keyed = |node: &usize| scene.clips.iter().flat_map(|clip| &clip.tracks).any(|track| track.node == *node);
        for root in scene.ancestors(self.carrier).filter(is_keyed).collect::<Vec<_>>().into_iter().rev() {
            fixed.square(root);
            if self.slides[root] {
                fixed.move_to(root, DVec3::ZERO);
            }
        }
        let (tops, roots) = (self.tops(), scene.ancestors(self.carrier).collect::<Vec<_>>());
        let yaw = |vector: DVec3| (-vector.z).atan2(vector.x);
        let centring = |sample: &Vec<DAffine3>| {
            DAffine3::from_rotation_y(yaw(left) - yaw(self.mirror.across(sample)))
                * DAffine3::from_translation(-sample[self.carrier].translation.with_y(0.0))
        };
        let centrings: Vec<DAffine3> = samples.iter().map(centring).collect();
        let (mut locals, telling) = (fixed.locals, self.telling_samples(samples, ground));
        for &node in self.mirror.joints.iter().filter(|node| !roots.contains(node)) {
            let (mut translation, mut rotation) = (DVec3::ZERO, DVec4::ZERO);
            for (sample, centring) in telling[node].iter().map(|&index| (&samples[index], &centrings[index])) {
                let above = |world: &[DAffine3]| scene.nodes[node].parent.map_or(DAffine3::IDENTITY, |p| world[p]);
                let to_parent = if tops.contains(&node) {
                    above(&fixed.world).inverse() * *centring
                } else {
                    above(sample).inverse()
                };
                let local = decompose(to_parent * sample[node], locals[node].scale);
                translation += local.translation / telling[node].len() as f64;
                rotation += DVec4::from(local.rotation) * rotation.dot(local.rotation.into()).signum();
            }
            let mean = Transform { translation, rotation: DQuat::from_vec4(rotation).normalize(), ..locals[node] };
            locals[node] = if mean.is_finite() { mean } else { locals[node] };
        }
        Posing::new(scene, locals)
    }

    /// The pose with no rotation in any joint, if that is how the rig was made, as in BVH, VRM, Daz and SMPL.
    fn zero_pose(&self, mean: &Posing<'a>) -> Option<Posing<'a>> {
        let scene = self.character.scene;
        let joints: Vec<usize> =
            self.mirror.joints.iter().copied().filter(|&node| self.is_below_carrier(node)).collect();
        // In other rigs each bone lies along the same one of its joint's axes.
        let bones: Vec<DVec3> = joints.iter().map(|&node| mean.locals[node].translation).collect();
        let along =
            |axis: DVec3| bones.iter().filter(|b| b.angle_between(axis) < 0.05).map(|b| b.length()).sum::<f64>();
        let most = DVec3::AXES.iter().flat_map(|&axis| [along(axis), along(-axis)]).fold(0.0, f64::max);
        let is_bent = |&node: &usize| mean.locals[node].rotation.angle_between(DQuat::IDENTITY) > 1.2;
        if most > 0.55 * bones.iter().map(|bone| bone.length()).sum::<f64>()
            || joints.iter().any(|node| self.mirror.is_on_midline(*node) && !self.slides[*node] && is_bent(node))
            || self.tops().iter().any(|&top| top != self.carrier && self.slides[top])
        {
            return None;
        }
        let mut locals = mean.locals.clone();
        joints.iter().for_each(|&node| locals[node].rotation = DQuat::IDENTITY);
        let mut pose = Posing::new(scene, locals);
        pose.square(self.carrier);
        let is_square = self.mirror.across(&pose.world).dot(self.mirror.across(&mean.world)) > 0.9;
        (is_square && self.mirror.crookedness(&pose.world, &self.slides) < 5.0).then_some(pose)
    }
}
