//! What goes from USD to USD, and is a warning on the way to any other format.

use rigline_scene::*;

use crate::{scenes::*, *};

const SET: &str = r#"
def Xform "Set" (
    doc = "A \"quoted\" set"
    kind = "assembly"
    hidden = true
    assetInfo = {
        string version = "v012"
        asset[] parts = [@a.usd@, @b.usd@]
        dictionary review = { bool passed = true }
    }
    customData = { int shot = 40 }
) {
    custom float userProperties:mass = 2.5
    def Sphere "Ball" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {
        double radius.timeSamples = {0: 1, 24: 3}
        bool physics:kinematicEnabled = true
        rel material:binding = </Set/Looks/Glaze>
    }
    def RectLight "Window" {
        float inputs:width = 2
        float inputs:exposure = 1
        float inputs:intensity.timeSamples = {0: 10, 24: 20}
    }
    def Camera "Shot" {
        float focalLength = 35
        float verticalAperture = 18
        float fStop = 2.8
    }
    def Mesh "Tile" {
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
        point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
        uniform token orientation = "leftHanded"
        int[] creaseIndices = [0, 1]
        float[] primvars:wear = [1, 2, 3] (interpolation = "faceVarying")
        texCoord2f[] primvars:map1 = [(0, 0), (1, 0), (0, 1)] (interpolation = "faceVarying")
        token visibility.timeSamples = {0: "inherited", 12: "invisible"}
        rel material:binding = </Set/Looks/Glaze>
    }
    def Scope "Looks" {
        def Material "Glaze" {
            token outputs:surface.connect = </Set/Looks/Glaze/Coat.outputs:surface>
            def Shader "Coat" {
                uniform token info:id = "UsdPreviewSurface"
                int inputs:useSpecularWorkflow = 1
                color3f inputs:specularColor = (1, 0.5, 0.25)
                token outputs:surface
            }
        }
    }
}"#;

fn set() -> Scene {
    read(&layer("doc = \"Stage notes\"\ncustomLayerData = { double take = 3 }", SET))
}

#[test]
fn all_that_a_stage_says_goes_back_into_usd() {
    let wanted = [
        "Stage notes",
        r#"double "take" = 3"#,
        r#"doc = 'A "quoted" set'"#,
        r#"kind = "assembly""#,
        "hidden = true",
        r#"asset[] "parts" = [@a.usd@, @b.usd@]"#,
        r#"bool "passed" = 1"#,
        r#"int "shot" = 40"#,
        "custom float userProperties:mass = 2.5",
        r#"def Sphere "Ball""#,
        "PhysicsRigidBodyAPI",
        "double radius.timeSamples",
        "bool physics:kinematicEnabled = 1",
        r#"def RectLight "Window""#,
        "24: 20,",
        "float focalLength = 35",
        "float fStop = 2.8",
        "int[] faceVertexIndices = [0, 1, 2]",
        "leftHanded",
        "int[] creaseIndices = [0, 1]",
        "float[] primvars:wear = [1, 2, 3]",
        "primvars:map1",
        r#"12: "invisible""#,
        "color3f inputs:specularColor = (1, 0.5, 0.25)",
        "outputs:surface.connect = </Set/Materials/Glaze/Coat.outputs:surface>",
    ];
    for encoding in ENCODINGS {
        let (back, notes) = round_trip(&set(), encoding, Space::STANDARD);
        let text = as_text(&back);
        let lost: Vec<_> = wanted.iter().filter(|part| !text.contains(*part)).collect();
        assert!(lost.is_empty() && notes.is_empty(), "{encoding:?} lacks {lost:?}: {notes:?}\n{text}");
        assert_eq!(text.matches("rel material:binding = </Set/Materials/Glaze>").count(), 2);
    }
}

#[test]
fn other_formats_are_told_what_they_lose() {
    let scene = set();
    for loss in [
        "assetInfo",
        "Sphere",
        "area lights",
        "depth of field",
        "creases",
        "primvars",
        "useSpecularWorkflow",
        "Ball.radius",
    ] {
        assert!(scene.source.remainder_losses.iter().any(|note| note.to_string().contains(loss)), "{loss}");
    }
}

#[test]
fn copied_lengths_follow_the_unit_and_their_samples_stay_with_their_clip() {
    let mut scene = set();
    scene.set_clip(clip("other", Vec::new())).unwrap();
    let (back, _) = round_trip(&scene, rigline_usd::Encoding::Usdc, Space::y_up(0.01));
    let text = as_text(&back);
    assert!(text.contains("24: 300,") && text.contains("inputs:width = 200"), "{text}");
    assert_eq!(text.matches("radius.timeSamples").count(), 1);
    // 10 nits, doubled by the exposure, on 2 square metres.
    for scene in [&scene, &back] {
        assert!((scene.setting(node(scene, "Window"), Setting::LightIntensity).unwrap() - 40.0).abs() < 1e-3);
    }
}

#[test]
fn a_value_clip_that_loops_by_a_jump_plays_each_cycle() {
    let cycle = layer("", r#"def "Cycle" { double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 8: (4, 0, 0)} }"#);
    let body = r#"def Xform "Cart" (
        clips = { dictionary default = {
            double2[] active = [(0, 0)]
            asset[] assetPaths = [@./cycle.usda@]
            string primPath = "/Cycle"
            double2[] times = [(0, 0), (24, 8), (24, 0), (48, 8)]
        } }
    ) {
        double3 xformOp:translate
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }"#;
    let scene = try_read(&[("root.usda", layer("", body).as_bytes()), ("cycle.usda", cycle.as_bytes())]).unwrap().scene;
    for (time, x) in [(0.5, 2.0), (0.99, 3.96), (1.0, 0.0), (1.75, 3.0)] {
        assert_near(world(&scene, "Cart", Some((0, time))).translation, [x, 0.0, 0.0]);
    }
}

#[test]
fn a_skinned_mesh_is_not_hidden_with_its_skeleton() {
    let mut raw = arm();
    raw.nodes.push(Node { is_hidden: true, ..at("armature", None, [1.0, 0.0, 0.0]) });
    raw.nodes[0].parent = Some(3);
    let text = as_text(&checked(raw));
    assert!(text.contains("invisible") && text.contains(r#"def Mesh "body""#), "{text}");
}

fn forest(metadata: &str) -> Imported {
    let body = format!(
        r#"def PointInstancer "Forest" ({metadata}) {{
            rel prototypes = [</Forest/Kinds/Oak>]
            int[] protoIndices = [0, 0]
            int64[] invisibleIds = [1]
            point3f[] positions.timeSamples = {{0: [(0, 0, 0), (2, 0, 0)], 24: [(0, 0, 0), (3, 0, 0)]}}
            over "Kinds" {{
                def Mesh "Oak" {{
                    {TRIANGLE}
                    double3 xformOp:translate = (0, 4, 0)
                    uniform token[] xformOpOrder = ["xformOp:translate"]
                }}
            }}
        }}"#
    );
    read_noted(&layer("", &body))
}

#[test]
fn a_point_instancer_goes_back_into_usd_with_its_prototypes() {
    let Imported { scene, notes } = forest("");
    assert!(notes.is_empty() && scene.meshes.is_empty() && scene.source.remainder_losses.mention("point instancers"));
    let wanted = [
        r#"def PointInstancer "Forest""#,
        "rel prototypes = </Forest/Kinds/Oak>",
        "int64[] invisibleIds = [1]",
        "24: [(0, 0, 0), (300, 0, 0)]",
        "points = [(0, 0, 0), (100, 0, 0), (0, 100, 0)]",
        "xformOp:translate = (0, 400, 0)",
    ];
    for encoding in ENCODINGS {
        let text = as_text(&round_trip(&scene, encoding, Space::y_up(0.01)).0);
        assert!(wanted.iter().all(|part| text.contains(part)), "{encoding:?}\n{text}");
    }
}

#[test]
fn a_point_instancer_is_not_written_with_instances_that_were_switched_off() {
    let Imported { scene, notes } = forest("inactiveIds = [0]");
    assert!(notes.mention("point instancers") && !as_text(&scene).contains("PointInstancer"));
}
