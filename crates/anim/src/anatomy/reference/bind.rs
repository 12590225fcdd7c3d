//! What a file itself says of its reference pose, besides its rest pose.

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Channel, Joint, Scene, Skeleton, Transform};

use super::posing::{decompose, nearest_axes, nearest_axis, unit};
use crate::anatomy::{Character, LimbKind, Role, Segment, bounds, size};

/// Each node's transform in the bind pose. `None` if that is the rest pose, or makes no sense as a pose.
pub fn bind_pose(scene: &Scene, skeleton: &Skeleton) -> Option<Vec<Transform>> {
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
    let is_keyed = |node| scene.clips.iter().flat_map(|clip| &clip.tracks).any(|track| track.node == node);
    let is_posed = is_keyed(top.node) || scene.ancestors(top.node).any(is_keyed);
    let to_world = match is_posed {
        true => posed_space(scene, top, &bound, to_rest, size),
        false => placed_space(to_rest, top.rest.translation, top_bind.translation, size),
    };
    let is_at_rest = |&(joint, bind): &(&Joint, DAffine3)| {
        let bind = if is_posed { to_world } else { to_rest } * bind;
        bind.translation.distance(joint.rest.translation) < 2e-3 * size
            && bind.matrix3.abs_diff_eq(joint.rest.matrix3, 0.02 * unit(joint.rest))
    };
    // A skin with no bind matrices has every joint at the origin.
    let is_collapsed = bound.iter().all(|(_, bind)| bind.translation == top_bind.translation);
    if bound.iter().all(is_at_rest) || is_collapsed || !to_world.is_finite() {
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
            let rest = locals[node];
            locals[node] = Transform { scale: rest.scale, ..decompose(above.inverse() * bind, rest.scale) };
            let stretch = above.transform_vector3(locals[node].translation).length()
                - above.transform_vector3(rest.translation).length();
            misfits += usize::from(stretch.abs() > 0.05 * size);
        }
    }
    // Skins that were bound in different spaces give bones of the wrong length.
    (misfits * 4 <= bound.len() && locals.iter().all(Transform::is_finite)).then_some(locals)
}

/// From the space that the skin was bound in to the world: `to_rest` without the top joint's own pose.
fn placed_space(to_rest: DAffine3, top_at_rest: DVec3, top_bound: DVec3, size: f64) -> DAffine3 {
    let linear = nearest_axes(to_rest.matrix3) * unit(to_rest);
    let offset = top_at_rest - linear * top_bound;
    DAffine3::from_mat3_translation(linear, if offset.length() < 0.5 * size { DVec3::ZERO } else { offset })
}

/// The same where clips move the top joint, so that it may rest side-on, lying or in mid-air.
fn posed_space(scene: &Scene, top: &Joint, bound: &[(&Joint, DAffine3)], to_rest: DAffine3, size: f64) -> DAffine3 {
    let top_bound = to_rest.inverse().transform_point3(top.rest.translation);
    let placed = placed_space(to_rest, top.rest.translation, top_bound, size);
    let heights = |space: DAffine3| {
        let (low, high) = bounds(bound.iter().map(|(_, bind)| space.transform_point3(bind.translation)));
        [low.y, high.y].map(|height| height / size)
    };
    // No pose has exact quarter turns, so those are a change of axes.
    if placed.matrix3.abs_diff_eq(to_rest.matrix3, 1e-3 * unit(to_rest)) {
        let grounded = DAffine3 { translation: placed.translation.with_y(0.0), ..placed };
        return if heights(grounded)[0].abs() < heights(placed)[0].abs() { grounded } else { placed };
    }
    // A skin is bound in the world's space, its mesh's, or that of a group above its joints.
    let world = scene.world(&scene.rest_pose());
    let groups = scene.ancestors(top.node).filter(|&node| !scene.nodes[node].is_joint);
    let meshes = (0..scene.nodes.len()).filter(|&node| scene.nodes[node].skin.is_some());
    let spaces = groups.chain(meshes).map(|node| world[node]).chain([DAffine3::IDENTITY]);
    // In the right one the body stands above the floor. If that does not tell, the one nearest the rest pose wins.
    let merit = |space: &DAffine3| {
        let likeness = |axis: usize| space.matrix3.col(axis).dot(to_rest.matrix3.col(axis)) / unit(to_rest).powi(2);
        let [low, high] = heights(*space);
        (high - low) * 0.25 - low.abs() + 0.05 * likeness(1) + 0.01 * likeness(0)
    };
    let has_scale = |space: &DAffine3| (unit(*space) / unit(to_rest) - 1.0).abs() < 0.05;
    // Where it stands upright in none of them, the top joint shows the change of axes.
    let best = spaces.filter(has_scale).max_by(|a, b| merit(a).total_cmp(&merit(b)));
    let turned = DAffine3::from_mat3(placed.matrix3);
    best.filter(|best| merit(best) + 0.08 > merit(&turned)).unwrap_or(turned)
}

/// For a skeleton whose bones have no length until a clip gives them one, as some capture programs write BVH, each
/// node's transform with those lengths.
pub fn keyed_lengths(scene: &Scene, skeleton: &Skeleton) -> Option<Vec<Transform>> {
    let mut locals = scene.rest_pose().locals;
    let mut is_collapsed = vec![false; locals.len()];
    let bones = skeleton.joints.iter().filter(|joint| joint.parent.is_some());
    bones.for_each(|joint| is_collapsed[joint.node] = locals[joint.node].translation == DVec3::ZERO);
    let mut keyed = 0;
    for track in scene.clips.first()?.tracks.iter().filter(|track| is_collapsed[track.node]) {
        if let Channel::Translation(curve) = &track.channel {
            locals[track.node].translation = curve.values[0];
            keyed += usize::from(curve.values[0] != DVec3::ZERO);
        }
    }
    (keyed * 2 > skeleton.joints.len()).then_some(locals)
}

/// For a humanoid that lies flat, the rotation that stands it up and each node's transform after that.
/// Exports from Z-up programs often rest so, and
/// stand up only in their clips.
pub fn stood_up(character: &Character) -> Option<(DQuat, Vec<Transform>)> {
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
    let raise = DQuat::from_rotation_arc(nearest_axis(leg + trunk), DVec3::Y);
    let (scene, mut locals, is_joint) = (character.scene, character.locals.clone(), character.membership());
    let is_top = |&node: &usize| !scene.ancestors(node).any(|above| is_joint[above]);
    for top in character.joints.iter().map(|joint| joint.node).filter(is_top) {
        let above = scene.nodes[top].parent.map_or(DAffine3::IDENTITY, |parent| character.world[parent]);
        locals[top] = Transform::from_matrix(above.inverse() * DAffine3::from_quat(raise) * character.world[top]);
    }
    locals.iter().all(Transform::is_finite).then_some((raise, locals))
}
