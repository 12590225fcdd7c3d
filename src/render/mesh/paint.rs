//! Base colours and their textures.

use std::{array, collections::HashMap, sync::LazyLock};

use glam::{Affine2, Vec2, Vec4};
use image::{DynamicImage, ImageFormat};
use rigline_scene::{AlphaMode, Material, Notes, Scene, TextureSlot, Wrap};
use serde::{Deserialize, Serialize};

use crate::render::packed::Packed;

/// Larger textures are scaled down to this, which also keeps them from shimmering.
const LARGEST_SIDE: u32 = 512;
/// For a face with no material, or whose texture is missing.
pub const CLAY: Vec4 = Vec4::new(0.55, 0.53, 0.5, 1.0);

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| array::from_fn(|byte| (byte as f32 / 255.0).powf(2.2)));

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Paint {
    pub image: Option<usize>,
    /// Along U and V.
    clamps: [bool; 2],
    mirrors: [bool; 2],
    /// What is less opaque than this is a hole.
    pub cutoff: f32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Image {
    size: [u32; 2],
    /// In sRGB.
    pixels: Packed<[u8; 4]>,
}

/// What a material gives to the corners of its faces.
#[derive(Clone, Copy)]
pub(super) struct Coat {
    pub paint: u32,
    pub colour: Vec4,
    pub uv_set: usize,
    /// The colour set that multiplies `colour`.
    pub tint: Option<usize>,
    pub uv_map: Affine2,
}

#[derive(Default)]
pub(super) struct Paints {
    pub paints: Vec<Paint>,
    pub images: Vec<Image>,
    /// By the scene's indices.
    coats: HashMap<Option<usize>, Coat>,
    decoded: HashMap<usize, Option<usize>>,
}

impl Paints {
    pub fn coat(&mut self, scene: &Scene, material: Option<usize>, notes: &mut Notes) -> Coat {
        if let Some(coat) = self.coats.get(&material) {
            return *coat;
        }
        let clay = Material { base_colour: CLAY.as_dvec4(), ..Material::default() };
        let Material { base_colour, alpha, tint, textures, .. } =
            material.map_or(&clay, |index| &scene.materials[index]);
        let texture = textures.get(&TextureSlot::BaseColour);
        let image = texture.and_then(|texture| self.image(scene, texture.image, notes));
        let wraps = texture.map(|texture| texture.wrap).unwrap_or_default();
        let cutoff = match *alpha {
            AlphaMode::Opaque => -1.0,
            AlphaMode::Mask { cutoff } => cutoff as f32,
            AlphaMode::Blend => 0.3,
        };
        let coat = Coat {
            paint: self.paints.len() as u32,
            colour: if texture.is_some() && image.is_none() { CLAY } else { base_colour.as_vec4() },
            tint: *tint,
            uv_set: texture.map_or(0, |texture| texture.uv_set),
            uv_map: texture.and_then(|texture| texture.transform).map_or(Affine2::IDENTITY, |map| {
                Affine2::from_scale_angle_translation(map.scale.as_vec2(), -map.rotation as f32, map.offset.as_vec2())
            }),
        };
        let [clamps, mirrors] = [Wrap::Clamp, Wrap::Mirror].map(|mode| wraps.map(|wrap| wrap == mode));
        self.paints.push(Paint { image, clamps, mirrors, cutoff: cutoff.clamp(-1.0, 1.0) });
        self.coats.insert(material, coat);
        coat
    }

    fn image(&mut self, scene: &Scene, index: usize, notes: &mut Notes) -> Option<usize> {
        *self.decoded.entry(index).or_insert_with(|| {
            let file = &scene.images[index];
            let Some(image) = decode(file) else {
                notes.add("textures that cannot be read are shown as grey", file.file_name().unwrap_or(&file.name));
                return None;
            };
            let (width, height) = (image.width().min(LARGEST_SIDE), image.height().min(LARGEST_SIDE));
            let image = image.thumbnail_exact(width, height).into_rgba8();
            self.images.push(Image { size: [width, height], pixels: image.pixels().map(|pixel| pixel.0).collect() });
            Some(self.images.len() - 1)
        })
    }
}

fn decode(file: &rigline_scene::Image) -> Option<DynamicImage> {
    let bytes = file.bytes.as_deref()?;
    // TGA has no signature.
    let format = image::guess_format(bytes).ok().or_else(|| ImageFormat::from_extension(file.extension()?))?;
    image::load_from_memory_with_format(bytes, format).ok().filter(|image| image.width().min(image.height()) > 0)
}

impl Paint {
    /// The linear colour of `image` at `uv`, blended from the four nearest texels.
    pub fn sample(&self, image: &Image, uv: Vec2) -> Vec4 {
        let at = uv * glam::UVec2::from(image.size).as_vec2() - 0.5;
        let (corner, share) = (at.floor(), at - at.floor());
        let [xs, ys] = [0, 1].map(|axis| {
            let size = i64::from(image.size[axis]);
            [0, 1].map(|step| match (i64::from(corner[axis] as i32) + step, self.clamps[axis], self.mirrors[axis]) {
                (at, true, _) => at.clamp(0, size - 1),
                (at, _, true) if at.div_euclid(size) % 2 != 0 => size - 1 - at.rem_euclid(size),
                (at, ..) => at.rem_euclid(size),
            } as usize)
        });
        let texel = |x: usize, y: usize| {
            let [r, g, b, a] = image.pixels[y * image.size[0] as usize + x].map(usize::from);
            Vec4::new(LINEAR[r], LINEAR[g], LINEAR[b], a as f32 / 255.0)
        };
        let [upper, lower] = ys.map(|y| texel(xs[0], y).lerp(texel(xs[1], y), share.x));
        upper.lerp(lower, share.y)
    }
}
