//! Materials, their textures and the images behind those.

use std::collections::HashMap;

use glam::{DVec2, DVec3, EulerRot};
use rigline_scene::{
    AlphaMode, Image, Levels, Material, Notes, RawScene, Remainder, Resolver, Texture, TextureSlot, UvTransform, Wrap,
};
use ufbx::{MaterialMap, WrapMode};

use super::{properties, shading, transform};
use crate::{
    conventions::{TEXTURE_PROPERTIES, uv_transform_from_fbx},
    kept::{self, BoundTexture, Property},
};

/// The scene's materials have the numbers that ufbx gave them.
pub fn read(file: &ufbx::Scene, resolver: &dyn Resolver, scene: &mut RawScene, notes: &mut Notes) {
    let mut meshes = vec![Vec::new(); file.materials.len()];
    for node in &file.nodes {
        for material in &node.materials {
            meshes[material.element.typed_id as usize].extend(node.mesh.as_deref());
        }
    }
    let mut images = Images { resolver, notes, loaded: HashMap::new(), listed: HashMap::new() };
    for (source, meshes) in file.materials.into_iter().zip(meshes) {
        let reflection_is_metal = shading::reflection_is_metal(file, source);
        let mut material = factors(source, reflection_is_metal);
        let textures = images.texture(&mut material, source, &meshes, scene);
        if slot_texture(source, TextureSlot::Roughness).is_some_and(|map| shading::is_gloss_map(file, source, map)) {
            material.textures.entry(TextureSlot::Roughness).and_modify(|map| map.levels = Levels::INVERTED);
        }
        let losses = &mut scene.source.remainder_losses;
        material.tint = shading::tint(source, &material, &meshes, losses);
        shading::note_highlights(source, losses);
        let stated = || (source.shading_model_name.to_string(), Property::all(&source.element.props));
        let shading = source.shader.is_none().then(stated);
        material.remainder = Remainder::new(kept::Material { shading, reflection_is_metal, textures });
        scene.materials.push(material);
    }
}

fn factors(source: &ufbx::Material, reflection_is_metal: bool) -> Material {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    let number = |map: &MaterialMap| map.has_value.then_some(map.value_vec4.x);
    // A texture replaces its colour in FBX, where it multiplies it in the scene.
    let colour = |map: &MaterialMap| match map.texture {
        Some(_) => Some(DVec3::ONE),
        None => map.has_value.then(|| DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z)),
    };
    let scaled = |map, factor| colour(map).map(|colour| colour * number(factor).unwrap_or(1.0));
    let base = scaled(&pbr.base_color, &pbr.base_factor).or_else(|| scaled(&fbx.diffuse_color, &fbx.diffuse_factor));
    let opacity = if slot_texture(source, TextureSlot::Opacity).is_some() { 1.0 } else { opacity(source) };
    let reflection = number(&fbx.reflection_factor).filter(|_| reflection_is_metal);
    let roughness = number(&pbr.roughness).or_else(|| number(&pbr.glossiness).map(|gloss| 1.0 - gloss));
    let factor = |slot, value: f64| if slot_texture(source, slot).is_some() { 1.0 } else { value.clamp(0.0, 1.0) };
    Material {
        name: source.element.name.to_string(),
        base_colour: base.unwrap_or(DVec3::ONE).clamp(DVec3::ZERO, DVec3::ONE).extend(opacity),
        metallic: factor(TextureSlot::Metallic, number(&pbr.metalness).or(reflection).unwrap_or(0.0)),
        roughness: factor(TextureSlot::Roughness, roughness.unwrap_or(1.0)),
        emissive: scaled(&pbr.emission_color, &pbr.emission_factor).unwrap_or(DVec3::ZERO).max(DVec3::ZERO),
        alpha: if opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
        double_sided: source.features.double_sided.enabled,
        properties: properties::read(&source.element.props),
        ..Material::default()
    }
}

/// Exporters disagree on what the transparency factor and colour mean, and most also write the result.
fn opacity(source: &ufbx::Material) -> f64 {
    let props = &source.element.props;
    let physical = source.pbr.opacity.has_value.then_some(source.pbr.opacity.value_vec4.x);
    let stated = props.props.iter().find(|prop| prop.name == "Opacity").map(|prop| prop.value_vec4.x);
    let colour = properties::vector(props, "TransparentColor").map_or(0.0, |colour| colour.element_sum() / 3.0);
    let derived = 1.0 - colour * properties::number(props, "TransparencyFactor").unwrap_or(0.0);
    physical.or(stated).unwrap_or(derived).clamp(0.0, 1.0)
}

/// From the shader's own map for the slot, or else from the Phong property.
fn slot_texture(source: &ufbx::Material, slot: TextureSlot) -> Option<&ufbx::Texture> {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    let maps: &[&MaterialMap] = match slot {
        TextureSlot::BaseColour => &[&pbr.base_color],
        TextureSlot::Metallic => &[&pbr.metalness],
        TextureSlot::Roughness => &[&pbr.roughness, &pbr.glossiness],
        TextureSlot::Normal => &[&pbr.normal_map],
        TextureSlot::Occlusion => &[&pbr.ambient_occlusion],
        TextureSlot::Emissive => &[&pbr.emission_color],
        TextureSlot::Opacity => &[&pbr.opacity, &fbx.transparency_factor],
        TextureSlot::Specular => &[&pbr.specular_color, &pbr.specular_factor],
    };
    let mapped = maps.iter().filter(|map| map.texture_enabled).find_map(|map| map.texture.as_deref());
    let (_, property) = TEXTURE_PROPERTIES.iter().find(|(known, _)| *known == slot)?;
    mapped.or_else(|| source.find_prop_texture(property)).filter(|texture| image_source(texture).is_some())
}

/// The first texture behind `texture` that has an image.
fn image_source(texture: &ufbx::Texture) -> Option<&ufbx::Texture> {
    texture.file_textures.into_iter().find(|file| !file.content.is_empty() || references(file).next().is_some())
}

fn references(texture: &ufbx::Texture) -> impl Iterator<Item = &str> {
    [&*texture.relative_filename, &*texture.absolute_filename].into_iter().filter(|path| !path.is_empty())
}

/// A file that textures share, or else the texture itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ImageId {
    File(u32),
    Texture(u32),
}

impl ImageId {
    fn of(file: &ufbx::Texture) -> Self {
        if file.has_file { Self::File(file.file_index) } else { Self::Texture(file.element.typed_id) }
    }
}

struct Images<'a> {
    resolver: &'a dyn Resolver,
    notes: &'a mut Notes,
    loaded: HashMap<ImageId, Image>,
    /// Places among the scene's images.
    listed: HashMap<ImageId, usize>,
}

impl Images<'_> {
    /// Gives `material` its textures, and returns those that its remainder must hold.
    fn texture(
        &mut self,
        material: &mut Material,
        from: &ufbx::Material,
        meshes: &[&ufbx::Mesh],
        scene: &mut RawScene,
    ) -> Vec<BoundTexture> {
        let mut used = Vec::new();
        for (slot, _) in TEXTURE_PROPERTIES {
            let Some(file) = slot_texture(from, slot).and_then(image_source) else { continue };
            let image = self.load(file).clone();
            let image = *self.listed.entry(ImageId::of(file)).or_insert_with(|| {
                scene.images.push(image);
                scene.images.len() - 1
            });
            material.textures.insert(slot, Texture { image, ..sampling(file, meshes) });
            used.push(file.element.typed_id);
        }
        if let Some(opacity) = material.textures.get(&TextureSlot::Opacity) {
            material.alpha = AlphaMode::Blend;
            if material.textures.get(&TextureSlot::BaseColour).is_some_and(|base| opacity.is_alpha_of(base)) {
                material.textures.remove(&TextureSlot::Opacity);
            }
        }

        let mut others = Vec::new();
        for entry in &from.textures {
            if entry.texture.file_textures.len() > 1 {
                self.notes.add("only one image of a layered texture is read", &entry.texture.element.name);
            }
            let Some(file) = image_source(&entry.texture) else { continue };
            let has_slot = used.contains(&file.element.typed_id);
            if !has_slot {
                let message = "textures with no metallic-roughness slot, such as bump maps, are dropped";
                scene.source.remainder_losses.add(message, &file.element.name);
            }
            if !has_slot || from.shader.is_none() {
                let (property, image) = (entry.material_prop.to_string(), self.load(file).clone());
                others.push(BoundTexture { property, texture: sampling(file, meshes), image });
            }
        }
        others
    }

    fn load(&mut self, file: &ufbx::Texture) -> &Image {
        self.loaded.entry(ImageId::of(file)).or_insert_with(|| {
            let name = file.video.as_deref().map_or(&file.element.name, |video| &video.element.name).to_string();
            let mut image = Image { name, path: references(file).next().map(str::to_owned), ..Image::default() };
            if !file.content.is_empty() {
                image.bytes = Some((*file.content).into());
                return image;
            }
            match references(file).find_map(|path| Some((path, self.resolver.read(path).ok()?))) {
                Some((path, bytes)) => (image.path, image.bytes) = (Some(path.to_owned()), Some(bytes.into())),
                None => self.notes.add(MISSING, image.path.as_deref().unwrap_or_default()),
            }
            image
        })
    }
}

const MISSING: &str = "a texture is missing, or lies outside the asset's folders, so only its path is kept";

/// How a texture lies on the meshes that show it.
fn sampling(file: &ufbx::Texture, meshes: &[&ufbx::Mesh]) -> Texture {
    let wrap = |mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
    let uv_set = meshes.iter().find_map(|mesh| mesh.uv_sets.iter().position(|set| *set.name == *file.uv_set));
    let stated = transform(file.uv_transform);
    let (offset, scale): (DVec2, DVec2) = (stated.translation.truncate(), stated.scale.truncate());
    let stated = UvTransform { offset, rotation: stated.rotation.to_euler(EulerRot::ZYX).0, scale };
    Texture {
        uv_set: uv_set.unwrap_or(0),
        wrap: [wrap(file.wrap_u), wrap(file.wrap_v)],
        transform: file.has_uv_transform.then(|| uv_transform_from_fbx(stated)),
        ..Texture::default()
    }
}
