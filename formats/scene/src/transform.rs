//! Translation, rotation and scale.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// Scales, then rotates, then translates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    pub fn from_translation(translation: DVec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// The nearest transform to `matrix`. Shear is dropped, a mirror goes into the X scale, and axes of zero length
    /// are completed from the others.
    pub fn from_matrix(matrix: DAffine3) -> Self {
        let DMat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
        let mirror = if matrix.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale = DVec3::new(x_axis.length() * mirror, y_axis.length(), z_axis.length());
        let [x, y, z] = [x_axis * mirror, y_axis, z_axis].map(DVec3::try_normalize);
        // What is left of two axes that lie along each other is rounding, and has no direction.
        let direction = |left: DVec3| (left.length_squared() > 1e-20).then(|| left.normalize());
        let x = x.or_else(|| direction(y?.cross(z?)));
        let x = x.or_else(|| y.or(z).map(|axis| axis.any_orthonormal_vector())).unwrap_or(DVec3::X);
        let y = y.and_then(|y| direction(y.reject_from_normalized(x))).or_else(|| direction(z?.cross(x)));
        let y = y.unwrap_or_else(|| DQuat::from_rotation_arc(DVec3::X, x) * DVec3::Y);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize();
        Self { translation: matrix.translation, rotation, scale }
    }

    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}
