//! The tentacle with all that makes a look.

use glam::{DQuat, DVec3, Vec3, Vec4};
use rigline_scene::*;

use crate::tentacle;

/// The strip has normals, two UV sets, a colour set that tints nothing, and a material with two images. Node 5 is a
/// camera, and node 6 a spot light on the last joint. In `wave` the strip vanishes at 0.5 s, the camera's field of
/// view goes from 0.6 to 0.3, and the light's intensity from 20 to 5.
pub fn painted() -> RawScene {
    let mut raw = tentacle();
    let surface = &mut raw.meshes[0].surfaces[0];
    let points = || surface.positions.iter().map(|point| *point + Vec3::X * 0.5);
    surface.normals = Some(Attribute::per_vertex(points().map(|point| point.with_z(1.0).normalize()).collect()));
    surface.uv_sets =
        [1.0, 0.5].map(|size| Attribute::per_vertex(points().map(|p| p.truncate() * size).collect())).into();
    surface.colour_sets = vec![Attribute::per_vertex(points().map(|p| Vec4::new(p.x, p.y, 0.0, 1.0)).collect())];
    surface.materials = FaceMaterials::Uniform(Some(0));

    let image = |name: &str| Image {
        path: Some(format!("{name}.png")),
        bytes: Some([b"\x89PNG", name.as_bytes()].concat().into()),
        ..Image::default()
    };
    raw.images = vec![image("paint"), image("bumps")];
    let textures = [
        (TextureSlot::BaseColour, Texture { uv_set: 1, ..Texture::default() }),
        (TextureSlot::Normal, Texture { image: 1, ..Texture::default() }),
    ];
    raw.materials =
        vec![Material { name: "paint".into(), tint: None, textures: textures.into(), ..Material::default() }];

    let aimed = Transform { translation: DVec3::Z, rotation: DQuat::from_rotation_x(0.4), ..Transform::IDENTITY };
    raw.cameras = vec![Camera {
        name: "lens".into(),
        projection: Projection::Perspective { vertical_fov: 0.6, aspect: Some(1.5) },
        near: 0.1,
        far: Some(100.0),
        properties: Properties::new(),
        remainder: Remainder::default(),
    }];
    let light = Light {
        name: "torch".into(),
        kind: LightKind::Spot { inner: 0.2, outer: 0.5 },
        colour: DVec3::new(1.0, 0.5, 0.25),
        intensity: 20.0,
        ..Light::default()
    };
    raw.nodes.extend([
        Node { name: "camera".into(), rest: aimed, camera: Some(0), ..Node::default() },
        Node { name: "torch".into(), rest: aimed, parent: Some(3), light: Some(Box::new(light)), ..Node::default() },
    ]);
    let keys = |times: [f64; 2], values: [f64; 2]| Curve::linear(times.into(), values.into());
    raw.clips[0].tracks.extend([
        Track::new(4, Setting::Visibility.channel(keys([0.0, 0.5], [1.0, 0.0]))),
        Track::new(5, Setting::FieldOfView.channel(keys([0.0, 1.0], [0.6, 0.3]))),
        Track::new(6, Setting::LightIntensity.channel(keys([0.0, 1.0], [20.0, 5.0]))),
    ]);
    raw
}
