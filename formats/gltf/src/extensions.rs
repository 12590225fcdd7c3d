//! The extensions that this crate knows by name.

use rigline_scene::Setting;

use crate::json::{Object, extension};

pub const ANIMATION_POINTER: &str = "KHR_animation_pointer";
pub const BASIS: &str = "KHR_texture_basisu";
pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub const LIGHTS: &str = "KHR_lights_punctual";
pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub const QUANTISATION: &str = "KHR_mesh_quantization";
pub const SPECULAR: &str = "KHR_materials_specular";
pub const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub const SPRING_BONE: &str = "VRMC_springBone";
pub const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub const VISIBILITY: &str = "KHR_node_visibility";
pub const VRM_0: &str = "VRM";
pub const VRM_1: &str = "VRMC_vrm";
pub const VRM_ANIMATION: &str = "VRMC_vrm_animation";
pub const WEBP: &str = "EXT_texture_webp";

pub fn is_compression(name: &str) -> bool {
    name == DRACO || MESHOPT.contains(&name)
}

/// It only says how numbers are stored, so reading leaves nothing of it.
pub fn is_encoding(name: &str) -> bool {
    is_compression(name) || name == QUANTISATION
}

/// It points at nothing outside itself but textures and images, so it stays right when meshes or materials go.
pub fn stands_alone(name: &str) -> bool {
    let is_surface = ["KHR_materials_", "KHR_texture_", "EXT_texture_"].iter().any(|prefix| name.starts_with(prefix));
    let others = [ANIMATION_POINTER, LIGHTS, VISIBILITY, "KHR_xmp_json_ld"];
    (is_surface && name != "KHR_materials_variants") || others.contains(&name)
}

/// It stays right for as long as the nodes keep their indices.
pub fn names_only_nodes(name: &str) -> bool {
    [VRM_ANIMATION, SPRING_BONE, "VRMC_node_constraint", "VRMC_springBone_extended_collider"].contains(&name)
}

/// It is known to refer to no clip.
pub fn ignores_clips(name: &str) -> bool {
    let others = [VRM_0, INSTANCING, "KHR_materials_variants", "MSFT_lod"];
    stands_alone(name) || name.starts_with("VRMC_") || others.contains(&name)
}

/// What the target of an animation channel points at.
pub fn pointer(target: &Object) -> Option<&str> {
    extension(target, ANIMATION_POINTER)?.get("pointer")?.as_str()
}

/// What comes before and after the index in a pointer to a setting. The index is that of a node, camera or light.
pub fn setting_pointer(setting: Setting) -> [&'static str; 2] {
    match setting {
        Setting::Visibility => ["/nodes/", "/extensions/KHR_node_visibility/visible"],
        Setting::FieldOfView => ["/cameras/", "/perspective/yfov"],
        Setting::ViewHalfHeight => ["/cameras/", "/orthographic/ymag"],
        Setting::LightIntensity => ["/extensions/KHR_lights_punctual/lights/", "/intensity"],
    }
}
