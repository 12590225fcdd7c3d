//! What the reader and the writer agree on.

use glam::DVec2;
use rigline_scene::{TextureSlot, UvTransform};

/// How the `Creator` of our files starts. The version follows.
pub const CREATOR: &str = "rigline";

/// A property that lists, as a JSON array, the user properties of its element whose text is JSON.
pub const JSON_PROPERTIES: &str = "riglineJsonProperties";

/// A node's own translation, rotation and scale.
pub const LCL: [&str; 3] = ["Lcl Translation", "Lcl Rotation", "Lcl Scaling"];

/// A key this close to a frame, in frames, is on it: exporters round their times to 32 bits.
pub const ON_FRAME: f64 = 1e-3;

/// The broadcast rates, which files state only to two or three decimals.
pub const NTSC_RATES: [f64; 3] = [24000.0 / 1001.0, 30000.0 / 1001.0, 60000.0 / 1001.0];

/// The Phong property that holds each texture. Roughness and metalness are where Blender puts them.
pub const TEXTURE_PROPERTIES: [(TextureSlot, &str); 8] = [
    (TextureSlot::BaseColour, "DiffuseColor"),
    (TextureSlot::Metallic, "ReflectionFactor"),
    (TextureSlot::Roughness, "ShininessExponent"),
    (TextureSlot::Normal, "NormalMap"),
    (TextureSlot::Occlusion, "AmbientColor"),
    (TextureSlot::Emissive, "EmissiveColor"),
    (TextureSlot::Opacity, "TransparentColor"),
    (TextureSlot::Specular, "SpecularColor"),
];

/// What FBX leaves open about a material, as properties of our own. The first is a colour set's index, or −1.
pub const TINT: &str = "riglineTint";
pub const REFLECTION_IS_METAL: &str = "riglineReflectionIsMetal";
pub const SHININESS_MAP_IS_GLOSS: &str = "riglineShininessMapIsGloss";

/// The white highlight that a material from another format gets.
pub const SPECULAR_FACTOR: f64 = 0.25;

/// A light's `Intensity` for one candela or lux.
pub const FULL_INTENSITY: f64 = 100.0;

/// Turns a transform of FBX's UVs, whose V runs up, into the scene's.
pub fn uv_transform_from_fbx(fbx: UvTransform) -> UvTransform {
    let top_left = fbx.offset + v_axis(fbx);
    UvTransform { offset: DVec2::new(top_left.x, 1.0 - top_left.y), ..fbx }
}

pub fn uv_transform_to_fbx(ours: UvTransform) -> UvTransform {
    UvTransform { offset: DVec2::new(ours.offset.x, 1.0 - ours.offset.y) - v_axis(ours), ..ours }
}

fn v_axis(transform: UvTransform) -> DVec2 {
    DVec2::from_angle(transform.rotation).perp() * transform.scale.y
}
