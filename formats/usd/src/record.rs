//! What the writer tells the reader beside plain USD.
//!
//! A *record* is JSON in a file's custom data. It holds what USD cannot say, such as a name with a colon, and marks
//! what the writer had to add, so that reading the file gives the scene back.

use std::collections::BTreeMap;

use rigline_scene::Properties;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The key of a record in `customData` and `customLayerData`. It carries the version of the records' layout.
pub const KEY: &str = "rigline_v1";
/// The namespace of custom attributes, as Blender and Maya use it.
pub const USER_PREFIX: &str = "userProperties:";
/// How much of each vertex's skinning is by dual quaternions, which UsdSkel has no word for.
pub const SHARE_PRIMVAR: &str = "primvars:rigline:dualQuaternionShare";
/// A far clipping plane from here on stands for none.
pub const ENDLESS: f64 = 1e30;

/// Takes the record out of some custom data. Where there is none, or it is damaged, the result says nothing.
pub fn take<R: DeserializeOwned + Default>(custom_data: &mut Properties) -> R {
    custom_data.shift_remove(KEY).and_then(|json| serde_json::from_str(json.as_str()?).ok()).unwrap_or_default()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares a record whose fields are left out of the JSON while they have their default values.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[$field_doc])* #[serde(skip_serializing_if = "is_default")] pub $field: $kind,)*
        }
    };
}

record!(LayerRecord {
    properties: Properties,
    clips: Vec<ClipRecord>,
});

record!(ClipRecord {
    /// Empty for a file's only clip.
    variant: String,
    name: String,
    frame_rate: Option<f64>,
    /// In seconds. They count only for a clip with no keys to tell them.
    start: f64,
    duration: f64,
    properties: Properties,
});

record!(PrimRecord {
    /// Where the prim's own name differs.
    name: Option<String>,
    /// The prim stands for no node: what it holds belongs to the node above it, or to `host`.
    added: bool,
    host: Option<Host>,
    /// Those that no attribute can hold.
    properties: Properties,
    /// By attribute, the animated properties that are not named by their attributes.
    curves: BTreeMap<String, CurveRecord>,
    /// Of a skeleton, by path.
    joints: BTreeMap<String, JointRecord>,
    /// The indices of a skeleton's joints that were in no skin, so that their bind matrices are made up.
    unbound: Vec<usize>,
    /// What a skeleton's bind matrices, and those of its meshes, were divided by.
    bind_scale: Option<f64>,
    /// The mesh, camera or light that the prim holds.
    content: Label,
    skin: Label,
    /// The last joint of the mesh's binding stands for the mesh's own node.
    own_joint: bool,
    /// By primvar, the names of UV and colour sets.
    sets: BTreeMap<String, String>,
});

record!(Host {
    /// The relative path of a node's prim, or of a joint's skeleton.
    prim: String,
    joint: Option<String>,
});

record!(Label {
    /// Where it differs from the node's.
    name: Option<String>,
    properties: Properties,
});

record!(JointRecord {
    name: Option<String>,
    /// The node is in the skeleton only because it lies between or below joints.
    plain: bool,
    /// It stands for its parent, with another bind pose.
    alias: bool,
    properties: Properties,
});

record!(CurveRecord {
    /// The path of a joint, where the attribute is on its skeleton.
    joint: Option<String>,
    name: String,
    component: Option<usize>,
});
