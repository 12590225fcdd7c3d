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
    /// The colour set that multiplies the base colour, on surfaces that have it.
    pub tint: Option<usize>,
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
            tint: Some(0),
            textures: BTreeMap::new(),
            properties: Properties::new(),
            remainder: Remainder::default(),
        }
    }
}

impl Material {
    /// Whether its alpha does not count. A mask that cuts off at 0 hides nothing.
    pub fn is_opaque(&self) -> bool {
        match self.alpha {
            AlphaMode::Opaque => true,
            AlphaMode::Mask { cutoff } => cutoff <= 0.0,
            AlphaMode::Blend => false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AlphaMode {
    Opaque,
    Mask { cutoff: f64 },
    Blend,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

impl TextureSlot {
    pub const ALL: [Self; 8] = [
        Self::BaseColour,
        Self::Metallic,
        Self::Roughness,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
        Self::Opacity,
        Self::Specular,
    ];

    /// Whether its images hold colours, in sRGB, and not plain numbers.
    pub fn is_colour(self) -> bool {
        matches!(self, Self::BaseColour | Self::Emissive | Self::Specular)
    }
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
    pub levels: Levels,
    pub remainder: Remainder,
}

impl Texture {
    /// Whether both cover a surface in the same way, so that one image can serve for both.
    pub fn lies_as(&self, other: &Self) -> bool {
        (self.uv_set, self.transform, self.wrap) == (other.uv_set, other.transform, other.wrap)
    }

    /// Whether this opacity texture is no more than the alpha of a base colour's.
    pub fn is_alpha_of(&self, colour: &Self) -> bool {
        self.image == colour.image
            && self.lies_as(colour)
            && self.channel.unwrap_or(3) == 3
            && self.levels == Levels::PLAIN
    }
}

/// Each channel of a texture is multiplied by `scale`, and then `bias` is added. Colours are made linear first. For a
/// normal map the result still runs from 0 to 1, with green pointing up the image.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Levels {
    pub scale: DVec3,
    pub bias: DVec3,
}

impl Default for Levels {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl Levels {
    pub const PLAIN: Self = Self { scale: DVec3::ONE, bias: DVec3::ZERO };
    /// Makes roughness of a gloss map.
    pub const INVERTED: Self = Self { scale: DVec3::NEG_ONE, bias: DVec3::ONE };

    /// A normal or occlusion map at a share of its full effect. Other slots have no strength.
    pub fn of_strength(slot: TextureSlot, strength: f64) -> Self {
        let (scale, neutral) = match slot {
            TextureSlot::Normal => (DVec3::new(strength, strength, 1.0), 0.5),
            TextureSlot::Occlusion => (DVec3::splat(strength), 1.0),
            _ => return Self::PLAIN,
        };
        Self { scale, bias: (1.0 - scale) * neutral }
    }

    /// The inverse of [`Levels::of_strength`], where these levels are no more than a strength.
    pub fn strength(self, slot: TextureSlot) -> Option<f64> {
        let is_legal = slot == TextureSlot::Normal || (0.0..=1.0).contains(&self.scale.x);
        (is_legal && self.is_near(Self::of_strength(slot, self.scale.x))).then_some(self.scale.x)
    }

    /// To within what an 8-bit image can show.
    pub fn is_near(self, other: Self) -> bool {
        self.scale.abs_diff_eq(other.scale, 2e-3) && self.bias.abs_diff_eq(other.bias, 2e-3)
    }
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
