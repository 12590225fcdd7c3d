//! The node tree and cameras.

use crate::{Light, Remainder, Transform};

/// Custom properties: glTF's `extras`, FBX's user properties, USD's custom attributes.
pub type Properties = serde_json::Map<String, serde_json::Value>;

/// A joint, a group, or the place of a mesh, camera or light. Nodes are known by index: names may repeat or be empty.
#[derive(Debug, Clone, Default)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    /// Relative to the parent, when no clip plays.
    pub rest: Transform,
    /// Set by formats that mark joints. [`Scene::new`](crate::Scene::new) sets it on every joint of a skin.
    pub is_joint: bool,
    pub mesh: Option<usize>,
    /// Deforms `mesh`.
    pub skin: Option<usize>,
    /// This node's blend-shape weights at rest, or empty to use the mesh's own.
    pub weights: Vec<f64>,
    pub camera: Option<usize>,
    pub light: Option<Box<Light>>,
    /// When no clip plays. It hides the meshes and lights of all the nodes below it too.
    pub is_hidden: bool,
    pub properties: Properties,
    pub remainder: Remainder,
}

/// Looks along its node's −Z, with +Y up.
#[derive(Debug, Clone)]
pub struct Camera {
    pub name: String,
    pub projection: Projection,
    pub near: f64,
    /// `None` is infinity.
    pub far: Option<f64>,
    pub properties: Properties,
    pub remainder: Remainder,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Projection {
    /// The field of view is in radians; `aspect` is width over height.
    Perspective {
        vertical_fov: f64,
        aspect: Option<f64>,
    },
    Orthographic {
        half_width: f64,
        half_height: f64,
    },
}
