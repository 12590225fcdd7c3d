//! The one buffer, with its views and accessors.

use std::collections::HashMap;

use rigline_scene::Notes;
use serde_json::json;

use super::Put;
use crate::{
    array::{Array, Component, Layout},
    json::Object,
    kept::Pinned,
};

/// Longer tracks hardly ever repeat, and a copy of each would double the memory that a long clip takes.
const MOST_REMEMBERED_KEY_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Position,
    Attribute,
    Index,
    Times,
    Keys,
    Other,
}

/// A list in which some places are taken beforehand.
#[derive(Default)]
struct Slots {
    items: Vec<Option<Object>>,
    first_free: usize,
}

impl Slots {
    fn set(&mut self, index: usize, item: Object) {
        self.items.resize(self.items.len().max(index + 1), None);
        self.items[index] = Some(item);
    }

    fn push(&mut self, item: Object) -> usize {
        while self.items.get(self.first_free).is_some_and(Option::is_some) {
            self.first_free += 1;
        }
        self.set(self.first_free, item);
        self.first_free
    }

    fn has_gaps(&self) -> bool {
        self.items.iter().any(Option::is_none)
    }

    fn finish(self, filler: Object) -> Vec<Object> {
        self.items.into_iter().map(|item| item.unwrap_or_else(|| filler.clone())).collect()
    }
}

#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    views: Slots,
    accessors: Slots,
    /// The view that animation data shares, and its bytes.
    keys: Option<(usize, Vec<u8>)>,
    /// What has been written, by a hash of its bytes, so that equal data is stored once.
    known: HashMap<(u64, Layout, Role), (usize, Array)>,
    non_finite: usize,
}

impl Buffer {
    pub fn around(pinned: &Pinned) -> Self {
        let mut buffer = Self::default();
        for (index, json, bytes) in &pinned.views {
            let view = buffer.store(json.clone(), bytes);
            buffer.views.set(*index, view);
        }
        for (index, array) in &pinned.accessors {
            let accessor = buffer.dense(array, Role::Other);
            buffer.accessors.set(*index, accessor);
        }
        buffer
    }

    /// The index of a view of `bytes`.
    pub fn add_view(&mut self, json: Object, bytes: &[u8]) -> usize {
        let view = self.store(json, bytes);
        self.views.push(view)
    }

    /// The index of an accessor of `array`, which is not empty.
    pub fn add(&mut self, array: Array, role: Role) -> usize {
        self.add_once(array, role, Self::dense)
    }

    /// For morph targets, which are stored sparsely if they are mostly zeros.
    pub fn add_offsets(&mut self, array: Array, role: Role) -> usize {
        self.add_once(array, role, |buffer, array, role| {
            let elements = (0..).zip(array.bytes.chunks(array.layout.size()));
            let mut rows: Vec<u32> =
                elements.filter(|(_, e)| e.iter().any(|&byte| byte != 0)).map(|(i, _)| i).collect();
            // Some readers refuse an accessor that has no data at all.
            rows.resize(rows.len().max(1), 0);
            match array.select(&rows).filter(|_| rows.len() * 3 < array.count()) {
                Some(values) => buffer.sparse(array, role, &rows, &values),
                None => buffer.dense(array, role),
            }
        })
    }

    /// Puts the views and accessors into `root`, and returns the buffer.
    pub fn finish(mut self, root: &mut Object, notes: &mut Notes) -> Vec<u8> {
        if let Some((index, bytes)) = self.keys.take() {
            self.bytes.reserve_exact(bytes.len() + 16);
            let view = self.store(Object::new(), &bytes);
            self.views.set(index, view);
        }
        let mut spare_accessor = Object::new();
        if self.accessors.has_gaps() {
            spare_accessor = self.dense(&Array::from_floats(1, &[0.0]), Role::Other);
        }
        let spare_view = if self.views.has_gaps() { self.store(Object::new(), &[0; 4]) } else { Object::new() };
        root.put_list("accessors", self.accessors.finish(spare_accessor));
        root.put_list("bufferViews", self.views.finish(spare_view));
        notes.add_count("numbers that are not finite in 32 bits are written as 0", self.non_finite);
        self.bytes
    }

    fn add_once(&mut self, mut array: Array, role: Role, write: impl Fn(&mut Self, &Array, Role) -> Object) -> usize {
        if array.layout.component == Component::F32 {
            for number in array.bytes.as_chunks_mut().0.iter_mut().filter(|n| !f32::from_le_bytes(**n).is_finite()) {
                *number = [0; 4];
                self.non_finite += 1;
            }
        }
        let key = (digest(&array.bytes), array.layout, role);
        let known = self.known.get(&key).filter(|(_, known)| known.bytes == array.bytes && known.label == array.label);
        if let Some((index, _)) = known {
            return *index;
        }
        let accessor = write(self, &array, role);
        let index = self.accessors.push(accessor);
        if role != Role::Keys || array.bytes.len() <= MOST_REMEMBERED_KEY_BYTES {
            self.known.insert(key, (index, array));
        }
        index
    }

    fn dense(&mut self, array: &Array, role: Role) -> Object {
        let mut accessor = describe(array, role);
        let mut view = array.label.as_ref().map(|label| label.view.clone()).unwrap_or_default();
        if matches!(role, Role::Times | Role::Keys) && view.is_empty() {
            let (index, bytes) = self.keys.get_or_insert_with(|| (self.views.push(Object::new()), Vec::new()));
            accessor.put("bufferView", *index);
            accessor.put_unless("byteOffset", append(bytes, &array.bytes), 0);
            return accessor;
        }
        let (size, mut padded) = (array.layout.size(), None);
        match role {
            Role::Index => view.put("target", 34963),
            Role::Position | Role::Attribute => {
                view.put("target", 34962);
                // Each vertex must start at a multiple of four bytes.
                if !size.is_multiple_of(4) {
                    view.put("byteStride", size.next_multiple_of(4));
                    let elements = array.bytes.chunks(size);
                    padded =
                        Some(elements.flat_map(|e| e.iter().chain(&[0; 4][size % 4..])).copied().collect::<Vec<_>>());
                }
            }
            _ => {}
        }
        accessor.put("bufferView", self.add_view(view, padded.as_ref().unwrap_or(&array.bytes)));
        accessor
    }

    fn sparse(&mut self, array: &Array, role: Role, rows: &[u32], values: &Array) -> Object {
        let component = index_component(array.count());
        let indices = self.add_view(Object::new(), &Array::from_integers(component, 1, rows).bytes);
        let values = self.add_view(Object::new(), &values.bytes);
        let indices = json!({"bufferView": indices, "componentType": component as u32});
        let mut accessor = describe(array, role);
        accessor.put("sparse", json!({"count": rows.len(), "indices": indices, "values": {"bufferView": values}}));
        accessor
    }

    fn store(&mut self, mut view: Object, bytes: &[u8]) -> Object {
        view.put("buffer", 0);
        view.put_unless("byteOffset", append(&mut self.bytes, bytes), 0);
        view.put("byteLength", bytes.len());
        view
    }
}

/// For indices into `count` vertices. The largest number of a type is reserved.
pub fn index_component(count: usize) -> Component {
    if count <= usize::from(u16::MAX) { Component::U16 } else { Component::U32 }
}

/// Several times as fast as the standard hash. A collision only costs a second copy in the file.
fn digest(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let (words, rest) = bytes.as_chunks();
    let hash = words.iter().fold(bytes.len() as u64, |hash, &word| mix(hash, u64::from_le_bytes(word)));
    rest.iter().fold(hash, |hash, &byte| mix(hash, byte.into()))
}

/// Returns where `bytes` start.
fn append(buffer: &mut Vec<u8>, bytes: &[u8]) -> usize {
    let start = buffer.len().next_multiple_of(4);
    buffer.resize(start, 0);
    buffer.extend_from_slice(bytes);
    start
}

fn describe(array: &Array, role: Role) -> Object {
    let mut accessor = array.label.as_ref().map_or_else(|| Object::with_capacity(7), |label| label.accessor.clone());
    accessor.put("componentType", array.layout.component as u32);
    accessor.put_unless("normalized", array.layout.normalised, false);
    accessor.put("count", array.count());
    accessor.put("type", array.layout.name());
    if matches!(role, Role::Position | Role::Times) {
        let (numbers, width) = (array.floats(), array.layout.width());
        let bound = |pick: fn(f32, f32) -> f32| {
            (0..width).filter_map(|axis| numbers[axis..].iter().step_by(width).copied().reduce(pick)).collect()
        };
        accessor.put_list::<f32>("min", bound(f32::min));
        accessor.put_list::<f32>("max", bound(f32::max));
    }
    accessor
}
