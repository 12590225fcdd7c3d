//! What a stage said that a scene cannot. The reader leaves it in remainders, for an export to USD.

use std::collections::BTreeSet;

use rigline_scene::Properties;

use crate::layer::{self, Data, Type};

/// The parts of a prim that the writer cannot derive from the scene. Lengths are in the source's unit.
#[derive(Debug, Default)]
pub struct Copied {
    /// In the source. Relationships and connections use these paths too.
    pub path: String,
    /// It has no children, and its attributes have no samples.
    pub prim: layer::Prim,
    /// For each attribute that names a file, its place in `prim` and the scene's image.
    pub images: Vec<(usize, usize)>,
}

/// The scene's remainder.
#[derive(Debug, Default)]
pub struct Layer {
    /// The name of a top prim that stands for no node.
    pub wrapper: Option<String>,
    /// The stage's metadata and custom data.
    pub root: layer::Prim,
    /// The properties that the custom data became.
    pub held: Properties,
}

/// The remainder of a node that was a prim.
#[derive(Debug, Default)]
pub struct Origin {
    pub type_name: String,
    /// It was the stage's default prim.
    pub is_default: bool,
    /// The properties whose attributes were outside the namespace for custom ones.
    pub bare: BTreeSet<String>,
    /// The properties that `copies` hold, with the values that they were read as.
    pub held: Properties,
    /// Set if the prim became the node's mesh.
    pub geometry: Option<Geometry>,
    /// The prim, and then its sets of faces that bind no material, or a point instancer's prototypes.
    pub copies: Vec<Copied>,
}

#[derive(Debug, Default)]
pub struct Geometry {
    /// The primvar of each UV set, and of each colour set. Colours are among the copied attributes.
    pub uv_sets: Vec<String>,
    pub colour_sets: Vec<String>,
    /// The name of the subset that bound each material.
    pub subsets: Vec<(usize, String)>,
    pub is_left_handed: bool,
    /// Its points, faces and primvars are all copied, as they change over time or have no exact form in a scene.
    pub is_copied: bool,
}

/// A material's remainder: its prim and all those below it, parents first.
pub struct Network(pub Vec<Copied>);

/// A texture's remainder: the primvar of its UVs.
pub struct Primvar(pub String);

/// A camera's remainder: its vertical aperture, which a field of view leaves open.
pub struct Film(pub f64);

/// A clip's remainder: the samples of copied attributes.
#[derive(Default)]
pub struct Samples(pub Vec<Sampled>);

pub struct Sampled {
    /// Of the prim in the source.
    pub path: String,
    pub attribute: String,
    pub kind: Type,
    /// By the seconds from the start of the clip.
    pub values: Vec<(f64, Data)>,
}
