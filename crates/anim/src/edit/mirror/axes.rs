//! How the keys of one node look in the mirror, in the axes of its twin.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rigline_scene::{Channel, Transform};

use crate::{
    anatomy::{Character, MIRROR},
    motion::swing,
};

pub struct Reflection {
    pub twin: usize,
    /// It is the body, or what carries it or hangs from it, and not a prop or a camera.
    pub is_body: bool,
    translation: DAffine3,
    /// What a rotation is multiplied by, before it and after it, once it is reflected.
    before: DQuat,
    after: DQuat,
    /// For each of the twin's axes, the one of this node's that lies along it, and how their scales compare at rest.
    scale: ([usize; 3], DVec3),
}

impl Reflection {
    /// For each node that has a twin.
    pub fn all(character: &Character, twins: &[Option<usize>]) -> Vec<Option<Self>> {
        let Character { scene, anatomy, locals, world, .. } = character;
        let mirror = anatomy.to_body.inverse() * DAffine3::from_scale(MIRROR) * anatomy.to_body;
        let hips = anatomy.points[0].node;
        let mut is_body = vec![false; twins.len()];
        anatomy.points.iter().for_each(|point| is_body[point.node] = true);
        for &node in scene.order() {
            is_body[node] |= scene.nodes[node].parent.is_some_and(|parent| is_body[parent]);
        }
        scene
            .ancestors(hips)
            .chain(anatomy.controls.iter().map(|control| control.node))
            .for_each(|node| is_body[node] = true);
        let axes = squared_axes(character, twins, mirror.matrix3);
        // From a node's axes to its twin's, through the mirror. Each reflects.
        let across = |node: Option<usize>| match node.map(|node| (node, twins[node].unwrap_or(node))) {
            None => mirror.matrix3,
            Some((node, _)) if scene.nodes[node].camera.is_some() => DMat3::from_diagonal(MIRROR),
            Some((node, twin)) => axes[twin].transpose() * mirror.matrix3 * axes[node],
        };
        let reflection = |node: usize| {
            let twin = twins[node]?;
            let [from, to] =
                [node, twin].map(|node| scene.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| world[parent]));
            let (above, own) = (across(scene.nodes[node].parent), across(Some(node)));
            let mut translation = to.inverse() * mirror * from;
            if is_body[node] || !translation.is_finite() {
                // Bones keep their own lengths, which may differ from side to side.
                let ratio = Some((from.matrix3.determinant() / to.matrix3.determinant()).abs().cbrt());
                let matrix3 = above * ratio.filter(|ratio| ratio.is_normal()).unwrap_or(1.0);
                translation = DAffine3::from_mat3_translation(
                    matrix3,
                    locals[twin].translation - matrix3 * locals[node].translation,
                );
            }
            // A scale of -1 is a reflection too, and stays with its node.
            let [our_signs, their_signs] = [node, twin].map(|node| DMat3::from_diagonal(locals[node].scale.signum()));
            let (before, after) = (above, our_signs * own.transpose() * their_signs);
            let along = nearest_axes(own, twin == node);
            let ratio = locals[twin].scale / DVec3::from(along.map(|axis| locals[node].scale[axis]));
            let scale = (along, if ratio.is_finite() { ratio } else { DVec3::ONE });
            Some(Self {
                twin,
                is_body: is_body[node],
                translation,
                before: proper(before),
                after: proper(after),
                scale,
            })
        };
        (0..scene.nodes.len()).map(reflection).collect()
    }

    pub fn rotation(&self, rotation: DQuat) -> DQuat {
        self.before * rotation * self.after
    }

    pub fn apply(&self, channel: &mut Channel) {
        match channel {
            Channel::Translation(curve) => {
                curve.map_linear(|value| self.translation.matrix3 * value);
                curve.values.iter_mut().for_each(|value| *value += self.translation.translation);
            }
            Channel::Rotation(curve) => curve.map_linear(|value| self.rotation(value)),
            Channel::Scale(curve) => {
                curve.map_linear(|value| DVec3::from(self.scale.0.map(|axis| value[axis])) * self.scale.1)
            }
            _ => {}
        }
    }
}

/// The order of the axes that comes nearest to `map`. For a node that is its own twin, only one that undoes itself.
fn nearest_axes(map: DMat3, is_own_twin: bool) -> [usize; 3] {
    const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [1, 0, 2], [2, 1, 0], [0, 2, 1], [1, 2, 0], [2, 0, 1]];
    let fit = |order: &[usize; 3]| (0..3).map(|axis| map.row(axis)[order[axis]].abs()).sum::<f64>();
    let orders = ORDERS.into_iter().take(if is_own_twin { 4 } else { 6 });
    orders.max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(ORDERS[0])
}

/// A reflection is minus a rotation. They come in pairs, whose signs cancel.
fn proper(axes: DMat3) -> DQuat {
    DQuat::from_mat3(&(axes * axes.determinant().signum())).normalize()
}

/// Each node's axes in the world, without scale, once the limbs of one side point as the other's do in the mirror.
fn squared_axes(character: &Character, twins: &[Option<usize>], mirror: DMat3) -> Vec<DMat3> {
    let scene = character.scene;
    let (mut axes, mut turns) = (vec![DMat3::IDENTITY; twins.len()], vec![DQuat::IDENTITY; twins.len()]);
    let is_joint = character.membership();
    let (mut plain, mut is_turned) = (axes.clone(), vec![false; twins.len()]);
    for &node in scene.order() {
        let (parent, Transform { rotation, scale, .. }) = (scene.nodes[node].parent, character.locals[node]);
        let own = DMat3::from_quat(rotation.normalize()) * DMat3::from_diagonal(scale.signum());
        plain[node] = parent.map_or(own, |parent| plain[parent] * own);
        turns[node] = parent.map_or(DQuat::IDENTITY, |parent| turns[parent]);
        if let Some(twin) = twins[node].filter(|&twin| twin != node) {
            is_turned[node] =
                parent.filter(|&parent| twins[parent] != Some(parent)).map_or(twin < node, |parent| is_turned[parent]);
            let bone = |child: usize, top: usize| character.position(child) - character.position(top);
            let joints = scene.children(node).iter().filter(|&&child| is_joint[child]);
            let bones = joints.filter_map(|&child| Some((bone(child, node), bone(twins[child]?, twin))));
            let (ours, theirs) =
                bones.fold((DVec3::ZERO, DVec3::ZERO), |sum, bones| (sum.0 + bones.0, sum.1 + bones.1));
            if is_turned[node] && ours.length().min(theirs.length()) > 1e-3 * character.size() {
                turns[node] = swing(turns[node] * ours, mirror * theirs) * turns[node];
            }
        }
        axes[node] = DMat3::from_quat(turns[node]) * plain[node];
    }
    axes
}
