//! What an asset holds, in figures.

use rigline_scene::{Clip, Properties, Scene, Skeleton, Surface};
use serde::{Deserialize, Serialize};

use rigline_anim::extent;

use super::{Warning, file_type::format_name};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub format: String,
    /// The file's own unit and up axis.
    pub unit_metres: f64,
    pub up: String,
    /// At rest, of the meshes, or else of the joints.
    pub height_metres: f64,
    pub joints: usize,
    /// The same for files whose joints have the same names and parents.
    pub skeleton: Option<String>,
    pub meshes: usize,
    pub vertices: usize,
    pub faces: usize,
    pub blend_shapes: usize,
    /// The most on one vertex.
    pub influences: usize,
    pub materials: usize,
    pub images: usize,
    pub clips: Vec<ClipSummary>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ClipSummary {
    pub name: String,
    pub seconds: f64,
    pub fps: Option<f64>,
    /// A generated clip's prompt, seed and model are among them.
    pub properties: Properties,
}

impl Summary {
    pub fn new(scene: &Scene, warnings: Vec<Warning>) -> Self {
        let surfaces = || scene.meshes.iter().flat_map(|mesh| &mesh.surfaces);
        let height = extent(scene, &scene.rest_pose()).map_or(0.0, |[low, high]| high.y - low.y);
        Self {
            format: scene.source.format.map(format_name).unwrap_or_default().to_ascii_lowercase(),
            unit_metres: scene.source.space.unit_metres,
            up: scene.source.space.up.to_string(),
            height_metres: height.min(f64::MAX),
            joints: scene.nodes.iter().filter(|node| node.is_joint).count(),
            skeleton: fingerprint(scene, &scene.skeletons()),
            meshes: scene.meshes.len(),
            vertices: surfaces().map(|surface| surface.positions.len()).sum(),
            faces: surfaces().map(Surface::face_count).sum(),
            blend_shapes: scene.meshes.iter().map(|mesh| mesh.shapes.len()).sum(),
            influences: surfaces().map(|surface| surface.influences.most()).max().unwrap_or(0),
            materials: scene.materials.len(),
            images: scene.images.len(),
            clips: scene.clips.iter().map(ClipSummary::new).collect(),
            warnings,
        }
    }
}

impl ClipSummary {
    fn new(clip: &Clip) -> Self {
        Self {
            name: clip.name.clone(),
            seconds: clip.duration,
            fps: clip.frame_rate,
            properties: clip.properties.clone(),
        }
    }
}

/// A hash of each joint's path of names, whatever order the file lists them in.
fn fingerprint(scene: &Scene, skeletons: &[Skeleton]) -> Option<String> {
    let mut paths: Vec<[u8; 32]> = Vec::new();
    for skeleton in skeletons {
        let first = paths.len();
        for joint in &skeleton.joints {
            let above = joint.parent.map_or([0; 32], |parent| paths[first + parent]);
            paths.push(blake3::keyed_hash(&above, scene.nodes[joint.node].name.as_bytes()).into());
        }
    }
    paths.sort_unstable();
    (!paths.is_empty()).then(|| blake3::hash(paths.as_flattened()).to_hex()[..12].to_owned())
}
