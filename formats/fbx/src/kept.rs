//! What the reader leaves in remainders, so that an export to FBX can state it again.

use rigline_scene::{Image, SideFile, Surface, Texture};
use ufbx::{Prop, PropFlags, PropType, Props};

use crate::placement::Placement;

#[derive(Clone, Default)]
pub struct Node {
    pub placement: Placement,
    /// Its limits, and how it inherits visibility.
    pub properties: Vec<Property>,
    /// The subclass and properties of its light, camera, joint or level-of-detail group.
    pub attribute: Option<(&'static str, Vec<Property>)>,
    /// Its place among the children of a level-of-detail group.
    pub level: Option<usize>,
}

pub struct Material {
    /// The shading model and all the properties. `None` where they need a shader that is not kept.
    pub shading: Option<(String, Vec<Property>)>,
    pub reflection_is_metal: bool,
    /// With `shading`, all its textures. Without, those that have no slot in the scene, such as bump maps.
    pub textures: Vec<BoundTexture>,
}

pub struct BoundTexture {
    pub property: String,
    /// Its `image` index is not used: the image may be no part of the scene.
    pub texture: Texture,
    pub image: Image,
}

/// A surface's remainder. Each list is empty, or has an entry for each edge, vertex or face.
pub struct Edges {
    pub vertex_count: usize,
    pub face_count: usize,
    /// The vertices of each edge.
    pub ends: Vec<[u32; 2]>,
    pub is_soft: Vec<bool>,
    pub is_visible: Vec<bool>,
    pub creases: Vec<f64>,
    pub vertex_creases: Vec<f64>,
    pub smoothing_groups: Vec<i32>,
    pub is_hole: Vec<bool>,
    /// The geometry's fields that ask for subdivision.
    pub subdivision: Vec<(&'static str, i32)>,
}

impl Edges {
    /// Whether a surface still has the vertices and faces that the lists count.
    pub fn fits(&self, surface: &Surface) -> bool {
        (surface.positions.len(), surface.face_count()) == (self.vertex_count, self.face_count)
    }
}

/// A mesh's remainder: the deformers that play its vertices from files beside the asset.
pub struct Caches(pub Vec<Cache>);

pub struct Cache {
    pub name: String,
    pub deformer: Vec<Property>,
    pub file: Vec<Property>,
    /// Of the first of `contents`, or as the source spells it if that was not found.
    pub path: String,
    pub contents: Vec<SideFile>,
}

/// One of FBX's own properties. Lengths are in the source's unit.
#[derive(Clone)]
pub struct Property {
    pub name: String,
    pub kind: PropType,
    pub is_animatable: bool,
    pub numbers: Vec<f64>,
    /// Its value, or the unit or choices that follow a number.
    pub text: Option<String>,
}

impl Property {
    /// An object's own, and those that it takes from the file's template. A group comes before its members.
    pub fn all(props: &Props) -> Vec<Self> {
        // Only an object's own `Opacity` means anything.
        let inherited =
            props.defaults.iter().flat_map(|template| &template.props).filter(|prop| prop.name != "Opacity");
        let all = props.props.iter().chain(inherited).filter(|prop| !prop.flags.has_any(PropFlags::USER_DEFINED));
        let mut all: Vec<Self> = all.filter_map(Self::new).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all.dedup_by(|later, earlier| later.name == earlier.name);
        all
    }

    pub fn new(prop: &Prop) -> Option<Self> {
        let ufbx::Vec4 { x, y, z, w } = prop.value_vec4;
        // Only a user's number has its least and greatest values after it.
        let is_triple = prop.type_ == PropType::Unknown && prop.flags.has_any(PropFlags::VALUE_VEC3);
        let numbers = [x, y, z, w][..if is_triple { 3 } else { crate::read::width(prop) }].to_vec();
        let text = prop.flags.has_any(PropFlags::VALUE_STR).then(|| prop.value_str.to_string());
        let is_animatable = prop.flags.has_any(PropFlags::ANIMATABLE);
        let has_value = !numbers.is_empty() || text.is_some() || prop.type_ == PropType::Compound;
        has_value.then(|| Self { name: prop.name.to_string(), kind: prop.type_, is_animatable, numbers, text })
    }
}
