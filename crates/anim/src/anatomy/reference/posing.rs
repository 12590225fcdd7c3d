//! A pose that is built joint by joint, by rotations and moves in the world.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rigline_scene::{Pose, Scene, Transform};

use crate::motion::swing;

#[derive(Clone)]
pub struct Posing<'a> {
    scene: &'a Scene,
    pub locals: Vec<Transform>,
    pub world: Vec<DAffine3>,
}

impl<'a> Posing<'a> {
    pub fn new(scene: &'a Scene, locals: Vec<Transform>) -> Self {
        let pose = Pose { locals, weights: Vec::new() };
        Self { scene, world: scene.world(&pose), locals: pose.locals }
    }

    pub fn position(&self, node: usize) -> DVec3 {
        self.world[node].translation
    }

    /// Where a vector in the node's own axes points.
    pub fn direction(&self, node: usize, local: DVec3) -> DVec3 {
        (self.world[node].matrix3 * local).normalize_or_zero()
    }

    /// Gives a node this place and orientation. It keeps its scale, and all below it goes along.
    pub fn place(&mut self, node: usize, world: DAffine3) {
        let above = |world: &[DAffine3], node: usize| self.scene.nodes[node].parent.map(|parent| world[parent]);
        let scale = self.locals[node].scale;
        let local = decompose(above(&self.world, node).unwrap_or_default().inverse() * world, scale);
        if !local.is_finite() {
            return;
        }
        self.locals[node] = Transform { scale, ..local };
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            self.world[node] = above(&self.world, node).unwrap_or_default() * self.locals[node].matrix();
            pending.extend(self.scene.children(node));
        }
    }

    pub fn move_to(&mut self, node: usize, translation: DVec3) {
        self.place(node, DAffine3 { translation, ..self.world[node] });
    }

    /// About its own origin.
    pub fn rotate(&mut self, node: usize, rotation: DQuat) {
        self.place(
            node,
            DAffine3 { matrix3: DMat3::from_quat(rotation) * self.world[node].matrix3, ..self.world[node] },
        );
    }

    /// Takes one direction to another by the least rotation, and then rolls about it to bring a second pair as near as
    /// they can come. A direction of no length has no effect.
    pub fn aim(&mut self, node: usize, [from, to]: [DVec3; 2], [across, wanted]: [DVec3; 2]) {
        let (swung, axis) = (swing(from, to), to.normalize_or_zero());
        let [across, wanted] = [swung * across, wanted].map(|vector| vector.reject_from_normalized(axis));
        let is_clear = across.length().min(wanted.length()) > 1e-6;
        let roll = if is_clear { across.cross(wanted).dot(axis).atan2(across.dot(wanted)) } else { 0.0 };
        self.rotate(node, DQuat::from_scaled_axis(axis * roll) * swung);
    }

    pub fn swing(&mut self, node: usize, from: DVec3, to: DVec3) {
        self.rotate(node, swing(from, to));
    }

    /// Turns a node so that its axes lie along the world's.
    pub fn square(&mut self, node: usize) {
        self.place(node, DAffine3 { matrix3: nearest_axes(self.world[node].matrix3), ..self.world[node] });
    }
}

/// Keeps a mirror in the axes that have it in `scale`.
pub fn decompose(matrix: DAffine3, scale: DVec3) -> Transform {
    let unmirrored = Transform::from_matrix(matrix * DAffine3::from_scale(scale.signum()));
    Transform { scale: unmirrored.scale * scale.signum(), ..unmirrored }
}

/// The length in the world of a node's unit.
pub fn unit(matrix: DAffine3) -> f64 {
    matrix.matrix3.determinant().abs().cbrt()
}

pub fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = direction.abs().max_position();
    DVec3::AXES[axis] * direction[axis].signum()
}

/// The matrix of quarter turns, mirrored if this one is, that is nearest to it.
pub fn nearest_axes(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> DMat3 {
    let y = nearest_axis(y_axis);
    let x = nearest_axis(x_axis.reject_from_normalized(y));
    DMat3::from_cols(x, y, x.cross(y) * x.cross(y).dot(z_axis).signum())
}
