//! Materials, textures and images.

use glam::{DVec2, DVec3, DVec4};
use rigline_scene::{
    AlphaMode, Image, Levels, Material, Notes, Remainder, Resolver, Result, Texture, TextureSlot, UvTransform, Wrap,
};
use serde_json::Value;

use super::data::Data;
use crate::{
    extensions::{EMISSIVE_STRENGTH, SPECULAR, SPECULAR_GLOSSINESS, TEXTURE_TRANSFORM},
    json::{Element, Object, extension, peek},
    kept, uri,
};

/// The image and wrap modes of one of the document's textures, if it has an image.
pub type Source = Option<(usize, [Wrap; 2])>;

pub fn image(mut element: Element, data: &mut Data, resolver: &dyn Resolver, notes: &mut Notes) -> Result<Image> {
    let mut image = Image { name: element.take_name(), ..Image::default() };
    if let Some(view) = element.take("bufferView")? {
        let size = data.view(view)?.len();
        data.spend(size, 1)?;
        image.bytes = Some(data.view(view)?.into());
    }
    if let Some(uri) = element.take::<String>("uri")?.filter(|_| image.bytes.is_none()) {
        image.path = (!uri::is_data(&uri)).then(|| uri::to_path(&uri));
        match uri::load(&uri, resolver) {
            Ok(bytes) => image.bytes = Some(bytes.into()),
            Err(error) => notes.add(format!("a texture cannot be read: {error}"), ""),
        }
    }
    Ok(Image { remainder: Remainder::new(element.fields), ..image })
}

pub fn textures(root: &Object) -> Vec<Source> {
    let source = |texture: &Value| {
        let alternatives = texture.get("extensions").and_then(Value::as_object).into_iter().flat_map(Object::values);
        let image = [texture].into_iter().chain(alternatives).find_map(|holder| peek(holder.get("source")))?;
        let sampler = peek::<usize>(texture.get("sampler")).and_then(|index| root.get("samplers")?.get(index));
        let wrap = |key| match peek::<usize>(sampler.and_then(|sampler| sampler.get(key))) {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        Some((image, ["wrapS", "wrapT"].map(wrap)))
    };
    root.get("textures").and_then(Value::as_array).into_iter().flatten().map(source).collect()
}

pub fn read(mut element: Element, sources: &[Source], notes: &mut Notes) -> Result<Material> {
    let fields = element.take("pbrMetallicRoughness")?.unwrap_or_else(|| from_specular_glossiness(&element.fields));
    let mut pbr = element.part(fields);
    let cutoff = element.take("alphaCutoff")?.unwrap_or(0.5);
    let strength = extension(&element.fields, EMISSIVE_STRENGTH).and_then(|e| e.get("emissiveStrength")?.as_f64());
    let mut material = Material {
        name: element.take_name(),
        base_colour: pbr.take("baseColorFactor")?.map_or(DVec4::ONE, DVec4::from_array),
        metallic: pbr.take("metallicFactor")?.unwrap_or(1.0),
        roughness: pbr.take("roughnessFactor")?.unwrap_or(1.0),
        emissive: element.take("emissiveFactor")?.map_or(DVec3::ZERO, DVec3::from_array) * strength.unwrap_or(1.0),
        alpha: match element.take::<String>("alphaMode")?.as_deref() {
            Some("MASK") => AlphaMode::Mask { cutoff },
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: element.take_or_default("doubleSided")?,
        properties: element.take_properties(),
        ..Material::default()
    };

    let packed = pbr.take_part("metallicRoughnessTexture")?;
    let specular = peek(extension(&element.fields, SPECULAR).and_then(|e| e.get("specularColorTexture")));
    let references = [
        (TextureSlot::BaseColour, None, pbr.take_part("baseColorTexture")?),
        (TextureSlot::Metallic, Some(2), packed.clone()),
        (TextureSlot::Roughness, Some(1), packed),
        (TextureSlot::Normal, None, element.take_part("normalTexture")?),
        (TextureSlot::Occlusion, Some(0), element.take_part("occlusionTexture")?),
        (TextureSlot::Emissive, None, element.take_part("emissiveTexture")?),
        (TextureSlot::Specular, None, specular.map(|fields| element.part(fields))),
    ];
    for (slot, channel, reference) in references {
        match reference.map(|reference| texture(slot, reference, sources)).transpose()? {
            Some(Some(texture)) => drop(material.textures.insert(slot, Texture { channel, ..texture })),
            Some(None) => notes.add("a texture without an image is dropped", &material.name),
            None => {}
        }
    }
    Ok(Material { remainder: Remainder::new(kept::Material { json: element.fields, pbr: pbr.fields }), ..material })
}

/// Older exporters describe a material only through this extension.
fn from_specular_glossiness(material: &Object) -> Object {
    let Some(old) = extension(material, SPECULAR_GLOSSINESS) else { return Object::new() };
    let roughness = 1.0 - peek::<f64>(old.get("glossinessFactor")).unwrap_or(1.0);
    let fields = [
        ("baseColorFactor", old.get("diffuseFactor").cloned()),
        ("baseColorTexture", old.get("diffuseTexture").cloned()),
        ("metallicFactor", Some(0.into())),
        ("roughnessFactor", Some(roughness.into())),
    ];
    fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

fn texture(slot: TextureSlot, mut reference: Element, sources: &[Source]) -> Result<Option<Texture>> {
    let source = peek::<usize>(reference.fields.get("index")).and_then(|index| *sources.get(index)?);
    let Some((image, wrap)) = source else { return Ok(None) };
    let mut texture = Texture { image, wrap, uv_set: reference.take_or_default("texCoord")?, ..Texture::default() };
    let strength = peek(reference.fields.get(kept::strength_key(slot)));
    texture.levels = Levels::of_strength(slot, strength.unwrap_or(1.0));
    let mut transform = Object::new();
    if let Some(mut extension) = reference.take_extension(TEXTURE_TRANSFORM) {
        texture.uv_set = extension.take("texCoord")?.unwrap_or(texture.uv_set);
        texture.transform = Some(UvTransform {
            offset: extension.take("offset")?.map_or(DVec2::ZERO, DVec2::from_array),
            rotation: extension.take_or_default("rotation")?,
            scale: extension.take("scale")?.map_or(DVec2::ONE, DVec2::from_array),
        });
        transform = extension.fields;
    }
    texture.remainder = Remainder::new(kept::Texture { json: reference.fields, transform, image, wrap });
    Ok(Some(texture))
}
