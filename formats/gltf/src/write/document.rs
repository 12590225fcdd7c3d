//! The top level of the document.

use std::collections::BTreeSet;

use rigline_scene::{Notes, Scene};
use serde_json::Value;

use super::{Put, Writer, element};
use crate::{
    about, extensions,
    json::{Object, peek, walk},
    kept,
};

pub fn is_intact(scene: &Scene, had: &kept::Counts) -> bool {
    scene.nodes.len() >= had.nodes
        && scene.meshes.len() >= had.meshes
        && scene.materials.len() >= had.materials
        && scene.images.len() >= had.images
        && scene.cameras.len() >= had.cameras
}

pub fn start(writer: &Writer) -> Object {
    let mut root = Object::new();
    root.put("asset", Object::new());
    let mut extras = writer.scene.properties.clone();
    extras.retain(|key, _| about::stated(writer.scene, key).is_none());
    root.extend(element(Some(&writer.kept.json), "", &extras));
    let rewritten = ["scene", "scenes", "textures", "samplers", "extensionsUsed", "extensionsRequired"];
    root.retain(|key, _| !rewritten.contains(&key.as_str()));
    root.part("asset", |asset| {
        asset.put("version", "2.0");
        asset.put("generator", concat!("rigline ", env!("CARGO_PKG_VERSION")));
        asset.put_some("copyright", about::stated(writer.scene, about::COPYRIGHT).cloned());
    });
    root
}

/// Lists the extensions that `root` uses, after dropping each that no longer `stays` right. The `stale` ones have been
/// dropped in places already.
pub fn declare_extensions(
    root: &mut Object,
    kept: &kept::Document,
    stays: impl Fn(&str) -> bool,
    stale: &BTreeSet<String>,
    also_required: &[&str],
    notes: &mut Notes,
) {
    let declared = |key| peek::<Vec<String>>(kept.json.get(key)).unwrap_or_default().into_iter();
    // An extension may be a bare declaration, with no object anywhere.
    let is_unknown = |name: &String| !extensions::is_encoding(name) && !extensions::stands_alone(name);
    let mut used: BTreeSet<_> =
        declared("extensionsUsed").filter(|name| stays(name) && is_unknown(name) && !stale.contains(name)).collect();
    let mut dropped = BTreeSet::new();
    walk(root, &mut |object| {
        let Some(all) = object.get_mut("extensions").and_then(Value::as_object_mut) else { return };
        let had = all.len();
        all.retain(|name, _| {
            let stays = stays(name);
            if stays { &mut used } else { &mut dropped }.insert(name.clone());
            stays
        });
        if all.is_empty() && had > 0 {
            object.shift_remove("extensions");
        }
    });
    for name in dropped {
        notes.add(format!("the glTF extension {name} is dropped: it may refer to parts that were removed"), "");
    }
    if kept.was_compressed {
        notes.add("Draco or meshopt data is written uncompressed", "");
    }
    let required = declared("extensionsRequired").chain(also_required.iter().map(|&name| name.to_owned()));
    let required: BTreeSet<_> = required.filter(|name| used.contains(name)).collect();
    root.put_list("extensionsUsed", used.into_iter().collect());
    root.put_list("extensionsRequired", required.into_iter().collect());
}
