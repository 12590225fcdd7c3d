use glam::{Vec2, Vec3};
use rigline_scene::{Exported, FaceMaterials, SideFile, TextureSlot, Topology};

use crate::{assert_near, read, rewritten, text::*, vertices};

#[test]
fn polygons_and_uvs_are_kept_with_v_from_the_top() {
    let uvs = array("UV", [0.0, 0.25, 1.0, 0.25, 1.0, 1.0, 0.0, 1.0]);
    let how = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"\n";
    let layer = format!("LayerElementUV: 0 {{\nName: \"lightmap\"\n{how}{uvs}}}\n");
    let scene = Fbx::new().square("square", &layer).shown("tile", "square", &[]).scene();
    for scene in [rewritten(&scene), scene] {
        let surface = &scene.meshes[0].surfaces[0];
        let set = &surface.uv_sets[0];
        assert_eq!(surface.topology, Topology::Polygons(vec![4]));
        assert_eq!((set.name.as_str(), set.values[set.index(surface, 1)]), ("lightmap", Vec2::new(1.0, 0.75)));
    }
}

#[test]
fn a_geometric_transform_moves_one_instance_and_no_child() {
    let file = (Fbx::new().square("square", "").shown("plain", "square", &[]).shown("twin", "square", &[]))
        .shown("mirrored", "square", &[p("GeometricTranslation", "0,0,3"), p("GeometricScaling", "-1,1,1")])
        .group("child", "mirrored", &[]);
    let scene = file.scene();
    assert_eq!(scene.nodes.iter().map(|node| node.mesh).collect::<Vec<_>>(), [Some(0), Some(0), Some(1), None]);
    assert_near(vertices(&scene, "mirrored", None)[1], [-1.0, 0.0, 3.0]);
    assert_near(crate::world(&scene, "child", None).translation, [0.0; 3]);
    let surface = &scene.meshes[1].surfaces[0];
    let [a, b, c] = [0, 1, 2].map(|corner| surface.positions[surface.corners[corner] as usize]);
    assert_eq!((b - a).cross(c - a), Vec3::Z);
}

#[test]
fn a_skin_uses_its_bind_pose_and_leaves_unweighted_vertices() {
    let moved = |x, y| array("", [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, 0, 1]);
    let cluster =
        array("Indexes", [1]) + &array("Weights", [1]) + "Transform" + &moved(-1, 0) + "TransformLink" + &moved(1, 4);
    let file = arm(Fbx::new()).square("square", "").shown("cape", "square", &[]);
    let file =
        file.object(["Deformer", "Skin"], "skin", &[], "").object(["Deformer", "Cluster"], "cluster", &[], &cluster);
    let scene = file.link("skin", "square").link("cluster", "skin").link("hand", "cluster").scene();
    for scene in [rewritten(&scene), scene] {
        let points = vertices(&scene, "cape", None);
        assert_near(points[1], [2.0, 1.0, 0.0]);
        assert_near(points[2], [1.0, 1.0, 0.0]);
        assert_near(scene.skeletons()[0].joints[1].bind.unwrap().translation, [1.0, 4.0, 0.0]);
        assert_near(scene.skins[0].mesh_bind.translation, [0.0, 4.0, 0.0]);
    }
}

#[test]
fn a_channel_passes_through_its_in_between() {
    let shape = |offset: [i32; 3]| array("Indexes", [0]) + &array("Vertices", offset);
    let file = (Fbx::new().square("square", "").shown("face", "square", &[]))
        .object(["Deformer", "BlendShape"], "morph", &[], "")
        .object(["Deformer", "BlendShapeChannel"], "smile", &[p("DeformPercent", 25)], &array("FullWeights", [50, 100]))
        .object(["Geometry", "Shape"], "half", &[], &shape([0, 0, 2]))
        .object(["Geometry", "Shape"], "full", &[], &shape([4, 0, 0]))
        .link("morph", "square")
        .link("smile", "morph")
        .link("half", "smile")
        .link("full", "smile")
        .take("Take", 0.0, 1.0)
        .keys("Take base", ["smile", "DeformPercent", "X"], &[(0.0, -50.0), (1.0, 150.0)]);
    let imported = read(file.text());
    assert!(imported.notes.mention("in-between"));
    for scene in [rewritten(&imported.scene), imported.scene] {
        assert_eq!(scene.meshes[0].shapes.iter().map(|shape| &*shape.name).collect::<Vec<_>>(), ["smile_50", "smile"]);
        assert_near(vertices(&scene, "face", None)[0], [0.0, 0.0, 1.0]);
        let path = [(0.0, [0.0, 0.0, -2.0]), (0.5, [0.0, 0.0, 2.0]), (0.625, [2.0, 0.0, 1.0]), (1.0, [8.0, 0.0, -2.0])];
        path.into_iter().for_each(|(time, point)| assert_near(vertices(&scene, "face", Some((0, time)))[0], point));
    }
}

#[test]
fn fbx_6_animates_blend_shapes_through_their_mesh() {
    let text = r#"; FBX 6.1.0 project file
        FBXHeaderExtension: { FBXVersion: 6100 }
        Objects: {
            Model: "Model::face", "Mesh" {
                Properties60: { Property: "smile", "Number", "A+N",0 }
                Vertices: 0,0,0,100,0,0,0,100,0
                PolygonVertexIndex: 0,1,-3
                Shape: "smile" { Indexes: 0 Vertices: 0,0,100 }
            }
        }
        Connections: { Connect: "OO", "Model::face", "Model::Scene" }
        Takes: {
            Take: "Take" {
                LocalTime: 0,46186158000
                Model: "Model::face" {
                    Channel: "smile" { Default: 0 KeyVer: 4005 KeyCount: 2 Key: 0,0,L,46186158000,100,L }
                }
            }
        }"#;
    let imported = read(text);
    assert!(imported.notes.is_empty(), "{:?}", imported.notes);
    assert_near(vertices(&imported.scene, "face", Some((0, 0.5)))[0], [0.0, 0.0, 0.5]);
    assert!(read(text.split("Takes").next().unwrap()).notes.mention("truncated"));
}

fn painted(property: &str) -> String {
    let paths = "FileName: \"C:\\art\\maps\\skin.png\"\nRelativeFilename: \"maps\\skin.png\"\n";
    (Fbx::new().square("square", "").shown("tile", "square", &[]))
        .object(["Material", ""], "paint", &[p("DiffuseColor", "0,0,0")], "ShadingModel: \"phong\"\n")
        .object(["Texture", ""], "skin", &[], paths)
        .link("paint", "tile")
        .link_to("skin", "paint", property)
        .text()
}

fn beside(path: &str) -> Exported {
    Exported { side_files: vec![SideFile { path: path.into(), bytes: [1, 2, 3].into() }], ..Exported::default() }
}

#[test]
fn a_texture_is_sought_by_either_of_its_paths_and_replaces_the_colour() {
    for path in ["maps\\skin.png", "C:\\art\\maps\\skin.png"] {
        let imported = rigline_fbx::read(painted("DiffuseColor").as_bytes(), &beside(path)).unwrap();
        assert!(imported.notes.is_empty());
        for scene in [rewritten(&imported.scene), imported.scene] {
            let material = &scene.materials[0];
            assert_eq!(scene.meshes[0].surfaces[0].materials, FaceMaterials::Uniform(Some(0)));
            assert_eq!(
                scene.images[material.textures[&TextureSlot::BaseColour].image].bytes.as_deref(),
                Some(&[1, 2, 3][..])
            );
            assert_near(material.base_colour.truncate(), [1.0; 3]);
        }
    }
}

#[test]
fn a_missing_texture_is_a_note_and_keeps_its_path() {
    let imported = read(painted("DiffuseColor"));
    assert!(imported.notes.mention("missing"));
    assert_eq!(rewritten(&imported.scene).images[0].path.as_deref(), Some("maps\\skin.png"));
}

#[test]
fn a_bump_map_is_lost_only_to_other_formats() {
    let scene = rigline_fbx::read(painted("Bump").as_bytes(), &beside("maps\\skin.png")).unwrap().scene;
    let again = read(crate::write(&scene, scene.source.space).0);
    assert!(scene.images.is_empty() && again.notes.is_empty());
    assert!(again.scene.source.remainder_losses.mention("bump"));
}
