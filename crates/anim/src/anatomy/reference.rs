//! The pose in which a character was modelled.
//!
//! Many files rest in whatever frame was on screen, and only their bind pose stands straight.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rigline_scene::{Joint, Scene, Transform};

use super::{Character, LimbKind, Role, Segment, size};

/// Each node's transform in the bind pose. `None` if that is the rest pose, or makes no sense as a pose.
pub fn bind_pose(scene: &Scene) -> Option<Vec<Transform>> {
    let skeleton = scene.skeletons().into_iter().rev().max_by_key(|skeleton| skeleton.joints.len())?;
    let bound: Vec<(&Joint, DAffine3)> = skeleton.joints.iter().filter_map(|j| Some((j, j.bind?))).collect();
    let size = size(bound.iter().map(|(joint, _)| joint.rest.translation));
    // The joint with the most below it is the surest anchor: an IK foot may come first.
    let mut counts = vec![0; scene.nodes.len()];
    bound.iter().for_each(|(joint, _)| counts[joint.node] = 1);
    for &node in scene.order().iter().rev() {
        scene.nodes[node].parent.into_iter().for_each(|parent| counts[parent] += counts[node]);
    }
    let &(top, top_bind) = bound.iter().rev().max_by_key(|(joint, _)| counts[joint.node])?;
    let to_rest = top.rest * top_bind.inverse();
    let is_at_rest = |&(joint, bind): &(&Joint, DAffine3)| {
        to_rest.transform_point3(bind.translation).distance(joint.rest.translation) < 2e-3 * size
    };
    let to_world = bind_space(to_rest, top.rest.translation, top_bind.translation, size);
    if bound.iter().all(is_at_rest) || !to_world.is_finite() {
        return None;
    }

    let mut binds = vec![None; scene.nodes.len()];
    bound.iter().for_each(|&(joint, bind)| binds[joint.node] = Some(to_world * bind));
    let (mut locals, mut world) = (scene.rest_pose().locals, vec![DAffine3::IDENTITY; scene.nodes.len()]);
    let mut misfits = 0;
    for &node in scene.order() {
        let above = scene.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| world[parent]);
        world[node] = binds[node].unwrap_or(above * locals[node].matrix());
        if let Some(bind) = binds[node] {
            let (local, rest) = (Transform::from_matrix(above.inverse() * bind), locals[node]);
            let stretch = above.transform_vector3(local.translation).length()
                - above.transform_vector3(rest.translation).length();
            misfits += usize::from(stretch.abs() > 0.05 * size);
            // A mirror may sit in any axis of the scale, so the rotation has to be found for the rest pose's own.
            let unscaled = local.matrix() * DAffine3::from_scale(rest.scale.signum());
            locals[node] = Transform { scale: rest.scale, ..Transform::from_matrix(unscaled) };
        }
    }
    // Skins that were bound in different spaces give bones of the wrong length.
    (misfits * 4 <= bound.len() && locals.iter().all(Transform::is_finite)).then_some(locals)
}

/// From the space that the skin was bound in to the world: `to_rest` without the top joint's own pose.
fn bind_space(to_rest: DAffine3, top_at_rest: DVec3, top_bound: DVec3, size: f64) -> DAffine3 {
    let DMat3 { x_axis, y_axis, z_axis } = to_rest.matrix3;
    let y = nearest_axis(y_axis);
    let x = nearest_axis(x_axis.reject_from_normalized(y));
    let z = x.cross(y) * x.cross(y).dot(z_axis).signum();
    let linear = DMat3::from_cols(x, y, z) * to_rest.matrix3.determinant().abs().cbrt();
    let offset = top_at_rest - linear * top_bound;
    DAffine3::from_mat3_translation(linear, if offset.length() < 0.5 * size { DVec3::ZERO } else { offset })
}

/// For a humanoid that lies flat, each node's transform with it standing. Exports from Z-up programs often rest so, and
/// stand up only in their clips.
pub fn stood_up(character: &Character) -> Option<Vec<Transform>> {
    let place = |is_wanted: &dyn Fn(Role) -> bool| {
        character
            .joints
            .iter()
            .find(|joint| joint.is_sure && is_wanted(joint.role))
            .map(|joint| character.position(joint.node))
    };
    let limb = |kind, segment| place(&|role| matches!(role, Role::Limb(limb, s) if limb.kind == kind && s == segment));
    limb(LimbKind::Arm, Segment::Lower)?;
    let [hip, foot] = [Segment::Upper, Segment::Extremity].map(|segment| limb(LimbKind::Leg, segment));
    let [leg, trunk] = [hip? - foot?, place(&|role| role == Role::Head)? - hip?].map(DVec3::normalize_or_zero);
    if leg.dot(trunk) < 0.7 || leg.y.max(trunk.y) > 0.4 {
        return None;
    }
    let raise = DAffine3::from_quat(DQuat::from_rotation_arc(nearest_axis(leg + trunk), DVec3::Y));
    let (scene, mut locals) = (character.scene, character.locals.clone());
    let is_top = |&node: &usize| !scene.ancestors(node).any(|above| scene.nodes[above].is_joint);
    for top in character.joints.iter().map(|joint| joint.node).filter(is_top) {
        let above = scene.nodes[top].parent.map_or(DAffine3::IDENTITY, |parent| character.world[parent]);
        locals[top] = Transform::from_matrix(above.inverse() * raise * character.world[top]);
    }
    locals.iter().all(Transform::is_finite).then_some(locals)
}

fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = direction.abs().max_position();
    DVec3::AXES[axis] * direction[axis].signum()
}
