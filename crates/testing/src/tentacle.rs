//! A small rig for tests.

use std::{f64::consts::TAU, sync::Arc};

use glam::{DAffine3, DQuat, DVec3, Vec3};
use rigline_scene::{
    BlendShape, Channel, Clip, Curve, Influence, KeyValue, Mesh, Node, Notes, RawScene, Scene, ShapeOffsets, Skin,
    Surface, Track, Transform,
};

const JOINTS: usize = 4;
const BONE_METRES: f64 = 0.25;

pub fn checked(raw: RawScene) -> Scene {
    Scene::new(raw, &mut Notes::default()).unwrap()
}

/// A strip 1 m tall on the joints `arm 0` to `arm 3`, with one blend shape and two clips of 1 s at 30 frames a second.
/// In `wave` every joint turns; in `reach` the last one slides and the shape swells.
pub fn tentacle() -> RawScene {
    let joint = |index: usize| Node {
        name: format!("arm {index}"),
        parent: index.checked_sub(1),
        rest: Transform::from_translation(DVec3::Y * BONE_METRES * index.min(1) as f64),
        ..Node::default()
    };
    let skin_node = Node { name: "skin".into(), mesh: Some(0), skin: Some(0), ..Node::default() };
    let unbind = |index| DAffine3::from_translation(DVec3::NEG_Y * BONE_METRES * index as f64);
    let turn =
        |node| Track::new(node, Channel::Rotation(keys(|time| DQuat::from_rotation_z((time * TAU).sin() * 0.4))));
    let slide = Track::new(3, Channel::Translation(keys(|time| DVec3::Y * (BONE_METRES + time * 0.2))));
    let swell = Track::new(4, Channel::Weight { shape: 0, curve: keys(|time| time * 0.5) });
    RawScene {
        nodes: (0..JOINTS).map(joint).chain([skin_node]).collect(),
        meshes: vec![strip()],
        skins: vec![Skin {
            joints: (0..JOINTS).collect(),
            inverse_binds: (0..JOINTS).map(unbind).collect(),
            ..Skin::default()
        }],
        clips: vec![clip("wave", (0..JOINTS).map(turn).collect()), clip("reach", vec![slide, swell])],
        ..RawScene::default()
    }
}

fn clip(name: &str, tracks: Vec<Track>) -> Clip {
    Clip { name: name.into(), duration: 1.0, frame_rate: Some(30.0), tracks, ..Clip::default() }
}

fn keys<T: KeyValue>(value: impl Fn(f64) -> T) -> Curve<T> {
    let times: Arc<[f64]> = (0..=30).map(|frame| f64::from(frame) / 30.0).collect();
    Curve::linear(times.clone(), times.iter().copied().map(value).collect())
}

/// Each vertex follows the three joints nearest to it.
fn strip() -> Mesh {
    const ROWS: u32 = 20;
    let positions: Vec<Vec3> =
        (0..=ROWS).flat_map(|row| [-0.05, 0.05].map(|x| Vec3::new(x, row as f32 / ROWS as f32, 0.0))).collect();
    let influences = |position: &Vec3| {
        let first = u32::from(position.y > 0.5);
        let weights = if first == 0 { [0.6, 0.3, 0.1] } else { [0.1, 0.3, 0.6] };
        (first..).zip(weights).map(|(joint, weight)| Influence { joint, weight })
    };
    let surface = Surface {
        corners: (0..ROWS).flat_map(|row| [0, 1, 2, 2, 1, 3].map(|corner| row * 2 + corner)).collect(),
        influences: positions.iter().map(influences).collect(),
        shapes: vec![ShapeOffsets { vertices: vec![0], positions: vec![Vec3::Z * 0.1], normals: Vec::new() }],
        positions,
        ..Surface::default()
    };
    let shapes = vec![BlendShape { name: "swell".into(), weight: 0.0 }];
    Mesh { name: "strip".into(), surfaces: vec![surface], shapes, ..Mesh::default() }
}
