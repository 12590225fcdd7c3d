//! Units and axes, and the exact change between them.

use std::{fmt, ops::RangeInclusive};

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3, Vec4};

use crate::{Channel, Projection, RawScene, Setting, Surface};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    X,
    Y,
    Z,
    NegativeX,
    NegativeY,
    NegativeZ,
}

impl Axis {
    pub fn vector(self) -> DVec3 {
        match self {
            Self::X => DVec3::X,
            Self::Y => DVec3::Y,
            Self::Z => DVec3::Z,
            Self::NegativeX => DVec3::NEG_X,
            Self::NegativeY => DVec3::NEG_Y,
            Self::NegativeZ => DVec3::NEG_Z,
        }
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["+X", "+Y", "+Z", "-X", "-Y", "-Z"][*self as usize])
    }
}

/// A unit of length, and which axes point to a viewer's right, up, and out of the screen. The three must differ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Space {
    pub unit_metres: f64,
    pub right: Axis,
    pub up: Axis,
    pub front: Axis,
}

impl Default for Space {
    fn default() -> Self {
        Self::STANDARD
    }
}

impl Space {
    /// The space of every [`Scene`](crate::Scene), and of glTF.
    pub const STANDARD: Self = Self::y_up(1.0);
    /// The lengths, in metres, that a unit may have. Past them, vertices in single precision vanish or overflow.
    pub const UNITS: RangeInclusive<f64> = 1e-9..=1e9;

    pub const fn y_up(unit_metres: f64) -> Self {
        Self { unit_metres, right: Axis::X, up: Axis::Y, front: Axis::Z }
    }

    /// Right-handed, as in Blender and 3ds Max.
    pub const fn z_up(unit_metres: f64) -> Self {
        Self { unit_metres, right: Axis::X, up: Axis::Z, front: Axis::NegativeY }
    }

    /// Takes a direction from the standard axes to these.
    fn basis(&self) -> DMat3 {
        DMat3::from_cols(self.right.vector(), self.up.vector(), self.front.vector())
    }
}

impl RawScene {
    /// Rewrites the scene so that it looks the same in `to` as it did in `from`. Converting back undoes it.
    ///
    /// No node is added and no scale changes: lengths are rescaled where they are stored, and only the roots turn, so
    /// joints keep their local axes. A change of handedness also mirrors every local X axis.
    pub fn convert_space(&mut self, from: Space, to: Space) {
        let mut turn = to.basis() * from.basis().transpose();
        if turn.determinant() < 0.0 {
            self.mirror_x();
            turn.x_axis = -turn.x_axis;
        }
        if from.unit_metres != to.unit_metres {
            self.rescale(from.unit_metres / to.unit_metres);
        }
        if turn != DMat3::IDENTITY {
            self.turn_roots(turn);
        }
    }

    fn rescale(&mut self, factor: f64) {
        self.map_channels(|_| true, |translation| translation * factor, |rotation| rotation);
        self.bind_matrices().for_each(|matrix| matrix.translation *= factor);
        for surface in self.meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces) {
            let offsets = surface.shapes.iter_mut().flat_map(|shape| &mut shape.positions);
            surface.positions.iter_mut().chain(offsets).for_each(|p| *p = (p.as_dvec3() * factor).as_vec3());
        }
        for light in self.nodes.iter_mut().flat_map(|node| &mut node.light) {
            light.range = light.range.map(|range| range * factor);
        }
        for track in self.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            if let Channel::Setting { setting: Setting::ViewHalfHeight, curve } = &mut track.channel {
                curve.map_linear(|height| height * factor);
            }
        }
        for camera in &mut self.cameras {
            camera.near *= factor;
            camera.far = camera.far.map(|far| far * factor);
            if let Projection::Orthographic { half_width, half_height } = &mut camera.projection {
                (*half_width, *half_height) = (*half_width * factor, *half_height * factor);
            }
        }
    }

    fn turn_roots(&mut self, turn: DMat3) {
        let is_root: Vec<bool> = self.nodes.iter().map(|node| node.parent.is_none()).collect();
        let (quaternion, matrix) = (DQuat::from_mat3(&turn), DAffine3::from_mat3(turn));
        self.map_channels(|node| is_root.get(node) == Some(&true), |t| turn * t, |rotation| quaternion * rotation);
        for skin in &mut self.skins {
            skin.mesh_bind = matrix * skin.mesh_bind;
            skin.inverse_binds.iter_mut().for_each(|unbind| *unbind *= matrix.inverse());
        }
    }

    fn mirror_x(&mut self) {
        let flip = DVec3::new(-1.0, 1.0, 1.0);
        self.map_channels(|_| true, |t| t * flip, |q| DQuat::from_xyzw(q.x, -q.y, -q.z, q.w));
        let mirror = DAffine3::from_scale(flip);
        self.bind_matrices().for_each(|matrix| *matrix = mirror * *matrix * mirror);
        self.meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces).for_each(mirror_surface);
    }

    /// Applies linear maps to the translations and rotations of some nodes, at rest and in every clip.
    fn map_channels(
        &mut self,
        is_wanted: impl Fn(usize) -> bool,
        translation: impl Fn(DVec3) -> DVec3,
        rotation: impl Fn(DQuat) -> DQuat,
    ) {
        for (_, node) in self.nodes.iter_mut().enumerate().filter(|(index, _)| is_wanted(*index)) {
            node.rest.translation = translation(node.rest.translation);
            node.rest.rotation = rotation(node.rest.rotation);
        }
        for track in self.clips.iter_mut().flat_map(|clip| &mut clip.tracks).filter(|track| is_wanted(track.node)) {
            match &mut track.channel {
                Channel::Translation(curve) => curve.map_linear(&translation),
                Channel::Rotation(curve) => curve.map_linear(&rotation),
                _ => {}
            }
        }
    }

    fn bind_matrices(&mut self) -> impl Iterator<Item = &mut DAffine3> {
        self.skins.iter_mut().flat_map(|skin| skin.inverse_binds.iter_mut().chain([&mut skin.mesh_bind]))
    }
}

fn mirror_surface(surface: &mut Surface) {
    let normals = surface.normals.iter_mut().flat_map(|set| &mut set.values);
    let offsets = surface.shapes.iter_mut().flat_map(|shape| shape.positions.iter_mut().chain(&mut shape.normals));
    surface.positions.iter_mut().chain(normals).chain(offsets).for_each(|v| *v *= Vec3::new(-1.0, 1.0, 1.0));
    surface.tangents.iter_mut().flat_map(|set| &mut set.values).for_each(|t| *t *= Vec4::new(-1.0, 1.0, 1.0, -1.0));
    // A mirror turns faces inside out.
    surface.flip_faces();
}
