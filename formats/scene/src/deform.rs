//! Blend shapes and skinning.

use glam::{DAffine3, DQuat, DVec3};

use crate::{Influence, Pose, Scene, Skin, Skinning, Surface, Transform};

impl Scene {
    /// The world positions of the vertices of `node`'s mesh, a list for each surface. `world` is that of `pose`.
    pub fn deform(&self, node: usize, pose: &Pose, world: &[DAffine3]) -> Vec<Vec<DVec3>> {
        let Some(mesh) = self.nodes[node].mesh else { return Vec::new() };
        let palette = self.nodes[node].skin.map(|skin| Palette::new(&self.skins[skin], world));
        let deform = |surface: &Surface| {
            let mut points = morph(surface, &pose.weights[node]);
            for (vertex, point) in points.iter_mut().enumerate() {
                let skinned = palette.as_ref().and_then(|palette| palette.skin(surface, vertex, *point));
                *point = skinned.unwrap_or_else(|| world[node].transform_point3(*point));
            }
            points
        };
        self.meshes[mesh].surfaces.iter().map(deform).collect()
    }
}

fn morph(surface: &Surface, weights: &[f64]) -> Vec<DVec3> {
    let mut points: Vec<DVec3> = surface.positions.iter().map(|position| position.as_dvec3()).collect();
    for (shape, &weight) in surface.shapes.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for (&vertex, offset) in shape.vertices.iter().zip(&shape.positions) {
            points[vertex as usize] += offset.as_dvec3() * weight;
        }
    }
    points
}

/// What each joint of a skin does to a vertex in one pose.
struct Palette {
    matrices: Vec<DAffine3>,
    mesh_bind: DAffine3,
    /// Empty for a linear skin.
    screws: Vec<Screw>,
}

/// A rigid motion as a dual quaternion, and the stretch that comes before it.
struct Screw {
    real: DQuat,
    dual: DQuat,
    stretch: glam::DMat3,
}

impl Palette {
    fn new(skin: &Skin, world: &[DAffine3]) -> Self {
        let moves = || skin.joints.iter().zip(&skin.inverse_binds).map(|(&joint, unbind)| world[joint] * *unbind);
        let screws = match skin.skinning {
            Skinning::Linear => Vec::new(),
            Skinning::DualQuaternion => moves().map(Screw::new).collect(),
        };
        Self { matrices: moves().map(|matrix| matrix * skin.mesh_bind).collect(), mesh_bind: skin.mesh_bind, screws }
    }

    /// `None` for a vertex that no joint moves.
    fn skin(&self, surface: &Surface, vertex: usize, point: DVec3) -> Option<DVec3> {
        let influences = (!surface.influences.is_empty()).then(|| surface.influences.of(vertex))?;
        let moved = |i: &Influence| self.matrices[i.joint as usize].transform_point3(point) * f64::from(i.weight);
        let linear = influences.iter().map(moved).reduce(|a, b| a + b)?;
        if self.screws.is_empty() {
            return Some(linear);
        }
        let share = surface.dual_quaternion_share.get(vertex).map_or(1.0, |&share| f64::from(share));
        let screwed = self.blend_screws(influences, self.mesh_bind.transform_point3(point));
        Some(screwed.map_or(linear, |screwed| linear.lerp(screwed, share)))
    }

    fn blend_screws(&self, influences: &[Influence], bound: DVec3) -> Option<DVec3> {
        let strongest = influences.iter().max_by(|a, b| a.weight.total_cmp(&b.weight))?;
        let pivot = self.screws[strongest.joint as usize].real;
        let zero = DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0);
        let (mut real, mut dual, mut stretched) = (zero, zero, DVec3::ZERO);
        for influence in influences {
            let (screw, weight) = (&self.screws[influence.joint as usize], f64::from(influence.weight));
            let signed = weight * screw.real.dot(pivot).signum();
            (real, dual) = (real + screw.real * signed, dual + screw.dual * signed);
            stretched += screw.stretch * bound * weight;
        }
        let length = Some(real.length()).filter(|length| *length > 1e-12)?;
        let (real, dual) = (real / length, dual / length);
        Some(real * stretched + (dual * real.conjugate()).xyz() * 2.0)
    }
}

impl Screw {
    fn new(matrix: DAffine3) -> Self {
        let real = Transform::from_matrix(matrix).rotation;
        let dual = DQuat::from_vec4(matrix.translation.extend(0.0) * 0.5) * real;
        Self { real, dual, stretch: glam::DMat3::from_quat(real.inverse()) * matrix.matrix3 }
    }
}
