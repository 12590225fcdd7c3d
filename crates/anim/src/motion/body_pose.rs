//! Poses of a body, free of its rig's axes and units, and the clip that plays them on the rig.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Scene, Track, Transform};

use crate::anatomy::Anatomy;

/// One entry for each of an anatomy's points, in body space.
#[derive(Debug, Clone)]
pub struct BodyPose {
    /// How far each has turned from rest.
    pub turns: Vec<DQuat>,
    pub positions: Vec<DVec3>,
}

impl BodyPose {
    pub fn at_rest(anatomy: &Anatomy) -> Self {
        let positions: Vec<DVec3> = anatomy.points.iter().map(|point| point.rest).collect();
        Self { turns: vec![DQuat::IDENTITY; positions.len()], positions }
    }

    /// Given the world matrices of a scene at rest, and in the pose.
    pub fn of(anatomy: &Anatomy, rest: &[DAffine3], world: &[DAffine3]) -> Self {
        Self::from_inverses(anatomy, &inverses(anatomy, rest), world)
    }

    fn from_inverses(anatomy: &Anatomy, inverses: &[DAffine3], world: &[DAffine3]) -> Self {
        let turn = |node: usize| rotation_of(anatomy.to_body.matrix3 * world[node].matrix3 * inverses[node].matrix3);
        Self { turns: anatomy.points.iter().map(|point| turn(point.node)).collect(), positions: anatomy.locate(world) }
    }

    /// The same pose, with its turns counted from `start` and not from rest.
    pub fn since(&self, start: &Self) -> Self {
        let turns = self.turns.iter().zip(&start.turns).map(|(turn, start)| *turn * start.inverse());
        Self { turns: turns.collect(), positions: self.positions.clone() }
    }

    /// The pose in which every bone has its length at rest.
    pub fn of_turns(anatomy: &Anatomy, root: DVec3, turns: Vec<DQuat>) -> Self {
        let mut positions = vec![root; turns.len()];
        for (point, parent) in anatomy.tree.edges() {
            let bone = anatomy.points[point].rest - anatomy.points[parent].rest;
            positions[point] = positions[parent] + turns[parent] * bone;
        }
        Self { turns, positions }
    }

    pub fn blend(&self, anatomy: &Anatomy, other: &Self, share: f64) -> Self {
        let turns = self.turns.iter().zip(&other.turns).map(|(a, &b)| a.slerp(b, share)).collect();
        Self::of_turns(anatomy, self.positions[0].lerp(other.positions[0], share), turns)
    }

    pub fn shift(&mut self, offset: DVec3) {
        self.positions.iter_mut().for_each(|position| *position += offset);
    }

    /// About the origin.
    pub fn turn(&mut self, rotation: DQuat) {
        self.positions.iter_mut().for_each(|position| *position = rotation * *position);
        self.turns.iter_mut().for_each(|turn| *turn = rotation * *turn);
    }

    /// How far the root has turned about the vertical.
    pub fn heading(&self) -> DQuat {
        DQuat::from_rotation_y(2.0 * self.turns[0].y.atan2(self.turns[0].w))
    }
}

/// From body space to the space of each node at rest.
fn inverses(anatomy: &Anatomy, rest: &[DAffine3]) -> Vec<DAffine3> {
    rest.iter().map(|&matrix| (anatomy.to_body * matrix).inverse()).collect()
}

/// Most changes of a joint are pure rotations, which need not be taken apart.
fn rotation_of(change: DMat3) -> DQuat {
    if (change.transpose() * change).abs_diff_eq(DMat3::IDENTITY, 1e-9) && change.determinant() > 0.0 {
        return DQuat::from_mat3(&change).normalize();
    }
    if change.is_finite() { Transform::from_matrix(DAffine3::from_mat3(change)).rotation } else { DQuat::IDENTITY }
}

/// A turn as it looks in the body's mirror plane.
pub fn mirrored(turn: DQuat) -> DQuat {
    DQuat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w)
}

/// The body's pose at each of `times`.
pub fn poses_of_clip(scene: &Scene, anatomy: &Anatomy, clip: &Clip, times: &[f64]) -> Vec<BodyPose> {
    let inverses = inverses(anatomy, &scene.world(&scene.rest_pose()));
    let pose = |&time: &f64| BodyPose::from_inverses(anatomy, &inverses, &scene.world(&scene.pose(clip, time)));
    times.iter().map(pose).collect()
}

/// A node that follows a point of the body.
struct Driven {
    point: usize,
    /// The root, detached limbs and IK targets are moved as well as turned.
    is_carried: bool,
}

/// A clip with a key for each pose. It turns every joint of the body, and moves only those that no parent carries.
pub fn clip_of_poses(scene: &Scene, anatomy: &Anatomy, poses: &[BodyPose], frame_rate: f64) -> Clip {
    let mut driven: Vec<Option<Driven>> = scene.nodes.iter().map(|_| None).collect();
    for (index, point) in anatomy.points.iter().enumerate().filter(|(_, point)| point.tip.is_none()) {
        driven[point.node] = Some(Driven { point: index, is_carried: index == 0 || point.is_detached });
    }
    for control in &anatomy.controls {
        driven[control.node] = control.follows.map(|point| Driven { point, is_carried: true });
    }
    let rest = scene.world(&scene.rest_pose());
    let frames: Vec<Vec<Transform>> = poses.iter().map(|pose| locals(scene, anatomy, &driven, &rest, pose)).collect();

    let times: Arc<[f64]> = (0..poses.len()).map(|frame| frame as f64 / frame_rate).collect();
    let mut tracks = Vec::new();
    for (node, driven) in driven.iter().enumerate().filter_map(|(node, driven)| Some((node, driven.as_ref()?))) {
        if driven.is_carried {
            let values = frames.iter().map(|locals| locals[node].translation).collect();
            tracks.push(Track::new(node, Channel::Translation(Curve::linear(times.clone(), values))));
        }
        // Keys stay in one hemisphere, for players that do not take the short way round.
        let values = frames.iter().scan(scene.nodes[node].rest.rotation, |last, locals| {
            *last = locals[node].rotation * locals[node].rotation.dot(*last).signum();
            Some(*last)
        });
        tracks.push(Track::new(node, Channel::Rotation(Curve::linear(times.clone(), values.collect()))));
    }
    Clip { duration: times.last().copied().unwrap_or(0.0), frame_rate: Some(frame_rate), tracks, ..Clip::default() }
}

fn locals(
    scene: &Scene,
    anatomy: &Anatomy,
    driven: &[Option<Driven>],
    rest: &[DAffine3],
    pose: &BodyPose,
) -> Vec<Transform> {
    let to_world = anatomy.to_body.inverse();
    let mut locals: Vec<Transform> = scene.nodes.iter().map(|node| node.rest).collect();
    let (mut world, mut turns) = (rest.to_vec(), vec![DQuat::IDENTITY; rest.len()]);
    for &node in scene.order() {
        let parent = scene.nodes[node].parent;
        let (above, above_at_rest, inherited) =
            parent.map_or((DAffine3::IDENTITY, DAffine3::IDENTITY, DQuat::IDENTITY), |p| (world[p], rest[p], turns[p]));
        turns[node] = inherited;
        // Under a parent scaled to nothing, no key would show.
        if let Some(driven) = driven[node].as_ref().filter(|_| above.inverse().is_finite()) {
            turns[node] = pose.turns[driven.point];
            let parent_axes = (anatomy.to_body * above_at_rest).matrix3;
            let bend = seen_from(parent_axes, inherited.inverse() * turns[node]);
            locals[node].rotation = (bend * locals[node].rotation).normalize();
            if driven.is_carried {
                locals[node].translation = (above.inverse() * to_world).transform_point3(pose.positions[driven.point]);
            }
        }
        world[node] = above * locals[node].matrix();
    }
    locals
}

/// A rotation in terms of other axes, which may be scaled or mirrored.
pub fn seen_from(axes: DMat3, rotation: DQuat) -> DQuat {
    let axes = Transform::from_matrix(DAffine3::from_mat3(axes));
    let axes = DMat3::from_quat(axes.rotation) * DMat3::from_diagonal(axes.scale.signum());
    DQuat::from_mat3(&(axes.transpose() * DMat3::from_quat(rotation) * axes))
}
