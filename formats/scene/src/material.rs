//! Materials, as metallic-roughness, and their images.

use std::{collections::BTreeMap, sync::Arc};

use glam::{DVec2, DVec3, DVec4};

use crate::{Properties, Remainder, portable_name};

/// Colours are linear. A texture multiplies the factor of its slot.
#[derive(Debug, Clone)]
pub struct Material {
    pub name: String,
    pub base_colour: DVec4,
    pub metallic: f64,
    pub roughness: f64,
    pub emissive: DVec3,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    pub textures: BTreeMap<TextureSlot, Texture>,
    pub properties: Properties,
    pub remainder: Remainder,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_colour: DVec4::ONE,
            metallic: 0.0,
            roughness: 1.0,
            emissive: DVec3::ZERO,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            textures: BTreeMap::new(),
            properties: Properties::new(),
            remainder: Remainder::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AlphaMode {
    Opaque,
    Mask { cutoff: f64 },
    Blend,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TextureSlot {
    BaseColour,
    Metallic,
    Roughness,
    Normal,
    Occlusion,
    Emissive,
    /// Only where opacity is not the base colour's alpha.
    Opacity,
    Specular,
}

/// One use of an image.
#[derive(Debug, Clone, Default)]
pub struct Texture {
    pub image: usize,
    /// An index into each surface's `uv_sets`.
    pub uv_set: usize,
    /// For a slot that takes one number: 0 to 3 for red to alpha. `None` where the source does not say.
    pub channel: Option<usize>,
    /// Along U and V.
    pub wrap: [Wrap; 2],
    pub transform: Option<UvTransform>,
    pub remainder: Remainder,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// As glTF's `KHR_texture_transform`: scale, then rotation in radians, then offset.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UvTransform {
    pub offset: DVec2,
    pub rotation: f64,
    pub scale: DVec2,
}

/// An image file, never decoded.
#[derive(Debug, Clone, Default)]
pub struct Image {
    pub name: String,
    /// As the source spells it, if it names a file.
    pub path: Option<String>,
    /// `None` if the file was not found.
    pub bytes: Option<Arc<[u8]>>,
    pub remainder: Remainder,
}

impl Image {
    /// The usual extension for the image's content, or else the one in its path, in lower case.
    pub fn extension(&self) -> Option<String> {
        let by_content = match self.bytes.as_deref() {
            Some([0x89, b'P', b'N', b'G', ..]) => Some("png"),
            Some([0xff, 0xd8, 0xff, ..]) => Some("jpg"),
            Some([b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..]) => Some("webp"),
            Some([0xab, b'K', b'T', b'X', b' ', b'2', ..]) => Some("ktx2"),
            _ => None,
        };
        let by_path = || self.file_name()?.rsplit_once('.').map(|(_, extension)| extension);
        by_content.or_else(by_path).map(str::to_ascii_lowercase)
    }

    /// What to call its file in an export, before the extension.
    pub fn portable_stem(&self) -> String {
        let name = self.file_name().unwrap_or(&self.name);
        portable_name(name.rsplit_once('.').map_or(name, |(stem, _)| stem), "image")
    }

    /// The last part of its path, whichever system wrote that.
    pub fn file_name(&self) -> Option<&str> {
        self.path.as_deref()?.rsplit(['/', '\\']).next().filter(|name| !name.is_empty())
    }
}
