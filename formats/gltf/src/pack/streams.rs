//! The packed buffer. Data of one kind shares a view, which compresses better and takes less JSON.

use std::collections::{BTreeMap, HashMap};

use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};
use rigline_scene::Result;
use serde_json::{Value, json};

use super::{
    quantise::{Packed, workspace},
    refused,
};
use crate::{
    array::{Array, Component, Layout},
    extensions::MESHOPT,
    json::Object,
    write::Put,
};

const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// What the accessors of one view have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    group: String,
    target: Option<u32>,
    mode: &'static str,
    filter: Option<&'static str>,
    stride: usize,
}

#[derive(Default)]
pub struct Streams {
    /// Each with the number of its view.
    streams: BTreeMap<Kind, (usize, Vec<u8>)>,
    /// So far, the images.
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Object>,
    /// Equal data is stored once.
    known: HashMap<(String, Packed), usize>,
}

impl Streams {
    pub const TIMES: &str = "times";

    /// The number of a view of bytes that are compressed already.
    pub fn add_plain(&mut self, bytes: &[u8]) -> usize {
        let mut view = Object::new();
        place(&mut self.binary, bytes, &mut view);
        self.views.push(view.into());
        self.views.len() - 1
    }

    /// The number of an accessor.
    pub fn add(&mut self, group: &str, packed: Packed) -> usize {
        self.add_elements(group, None, packed)
    }

    /// `group` ends in the attribute's name.
    pub fn add_attribute(&mut self, group: &str, packed: Packed) -> usize {
        self.add_elements(group, Some(VERTICES), packed)
    }

    pub fn add_indices(&mut self, indices: &[u32], are_triangles: bool) -> usize {
        // The largest number of a type is reserved.
        let component = if indices.iter().all(|&index| index < 0xffff) { Component::U16 } else { Component::U32 };
        let Array { layout, bytes, .. } = Array::from_integers(component, 1, indices);
        let (mode, stride) = (if are_triangles { "TRIANGLES" } else { "INDICES" }, component.size());
        let kind = Kind { group: String::new(), target: Some(INDICES), mode, filter: None, stride };
        self.store(kind, Packed { layout, filter: None, bytes })
    }

    pub fn is_compressed(&self) -> bool {
        !self.streams.is_empty()
    }

    /// Puts the accessors, views and buffers into `root`, and returns the GLB's binary chunk.
    pub fn finish(mut self, root: &mut Object) -> Result<Vec<u8>> {
        let mut unpacked = 0_usize;
        for (kind, (index, bytes)) in &self.streams {
            let (mut view, mut extension) = (Object::new(), Object::new());
            place(&mut self.binary, &compress(kind, bytes).map_err(refused)?, &mut extension);
            extension.put("byteStride", kind.stride);
            extension.put("count", bytes.len() / kind.stride);
            extension.put("mode", kind.mode);
            extension.put_some("filter", kind.filter);
            view.put("buffer", 1);
            view.put_unless("byteOffset", unpacked, 0);
            view.put("byteLength", bytes.len());
            view.put_some("byteStride", (kind.target == Some(VERTICES)).then_some(kind.stride));
            view.put_some("target", kind.target);
            view.part("extensions", |all| all.put(MESHOPT[0], extension));
            (self.views[*index], unpacked) = (view.into(), (unpacked + bytes.len()).next_multiple_of(4));
        }
        let stored = (!self.binary.is_empty()).then(|| json!({ "byteLength": self.binary.len() }));
        let fallback = json!({ "byteLength": unpacked, "extensions": { MESHOPT[0]: { "fallback": true } } });
        root.put_list("buffers", stored.into_iter().chain((unpacked > 0).then_some(fallback)).collect());
        root.put_list("bufferViews", self.views);
        root.put_list("accessors", self.accessors);
        Ok(self.binary)
    }

    fn add_elements(&mut self, group: &str, target: Option<u32>, packed: Packed) -> usize {
        let (filter, stride) = (packed.filter, packed.stride());
        self.store(Kind { group: group.into(), target, mode: "ATTRIBUTES", filter, stride }, packed)
    }

    fn store(&mut self, kind: Kind, packed: Packed) -> usize {
        let key = (format!("{}{}", kind.mode, kind.group), packed);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let (packed, mut accessor) = (&key.1, Object::new());
        let (count, is_times) = (packed.bytes.len() / kind.stride, kind.group == Self::TIMES);
        let has_bounds = is_times || kind.group.ends_with("POSITION");
        let (view, bytes) = self.streams.entry(kind).or_insert_with(|| {
            self.views.push(Value::Null);
            (self.views.len() - 1, Vec::new())
        });
        // The times of a short clip are the first of a longer one's.
        let mut starts = (0..bytes.len()).step_by(4).take_while(|_| is_times).take(1 << 16);
        let offset = starts.find(|&start| bytes[start..].starts_with(&packed.bytes)).unwrap_or_else(|| {
            bytes.extend_from_slice(&packed.bytes);
            bytes.len() - packed.bytes.len()
        });
        accessor.put("bufferView", *view);
        accessor.put_unless("byteOffset", offset, 0);
        accessor.put("componentType", packed.layout.component as u32);
        accessor.put_unless("normalized", packed.layout.normalised, false);
        accessor.put("count", count);
        accessor.put("type", packed.layout.name());
        if has_bounds {
            ["min", "max"].into_iter().zip(packed.bounds()).for_each(|(key, bound)| accessor.put(key, bound));
        }
        self.accessors.push(accessor);
        self.known.insert(key, self.accessors.len() - 1);
        self.accessors.len() - 1
    }
}

/// Appends `bytes` to the first buffer, and says in `json` where they are.
fn place(binary: &mut Vec<u8>, bytes: &[u8], json: &mut Object) {
    binary.resize(binary.len().next_multiple_of(4), 0);
    json.put("buffer", 0);
    json.put_unless("byteOffset", binary.len(), 0);
    json.put("byteLength", bytes.len());
    binary.extend_from_slice(bytes);
}

fn compress(kind: &Kind, bytes: &[u8]) -> Result<Vec<u8>, meshoptimizer_rs::Error> {
    if kind.target != Some(INDICES) {
        // The extension allows only the first version of the vertex codec.
        let encoding = VertexEncoding::new(0, 0)?;
        return codec::encode_vertex_buffer(bytes, bytes.len() / kind.stride, kind.stride, encoding, &mut workspace());
    }
    let layout = Layout::plain(if kind.stride == 2 { Component::U16 } else { Component::U32 }, 1);
    let indices = Array { layout, bytes: bytes.to_vec(), label: None }.integers();
    let encode = if kind.mode == "TRIANGLES" { codec::encode_index_buffer } else { codec::encode_index_sequence };
    encode(&indices, IndexEncoding::DEFAULT, &mut workspace())
}
