//! Which properties a take animates.

use std::collections::{BTreeMap, HashMap};

use ufbx::{AnimCurve, AnimLayer, AnimProp, AnimStack, Element, PropFlags};

use super::{properties, timeline::moves};

/// Properties that take their value from another, by the element and name of that other. FBX 6 animates blend shapes
/// this way, through properties of their mesh.
pub struct Followers<'a>(HashMap<(u32, &'a str), Vec<(&'a Element, &'a str)>>);

/// One element's animated properties by name, each with its curves in every layer.
pub struct Animated<'a> {
    pub element: &'a Element,
    pub properties: BTreeMap<&'a str, Vec<&'a AnimProp>>,
}

impl<'a> Followers<'a> {
    pub fn new(file: &'a ufbx::Scene) -> Self {
        let mut followers: HashMap<_, Vec<_>> = HashMap::new();
        for link in file.connections_src.iter().filter(|link| !link.src_prop.is_empty()) {
            if link.dst.props.find_prop(&link.dst_prop).is_some_and(|prop| prop.flags.has_any(PropFlags::CONNECTED)) {
                let follower = (&*link.dst, &*link.dst_prop);
                followers.entry((link.src.element_id, &*link.src_prop)).or_default().push(follower);
            }
        }
        Self(followers)
    }

    pub fn of(&self, element: &Element, name: &'a str) -> &[(&'a Element, &'a str)] {
        self.0.get(&(element.element_id, name)).map_or(&[], Vec::as_slice)
    }

    /// In the file's order.
    pub fn animated(&self, stack: &'a AnimStack) -> impl Iterator<Item = Animated<'a>> + use<'a> {
        let mut elements = BTreeMap::new();
        for prop in props(stack) {
            let own = (&*prop.element, &*prop.prop_name);
            for &(element, name) in [own].iter().chain(self.of(own.0, own.1)) {
                let empty = || Animated { element, properties: BTreeMap::new() };
                elements.entry(element.element_id).or_insert_with(empty).properties.entry(name).or_default().push(prop);
            }
        }
        elements.into_values()
    }
}

pub fn is_muted(layer: &AnimLayer) -> bool {
    properties::is_set(&layer.element.props, "Mute")
}

/// The layers that play. The first always does, as ufbx blends the others onto it.
pub fn layers(stack: &AnimStack) -> impl Iterator<Item = &AnimLayer> {
    stack.layers.into_iter().enumerate().filter(|(index, layer)| *index == 0 || !is_muted(layer)).map(|(_, it)| it)
}

pub fn props(stack: &AnimStack) -> impl Iterator<Item = &AnimProp> {
    layers(stack).flat_map(|layer| &layer.anim_props)
}

pub fn curves(prop: &AnimProp) -> impl Iterator<Item = &AnimCurve> {
    prop.anim_value.curves.iter().filter_map(|curve| curve.as_deref())
}

pub fn moving_curves(prop: &AnimProp) -> impl Iterator<Item = &AnimCurve> {
    curves(prop).filter(|curve| moves(curve))
}

pub fn is_moving(prop: &AnimProp) -> bool {
    moving_curves(prop).next().is_some()
}
