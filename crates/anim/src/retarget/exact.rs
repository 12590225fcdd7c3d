//! Two rigs on one body. In the world, each node of the target takes `source_pose · correction`.
//!
//! Where the joints' axes differ, the correction is `source_bind⁻¹ · target_bind`. Two exports of one skeleton need
//! none but for their units, so it does not matter what pose either rests in.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Channel, Clip, Scene, Transform};

use super::{JointMap, curves, keys::Keys};
use crate::anatomy::{
    Character, Role, bare,
    reference::{Kinship, SAME_BONE, decompose, is_skinned, namesakes, unit},
};

/// Joints this close, as a share of the body's size, have the same origin.
const SAME_PLACE: f64 = 1e-3;

/// The joints of two people's faces are at most this far apart, as a share of the body's size.
const OTHER_FACE: f64 = 0.02;

/// The meshes are compared on at most so many frames of a clip, as skinning costs far more than the transfer.
const MOST_FRAMES_COMPARED: usize = 32;

/// The world matrices of the source and of the target.
type Poses = [Vec<DAffine3>; 2];

pub struct Transfer<'a> {
    source: &'a Character<'a>,
    target: &'a Character<'a>,
    /// For each node of the target.
    leaders: Vec<Option<Leader>>,
    /// From where the source's character stands to where the target's does.
    placement: DAffine3,
    /// The rotations that a map adds to nodes of the target, in their own axes.
    offsets: HashMap<usize, DQuat>,
}

/// The source's node that one of the target's follows.
#[derive(Clone, Copy)]
struct Leader {
    node: usize,
    correction: DAffine3,
    /// The follower takes its rotation and scale only.
    keeps_offset: bool,
}

impl<'a> Transfer<'a> {
    /// `None` unless joints of the same name make up the same body.
    pub fn by_name(source: &'a Character, target: &'a Character, clips: &[Clip]) -> Option<Self> {
        Self::new(Kinship::new([source, target], &namesakes(source, target), clips)?, clips, SAME_BONE)
    }

    /// `None` unless the map's pairs make up the same body.
    pub fn by_map(source: &'a Character, target: &'a Character, clips: &[Clip], map: &JointMap) -> Option<Self> {
        let even = map.links.iter().filter(|link| link.source.len() == link.target.len());
        let listed = even.flat_map(|link| link.source.iter().zip(&link.target).map(|(&from, &to)| [from, to]));
        let roles: HashMap<usize, Role> = target.joints.iter().map(|joint| (joint.node, joint.role)).collect();
        let mut pairs = namesakes(source, target);
        pairs.retain(|[_, to]| matches!(roles[to], Role::Control | Role::End));
        pairs.extend(listed);
        let in_own_axes = |(&node, &offset): (&usize, &DQuat)| {
            let axes = target.anatomy.to_body * target.world[node];
            (node, Transform::from_matrix(axes.inverse() * DAffine3::from_quat(offset) * axes).rotation)
        };
        let transfer = Self::new(Kinship::new([source, target], &pairs, clips)?, clips, SAME_PLACE)?;
        Some(Self { offsets: map.offsets.iter().map(in_own_axes).collect(), ..transfer })
    }

    /// Rigs with different axes are on one body if their joints are within `tolerance` of each other.
    fn new(kinship: Kinship<'a>, clips: &[Clip], tolerance: f64) -> Option<Self> {
        let ([source, target], is_one_skeleton) = (kinship.rigs, kinship.is_one_skeleton());
        // Riggers put these where they like, and the formula holds wherever they are.
        let is_loose = |role: Role| matches!(role, Role::Control | Role::End | Role::Root | Role::Hips);
        let pair = |node: usize| Some([kinship.counterparts[node]?, node]);
        let bones = target.joints.iter().filter(|joint| !is_loose(joint.role));
        let bones: Vec<[usize; 2]> = bones.filter_map(|joint| pair(joint.node)).collect();
        let hips = target.joints.iter().find(|joint| joint.role == Role::Hips).and_then(|hips| pair(hips.node))?;
        let near = if is_one_skeleton { SAME_PLACE } else { tolerance } * target.size();
        let coincide = |[from, to]: &Poses, [a, b]: [usize; 2]| from[a].translation.distance(to[b].translation) < near;
        let is_shared = |poses: &Poses| bones.iter().all(|&pair| coincide(poses, pair));

        let scenes = [source.scene, target.scene];
        let [bound, rests] = [scenes.map(binds), scenes.map(|scene| scene.world(&scene.rest_pose()))];
        let reference = [source.world.clone(), target.world.clone()];
        // A rig that was scaled after it was bound is another body, though its bind matrices are the same.
        let poses = if is_shared(&reference) { vec![&bound, &reference] } else { vec![&rests] };
        let shared = poses.into_iter().find(|poses| is_shared(poses));
        if bones.len() < 2 || shared.is_none() && !is_one_skeleton {
            return None;
        }

        let units = |[from, to]: [usize; 2]| {
            DAffine3::from_scale(DVec3::splat(unit(target.world[to]) / unit(source.world[from])))
        };
        // The second of two characters in a file stands aside, and the target should not.
        let placement = target.world[hips[1]] * (source.world[hips[0]] * units(hips)).inverse();
        let placed = [source.world.iter().map(|&matrix| placement * matrix).collect(), target.world.clone()];
        let is_elsewhere = shared.is_none() && is_skinned(source.scene) && !is_shared(&bound) && is_shared(&placed);

        let mut roles = vec![Role::Other; target.scene.nodes.len()];
        target.joints.iter().for_each(|joint| roles[joint.node] = joint.role);
        let [has_bind, has_own_bind] = scenes.map(bound_joints);
        let leader = |[from, to]: [usize; 2]| {
            // A prop rests wherever a clip left it, so only a bind pose tells of its axes.
            let is_settled = roles[to].is_part() || has_bind.contains(&from) && has_own_bind.contains(&to);
            let correction = match shared.filter(|poses| !is_one_skeleton || is_settled && coincide(poses, [from, to]))
            {
                Some([bind, own_bind]) => bind[from].inverse() * own_bind[to],
                None => units(if roles[to].is_part() { [from, to] } else { hips }),
            };
            // Characters that share a body may each have a face of their own.
            let is_facial = || target.scene.ancestors(to).any(|above| roles[above] == Role::Head);
            let is_near = |[a, b]: [DVec3; 2]| a.distance(b) < OTHER_FACE * target.size();
            let keeps_offset =
                shared.is_none() && !kinship.slides[from] && is_facial() && kinship.offsets(to).is_some_and(is_near);
            correction.is_finite().then_some(Leader { node: from, correction, keeps_offset })
        };
        let mut leaders: Vec<_> = (0..target.scene.nodes.len()).map(|node| pair(node).and_then(leader)).collect();
        props(&kinship, clips, hips[1]).into_iter().for_each(|pair| leaders[pair[1]] = leader(pair));
        let placement = if is_elsewhere { placement } else { DAffine3::IDENTITY };
        Some(Self { source, target, leaders, placement, offsets: HashMap::new() })
    }

    pub fn pairs(&self) -> Vec<[usize; 2]> {
        self.leaders.iter().enumerate().filter_map(|(to, leader)| Some([leader.as_ref()?.node, to])).collect()
    }

    pub fn clip(&self, clip: &Clip) -> Clip {
        let (source, target, mut keys) = (self.source.scene, self.target.scene, Keys::like(clip));
        let mut locals = vec![Vec::new(); target.nodes.len()];
        let mut world = vec![DAffine3::IDENTITY; target.nodes.len()];
        for &time in keys.times.iter() {
            let posed = source.world(&source.pose(clip, time));
            for &node in target.order() {
                let above = target.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| world[parent]);
                let mut local = self.target.locals[node];
                if let Some(leader) = self.leaders[node] {
                    let matrix = above.inverse() * self.placement * posed[leader.node] * leader.correction;
                    let translation = if leader.keeps_offset { local.translation } else { matrix.translation };
                    // Under a parent scaled to nothing, no key would show.
                    if matrix.is_finite() {
                        local = Transform { translation, ..decompose(matrix, local.scale) };
                    }
                }
                world[node] = above * local.matrix();
                local.rotation = self.offsets.get(&node).map_or(local.rotation, |&offset| local.rotation * offset);
                locals[node].push(local);
            }
        }
        let is_joint = self.target.membership();
        let others = (0..target.nodes.len()).filter(|&node| !is_joint[node] && self.leaders[node].is_some());
        for node in self.target.joints.iter().map(|joint| joint.node).chain(others) {
            keys.add(node, &target.nodes[node].rest, &locals[node]);
        }
        let (originals, start) = (curves::Originals::of(clip), source.pose(clip, 0.0).locals);
        for track in &mut keys.clip.tracks {
            if let Some(Leader { node, correction, .. }) = self.leaders[track.node] {
                let frame = locals[track.node][0].matrix() * (start[node].matrix() * correction).inverse();
                originals.restore(&mut track.channel, node, [frame, correction]);
            }
        }
        keys.clip
    }

    /// The largest distance between the posed meshes. `None` unless the two scenes have the same vertices.
    pub fn vertex_distance(&self, before: &Clip, after: &Clip) -> Option<f64> {
        let distance = |time: Option<f64>| {
            let [from, to] = [(self.source.scene, before), (self.target.scene, after)].map(|(scene, clip)| {
                let pose = time.map_or_else(|| scene.rest_pose(), |time| scene.pose(clip, time));
                let world = scene.world(&pose);
                (0..scene.nodes.len()).flat_map(|node| scene.deform(node, &pose, &world)).flatten().collect::<Vec<_>>()
            });
            from.iter().zip(&to).map(|(a, b)| a.distance(*b)).reduce(f64::max).filter(|_| from.len() == to.len())
        };
        distance(None).filter(|&at_rest| at_rest < SAME_PLACE * self.target.size())?;
        let times = before.frame_times();
        let spread = times.iter().step_by(times.len().div_ceil(MOST_FRAMES_COMPARED));
        spread.filter_map(|&time| distance(Some(time))).reduce(f64::max).filter(|metres| metres.is_finite())
    }
}

/// The other nodes that the source animates, such as a sword or a camera, each with its namesake in the target.
fn props(kinship: &Kinship, clips: &[Clip], hips: usize) -> Vec<[usize; 2]> {
    let [source, target] = kinship.rigs.map(|rig| rig.scene);
    let taken: HashSet<usize> = kinship.counterparts.iter().flatten().copied().collect();
    let tracks = source.clips.iter().chain(clips).flat_map(|clip| &clip.tracks);
    let moves =
        |channel: &Channel| matches!(channel, Channel::Translation(_) | Channel::Rotation(_) | Channel::Scale(_));
    let moved = tracks.filter(|track| moves(&track.channel) && !taken.contains(&track.node));
    let mut by_name: HashMap<&str, usize> =
        moved.map(|track| (bare(&source.nodes[track.node].name), track.node)).collect();
    by_name.remove("");
    // The body has the motion of the groups above it already, and a skinned mesh goes with its joints.
    let groups: HashSet<usize> = target.ancestors(hips).collect();
    let is_free = |&node: &usize| {
        kinship.counterparts[node].is_none() && !groups.contains(&node) && target.nodes[node].skin.is_none()
    };
    let free = (0..target.nodes.len()).filter(is_free);
    free.filter_map(|node| Some([by_name.remove(bare(&target.nodes[node].name))?, node])).collect()
}

/// Each node's bind matrix as the file has it, or else its rest matrix.
fn binds(scene: &Scene) -> Vec<DAffine3> {
    let mut world = scene.world(&scene.rest_pose());
    for joint in scene.skeletons().iter().flat_map(|skeleton| &skeleton.joints) {
        world[joint.node] = joint.bind.unwrap_or(joint.rest);
    }
    world
}

/// The joints that a mesh is bound to.
fn bound_joints(scene: &Scene) -> HashSet<usize> {
    let skins = scene.nodes.iter().filter(|node| node.mesh.is_some()).filter_map(|node| node.skin);
    skins.flat_map(|skin| scene.skins[skin].joints.iter().copied()).collect()
}
