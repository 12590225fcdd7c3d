//! Two materials, slot by slot. They agree if they shade alike, however each says so.

use glam::{DAffine2, DVec3};
use rigline_scene::{AlphaMode, Aspect, Material, Scene, Texture, TextureSlot};

/// Half a step of an 8-bit colour.
const SAME: f64 = 2e-3;

/// Faces with no material may gain one.
pub fn differences(scenes: [&Scene; 2], materials: [Option<usize>; 2]) -> Vec<Aspect> {
    let (a, b) = match materials {
        [None, _] => return Vec::new(),
        [Some(_), None] => return vec![Aspect::Slot(TextureSlot::BaseColour)],
        [Some(a), Some(b)] => (&scenes[0].materials[a], &scenes[1].materials[b]),
    };
    let content =
        |side: usize, texture: &Texture| scenes[side].images[texture.image].bytes.as_ref().filter(|it| !it.is_empty());
    let differs = |&slot: &TextureSlot| {
        let same_textures = match [texture(a, slot), texture(b, slot)] {
            // A missing image has its own warning, and nothing to compare.
            [Some((ours, _)), _] if content(0, ours).is_none() => return false,
            [Some((ours, our_channel)), Some((theirs, their_channel))] => {
                content(0, ours) == content(1, theirs)
                    && our_channel.zip(their_channel).is_none_or(|(ours, theirs)| ours == theirs)
                    && ours.wrap == theirs.wrap
                    && uv_map(ours).abs_diff_eq(uv_map(theirs), 1e-4 * uv_map(ours).matrix2.x_axis.length().max(1.0))
                    && (slot == TextureSlot::Opacity && !a.textures.contains_key(&slot)
                        || ours.levels.is_near(theirs.levels))
            }
            [ours, theirs] => ours.is_none() && theirs.is_none(),
        };
        let same_cutoff = slot != TextureSlot::Opacity || (cutoff(a) - cutoff(b)).abs() <= SAME;
        let ours = factor(a, slot);
        !(same_textures && same_cutoff && ours.abs_diff_eq(factor(b, slot), SAME * ours.max_element().max(1.0)))
    };
    let slots = TextureSlot::ALL.into_iter().filter(differs).map(Aspect::Slot);
    slots.chain((a.double_sided != b.double_sided).then_some(Aspect::DoubleSided)).collect()
}

/// Within the range that can be shown.
fn factor(material: &Material, slot: TextureSlot) -> DVec3 {
    let factor = match slot {
        TextureSlot::Emissive => return material.emissive.max(DVec3::ZERO),
        TextureSlot::BaseColour => material.base_colour.truncate(),
        TextureSlot::Metallic => DVec3::splat(material.metallic),
        TextureSlot::Roughness => DVec3::splat(material.roughness),
        TextureSlot::Opacity if !material.is_opaque() => DVec3::splat(material.base_colour.w),
        _ => DVec3::ONE,
    };
    factor.clamp(DVec3::ZERO, DVec3::ONE)
}

/// The texture that shows in a slot, and its channel.
fn texture(material: &Material, slot: TextureSlot) -> Option<(&Texture, Option<usize>)> {
    let own = material.textures.get(&slot).map(|texture| (texture, texture.channel));
    match slot {
        _ if factor(material, slot) == DVec3::ZERO => None,
        TextureSlot::Opacity if material.is_opaque() => None,
        TextureSlot::Opacity => own.or(material.textures.get(&TextureSlot::BaseColour).map(|colour| (colour, Some(3)))),
        _ => own,
    }
}

fn cutoff(material: &Material) -> f64 {
    if let AlphaMode::Mask { cutoff } = material.alpha { cutoff.max(0.0) } else { 0.0 }
}

fn uv_map(texture: &Texture) -> DAffine2 {
    let map = texture.transform.map(|it| DAffine2::from_scale_angle_translation(it.scale, -it.rotation, it.offset));
    map.unwrap_or_default()
}
