//! Rules about the rig, whatever its clips do.

use std::collections::HashSet;

use rigline_scene::{Influence, Limit, Node, Notes, Scene, Surface};

use super::{Fault, finding::length, settings::Pattern};
use crate::extent;

/// What Unreal skins by default.
const INFLUENCES: f64 = 8.0;
/// The most that an 8-bit joint index reaches.
const JOINTS: f64 = 256.0;
// In metres. A character outside these has most likely been exported in the wrong unit.
const SMALLEST: f64 = 0.02;
const LARGEST: f64 = 50.0;

pub fn weights(scene: &Scene, notes: &Notes, limit: Option<f64>) -> Vec<Fault> {
    let count = |test: fn(&[Influence]) -> bool| {
        skinned(scene).flat_map(|(_, surface)| surface.influences.iter()).filter(|vertex| test(vertex)).count()
    };
    let unbalanced =
        notes.iter().filter(|note| note.message.contains("weights did not sum to 1")).map(|note| note.count);
    let fault = |count: usize, what: &str, remedy| {
        let what = format!("the skin has {what} on {count} of its vertices");
        (count as f64 > limit.unwrap_or(0.0)).then(|| Fault::new(count as f64, what, remedy))
    };
    let faults = [
        fault(count(<[_]>::is_empty), "no weights", "paint them, or they stay behind"),
        fault(count(|vertex| vertex.iter().any(|i| i.weight < 0.0)), "negative weights", "clamp them"),
        // Most exporters leave these, and most engines normalise them.
        fault(unbalanced.sum(), "weights that do not sum to 1", "`rigline convert` mends them").map(Fault::harmless),
    ];
    faults.into_iter().flatten().collect()
}

pub fn influences(scene: &Scene, limit: Option<f64>) -> Vec<Fault> {
    let limit = limit.unwrap_or(INFLUENCES);
    let fault = |(node, surface): (&Node, &Surface)| {
        let most = surface.influences.most() as f64;
        let what = format!("mesh `{}` has {most} influences on a vertex, and the limit is {limit}", node.name);
        (most > limit).then(|| Fault::new(most, what, "limit the influences when exporting"))
    };
    skinned(scene).filter_map(fault).collect()
}

pub fn scale(scene: &Scene, limit: Option<f64>) -> Vec<Fault> {
    let mut faults = Vec::new();
    let corners = joints(scene).next().and_then(|_| extent(scene, &scene.rest_pose()));
    let size = corners.map_or(0.0, |[low, high]| (high - low).max_element());
    if size > 0.0 && !(SMALLEST..=limit.unwrap_or(LARGEST)).contains(&size) {
        faults.push(Fault::new(size, format!("the rig measures {}", length(size)), "check the unit of the export"));
    }
    for (index, node) in joints(scene) {
        let scale = node.rest.scale;
        let unevenness = scale.abs().max_element() / scale.abs().min_element();
        if scale.min_element() < 0.0 {
            let remedy = "mirror it by rotation, as some engines cannot by scale";
            faults.push(Fault::new(scale.min_element().abs(), "has a negative scale", remedy).at(index));
        } else if unevenness > 1.01 && !scene.children(index).is_empty() {
            let what =
                format!("is scaled {unevenness:.2} times more on one axis than another, which shears its children");
            faults.push(Fault::new(unevenness, what, "apply the scale").at(index));
        }
    }
    faults
}

pub fn duplicate_names(scene: &Scene) -> Vec<Fault> {
    let mut faults = Vec::new();
    for skeleton in scene.skeletons() {
        let mut seen = HashSet::new();
        let named = skeleton.joints.iter().map(|joint| joint.node).filter(|&node| !scene.nodes[node].name.is_empty());
        for node in named.filter(|&node| !seen.insert(&scene.nodes[node].name)) {
            faults.push(Fault::new(1.0, "names more than one joint", "rename one, as engines bind by name").at(node));
        }
    }
    faults
}

pub fn missing_textures(scene: &Scene) -> Vec<Fault> {
    let missing = scene.images.iter().filter(|image| image.bytes.is_none());
    let remedy = "put it beside the asset, or name its tree with --root";
    let what = |name: &str| format!("texture `{name}` is missing");
    missing.map(|image| Fault::new(1.0, what(image.path.as_ref().unwrap_or(&image.name)), remedy)).collect()
}

pub fn joint_budget(scene: &Scene, limit: Option<f64>) -> Vec<Fault> {
    let limit = limit.unwrap_or(JOINTS).min(Limit::JOINTS.most());
    let skeletons = scene.skeletons();
    let over = skeletons.iter().filter(|skeleton| skeleton.joints.len() as f64 > limit);
    over.map(|skeleton| {
        let what = format!("heads a skeleton of {} joints, and the budget is {limit}", skeleton.joints.len());
        let remedy = match skeleton.joints.len() as f64 > Limit::JOINTS.most() {
            true => "leave out joints that move no skin, as with so many its motion cannot be checked",
            false => "leave out joints that move no skin",
        };
        Fault::new(skeleton.joints.len() as f64, what, remedy).at(skeleton.joints[0].node)
    })
    .collect()
}

pub fn naming(scene: &Scene, pattern: &Pattern) -> Vec<Fault> {
    let misnamed = joints(scene).filter(|(_, node)| !pattern.whole.is_match(&node.name));
    misnamed
        .map(|(node, _)| Fault::new(1.0, format!("does not match `{}`", pattern.text), "rename it").at(node))
        .collect()
}

fn joints(scene: &Scene) -> impl Iterator<Item = (usize, &Node)> {
    scene.nodes.iter().enumerate().filter(|(_, node)| node.is_joint)
}

fn skinned(scene: &Scene) -> impl Iterator<Item = (&Node, &Surface)> {
    let meshes = scene.nodes.iter().filter_map(|node| Some((node, &scene.meshes[node.skin.and(node.mesh)?])));
    meshes.flat_map(|(node, mesh)| mesh.surfaces.iter().map(move |surface| (node, surface)))
}
