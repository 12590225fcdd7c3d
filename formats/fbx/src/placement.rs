//! How a node's `Lcl` properties make its transform.

use glam::{DQuat, DVec3, EulerRot};
use rigline_scene::{Node, Remainder, continuous_euler};

use crate::{inherit::Inherit, kept};

/// Part of a node's remainder. Whatever it holds, the writer finds `Lcl` values that give the node's transform, so it cannot
/// go stale when a scene is edited. Lengths are in the source's unit and angles in degrees.
#[derive(Debug, Clone, Copy, Default)]
pub struct Placement {
    pub rotation_offset: DVec3,
    pub rotation_pivot: DVec3,
    pub scaling_offset: DVec3,
    pub scaling_pivot: DVec3,
    pub pre_rotation: DVec3,
    pub post_rotation: DVec3,
    /// FBX's number for the order: an index into `ORDERS`.
    pub order: usize,
    /// `Lcl Rotation` at rest, to choose among the angles that mean the same.
    pub angles: DVec3,
    pub inherit: Inherit,
}

/// Each FBX order as glam names it, and the axes of glam's three angles. FBX names the innermost axis first.
const ORDERS: [(EulerRot, [usize; 3]); 6] = [
    (EulerRot::ZYX, [2, 1, 0]),
    (EulerRot::YZX, [1, 2, 0]),
    (EulerRot::XZY, [0, 2, 1]),
    (EulerRot::ZXY, [2, 0, 1]),
    (EulerRot::YXZ, [1, 0, 2]),
    (EulerRot::XYZ, [0, 1, 2]),
];

impl Placement {
    /// A node from another format has the plain one.
    pub fn of(node: &Node) -> Self {
        node.remainder.get::<kept::Node>().map(|kept| kept.placement).unwrap_or_default()
    }

    pub fn give_to(self, node: &mut Node) {
        node.remainder =
            Remainder::new(kept::Node { placement: self, ..node.remainder.get().cloned().unwrap_or_default() });
    }

    pub fn has_pivots(&self) -> bool {
        self.scaling_pivot != DVec3::ZERO || self.scaling_offset != self.rotation_pivot
    }

    /// What the pivots add to `Lcl Translation`.
    pub fn shift(&self, rotation: DQuat, scale: DVec3) -> DVec3 {
        let arm = self.scaling_offset + self.scaling_pivot * (1.0 - scale) - self.rotation_pivot;
        self.rotation_offset + self.rotation_pivot + rotation * arm
    }

    pub fn rescaled(mut self, factor: f64) -> Self {
        let Self { rotation_offset, rotation_pivot, scaling_offset, scaling_pivot, .. } = &mut self;
        for length in [rotation_offset, rotation_pivot, scaling_offset, scaling_pivot] {
            *length *= factor;
        }
        self
    }

    pub fn gimbal(&self) -> Gimbal {
        let (order, axes) = *ORDERS.get(self.order).unwrap_or(&ORDERS[0]);
        let [pre, post] = [self.pre_rotation, self.post_rotation].map(|angles| quaternion(angles, ORDERS[0]));
        Gimbal { pre, post, order, axes }
    }
}

/// Converts between `Lcl Rotation` and a node's rotation.
pub struct Gimbal {
    pre: DQuat,
    post: DQuat,
    order: EulerRot,
    axes: [usize; 3],
}

impl Gimbal {
    pub fn rotation(&self, angles: DVec3) -> DQuat {
        self.pre * quaternion(angles, (self.order, self.axes)) * self.post.conjugate()
    }

    /// The angles of `rotation` that lie nearest to `near`.
    pub fn angles(&self, rotation: DQuat, near: DVec3) -> DVec3 {
        let near = DVec3::from(self.axes.map(|axis| near[axis].to_radians()));
        let found = continuous_euler((self.pre.conjugate() * rotation * self.post).normalize(), self.order, near);
        let mut angles = DVec3::ZERO;
        for (axis, angle) in self.axes.into_iter().zip(found.to_array()) {
            angles[axis] = angle.to_degrees();
        }
        angles
    }
}

fn quaternion(degrees: DVec3, (order, axes): (EulerRot, [usize; 3])) -> DQuat {
    let [a, b, c] = axes.map(|axis| degrees[axis].to_radians());
    DQuat::from_euler(order, a, b, c)
}
