//! Makes images fit formats that take only PNG and JPEG, and glTF's fixed channels.

use std::{collections::HashMap, io::Cursor};

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage, imageops};
use rigline_base::error::Result;
use rigline_scene::{Format, Image, Material, Notes, RawScene, Scene, Texture, TextureSlot};

use super::FileType;

const GREEN: usize = 1;
const BLUE: usize = 2;
const ALPHA: usize = 3;

/// The scene with the images that `file_type` needs, if those are not the ones that it has. An image that cannot be
/// decoded stays as it is, and the writer reports it.
pub fn fit(scene: &Scene, file_type: FileType, notes: &mut Notes) -> Result<Option<Scene>> {
    let packs = file_type.format() == Format::Gltf && scene.source.format != Some(Format::Gltf);
    if !packs && file_type != FileType::Usdz {
        return Ok(None);
    }
    let mut fitter = Fitter { images: scene.images.clone(), made: HashMap::new(), notes };
    let mut materials = scene.materials.clone();
    for material in &mut materials {
        if packs {
            fitter.pack_metal_and_roughness(material);
            fitter.pack_opacity(material);
        }
        material.textures.values_mut().for_each(|texture| fitter.make_portable(texture));
    }
    let images = fitter.images;
    if images.len() == scene.images.len() {
        return Ok(None);
    }
    Ok(Some(Scene::new(RawScene { images, materials, ..scene.clone().into_raw() }, notes)?))
}

/// How a new image is made: a picture, or white, with some channels replaced by one number of another texture.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Mix {
    base: Option<usize>,
    /// The channel to fill, the image that fills it, and which of that image's channels if the source says.
    layers: Vec<(usize, usize, Option<usize>)>,
}

struct Fitter<'a> {
    images: Vec<Image>,
    made: HashMap<Mix, Option<usize>>,
    notes: &'a mut Notes,
}

impl Fitter<'_> {
    fn pack_metal_and_roughness(&mut self, material: &mut Material) {
        let slots = [(TextureSlot::Roughness, GREEN), (TextureSlot::Metallic, BLUE)];
        let maps: Vec<(&Texture, usize)> =
            slots.iter().filter_map(|(slot, channel)| Some((material.textures.get(slot)?, *channel))).collect();
        let Some(&(first, _)) = maps.first() else { return };
        let is_in_place =
            |&(map, channel): &(&Texture, usize)| map.image == first.image && map.channel.is_none_or(|c| c == channel);
        if maps.len() == 2 && maps.iter().all(is_in_place) || !maps.iter().all(|(map, _)| lie_alike(map, first)) {
            return;
        }
        let layers = maps.iter().map(|(map, channel)| (*channel, map.image, map.channel)).collect();
        let message = "metallic and roughness maps are packed into one PNG, as glTF needs";
        let Some(image) = self.make(Mix { base: None, layers }, "_metallic_roughness", message) else { return };
        let first = first.clone();
        material
            .textures
            .extend(slots.map(|(slot, channel)| (slot, Texture { image, channel: Some(channel), ..first.clone() })));
    }

    fn pack_opacity(&mut self, material: &mut Material) {
        let Some(opacity) = material.textures.get(&TextureSlot::Opacity) else { return };
        let colour = material.textures.get(&TextureSlot::BaseColour);
        if colour.is_some_and(|colour| colour.image == opacity.image || !lie_alike(colour, opacity)) {
            return;
        }
        let mix =
            Mix { base: colour.map(|colour| colour.image), layers: vec![(ALPHA, opacity.image, opacity.channel)] };
        let message = "opacity maps become the alpha of the base colour, as glTF needs";
        let Some(image) = self.make(mix, "_with_opacity", message) else { return };
        let texture = Texture { image, channel: None, ..colour.unwrap_or(opacity).clone() };
        material.textures.remove(&TextureSlot::Opacity);
        material.textures.insert(TextureSlot::BaseColour, texture);
    }

    fn make_portable(&mut self, texture: &mut Texture) {
        if !matches!(self.images[texture.image].extension().as_deref(), Some("png" | "jpg" | "webp" | "ktx2")) {
            let mix = Mix { base: Some(texture.image), layers: Vec::new() };
            texture.image = self.make(mix, "", "textures are converted to 8-bit PNG").unwrap_or(texture.image);
        }
    }

    /// The index of the mixed image, which is named after its first source.
    fn make(&mut self, mix: Mix, suffix: &str, message: &str) -> Option<usize> {
        if let Some(&known) = self.made.get(&mix) {
            return known;
        }
        let source = &self.images[mix.base.or(mix.layers.first().map(|layer| layer.1))?];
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
        self.made.insert(mix, made);
        made
    }
}

/// Whether two textures cover a surface in the same way, so that one image can serve for both.
fn lie_alike(a: &Texture, b: &Texture) -> bool {
    (a.uv_set, a.transform) == (b.uv_set, b.transform)
}

impl Mix {
    /// A PNG as large as the largest source.
    fn render(&self, images: &[Image]) -> Option<Vec<u8>> {
        let white = || Some(RgbaImage::from_pixel(1, 1, Rgba([u8::MAX; 4])));
        let mut mixed = self.base.map_or_else(white, |base| decode(&images[base]))?;
        for &(channel, image, source_channel) in &self.layers {
            let layer = decode(&images[image])?;
            let size = (mixed.width().max(layer.width()), mixed.height().max(layer.height()));
            // An opacity map is grey, unless it has an alpha of its own.
            let has_alpha = channel == ALPHA && layer.pixels().any(|pixel| pixel[ALPHA] < u8::MAX);
            let from = source_channel.unwrap_or(if has_alpha { ALPHA } else { 0 }).min(ALPHA);
            mixed = resized(mixed, size);
            mixed
                .pixels_mut()
                .zip(resized(layer, size).pixels())
                .for_each(|(mixed, layer)| mixed[channel] = layer[from]);
        }
        let mut png = Cursor::new(Vec::new());
        mixed.write_to(&mut png, ImageFormat::Png).ok()?;
        Some(png.into_inner())
    }
}

/// The decoder refuses an image that would take more than 512 MB.
fn decode(image: &Image) -> Option<RgbaImage> {
    let bytes = image.bytes.as_deref()?;
    // TGA has no signature.
    let format = image::guess_format(bytes).ok().or_else(|| ImageFormat::from_extension(image.extension()?))?;
    image::load_from_memory_with_format(bytes, format).ok().map(DynamicImage::into_rgba8)
}

fn resized(image: RgbaImage, (width, height): (u32, u32)) -> RgbaImage {
    if image.dimensions() == (width, height) {
        image
    } else {
        imageops::resize(&image, width, height, imageops::Triangle)
    }
}
