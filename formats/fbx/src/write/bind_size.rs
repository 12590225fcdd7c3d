//! The size and shape of skeletons and their bind poses. None of this moves a joint or a vertex.

use glam::{DAffine3, DVec3};
use rigline_scene::{Channel, Notes, RawScene, Result, Scene, Skin, Transform};

/// Autodesk's SDK does not invert a matrix whose determinant is 1e-6 or less, which is a scale of 0.01. It then finds
/// the bind pose invalid, and programs that invert a joint's matrix lose its motion.
const LEAST_SCALE: f64 = 0.01001;

fn scale_of(matrix: DAffine3) -> f64 {
    matrix.matrix3.determinant().abs().cbrt()
}

/// Applies an armature's scale that makes its joints too small for the SDK, as Blender's *Apply Scale* does: the lengths
/// below it shrink in its place. A mesh or camera on the way takes the scale for itself.
pub fn apply_tiny_scales(scene: Scene, notes: &mut Notes) -> Result<Scene> {
    let (rest, nodes) = (scene.world(&scene.rest_pose()), &scene.nodes);
    let mut is_above_tiny = vec![false; nodes.len()];
    for &joint in scene.skins.iter().flat_map(|skin| &skin.joints) {
        is_above_tiny[joint] |= scale_of(rest[joint]) < LEAST_SCALE;
    }
    for &node in scene.order().iter().rev() {
        nodes[node].parent.into_iter().for_each(|parent| is_above_tiny[parent] |= is_above_tiny[node]);
    }
    // By how much the axes of each node, and those of its parent, become longer in the world.
    let (mut own, mut inherited) = (vec![1.0; nodes.len()], vec![1.0; nodes.len()]);
    for &index in scene.order() {
        let (node, scale) = (&nodes[index], nodes[index].rest.scale.abs().max_element());
        inherited[index] = node.parent.map_or(1.0, |parent| own[parent]);
        if node.mesh.is_none() && node.camera.is_none() && (is_above_tiny[index] || node.is_joint) {
            own[index] = inherited[index];
            // A joint further down is small because it is hidden, and a clip may show it.
            let is_top = node.parent.is_none_or(|parent| !nodes[parent].is_joint);
            if is_top && is_above_tiny[index] && (1e-9..0.5).contains(&scale) {
                own[index] /= scale;
                notes.add(
                    "a tiny scale is applied to the joints below it, as Autodesk's SDK cannot invert it",
                    &node.name,
                );
            }
        }
    }
    if own.iter().all(|&factor| factor == 1.0) {
        return Ok(scene);
    }
    let mut raw = scene.into_raw();
    for (index, node) in raw.nodes.iter_mut().enumerate() {
        node.rest.translation /= inherited[index];
        node.rest.scale *= own[index] / inherited[index];
    }
    for track in raw.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
        let (own, inherited) = (own[track.node], inherited[track.node]);
        match &mut track.channel {
            Channel::Translation(curve) => curve.map_linear(|translation| translation / inherited),
            Channel::Scale(curve) => curve.map_linear(|scale| scale * (own / inherited)),
            _ => {}
        }
    }
    for skin in &mut raw.skins {
        for (&joint, unbind) in skin.joints.iter().zip(&mut skin.inverse_binds) {
            *unbind = DAffine3::from_scale(DVec3::splat(own[joint].recip())) * *unbind;
        }
    }
    Scene::new(raw, notes)
}

/// glTF and USD may bind a mesh and its joints at any common size. FBX importers build their skeleton from the bind
/// pose, so it must have the size that the joints have at `rest`.
pub fn match_rest(scene: &mut RawScene, rest: &[DAffine3], notes: &mut Notes) {
    for skin in &mut scene.skins {
        let growth = |(&joint, unbind): (&usize, &DAffine3)| scale_of(rest[joint] * *unbind);
        let mut growths: Vec<f64> = skin.joints.iter().zip(&skin.inverse_binds).map(growth).collect();
        growths.sort_by(f64::total_cmp);
        let median = growths.get(growths.len() / 2).filter(|growth| (1e-9..1e9).contains(*growth));
        if let Some(&growth) = median.filter(|growth| (*growth - 1.0).abs() > 0.01) {
            resize(skin, growth);
            notes.add("a bind pose is resized to match its skeleton, which does not change the skinning", &skin.name);
        }
    }
}

/// Enlarges a bind pose that is still too small for the SDK, by as little as it takes.
pub fn keep_invertible(scene: &mut RawScene, notes: &mut Notes) {
    for skin in &mut scene.skins {
        let largest = skin.inverse_binds.iter().map(|&unbind| scale_of(unbind)).fold(0.0, f64::max);
        if (1.0..1e9).contains(&(largest * LEAST_SCALE)) {
            resize(skin, largest * LEAST_SCALE);
            notes
                .add("a tiny bind pose is enlarged for Autodesk's SDK, which does not change the skinning", &skin.name);
        }
    }
}

/// Removes the shear that rounding to single precision left in bind matrices. The SDK drops it from some of them and
/// not from others, and a metre or so from the origin it then finds that they disagree.
pub fn square_up(scene: &mut RawScene) {
    let squared = |matrix: DAffine3| {
        let parts = Transform::from_matrix(matrix);
        Some(parts.matrix()).filter(|square| square.abs_diff_eq(matrix, 1e-4 * parts.scale.abs().min_element()))
    };
    for skin in &mut scene.skins {
        skin.mesh_bind = squared(skin.mesh_bind).unwrap_or(skin.mesh_bind);
        for unbind in &mut skin.inverse_binds {
            *unbind = squared(unbind.inverse()).map_or(*unbind, |bind| bind.inverse());
        }
    }
}

fn resize(skin: &mut Skin, factor: f64) {
    let resize = DAffine3::from_scale(DVec3::splat(factor));
    skin.mesh_bind = resize * skin.mesh_bind;
    skin.inverse_binds.iter_mut().for_each(|unbind| *unbind *= resize.inverse());
}
