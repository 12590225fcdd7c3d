//! Makes images fit a format: its types of image, its fixed channels, and its lack of a scale and bias.

mod mix;

use std::collections::HashMap;

use mix::{ALPHA, Layer, Mix};
use rigline_base::error::Result;
use rigline_scene::{Format, Image, Levels, Material, Notes, RawScene, Scene, Texture, TextureSlot};

use super::FileType;

const RED: usize = 0;
const GREEN: usize = 1;
const BLUE: usize = 2;

const CONVERTED: &str = "textures are converted to 8-bit PNG";

/// The scene with the images that `file_type` needs, if those are not the ones that it has. An image that cannot be
/// decoded stays as it is, and the writer reports it.
pub fn fit(scene: &Scene, file_type: FileType, notes: &mut Notes) -> Result<Option<Scene>> {
    let format = file_type.format();
    let is_foreign = scene.source.format != Some(format);
    if !is_foreign && file_type != FileType::Usdz {
        return Ok(None);
    }
    let mut fitter = Fitter { images: scene.images.clone(), made: HashMap::new(), notes };
    let mut materials = scene.materials.clone();
    for material in &mut materials {
        if format == Format::Gltf {
            fitter.pack_metal_and_roughness(material);
            fitter.pack_opacity(material);
        }
        for (&slot, texture) in material.textures.iter_mut().filter(|(slot, texture)| !holds(format, **slot, texture)) {
            fitter.bake(slot, texture);
        }
    }
    let mut used: Vec<usize> =
        materials.iter().flat_map(|it| it.textures.values()).map(|texture| texture.image).collect();
    // USD's own shaders keep images that are in no slot.
    used.extend((0..scene.images.len()).filter(|_| !is_foreign));
    used.into_iter().for_each(|image| fitter.make_portable(image, file_type));
    if fitter.made.values().all(Option::is_none) {
        return Ok(None);
    }
    let Fitter { images, .. } = fitter;
    Ok(Some(Scene::new(RawScene { images, materials, ..scene.clone().into_raw() }, notes)?))
}

/// Whether a format can say how a texture uses its image.
fn holds(format: Format, slot: TextureSlot, texture: &Texture) -> bool {
    let is_plain = texture.levels.is_near(Levels::PLAIN);
    match (format, slot) {
        (Format::Usd | Format::Bvh, _) => true,
        (_, slot) if slot.is_colour() => is_plain && texture.channel.is_none(),
        (Format::Fbx, TextureSlot::Roughness) => is_plain || texture.levels == Levels::INVERTED,
        (Format::Fbx, _) => is_plain,
        (Format::Gltf, TextureSlot::Normal) => texture.levels.strength(slot).is_some(),
        (Format::Gltf, TextureSlot::Occlusion) => {
            texture.levels.strength(slot).is_some() && texture.channel.unwrap_or(RED) == RED
        }
        // These were packed, or cannot be.
        (Format::Gltf, TextureSlot::Metallic | TextureSlot::Opacity) => true,
        (Format::Gltf, _) => is_plain,
    }
}

/// Whether one image can serve for two textures, if it takes the wrapping of the first.
fn lie_alike(a: &Texture, b: &Texture) -> bool {
    (a.uv_set, a.transform) == (b.uv_set, b.transform)
}

struct Fitter<'a> {
    images: Vec<Image>,
    /// Where each mix is among the images, if it could be made.
    made: HashMap<String, Option<usize>>,
    notes: &'a mut Notes,
}

impl Fitter<'_> {
    fn pack_metal_and_roughness(&mut self, material: &mut Material) {
        let slots = [(TextureSlot::Roughness, GREEN), (TextureSlot::Metallic, BLUE)];
        let maps: Vec<(&Texture, usize)> =
            slots.iter().filter_map(|(slot, channel)| Some((material.textures.get(slot)?, *channel))).collect();
        let Some(&(first, _)) = maps.first() else { return };
        let is_in_place = |&(map, channel): &(&Texture, usize)| {
            map.image == first.image
                && map.wrap == first.wrap
                && map.channel.is_none_or(|c| c == channel)
                && map.levels == Levels::PLAIN
        };
        if maps.len() == 2 && maps.iter().all(is_in_place) || !maps.iter().all(|(map, _)| lie_alike(map, first)) {
            return;
        }
        let layers = maps.iter().map(|(map, channel)| Layer::number(map, *channel)).collect();
        let message = "metallic and roughness maps are packed into one PNG, as glTF needs";
        let Some(image) = self.make(&Mix { base: None, layers }, "_metallic_roughness", message) else { return };
        let packed = Texture { image, levels: Levels::PLAIN, ..first.clone() };
        material
            .textures
            .extend(slots.map(|(slot, channel)| (slot, Texture { channel: Some(channel), ..packed.clone() })));
    }

    fn pack_opacity(&mut self, material: &mut Material) {
        let Some(opacity) = material.textures.get(&TextureSlot::Opacity) else { return };
        let colour = material.textures.get(&TextureSlot::BaseColour);
        if colour.is_some_and(|colour| opacity.is_alpha_of(colour) || !lie_alike(colour, opacity)) {
            return;
        }
        let mix = Mix { base: colour.map(|colour| colour.image), layers: vec![Layer::number(opacity, ALPHA)] };
        let message = "opacity maps become the alpha of the base colour, as glTF needs";
        let Some(image) = self.make(&mix, "_with_opacity", message) else { return };
        let plain = || Texture { channel: None, levels: Levels::PLAIN, ..opacity.clone() };
        let texture = Texture { image, ..colour.cloned().unwrap_or_else(plain) };
        material.textures.remove(&TextureSlot::Opacity);
        material.textures.insert(TextureSlot::BaseColour, texture);
    }

    /// Gives a texture an image that shows what its channel, scale and bias made of the old one.
    fn bake(&mut self, slot: TextureSlot, texture: &mut Texture) {
        let is_number = !slot.is_colour() && slot != TextureSlot::Normal;
        let layer = |channel| match is_number {
            true => Layer::number(texture, channel),
            false => Layer::part(texture, channel, slot.is_colour()),
        };
        let mix = Mix { base: (!is_number).then_some(texture.image), layers: [RED, GREEN, BLUE].map(layer).into() };
        let message = "a texture's channel, scale and bias are applied to a copy of its image";
        if let Some(image) = self.make(&mix, "_adjusted", message) {
            (texture.image, texture.channel, texture.levels) = (image, None, Levels::PLAIN);
        }
    }

    /// Replaces an image of a type that the format's readers do not show.
    fn make_portable(&mut self, image: usize, file_type: FileType) {
        let is_fine = match (file_type.format(), self.images[image].extension().as_deref()) {
            (Format::Gltf, kind) => matches!(kind, Some("png" | "jpg" | "webp" | "ktx2")),
            (_, kind) if file_type == FileType::Usdz => matches!(kind, Some("png" | "jpg")),
            (Format::Usd, kind) => !matches!(kind, Some("webp" | "dds")),
            (_, kind) => kind != Some("webp"),
        };
        if !is_fine && let Some(png) = self.make(&Mix { base: Some(image), layers: Vec::new() }, "", CONVERTED) {
            self.images.swap(image, png);
            self.images.truncate(png);
        }
    }

    /// The index of the mixed image, which is named after its first source.
    fn make(&mut self, mix: &Mix, suffix: &str, message: &str) -> Option<usize> {
        // A mix holds floats, which cannot be a key themselves.
        let key = format!("{mix:?}");
        if let Some(&known) = self.made.get(&key) {
            return known;
        }
        let source = &self.images[mix.base.or(mix.layers.first().map(|layer| layer.image))?];
        let label = source.file_name().unwrap_or(&source.name).to_owned();
        let made = mix.render(&self.images).map(|png| {
            let name = format!("{}{suffix}", label.rsplit_once('.').map_or(label.as_str(), |(stem, _)| stem));
            self.notes.add(message, &label);
            self.images.push(Image {
                path: Some(format!("{name}.png")),
                name,
                bytes: Some(png.into()),
                ..Image::default()
            });
            self.images.len() - 1
        });
        self.made.insert(key, made);
        made
    }
}
