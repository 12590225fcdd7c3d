//! What an export keeps.

use glam::Vec3;
use rigline_scene::*;
use rigline_usd::Encoding;
use serde_json::json;

use crate::{DVec3, node, scenes::*, skeletons, world};

#[test]
fn an_ordinary_rig_is_written_without_a_note() {
    let (_, notes) = assert_survives(&textured());
    assert!(notes.is_empty(), "{notes:?}");
}

#[test]
fn names_that_usd_cannot_spell_come_back() {
    let mut raw = arm();
    for (node, name) in raw.nodes.iter_mut().zip(["mixamorig:Hips", "腰 \"'\\\n\0", "1 body"]) {
        node.name = name.to_owned();
    }
    raw.nodes.extend([at("", None, [1.0; 3]), at("mixamorig_Hips", Some(0), [2.0; 3])]);
    raw.clips = ["mixamo.com", "mixamo_com", "", "走る", "走る"].map(|name| clip(name, vec![turn(1, 1.0)])).into();
    let scene = checked(raw);
    assert!(assert_survives(&scene).1.mention("cannot spell"));
    assert!(as_text(&scene).contains(r#""mixamorig_Hips_1/mixamorig_Hips""#));
}

#[test]
fn repeated_names_come_back() {
    let mut raw = arm();
    raw.nodes.extend([at("body", None, [1.0; 3]), at("Skeleton", None, [1.0; 3])]);
    raw.nodes[1].name = "shoulder".into();
    let (back, _) = round_trip(&checked(raw), Encoding::Usdc, Space::STANDARD);
    let mut names: Vec<_> = back.nodes.iter().map(|node| &*node.name).collect();
    names.sort_unstable();
    assert_eq!(names, ["Skeleton", "body", "body", "shoulder", "shoulder"]);
}

#[test]
fn clips_keep_their_own_timing_and_properties() {
    let mut raw = arm();
    let properties = json!({"prompt": "wave \"hello\"", "seed": 7}).as_object().unwrap().clone();
    raw.clips.push(Clip { start: -0.5, frame_rate: Some(29.97), properties, ..clip("spin", vec![turn(2, 2.0)]) });
    raw.clips.push(Clip { duration: 2.5, frame_rate: None, ..clip("wait", Vec::new()) });
    let scene = checked(raw);
    assert_eq!(assert_survives(&scene).0.clips[1].properties, scene.clips[1].properties);
}

#[test]
fn steps_and_splines_are_followed() {
    // As a file rounds them.
    let times: std::sync::Arc<[f64]> = [0.0, 0.3f32, 0.7].map(f64::from).into();
    let curve =
        |interpolation| Curve { times: times.clone(), values: vec![DVec3::ZERO, DVec3::X, DVec3::Y], interpolation };
    let mut raw = arm();
    let tracks = [(1, Interpolation::Step), (2, Interpolation::Cubic(vec![[DVec3::Z; 2]; 3]))];
    raw.clips[0].tracks = tracks.map(|(node, how)| Track::new(node, Channel::Translation(curve(how)))).into();
    let (back, notes) = assert_survives(&checked(raw));
    assert_eq!(world(&back, "elbow", Some((0, 0.299))).translation.x, 0.0);
    assert!(notes.mention("stepped and cubic"));
}

#[test]
fn properties_and_their_curves_come_back() {
    let mut raw = arm();
    let properties = json!({
        "blend": 0.5, "count": 3, "on": true, "tag": "a\n\"b\"", "aim": [1.5, 2.5], "ids": [1], "tags": ["x", "y"],
        "odd name": 1, "nested": {"a": null}, "huge": 1u64 << 60, "none": [],
    });
    let properties = properties.as_object().unwrap();
    raw.properties = properties.clone();
    let keyed = [("blend", None), ("aim", Some(1)), ("odd name", None)];
    for index in [1, 2] {
        raw.nodes[index].properties = properties.clone();
        raw.clips[0].tracks.extend(keyed.map(|(name, component)| {
            let curve = Curve::linear([0.0, 1.0].into(), vec![1.0, 3.0]);
            Track::new(index, Channel::Property { name: name.to_owned(), component, curve })
        }));
    }
    raw.clips.insert(0, clip("still", Vec::new()));
    let scene = checked(raw);
    for encoding in ENCODINGS {
        let (back, _) = round_trip(&scene, encoding, Space::STANDARD);
        assert_eq!(&back.properties, properties);
        assert!(back.clips[0].tracks.is_empty());
        for track in scene.clips[1].tracks.iter().filter(|track| matches!(track.channel, Channel::Property { .. })) {
            let other = node(&back, &scene.nodes[track.node].name);
            assert_eq!(&back.nodes[other].properties, properties);
            assert!(back.clips[1].tracks.iter().any(|t| t.node == other && t.channel == track.channel), "{track:?}");
        }
    }
}

#[test]
fn materials_and_images_come_back() {
    let scene = textured();
    for encoding in ENCODINGS {
        let (back, _) = round_trip(&scene, encoding, Space::STANDARD);
        let (ours, theirs) = (&scene.materials[0], &back.materials[0]);
        let look = |m: &Material| (m.name.clone(), m.base_colour, m.metallic, m.alpha, m.textures.len());
        assert_eq!(look(ours), look(theirs));
        for (a, b) in ours.textures.values().zip(theirs.textures.values()) {
            assert_eq!(
                (&scene.images[a.image].bytes, a.channel, a.wrap),
                (&back.images[b.image].bytes, b.channel, b.wrap)
            );
        }
        let transform = theirs.textures[&TextureSlot::BaseColour].transform.unwrap();
        assert!(transform.offset.abs_diff_eq([0.25, 0.5].into(), 1e-6) && (transform.rotation - 0.5).abs() < 1e-6);
        let surface = &back.meshes[0].surfaces[0];
        assert_eq!(surface.materials, FaceMaterials::PerFace(vec![None, Some(0)]));
        let uvs = &surface.uv_sets[0];
        assert_eq!((&*uvs.name, uvs.values[uvs.index(surface, 4)].y), ("map1", 0.25));
    }
}

#[test]
fn side_files_stay_in_their_folder() {
    let mut raw = textured().into_raw();
    raw.images[0].path = Some("../../@x@.PNG".into());
    raw.images[1].path = Some("_X_.png".into());
    let exported = rigline_usd::write(&checked(raw), Encoding::Usda, Space::STANDARD, "a@b").unwrap();
    let paths: Vec<_> = exported.side_files.iter().map(|file| &*file.path).collect();
    assert_eq!(paths, ["a_b_textures/_x_.png", "a_b_textures/_X__1.png"]);
}

#[test]
fn an_archive_is_stored_and_aligned() {
    let exported = rigline_usd::write(&textured(), Encoding::Usdz, Space::STANDARD, "hero").unwrap();
    let starts =
        |magic: &[u8]| (0..exported.bytes.len()).filter(|&at| exported.bytes[at..].starts_with(magic)).collect();
    let starts: [Vec<usize>; 2] = [starts(b"PXR-USDC"), starts(b"\x89PNG")];
    assert_eq!(starts.concat().iter().map(|start| start % 64).collect::<Vec<_>>(), [0; 3]);
    assert!(exported.side_files.is_empty());
}

#[test]
fn shapes_of_one_name_keep_their_own_weights() {
    let mut raw = arm();
    let offsets = ShapeOffsets { vertices: vec![1], positions: vec![Vec3::X], normals: Vec::new() };
    raw.meshes[0].surfaces[0].shapes = vec![offsets.clone(), offsets, ShapeOffsets::default()];
    raw.meshes[0].shapes = vec![BlendShape { name: "smile".into(), weight: 0.25 }; 3];
    raw.nodes.push(Node { mesh: Some(0), weights: vec![0.5, 0.25, 0.0], ..at("mask", None, [3.0; 3]) });
    let curve = Curve::linear([0.0, 1.0].into(), vec![0.0, 1.0]);
    raw.clips[0].tracks.push(Track::new(3, Channel::Weight { shape: 1, curve }));
    let (back, _) = assert_survives(&checked(raw.clone()));
    assert!(back.meshes.iter().flat_map(|mesh| &mesh.shapes).all(|shape| shape.name == "smile"));

    // With no joint and no clip, the weights at rest still need a skeleton to hold them.
    let nodes = vec![raw.nodes.remove(3)];
    assert_survives(&checked(RawScene { nodes, meshes: raw.meshes, ..RawScene::default() }));
}

#[test]
fn lines_points_and_cameras_come_back() {
    let mut raw = arm();
    let other = |topology, corners| Surface { topology, corners, ..triangle([Some(1), Some(0), Some(1)]) };
    let mut lines = other(Topology::Lines, vec![0, 1, 2, 3]);
    lines.positions.push(Vec3::ONE);
    lines.influences.push([Influence { joint: 0, weight: 1.0 }]);
    raw.meshes[0].surfaces.extend([lines, other(Topology::Points, vec![0, 1, 2])]);
    let projection = Projection::Orthographic { half_width: 2.0, half_height: 1.0 };
    let (properties, remainder) = Default::default();
    raw.cameras.push(Camera { name: "eye".into(), projection, near: 0.5, far: None, properties, remainder });
    (raw.nodes[1].camera, raw.nodes[2].camera) = (Some(0), Some(0));
    let (back, _) = assert_survives(&checked(raw));
    for name in ["elbow", "body"] {
        let camera = &back.cameras[back.nodes[node(&back, name)].camera.unwrap()];
        assert_eq!((&*camera.name, camera.projection, camera.near, camera.far), ("eye", projection, 0.5, None));
    }
}

#[test]
fn usd_keeps_its_unit_axes_and_paths() {
    let scene = skeletons::late_z_up_centimetres();
    let text = as_text(&scene);
    let kept = [
        "metersPerUnit = 0.01",
        "upAxis = \"Z\"",
        "startTimeCode = 1001",
        "\ndef SkelRoot \"hero\"\n",
        "rel skel:skeleton = </hero/rig>",
        "joints = [\"hips\", \"hips/head\"]",
        "(0, 2, 0, 1))]",
    ];
    kept.iter().for_each(|wanted| assert!(text.contains(wanted), "{wanted} is not in {text}"));
    assert!(!text.contains("xformOp"), "{text}");
    assert_same(&scene, &round_trip(&scene, Encoding::Usdc, scene.source.space).0, 1e-7);
}

#[test]
fn an_empty_scene_is_written() {
    assert_survives(&checked(RawScene::default()));
}
