//! Text as people and programs save it, and transforms.

use glam::DVec3;
use serde_json::json;

use crate::*;

const MOVED: &str = "def Xform \"a\" {\ndouble3 xformOp:translate = (.5, 2., -.25e1) // a comment\n\
    uniform token[] xformOpOrder = [\"xformOp:translate\"]\n}";

#[test]
fn every_way_to_save_text_reads_the_same() {
    let text = layer("", MOVED);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let forms = [
        text.clone().into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        utf16(&format!("\u{feff}{text}")),
        format!("{text}\n\n").into_bytes(),
    ];
    for (bytes, name) in forms.iter().zip(["a.usda", "a.usd", "A.USDC", "a.usdz", "キャラ 1.usda", "a[1]"]) {
        let scene = try_read(&[(name, bytes)]).unwrap().scene;
        assert_near(scene.nodes[0].rest.translation, [0.5, 2.0, -2.5]);
    }
}

#[test]
fn custom_attributes_are_properties() {
    let scene = read(&layer(
        "customLayerData = {\nstring author = \"me\"\n}",
        r#"def Xform "a" (customData = { int lod = 2 }) {
            custom string note = "say \"5.\" \\ \x41\n// #"
            custom bool userProperties:flag = 1
            custom uint[] ids = [1, 2]
            custom color3f tint = (0.1, 0.2, 0.3)
        }"#,
    ));
    let wanted =
        json!({"note": "say \"5.\" \\ A\n// #", "flag": true, "lod": 2, "ids": [1, 2], "tint": [0.1, 0.2, 0.3]});
    assert_eq!(json!(scene.nodes[0].properties), wanted);
    assert_eq!(scene.properties["author"], "me");
}

#[test]
fn faults_are_named_with_their_line() {
    let refused = |body: &str| refusal(&[("a.usda", layer("", body).as_bytes())]);
    assert!(refused("def Xform \"a\" {\nfloat3 x = (1, 2)\n}").contains("line 7 has a tuple with too few"));
    assert!(refused("def Xform \"a\" {\n\nfloat x = = 1\n}").contains("line 8"));
    assert!(refused("def Xform \"a\" {").contains("truncated"));
    assert!(refused(&"def \"a\" {".repeat(5000)).contains("2500 levels"));
    assert!(refused("def Xform \"a\" {\n\0\n}").contains("a character is out of place"));
    assert!(refusal(&[("a.usda", b"#usda 1.0\n(metersPerUnit = 1e-40)")]).contains("`metersPerUnit` is 1e-40"));
    assert!(refusal(&[("a.usda", b"<html>")]).contains("not USD"));
}

fn with_ops(attributes: &str, order: &str) -> String {
    let inner = format!("def Xform \"a\" {{\n{attributes}\nuniform token[] xformOpOrder = [{order}]\n}}");
    layer(
        "",
        &format!(
            "def Xform \"top\" {{\ndouble3 xformOp:translate = (0, 0, 10)\n\
        uniform token[] xformOpOrder = [\"xformOp:translate\"]\n{inner}\n}}"
        ),
    )
}

#[test]
fn operations_apply_from_the_last_to_the_first() {
    let scene = read(&with_ops(
        "float3 xformOp:translate:pivot = (1, 0, 0)\nfloat3 xformOp:rotateZXY = (90, 0, 90)\nfloat xformOp:scaleX = 2",
        r#""xformOp:translate:pivot", "xformOp:rotateZXY", "xformOp:scaleX", "!invert!xformOp:translate:pivot""#,
    ));
    // One unit from the pivot along X is doubled, turned to Y about Z, and turned to Z about X.
    assert_near(world(&scene, "a", None).transform_point3(DVec3::new(2.0, 0.0, 0.0)), [1.0, 0.0, 12.0]);
}

#[test]
fn a_reset_ignores_the_transforms_above() {
    let scene = read(&with_ops("double3 xformOp:translate = (1, 0, 0)", r#""!resetXformStack!", "xformOp:translate""#));
    assert_near(world(&scene, "a", None).translation, [1.0, 0.0, 0.0]);
}

#[test]
fn shear_is_kept_by_a_second_node() {
    let matrix = "matrix4d xformOp:transform = ((1, 0.2, 0, 0), (0.5, 1, 0, 0), (0.3, 0, -2, 0), (1, 2, 3, 1))";
    let Imported { scene, notes } = read_noted(&with_ops(matrix, "\"xformOp:transform\""));
    assert_near(world(&scene, "a", None).transform_point3(DVec3::new(1.0, 2.0, 3.0)), [3.9, 4.2, 7.0]);
    assert!(notes.mention("sheared"));
}

#[test]
fn a_stage_with_no_unit_is_in_centimetres_and_says_so() {
    let Imported { scene, notes } = read_noted(&format!("#usda 1.0\n{MOVED}"));
    assert_near(scene.nodes[0].rest.translation, [0.005, 0.02, -0.025]);
    assert!(notes.mention("metersPerUnit"));
}

#[test]
fn what_pixars_parser_takes_and_a_scene_does_not_need_is_passed_over() {
    let body = r#"def Xform "a" (
        prepend inactiveIds = [1,
            2]
        symmetryArguments = {int axis = 1}
        prefixSubstitutions = {"l_": "r_"}
        kind = "group"
        references = @b.usda:SDF_FORMAT_ARGS:format=usda@</b>
        symmetryFunction = mirror) {
        uniform pathExpression collection:lit:membershipExpression = "/a//"
        varying rel friend
        custom int config = 1
        custom int inactiveIds = 2
    }"#;
    let root = layer("colorConfiguration = @studio.ocio@\nsubLayers = [@@]", body);
    let other = layer("", "def \"b\" { def Xform \"c\" {} }");
    let scene = try_read(&[("root.usda", root.as_bytes()), ("b.usda", other.as_bytes())]).unwrap().scene;
    let properties = &scene.nodes[0].properties;
    assert!(scene.nodes.len() == 2 && properties["config"] == 1 && properties["inactiveIds"] == 2);
}
