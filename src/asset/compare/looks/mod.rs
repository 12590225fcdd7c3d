//! How two scenes differ in what they show: UVs, normals, colours, materials, visibility, cameras and lights.

mod corners;
mod materials;
mod settings;

use std::collections::BTreeMap;

use glam::DAffine3;
use rigline_scene::{Aspect, Notes, Scene, TextureSlot};

use super::{clips::ClipPair, nearest::Paths};

/// What all the comparisons need.
struct Looks<'a> {
    scenes: [&'a Scene; 2],
    clips: &'a [ClipPair<'a>],
    /// At rest.
    worlds: [Vec<DAffine3>; 2],
    visibility: settings::Visibility,
    /// The aspects that these warn of may differ.
    warned: &'a Notes,
}

/// One line for each aspect that differs and is not `warned` of. `vertices` has the paths of both scenes' vertices,
/// and how far, in metres, a vertex may be from its counterpart.
pub fn differences(
    scenes: [&Scene; 2],
    clips: &[ClipPair],
    vertices: Option<(&[Paths; 2], f64)>,
    size: f64,
    warned: &Notes,
) -> Vec<String> {
    let worlds = scenes.map(|scene| scene.world(&scene.rest_pose()));
    let looks = Looks { scenes, clips, worlds, visibility: settings::Visibility::new(scenes, clips), warned };
    let of_corners = vertices.into_iter().flat_map(|(paths, radius)| looks.of_corners(paths, radius));
    let mut first_nodes = BTreeMap::new();
    for (aspect, node) in of_corners.chain(looks.of_cameras_and_lights(size)) {
        first_nodes.entry(aspect).or_insert(node);
    }
    let line = |(aspect, node): (Aspect, usize)| {
        let node = &scenes[0].nodes[node];
        let name = node.mesh.filter(|_| node.name.is_empty()).map_or(&node.name, |mesh| &scenes[0].meshes[mesh].name);
        format!("`{name}` differs in its {}", describe(aspect))
    };
    first_nodes.into_iter().map(line).collect()
}

impl Looks<'_> {
    fn counts(&self, aspect: Aspect) -> bool {
        // What is lost with one aspect is no news in another that rests on it.
        let cause = match aspect {
            Aspect::Tint => Aspect::VertexColours,
            Aspect::Slot(TextureSlot::Opacity) => Aspect::Slot(TextureSlot::BaseColour),
            other => other,
        };
        !self.warned.warns_of(aspect) && !self.warned.warns_of(cause)
    }
}

fn describe(aspect: Aspect) -> &'static str {
    match aspect {
        Aspect::Normals => "normals",
        Aspect::Uvs => "UVs",
        Aspect::VertexColours => "vertex colours",
        Aspect::Tint => "tint from vertex colours",
        Aspect::Slot(TextureSlot::BaseColour) => "base colour",
        Aspect::Slot(TextureSlot::Metallic) => "metalness",
        Aspect::Slot(TextureSlot::Roughness) => "roughness",
        Aspect::Slot(TextureSlot::Normal) => "normal map",
        Aspect::Slot(TextureSlot::Occlusion) => "occlusion map",
        Aspect::Slot(TextureSlot::Emissive) => "emission",
        Aspect::Slot(TextureSlot::Opacity) => "opacity",
        Aspect::Slot(TextureSlot::Specular) => "specular map",
        Aspect::DoubleSided => "number of sides",
        Aspect::Setting(setting) => setting.name(),
        Aspect::Light => "light",
        Aspect::BetweenFrames => "motion between frames",
    }
}
