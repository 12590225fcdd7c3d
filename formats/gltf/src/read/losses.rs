//! What a document holds beyond the model.

use std::collections::BTreeSet;

use rigline_scene::{Notes, RawScene};
use serde_json::Value;

use crate::{
    extensions::{self, ANIMATION_POINTER, BASIS, EMISSIVE_STRENGTH, INSTANCING, TEXTURE_TRANSFORM, WEBP},
    json::{Object, peek, walk},
    kept,
};

/// The lists whose elements have `extras` as their properties.
const WITH_PROPERTIES: [&str; 6] = ["nodes", "meshes", "skins", "materials", "cameras", "animations"];

/// A look over the whole document, before it is taken apart.
#[derive(Default)]
pub struct Survey {
    extensions: BTreeSet<String>,
    /// How many `extras` will not become properties.
    loose_extras: usize,
    /// Those that extensions seem to name.
    pub accessors: BTreeSet<usize>,
    pub views: BTreeSet<usize>,
}

impl Survey {
    pub fn new(root: &mut Object, notes: &mut Notes) -> Self {
        let mut survey = Self::default();
        walk(root, &mut |object| survey.visit(object));
        let elements = WITH_PROPERTIES.iter().filter_map(|key| root.get(*key)?.as_array()).flatten();
        let holders = elements.filter_map(Value::as_object).chain([&*root]);
        survey.loose_extras -= holders.filter(|object| has_extras(object) && object["extras"].is_object()).count();
        for name in peek::<Vec<String>>(root.get("extensionsRequired")).unwrap_or_default() {
            if !(extensions::is_encoding(&name) || extensions::stands_alone(&name)) {
                notes.add(format!("the file requires the extension {name}, which is kept but not interpreted"), "");
            }
        }
        survey
    }

    pub fn is_compressed(&self) -> bool {
        self.extensions.iter().any(|name| extensions::is_compression(name))
    }

    pub fn may_point_at_data(&self) -> bool {
        self.extensions.iter().any(|name| !extensions::is_encoding(name) && !extensions::stands_alone(name))
    }

    /// What an export to another format loses.
    pub fn losses(&self, scene: &RawScene, root: &Object) -> Notes {
        let mut losses = Notes::default();
        for name in self.extensions.iter().filter(|name| !extensions::is_encoding(name)) {
            match name.as_str() {
                ANIMATION_POINTER | BASIS | EMISSIVE_STRENGTH | TEXTURE_TRANSFORM | WEBP => {}
                INSTANCING => losses.add(format!("the instances of {name} are dropped: each mesh is shown once"), ""),
                _ => losses.add(format!("the glTF extension {name} is dropped"), ""),
            }
        }
        losses.add_count("glTF extras that are not custom properties are dropped", self.loose_extras);
        if root.get("asset").and_then(|asset| asset.get("copyright")?.as_str()).is_some_and(|text| !text.is_empty()) {
            losses.add("the glTF copyright notice is dropped", "");
        }
        let scenes = root.get("scenes").and_then(Value::as_array).map_or(0, Vec::len);
        losses.add_count("glTF scenes are merged into one", if scenes > 1 { scenes } else { 0 });
        for clip in &scene.clips {
            for _ in clip.remainder.get::<kept::Clip>().iter().flat_map(|kept| &kept.others) {
                losses.add("channels that animate materials, cameras, lights or extras are dropped", &clip.name);
            }
        }
        mesh_losses(scene, &mut losses);
        material_losses(scene, &mut losses);
        losses
    }

    fn visit(&mut self, object: &mut Object) {
        self.loose_extras += usize::from(has_extras(object));
        for (name, value) in object.get_mut("extensions").and_then(Value::as_object_mut).into_iter().flatten() {
            self.extensions.insert(name.clone());
            if let Some(extension) = value.as_object_mut().filter(|_| !extensions::is_encoding(name)) {
                walk(extension, &mut |part| self.find_data(part));
            }
        }
    }

    /// Data that only an extension uses is found by being unused. These keys find what it shares with the core.
    fn find_data(&mut self, part: &Object) {
        let attributes = part.get("attributes").and_then(Value::as_object).into_iter().flat_map(Object::values);
        let named = ["accessor", "indices", "input", "output"].into_iter().filter_map(|key| part.get(key));
        self.accessors.extend(attributes.chain(named).filter_map(Value::as_u64).map(|index| index as usize));
        self.views.extend(peek::<usize>(part.get("bufferView")));
    }
}

fn has_extras(object: &Object) -> bool {
    object.get("extras").is_some_and(|extras| !extras.is_null() && extras.as_object().is_none_or(|o| !o.is_empty()))
}

fn mesh_losses(scene: &RawScene, losses: &mut Notes) {
    for mesh in &scene.meshes {
        let surfaces = || mesh.surfaces.iter().filter_map(|surface| surface.remainder.get::<kept::Surface>());
        for (semantic, _) in surfaces().flat_map(|surface| &surface.attributes.others) {
            losses.add("custom vertex attributes are dropped", semantic);
        }
        if surfaces().flat_map(|surface| &surface.targets).any(|target| !target.others.is_empty()) {
            losses.add("what blend shapes do to tangents, UVs and colours is dropped", &mesh.name);
        }
    }
}

fn material_losses(scene: &RawScene, losses: &mut Notes) {
    for material in &scene.materials {
        let references = material.textures.values().filter_map(|texture| texture.remainder.get::<kept::Texture>());
        let mut factors = references.flat_map(|kept| ["scale", "strength"].map(|key| peek::<f64>(kept.json.get(key))));
        if factors.any(|factor| factor.is_some_and(|factor| factor != 1.0)) {
            losses.add("the strength of a normal or occlusion texture is dropped", &material.name);
        }
    }
}
