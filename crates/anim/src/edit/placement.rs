//! Where on the floor a clip plays, and which way it faces.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Channel, Clip, Scene};

use super::tracks::{is_still, rotation, translation};
use crate::{
    anatomy::Anatomy,
    motion::{BodyPose, pelvis, poses_of_clip, seen_from},
};

/// A body that ends turned by more radians than this means to turn.
pub const DELIBERATE_TURN: f64 = 0.5;
/// In body sizes. A body that ends farther than this from where it started means to travel.
pub const DELIBERATE_TRAVEL: f64 = 0.1;

/// A body's place on the floor.
#[derive(Debug, Clone, Copy)]
pub struct Spot {
    /// Under the pelvis, in the world.
    pub position: DVec3,
    /// How far the hips have turned from rest about the vertical, in radians.
    pub heading: f64,
}

/// Moves the clips of one body about the floor.
pub struct Floor<'a> {
    pub scene: &'a Scene,
    pub anatomy: &'a Anatomy,
    /// The highest node that moves the body about: an animated root, or else the hips.
    carrier: usize,
}

impl<'a> Floor<'a> {
    pub fn new(scene: &'a Scene, anatomy: &'a Anatomy, clips: &[&Clip]) -> Self {
        let hips = anatomy.points[0].node;
        let moves = |&node: &usize| {
            let mut tracks = clips.iter().flat_map(|clip| &clip.tracks).filter(|track| track.node == node);
            tracks.any(|track| match &track.channel {
                Channel::Translation(curve) => curve.values.iter().any(|value| value.distance(curve.values[0]) > 1e-5),
                Channel::Rotation(curve) => {
                    !is_still(curve) && curve.values.iter().any(|&q| !q.abs_diff_eq(curve.values[0], 1e-5))
                }
                _ => false,
            })
        };
        Self { scene, anatomy, carrier: scene.ancestors(hips).filter(moves).last().unwrap_or(hips) }
    }

    pub fn spot(&self, clip: &Clip, time: f64) -> Spot {
        self.spot_of(&poses_of_clip(self.scene, self.anatomy, clip, &[time])[0])
    }

    /// A length in the world, in body sizes.
    pub fn sizes(&self, offset: DVec3) -> f64 {
        self.anatomy.to_body.transform_vector3(offset).length()
    }

    /// The clip, turned by `turn` radians about the place `from`, which then goes to `to`.
    pub fn moved(&self, clip: &Clip, from: DVec3, turn: f64, to: DVec3) -> Clip {
        let shift =
            DAffine3::from_rotation_translation(DQuat::from_rotation_y(turn), to) * DAffine3::from_translation(-from);
        let (Self { scene, anatomy, .. }, mut moved) = (self, clip.clone());
        let world = scene.world(&scene.pose(clip, 0.0));
        // Feet and IK targets may hang beside the hips.
        let targets = anatomy.controls.iter().filter(|control| control.follows.is_some()).map(|control| control.node);
        let mut nodes: Vec<usize> = anatomy.points.iter().map(|point| point.node).chain(targets).collect();
        nodes.push(self.carrier);
        nodes.sort_unstable();
        nodes.dedup();
        for &node in nodes.iter().filter(|&&node| scene.ancestors(node).all(|a| nodes.binary_search(&a).is_err())) {
            let above = scene.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| world[parent]);
            prepend(scene, &mut moved, node, above.inverse() * shift * above);
        }
        moved
    }

    /// The clip, moved to start where `before` is at `time`.
    pub fn after(&self, before: &Clip, time: f64, clip: &Clip, turn: f64) -> Clip {
        let mut moved = self.moved(clip, self.spot(clip, 0.0).position, turn, self.spot(before, time).position);
        self.face_root_as(&mut moved, self.scene.world(&self.scene.pose(before, time))[self.carrier]);
        moved
    }

    /// A loop's next round.
    pub fn next_round(&self, clip: &Clip) -> Clip {
        let [start, end] = [0.0, clip.duration].map(|time| self.spot(clip, time));
        let turn = Some(wrapped(end.heading - start.heading)).filter(|turn| turn.abs() > DELIBERATE_TURN);
        match self.sizes(end.position - start.position) > DELIBERATE_TRAVEL || turn.is_some() {
            true => self.after(clip, clip.duration, clip, turn.unwrap_or(0.0)),
            false => clip.clone(),
        }
    }

    fn spot_of(&self, pose: &BodyPose) -> Spot {
        let position = self.anatomy.to_body.inverse().transform_point3(pelvis(self.anatomy, pose)).with_y(0.0);
        Spot { position, heading: heading(pose) }
    }

    /// Turns a root above the hips so that it starts facing as `goal` does. The body stays as it is.
    fn face_root_as(&self, clip: &mut Clip, goal: DAffine3) {
        let (scene, root) = (self.scene, self.carrier);
        let start = scene.world(&scene.pose(clip, 0.0))[root];
        let ahead = (goal * start.inverse()).transform_vector3(DVec3::Z);
        let angle = ahead.x.atan2(ahead.z);
        if root != self.anatomy.points[0].node && angle.abs() > 1e-6 {
            let turn = seen_from(start.matrix3, DQuat::from_rotation_y(angle));
            rotation(scene, clip, root).map_linear(|value| value * turn);
            scene
                .children(root)
                .iter()
                .for_each(|&child| prepend(scene, clip, child, DAffine3::from_quat(turn.inverse())));
        }
    }
}

/// Starts the clip over the origin, facing the way that the rig does.
pub fn recentre(scene: &Scene, anatomy: &Anatomy, clip: &mut Clip) {
    let floor = Floor::new(scene, anatomy, &[clip]);
    let [start, end] = [0.0, clip.duration].map(|time| floor.spot(clip, time));
    let (travel, mut facing) = (anatomy.to_body.transform_vector3(end.position - start.position), start.heading);
    // The hips swing with each step, so a straight path shows the facing better than they do.
    if travel.length() > 2.0 * DELIBERATE_TRAVEL && wrapped(end.heading - start.heading).abs() < DELIBERATE_TURN {
        let off_axis = (travel.x.atan2(travel.z) - facing + FRAC_PI_2 / 2.0).rem_euclid(FRAC_PI_2) - FRAC_PI_2 / 2.0;
        facing += if off_axis.abs() < 0.4 { off_axis } else { 0.0 };
    }
    let root = scene.world(&scene.pose(clip, 0.0))[floor.carrier].translation.with_y(0.0);
    let resting = floor.spot_of(&BodyPose::at_rest(anatomy)).position;
    // A quadruped stands over the origin with its pelvis well behind it.
    let reach = if anatomy.legs.len() == 2 { DELIBERATE_TRAVEL } else { 0.6 };
    let (from, to) = if floor.carrier != anatomy.points[0].node && floor.sizes(root - start.position) < 2.0 * reach {
        (root, DVec3::ZERO)
    } else {
        (start.position, if floor.sizes(resting) < reach { resting } else { DVec3::ZERO })
    };
    *clip = floor.moved(clip, from, -facing, to);
    floor.face_root_as(clip, scene.world(&scene.rest_pose())[floor.carrier]);
}

/// How far the hips have turned from rest about the vertical, in radians.
pub fn heading(pose: &BodyPose) -> f64 {
    wrapped(2.0 * pose.turns[0].y.atan2(pose.turns[0].w))
}

/// The same angle, within half a turn of zero.
pub fn wrapped(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// Applies a rigid move, in the space of the node's parent, to each of its keys.
fn prepend(scene: &Scene, clip: &mut Clip, node: usize, shift: DAffine3) {
    if !shift.is_finite() || shift.abs_diff_eq(DAffine3::IDENTITY, 1e-9) {
        return;
    }
    let curve = translation(scene, clip, node);
    curve.map_linear(|value| shift.matrix3 * value);
    curve.values.iter_mut().for_each(|value| *value += shift.translation);
    let turn = rigline_scene::Transform::from_matrix(shift).rotation;
    if turn.xyz().length() > 1e-9 {
        rotation(scene, clip, node).map_linear(|value| turn * value);
    }
}
