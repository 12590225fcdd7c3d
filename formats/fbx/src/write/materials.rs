//! Materials as Phong, or as their FBX source stated them, with embedded textures.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::{DVec3, Vec4};
use rigline_scene::{
    AlphaMode, Aspect, Format, Image, Levels, Material, Notes, RawScene, Texture, TextureSlot, UniqueNames, Wrap,
    portable_name,
};

use super::{
    document::{Document, Id},
    geometry::{material_slots, uv_names},
    properties::Props,
    record::Record,
};
use crate::{
    conventions::{
        REFLECTION_IS_METAL, SHININESS_MAP_IS_GLOSS, SPECULAR_FACTOR, TEXTURE_PROPERTIES, TINT, uv_transform_to_fbx,
    },
    kept,
};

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
    // A texture names its UV set, so it takes the names of the mesh with the most.
    let (mut uv_sets, mut painted) = (HashMap::<Option<usize>, Vec<String>>::new(), HashSet::new());
    for mesh in &scene.meshes {
        let (names, slots) = (uv_names(mesh), material_slots(mesh));
        let mut colours = mesh.surfaces.iter().flat_map(|surface| &surface.colour_sets).flat_map(|set| &set.values);
        if colours.any(|colour| *colour != Vec4::ONE) {
            painted.extend(slots.iter().copied());
        }
        for slot in slots {
            let known = uv_sets.entry(slot).or_default();
            if names.len() > known.len() {
                known.clone_from(&names);
            }
        }
    }
    let (mut videos, mut ids) = (Videos::default(), Vec::new());
    for (index, material) in scene.materials.iter().enumerate() {
        let is_painted = painted.contains(&Some(index));
        if is_painted && material.tint.is_some() && scene.source.format != Some(Format::Fbx) {
            document.notes.add("vertex colours are kept, but FBX cannot say that they tint a material", &material.name);
        }
        let id = write_material(material, is_painted, document);
        let sets = uv_sets.get(&Some(index)).map_or(&[][..], Vec::as_slice);
        for (property, texture, image) in textures(scene, material) {
            let texture = write_texture(texture, videos.embed(image, document), sets, document);
            document.connect_to_property(texture, id, property);
        }
        ids.push(id);
    }
    if uv_sets.contains_key(&None) {
        let default = Material { name: "default".into(), ..Material::default() };
        ids.push(write_material(&default, painted.contains(&None), document));
    }
    Materials { ids }
}

fn textures<'a>(
    scene: &'a RawScene,
    material: &'a Material,
) -> impl Iterator<Item = (&'a str, &'a Texture, &'a Image)> {
    let kept = material.remainder.get::<kept::Material>();
    let alpha = material.textures.get(&TextureSlot::BaseColour).filter(|_| material.alpha != AlphaMode::Opaque);
    let slots = TEXTURE_PROPERTIES.into_iter().filter(move |_| kept.is_none_or(|kept| kept.shading.is_none()));
    let in_slots = slots.filter_map(move |(slot, property)| {
        let texture = material.textures.get(&slot).or(alpha.filter(|_| slot == TextureSlot::Opacity))?;
        Some((property, texture, &scene.images[texture.image]))
    });
    let others = kept.into_iter().flat_map(|kept| &kept.textures);
    in_slots.chain(others.map(|other| (other.property.as_str(), &other.texture, &other.image)))
}

/// `is_painted` says that a mesh shows it which has vertex colours.
fn write_material(material: &Material, is_painted: bool, document: &mut Document) -> Id {
    let kept = material.remainder.get::<kept::Material>();
    let (model, mut props) = match kept.and_then(|kept| Some((kept.shading.as_ref()?, kept.reflection_is_metal))) {
        Some(((model, stated), is_metal)) => {
            let stated: Vec<_> =
                stated.iter().filter(|property| !property.name.starts_with("rigline")).cloned().collect();
            (model.as_str(), Props::default().kept(&stated, 1.0).flag(REFLECTION_IS_METAL, is_metal))
        }
        None => {
            note_losses(material, &mut document.notes);
            ("Phong", phong(material))
        }
    };
    if let Some(map) = material.textures.get(&TextureSlot::Roughness) {
        props = props.flag(SHININESS_MAP_IS_GLOSS, map.levels == Levels::INVERTED);
    }
    if is_painted {
        props = props.int(TINT, material.tint.map_or(-1, |set| set as i32));
    }
    let props = props.users(&material.properties, &mut document.notes);
    document.add(("Material", "Material", ""), &material.name, |record| {
        record.field("Version", 102).field("ShadingModel", model).field("MultiLayer", 0).child(props)
    })
}

fn note_losses(material: &Material, notes: &mut Notes) {
    let mut warn = |aspect, message| notes.add_change(aspect, message, &material.name);
    let is_grey = |colour: DVec3| colour.max_element() - colour.min_element() <= 1e-3;
    let tinted = "a texture replaces its colour or factor in FBX, so it loses its tint";
    for (&slot, texture) in &material.textures {
        let keeps_factor = match slot {
            TextureSlot::BaseColour => is_grey(material.base_colour.truncate()),
            TextureSlot::Emissive => is_grey(material.emissive),
            TextureSlot::Metallic => material.metallic == 1.0,
            TextureSlot::Roughness => material.roughness == 1.0,
            _ => true,
        };
        let is_gloss = slot == TextureSlot::Roughness && texture.levels == Levels::INVERTED;
        // An image that also gives the colour gives opacity by its alpha.
        let colour = material.textures.get(&TextureSlot::BaseColour).map(|colour| colour.image);
        let is_red_as_alpha =
            slot == TextureSlot::Opacity && texture.channel == Some(0) && colour == Some(texture.image);
        let losses = [
            (!keeps_factor, tinted),
            (
                matches!(texture.channel, Some(1 | 2)) || is_red_as_alpha,
                "FBX does not say which channel of a texture to use",
            ),
            (texture.wrap.contains(&Wrap::Mirror), "a mirrored texture repeats instead"),
            (
                !texture.levels.is_near(Levels::PLAIN) && !is_gloss,
                "a texture loses its strength, or its scale and bias",
            ),
        ];
        losses.into_iter().filter(|(is_lost, _)| *is_lost).for_each(|(_, message)| warn(Aspect::Slot(slot), message));
    }
    let has_alpha_map =
        [TextureSlot::BaseColour, TextureSlot::Opacity].iter().any(|slot| material.textures.contains_key(slot));
    if material.alpha != AlphaMode::Opaque && has_alpha_map && material.base_colour.w != 1.0 {
        warn(Aspect::Slot(TextureSlot::Opacity), tinted);
    }
    if matches!(material.alpha, AlphaMode::Mask { .. }) {
        warn(Aspect::Slot(TextureSlot::Opacity), "an alpha mask becomes blended transparency");
    }
    if material.double_sided {
        warn(Aspect::DoubleSided, "FBX does not say that a material is double-sided");
    }
}

fn phong(material: &Material) -> Props {
    // A texture replaces the colour and leaves the factor, so brightness goes in the factor.
    let split = |slot, colour: DVec3| match colour.max_element() {
        most if most > 0.0 && (most > 1.0 || material.textures.contains_key(&slot)) => (colour / most, most),
        _ if material.textures.contains_key(&slot) => (DVec3::ONE, 0.0),
        _ => (colour, 1.0),
    };
    let (diffuse, diffuse_factor) = split(TextureSlot::BaseColour, material.base_colour.truncate());
    let (emissive, emissive_factor) = split(TextureSlot::Emissive, material.emissive);
    let opacity = if material.alpha == AlphaMode::Opaque { 1.0 } else { material.base_colour.w };
    let shininess = (10.0 * (1.0 - material.roughness.clamp(0.0, 1.0))).powi(2);
    Props::default()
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
        .number("SpecularFactor", SPECULAR_FACTOR)
        .double("Shininess", shininess)
        .number("ShininessExponent", shininess)
        .number("ReflectionFactor", material.metallic)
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
