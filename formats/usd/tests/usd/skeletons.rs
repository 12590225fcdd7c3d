//! UsdSkel.

use rigline_scene::{Axis, Skinning};

use crate::*;

/// A joint at the origin, and one that rests 2 above it but was bound 1 above it, which moves a triangle.
pub fn character(in_skeleton: &str, in_mesh: &str) -> String {
    let place = |y| format!("((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, {y}, 0, 1))");
    let [origin, bound, resting] = [0, 1, 2].map(place);
    format!(
        r#"def SkelRoot "hero" {{
            rel skel:skeleton = </hero/rig>
            def Skeleton "rig" {{
                uniform token[] joints = ["hips", "hips/head"]
                uniform matrix4d[] bindTransforms = [{origin}, {bound}]
                uniform matrix4d[] restTransforms = [{origin}, {resting}]
                {in_skeleton}
            }}
            def Mesh "body" {{{TRIANGLE}
                uniform token[] skel:joints = ["hips/head", "hips"]
                int[] primvars:skel:jointIndices = [0, 0, 1] (interpolation = "vertex")
                float[] primvars:skel:jointWeights = [1, 1, 1] (interpolation = "vertex")
                {in_mesh}
            }}
        }}"#
    )
}

/// Moves the hips along X between two time codes.
pub fn slide(name: &str, [first, last]: [u32; 2], distance: f64) -> String {
    format!(
        r#"def SkelAnimation "{name}" {{
            uniform token[] joints = ["hips"]
            float3[] translations.timeSamples = {{ {first}: [(0, 0, 0)], {last}: [({distance}, 0, 0)] }}
            quatf[] rotations = [(1, 0, 0, 0)]
            half3[] scales = [(1, 1, 1)]
        }}
        "#
    )
}

pub fn late_z_up_centimetres() -> Scene {
    let header = "#usda 1.0\n(\ndefaultPrim = \"hero\"\nmetersPerUnit = 0.01\nupAxis = \"Z\"\n\
        timeCodesPerSecond = 25\nstartTimeCode = 1001\nendTimeCode = 1021\n)\n";
    let animation = format!("rel skel:animationSource = <Sway>\n{}", slide("Sway", [1001, 1021], 50.0));
    read(&(header.to_owned() + &character(&animation, "")))
}

#[test]
fn unit_axis_and_late_time_codes_are_converted() {
    let scene = late_z_up_centimetres();
    assert_eq!((scene.source.space.unit_metres, scene.source.space.up), (0.01, Axis::Z));
    let clip = &scene.clips[0];
    assert_eq!((&*clip.name, clip.start, clip.duration, clip.frame_rate), ("Sway", 40.04, 0.8, Some(25.0)));
    assert_near(world(&scene, "head", Some((0, 0.4))).translation, [0.25, 0.0, -0.02]);
    assert_near(points(&scene, "body", Some((0, 0.8)))[1], [0.51, 0.0, -0.01]);
}

#[test]
fn rest_and_bind_are_kept_apart() {
    let scene = read(&layer("", &character("", "")));
    let head = &scene.skeletons()[0].joints[1];
    assert_eq!((head.rest.translation.y, head.bind.unwrap().translation.y), (2.0, 1.0));
    assert_eq!(points(&scene, "body", None), [[0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]].map(DVec3::from));
    assert!(scene.clips.is_empty());
}

#[test]
fn a_skeleton_with_no_mesh_keeps_its_bind_pose() {
    let scene = read(&layer("", &character("", "").replace("def Mesh", "over")));
    assert_eq!(scene.skeletons()[0].joints[1].bind.unwrap().translation.y, 1.0);
}

#[test]
fn a_mesh_may_be_rigid_and_its_skin_dual_quaternion() {
    let extra = "uniform token primvars:skel:skinningMethod = \"dualQuaternion\"
        matrix4d primvars:skel:geomBindTransform = ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 7, 1))";
    let text = character("", extra).replace("[0, 0, 1] (interpolation = \"vertex\")", "[0]");
    let scene = read(&layer("", &text.replace("[1, 1, 1] (interpolation = \"vertex\")", "[1]")));
    assert_eq!(scene.skins[0].skinning, Skinning::DualQuaternion);
    assert_near(points(&scene, "body", None)[2], [0.0, 2.0, 7.0]);
}

#[test]
fn in_betweens_are_passed_through_on_the_way() {
    let animation = r#"rel skel:animationSource = <face>
        def SkelAnimation "face" {
            uniform token[] blendShapes = ["other", "blink"]
            float[] blendShapeWeights.timeSamples = { 0: [1, 0], 48: [1, 2] }
        }"#;
    let shape = r#"uniform token[] skel:blendShapes = ["blink"]
        rel skel:blendShapeTargets = <shape>
        def BlendShape "shape" {
            uniform int[] pointIndices = [2]
            uniform vector3f[] offsets = [(4, 0, 0)]
            uniform point3f[] inbetweens:half = [(2, 0, 1)] (weight = 0.5)
        }"#;
    let Imported { scene, notes } = read_noted(&layer("", &character(animation, shape)));
    assert!(notes.mention("in-between"));
    for (weight, [x, z]) in [(0.25, [1.0, 0.5]), (0.5, [2.0, 1.0]), (1.0, [4.0, 0.0]), (1.5, [6.0, -1.0])] {
        assert_near(points(&scene, "body", Some((0, weight)))[2], [x, 1.0, z]);
    }
}

#[test]
fn weights_that_do_not_fit_are_refused() {
    for (from, to) in [("[0, 0, 1] (", "[0, 0, 2] ("), ("[1, 1, 1] (", "[1, 1] (")] {
        let text = layer("", &character("", "").replace(from, to));
        assert!(refusal(&[("a.usda", text.as_bytes())]).contains("`/hero/body`"));
    }
}
