//! Scenes as other formats make them.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use rigline_scene::*;

pub fn checked(raw: RawScene) -> Scene {
    Scene::new(raw, &mut Notes::default()).expect("the scene is valid")
}

pub fn named(name: &str, parent: Option<usize>, translation: [f64; 3]) -> Node {
    Node { name: name.into(), parent, rest: Transform::from_translation(translation.into()), ..Node::default() }
}

pub fn triangle(height: f32) -> Surface {
    let positions = [Vec3::X, Vec3::Y, Vec3::Z].map(|point| point + Vec3::Y * height).to_vec();
    Surface { positions, corners: vec![0, 1, 2], ..Surface::default() }
}

pub fn clip(name: &str, duration: f64, channels: impl IntoIterator<Item = (usize, Channel)>) -> Clip {
    let tracks = channels.into_iter().map(|(node, channel)| Track::new(node, channel)).collect();
    Clip { name: name.into(), duration, tracks, ..Clip::default() }
}

/// Two joints, a skinned mesh of two surfaces with a blend shape, and a clip that moves it all.
pub fn character() -> RawScene {
    let surface = |height, weight: f32| Surface {
        influences: (0..3)
            .map(|_| [Influence { joint: 0, weight }, Influence { joint: 1, weight: 1.0 - weight }])
            .collect(),
        shapes: vec![ShapeOffsets { vertices: vec![1], positions: vec![Vec3::splat(weight)], normals: Vec::new() }],
        ..triangle(height)
    };
    let shapes = vec![BlendShape { name: "bulge".into(), weight: 0.25 }];
    let inverse_binds = [-1.0, -1.5].map(|y| DAffine3::from_translation(DVec3::Y * y)).to_vec();
    let bend = Curve::linear([0.0, 1.0].into(), vec![DQuat::IDENTITY, DQuat::from_scaled_axis(DVec3::ONE)]);
    let bulge = Channel::Weight { shape: 0, curve: Curve::linear([0.0, 1.0].into(), vec![0.0, 1.0]) };
    RawScene {
        nodes: vec![
            named("hips", None, [0.0, 1.0, 0.0]),
            named("spine", Some(0), [0.1, 0.5, 0.0]),
            Node { mesh: Some(0), skin: Some(0), ..named("body", None, [7.0, 0.0, 0.0]) },
        ],
        meshes: vec![Mesh { surfaces: vec![surface(0.0, 0.75), surface(1.0, 0.25)], shapes, ..Mesh::default() }],
        skins: vec![Skin { joints: vec![0, 1], inverse_binds, ..Skin::default() }],
        clips: vec![clip("bend", 1.0, [(1, Channel::Rotation(bend)), (2, bulge)])],
        ..RawScene::default()
    }
}
