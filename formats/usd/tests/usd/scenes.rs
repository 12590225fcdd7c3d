//! Scenes to write, and the comparison of what comes back.

use glam::{DQuat, DVec2, DVec4, Vec2, Vec3};
use rigline_scene::*;
use rigline_usd::Encoding;

use crate::{DAffine3, DVec3, node};

pub const ENCODINGS: [Encoding; 3] = [Encoding::Usda, Encoding::Usdc, Encoding::Usdz];

pub fn checked(raw: RawScene) -> Scene {
    Scene::new(raw, &mut Notes::default()).unwrap()
}

pub fn at(name: &str, parent: Option<usize>, [x, y, z]: [f64; 3]) -> Node {
    Node { name: name.to_owned(), parent, rest: Transform::from_translation(DVec3::new(x, y, z)), ..Node::default() }
}

/// Each vertex follows one joint of a skin, or none.
pub fn triangle(joints: [Option<u32>; 3]) -> Surface {
    let influences = joints.map(|joint| joint.map(|joint| Influence { joint, weight: 1.0 })).into_iter().collect();
    Surface { positions: vec![Vec3::X, Vec3::Y, Vec3::Z], corners: vec![0, 1, 2], influences, ..Surface::default() }
}

pub fn mesh(surfaces: Vec<Surface>) -> Mesh {
    Mesh { surfaces, ..Mesh::default() }
}

pub fn turn(node: usize, radians: f64) -> Track {
    let keys = vec![DQuat::IDENTITY, DQuat::from_rotation_z(radians)];
    Track::new(node, Channel::Rotation(Curve::linear([0.0, 1.0].into(), keys)))
}

pub fn clip(name: &str, tracks: Vec<Track>) -> Clip {
    Clip { name: name.to_owned(), duration: 1.0, frame_rate: Some(10.0), tracks, ..Clip::default() }
}

/// Nodes 0 and 1 are joints, and node 2 shows their mesh.
pub fn arm() -> RawScene {
    let body = Node { mesh: Some(0), skin: Some(0), ..at("body", None, [0.0; 3]) };
    let inverse_binds = [-1.0, -2.0].map(|y| DAffine3::from_translation(DVec3::Y * y)).into();
    RawScene {
        nodes: vec![at("shoulder", None, [0.0, 1.0, 0.0]), at("elbow", Some(0), [0.0, 1.0, 0.0]), body],
        meshes: vec![mesh(vec![triangle([Some(0), Some(1), Some(1)])])],
        skins: vec![Skin { joints: vec![0, 1], inverse_binds, ..Skin::default() }],
        clips: vec![clip("wave", vec![turn(0, 0.5), turn(1, 1.0)])],
        ..RawScene::default()
    }
}

/// The arm with a second surface, and a material with two images of one name.
pub fn textured() -> Scene {
    let mut raw = arm();
    let image = |last| Image {
        path: Some("C:\\maps\\skin.png".into()),
        bytes: Some([0x89, b'P', b'N', b'G', last].into()),
        ..Image::default()
    };
    raw.images = vec![image(0), image(1)];
    let transform = Some(UvTransform { offset: DVec2::new(0.25, 0.5), rotation: 0.5, scale: DVec2::new(2.0, 4.0) });
    let textures = [
        (TextureSlot::BaseColour, Texture { transform, ..Texture::default() }),
        (TextureSlot::Metallic, Texture { image: 1, channel: Some(2), wrap: [Wrap::Clamp; 2], ..Texture::default() }),
    ];
    raw.materials = vec![Material {
        name: "wet skin".into(),
        base_colour: DVec4::new(1.0, 0.5, 0.25, 0.75),
        metallic: 0.5,
        alpha: AlphaMode::Blend,
        textures: textures.into(),
        ..Material::default()
    }];
    let uvs =
        Attribute { name: "map1".into(), values: vec![Vec2::ZERO, Vec2::splat(0.25)], by_corner: Some(vec![0, 1, 0]) };
    let painted = Surface { uv_sets: vec![uvs], materials: FaceMaterials::Uniform(Some(0)), ..triangle([Some(1); 3]) };
    raw.meshes[0].surfaces.push(painted);
    checked(raw)
}

/// What comes back, which must raise no warning, and the notes of the writer.
pub fn round_trip(scene: &Scene, encoding: Encoding, space: Space) -> (Scene, Notes) {
    let exported = rigline_usd::write(scene, encoding, space, "hero").unwrap();
    let Imported { scene, notes } = rigline_usd::read(exported.bytes.clone(), "hero.usd", &exported).unwrap();
    assert!(notes.is_empty(), "{notes:?}");
    (scene, exported.notes)
}

/// Both have the same nodes, whose names must differ, and those and their vertices move alike.
#[track_caller]
pub fn assert_same(a: &Scene, b: &Scene, tolerance: f64) {
    assert_eq!((a.nodes.len(), a.clips.len()), (b.nodes.len(), b.clips.len()));
    let mut poses = vec![(a.rest_pose(), b.rest_pose())];
    for (ours, theirs) in a.clips.iter().zip(&b.clips) {
        assert_eq!((&ours.name, ours.frame_rate), (&theirs.name, theirs.frame_rate));
        assert!((ours.start - theirs.start).abs() + (ours.duration - theirs.duration).abs() < 1e-6);
        poses.extend(ours.frame_times().iter().map(|&time| (a.pose(ours, time), b.pose(theirs, time))));
    }
    let parent = |scene: &Scene, node: &Node| node.parent.map(|parent| scene.nodes[parent].name.clone());
    for (index, ours) in a.nodes.iter().enumerate() {
        let (name, other) = (&ours.name, node(b, &ours.name));
        assert_eq!((parent(a, ours), ours.is_joint), (parent(b, &b.nodes[other]), b.nodes[other].is_joint), "{name}");
        for (pose_a, pose_b) in &poses {
            let (world_a, world_b) = (a.world(pose_a), b.world(pose_b));
            assert!(world_a[index].abs_diff_eq(world_b[other], tolerance), "{name}: {}", world_b[other]);
            let points = [a.deform(index, pose_a, &world_a).concat(), b.deform(other, pose_b, &world_b).concat()];
            assert_eq!(points[0].len(), points[1].len(), "{name}");
            assert!(points[0].iter().zip(&points[1]).all(|(a, b)| a.distance(*b) < tolerance), "{name}: {points:?}");
        }
    }
}

/// Checks every encoding, and returns the last scene and notes.
#[track_caller]
pub fn assert_survives(scene: &Scene) -> (Scene, Notes) {
    let [.., last] = ENCODINGS.map(|encoding| {
        let (back, notes) = round_trip(scene, encoding, Space::STANDARD);
        assert_same(scene, &back, 1e-5);
        (back, notes)
    });
    last
}

pub fn as_text(scene: &Scene) -> String {
    String::from_utf8(rigline_usd::write(scene, Encoding::Usda, scene.source.space, "hero").unwrap().bytes).unwrap()
}
