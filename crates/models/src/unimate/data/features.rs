//! Poses as the 12 numbers a joint that the network works in, and back.

use glam::{DMat3, DQuat, DVec3};
use rigline_anim::motion::BodyPose;

use super::Skeleton;
use crate::unimate::network::FEATURES;

/// A position and a velocity, both as the body faces, and between them two columns of a rotation. That is the
/// rotation of the joint's *parent*; the root's row has the turn from the world to the way that the body faces.
pub type Row = [f64; FEATURES];
pub type Frame = Vec<Row>;

pub const POSITION: usize = 0;
pub const ROTATION: usize = 3;
pub const VELOCITY: usize = 9;

/// What takes a clip to where features start: facing +Z, over the origin, with its lowest joint at height 0.
#[derive(Debug, Clone, Copy)]
pub struct Placement {
    pub yaw: f64,
    pub origin: DVec3,
}

impl Placement {
    pub fn undo(&self, mut pose: BodyPose) -> BodyPose {
        pose.shift(self.origin);
        pose.turn(DQuat::from_rotation_y(-self.yaw));
        pose
    }
}

pub fn vector(row: &Row, start: usize) -> DVec3 {
    DVec3::from_slice(&row[start..])
}

pub fn row(position: DVec3, rotation: DMat3, velocity: DVec3) -> Row {
    let vectors = [position, rotation.x_axis, rotation.y_axis, velocity];
    std::array::from_fn(|channel| vectors[channel / 3][channel % 3])
}

/// The nearest rotation to a row's two columns. Columns of no length give none.
pub fn rotation(row: &Row) -> DMat3 {
    let x = vector(row, ROTATION).try_normalize().unwrap_or(DVec3::X);
    let z = x.cross(vector(row, ROTATION + 3)).try_normalize();
    z.map_or(DMat3::from_quat(DQuat::from_rotation_arc(DVec3::X, x)), |z| DMat3::from_cols(x, z.cross(x), z))
}

/// One frame fewer than there are poses, of which there is one or more. `yaws` turn each pose to face +Z.
pub fn encode(skeleton: &Skeleton, poses: &[BodyPose], yaws: &[f64]) -> (Vec<Frame>, Placement) {
    let floor = poses.iter().flat_map(|pose| &pose.positions).map(|position| position.y).fold(f64::MAX, f64::min);
    let start = DQuat::from_rotation_y(yaws[0]);
    let frame = |(pair, turned): (&[BodyPose], &[f64])| {
        let (pose, next) = (&pair[0], &pair[1]);
        let [facing, next_facing] = [turned[0], turned[1]].map(DMat3::from_rotation_y);
        let local = |joint| skeleton.tree.parent(joint).map_or(start, |p| pose.turns[p].inverse()) * pose.turns[joint];
        let row = |(joint, &position): (usize, &DVec3)| {
            // Built from its angle, so that its constant channels are exact: they are divided by 1e-8.
            let heading = DMat3::from_rotation_y(turned[0] - yaws[0]);
            let rotation = skeleton.tree.parent(joint).map_or(heading, |parent| DMat3::from_quat(local(parent)));
            let velocity = next_facing * (next.positions[joint] - position);
            row(facing * (position - pose.positions[0].with_y(floor)), rotation, velocity)
        };
        pose.positions.iter().enumerate().map(row).collect()
    };
    let placement = Placement { yaw: yaws[0], origin: (start * poses[0].positions[0]).with_y(floor) };
    (poses.windows(2).zip(yaws.windows(2)).map(frame).collect(), placement)
}

/// A pose for each frame, from the rotations and the root's height and velocity alone.
pub fn decode(skeleton: &Skeleton, frames: &[Frame]) -> Vec<BodyPose> {
    let (tree, mut root, mut step) = (&skeleton.tree, DVec3::ZERO, DVec3::ZERO);
    let pose = |frame: &Frame| {
        root = (root + rotation(&frame[0]).transpose() * step).with_y(frame[0][POSITION + 1]);
        step = vector(&frame[0], VELOCITY).with_y(0.0);
        let mut turns: Vec<DQuat> = Vec::new();
        for joint in 0..tree.len() {
            // Each child has a copy of the rotation, and the last one's counts.
            let local = tree.children(joint).last().map_or(DMat3::IDENTITY, |&child| rotation(&frame[child]));
            turns.push(tree.parent(joint).map_or(DQuat::IDENTITY, |p| turns[p]) * DQuat::from_mat3(&local));
        }
        skeleton.pose(root, turns)
    };
    frames.iter().map(pose).collect()
}

/// How far a frame has turned since the start of its clip, as the angle that [`realign`] takes out.
pub fn yaw(frame: &Frame) -> f64 {
    let x = vector(&frame[0], ROTATION);
    (-x.z).atan2(x.x)
}

/// Turns frames about Y, so that one with this `yaw` faces +Z.
pub fn realign(skeleton: &Skeleton, frames: &mut [Frame], yaw: f64) {
    let turn = DMat3::from_rotation_y(yaw);
    for frame in frames {
        let set = |frame: &mut Frame, joint: usize, rotation| {
            frame[joint] = row(vector(&frame[joint], POSITION), rotation, vector(&frame[joint], VELOCITY));
        };
        set(frame, 0, rotation(&frame[0]) * turn.transpose());
        skeleton.tree.children(0).iter().for_each(|&child| set(frame, child, turn * rotation(&frame[child])));
    }
}
