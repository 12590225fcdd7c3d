//! What an FBX material leaves open, and each exporter settles in its own way.

use glam::DVec3;
use rigline_scene::{Material, Notes, TextureSlot};
use ufbx::{Exporter, MaterialMap};

use super::properties;
use crate::conventions::{CREATOR, REFLECTION_IS_METAL, SHININESS_MAP_IS_GLOSS, SPECULAR_FACTOR, TINT};

/// Blender keeps metalness and roughness in Phong's reflection and shininess, and our files do as it does.
fn is_as_blender(file: &ufbx::Scene) -> bool {
    file.metadata.exporter == Exporter::BlenderBinary || file.metadata.creator.starts_with(CREATOR)
}

fn stated(material: &ufbx::Material, name: &str) -> Option<f64> {
    properties::number(&material.element.props, name)
}

pub fn reflection_is_metal(file: &ufbx::Scene, material: &ufbx::Material) -> bool {
    stated(material, REFLECTION_IS_METAL).map_or(is_as_blender(file), |flag| flag != 0.0)
}

/// Whether the texture that sets a material's roughness is bright where the surface is smooth.
pub fn is_gloss_map(file: &ufbx::Scene, material: &ufbx::Material, texture: &ufbx::Texture) -> bool {
    let is_it = |other: Option<&ufbx::Texture>| other.is_some_and(|other| std::ptr::eq(other, texture));
    let is_named_rough = texture.relative_filename.to_lowercase().contains("rough");
    let is_shininess = is_it(material.fbx.specular_exponent.texture.as_deref());
    stated(material, SHININESS_MAP_IS_GLOSS).map(|flag| flag != 0.0).unwrap_or_else(|| {
        is_it(material.pbr.glossiness.texture.as_deref()) || is_shininess && !is_as_blender(file) && !is_named_rough
    })
}

/// FBX does not tie colour sets to materials, and most hold masks or nothing. They are taken for a mesh's colour only
/// where its material is a plain grey, as on a model that was painted by vertex.
pub fn tint(source: &ufbx::Material, material: &Material, meshes: &[&ufbx::Mesh], losses: &mut Notes) -> Option<usize> {
    if let Some(set) = stated(source, TINT) {
        return (set >= 0.0).then_some(set as usize);
    }
    let colour = material.base_colour.truncate();
    let is_plain =
        colour.max_element() - colour.min_element() < 0.02 && !material.textures.contains_key(&TextureSlot::BaseColour);
    let sets = || meshes.iter().filter_map(|mesh| mesh.color_sets.first()).map(|set| &set.vertex_color.values);
    let is_painted = sets().flatten().any(|colour| colour.x.min(colour.y).min(colour.z) < 0.99);
    let is_black = sets().any(|set| set.iter().all(|colour| colour.x.max(colour.y).max(colour.z) < 0.01));
    let tints = is_plain && is_painted && !is_black;
    if tints {
        losses.add("vertex colours are taken to tint a material that is plain grey", &material.name);
    }
    tints.then_some(0)
}

/// Notes the colours that a metallic-roughness material has no place for.
pub fn note_highlights(source: &ufbx::Material, losses: &mut Notes) {
    let product = |colour: &MaterialMap, factor: &MaterialMap| {
        let ufbx::Vec4 { x, y, z, .. } = colour.value_vec4;
        let is_plain = colour.has_value && colour.texture.is_none();
        DVec3::new(x, y, z) * f64::from(is_plain) * if factor.has_value { factor.value_vec4.x } else { 1.0 }
    };
    let specular = product(&source.pbr.specular_color, &source.pbr.specular_factor);
    let ambient = product(&source.fbx.ambient_color, &source.fbx.ambient_factor);
    if ambient != DVec3::ZERO || ![0.0, SPECULAR_FACTOR].map(DVec3::splat).contains(&specular) {
        losses.add(
            "specular and ambient colours are dropped: other formats derive them from the base colour",
            &source.element.name,
        );
    }
}
