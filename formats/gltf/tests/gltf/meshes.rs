//! Meshes and cameras from other formats.

use glam::{Vec2, Vec3, Vec4};
use rigline_scene::{
    Attribute, BlendShape, Camera, FaceMaterials, Material, Mesh, Node, Projection, RawScene, ShapeOffsets, Surface,
    Topology,
};
use serde_json::json;

use crate::{Trip, assert_near, checked, corners, trip};

/// Two unit squares that share an edge.
fn squares() -> Surface {
    Surface {
        positions: (0..6).map(|index| Vec3::new((index / 2) as f32, (index % 2) as f32, 0.0)).collect(),
        corners: vec![0, 2, 3, 1, 2, 4, 5, 3],
        topology: Topology::Polygons(vec![4, 4]),
        ..Surface::default()
    }
}

fn export(surface: Surface) -> Trip {
    let shapes = vec![BlendShape { name: "dent".into(), weight: 0.5 }; surface.shapes.len()];
    let scene = checked(RawScene {
        nodes: vec![Node { mesh: Some(0), ..Node::default() }],
        meshes: vec![Mesh { surfaces: vec![surface], shapes, ..Mesh::default() }],
        materials: vec![Material::default(); 2],
        ..RawScene::default()
    });
    let back = trip(&scene);
    assert_near(&corners(&back.scene, 0.0), &corners(&scene, 0.0));
    back
}

#[test]
fn a_vertex_is_split_only_where_its_corners_differ() {
    let values = [0.0, 0.5, 0.5, 0.0, 0.5, 1.0, 1.0, 0.75].map(Vec2::splat).to_vec();
    let uv_sets = vec![Attribute { name: "map1".into(), values, by_corner: Some((0..8).collect()) }];
    let shapes = vec![ShapeOffsets { vertices: vec![3], positions: vec![Vec3::Z], normals: vec![] }];
    let back = export(Surface { uv_sets, shapes, ..squares() });
    let (mesh, surface) = (&back.scene.meshes[0], &back.scene.meshes[0].surfaces[0]);
    assert_eq!(surface.uv_sets[0].values, [0.0, 0.5, 0.5, 0.0, 1.0, 1.0, 0.75].map(Vec2::splat));
    assert_eq!((mesh.shapes[0].name.as_str(), &surface.shapes[0].vertices[..]), ("dent", &[2, 6][..]));
    assert!(back.exported.notes.is_empty() && mesh.properties.is_empty());
}

#[test]
fn each_material_gets_a_primitive() {
    let back = export(Surface { materials: FaceMaterials::PerFace(vec![None, Some(1)]), ..squares() }).scene;
    let parts: Vec<_> = back.meshes[0].surfaces.iter().map(|s| (s.materials.of(0), s.positions.len())).collect();
    assert_eq!(parts, [(None, 4), (Some(1), 4)]);
}

#[test]
fn attributes_are_brought_into_range() {
    let mut normals = vec![Vec3::Z * 3.0; 6];
    normals[1] = Vec3::ZERO;
    let back = export(Surface {
        normals: Some(Attribute::per_vertex(normals)),
        tangents: Some(Attribute::per_vertex(vec![Vec4::new(2.0, 0.0, 0.0, -0.5); 6])),
        colour_sets: vec![Attribute::per_vertex(vec![Vec4::new(2.0, -1.0, 0.5, 1.0); 6])],
        uv_sets: vec![Attribute::per_vertex(vec![Vec2::NAN; 6])],
        ..squares()
    });
    let surface = &back.scene.meshes[0].surfaces[0];
    assert_eq!(surface.normals.as_ref().unwrap().values, [Vec3::Z; 6]);
    assert_eq!(surface.tangents.as_ref().unwrap().values[0], Vec4::new(1.0, 0.0, 0.0, -1.0));
    assert_eq!(
        (surface.colour_sets[0].values[0], surface.uv_sets[0].values[0]),
        (Vec4::new(1.0, 0.0, 0.5, 1.0), Vec2::ZERO)
    );
    assert!(["normals", "clamped", "not finite"].iter().all(|loss| back.exported.notes.mention(loss)));
}

#[test]
fn the_last_16_bit_index_is_never_used() {
    let positions = (0..=0xffff).map(|index| Vec3::splat(index as f32)).collect();
    let back = export(Surface { positions, corners: vec![0, 1, 0xffff], ..Surface::default() }).json;
    let indices = back["meshes"][0]["primitives"][0]["indices"].as_u64().unwrap();
    assert_eq!(back["accessors"][indices as usize]["componentType"], 5125);
}

#[test]
fn lines_stay_and_what_has_no_faces_goes() {
    let lines = export(Surface { topology: Topology::Lines, ..squares() }).scene;
    assert_eq!(
        (&lines.meshes[0].surfaces[0].topology, &lines.meshes[0].surfaces[0].corners),
        (&Topology::Lines, &squares().corners)
    );
    let back = export(Surface { topology: Topology::Polygons(vec![2; 4]), ..squares() });
    assert!(back.scene.meshes.is_empty() && back.exported.notes.mention("without faces"));
    assert_eq!(trip(&checked(RawScene::default())).json["scenes"], json!([{}]));
}

#[test]
fn cameras_get_legal_planes() {
    let projections = [
        Projection::Perspective { vertical_fov: 0.5, aspect: Some(2.0) },
        Projection::Orthographic { half_width: 2.0, half_height: 1.0 },
    ];
    let camera = |projection| Camera {
        name: "eye".into(),
        projection,
        near: 0.0,
        far: None,
        properties: <_>::default(),
        remainder: <_>::default(),
    };
    let back = trip(&checked(RawScene { cameras: projections.map(camera).into(), ..RawScene::default() }));
    let lenses: Vec<_> = back.scene.cameras.iter().map(|c| (c.projection, c.near > 0.0, c.far.is_some())).collect();
    assert_eq!(lenses, [(projections[0], true, false), (projections[1], false, true)]);
    assert!(back.exported.notes.mention("camera setting"));
}
