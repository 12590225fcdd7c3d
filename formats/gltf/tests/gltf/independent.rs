//! Our exports, as the `gltf` crate reads them.

use glam::{DVec3, Mat4, Vec3};
use gltf::animation::util::ReadOutputs;
use rigline_gltf::Container;
use rigline_scene::{BlendShape, Channel, Curve, NoSideFiles, Scene, ShapeOffsets, Topology, Track};

use crate::{checked, encodings::COLUMNS, rigs::foreign_arm};

/// Also validates the export.
fn open(scene: &Scene) -> gltf::Gltf {
    gltf::Gltf::from_slice(&rigline_gltf::write(scene, Container::Glb, "out").unwrap().bytes).unwrap()
}

#[test]
fn a_skinned_polygon_with_a_sparse_shape_and_a_clip() {
    let mut raw = foreign_arm();
    let surface = &mut raw.meshes[0].surfaces[0];
    surface.positions.push(Vec3::Y * 2.0);
    surface.influences = [0, 1, 2, 0].map(|vertex| surface.influences.of(vertex).to_vec()).into_iter().collect();
    (surface.corners, surface.topology) = (vec![0, 1, 2, 3], Topology::Polygons(vec![4]));
    surface.shapes = vec![ShapeOffsets { vertices: vec![2], positions: vec![Vec3::Z], normals: vec![] }];
    raw.meshes[0].shapes = vec![BlendShape::default()];
    let slide = Curve::linear([0.0, 1.0].into(), vec![DVec3::ZERO, DVec3::Z]);
    raw.clips[0].tracks = vec![Track::new(0, Channel::Translation(slide))];
    let scene = checked(raw);
    let file = open(&scene);
    let data = |_: gltf::Buffer| file.blob.as_deref();

    let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
    let mesh = primitive.reader(data);
    assert!(mesh.read_positions().unwrap().map(Vec3::from).eq(scene.meshes[0].surfaces[0].positions.clone()));
    assert_eq!(mesh.read_indices().unwrap().into_u32().count(), 6);
    assert_eq!(mesh.read_joints(0).unwrap().into_u16().nth(2), Some([0, 1, 0, 0]));
    assert_eq!(mesh.read_weights(0).unwrap().into_f32().nth(2), Some([0.5, 0.5, 0.0, 0.0]));
    let offsets = mesh.read_morph_targets().next().unwrap().0.unwrap();
    assert!(offsets.map(Vec3::from).eq([Vec3::ZERO, Vec3::ZERO, Vec3::Z, Vec3::ZERO]));

    let skin = file.nodes().nth(2).unwrap().skin().unwrap();
    assert!(skin.joints().map(|joint| joint.name()).eq([Some("shoulder"), Some("elbow")]));
    let unbind = skin.reader(data).read_inverse_bind_matrices().unwrap().nth(1).unwrap();
    assert_eq!(Mat4::from_cols_array_2d(&unbind), Mat4::from_translation(Vec3::NEG_X));

    let channel = file.animations().next().unwrap().channels().next().unwrap();
    let keys = channel.reader(data);
    let Some(ReadOutputs::Translations(values)) = keys.read_outputs() else { panic!("not a translation") };
    assert!(keys.read_inputs().unwrap().zip(values).eq([(0.0, [0.0; 3]), (1.0, [0.0, 0.0, 1.0])]));
}

#[test]
fn compressed_sources_come_out_plain() {
    for bytes in COLUMNS {
        let file = open(&rigline_gltf::read(bytes, &NoSideFiles).unwrap().scene);
        let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
        assert!((primitive.bounding_box().max[1] - 2.0).abs() < 1e-3);
        assert_eq!(primitive.indices().unwrap().count(), 144);
    }
}
