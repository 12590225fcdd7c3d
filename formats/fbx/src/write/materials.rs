//! Materials as Phong, with embedded textures.

use std::{collections::HashMap, sync::Arc};

use glam::DVec3;
use rigline_scene::{
    AlphaMode, Image, Material, Notes, RawScene, Texture, TextureSlot, UniqueNames, Wrap, portable_name,
};

use super::{
    document::{Document, Id},
    geometry::{material_slots, uv_names},
    properties::Props,
    record::Record,
};
use crate::conventions::{OtherTextures, TEXTURE_PROPERTIES, uv_transform_to_fbx};

pub struct Materials {
    /// The scene's, and then one for faces with no material if a mesh needs that.
    ids: Vec<Id>,
}

impl Materials {
    pub fn id(&self, material: Option<usize>) -> Id {
        self.ids[material.unwrap_or(self.ids.len() - 1)]
    }
}

pub fn write(scene: &RawScene, document: &mut Document) -> Materials {
    // A texture names its UV set, so it takes the names of the first mesh that shows it.
    let mut uv_sets: HashMap<Option<usize>, Vec<String>> = HashMap::new();
    for mesh in &scene.meshes {
        for slot in material_slots(mesh) {
            uv_sets.entry(slot).or_insert_with(|| uv_names(mesh));
        }
    }
    let (mut videos, mut ids) = (Videos::default(), Vec::new());
    for (index, material) in scene.materials.iter().enumerate() {
        note_losses(material, &mut document.notes);
        let id = phong(material, document);
        let sets = uv_sets.get(&Some(index)).map_or(&[][..], Vec::as_slice);
        for (property, texture, image) in textures(scene, material) {
            let texture = write_texture(texture, videos.embed(image, document), sets, document);
            document.connect_to_property(texture, id, property);
        }
        ids.push(id);
    }
    if uv_sets.contains_key(&None) {
        ids.push(phong(&Material { name: "default".into(), ..Material::default() }, document));
    }
    Materials { ids }
}

fn textures<'a>(
    scene: &'a RawScene,
    material: &'a Material,
) -> impl Iterator<Item = (&'a str, &'a Texture, &'a Image)> {
    let alpha = material.textures.get(&TextureSlot::BaseColour).filter(|_| material.alpha != AlphaMode::Opaque);
    let in_slots = TEXTURE_PROPERTIES.into_iter().filter_map(move |(slot, property)| {
        let texture = material.textures.get(&slot).or(alpha.filter(|_| slot == TextureSlot::Opacity))?;
        Some((property, texture, &scene.images[texture.image]))
    });
    let others = material.remainder.get::<OtherTextures>().into_iter().flat_map(|others| &others.0);
    in_slots.chain(others.map(|other| (other.property.as_str(), &other.texture, &other.image)))
}

fn note_losses(material: &Material, notes: &mut Notes) {
    let has = |slot| material.textures.contains_key(&slot);
    let any = |test: fn(&Texture) -> bool| material.textures.values().any(test);
    let tints = |slot, colour: DVec3| has(slot) && colour.max_element() - colour.min_element() > 1e-3;
    let scales = |slot, factor: f64| has(slot) && factor != 1.0;
    let is_tinted = tints(TextureSlot::BaseColour, material.base_colour.truncate())
        || tints(TextureSlot::Emissive, material.emissive)
        || scales(TextureSlot::Metallic, material.metallic)
        || scales(TextureSlot::Roughness, material.roughness)
        || (material.alpha != AlphaMode::Opaque && scales(TextureSlot::BaseColour, material.base_colour.w));
    let losses = [
        (is_tinted, "a texture replaces its colour or factor in FBX, so it loses its tint"),
        (matches!(material.alpha, AlphaMode::Mask { .. }), "an alpha mask becomes blended transparency"),
        (material.double_sided, "FBX does not say that a material is double-sided"),
        (any(|texture| matches!(texture.channel, Some(1 | 2))), "FBX does not say which channel of a texture to use"),
        (any(|texture| texture.wrap.contains(&Wrap::Mirror)), "a mirrored texture repeats instead"),
    ];
    losses.into_iter().filter(|(is_lost, _)| *is_lost).for_each(|(_, message)| notes.add(message, &material.name));
}

fn phong(material: &Material, document: &mut Document) -> Id {
    // A texture replaces the colour and leaves the factor, so brightness goes in the factor.
    let split = |slot, colour: DVec3| match colour.max_element() {
        most if most > 0.0 && (most > 1.0 || material.textures.contains_key(&slot)) => (colour / most, most),
        _ if material.textures.contains_key(&slot) => (DVec3::ONE, 0.0),
        _ => (colour, 1.0),
    };
    let (diffuse, diffuse_factor) = split(TextureSlot::BaseColour, material.base_colour.truncate());
    let (emissive, emissive_factor) = split(TextureSlot::Emissive, material.emissive);
    let opacity = if material.alpha == AlphaMode::Opaque { 1.0 } else { material.base_colour.w };
    let shininess = (10.0 * (1.0 - material.roughness)).powi(2);
    let props = Props::default()
        .colour("DiffuseColor", diffuse)
        .number("DiffuseFactor", diffuse_factor)
        .colour("EmissiveColor", emissive)
        .number("EmissiveFactor", emissive_factor)
        .colour("AmbientColor", DVec3::ZERO)
        .colour("TransparentColor", DVec3::ONE)
        .number("TransparencyFactor", 1.0 - opacity)
        .double("Opacity", opacity)
        .vector("NormalMap", DVec3::ZERO)
        .colour("SpecularColor", DVec3::ONE)
        .number("SpecularFactor", 0.25)
        .double("Shininess", shininess)
        .number("ShininessExponent", shininess)
        .number("ReflectionFactor", material.metallic)
        .users(&material.properties, &mut document.notes);
    document.add(("Material", "Material", ""), &material.name, |record| {
        record.field("Version", 102).field("ShadingModel", "Phong").field("MultiLayer", 0).child(props)
    })
}

fn write_texture(texture: &Texture, video: &Video, uv_sets: &[String], document: &mut Document) -> Id {
    let [wrap_u, wrap_v] = texture.wrap.map(|wrap| i32::from(wrap == Wrap::Clamp));
    let mut props = Props::default().flag("UseMaterial", true).choice("WrapModeU", wrap_u).choice("WrapModeV", wrap_v);
    if let Some(name) = uv_sets.get(texture.uv_set) {
        props = props.text("UVSet", name);
    }
    if let Some(transform) = texture.transform.map(uv_transform_to_fbx) {
        props = props
            .add("Translation", ["Vector", "", "A"], transform.offset.extend(0.0).to_array())
            .add("Rotation", ["Vector", "", "A"], [0.0, 0.0, transform.rotation.to_degrees()])
            .add("Scaling", ["Vector", "", "A"], transform.scale.extend(1.0).to_array());
    }
    let Video { name, path, .. } = video;
    let id = document.add(("Texture", "Texture", ""), name, |record| {
        let record = record.field("Type", "TextureVideoClip").field("Version", 202);
        let record = record.field("TextureName", format!("{name}\0\x01Texture")).child(props);
        record
            .field("Media", format!("{name}\0\x01Video"))
            .field("FileName", &**path)
            .field("RelativeFilename", &**path)
    });
    document.connect(video.id, id);
    id
}

/// An image in the file.
struct Video {
    id: Id,
    name: String,
    path: String,
}

type PathAndContent = (Option<String>, Option<Arc<[u8]>>);

#[derive(Default)]
struct Videos {
    known: HashMap<PathAndContent, Video>,
    /// Importers unpack embedded images into one folder, perhaps on a disk that ignores case.
    stems: UniqueNames,
}

impl Videos {
    fn embed(&mut self, image: &Image, document: &mut Document) -> &Video {
        self.known.entry((image.path.clone(), image.bytes.clone())).or_insert_with(|| {
            let name = self.stems.claim_in_any_case(&image.portable_stem());
            let extension = portable_name(&image.extension().unwrap_or_default(), "png");
            if matches!(extension.as_str(), "webp" | "ktx2") {
                document
                    .notes
                    .add("a WebP or KTX2 image is embedded as it is, and few FBX importers show those", &name);
            }
            let is_relative = |path: &&str| !path.starts_with(['/', '\\']) && !path.contains(':');
            let path = match (&image.bytes, image.path.as_deref().filter(is_relative)) {
                (None, Some(path)) => path.to_owned(),
                _ => format!("{name}.{extension}"),
            };
            let id = document.add(("Video", "Video", "Clip"), &name, |video| {
                let props = Props::default().add("Path", ["KString", "XRefUrl", ""], [&*path]);
                let video = video.field("Type", "Clip").child(props).field("UseMipMap", 0);
                let content = image.bytes.clone().map(|bytes| Record::new("Content").value(bytes));
                video.field("Filename", &*path).field("RelativeFilename", &*path).children(content)
            });
            Video { id, name, path }
        })
    }
}
