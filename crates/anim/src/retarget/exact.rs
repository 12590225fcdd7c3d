//! Two rigs on one body: in the world, `target_pose = source_pose · source_bind⁻¹ · target_bind` for each bone.

use std::collections::{HashMap, VecDeque};

use glam::{DAffine3, DVec3};
use rigline_scene::{Clip, Scene, Transform};

use super::{JointMap, keys::Keys};
use crate::anatomy::{Character, Role, Segment};

/// Joints this close, as a share of the body's size, have the same origin.
const SAME_PLACE: f64 = 1e-3;

/// The meshes are compared on at most so many frames of a clip, as skinning costs far more than the transfer.
const MOST_FRAMES_COMPARED: usize = 32;

pub struct Transfer<'a> {
    source: &'a Character<'a>,
    target: &'a Character<'a>,
    /// For each node of the target, the source's node that it follows, and `source_bind⁻¹ · target_bind`.
    leaders: Vec<Option<(usize, DAffine3)>>,
}

impl<'a> Transfer<'a> {
    /// `None` unless joints of the same name make up the same body.
    pub fn by_name(source: &'a Character, target: &'a Character) -> Option<Self> {
        Self::new(source, target, namesakes(source, target, |_| true))
    }

    /// `None` unless the map's pairs make up the same body.
    pub fn by_map(source: &'a Character, target: &'a Character, map: &JointMap) -> Option<Self> {
        let even = map.links.iter().filter(|link| link.source.len() == link.target.len());
        let pairs = even.flat_map(|link| link.source.iter().zip(&link.target).map(|(&from, &to)| [from, to]));
        let unlisted = namesakes(source, target, |role| matches!(role, Role::Control | Role::End));
        Self::new(source, target, unlisted.into_iter().chain(pairs).collect())
    }

    fn new(source: &'a Character, target: &'a Character, pairs: Vec<[usize; 2]>) -> Option<Self> {
        let mut paired = vec![None; target.scene.nodes.len()];
        pairs.iter().for_each(|&[from, to]| paired[to] = Some(from));
        let is_essential = |role: Role| match role {
            Role::Limb(_, segment) => !role.is_twist() && segment != Segment::Toe,
            _ => matches!(role, Role::Hips | Role::Spine | Role::Neck | Role::Head),
        };
        if target.joints.iter().any(|joint| is_essential(joint.role) && paired[joint.node].is_none()) {
            return None;
        }
        // Riggers put these where they like, and the formula holds wherever they are.
        let is_loose = |role: Role| matches!(role, Role::Control | Role::End | Role::Root | Role::Hips);
        let bones = target.joints.iter().filter(|joint| !is_loose(joint.role));
        let bones: Vec<[usize; 2]> = bones.filter_map(|joint| Some([paired[joint.node]?, joint.node])).collect();
        let near = SAME_PLACE * target.size();
        let coincide = |[from, to]: &[Vec<DAffine3>; 2], [a, b]: [usize; 2]| {
            from[a].translation.distance(to[b].translation) < near
        };
        let scenes = [source.scene, target.scene];
        let rests = scenes.map(|scene| scene.world(&scene.rest_pose()));
        let [bound, reference] = [scenes.map(binds), [source.world.clone(), target.world.clone()]];
        let is_shared = |pose: &[Vec<DAffine3>; 2]| bones.iter().all(|&pair| coincide(pose, pair));
        // A rig that was scaled after it was bound is another body, though its bind matrices are the same.
        let poses = if is_shared(&reference) { vec![bound, reference] } else { vec![rests.clone()] };
        let shared = poses.into_iter().find(is_shared);
        let has_same_bones = || !is_bound(source.scene) && have_same_offsets(scenes, &rests, &bones, near);
        if bones.len() < 2 || shared.is_none() && !has_same_bones() {
            return None;
        }
        let leader = |(to, from): (usize, &Option<usize>)| {
            let from = (*from)?;
            let correction = match &shared {
                Some([bind, own_bind]) => bind[from].inverse() * own_bind[to],
                None => DAffine3::from_scale(DVec3::splat(unit(rests[1][to]) / unit(rests[0][from]))),
            };
            correction.is_finite().then_some((from, correction))
        };
        Some(Self { source, target, leaders: paired.iter().enumerate().map(leader).collect() })
    }

    pub fn pairs(&self) -> Vec<[usize; 2]> {
        self.leaders.iter().enumerate().filter_map(|(to, leader)| Some([leader.as_ref()?.0, to])).collect()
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
                if let Some((from, correction)) = self.leaders[node] {
                    let matrix = above.inverse() * posed[from] * correction;
                    // Under a parent scaled to nothing, no key would show.
                    local = if matrix.is_finite() { decompose(matrix, local.scale) } else { local };
                }
                world[node] = above * local.matrix();
                locals[node].push(local);
            }
        }
        self.target
            .joints
            .iter()
            .for_each(|joint| keys.add(joint.node, &target.nodes[joint.node].rest, &locals[joint.node]));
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

/// Pairs of joints with the same name, whatever their prefixes. A name that repeats is paired in order.
fn namesakes(source: &Character, target: &Character, is_wanted: impl Fn(Role) -> bool) -> Vec<[usize; 2]> {
    let mut by_name = HashMap::<_, VecDeque<usize>>::new();
    source.joints.iter().for_each(|joint| by_name.entry(joint.name.key()).or_default().push_back(joint.node));
    let wanted = target.joints.iter().filter(|joint| is_wanted(joint.role));
    wanted.filter_map(|joint| Some([by_name.get_mut(&joint.name.key())?.pop_front()?, joint.node])).collect()
}

/// Each node's bind matrix as the file has it, or else its rest matrix.
fn binds(scene: &Scene) -> Vec<DAffine3> {
    let mut world = scene.world(&scene.rest_pose());
    for joint in scene.skeletons().iter().flat_map(|skeleton| &skeleton.joints) {
        world[joint.node] = joint.bind.unwrap_or(joint.rest);
    }
    world
}

/// A file of animation alone has no mesh to be bound to, though some formats make it a skin from its rest pose.
fn is_bound(scene: &Scene) -> bool {
    scene.nodes.iter().any(|node| node.mesh.is_some() && node.skin.is_some())
}

/// Whether the rigs are one skeleton in two poses: each bone starts at the same place in its parent's own axes.
fn have_same_offsets(scenes: [&Scene; 2], rests: &[Vec<DAffine3>; 2], bones: &[[usize; 2]], near: f64) -> bool {
    let offset = |side: usize, node: usize, parent: usize| {
        let above = rests[side][parent];
        above.inverse().transform_point3(rests[side][node].translation) * unit(above)
    };
    // A loose foot is placed by the pose itself, so only bones that hang from bones count.
    let is_same = |&[from, to]: &[usize; 2]| {
        let [above, own_above] = *bones.iter().find(|bone| Some(bone[1]) == scenes[1].nodes[to].parent)?;
        Some(offset(0, from, above).distance(offset(1, to, own_above)) < near)
    };
    let verdicts: Vec<bool> = bones.iter().filter_map(is_same).collect();
    verdicts.len() >= 3 && !verdicts.contains(&false)
}

/// The length in the world of a node's unit.
fn unit(matrix: DAffine3) -> f64 {
    matrix.matrix3.determinant().abs().cbrt()
}

/// Keeps a mirror in the axes that have it in `scale`.
fn decompose(matrix: DAffine3, scale: DVec3) -> Transform {
    let unmirrored = Transform::from_matrix(matrix * DAffine3::from_scale(scale.signum()));
    Transform { scale: unmirrored.scale * scale.signum(), ..unmirrored }
}
