//! A character whose every joint is a point of its anatomy, so that one [`BodyPose`] poses them all.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rigline_scene::{Clip, Pose, Transform};

use crate::{
    anatomy::{Anatomy, Character, Finger, Point, Role},
    motion::{BodyPose, collision::BodyShape},
    retarget::{JointMap, keys::Keys},
};

pub struct RetargetRig<'a> {
    pub character: &'a Character<'a>,
    /// The body's points, and after them its controls. An IK target hangs from the point that it follows.
    pub anatomy: Anatomy,
    /// For each point, whether it stays behind when the body moves, as a root on the floor does.
    pub is_grounded: Vec<bool>,
    pub shape: BodyShape,
    /// For each node.
    points: Vec<Option<usize>>,
    parent_axes: Vec<Axes>,
}

/// The source, the target and the map between them.
pub struct Rigs<'a> {
    pub both: [&'a RetargetRig<'a>; 2],
    pub map: &'a JointMap,
}

impl Rigs<'_> {
    /// The source's and the target's points of a role.
    pub fn points(&self, role: Role) -> [Vec<usize>; 2] {
        self.points_of(self.map.joints(role))
    }

    pub fn points_of(&self, nodes: [&[usize]; 2]) -> [Vec<usize>; 2] {
        [0, 1].map(|side| nodes[side].iter().filter_map(|&node| self.both[side].point(node)).collect())
    }

    /// The first point of a role in each rig, if both have it.
    pub fn pair(&self, role: Role) -> Option<[usize; 2]> {
        let [from, to] = self.points(role);
        Some([*from.first()?, *to.first()?])
    }
}

impl<'a> RetargetRig<'a> {
    /// `side` is 0 for the source of `map`, and 1 for its target.
    pub fn new(character: &'a Character, map: &JointMap, side: usize) -> Self {
        let (scene, mut anatomy) = (character.scene, character.anatomy.clone());
        let mut points = vec![None; scene.nodes.len()];
        for (index, point) in anatomy.points.iter().enumerate().filter(|(_, point)| point.tip.is_none()) {
            points[point.node] = Some(index);
        }
        let mut is_grounded = vec![false; anatomy.points.len()];
        for control in &character.anatomy.controls {
            let node = control.node;
            let is_target = character.joints.iter().any(|joint| joint.node == node && joint.role == Role::Control);
            let above = scene.ancestors(node).find_map(|above| points[above]);
            let parent = control.follows.filter(|_| is_target).or(above);
            is_grounded.push(parent.is_none_or(|parent| is_grounded[parent]));
            points[node] = Some(anatomy.tree.push(parent.or(Some(0))));
            let rest = anatomy.to_body.transform_point3(character.position(node));
            anatomy.points.push(Point { node, tip: None, rest, twin: None, deforms: false, ..anatomy.points[0] });
        }
        let above = |node: &rigline_scene::Node| node.parent.map_or(DAffine3::IDENTITY, |p| character.world[p]);
        let parent_axes = scene.nodes.iter().map(|node| Axes::new(anatomy.to_body * above(node))).collect();

        let mut joints = character.roles();
        let mapped = map.links.iter().map(|link| (link.role, [&link.source, &link.target][side].clone()));
        joints.extend(mapped.filter(|(_, nodes)| !nodes.is_empty()));
        let reference = Pose { locals: character.locals.clone(), ..scene.rest_pose() };
        let shape = BodyShape::new(scene, &character.anatomy, &reference, &joints);
        Self { character, anatomy, is_grounded, shape, points, parent_axes }
    }

    pub fn point(&self, node: usize) -> Option<usize> {
        self.points[node]
    }

    pub fn node(&self, point: usize) -> usize {
        self.anatomy.points[point].node
    }

    pub fn rest(&self, point: usize) -> DVec3 {
        self.anatomy.points[point].rest
    }

    /// The child that is farthest from a point, which is where its bone ends.
    pub fn bone_end(&self, point: usize) -> Option<usize> {
        let length = |child: &usize| self.rest(*child).distance(self.rest(point));
        let children = self.anatomy.tree.children(point).iter().copied().filter(|&child| !self.is_grounded[child]);
        children.filter(|child| length(child) > 1e-6).max_by(|a, b| length(a).total_cmp(&length(b)))
    }

    /// The one joint under `hand` that carries all of it but the thumb, if there is such a second wrist.
    pub fn palm(&self, hand: usize) -> Option<usize> {
        let joint = |point: usize| self.character.joints.iter().find(|joint| joint.node == self.node(point));
        let children = self.anatomy.tree.children(hand).iter().filter(|&&child| self.node(child) != self.node(hand));
        let mut bones = children
            .filter_map(|&child| Some((child, joint(child)?)))
            .filter(|(_, joint)| !matches!(joint.role, Role::Finger(_, Finger::Thumb, _) | Role::Control | Role::End));
        let (palm, joint) = bones.next().filter(|_| bones.next().is_none())?;
        // The base of the fingers in raw capture sits there too, but is too noisy to lead the hand.
        (matches!(joint.role, Role::Finger(_, _, 0) | Role::Other) && joint.is_named_a_hand()).then_some(palm)
    }

    /// How far the rig's floor is from the world's, for a bare skeleton that rests with its hips at the origin.
    pub fn sunken_depth(&self) -> Option<f64> {
        let depth = -self.anatomy.floor / self.character.size();
        (depth > 0.1 && !self.anatomy.points.iter().any(|point| point.deforms)).then_some(depth)
    }

    /// The poses at these times in one of the character's own clips.
    pub fn play(&self, clip: &Clip, times: &[f64]) -> Vec<BodyPose> {
        let raise = self.character.raise_for(clip);
        times.iter().map(|&time| self.pose(clip, time, raise)).collect()
    }

    fn pose(&self, clip: &Clip, time: f64, raise: Option<DQuat>) -> BodyPose {
        let scene = self.character.scene;
        let mut pose = scene.pose(clip, time);
        if let Some(raise) = raise {
            for (top, _) in pose.locals.iter_mut().zip(&scene.nodes).filter(|(_, node)| node.parent.is_none()) {
                (top.translation, top.rotation) = (raise * top.translation, raise * top.rotation);
            }
        }
        let mut turns = vec![DQuat::IDENTITY; scene.nodes.len()];
        for &node in scene.order() {
            let bend = pose.locals[node].rotation * self.character.locals[node].rotation.conjugate();
            let above = scene.nodes[node].parent.map_or(DQuat::IDENTITY, |parent| turns[parent]);
            turns[node] = above * self.parent_axes[node].to_body(bend);
        }
        let turns = self.anatomy.points.iter().map(|point| turns[point.node].normalize()).collect();
        BodyPose { turns, positions: self.anatomy.locate(&scene.world(&pose)) }
    }

    /// The pose with these rotations, whole bones and the root at rest. A point with no rotation takes its parent's.
    pub fn hang(&self, own_rotations: &[Option<DQuat>]) -> BodyPose {
        let (mut turns, mut positions) = (vec![own_rotations[0].unwrap_or_default()], vec![self.rest(0)]);
        for (point, parent) in self.anatomy.tree.edges() {
            let (above, position) = match self.is_grounded[point] {
                true => (DQuat::IDENTITY, self.rest(point)),
                false => (turns[parent], positions[parent] + turns[parent] * (self.rest(point) - self.rest(parent))),
            };
            turns.push(own_rotations[point].unwrap_or(above));
            positions.push(position);
        }
        BodyPose { turns, positions }
    }

    /// Tilts the body about its first joint and shifts it. What lies on the floor stays.
    pub fn move_body(&self, pose: &mut BodyPose, tilt: DQuat, shift: DVec3) {
        let pivot = pose.positions[0];
        for point in (0..self.is_grounded.len()).filter(|&point| !self.is_grounded[point]) {
            pose.positions[point] = pivot + shift + tilt * (pose.positions[point] - pivot);
            pose.turns[point] = tilt * pose.turns[point];
        }
    }

    /// Keys every joint to take these poses. Only those that their parents do not carry are translated.
    pub fn key(&self, poses: &[BodyPose], keys: &mut Keys) {
        let Character { scene, locals, world, .. } = self.character;
        for (point, node) in
            self.character.joints.iter().filter_map(|joint| Some((self.point(joint.node)?, joint.node)))
        {
            let above = scene.ancestors(node).find_map(|above| self.points[above]);
            let is_carried = point == 0 || self.is_grounded[point] || self.anatomy.tree.parent(point) != above;
            let parent = scene.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| world[parent]);
            // Under a parent scaled to nothing, no key would show.
            let to_parent = Some((self.anatomy.to_body * parent).inverse()).filter(|m| is_carried && m.is_finite());
            let local = |pose: &BodyPose| {
                let unturn = above.map_or(DQuat::IDENTITY, |above| pose.turns[above].conjugate());
                let bend = self.parent_axes[node].to_own(unturn * pose.turns[point]);
                let unmoved = |above| self.rest(above) + unturn * (pose.positions[point] - pose.positions[above]);
                let carried =
                    |to_parent: DAffine3| to_parent.transform_point3(above.map_or(pose.positions[point], unmoved));
                Transform {
                    translation: to_parent.map_or(locals[node].translation, carried),
                    rotation: (bend * locals[node].rotation).normalize(),
                    scale: locals[node].scale,
                }
            };
            keys.add(node, &scene.nodes[node].rest, &poses.iter().map(local).collect::<Vec<_>>());
        }
    }
}

/// A node's axes in body space, as they act on the axis of a rotation, which a mirror leaves as it is.
struct Axes(DMat3);

impl Axes {
    fn new(matrix: DAffine3) -> Self {
        let Transform { rotation, scale, .. } = Transform::from_matrix(matrix);
        Self(DMat3::from_quat(rotation) * DMat3::from_diagonal(scale.signum() * scale.signum().element_product()))
    }

    fn to_body(&self, rotation: DQuat) -> DQuat {
        DQuat::from_vec4((self.0 * rotation.xyz()).extend(rotation.w))
    }

    fn to_own(&self, rotation: DQuat) -> DQuat {
        DQuat::from_vec4((self.0.transpose() * rotation.xyz()).extend(rotation.w))
    }
}
