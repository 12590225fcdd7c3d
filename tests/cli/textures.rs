//! Images that glTF cannot take as they are.

use std::io::Cursor;

use glam::Vec2;
use image::{ImageFormat, Rgb, RgbImage};
use rigline_scene::{Attribute, Image, Notes, Scene, Space, Texture, TextureSlot};

use crate::{
    rigs::{animated, read_glb},
    scratch::Scratch,
};

/// The lamp as a USD layer with a flat TGA beside it for each slot.
fn write_lamp(scratch: &Scratch, maps: &[(TextureSlot, [u8; 3], u32)]) {
    let mut raw = animated("lamp");
    for (image, &(slot, colour, size)) in maps.iter().enumerate() {
        let mut tga = Cursor::new(Vec::new());
        RgbImage::from_pixel(size, size, Rgb(colour)).write_to(&mut tga, ImageFormat::Tga).unwrap();
        raw.images.push(Image {
            path: Some(format!("{slot:?}.TGA")),
            bytes: Some(tga.into_inner().into()),
            ..Image::default()
        });
        let channel = (!slot.is_colour() && slot != TextureSlot::Normal).then_some(0);
        raw.materials[0].textures.insert(slot, Texture { image, channel, ..Texture::default() });
    }
    for surface in &mut raw.meshes[0].surfaces {
        surface.uv_sets = vec![Attribute::per_vertex(vec![Vec2::ZERO; surface.positions.len()])];
    }
    let scene = Scene::new(raw, &mut Notes::default()).unwrap();
    let exported = rigline_usd::write(&scene, rigline_usd::Encoding::Usda, Space::STANDARD, "lamp").unwrap();
    exported
        .side_files
        .iter()
        .fold(scratch.write("lamp.usda", &exported.bytes), |s, file| s.write(&file.path, &file.bytes));
}

#[test]
fn tga_maps_reach_gltf_as_png_in_the_right_channels() {
    use TextureSlot::*;
    let scratch = Scratch::new();
    let maps = [
        (BaseColour, [10, 20, 30], 2),
        (Opacity, [40; 3], 4),
        (Roughness, [50; 3], 2),
        (Metallic, [60; 3], 2),
        (Normal, [1, 2, 3], 2),
    ];
    write_lamp(&scratch, &maps);
    scratch.run("convert lamp.usda lamp.glb").exits(0).says(&["packed into one PNG", "opacity maps", "8-bit PNG"]);

    let scene = read_glb(&scratch.read("lamp.glb"));
    let material = scene.materials.iter().find(|material| !material.textures.is_empty()).unwrap();
    let pixel = |slot| {
        let bytes = scene.images[material.textures[&slot].image].bytes.as_deref().unwrap();
        image::load_from_memory_with_format(bytes, ImageFormat::Png).unwrap().into_rgba8().get_pixel(1, 1).0
    };
    assert_eq!([BaseColour, Metallic, Normal].map(pixel), [[10, 20, 30, 40], [255, 50, 60, 255], [1, 2, 3, 255]]);
    assert_eq!(scene.images.len(), 3);
}
