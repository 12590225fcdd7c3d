//! Between a file's unit and axes and the standard ones.

use glam::{DMat3, DQuat, DVec3};
use rigline_scene::Space;

/// Changes the axes of every joint, not only of the roots, so that rest rotations stay zero.
#[derive(Debug, Clone, Copy)]
pub struct Change {
    turn: DMat3,
    /// −1 for a change of handedness.
    sign: f64,
    factor: f64,
}

impl Change {
    pub fn into_file(space: Space) -> Self {
        let turn = DMat3::from_cols(space.right.vector(), space.up.vector(), space.front.vector());
        Self { turn, sign: turn.determinant(), factor: 1.0 / space.unit_metres }
    }

    pub fn from_file(space: Space) -> Self {
        let back = Self::into_file(space);
        Self { turn: back.turn.transpose(), factor: space.unit_metres, ..back }
    }

    pub fn position(&self, position: DVec3) -> DVec3 {
        self.turn * position * self.factor
    }

    pub fn rotation(&self, rotation: DQuat) -> DQuat {
        DQuat::from_vec4((self.turn * rotation.xyz() * self.sign).extend(rotation.w))
    }

    pub fn scale(&self, scale: DVec3) -> DVec3 {
        self.turn.abs() * scale
    }
}
