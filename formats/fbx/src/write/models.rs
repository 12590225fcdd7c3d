//! Nodes, which FBX calls models.

use std::collections::HashSet;

use glam::DVec3;
use rigline_scene::{Node, RawScene, Setting, Space};

use super::{
    attributes::{self, Control, subclass},
    document::{Document, Id, ROOT},
    properties::Props,
};
use crate::{conventions::LCL, kept, placement::Placement};

/// Returns each node's model, and the properties that its settings key. A node that `is_spent` has no model, and
/// nothing refers to it.
pub fn write(
    scene: &RawScene,
    is_spent: &[bool],
    space: Space,
    document: &mut Document,
) -> (Vec<Option<Id>>, Vec<Vec<Control>>) {
    let keyed = scene.clips.iter().flat_map(|clip| clip.settings());
    let blinking: HashSet<usize> =
        keyed.filter(|(_, it, _)| *it == Setting::Visibility).map(|(node, ..)| node).collect();
    let rescale = scene.source.space.unit_metres / space.unit_metres;
    let mut add = |index: usize| model(&scene.nodes[index], blinking.contains(&index), rescale, document);
    let models: Vec<_> = (0..scene.nodes.len()).map(|index| (!is_spent[index]).then(|| add(index))).collect();

    let mut order: Vec<usize> = (0..scene.nodes.len()).collect();
    order.sort_by_key(|&index| scene.nodes[index].remainder.get::<kept::Node>().and_then(|kept| kept.level));
    let mut controls: Vec<Vec<Control>> = scene.nodes.iter().map(|_| Vec::new()).collect();
    for index in order {
        let (node, Some(model)) = (&scene.nodes[index], models[index]) else { continue };
        document.connect(model, node.parent.and_then(|parent| models[parent]).unwrap_or(ROOT));
        if node.mesh.is_none() {
            let attribute;
            (attribute, controls[index]) = attributes::write(scene, node, space, document);
            document.connect(attribute, model);
        }
        if blinking.contains(&index) {
            let stated = f64::from(!node.is_hidden);
            controls[index].push(Control {
                setting: Setting::Visibility,
                object: model,
                property: "Visibility",
                stated,
            });
        }
    }
    (models, controls)
}

/// A node's `Lcl` translation, rotation and scaling at rest.
pub fn at_rest(node: &Node) -> [DVec3; 3] {
    let (placement, rest) = (Placement::of(node), node.rest);
    let angles = placement.gimbal().angles(rest.rotation, placement.angles);
    [rest.translation - placement.shift(rest.rotation, rest.scale), angles, rest.scale]
}

/// `rescale` takes a length from the source's unit to the file's.
fn model(node: &Node, blinks: bool, rescale: f64, document: &mut Document) -> Id {
    let placement = Placement::of(node);
    let vectors = [
        ("RotationOffset", placement.rotation_offset),
        ("RotationPivot", placement.rotation_pivot),
        ("ScalingOffset", placement.scaling_offset),
        ("ScalingPivot", placement.scaling_pivot),
        ("PreRotation", placement.pre_rotation),
        ("PostRotation", placement.post_rotation),
    ];
    let used = vectors.into_iter().filter(|(_, vector)| *vector != DVec3::ZERO);
    let mut props = (used.fold(Props::default(), |props, (name, vector)| props.vector(name, vector)))
        .choice("RotationOrder", placement.order as i32)
        .flag("RotationActive", true)
        .choice("InheritType", placement.inherit as i32)
        .int("DefaultAttributeIndex", 0);
    for (name, value) in LCL.into_iter().zip(at_rest(node)) {
        props = props.add(name, [name, "", "A"], value.to_array());
    }
    if node.is_hidden || blinks {
        props = props.add("Visibility", ["Visibility", "", "A"], [f64::from(!node.is_hidden)]);
    }
    if let Some(kept) = node.remainder.get::<kept::Node>() {
        props = props.kept(&kept.properties, rescale);
    }
    let props = props.users(&node.properties, &mut document.notes);
    document.add(("Model", "Model", subclass(node)), &node.name, |model| {
        model.field("Version", 232).child(props).field("Culling", "CullingOff")
    })
}
