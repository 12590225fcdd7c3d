//! Base colours and their textures.

use std::{
    array,
    collections::HashMap,
    sync::{LazyLock, OnceLock},
};

use glam::{Affine2, IVec2, Vec2, Vec4};
use image::ImageFormat;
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

/// A scene's images as pictures need them. Each is decoded once, however many clips are baked.
#[derive(Default)]
pub struct Textures(Vec<OnceLock<Option<Image>>>);

impl Textures {
    pub fn of(scene: &Scene) -> Self {
        Self(vec![OnceLock::new(); scene.images.len()])
    }
}

pub(super) struct Paints<'a> {
    textures: &'a Textures,
    pub paints: Vec<Paint>,
    pub images: Vec<Image>,
    /// By the scene's indices.
    coats: HashMap<Option<usize>, Coat>,
    decoded: HashMap<usize, Option<usize>>,
}

impl<'a> Paints<'a> {
    pub fn new(textures: &'a Textures) -> Self {
        Self { textures, paints: Vec::new(), images: Vec::new(), coats: HashMap::new(), decoded: HashMap::new() }
    }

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
            let Some(image) = self.textures.0[index].get_or_init(|| decode(file)) else {
                notes.add("textures that cannot be read are shown as grey", file.file_name().unwrap_or(&file.name));
                return None;
            };
            self.images.push(image.clone());
            Some(self.images.len() - 1)
        })
    }
}

fn decode(file: &rigline_scene::Image) -> Option<Image> {
    let bytes = file.bytes.as_deref()?;
    // TGA has no signature.
    let format = image::guess_format(bytes).ok().or_else(|| ImageFormat::from_extension(file.extension()?))?;
    let image = image::load_from_memory_with_format(bytes, format).ok().filter(|it| it.width().min(it.height()) > 0)?;
    let size @ [width, height] = [image.width(), image.height()].map(|side| side.min(LARGEST_SIDE));
    let image = if size == [image.width(), image.height()] { image } else { image.thumbnail_exact(width, height) };
    Some(Image { size, pixels: Packed(image.into_rgba8().as_chunks().0.to_vec()) })
}

impl Paint {
    /// The linear colour of `image` at `uv`, blended from the four nearest texels.
    pub fn sample(&self, image: &Image, uv: Vec2) -> Vec4 {
        let at = uv * glam::UVec2::from(image.size).as_vec2() - 0.5;
        // `floor` is a call on the plainest x86, and this is the innermost loop of a picture.
        let corner = at.as_ivec2().saturating_sub(IVec2::new((at.x < 0.0).into(), (at.y < 0.0).into()));
        let share = (at - corner.as_vec2()).clamp(Vec2::ZERO, Vec2::ONE);
        let pair = |axis: usize| {
            [self.wrap(corner[axis], axis, image), self.wrap(corner[axis].saturating_add(1), axis, image)]
        };
        let (xs, ys, linear) = (pair(0), pair(1), &*LINEAR);
        let texel = |x: usize, y: usize| {
            let [r, g, b, a] = image.pixels[y * image.size[0] as usize + x];
            Vec4::new(linear[usize::from(r)], linear[usize::from(g)], linear[usize::from(b)], f32::from(a) / 255.0)
        };
        let along = |y: usize| texel(xs[0], y).lerp(texel(xs[1], y), share.x);
        along(ys[0]).lerp(along(ys[1]), share.y)
    }

    /// The column or row of `image` that a texel outside it stands for.
    #[inline]
    fn wrap(&self, at: i32, axis: usize, image: &Image) -> usize {
        let size = image.size[axis] as i32;
        (match (self.clamps[axis], self.mirrors[axis]) {
            _ if (0..size).contains(&at) => at,
            (true, _) => at.clamp(0, size - 1),
            (_, true) if at.div_euclid(size) % 2 != 0 => size - 1 - at.rem_euclid(size),
            _ => at.rem_euclid(size),
        }) as usize
    }
}
