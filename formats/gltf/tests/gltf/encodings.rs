//! The many ways to store the same numbers.

use glam::{Vec2, Vec3};
use rigline_scene::{Exported, NoSideFiles, Scene, SideFile, Topology};
use serde_json::json;

use crate::{
    assert_near, corners,
    file::{File, png},
    trip,
};

/// A skinned column of our own, as glTF-Transform writes it plainly and through the reference encoders.
pub const COLUMNS: [&[u8]; 3] = [
    include_bytes!("inputs/column.glb"),
    include_bytes!("inputs/column_draco.glb"),
    include_bytes!("inputs/column_meshopt.glb"),
];

fn folder(files: &[(&str, Vec<u8>)]) -> Exported {
    let side_files = files.iter().map(|(path, bytes)| SideFile { path: (*path).into(), bytes: bytes.clone().into() });
    Exported { side_files: side_files.collect(), ..Exported::default() }
}

#[test]
fn draco_and_meshopt_decode_to_the_plain_mesh() {
    let [plain, draco, meshopt] = COLUMNS.map(|bytes| rigline_gltf::read(bytes, &NoSideFiles).unwrap().scene);
    // Each vertex of each triangle, bent, with its normal and UV and the triangle's centre.
    let describe = |scene: &Scene| -> Vec<Vec<f32>> {
        let (surface, points) = (&scene.meshes[0].surfaces[0], corners(scene, 1.0));
        let row = |(corner, &vertex): (usize, &u32)| {
            let centre: glam::DVec3 = points[corner / 3 * 3..][..3].iter().sum();
            let (normal, uv) =
                (surface.normals.as_ref().unwrap().values[vertex as usize], surface.uv_sets[0].values[vertex as usize]);
            [points[corner].as_vec3(), centre.as_vec3(), normal, uv.extend(0.0)]
                .iter()
                .flat_map(Vec3::to_array)
                .collect()
        };
        surface.corners.iter().enumerate().map(row).collect()
    };
    for scene in [draco, meshopt] {
        let back = trip(&scene);
        let (found, wanted) = (describe(&back.scene), describe(&plain));
        let is_near = |a: &Vec<f32>, b: &Vec<f32>| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 0.02);
        assert!(found.len() == wanted.len() && wanted.iter().all(|row| found.iter().any(|other| is_near(row, other))));
        assert!(back.json.get("extensionsUsed").is_none() && back.exported.notes.mention("uncompressed"));
    }
}

#[test]
fn quantised_interleaved_attributes() {
    let mut file = File::arm();
    let view = file.view(&[[0x80, 0, 127, 0, 255, 255, 0, 0]; 3].concat());
    file.json["bufferViews"][view]["byteStride"] = 8.into();
    for (semantic, kind, component, offset) in [("POSITION", "VEC3", 5120, 0), ("TEXCOORD_0", "VEC2", 5123, 4)] {
        let accessor = json!({"bufferView": view, "byteOffset": offset, "type": kind, "componentType": component, "normalized": true, "count": 3.0});
        file.primitive()["attributes"][semantic] = file.push("accessors", accessor).into();
    }
    let scene = file.read().unwrap().scene;
    let surface = &scene.meshes[0].surfaces[0];
    assert_eq!((surface.positions[2], surface.uv_sets[0].values[2]), (Vec3::new(-1.0, 0.0, 1.0), Vec2::X));
}

#[test]
fn sparse_values_lie_over_data_or_over_zeros() {
    let mut file = File::arm();
    let (indices, values) = (file.view(&[2]), file.view(&[9f32.to_le_bytes(); 3].concat()));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    file.json["accessors"][0]["sparse"] = sparse.clone();
    let offsets = file.push("accessors", json!({"type": "VEC3", "componentType": 5126, "count": 3, "sparse": sparse}));
    file.primitive()["targets"] = json!([{"POSITION": offsets}]);
    file.json["meshes"][0]["weights"] = json!([1]);
    assert_near(&corners(&file.read().unwrap().scene, 0.0), &[[0.0, 1.0, 0.0], [2.0, 0.0, 1.0], [18.0; 3]]);
}

#[test]
fn strips_fans_and_loops_become_lists() {
    let cases = [
        (2, Topology::Lines, vec![0, 1, 1, 2, 2, 1, 1, 0]),
        (5, Topology::Triangles, vec![0, 1, 2, 1, 1, 2]),
        (6, Topology::Triangles, vec![1, 2, 0, 2, 1, 0]),
    ];
    for (mode, topology, corners) in cases {
        let mut file = File::arm();
        file.primitive()["indices"] = file.accessor("SCALAR", 5121, 4, &[0, 1, 2, 1]).into();
        file.primitive()["mode"] = mode.into();
        let surface = file.read().unwrap().scene.meshes[0].surfaces[0].clone();
        assert_eq!((surface.topology, surface.corners), (topology, corners));
    }
}

#[test]
fn many_primitives_do_not_each_copy_the_vertices_that_they_share() {
    let mut file = File::arm();
    file.primitive()["indices"] = file.accessor("SCALAR", 5121, 3, &[2, 1, 2]).into();
    file.json["meshes"][0]["primitives"] = vec![file.primitive().clone(); 20].into();
    let scene = file.read().unwrap().scene;
    assert_eq!(scene.meshes[0].surfaces[19].positions.len(), 2);
    assert_near(&corners(&scene, 1.0)[57..], &[[1.0, 0.5, 0.5], [2.0, -1.0, 0.0], [1.0, 0.5, 0.5]]);
}

#[test]
fn text_may_have_a_byte_order_mark_or_be_utf16() {
    let text = format!("\u{feff}{}\r\n", File::arm().text());
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert_eq!(rigline_gltf::read(&bytes, &NoSideFiles).unwrap().scene.nodes[1].name, "elbow");
    }
}

#[test]
fn the_resolver_gets_decoded_paths() {
    let mut file = File::arm();
    file.json["images"] =
        json!([{"uri": "Textures\\Hero%C3%A9.PNG"}, {"uri": "100%25.png"}, {"uri": "file:///C:/art/50%.png"}]);
    let files = [
        ("my arm.bin", file.binary.clone()),
        ("Textures\\Heroé.PNG", png()),
        ("100%25.png", png()),
        ("C:/art/50%.png", png()),
    ];
    let imported = rigline_gltf::read(file.text_with("my%20arm.bin").as_bytes(), &folder(&files)).unwrap();
    assert!(imported.notes.is_empty() && imported.scene.images.iter().all(|image| image.bytes.is_some()));
}

#[test]
fn a_missing_texture_is_a_note_and_a_missing_or_short_buffer_is_an_error() {
    let mut file = File::arm();
    file.json["images"] = json!([{"uri": "maps/skin%201.png"}]);
    let imported = file.read().unwrap();
    assert!(imported.notes.mention("maps/skin 1.png"));
    assert_eq!(trip(&imported.scene).json["images"], file.json["images"]);

    let cause = |files| rigline_gltf::read(file.text_with("arm.bin").as_bytes(), &folder(files)).unwrap_err().cause;
    let short = [("arm.bin", vec![0; 10])];
    assert!(cause(&[]).contains("`arm.bin` is missing"));
    assert!(cause(&short).contains("truncated: `arm.bin` should have"));
}
