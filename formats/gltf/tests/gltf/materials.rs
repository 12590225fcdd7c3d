//! Materials and images from other formats.

use glam::{DVec2, DVec3};
use rigline_scene::{AlphaMode, FaceMaterials, Image, Material, Texture, TextureSlot, UvTransform, Wrap};
use serde_json::json;

use crate::{Trip, checked, file::png, rigs::foreign_arm, trip};

fn image(path: &str, bytes: Option<Vec<u8>>) -> Image {
    Image { path: Some(path.into()), bytes: bytes.map(Into::into), ..Image::default() }
}

fn material(slots: &[(TextureSlot, usize)]) -> Material {
    let textures = slots.iter().map(|&(slot, image)| (slot, Texture { image, ..Texture::default() })).collect();
    Material { name: "cloth".into(), textures, ..Material::default() }
}

fn export(material: Material, images: Vec<Image>) -> Trip {
    let mut raw = foreign_arm();
    raw.meshes[0].surfaces[0].materials = FaceMaterials::Uniform(Some(0));
    (raw.materials, raw.images) = (vec![material], images);
    trip(&checked(raw))
}

#[test]
fn factors_and_texture_settings_survive() {
    let mut source = material(&[(TextureSlot::BaseColour, 0), (TextureSlot::Specular, 0), (TextureSlot::Normal, 0)]);
    (source.emissive, source.alpha) = (DVec3::new(4.0, 1.0, 0.0), AlphaMode::Mask { cutoff: 0.25 });
    let transform = Some(UvTransform { offset: DVec2::X, rotation: 0.5, scale: DVec2::splat(2.0) });
    let wrap = [Wrap::Clamp, Wrap::Mirror];
    source.textures.insert(TextureSlot::Emissive, Texture { uv_set: 1, wrap, transform, ..Texture::default() });
    let back = export(source.clone(), vec![image("skin.png", Some(png()))]);
    let (found, glow) = (&back.scene.materials[0], &back.scene.materials[0].textures[&TextureSlot::Emissive]);
    assert_eq!((found.emissive, found.alpha, found.metallic), (source.emissive, source.alpha, 0.0));
    assert_eq!((glow.uv_set, glow.wrap, glow.transform), (1, wrap, transform));
    assert!(found.textures.keys().eq(source.textures.keys()) && back.exported.notes.is_empty());
    assert_eq!((back.scene.images.len(), back.scene.meshes[0].surfaces[0].uv_sets.len()), (1, 2));
}

#[test]
fn image_files_stay_in_their_folder_and_apart() {
    let slots = [(TextureSlot::BaseColour, 0), (TextureSlot::Normal, 1), (TextureSlot::Emissive, 2)];
    let images = ["C:\\art\\Skin.PNG", "../../skin.tga", "肌 #1.png"].map(|path| image(path, Some(png())));
    let back = export(material(&slots), images.into());
    let paths: Vec<_> = back.exported.side_files.iter().map(|file| file.path.as_str()).collect();
    assert_eq!(paths, ["out_textures/Skin.png", "out_textures/skin_1.png", "out_textures/肌 _1.png", "out.bin"]);
    assert!(back.scene.images.iter().all(|image| image.bytes.as_deref() == Some(&png()[..])));
}

#[test]
fn a_texture_that_cannot_be_held_is_dropped_by_name() {
    let mut source = material(&[(TextureSlot::BaseColour, 0), (TextureSlot::Emissive, 1)]);
    source.emissive = DVec3::ONE;
    let back = export(source, vec![image("skin.psd", Some(b"8BPS".into())), image("glow.png", None)]);
    assert!(back.scene.images.is_empty() && back.scene.materials[0].emissive == DVec3::ZERO);
    assert_eq!(
        back.exported.notes.iter().filter_map(|note| note.first.as_deref()).collect::<Vec<_>>(),
        ["skin.psd", "glow.png"]
    );
}

#[test]
fn webp_needs_its_extension() {
    let back =
        export(material(&[(TextureSlot::BaseColour, 0)]), vec![image("skin.webp", Some(b"RIFF0000WEBP".into()))]);
    assert_eq!(back.json["extensionsRequired"], json!(["EXT_texture_webp"]));
    assert_eq!(back.scene.materials[0].textures.len(), 1);
}

#[test]
fn separate_maps_keep_what_is_right_without_the_other() {
    let slots = [(TextureSlot::Metallic, 0), (TextureSlot::Roughness, 1), (TextureSlot::Opacity, 2)];
    let images = ["metal.png", "rough.png", "alpha.png"].map(|path| image(path, Some(png())));
    let back = export(Material { metallic: 1.0, ..material(&slots) }, images.into());
    assert_eq!((back.scene.materials[0].metallic, back.scene.images[0].file_name()), (0.0, Some("rough.png")));
    assert!(back.exported.notes.mention("metallic texture") && back.exported.notes.mention("opacity texture"));
}
