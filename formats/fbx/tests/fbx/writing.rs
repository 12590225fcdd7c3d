use glam::{DQuat, DVec2, DVec3, DVec4, Vec2};
use rigline_scene::*;
use serde_json::json;

use crate::{
    assert_near,
    build::{character, checked, clip, named, triangle},
    read, rewritten, vertices, write,
};

fn with_mesh(surfaces: Vec<Surface>) -> RawScene {
    let nodes = vec![Node { mesh: Some(0), ..named("thing", None, [0.0; 3]) }];
    RawScene { nodes, meshes: vec![Mesh { surfaces, ..Mesh::default() }], ..RawScene::default() }
}

fn opened(scene: &Scene) -> ufbx::SceneRoot {
    let options = ufbx::LoadOpts { strict: true, ..Default::default() };
    ufbx::load_memory(&write(scene, Space::y_up(0.01)).0, options).expect("ufbx opens the file")
}

#[test]
fn a_plain_character_is_written_the_same_twice_with_no_note() {
    let scene = checked(character());
    let (bytes, notes) = write(&scene, Space::y_up(0.01));
    assert!(notes.is_empty() && read(&bytes).notes.is_empty());
    assert_eq!(bytes, write(&scene, Space::y_up(0.01)).0);
    let file = opened(&scene);
    assert_eq!((file.metadata.version, file.metadata.ascii), (7400, false));
    assert!(file.poses[0].is_bind_pose && file.poses[0].bone_poses.len() == 3);
}

#[test]
fn euler_curves_do_not_flip_through_whole_turns_or_gimbal_lock() {
    for axis in [DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE.normalize()] {
        let turn = |step: u8| {
            DQuat::from_axis_angle(axis, f64::from(step) * 2.5) * if step.is_multiple_of(3) { -1.0 } else { 1.0 }
        };
        let curve = Curve::linear((0..9).map(f64::from).collect(), (0..9).map(turn).collect());
        let file = opened(&checked(RawScene {
            clips: vec![clip("spin", 8.0, [(0, Channel::Rotation(curve))])],
            ..character()
        }));
        let steps = file.anim_curves.iter().flat_map(|curve| curve.keyframes.windows(2));
        assert!(steps.map(|pair| (pair[1].value - pair[0].value).abs()).fold(0.0, f64::max) < 15.0);
        let widest = file.anim_curves.iter().map(|curve| curve.max_value - curve.min_value).fold(0.0, f64::max);
        assert!(axis.max_element() < 1.0 || (widest - 20_f64.to_degrees()).abs() < 1e-3, "{widest} about {axis}");
    }
}

#[test]
fn every_take_keys_a_joint_that_any_take_moves() {
    let mut raw = character();
    raw.clips.push(clip("idle", 2.0, []));
    let file = opened(&checked(raw));
    let spine = &file.find_node("spine").unwrap().element;
    assert!(file.anim_layers.iter().all(|layer| layer.find_anim_prop(spine, "Lcl Rotation").is_some()));
}

#[test]
fn repeated_and_empty_names_become_unique() {
    let nodes = ["arm", "arm", "", "arm_1"].map(|name| named(name, None, [0.0; 3])).to_vec();
    let clips = ["", "go", "go"].map(|name| clip(name, 1.0, [])).to_vec();
    let (bytes, notes) = write(&checked(RawScene { nodes, clips, ..RawScene::default() }), Space::STANDARD);
    let copy = read(bytes).scene;
    assert_eq!(copy.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>(), ["arm", "arm_2", "node", "arm_1"]);
    assert_eq!(copy.clips.iter().map(|clip| &*clip.name).collect::<Vec<_>>(), ["clip", "go", "go_1"]);
    assert!(notes.mention("repeated node") && notes.mention("repeated clip"));
}

#[test]
fn custom_properties_of_any_type_come_back() {
    let values = json!({
        "rigline": {"prompt": "saute très haut", "steps": [1, 2]}, "seed": u64::MAX, "looks like JSON": "[1]",
        "count": -3, "share": 0.1, "on": false, "offset": [0.5, 1.5, 2.5], "nothing": null,
    });
    let properties = values.as_object().unwrap();
    let mut raw = character();
    raw.materials.push(Material::default());
    fn all(raw: &mut RawScene) -> [&mut Properties; 6] {
        let RawScene { nodes, meshes, skins, materials, clips, properties, .. } = raw;
        [
            &mut nodes[0].properties,
            &mut meshes[0].properties,
            &mut skins[0].properties,
            &mut materials[0].properties,
            &mut clips[0].properties,
            properties,
        ]
    }
    all(&mut raw).into_iter().for_each(|own| own.clone_from(properties));
    all(&mut rewritten(&checked(raw)).into_raw()).into_iter().for_each(|own| assert_eq!(own, properties));
}

#[test]
fn a_custom_property_cannot_move_its_node() {
    let mut raw = with_mesh(vec![triangle(0.0)]);
    raw.nodes[0].properties.insert("GeometricTranslation".into(), json!([1.0, 2.0, 3.0]));
    let (bytes, notes) = write(&checked(raw), Space::STANDARD);
    assert_near(vertices(&read(bytes).scene, "thing", None)[0], DVec3::X);
    assert!(notes.mention("_custom"));
}

#[test]
fn unlike_surfaces_join_and_lines_and_points_come_back() {
    let painted = Surface {
        materials: FaceMaterials::Uniform(Some(0)),
        uv_sets: vec![Attribute::per_vertex(vec![Vec2::splat(0.25); 3])],
        ..triangle(1.0)
    };
    let line = Surface { corners: vec![0, 1, 1, 2], topology: Topology::Lines, ..triangle(2.0) };
    let points = Surface { topology: Topology::Points, ..triangle(3.0) };
    let scene = checked(RawScene {
        materials: vec![Material::default()],
        ..with_mesh(vec![triangle(0.0), painted, line, points])
    });
    let (bytes, notes) = write(&scene, Space::STANDARD);
    let copy = read(bytes).scene;
    let [faces, line, points] = &copy.meshes[0].surfaces[..] else { panic!("three surfaces") };
    assert_eq!(faces.materials, FaceMaterials::PerFace(vec![Some(1), Some(0)]));
    assert_eq!(faces.uv_sets[0].values[faces.uv_sets[0].index(faces, 4)], Vec2::splat(0.25));
    assert_eq!(
        (&line.topology, &line.corners[..], &points.topology),
        (&Topology::Lines, &[0, 1, 1, 2][..], &Topology::Points)
    );
    assert_eq!(vertices(&copy, "thing", None), vertices(&scene, "thing", None));
    assert!(notes.mention("lines and points"));
}

#[test]
fn instances_share_a_geometry_unless_they_deform() {
    let mut still = with_mesh(vec![triangle(0.0)]);
    still.nodes.push(Node { mesh: Some(0), ..named("twin", None, [1.0; 3]) });
    assert_eq!(rewritten(&checked(still)).meshes.len(), 1);

    let mut raw = character();
    raw.nodes.push(Node { mesh: Some(0), weights: vec![1.0], is_joint: true, ..named("twin", Some(1), [1.0; 3]) });
    let scene = checked(raw);
    let copy = rewritten(&scene);
    assert!(copy.nodes[3].is_joint);
    for (before, after) in [("body", "body"), ("twin", "twin_mesh")] {
        assert_near(vertices(&copy, after, Some((0, 0.5)))[1], vertices(&scene, before, Some((0, 0.5)))[1]);
    }
}

#[test]
fn a_joint_keeps_a_name_that_a_group_also_has() {
    let mut raw = character();
    (raw.nodes[0].name, raw.nodes[1].name, raw.skins[0].joints) = ("root".into(), "root".into(), vec![1, 1]);
    raw.skins[0].inverse_binds[0] = raw.skins[0].inverse_binds[1];
    let copy = rewritten(&checked(raw));
    assert_eq!([&copy.nodes[0].name, &copy.nodes[1].name], ["root_1", "root"]);
}

#[test]
fn a_bind_pose_gets_the_size_of_its_skeleton() {
    let mut raw = character();
    raw.nodes[0].rest = Transform { scale: DVec3::splat(100.0), ..Transform::from_translation(DVec3::Y * 100.0) };
    let scene = checked(raw);
    let copy = rewritten(&scene);
    assert_near(copy.skeletons()[0].joints[1].bind.unwrap().translation, [0.0, 150.0, 0.0]);
    assert_near(vertices(&copy, "body", None)[4], vertices(&scene, "body", None)[4]);
}

#[test]
fn clusters_state_where_their_skeleton_stands() {
    let mut raw = character();
    raw.nodes.extend([named("armature", Some(4), [1.0, 0.0, 0.0]), named("stage", None, [2.0, 0.0, 0.0])]);
    raw.nodes[0].parent = Some(3);
    let (bytes, _) = write(&checked(raw), Space::y_up(0.01));
    let name = b"TransformAssociateModel";
    let matrix = bytes.windows(name.len()).position(|window| window == name).unwrap() + name.len() + 13;
    assert_eq!(bytes[matrix + 12 * 8..][..8], 300_f64.to_le_bytes());
}

#[test]
fn a_bind_pose_needs_no_mesh() {
    let mut raw = character();
    (raw.nodes[2].mesh, raw.nodes[2].skin, raw.meshes, raw.clips) = (None, None, Vec::new(), Vec::new());
    let copy = rewritten(&checked(raw));
    assert_near(copy.skeletons()[0].joints[1].bind.unwrap().translation, [0.0, 1.5, 0.0]);
}

#[test]
fn materials_keep_their_factors_and_images_of_one_name_stay_apart() {
    let image = |path: &str, byte| Image { path: Some(path.into()), bytes: Some([byte; 4].into()), ..Image::default() };
    let transform = UvTransform { offset: DVec2::new(0.25, 0.5), rotation: 0.3, scale: DVec2::new(2.0, 3.0) };
    let normal =
        Texture { image: 1, wrap: [Wrap::Clamp, Wrap::Repeat], transform: Some(transform), ..Texture::default() };
    let material = Material {
        base_colour: DVec4::new(0.1, 0.2, 0.3, 0.5),
        metallic: 0.75,
        roughness: 0.4,
        alpha: AlphaMode::Mask { cutoff: 0.5 },
        textures: [(TextureSlot::Occlusion, Texture::default()), (TextureSlot::Normal, normal)].into(),
        ..Material::default()
    };
    let mut raw = with_mesh(vec![Surface { materials: FaceMaterials::Uniform(Some(0)), ..triangle(0.0) }]);
    (raw.materials, raw.images) = (vec![material], vec![image("/home/art/map.png", 1), image("b/Map.png", 2)]);
    let (bytes, notes) = write(&checked(raw), Space::STANDARD);
    assert!(notes.mention("alpha mask") && !bytes.windows(5).any(|window| window == b"/home"));

    let copy = read(bytes).scene;
    let material = &copy.materials[0];
    assert_near(material.base_colour.truncate(), [0.1, 0.2, 0.3]);
    assert_near(DVec3::new(material.base_colour.w, material.metallic, material.roughness), [0.5, 0.75, 0.4]);
    let first_byte = |slot| copy.images[material.textures[&slot].image].bytes.as_ref().unwrap()[0];
    assert_eq!([TextureSlot::Occlusion, TextureSlot::Normal].map(first_byte), [1, 2]);
    let normal = &material.textures[&TextureSlot::Normal];
    let found = normal.transform.unwrap();
    assert_eq!(normal.wrap, [Wrap::Clamp, Wrap::Repeat]);
    assert_near(found.offset.extend(found.rotation), [0.25, 0.5, 0.3]);
}

#[test]
fn cameras_keep_their_view() {
    let projections = [
        Projection::Perspective { vertical_fov: 0.7, aspect: Some(2.4) },
        Projection::Orthographic { half_width: 3.0, half_height: 2.0 },
    ];
    let numbers = |projection| match projection {
        Projection::Perspective { vertical_fov, aspect } => DVec3::new(0.0, vertical_fov, aspect.unwrap_or(0.0)),
        Projection::Orthographic { half_width, half_height } => DVec3::new(1.0, half_width, half_height),
    };
    for projection in projections {
        let (properties, remainder) = Default::default();
        let mut raw = with_mesh(vec![triangle(0.0)]);
        raw.cameras.push(Camera { name: "view".into(), projection, near: 0.1, far: Some(9.0), properties, remainder });
        raw.nodes[0].camera = Some(0);
        let copy = read(write(&checked(raw), Space::z_up(0.01)).0).scene;
        assert_near(numbers(copy.cameras[0].projection), numbers(projection));
        assert_near(crate::world(&copy, "thing_camera", None).transform_vector3(DVec3::NEG_Z), DVec3::NEG_Z);
    }
}
