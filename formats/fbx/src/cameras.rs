//! An FBX camera looks along its node's +X, and a scene's along −Z.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use rigline_scene::{Channel, RawScene};

pub fn aim_along_z(scene: &mut RawScene) {
    turn_cameras(scene, DQuat::from_rotation_y(-FRAC_PI_2));
}

pub fn aim_along_x(scene: &mut RawScene) {
    turn_cameras(scene, DQuat::from_rotation_y(FRAC_PI_2));
}

/// Gives the axes of each camera's node a quarter turn about Y, and turns its children back.
fn turn_cameras(scene: &mut RawScene, quarter: DQuat) {
    let turns: Vec<bool> = scene.nodes.iter().map(|node| node.camera.is_some()).collect();
    let turns_back: Vec<bool> = scene.nodes.iter().map(|node| node.parent.is_some_and(|p| turns[p])).collect();
    let is_touched = |node: usize| turns[node] || turns_back[node];
    let after = |node: usize| if turns[node] { quarter } else { DQuat::IDENTITY };
    let before = |node: usize| if turns_back[node] { quarter.inverse() } else { DQuat::IDENTITY };
    let swap = |node: usize, scale: DVec3| if turns[node] { scale.zyx() } else { scale };

    for (index, node) in scene.nodes.iter_mut().enumerate().filter(|(index, _)| is_touched(*index)) {
        node.rest.translation = before(index) * node.rest.translation;
        node.rest.rotation = before(index) * node.rest.rotation * after(index);
        node.rest.scale = swap(index, node.rest.scale);
    }
    for track in scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks).filter(|track| is_touched(track.node)) {
        let node = track.node;
        match &mut track.channel {
            Channel::Translation(curve) => curve.map_linear(|translation| before(node) * translation),
            Channel::Rotation(curve) => curve.map_linear(|rotation| before(node) * rotation * after(node)),
            Channel::Scale(curve) => curve.map_linear(|scale| swap(node, scale)),
            Channel::Weight { .. } | Channel::Property { .. } => {}
        }
    }
    for skin in &mut scene.skins {
        for (_, unbind) in skin.joints.iter().zip(&mut skin.inverse_binds).filter(|(joint, _)| turns[**joint]) {
            *unbind = DAffine3::from_quat(quarter.inverse()) * *unbind;
        }
    }
}
