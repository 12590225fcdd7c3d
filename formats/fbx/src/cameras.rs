//! An FBX camera looks along its node's +X, and a scene's along −Z.

use std::f64::consts::FRAC_PI_2;

use glam::DQuat;
use rigline_scene::RawScene;

pub fn aim_along_z(scene: &mut RawScene) {
    scene.rotate_axes(|node| node.camera.map(|_| DQuat::from_rotation_y(-FRAC_PI_2)));
}

pub fn aim_along_x(scene: &mut RawScene) {
    scene.rotate_axes(|node| node.camera.map(|_| DQuat::from_rotation_y(FRAC_PI_2)));
}
