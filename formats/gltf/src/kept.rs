//! What the reader leaves in remainders for the writer.
//!
//! Each `json` is what was left of an element's object when the model had taken its fields. Meshes, cameras and
//! images keep nothing else, and their remainder is a bare [`Object`].

use std::{collections::BTreeMap, sync::Arc};

use rigline_scene::{TextureSlot, Transform, Wrap};

use crate::{
    array::{Array, Label},
    json::Object,
};

/// Tells the clips of one document from those of another, whose indices mean other things.
#[derive(Debug, Clone, Default)]
pub struct Origin(Arc<()>);

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Document {
    pub origin: Origin,
    /// Includes `asset`, `scenes`, `textures`, `samplers` and the lists of extensions.
    pub json: Object,
    pub counts: Counts,
    /// In the source's order.
    pub clip_names: Vec<String>,
    /// The scene's properties that were not among its `extras`.
    pub lifted: Vec<&'static str>,
    pub buffer: Object,
    pub pinned: Pinned,
    /// Whether Draco or meshopt data was decoded.
    pub was_compressed: bool,
}

/// The lengths of the lists that kept JSON may point into.
#[derive(Debug, Clone, Default)]
pub struct Counts {
    pub nodes: usize,
    pub meshes: usize,
    pub materials: usize,
    pub images: usize,
    pub cameras: usize,
}

/// Data that extensions may point at. It is written at its old index, so that they need not be understood.
#[derive(Debug, Clone, Default)]
pub struct Pinned {
    pub accessors: Vec<(usize, Array)>,
    pub views: Vec<(usize, Object, Vec<u8>)>,
}

#[derive(Debug, Default)]
pub struct Node {
    pub json: Object,
    /// The node's matrix, and the transform that it was read as.
    pub matrix: Option<([f64; 16], Transform)>,
    /// In the source's order.
    pub children: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Skin {
    pub json: Object,
    pub joints: Vec<usize>,
    pub skeleton: Option<usize>,
    pub label: Option<Box<Label>>,
}

#[derive(Debug, Default)]
pub struct Surface {
    pub json: Object,
    pub is_indexed: bool,
    pub indices: Option<Box<Label>>,
    pub attributes: Attributes,
    pub targets: Vec<Attributes>,
}

/// Of a primitive or of one of its morph targets, by semantic.
#[derive(Debug, Default)]
pub struct Attributes {
    /// Of the attributes that the model holds.
    pub labels: BTreeMap<String, Label>,
    /// Colour sets that had no alpha.
    pub opaque: Vec<String>,
    /// The attributes that the model has no place for.
    pub others: Vec<(String, Array)>,
    /// glTF allows none here, but early VRM exporters put a target's name in them.
    pub extras: Option<serde_json::Value>,
}

#[derive(Debug, Default)]
pub struct Material {
    pub json: Object,
    /// Of `pbrMetallicRoughness`.
    pub pbr: Object,
}

#[derive(Debug)]
pub struct Texture {
    /// Of the texture reference, with its `index`.
    pub json: Object,
    /// Of `KHR_texture_transform`.
    pub transform: Object,
    /// What that index was read as.
    pub image: usize,
    pub wrap: [Wrap; 2],
}

/// The field of a texture reference that holds its strength.
pub fn strength_key(slot: TextureSlot) -> &'static str {
    if slot == TextureSlot::Normal { "scale" } else { "strength" }
}

#[derive(Debug)]
pub struct Clip {
    pub origin: Origin,
    /// Among the source's clips.
    pub index: usize,
    pub json: Object,
    /// The channels that drive something other than a node's transform or weights.
    pub others: Vec<OtherChannel>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Channel {
    pub json: Object,
    pub target: Object,
    pub sampler: Object,
    pub input: Option<Box<Label>>,
    pub output: Option<Box<Label>>,
}

#[derive(Debug)]
pub struct OtherChannel {
    pub channel: Channel,
    pub interpolation: String,
    /// From the start of the clip.
    pub times: Arc<[f64]>,
    pub values: Array,
}
