//! Primitives that Draco compressed.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use rigline_scene::Result;

use super::data::Data;
use crate::{
    array::Array,
    json::{Element, Object, peek},
};

pub struct Decoded {
    mesh: Mesh,
    /// Draco's number for each semantic.
    ids: Object,
    extension: Element,
}

impl Decoded {
    pub fn new(mut extension: Element, data: &mut Data) -> Result<Self> {
        let (ids, view) = (extension.need("attributes")?, extension.need("bufferView")?);
        let allowance = data.allowance() as u64;
        let mut limits = DecodeLimits::default();
        // The decoder's own tables take some tens of bytes a face.
        (limits.max_points, limits.max_faces, limits.max_decoded_bytes) = (allowance / 16, allowance / 64, allowance);
        let mut mesh = Mesh::new();
        let outcome =
            MeshDecoder::new().decode(&mut DecoderBuffer::new(data.view(view)?).with_limits(limits), &mut mesh);
        outcome.map_err(|error| extension.error(format!("has damaged Draco data ({error})")))?;
        data.spend(mesh.num_faces(), size_of::<[u32; 3]>())?;
        Ok(Self { mesh, ids, extension })
    }

    pub fn corners(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// `None` for an attribute that is stored outside the compressed data.
    pub fn attribute(&self, semantic: &str, accessor: usize, data: &mut Data) -> Result<Option<Array>> {
        let Some(id) = peek::<usize>(self.ids.get(semantic)) else { return Ok(None) };
        let attribute = u32::try_from(id).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| self.extension.error(format!("has Draco data without {semantic}")))?;
        let (_, layout) = data.describe(accessor)?;
        data.spend(self.mesh.num_points(), layout.width() * size_of::<f32>())?;
        let mut numbers = attribute.read_f32s(self.mesh.num_points(), layout.width());
        layout.dequantise(&mut numbers);
        Ok(Some(Array::from_floats(layout.width(), &numbers)))
    }
}
