//! From a scene to bytes.

mod buffer;
mod camera;
mod clip;
mod document;
mod keys;
mod light;
mod material;
mod mesh;
mod node;
mod primitive;
mod renumber;
mod rig;
mod setting;
mod texture;
mod vertices;
mod weights;

use rigline_scene::{Axis, Exported, Notes, Properties, Result, Scene, SideFile};
use serde_json::Value;

use self::{buffer::Buffer, light::Lights, rig::Rig, texture::Textures};
use crate::{extensions, glb, json::Object, kept, uri};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Glb,
    Json,
}

/// What every part of the writer needs.
struct Writer<'a> {
    scene: &'a Scene,
    /// Empty unless the scene came from glTF.
    kept: &'a kept::Document,
    /// Whether all that the source had is still there, so that the indices in kept JSON still hold.
    is_intact: bool,
    buffer: Buffer,
    notes: Notes,
}

/// Side files are named after `stem`, the output's file name without its extension.
pub fn write(scene: &Scene, container: Container, stem: &str) -> Result<Exported> {
    let scene = &*scene.with_lights_along(Axis::NegativeZ);
    let nothing = kept::Document::default();
    let kept = scene.remainder.get().unwrap_or(&nothing);
    let is_intact = document::is_intact(scene, &kept.counts);
    let buffer = if is_intact { Buffer::around(&kept.pinned) } else { Buffer::default() };
    let mut writer = Writer { scene, kept, is_intact, buffer, notes: Notes::default() };

    let mut textures = Textures::new(&mut writer, (container == Container::Json).then_some(stem));
    let materials: Vec<_> = scene.materials.iter().map(|m| material::write(&mut writer, m, &mut textures)).collect();
    let rig = Rig::new(&mut writer);
    let meshes = mesh::write_all(&mut writer, &rig, &materials)?;
    let lights = Lights::new(&mut writer);
    let clips = clip::write_all(&mut writer, &meshes, &lights);
    let cameras = scene.cameras.iter().map(|camera| camera::write(camera, &mut writer.notes)).collect();

    let mut root = document::start(&writer);
    node::put_scenes(&mut root, &writer, &rig);
    root.put_list("nodes", node::write_all(&mut writer, &rig, &meshes, &lights));
    lights.finish(&mut root);
    root.put_list("skins", rig.skins);
    root.put_list("meshes", meshes.json);
    root.put_list("materials", materials.into_iter().map(|material| material.json).collect());
    root.put_list("cameras", cameras);
    root.put_list("animations", clips);
    let (mut side_files, required) = textures.finish(&mut root);
    let (places, has_nodes) = (renumber::new_places(&writer), scene.nodes.len() >= kept.counts.nodes);
    let Writer { buffer, mut notes, .. } = writer;
    let binary = buffer.finish(&mut root, &mut notes);
    let path = format!("{stem}.bin");
    if !binary.is_empty() {
        let mut buffer = kept.buffer.clone();
        buffer.put("byteLength", binary.len());
        buffer.put_some("uri", (container == Container::Json).then(|| uri::from_path(&path)));
        root.put_list("buffers", vec![buffer]);
    }
    let stale = renumber::clips_in_extensions(&mut root, &places, &mut notes);
    let stays =
        |name: &str| is_intact || extensions::stands_alone(name) || (has_nodes && extensions::names_only_nodes(name));
    document::declare_extensions(&mut root, kept, stays, &stale, &required, &mut notes);

    let root = Value::from(root);
    let bytes = match container {
        // This is much faster than `to_string`, and cannot fail for a `Value`.
        Container::Glb => glb::join(&serde_json::to_vec(&root).unwrap_or_default(), &binary)?,
        Container::Json => {
            side_files.extend((!binary.is_empty()).then(|| SideFile { path, bytes: binary.into() }));
            format!("{root:#}\n").into_bytes()
        }
    };
    Ok(Exported { bytes, side_files, notes })
}

/// An element's object: what was kept of it, with its name and properties.
fn element(kept: Option<&Object>, name: &str, properties: &Properties) -> Object {
    let mut object = Object::new();
    object.put_unless("name", name, "");
    object.extend(kept.cloned().unwrap_or_default());
    if !properties.is_empty() {
        let mut extras = properties.clone();
        // Extras that were not an object make way, and are kept among the properties.
        if let Some(old) = object.shift_remove("extras").filter(|old| !old.is_object() && !old.is_null()) {
            extras.entry("extras").or_insert(old);
        }
        object.put("extras", extras);
    }
    object
}

/// glTF leaves out empty lists and default values.
pub trait Put {
    fn put(&mut self, key: &str, value: impl Into<Value>);

    /// The object at `key`, which is made if it is not there.
    fn part(&mut self, key: &str, edit: impl FnOnce(&mut Object));

    fn put_some(&mut self, key: &str, value: Option<impl Into<Value>>) {
        value.into_iter().for_each(|value| self.put(key, value));
    }

    fn put_unless<T: Into<Value> + PartialEq>(&mut self, key: &str, value: T, default: T) {
        self.put_some(key, (value != default).then_some(value));
    }

    fn put_list<T: Into<Value>>(&mut self, key: &str, list: Vec<T>) {
        self.put_some(key, (!list.is_empty()).then_some(list));
    }
}

impl Put for Object {
    fn put(&mut self, key: &str, value: impl Into<Value>) {
        self.insert(key.to_owned(), value.into());
    }

    fn part(&mut self, key: &str, edit: impl FnOnce(&mut Object)) {
        let slot = self.entry(key).or_insert(Value::Null);
        let mut part = if let Value::Object(part) = slot.take() { part } else { Object::new() };
        edit(&mut part);
        *slot = part.into();
    }
}
