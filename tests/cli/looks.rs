//! Visibility, cameras, lights, colours and textures, from each format to each other.

use std::io::Cursor;

use glam::{DVec3, Vec4};
use image::{ImageFormat, Rgb, RgbImage};
use rigline_scene::*;
use rigline_testing::{checked, painted};

use crate::{rigs::glb, scratch::Scratch};

impl Resolver for Scratch {
    fn read(&self, reference: &str) -> Result<Vec<u8>> {
        Ok(self.read(reference))
    }
}

fn scene(scratch: &Scratch, name: &str) -> Scene {
    let bytes = scratch.read(name);
    let read = match name.rsplit('.').next() {
        Some("fbx") => rigline_fbx::read(&bytes, scratch),
        Some("glb" | "gltf") => rigline_gltf::read(&bytes, scratch),
        _ => rigline_usd::read(&bytes, name, scratch),
    };
    read.unwrap().scene
}

/// A setting of the one node that has it, or of the mesh's, at a time in the clip `wave`.
fn setting(scene: &Scene, wanted: Setting, time: f64) -> f64 {
    let clip = scene.clips.iter().find(|clip| clip.name == "wave").unwrap();
    clip.settings().find(|(_, setting, _)| *setting == wanted).unwrap().2.sample(time)
}

fn flat_image(colour: [u8; 3], format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(2, 2, Rgb(colour)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn texel(scene: &Scene, slot: TextureSlot) -> [u8; 3] {
    let bytes = scene.images[scene.materials[0].textures[&slot].image].bytes.as_deref().unwrap();
    image::load_from_memory_with_format(bytes, ImageFormat::Png).unwrap().into_rgb8().get_pixel(0, 0).0
}

#[test]
fn visibility_zoom_and_lights_pass_through_every_format() {
    let scratch = Scratch::new();
    scratch.write("0.glb", glb(painted()));
    let chain = ["0.glb", "1.fbx", "2.fbx", "3.usda", "4.usdc", "5.usdz", "6.glb", "7.usda", "8.fbx", "9.gltf"];
    for pair in chain.windows(2) {
        scratch.run(&format!("convert {} {}", pair[0], pair[1])).exits(0);
        let scene = scene(&scratch, pair[1]);
        let found = [
            (Setting::Visibility, 0.4),
            (Setting::Visibility, 0.6),
            (Setting::FieldOfView, 0.5),
            (Setting::LightIntensity, 1.0),
        ];
        let found = found.map(|(wanted, time)| setting(&scene, wanted, time));
        assert!(found.iter().zip([1.0, 0.0, 0.45, 5.0]).all(|(a, b)| (a - b).abs() < 1e-3), "{}: {found:?}", pair[1]);

        let (node, light) =
            scene.nodes.iter().enumerate().find_map(|(index, node)| Some((index, node.light.as_ref()?))).unwrap();
        let beam = scene.world(&scene.rest_pose())[node].transform_vector3(light.axis.vector());
        assert!(beam.abs_diff_eq(DVec3::new(0.0, 0.4_f64.sin(), -0.4_f64.cos()), 1e-4), "{}: {beam}", pair[1]);
        assert!(
            matches!(light.kind, LightKind::Spot { inner, outer } if (inner - 0.2).abs() + (outer - 0.5).abs() < 1e-4)
        );
    }
    scratch.run("diff 0.glb 9.gltf --looks").exits(0);
}

#[test]
fn an_orthographic_zoom_and_a_hidden_joint_pass_through_every_format() {
    let mut raw = painted();
    raw.cameras[0].projection = Projection::Orthographic { half_width: 2.0, half_height: 1.0 };
    let zoom = Setting::ViewHalfHeight.channel(Curve::linear([0.0, 1.0].into(), vec![1.0, 3.0]));
    raw.clips[0].tracks.retain(|track| track.node != 5);
    raw.clips[0].tracks.push(Track::new(5, zoom));
    raw.nodes[2].is_hidden = true;
    let scratch = Scratch::new();
    scratch.write("0.glb", glb(raw));
    for (from, to) in [("0.glb", "1.fbx"), ("1.fbx", "2.usda"), ("2.usda", "3.glb")] {
        scratch.run(&format!("convert {from} {to}")).exits(0);
        assert!((setting(&scene(&scratch, to), Setting::ViewHalfHeight, 0.5) - 2.0).abs() < 1e-4, "{to}");
    }
    assert!(scene(&scratch, "3.glb").nodes.iter().any(|node| node.light.is_some() && node.is_hidden));
}

#[test]
fn diff_counts_looks_only_when_asked() {
    let mut other = painted();
    other.materials[0].roughness = 0.5;
    let scratch = Scratch::new();
    scratch.write("a.glb", glb(painted())).write("b.glb", glb(other));
    scratch.run("diff a.glb b.glb").exits(0);
    scratch.run("diff a.glb b.glb --looks").exits(1).prints(&["`skin` differs in its roughness"]);
}

#[test]
fn colours_tint_in_gltf_only_what_they_tinted_before() {
    let scratch = Scratch::new();
    let mut raw = painted();
    let fbx = |raw: RawScene| rigline_fbx::write(&checked(raw), Space::STANDARD).unwrap().bytes;
    scratch.write("masked.fbx", fbx(raw.clone()));
    scratch.run("convert masked.fbx masked.glb").exits(0).says(&["vertex colours that tint nothing"]);
    let masked = scene(&scratch, "masked.glb");
    let sets = &masked.meshes[0].surfaces[0].colour_sets;
    assert!(sets.len() == 2 && sets[0].values.iter().all(|colour| *colour == Vec4::ONE));

    raw.materials[0] = Material::default();
    scratch.write("tinted.glb", glb(raw));
    for (from, to) in [("tinted.glb", "tinted.usda"), ("tinted.usda", "tinted.fbx"), ("tinted.fbx", "back.glb")] {
        scratch.run(&format!("convert {from} {to}")).exits(0);
    }
    scratch.run("diff tinted.glb back.glb --looks").exits(0);
}

#[test]
fn a_scale_and_bias_stay_in_usd_and_go_into_the_image_elsewhere() {
    let mut raw = painted();
    raw.images = [[200, 100, 50], [100, 200, 255]]
        .map(|colour| Image { bytes: Some(flat_image(colour, ImageFormat::Png).into()), ..Image::default() })
        .into();
    let flipped_green = Levels { scale: DVec3::new(1.0, -1.0, 1.0), bias: DVec3::Y };
    let textures = &mut raw.materials[0].textures;
    textures.get_mut(&TextureSlot::Normal).unwrap().levels = flipped_green;
    textures
        .insert(TextureSlot::Roughness, Texture { channel: Some(0), levels: Levels::INVERTED, ..Texture::default() });
    let scratch = Scratch::new();
    scratch.write(
        "in.usdz",
        rigline_usd::write(&checked(raw), rigline_usd::Encoding::Usdz, Space::STANDARD, "in").unwrap().bytes,
    );
    for to in ["out.usda", "out.glb", "out.fbx"] {
        scratch.run(&format!("convert in.usdz {to}")).exits(0);
    }
    let text = String::from_utf8(scratch.read("out.usda")).unwrap();
    assert!(text.contains("inputs:scale = (2, -2, 2, 1)") && text.contains("inputs:bias = (-1, 1, -1, 0)"), "{text}");
    let [gltf, fbx] = ["out.glb", "out.fbx"].map(|name| scene(&scratch, name));
    assert_eq!([&gltf, &fbx].map(|scene| texel(scene, TextureSlot::Normal)), [[100, 55, 255]; 2]);
    assert_eq!(texel(&gltf, TextureSlot::Roughness)[1], 55);
    assert_eq!(fbx.materials[0].textures[&TextureSlot::Roughness].levels, Levels::INVERTED);
}

#[test]
fn webp_becomes_png_where_it_would_not_show() {
    let mut raw = painted();
    raw.images[0] = Image { bytes: Some(flat_image([9, 8, 7], ImageFormat::WebP).into()), ..Image::default() };
    let scratch = Scratch::new();
    scratch.write("in.glb", glb(raw));
    for to in ["out.usdz", "out.usda", "out.fbx"] {
        scratch.run(&format!("convert in.glb {to}")).exits(0).says(&["8-bit PNG"]);
        assert_eq!(texel(&scene(&scratch, to), TextureSlot::BaseColour), [9, 8, 7]);
    }
}

#[test]
fn a_point_cache_plays_in_every_format() {
    let scratch = Scratch::new();
    scratch.write(
        "flag.usda",
        r#"#usda 1.0
        (metersPerUnit = 1)
        def Mesh "Flag" {
            int[] faceVertexCounts = [3]
            int[] faceVertexIndices = [0, 1, 2]
            point3f[] points.timeSamples = {
                0: [(0, 0, 0), (1, 0, 0), (0, 1, 0)],
                12: [(0, 0, 0), (1, 0, 2), (0, 1, 0)],
                24: [(0, 0, 0), (1, 0, 1), (0, 1, 3)],
            }
        }"#,
    );
    for to in ["out.usdc --to-unit cm", "out.usda --fps 10", "out.glb", "out.fbx"] {
        scratch.run(&format!("convert flag.usda {to}")).exits(0);
        let scene = scene(&scratch, to.split(' ').next().unwrap());
        let pose = scene.pose(&scene.clips[0], 0.8);
        let depths: Vec<f64> = scene.deform(0, &pose, &scene.world(&pose))[0].iter().map(|point| point.z).collect();
        assert!(DVec3::from_slice(&depths).abs_diff_eq(DVec3::new(0.0, 1.4, 1.8), 1e-4), "{to}: {depths:?}");
    }
    let text = String::from_utf8(scratch.read("out.usda")).unwrap();
    assert!(text.contains("points.timeSamples") && !text.contains("BlendShape"), "{text}");
}
