//! Blend shapes. An FBX channel may pass through several shapes, and each becomes a blend shape of its own.

use glam::Vec3;
use rigline_scene::{BlendShape, Notes, ShapeOffsets};

use super::vector;

/// A mesh's channels, in the order of its blend shapes.
pub fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.into_iter().flat_map(|deformer| &deformer.channels)
}

pub fn read(mesh: &ufbx::Mesh, notes: &mut Notes) -> (Vec<BlendShape>, Vec<ShapeOffsets>) {
    let (mut shapes, mut all_offsets) = (Vec::new(), Vec::new());
    for channel in channels(mesh) {
        let (name, count) = (&channel.element.name, channel.keyframes.len());
        if count > 1 {
            notes.add("in-between shapes become blend shapes of their own, with weights to match", name);
        }
        for (index, key) in channel.keyframes.iter().enumerate() {
            let percent = (key.target_weight * 1e4).round() / 100.0;
            let name = if index + 1 == count { name.to_string() } else { format!("{name}_{percent}") };
            shapes.push(BlendShape { name, weight: share(channel, index, channel.weight) });
            all_offsets.push(offsets(&key.shape, mesh.num_vertices));
        }
    }
    (shapes, all_offsets)
}

/// How much of one of a channel's shapes shows when the channel is at `weight`: all of it at its own weight, and none
/// at its neighbours'. The bare mesh is a neighbour at 0, and the outermost shapes extrapolate.
pub fn share(channel: &ufbx::BlendChannel, shape: usize, weight: f64) -> f64 {
    let keys = &channel.keyframes;
    let negatives = keys.partition_point(|key| key.target_weight < 0.0);
    // The shapes on the weight's side of zero, counted outwards.
    let count = if weight > 0.0 { keys.len() - negatives } else { negatives };
    if count == 0 {
        let nearest = if weight > 0.0 { negatives.wrapping_sub(1) } else { 0 };
        let target = keys[shape].target_weight;
        return if shape == nearest && target != 0.0 { weight / target } else { 0.0 };
    }
    let outwards = |step: usize| if weight > 0.0 { negatives + step } else { negatives - 1 - step };
    let passed = keys.partition_point(|key| key.target_weight <= weight);
    let step = if weight > 0.0 { passed.saturating_sub(negatives) } else { negatives.saturating_sub(passed) };
    let step = step.min(count - 1);
    let (inner, outer) = (step.checked_sub(1).map(outwards), outwards(step));
    let from = inner.map_or(0.0, |inner| keys[inner].target_weight);
    let along = (weight - from) / (keys[outer].target_weight - from);
    match shape {
        _ if !along.is_finite() => 0.0,
        _ if shape == outer => along,
        _ if Some(shape) == inner => 1.0 - along,
        _ => 0.0,
    }
}

fn offsets(shape: &ufbx::BlendShape, vertex_count: usize) -> ShapeOffsets {
    let mut offsets = ShapeOffsets::default();
    for (index, (&vertex, &offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
        if (vertex as usize) < vertex_count {
            let weight = shape.offset_weights.get(index).copied().unwrap_or(1.0);
            offsets.vertices.push(vertex);
            offsets.positions.push((vector(offset) * weight).as_vec3());
            offsets.normals.extend(shape.normal_offsets.get(index).map(|&normal| vector(normal).as_vec3()));
        }
    }
    if offsets.normals.len() != offsets.vertices.len() || offsets.normals.iter().all(|normal| *normal == Vec3::ZERO) {
        offsets.normals = Vec::new();
    }
    offsets
}
