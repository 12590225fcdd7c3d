//! Between blend shapes and the expressions of a VRM animation, each of which is the X of a node's translation.

use std::{collections::BTreeMap, sync::Arc};

use glam::DVec3;
use rigline_anim::retarget::Retargeted;
use rigline_base::error::Result;
use rigline_gltf::vrm::{Expression, ShapeWeight, Vrm, VrmKind};
use rigline_scene::{Channel, Clip, Curve, Notes, Scene, Track};

/// Has `retarget` move the bodies of `clips`. If they are a VRM animation's, it then plays their expressions on the blend
/// shapes of `target`.
pub fn with_expressions(
    [source, target]: [&Scene; 2],
    clips: &[Clip],
    retarget: impl FnOnce(&[Clip]) -> Result<Retargeted>,
) -> Result<Retargeted> {
    let Some(animation) = Vrm::of(source).filter(|vrm| vrm.kind == VrmKind::Animation) else { return retarget(clips) };
    let is_face = |node| animation.gaze == Some(node) || animation.expression_nodes.values().any(|&own| own == node);
    let mut bodies = clips.to_vec();
    bodies.iter_mut().for_each(|clip| clip.tracks.retain(|track| !is_face(track.node)));
    let mut moved = retarget(&bodies)?;
    for (before, after) in clips.iter().zip(&mut moved.clips) {
        carry(&animation, target, before, after, &mut moved.notes);
    }
    Ok(moved)
}

fn carry(animation: &Vrm, target: &Scene, before: &Clip, after: &mut Clip, notes: &mut Notes) {
    let (known, times) = (expressions(target), before.frame_times());
    // Expressions that share a blend shape add up.
    let mut weights = BTreeMap::<(usize, usize), Vec<f64>>::new();
    for (name, &node) in &animation.expression_nodes {
        let translation = before.tracks.iter().rev().find_map(|track| match &track.channel {
            Channel::Translation(curve) if track.node == node => Some(curve),
            _ => None,
        });
        let Some(curve) = translation.filter(|curve| curve.values.iter().any(|value| value.x > 0.0)) else { continue };
        let Some(expression) = known.get(&name.to_lowercase()).filter(|known| !known.shapes.is_empty()) else {
            notes.add("expressions are dropped, as the target has none of that name and no such blend shape", name);
            continue;
        };
        for part in &expression.shapes {
            let sums = weights.entry((part.node, part.shape)).or_insert_with(|| vec![0.0; times.len()]);
            for (sum, &time) in sums.iter_mut().zip(times.iter()) {
                let weight = curve.sample(time).x.clamp(0.0, 1.0);
                *sum += part.weight * if expression.is_binary { f64::from(u8::from(weight > 0.5)) } else { weight };
            }
        }
    }
    let track = |((node, shape), values)| {
        Track::new(node, Channel::Weight { shape, curve: Curve::linear(times.clone(), values) })
    };
    after.tracks.extend(weights.into_iter().map(track));
    if before.tracks.iter().any(|track| Some(track.node) == animation.gaze) {
        notes.add("the gaze of a VRM animation is dropped", &before.name);
    }
}

/// By their names in lower case: a scene's blend shapes, and before those an avatar's expressions.
fn expressions(scene: &Scene) -> BTreeMap<String, Expression> {
    let mut all = BTreeMap::<String, Expression>::new();
    for (node, mesh) in scene.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.mesh?))) {
        for (shape, about) in scene.meshes[mesh].shapes.iter().enumerate() {
            all.entry(about.name.to_lowercase()).or_default().shapes.push(ShapeWeight { node, shape, weight: 1.0 });
        }
    }
    let stated = Vrm::of(scene).into_iter().flat_map(|vrm| vrm.expressions);
    all.extend(stated.map(|(name, expression)| (name.to_lowercase(), expression)));
    all
}

/// The blend-shape tracks of `clip` as expressions. Each takes the name of the avatar's expression that is that shape
/// alone, or else the shape's own.
pub fn of_blend_shapes(scene: &Scene, clip: &Clip) -> BTreeMap<String, Curve<DVec3>> {
    let (stated, times) = (Vrm::of(scene).map(|vrm| vrm.expressions).unwrap_or_default(), clip.frame_times());
    let mut found = BTreeMap::new();
    for &Track { node, ref channel, .. } in &clip.tracks {
        let (Channel::Weight { shape, curve }, Some(mesh)) = (channel, scene.nodes[node].mesh) else { continue };
        let alone = [ShapeWeight { node, shape: *shape, weight: 1.0 }];
        let name = stated.iter().find(|(_, expression)| expression.shapes == alone).map(|(name, _)| name);
        let name = Some(name.unwrap_or(&scene.meshes[mesh].shapes[*shape].name).clone()).filter(|n| !n.is_empty());
        if curve.values.iter().any(|&weight| weight != 0.0) {
            let values = times.iter().map(|&time| DVec3::X * curve.sample(time)).collect();
            found.insert(name.unwrap_or_else(|| format!("shape{shape}")), Curve::linear(Arc::clone(&times), values));
        }
    }
    found
}
