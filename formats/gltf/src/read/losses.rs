//! What a document holds beyond the model.

use std::collections::BTreeSet;

use rigline_scene::{Notes, RawScene, Setting};
use serde_json::Value;

use crate::{
    extensions::{
        self, ANIMATION_POINTER, BASIS, EMISSIVE_STRENGTH, INSTANCING, LIGHTS, TEXTURE_TRANSFORM, VISIBILITY, WEBP,
    },
    json::{Object, peek, walk},
    kept,
};

/// A sampler's filter for pixel art.
const NEAREST: usize = 9728;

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
                ANIMATION_POINTER | BASIS | EMISSIVE_STRENGTH | LIGHTS | TEXTURE_TRANSFORM | VISIBILITY | WEBP => {}
                INSTANCING => losses.add(format!("the instances of {name} are dropped: each mesh is shown once"), ""),
                _ => losses.add(format!("the glTF extension {name} is dropped"), ""),
            }
        }
        losses.add_count("glTF extras that are not custom properties are dropped", self.loose_extras);
        let scenes = root.get("scenes").and_then(Value::as_array).map_or(0, Vec::len);
        losses.add_count("glTF scenes are merged into one", if scenes > 1 { scenes } else { 0 });
        for clip in &scene.clips {
            // An orthographic camera's width zooms with its height.
            let zooms = clip.settings().any(|(_, setting, _)| setting == Setting::ViewHalfHeight);
            for other in clip.remainder.get::<kept::Clip>().iter().flat_map(|kept| &kept.others) {
                let pointer = extensions::pointer(&other.channel.target).unwrap_or(&clip.name);
                if !(zooms && pointer.ends_with("/xmag")) {
                    losses.add("channels that animate materials, extras or other glTF properties are dropped", pointer);
                }
            }
        }
        mesh_losses(scene, &mut losses);
        filter_losses(root, &mut losses);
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

/// The names of morph targets do not count.
fn has_extras(object: &Object) -> bool {
    let is_filled = |extras: &Object| extras.keys().any(|key| key != "targetNames");
    object.get("extras").is_some_and(|extras| !extras.is_null() && extras.as_object().is_none_or(is_filled))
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

fn filter_losses(root: &Object, losses: &mut Notes) {
    let is_nearest = |texture: &&Value| {
        let sampler = peek::<usize>(texture.get("sampler")).and_then(|index| root.get("samplers")?.get(index));
        sampler.is_some_and(|sampler| ["magFilter", "minFilter"].iter().any(|key| sampler[key] == NEAREST))
    };
    let count = root.get("textures").and_then(Value::as_array).into_iter().flatten().filter(is_nearest).count();
    losses.add_count("textures with the nearest-pixel filter become smooth: only glTF states a filter", count);
}
