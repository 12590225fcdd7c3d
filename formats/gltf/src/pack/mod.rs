//! Makes a GLB small for the web, with `KHR_mesh_quantization` and `EXT_meshopt_compression`.
//!
//! It works on what the writer wrote, and changes only how numbers are stored. Positions stay floats on a coarse grid,
//! so no node or bind matrix has to undo a quantisation.

mod clips;
mod meshes;
mod quantise;
mod steps;
mod streams;

use rigline_scene::{Error, Exported, NoSideFiles, Result, Scene};
use serde_json::Value;

use self::{quantise::Packed, steps::Steps, streams::Streams};
use crate::{
    extensions::{MESHOPT, QUANTISATION},
    glb,
    json::{Element, Object, peek, walk},
    kept,
    read::Data,
    write::Put,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Usual,
    /// For a scene that the usual one moves too far.
    Fine,
}

struct Packer<'a> {
    scene: &'a Scene,
    data: Data<'a>,
    steps: Steps,
    streams: Streams,
}

/// `exported` is the GLB that [`write()`](crate::write()) made of `scene`.
pub fn pack(scene: &Scene, exported: &Exported, precision: Precision) -> Result<Exported> {
    let mut notes = exported.notes.clone();
    let pinned = scene.remainder.get::<kept::Document>().map(|kept| &kept.pinned);
    if pinned.is_some_and(|pinned| !pinned.views.is_empty() || !pinned.accessors.is_empty()) {
        notes.add("it is not compressed, as one of its glTF extensions may refer to data by number", "");
        return Ok(Exported { notes, ..exported.clone() });
    }
    let (text, binary) = glb::split(&exported.bytes)?;
    let mut root = Element::root(serde_json::from_slice(text).map_err(|error| Error::invalid(error.to_string()))?);
    let data = Data::new(&mut root, binary, exported.bytes.len(), &NoSideFiles)?;
    let mut packer = Packer { scene, data, steps: Steps::new(scene, precision), streams: Streams::default() };
    let mut root = root.fields;

    for image in list(&mut root, "images") {
        if let Some(view) = peek(image.get("bufferView")) {
            image.put("bufferView", packer.streams.add_plain(packer.data.view(view)?));
        }
    }
    for node in list(&mut root, "nodes") {
        // Exporters leave rounding noise on the scale of every joint.
        let is_one = |scale: [f64; 3]| scale.iter().all(|axis| (axis - 1.0).abs() < 1e-6);
        node.retain(|key, value| key != "scale" || !peek(Some(&*value)).is_some_and(is_one));
    }
    packer.meshes(&mut root)?;
    for skin in list(&mut root, "skins") {
        let matrices = Packed::exact(&packer.data.accessor(index(skin, "inverseBindMatrices"))?);
        skin.put("inverseBindMatrices", packer.streams.add("bind", matrices));
    }
    for animation in list(&mut root, "animations") {
        packer.animation(animation)?;
    }

    let mut needs = Vec::new();
    needs.extend(packer.streams.is_compressed().then_some(MESHOPT[0]));
    needs.extend(root.contains_key("meshes").then_some(QUANTISATION));
    for key in ["extensionsUsed", "extensionsRequired"] {
        let had: Vec<String> = peek(root.get(key)).unwrap_or_default();
        root.put_list(key, had.iter().map(String::as_str).chain(needs.iter().copied()).collect());
    }
    let binary = packer.streams.finish(&mut root)?;
    walk(&mut root, &mut |object| object.values_mut().for_each(shorten));
    let bytes = glb::join(Value::from(root).to_string().as_bytes(), &binary)?;
    Ok(Exported { bytes, side_files: exported.side_files.clone(), notes })
}

fn list<'a>(object: &'a mut Object, key: &str) -> impl Iterator<Item = &'a mut Object> + use<'a> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// One that the writer always gives.
fn index(object: &Object, key: &str) -> usize {
    peek(object.get(key)).unwrap_or(usize::MAX)
}

/// Leaves numbers the digits that 32 bits hold, which is all that a browser draws with.
fn shorten(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Number(number) if number.is_f64() => {
            let short = number.as_f64().and_then(|long| (long as f32).to_string().parse::<f64>().ok());
            match short.filter(|short| short.is_finite()) {
                Some(short) if short.fract() == 0.0 && short.abs() < 1e9 => *value = (short as i64).into(),
                Some(short) => *value = short.into(),
                None => {}
            }
        }
        _ => {}
    }
}

fn refused(error: meshoptimizer_rs::Error) -> Error {
    Error::new(format!("meshopt cannot compress it ({error})"), "write it without the preset")
}
