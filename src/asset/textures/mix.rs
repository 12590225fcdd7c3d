//! New images from the channels of others.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage, imageops};
use rigline_scene::{Image, Texture};

pub const ALPHA: usize = 3;

/// A picture, or white, with some channels replaced.
#[derive(Debug)]
pub struct Mix {
    pub base: Option<usize>,
    pub layers: Vec<Layer>,
}

/// Fills one channel from a channel of an image.
#[derive(Debug)]
pub struct Layer {
    pub image: usize,
    /// `None` where the source does not say.
    from: Option<usize>,
    to: usize,
    scale: f64,
    bias: f64,
    /// The scale and bias apply to linear values.
    is_srgb: bool,
}

impl Layer {
    /// From a texture that gives one number.
    pub fn number(texture: &Texture, to: usize) -> Self {
        let (scale, bias) = (texture.levels.scale.x, texture.levels.bias.x);
        Self { image: texture.image, from: texture.channel, to, scale, bias, is_srgb: false }
    }

    /// The red, green or blue of a texture that gives a colour or a normal.
    pub fn part(texture: &Texture, to: usize, is_srgb: bool) -> Self {
        let (scale, bias) = (texture.levels.scale[to], texture.levels.bias[to]);
        Self { image: texture.image, from: texture.channel.or(Some(to)), to, scale, bias, is_srgb }
    }

    /// What each of the 256 values becomes.
    fn table(&self) -> [u8; 256] {
        let linear = |v: f64| if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) };
        let encoded = |v: f64| if v <= 0.0031308 { v * 12.92 } else { 1.055 * v.powf(1.0 / 2.4) - 0.055 };
        let adjust = |v: f64| v * self.scale + self.bias;
        std::array::from_fn(|byte| {
            let value = byte as f64 / 255.0;
            (255.0 * if self.is_srgb { encoded(adjust(linear(value))) } else { adjust(value) }).round() as u8
        })
    }
}

impl Mix {
    /// A PNG as large as the largest source.
    pub fn render(&self, images: &[Image]) -> Option<Vec<u8>> {
        let white = || Some(RgbaImage::from_pixel(1, 1, Rgba([u8::MAX; 4])));
        let mut mixed = self.base.map_or_else(white, |base| decode(&images[base]))?;
        for layers in self.layers.chunk_by(|a, b| a.image == b.image) {
            let source = decode(&images[layers[0].image])?;
            let size = (mixed.width().max(source.width()), mixed.height().max(source.height()));
            let source = resized(source, size);
            mixed = resized(mixed, size);
            for layer in layers {
                // An opacity map is grey, unless it has an alpha of its own.
                let has_alpha = || layer.to == ALPHA && source.pixels().any(|pixel| pixel[ALPHA] < u8::MAX);
                let (from, table) = (layer.from.unwrap_or_else(|| if has_alpha() { ALPHA } else { 0 }), layer.table());
                for (mixed, source) in mixed.pixels_mut().zip(source.pixels()) {
                    mixed[layer.to] = table[usize::from(source[from.min(ALPHA)])];
                }
            }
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
