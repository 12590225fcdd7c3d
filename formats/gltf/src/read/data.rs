//! Buffers, buffer views and accessors.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap, hash_map::Entry},
    ops::Range,
};

use rigline_scene::{Allowance, Error, Resolver, Result};

use super::meshopt;
use crate::{
    array::{Array, Component, Label, Layout},
    json::{Element, Object},
    kept::Pinned,
    uri,
};

/// Where some bytes lie among the blobs.
#[derive(Clone)]
struct Span {
    blob: usize,
    range: Range<usize>,
}

struct View {
    span: Span,
    stride: Option<usize>,
    json: Object,
    is_used: bool,
}

pub struct Data<'a> {
    blobs: Vec<Cow<'a, [u8]>>,
    views: Vec<View>,
    accessors: Vec<Element>,
    used: Vec<bool>,
    /// Accessors that are read a few rows at a time.
    shared: HashMap<usize, Array>,
    allowance: Allowance,
    /// What is left of the first buffer's JSON.
    pub first_buffer: Object,
}

impl<'a> Data<'a> {
    pub fn new(
        root: &mut Element,
        binary: Option<&'a [u8]>,
        file_size: usize,
        resolver: &dyn Resolver,
    ) -> Result<Self> {
        let accessors = root.take_list("accessors", "accessor")?;
        let mut data = Self {
            blobs: binary.into_iter().map(Cow::Borrowed).collect(),
            views: Vec::new(),
            used: vec![false; accessors.len()],
            accessors,
            shared: HashMap::new(),
            allowance: Allowance::new(file_size),
            first_buffer: Object::new(),
        };
        let buffers = data.load_buffers(root.take_list("buffers", "buffer")?, resolver)?;
        for view in root.take_list("bufferViews", "buffer view")? {
            let view = data.load_view(view, &buffers)?;
            data.views.push(view);
        }
        Ok(data)
    }

    pub fn allowance(&self) -> usize {
        self.allowance.left()
    }

    /// Call before allocating for a size that the file declares.
    pub fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        self.allowance.spend(count, size)
    }

    pub fn view(&mut self, index: usize) -> Result<&[u8]> {
        let view = self.views.get_mut(index).ok_or_else(|| missing("buffer view", index))?;
        view.is_used = true;
        Ok(&self.blobs[view.span.blob][view.span.range.clone()])
    }

    pub fn accessor(&mut self, index: usize) -> Result<Array> {
        let (mut accessor, layout) = self.describe(index)?;
        let count = accessor.need("count")?;
        let mut label = Label::default();
        let mut bytes = match accessor.take("bufferView")? {
            Some(view) => {
                let bytes = self.elements(view, &mut accessor, count, layout.size())?;
                label.view = self.views[view].json.clone();
                bytes
            }
            None => self.spend(count, layout.size()).map(|()| vec![0; count * layout.size()])?,
        };
        if let Some(sparse) = accessor.take_part("sparse")? {
            self.apply_sparse(sparse, &mut bytes, layout.size())?;
        }
        accessor.fields.retain(|key, _| !["min", "max", "byteOffset"].contains(&key.as_str()));
        label.accessor = accessor.fields;
        Ok(Array { layout, bytes, label: (label != Label::default()).then(|| Box::new(label)) })
    }

    /// Some elements of an accessor, which is decoded only once.
    pub fn rows(&mut self, index: usize, rows: &[u32]) -> Result<Array> {
        let whole = self.shared.remove(&index).map_or_else(|| self.accessor(index), Ok)?;
        self.spend(rows.len(), whole.layout.size())?;
        let part = whole.select(rows);
        self.shared.insert(index, whole);
        part.ok_or_else(|| self.accessors[index].error("is too short for the faces that use it"))
    }

    /// An accessor's layout, and the rest of its JSON.
    pub fn describe(&mut self, index: usize) -> Result<(Element, Layout)> {
        let mut accessor = self.accessors.get(index).ok_or_else(|| missing("accessor", index))?.clone();
        self.used[index] = true;
        let (name, code): (String, _) = (accessor.need("type")?, accessor.need("componentType")?);
        let normalised = accessor.take_or_default("normalized")?;
        let layout = Component::from_code(code).and_then(|component| Layout::named(&name, component, normalised));
        let layout = layout.ok_or_else(|| accessor.error("has a type that glTF does not define"))?;
        Ok((accessor, layout))
    }

    /// Copies the accessors and views that nothing has read, and the given ones. Damaged ones are left out.
    pub fn pin(&mut self, accessors: &BTreeSet<usize>, views: &BTreeSet<usize>) -> Pinned {
        let mut pinned = Pinned::default();
        for index in 0..self.accessors.len() {
            if !self.used[index] || accessors.contains(&index) {
                pinned.accessors.extend(self.accessor(index).ok().filter(|a| a.count() > 0).map(|a| (index, a)));
            }
        }
        for index in 0..self.views.len() {
            let View { span, stride, json, is_used } = &self.views[index];
            let (span, mut json) = (span.clone(), json.clone());
            json.extend(stride.map(|stride| ("byteStride".to_owned(), stride.into())));
            if (!is_used || views.contains(&index)) && !span.range.is_empty() && self.spend(span.range.len(), 1).is_ok()
            {
                pinned.views.push((index, json, self.blobs[span.blob][span.range].to_vec()));
            }
        }
        pinned
    }

    /// The blob of each buffer. One that only stands in for compressed data has none.
    fn load_buffers(&mut self, buffers: Vec<Element>, resolver: &dyn Resolver) -> Result<Vec<Option<usize>>> {
        let (mut blobs, mut by_uri) = (Vec::new(), HashMap::new());
        let embedded = (!self.blobs.is_empty()).then_some(0);
        for (index, mut buffer) in buffers.into_iter().enumerate() {
            let is_fallback = meshopt::take(&mut buffer).is_some_and(|mut e| e.take("fallback") == Ok(Some(true)));
            let length: usize = buffer.take_or_default("byteLength")?;
            let uri = buffer.take::<String>("uri")?;
            let file = uri.as_deref().filter(|uri| !uri::is_data(uri)).map(uri::to_path);
            let blob = match uri.map(|uri| by_uri.entry(uri)) {
                _ if is_fallback => None,
                None => embedded.filter(|_| index == 0),
                Some(Entry::Occupied(known)) => Some(*known.get()),
                Some(Entry::Vacant(new)) => {
                    let bytes = uri::load(new.key(), resolver)?;
                    self.allowance.credit(bytes.len());
                    self.blobs.push(bytes.into());
                    Some(*new.insert(self.blobs.len() - 1))
                }
            };
            // Some exporters count padding that they do not write.
            if let Some(has) = blob.map(|blob| self.blobs[blob].len()).filter(|has| has.next_multiple_of(4) < length) {
                let name = file.map_or_else(|| format!("buffer {index}"), |file| format!("`{file}`"));
                return Err(Error::truncated(format!("{name} should have {length} bytes, and it has {has}")));
            }
            if index == 0 {
                self.first_buffer = buffer.fields;
            }
            blobs.push(blob);
        }
        Ok(blobs)
    }

    fn load_view(&mut self, mut view: Element, buffers: &[Option<usize>]) -> Result<View> {
        let span = match meshopt::take(&mut view) {
            Some(mut compressed) => {
                let source = self.locate(&mut compressed, buffers)?;
                let (count, stride) = (compressed.need("count")?, compressed.need("byteStride")?);
                self.spend(count, stride)?;
                let bytes = meshopt::decode(compressed, count, stride, &self.blobs[source.blob][source.range])?;
                let span = Span { blob: self.blobs.len(), range: 0..bytes.len() };
                self.blobs.push(bytes.into());
                span
            }
            None => self.locate(&mut view, buffers)?,
        };
        let stride = view.take("byteStride")?.filter(|&stride| stride > 0);
        view.fields.retain(|key, _| !["buffer", "byteOffset", "byteLength", "target"].contains(&key.as_str()));
        Ok(View { span, stride, json: view.fields, is_used: false })
    }

    fn locate(&self, view: &mut Element, buffers: &[Option<usize>]) -> Result<Span> {
        let buffer: usize = view.need("buffer")?;
        let (start, length): (usize, usize) = (view.take_or_default("byteOffset")?, view.need("byteLength")?);
        let blob = buffers.get(buffer).copied().flatten();
        let blob = blob.ok_or_else(|| view.error(format!("uses buffer {buffer}, which has no data")))?;
        let (end, has) = (start + length, self.blobs[blob].len());
        if end > has {
            return Err(view.error(format!("ends at byte {end} of a buffer that has {has}")));
        }
        Ok(Span { blob, range: start..end })
    }

    /// `count` elements of `size` bytes, from the `byteOffset` of `user`.
    fn elements(&mut self, view: usize, user: &mut Element, count: usize, size: usize) -> Result<Vec<u8>> {
        let start: usize = user.take_or_default("byteOffset")?;
        let has = self.view(view)?.len();
        let stride = self.views[view].stride.unwrap_or(size);
        let Some(last) = count.checked_sub(1) else { return Ok(Vec::new()) };
        let end = last.saturating_mul(stride).saturating_add(start + size);
        if end > has || stride < size {
            return Err(user.error(format!("has {count} elements, which do not fit in its {has} bytes")));
        }
        self.spend(count, size)?;
        let bytes = &self.view(view)?[start..end];
        if stride == size {
            return Ok(bytes.to_vec());
        }
        let mut packed = Vec::with_capacity(count * size);
        bytes.chunks(stride).for_each(|element| packed.extend_from_slice(&element[..size]));
        Ok(packed)
    }

    fn apply_sparse(&mut self, mut sparse: Element, bytes: &mut [u8], size: usize) -> Result<()> {
        let (count, mut indices, mut values) =
            (sparse.need("count")?, sparse.need_part("indices")?, sparse.need_part("values")?);
        let component = Component::from_code(indices.need("componentType")?);
        let layout = Layout::plain(component.ok_or_else(|| sparse.error("has sparse indices of no known type"))?, 1);
        let rows = self.elements(indices.need("bufferView")?, &mut indices, count, layout.size())?;
        let values = self.elements(values.need("bufferView")?, &mut values, count, size)?;
        for (row, value) in (Array { layout, bytes: rows, label: None }).integers().into_iter().zip(values.chunks(size))
        {
            let place = bytes.get_mut(row as usize * size..(row as usize + 1) * size);
            place.ok_or_else(|| sparse.error("has a sparse index beyond its end"))?.copy_from_slice(value);
        }
        Ok(())
    }
}

fn missing(kind: &str, index: usize) -> Error {
    Error::invalid(format!("{kind} {index} is used and does not exist"))
}
