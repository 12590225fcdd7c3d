//! The names of morph targets. glTF has no field for them, so each exporter has found its own place.

use std::collections::HashSet;

use rigline_scene::Surface;
use serde_json::Value;

use crate::{
    json::{Object, take_nested},
    kept,
};

/// Takes the usual list out of `mesh`. The result may be shorter than the list of targets.
pub fn take(mesh: &mut Object, surfaces: &[Surface]) -> Vec<String> {
    let primitives = || surfaces.iter().filter_map(|surface| surface.remainder.get::<kept::Surface>());
    let listed = |holder: &Object| {
        let extras = holder.get("extras")?;
        ["targetNames", "morphTargetNames"].into_iter().find_map(|key| texts(extras.get(key)?))
    };
    let usual = take_nested(mesh, "extras", "targetNames").as_ref().and_then(texts);
    (usual.or_else(|| listed(mesh)))
        .or_else(|| primitives().find_map(|primitive| listed(&primitive.json)))
        .or_else(|| primitives().find_map(|primitive| distinct(primitive, own_name)))
        .or_else(|| primitives().find_map(|primitive| distinct(primitive, accessor_name)))
        .unwrap_or_default()
}

fn texts(list: &Value) -> Option<Vec<String>> {
    let names: Vec<String> = list.as_array()?.iter().map(|name| name.as_str().unwrap_or("").to_owned()).collect();
    names.iter().any(|name| !name.is_empty()).then_some(names)
}

fn own_name(target: &kept::Attributes) -> Option<&str> {
    target.extras.as_ref()?.get("name")?.as_str()
}

/// FBX2glTF and Sketchfab name the accessor of a target's offsets after the shape.
fn accessor_name(target: &kept::Attributes) -> Option<&str> {
    target.labels.get("POSITION")?.accessor.get("name")?.as_str()
}

/// A name that every target has tells nothing.
fn distinct(primitive: &kept::Surface, name: fn(&kept::Attributes) -> Option<&str>) -> Option<Vec<String>> {
    let names: Vec<&str> = primitive.targets.iter().map(name).collect::<Option<_>>()?;
    let differ = !names.is_empty() && names.iter().collect::<HashSet<_>>().len() == names.len();
    differ.then(|| names.into_iter().map(str::to_owned).collect())
}
