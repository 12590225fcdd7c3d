//! The ways in which a stage holds clips.

use rigline_scene::Channel;

use crate::{
    skeletons::{character, slide},
    *,
};

#[track_caller]
fn assert_walk_and_run(scene: &Scene) {
    let clips: Vec<_> = scene.clips.iter().map(|clip| (&*clip.name, clip.duration)).collect();
    assert_eq!(clips, [("Walk", 1.0), ("Run", 0.5)]);
    assert_near(world(scene, "head", Some((0, 0.5))).translation, [0.5, 2.0, 0.0]);
    assert_near(world(scene, "head", Some((1, 0.5))).translation, [3.0, 2.0, 0.0]);
}

#[test]
fn animations_that_nothing_binds_are_clips() {
    let both =
        format!("rel skel:animationSource = <Run>\n{}{}", slide("Walk", [0, 24], 1.0), slide("Run", [0, 12], 3.0));
    assert_walk_and_run(&read(&layer("", &character(&both, ""))));
    let (walk, run) = (slide("anim", [0, 24], 1.0), slide("anim", [0, 12], 3.0));
    assert_walk_and_run(&read(&layer("", &character(&format!("def \"Walk\" {{{walk}}} def \"Run\" {{{run}}}"), ""))));
}

#[test]
fn variants_are_clips_whether_or_not_one_is_selected() {
    let variant = |name, last, distance| {
        format!("\"{name}\" {{ rel skel:animationSource = <anim>\n{} }}\n", slide("anim", [0, last], distance))
    };
    let set = format!("variantSet \"clip\" = {{ {} {} }}", variant("Walk", 24, 1.0), variant("Run", 12, 3.0));
    for selection in ["", "variants = { string clip = \"Run\" }"] {
        let head = format!("\"hero\" (prepend variantSets = \"clip\"\n{selection}) {{\n{set}\n");
        assert_walk_and_run(&read(&layer("defaultPrim = \"hero\"", &character("", "").replace("\"hero\" {", &head))));
    }
}

#[test]
fn the_stage_range_crops_a_clip_and_says_so() {
    let animation = format!("rel skel:animationSource = <a>\n{}", slide("a", [0, 48], 4.0));
    let Imported { scene, notes } =
        read_noted(&layer("startTimeCode = 12\nendTimeCode = 24", &character(&animation, "")));
    assert_eq!((scene.clips[0].start, scene.clips[0].duration), (0.5, 0.5));
    assert_near(world(&scene, "hips", Some((0, 0.0))).translation, [1.0, 0.0, 0.0]);
    assert!(notes.mention("keys outside"));
}

#[test]
fn euler_keys_may_make_a_whole_turn() {
    let scene = read(&layer(
        "",
        r#"def Xform "wheel" {
            float xformOp:rotateZ.timeSamples = { 24: 360, 0: 0 }
            uniform token[] xformOpOrder = ["xformOp:rotateZ"]
            custom float2 aim.timeSamples = { 0: (0, 1), 24: (0, 3) }
        }"#,
    ));
    assert_near(world(&scene, "wheel", Some((0, 0.25))).transform_vector3(DVec3::X), [0.0, 1.0, 0.0]);
    let aim = scene.clips[0].tracks.iter().find_map(|track| match &track.channel {
        Channel::Property { name, component: Some(1), curve } if name == "aim" => Some(curve.sample(0.5)),
        _ => None,
    });
    assert_eq!(aim, Some(2.0));
}

#[test]
fn an_endless_range_is_refused() {
    let animation = format!("rel skel:animationSource = <a>\n{}", slide("a", [0, 1], 1.0));
    let text = layer("startTimeCode = 0\nendTimeCode = 1e15", &character(&animation, ""));
    assert!(refusal(&[("a.usda", text.as_bytes())]).contains("frames"));
}
