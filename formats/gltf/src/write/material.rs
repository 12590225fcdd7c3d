//! Materials.

use glam::{DVec3, DVec4};
use rigline_scene::{
    AlphaMode, Aspect, Levels, Material, Texture,
    TextureSlot::{BaseColour, Emissive, Metallic, Normal, Occlusion, Opacity, Roughness, Specular},
};

use super::{Put, Writer, element, texture::Textures};
use crate::{
    extensions::{EMISSIVE_STRENGTH, SPECULAR},
    json::{Object, extension, walk},
    kept,
};

/// More than any viewer offers, and few enough that a wrong number cannot ask for endless data.
const MOST_UV_SETS: usize = 32;

pub struct Written {
    pub json: Object,
    /// How many UV sets its textures need.
    pub uv_sets: usize,
    pub tint: Option<usize>,
}

pub fn write(writer: &mut Writer, material: &Material, textures: &mut Textures) -> Written {
    let kept = material.remainder.get::<kept::Material>();
    let mut json = element(kept.map(|kept| &kept.json), &material.name, &material.properties);
    let mut pbr = kept.map(|kept| kept.pbr.clone()).unwrap_or_default();
    if !textures.has_source() {
        walk(&mut json, &mut |object| object.retain(|key, _| !key.ends_with("Texture")));
    }
    let packed = packed(writer, material);
    let slot = |slot| material.textures.get(&slot);
    let mut uv_sets = 0;
    let mut refer = |slot, texture: Option<&Texture>| {
        let reference = textures.refer(writer, slot, texture?)?;
        uv_sets = uv_sets.max(texture?.uv_set.min(MOST_UV_SETS) + 1);
        Some(reference)
    };
    let occlusion = slot(Occlusion).filter(|texture| texture.channel.unwrap_or(0) == 0);
    pbr.put_some("baseColorTexture", refer(BaseColour, slot(BaseColour)));
    pbr.put_some("metallicRoughnessTexture", refer(Roughness, packed));
    json.put_some("normalTexture", refer(Normal, slot(Normal)));
    json.put_some("occlusionTexture", refer(Occlusion, occlusion));
    json.put_some("emissiveTexture", refer(Emissive, slot(Emissive)));
    if let Some(reference) = refer(Specular, slot(Specular)) {
        json.part("extensions", |all| all.part(SPECULAR, |specular| specular.put("specularColorTexture", reference)));
    }
    note_unplaced(writer, material);

    // Without the texture that it multiplies, a factor of 1 would turn the whole surface to metal or make it glow.
    let has_metal_map = pbr.contains_key("metallicRoughnessTexture") && is_packed(material);
    let metallic = if slot(Metallic).is_some() && !has_metal_map { 0.0 } else { material.metallic };
    if is_packed(material) && !has_metal_map {
        let message = "a material is not metal without its metallic texture";
        writer.notes.add_change(Aspect::Slot(Metallic), message, &material.name);
    }
    let has_lost_glow = slot(Emissive).is_some() && !json.contains_key("emissiveTexture");
    pbr.put_unless("baseColorFactor", material.base_colour.clamp(DVec4::ZERO, DVec4::ONE).to_array(), [1.0; 4]);
    pbr.put_unless("metallicFactor", metallic.clamp(0.0, 1.0), 1.0);
    pbr.put_unless("roughnessFactor", material.roughness.clamp(0.0, 1.0), 1.0);
    // Even if it is empty, as an animation may point into it.
    json.put("pbrMetallicRoughness", pbr);
    put_emission(&mut json, if has_lost_glow { DVec3::ZERO } else { material.emissive.max(DVec3::ZERO) });
    match material.alpha {
        AlphaMode::Opaque => {}
        AlphaMode::Blend => json.put("alphaMode", "BLEND"),
        AlphaMode::Mask { cutoff } => {
            json.put("alphaMode", "MASK");
            json.put_unless("alphaCutoff", if cutoff.is_finite() { cutoff.max(0.0) } else { 0.5 }, 0.5);
        }
    }
    json.put_unless("doubleSided", material.double_sided, false);
    Written { json, uv_sets, tint: material.tint }
}

/// Whether metalness and roughness lie in one image as glTF wants them.
fn is_packed(material: &Material) -> bool {
    let [metallic, roughness] = [Metallic, Roughness].map(|slot| material.textures.get(&slot));
    metallic.zip(roughness).is_some_and(|(metallic, roughness)| {
        metallic.image == roughness.image
            && metallic.lies_as(roughness)
            && metallic.levels == Levels::PLAIN
            && metallic.channel.unwrap_or(2) == 2
            && roughness.channel.unwrap_or(1) == 1
    })
}

/// The texture whose green is roughness and whose blue is metalness, or does no harm as that.
fn packed<'a>(writer: &mut Writer, material: &'a Material) -> Option<&'a Texture> {
    let [metallic, roughness] = [Metallic, Roughness].map(|slot| material.textures.get(&slot));
    if is_packed(material) {
        return roughness;
    }
    // An image that serves one slot alone is grey, so its red is its green.
    let is_grey = |texture: &Texture| material.textures.values().filter(|t| t.image == texture.image).count() == 1;
    let is_green = |texture: &&Texture| texture.channel == Some(1) || (texture.channel != Some(3) && is_grey(texture));
    let usable = roughness.filter(is_green).filter(|_| metallic.is_some() || material.metallic == 0.0);
    let mut warn = |slot, message| writer.notes.add_change(Aspect::Slot(slot), message, &material.name);
    if metallic.is_some() {
        warn(Metallic, "a metallic texture is dropped: glTF wants it in one image with roughness");
    }
    if roughness.is_some() && usable.is_none() {
        warn(Roughness, "a roughness texture is dropped: glTF wants it in one image with metalness");
    } else if usable.is_some_and(|texture| texture.channel.unwrap_or(1) != 1) {
        warn(Roughness, "a roughness texture is taken to be grey: glTF reads its green");
    }
    usable
}

fn note_unplaced(writer: &mut Writer, material: &Material) {
    let slot = |slot| material.textures.get(&slot);
    let mut warn = |slot, message| writer.notes.add_change(Aspect::Slot(slot), message, &material.name);
    if slot(Opacity).is_some_and(|opacity| !slot(BaseColour).is_some_and(|colour| opacity.is_alpha_of(colour))) {
        warn(Opacity, "an opacity texture is dropped: glTF wants it as the base colour's alpha");
    }
    if slot(Occlusion).is_some_and(|texture| texture.channel.unwrap_or(0) != 0) {
        warn(Occlusion, "an occlusion texture is dropped: glTF wants it in the red channel");
    }
    for colour in [BaseColour, Emissive, Specular].into_iter().filter(|&s| slot(s).is_some_and(|t| t.channel.is_some()))
    {
        warn(colour, "a texture shows all its colours: glTF cannot take a colour from one channel");
    }
    let mut factors = material.base_colour.to_array().into_iter().chain([material.metallic, material.roughness]);
    if factors.any(|factor| !(-1e-4..=1.0001).contains(&factor)) {
        writer.notes.add("material factors are clamped to the range 0 to 1 that glTF allows", &material.name);
    }
}

/// The factor goes up to 1, and an extension holds the strength beyond that.
fn put_emission(json: &mut Object, emissive: DVec3) {
    let stated = extension(json, EMISSIVE_STRENGTH).and_then(|e| e.get("emissiveStrength")?.as_f64()).unwrap_or(1.0);
    let strength = stated.max(emissive.max_element());
    if strength != stated {
        json.part("extensions", |all| all.part(EMISSIVE_STRENGTH, |e| e.put("emissiveStrength", strength)));
    }
    if strength > 0.0 {
        json.put_unless("emissiveFactor", (emissive / strength).to_array(), [0.0; 3]);
    }
}
