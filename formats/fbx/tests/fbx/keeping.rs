//! What goes from FBX to FBX beyond the rig and its motion, as ufbx finds it there.

use rigline_scene::{Exported, Levels, Scene, Setting, SideFile, Space, TextureSlot};

use crate::{text::*, write};

fn written(scene: &Scene, space: Space) -> ufbx::SceneRoot {
    ufbx::load_memory(&write(scene, space).0, ufbx::LoadOpts::default()).expect("the export is valid")
}

fn panel(layers: &str, material: &[String]) -> Fbx {
    let file = Fbx::new().square("square", layers).shown("panel", "square", &[]);
    file.object(["Material", ""], "paint", material, "ShadingModel: \"phong\"\n").link("paint", "panel")
}

fn with_texture(file: Fbx, path: &str, property: &str) -> Fbx {
    file.object(["Texture", ""], path, &[], &format!("RelativeFilename: \"{path}\"\n")).link_to(path, "paint", property)
}

#[test]
fn a_level_of_detail_group_keeps_its_order_and_distances() {
    let file = Fbx::new().group("lods", "", &[]).attribute("lods", "LodGroup", &[p("Thresholds|Level0", 5)]);
    let file = file.object(["Model", "Null"], "far", &[], "").group("near", "lods", &[]).link("far", "lods");
    let scene = file.scene();
    assert!(scene.source.remainder_losses.mention("level-of-detail"));
    let file = written(&scene, Space::y_up(0.01));
    let group = &file.lod_groups[0];
    assert_eq!(group.lod_levels.iter().map(|level| level.distance).collect::<Vec<_>>(), [0.0, 500.0]);
    let children = group.element.instances[0].element.connections_dst.iter().map(|link| &*link.src.name);
    assert_eq!(children.filter(|name| !name.starts_with("lods")).collect::<Vec<_>>(), ["near", "far"]);
}

#[test]
fn a_light_keeps_what_only_fbx_can_say() {
    let area = [p("LightType", 3), p("Intensity", 250), p("CastShadows", 1), p("DecayType", 1)];
    let file = Fbx::new().group("lamp", "", &[]).attribute("lamp", "Light", &area).take("dim", 0.0, 1.0);
    let scene = file.keys("dim base", ["lamp attribute", "Intensity", "X"], &[(0.0, 250.0), (1.0, 50.0)]).scene();
    assert!(scene.source.remainder_losses.mention("area and volume lights"));
    let file = written(&scene, scene.source.space);
    let light = &file.lights[0];
    assert_eq!((light.type_, light.decay, light.cast_shadows), (ufbx::LightType::Area, ufbx::LightDecay::Linear, true));
    assert_eq!(ufbx::evaluate_prop(&file.anim, &light.element, "Intensity", 0.5).value_vec4.x, 150.0);
}

#[test]
fn a_zoom_is_read_from_the_property_that_counts_and_keeps_its_film() {
    let lens = [p("ApertureMode", 3), p("FocalLength", 25.4), p("FilmWidth", 2), p("FilmHeight", 1)];
    let file = Fbx::new().group("shot", "", &[]).attribute("shot", "Camera", &lens).take("zoom", 0.0, 1.0);
    let scene = file.keys("zoom base", ["shot attribute", "FocalLength", "X"], &[(0.0, 25.4), (1.0, 76.2)]).scene();
    let (_, setting, curve) = scene.clips[0].settings().next().expect("the lens is keyed");
    assert!(setting == Setting::FieldOfView && (curve.sample(0.5) - 2.0 * 0.25_f64.atan()).abs() < 1e-6);
    let file = written(&scene, scene.source.space);
    let camera = &file.cameras[0];
    assert!((ufbx::evaluate_prop(&file.anim, &camera.element, "FocalLength", 0.5).value_vec4.x - 50.8).abs() < 1e-4);
    assert_eq!(camera.film_size_inch.x, 2.0);
}

#[test]
fn a_material_keeps_its_specular_colour_and_its_reflection_is_no_metal() {
    let scene = panel("", &[p("SpecularColor", "1,0.5,0"), p("ReflectionFactor", 0.5)]).scene();
    assert!(scene.source.remainder_losses.mention("specular and ambient"));
    let file = written(&scene, scene.source.space);
    let fbx = &file.materials[0].fbx;
    assert_eq!([fbx.specular_color.value_vec4.y, fbx.reflection_factor.value_vec4.x], [0.5; 2]);
    assert_eq!(crate::rewritten(&scene).materials[0].metallic, 0.0);
}

#[test]
fn a_shininess_map_is_gloss_unless_its_name_says_otherwise() {
    for (path, levels) in [("skin_shine.png", Levels::INVERTED), ("skin_Roughness.png", Levels::PLAIN)] {
        let scene = with_texture(panel("", &[]), path, "ShininessExponent").scene();
        for scene in [&scene, &crate::rewritten(&scene)] {
            assert_eq!(scene.materials[0].textures[&TextureSlot::Roughness].levels, levels, "{path}");
        }
    }
}

#[test]
fn vertex_colours_tint_only_a_plain_material_and_never_to_black() {
    let painted = |colour: [f32; 4], diffuse: &str| {
        let head =
            "LayerElementColor: 0 {\nMappingInformationType: \"AllSame\"\nReferenceInformationType: \"Direct\"\n";
        panel(&format!("{head}{}}}\n", array("Colors", colour)), &[p("DiffuseColor", diffuse)])
    };
    let (red, black) = ([1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0]);
    let files = [
        painted(red, "0.5,0.5,0.5"),
        painted(black, "0.5,0.5,0.5"),
        painted(red, "0,1,0"),
        with_texture(painted(red, "1,1,1"), "skin.png", "DiffuseColor"),
    ];
    assert_eq!(files.map(|file| file.scene().materials[0].tint), [Some(0), None, None, None]);
}

#[test]
fn a_geometry_cache_goes_with_its_file() {
    let file = Fbx::new().square("square", "").shown("flag", "square", &[]);
    let file = file
        .object(["Deformer", "VertexCacheDeformer"], "wind", &[p("ChannelName", "\"flag\"")], "")
        .link("wind", "square");
    let file = file
        .object(["Cache", ""], "file", &[p("CacheFileName", "\"sim/wind.pc2\""), p("CacheFileType", 1)], "")
        .link("file", "wind");
    let beside = vec![SideFile { path: "sim/wind.pc2".into(), bytes: b"POINTCACHE2".as_slice().into() }];
    let read = rigline_fbx::read(file.text().as_bytes(), &Exported { side_files: beside, ..Exported::default() });
    let scene = read.expect("the file is valid").scene;
    let exported = rigline_fbx::write(&scene, scene.source.space).expect("the scene can be written");
    let file = written(&scene, scene.source.space);
    let deformer = &file.meshes[0].cache_deformers[0];
    let path = deformer.file.as_ref().map(|file| file.relative_filename.to_string());
    assert_eq!((&*deformer.channel, path.as_ref()), ("flag", Some(&exported.side_files[0].path)));
    assert_eq!(&*exported.side_files[0].bytes, b"POINTCACHE2");
}

#[test]
fn a_layer_that_fades_in_hides_nothing() {
    let file = Fbx::new().square("square", "").shown("panel", "square", &[p("Visibility", 1)]);
    let file = file.take("act", 0.0, 1.0).layer("act", "over", &[p("BlendMode", 1), p("Weight", 0)]);
    let file = file.keys("act base", ["panel", "Visibility", "X"], &[(0.0, 1.0)]);
    let file = file.keys("over", ["panel", "Visibility", "X"], &[(0.5, 1.0)]);
    let scene = file.keys("over", ["over", "Weight", "X"], &[(0.0, 0.0), (1.0, 100.0)]).scene();
    assert_eq!(scene.clips[0].settings().count(), 0);
}

fn element(kind: &str, mapping: &str, values: String) -> String {
    let how = format!("MappingInformationType: \"{mapping}\"\nReferenceInformationType: \"Direct\"");
    format!("LayerElement{kind}: 0 {{\n{how}\n{values}}}\n")
}

#[test]
fn hard_edges_creases_and_subdivision_stay_on_their_edges() {
    let layers = [
        "Smoothness: 3\nPreviewDivisionLevels: 2\nRenderDivisionLevels: 4\n".to_owned(),
        array("Edges", [2, 0, 1, 3]),
        element("Smoothing", "ByEdge", array("Smoothing", [0, 1, 1, 1])),
        element("EdgeCrease", "ByEdge", array("EdgeCrease", [0.0, 0.5, 0.0, 0.0])),
        element("VertexCrease", "ByVertice", array("VertexCrease", [0.0, 0.0, 0.0, 0.25])),
    ];
    let read = crate::read(panel(&layers.concat(), &[]).text());
    assert!(read.notes.is_empty(), "{:?}", read.notes);
    for loss in ["smoothing groups", "creases", "control meshes"] {
        assert!(read.scene.source.remainder_losses.mention(loss), "{loss}");
    }
    let left_handed = Space { front: rigline_scene::Axis::NegativeZ, ..Space::STANDARD };
    for space in [Space::STANDARD, left_handed] {
        let file = written(&read.scene, space);
        let mesh = &file.meshes[0];
        let ends = |edge: &ufbx::Edge| {
            let [a, b] = [edge.a, edge.b].map(|corner| mesh.vertex_indices[corner as usize]);
            [a.min(b), a.max(b)]
        };
        assert_eq!(mesh.edges.iter().map(ends).collect::<Vec<_>>(), [[2, 3], [0, 1], [1, 2], [0, 3]]);
        assert_eq!(*mesh.edge_smoothing, [false, true, true, true]);
        assert_eq!(*mesh.edge_crease, [0.0, 0.5, 0.0, 0.0]);
        assert_eq!(*mesh.vertex_crease.values, [0.0, 0.0, 0.0, 0.25]);
        assert_eq!((mesh.subdivision_preview_levels, mesh.subdivision_render_levels), (2, 4));
    }
}

#[test]
fn smoothing_groups_keep_their_numbers() {
    let groups = |bits: i32| element("Smoothing", "ByPolygon", array("Smoothing", [bits]));
    let file = Fbx::new().square("a", &groups(6)).shown("first", "a", &[]);
    let scene = file.square("b", &groups(1 << 20)).shown("second", "b", &[]).scene();
    let bytes = write(&crate::rewritten(&scene), Space::STANDARD).0;
    // After the name come the array's type, length, encoding and size.
    let lists = bytes.windows(27).filter(|record| record.starts_with(b"\x09Smoothingi"));
    let bits: Vec<i32> =
        lists.map(|record| i32::from_le_bytes(*record.last_chunk().expect("it is long enough"))).collect();
    assert_eq!(bits, [6, 1 << 20]);
}

#[test]
fn a_muted_layer_does_not_play() {
    let file = arm(Fbx::new()).take("slide", 0.0, 1.0).keys("slide base", SLIDE, &[(0.0, 0.0), (1.0, 1.0)]);
    let x_with = |mute: u8| {
        let file = file.clone().layer("slide", "trial", &[p("Mute", mute)]);
        let scene = file.keys("trial", SLIDE, &[(0.0, 0.0), (1.0, 5.0)]).scene();
        crate::world(&scene, "shoulder", Some((0, 1.0))).translation.x
    };
    assert_eq!([x_with(0), x_with(1)], [6.0, 1.0]);
}
