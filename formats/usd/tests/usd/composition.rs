//! Stages of several layers.

use rigline_scene::Space;
use rigline_usd::Encoding;

use crate::*;

const SLIDE: &str = r#"def Xform "a" {
    double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 24: (1, 0, 0) }
    uniform token[] xformOpOrder = ["xformOp:translate"]
}"#;

fn compose(root: &str, others: &[(&str, &str)]) -> Result<Imported, Error> {
    let files = [("root.usda", root)].into_iter().chain(others.iter().copied());
    try_read(&files.map(|(path, text)| (path, text.as_bytes())).collect::<Vec<_>>())
}

#[test]
fn a_sublayer_is_retimed_by_its_offset_and_its_own_rate() {
    let root = layer("timeCodesPerSecond = 48\nsubLayers = [@./sub.usda@ (offset = 48; scale = 2)]", "");
    let scene = compose(&root, &[("sub.usda", &layer("", SLIDE))]).unwrap().scene;
    assert_eq!((scene.clips[0].start, scene.clips[0].duration), (1.0, 2.0));
    assert_near(world(&scene, "a", Some((0, 0.5))).translation, [0.25, 0.0, 0.0]);
}

#[test]
fn a_stronger_default_hides_weaker_samples() {
    let root = layer("subLayers = [@sub.usda@]", "over \"a\" {\ndouble3 xformOp:translate = (0, 5, 0)\n}");
    let scene = compose(&root, &[("sub.usda", &layer("", SLIDE))]).unwrap().scene;
    assert!(scene.clips.is_empty());
    assert_near(scene.nodes[0].rest.translation, [0.0, 5.0, 0.0]);
}

#[test]
fn paths_count_from_the_layer_that_has_them() {
    let root = layer("", "def \"hero\" (payload = @parts\\rig.usda@) {}");
    let rig = layer("defaultPrim = \"rig\"", "def Xform \"rig\" (references = @../shared/body.usd@</m>) {}");
    let body = layer("", &format!("def Xform \"m\" {{\ndef Mesh \"body\" {{{TRIANGLE}}}\n}}"));
    let scene = compose(&root, &[("parts/rig.usda", &rig), ("shared/body.usd", &body)]).unwrap().scene;
    assert_eq!(scene.nodes[node(&scene, "body")].parent, Some(node(&scene, "hero")));
    assert_eq!(points(&scene, "body", None).len(), 3);
}

#[test]
fn a_reference_need_not_have_every_prim_below_it() {
    let root = layer("", "def \"a\" (references = @set.usda@</x/y>) { def \"b\" (references = @set.usda@</z>) {} }");
    let set = layer("", "def \"x\" (references = </z>) {} def Xform \"z\" { def Xform \"y\" {} }");
    let scene = compose(&root, &[("set.usda", &set)]).unwrap().scene;
    assert_eq!(scene.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>(), ["a", "b", "y"]);
}

#[test]
fn a_reference_may_be_to_an_archive() {
    let archive = rigline_usd::write(&scenes::textured(), Encoding::Usdz, Space::STANDARD, "prop").unwrap();
    let root = layer("", "def \"a\" (references = @lib/prop.usdz@) {}");
    let Imported { scene, notes } =
        try_read(&[("a.usda", root.as_bytes()), ("lib/prop.usdz", &archive.bytes)]).unwrap();
    assert!(notes.is_empty(), "{notes:?}");
    assert!(scene.images.len() == 2 && scene.images.iter().all(|image| image.bytes.is_some()));
}

#[test]
fn instances_are_expanded_and_inactive_prims_left_out() {
    let scene = read(&layer(
        "",
        &format!(
            r#"class Xform "model" {{ def Mesh "m" (prepend apiSchemas = ["MaterialBindingAPI"]) {{{TRIANGLE}
                rel material:binding = </model/paint> }} def Material "paint" {{}} }}
            def Xform "a" (instanceable = true; references = </model>) {{}}
            def Xform "b" (instanceable = true; references = </model>) {{}}
            def Xform "c" (active = false; references = </model>) {{}}
            over "d" {{ def Xform "e" {{}} }}"#
        ),
    ));
    assert_eq!(scene.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>(), ["a", "m", "b", "m"]);
    assert!(scene.meshes.iter().all(|mesh| mesh.surfaces[0].materials.of(0).is_some()));
}

#[test]
fn other_variants_than_the_selected_are_mentioned() {
    let Imported { scene, notes } = read_noted(&layer(
        "",
        r#"def Xform "a" (variants = { string size = "large" }; prepend variantSets = "size") {
            variantSet "size" = { "small" { def Xform "s" {} } "large" { def Xform "l" {} } }
        }"#,
    ));
    assert_eq!(scene.nodes[1].name, "l");
    assert!(notes.mention("selected variant"));
}

#[test]
fn value_clips_are_read() {
    let root = layer(
        "",
        r#"def Xform "a" (clips = { dictionary default = {
            double2[] active = [(0, 0)]
            asset[] assetPaths = [@./take.usda@]
            string primPath = "/a"
            double2[] times = [(0, 0), (24, 24)]
        } }) {
            double3 xformOp:translate
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }"#,
    );
    let scene = compose(&root, &[("take.usda", &layer("", SLIDE))]).unwrap().scene;
    assert_near(world(&scene, "a", Some((0, 0.5))).translation, [0.5, 0.0, 0.0]);
    assert!(compose(&root, &[]).map(drop).unwrap_err().cause.contains("take.usda"));
}

#[test]
fn whatever_is_missing_or_broken_is_an_error_that_names_it() {
    let (empty, broken) = (layer("", ""), layer("", "def def"));
    let cases = [
        (layer("subLayers = [@gone.usda@]", ""), "gone.usda"),
        (layer("", "def \"a\" (references = @gone.usdc@) {}"), "gone.usdc"),
        (layer("", "def \"a\" { def \"b\" (payload = @gone.usdz@) {} }"), "gone.usdz"),
        (layer("", "def \"a\" (references = @empty.usda@</nobody>) {}"), "nobody"),
        (layer("", "def \"a\" (references = </x/nobody>) {} def \"x\" {}"), "nobody"),
        (layer("", "over \"a\" (references = </nobody>) {}"), "nobody"),
        (layer("", "def \"a\" (references = @empty.usda@) {}"), "defaultPrim"),
        (layer("subLayers = [@broken.usda@]", ""), "in `broken.usda`, line 6"),
    ];
    for (root, wanted) in cases {
        let error = compose(&root, &[("empty.usda", &empty), ("broken.usda", &broken)]).map(drop).expect_err(&root);
        assert!(error.cause.contains(wanted), "{error}");
    }
}

#[test]
fn cycles_are_refused() {
    let back = layer("subLayers = [@root.usda@]", "");
    let other = layer("", "def \"b\" (references = @./root.usda@</a>) {}");
    let roots = [
        layer("subLayers = [@back.usda@]", ""),
        layer("", "def \"a\" (references = @other.usda@</b>) {}"),
        layer("", "def \"a\" { def \"b\" (references = </a>) {} }"),
    ];
    for root in roots {
        let error = compose(&root, &[("back.usda", &back), ("other.usda", &other)]).map(drop).unwrap_err();
        assert!(error.cause.contains("cycle"), "{error}");
    }
}
