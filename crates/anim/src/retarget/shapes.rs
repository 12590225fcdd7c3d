//! Tracks of blend shapes and custom properties, which go by name.

use std::collections::HashMap;

use rigline_scene::{Channel, Clip, Curve, Notes, Scene, Track};

/// Copies them from `before` to `after`. `pairs` are nodes of the source and the target that move as one.
pub fn carry_over(
    [source, target]: [&Scene; 2],
    pairs: &[[usize; 2]],
    before: &Clip,
    after: &mut Clip,
    notes: &mut Notes,
) {
    let mut weights: HashMap<&str, &Curve<f64>> = HashMap::new();
    let target_shapes: Vec<(usize, usize, &str)> = (0..target.nodes.len())
        .flat_map(|node| shape_names(target, node).enumerate().map(move |(shape, name)| (node, shape, name)))
        .collect();
    for Track { node, channel, .. } in &before.tracks {
        let (Channel::Weight { curve, .. } | Channel::Property { curve, .. }) = channel else { continue };
        let changes = curve.values.iter().any(|&value| value != curve.values[0]);
        if let Channel::Weight { shape, .. } = channel {
            let name = shape_names(source, *node).nth(*shape).unwrap_or_default();
            if !name.is_empty() && target_shapes.iter().any(|shape| shape.2 == name) {
                weights.entry(name).or_insert(curve);
            } else if changes {
                notes.add("blend-shape tracks are dropped, as the target has no shape of that name", name);
            }
        } else if let Channel::Property { name, .. } = channel {
            match pairs.iter().find(|&&[from, to]| from == *node && target.nodes[to].properties.contains_key(name)) {
                Some(&[_, to]) => after.tracks.push(Track::new(to, channel.clone())),
                None if changes => notes.add("property tracks are dropped, as the target lacks the property", name),
                None => {}
            }
        }
    }
    for (node, shape, name) in target_shapes {
        let track = |curve: &&Curve<f64>| Track::new(node, Channel::Weight { shape, curve: (*curve).clone() });
        after.tracks.extend(weights.get(name).map(track));
    }
}

fn shape_names(scene: &Scene, node: usize) -> impl Iterator<Item = &str> {
    scene.nodes[node].mesh.into_iter().flat_map(|mesh| &scene.meshes[mesh].shapes).map(|shape| shape.name.as_str())
}
