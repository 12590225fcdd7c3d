//! Meshes, materials and cameras.

use glam::{DVec2, Vec2, Vec4};
use rigline_scene::{AlphaMode, FaceMaterials, Projection, TextureSlot, Topology, Wrap};

use crate::*;

#[test]
fn a_left_handed_mesh_is_rewound_with_its_primvars() {
    let scene = read(&layer(
        "",
        r#"def Mesh "m" {
            uniform token orientation = "leftHanded"
            int[] faceVertexCounts = [4, 3]
            int[] faceVertexIndices = [0, 1, 2, 3, 0, 3, 4]
            point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (-1, 0, 0)]
            texCoord2f[] primvars:aux = [(0, 0)]
            texCoord2f[] primvars:st = [(0, 0), (0.5, 0.25)] (interpolation = "faceVarying")
            int[] primvars:st:indices = [0, 1, 0, 0, 0, 0, 0]
            color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (interpolation = "uniform")
            float[] primvars:displayOpacity = [0.5]
            def GeomSubset "part" {
                int[] indices = [1]
                rel material:binding = </paint>
            }
        }
        def Material "paint" {}"#,
    ));
    let surface = &scene.meshes[0].surfaces[0];
    assert_eq!(
        (&surface.topology, &surface.corners[..]),
        (&Topology::Polygons(vec![4, 3]), &[0, 3, 2, 1, 0, 4, 3][..])
    );
    let (uvs, colours) = (&surface.uv_sets[0], &surface.colour_sets[0]);
    assert_eq!(uvs.values[uvs.index(surface, 3)], Vec2::new(0.5, 0.75));
    assert_eq!(colours.values[colours.index(surface, 5)], Vec4::new(0.0, 1.0, 0.0, 0.5));
    assert_eq!(surface.materials, FaceMaterials::PerFace(vec![None, Some(0)]));
}

fn textured() -> String {
    let body = format!(
        r#"def Xform "top" {{
            rel material:binding = </paint>
            def Mesh "m" {{{TRIANGLE}
                texCoord2f[] primvars:st = [(0, 0)]
                texCoord2f[] primvars:second = [(0, 0)]
            }}
        }}
        def Material "paint" {{
            string inputs:set = "second"
            token outputs:surface.connect = </paint/surface.outputs:surface>
            def Shader "surface" {{
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor.connect = </paint/image.outputs:rgb>
                float inputs:opacity.connect = </paint/image.outputs:a>
                float inputs:opacityThreshold = 0.25
                float inputs:roughness.connect = </paint/image.outputs:g>
            }}
            def Shader "image" {{
                uniform token info:id = "UsdUVTexture"
                asset inputs:file = @.\maps\skin.png@
                float4 inputs:scale = (1, 0.5, 1, 1)
                token inputs:wrapS = "mirror"
                float2 inputs:st.connect = </paint/move.outputs:result>
            }}
            def Shader "move" {{
                uniform token info:id = "UsdTransform2d"
                float2 inputs:scale = (2, 3)
                float2 inputs:in.connect = </paint/uv.outputs:result>
            }}
            def Shader "uv" {{
                uniform token info:id = "UsdPrimvarReader_float2"
                string inputs:varname.connect = </paint.inputs:set>
            }}
        }}"#
    );
    layer("", &body)
}

#[test]
fn a_preview_surface_is_followed_to_its_texture() {
    let Imported { scene, notes } = try_read(&[("a.usda", textured().as_bytes()), ("maps/skin.png", b"dots")]).unwrap();
    assert!(notes.is_empty(), "{notes:?}");
    assert_eq!(scene.images[0].bytes.as_deref(), Some(&b"dots"[..]));
    assert_eq!(scene.meshes[0].surfaces[0].materials, FaceMaterials::Uniform(Some(0)));
    let material = &scene.materials[0];
    assert_eq!((material.alpha, material.roughness), (AlphaMode::Mask { cutoff: 0.25 }, 0.5));
    assert_eq!(material.textures.keys().collect::<Vec<_>>(), [&TextureSlot::BaseColour, &TextureSlot::Roughness]);
    let texture = &material.textures[&TextureSlot::Roughness];
    assert_eq!((texture.uv_set, texture.channel, texture.wrap), (1, Some(1), [Wrap::Mirror, Wrap::Repeat]));
    // The bottom edge, at V = 1, stays where it is.
    assert_eq!(texture.transform.unwrap().offset, DVec2::new(0.0, -2.0));
}

#[test]
fn a_missing_texture_is_a_note() {
    let Imported { scene, notes } = read_noted(&textured());
    assert!(scene.images[0].bytes.is_none() && notes.mention("missing"));
}

#[test]
fn a_camera_keeps_its_view() {
    let scene = read(&layer(
        "",
        "def Camera \"c\" {\nfloat focalLength = 10\nfloat verticalAperture = 20\nfloat horizontalAperture = 30\n}",
    ));
    let wanted = Projection::Perspective { vertical_fov: std::f64::consts::FRAC_PI_2, aspect: Some(1.5) };
    assert_eq!(scene.cameras[0].projection, wanted);
}

#[test]
fn what_is_not_read_is_said() {
    let cases = [
        ("def Xform \"a\" { float physics:mass = 2 }".to_owned(), "API schemas"),
        ("def Sphere \"s\" {}".to_owned(), "Sphere"),
        ("def Xform \"a\" { custom double x.spline = { 0: 1; post linear, 5: 2 } }".to_owned(), "spline"),
        (format!("def Mesh \"m\" {{{TRIANGLE}float[] primvars:heat = [1]\n}}"), "primvars"),
        (format!("def Mesh \"m\" {{{TRIANGLE}normal3f[] normals = [(0, 0, 1)]\n}}"), "does not fit"),
        (
            "def Points \"p\" { point3f[] points.timeSamples = { 0: [(0, 0, 0)], 1: [(1, 0, 0)] } }".to_owned(),
            "point cache",
        ),
    ];
    for (body, wanted) in cases {
        let read = read_noted(&layer("", &body));
        assert!(read.notes.mention(wanted) || read.scene.source.remainder_losses.mention(wanted), "{wanted}");
    }
}

#[test]
fn faces_that_do_not_fit_their_points_are_refused() {
    for (from, to) in [("[0, 1, 2]", "[0, 1, 3]"), ("[0, 1, 2]", "[0, 1, -1]"), ("[3]", "[2000000000]")] {
        let text = layer("", &format!("def Mesh \"m\" {{{}}}", TRIANGLE.replace(from, to)));
        assert!(refusal(&[("a.usda", text.as_bytes())]).contains("`/m`"));
    }
}
