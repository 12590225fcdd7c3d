//! Layers in the formats that Pixar's library reads through plug-ins.

use rigline_scene::TextureSlot;

use crate::*;

const LOOK: &str = r#"<?xml version="1.0"?>
<materialx version="1.38" fileprefix="tex/">
  <nodegraph name="Maps">
    <input name="packed" type="filename" value="packed.png"/>
    <tiledimage name="colour" type="color3">
      <input name="file" type="filename" value="wood.png"/>
      <input name="uvtiling" type="vector2" value="2, 3"/>
    </tiledimage>
    <image name="both" type="vector3"><input name="file" type="filename" interfacename="packed"/></image>
    <extract name="green" type="float"><input name="in" nodename="both"/><input name="index" value="1"/></extract>
    <output name="albedo" type="color3" nodename="colour"/>
    <output name="rough" type="float" nodename="green"/>
  </nodegraph>
  <standard_surface name="WoodShader" type="surfaceshader">
    <input name="base_color" type="color3" nodegraph="Maps" output="albedo"/>
    <input name="specular_roughness" type="float" nodegraph="Maps" output="rough"/>
  </standard_surface>
  <open_pbr_surface name="PaintShader" type="surfaceshader">
    <input name="base_weight" type="float" value="0.5"/>
    <input name="base_color" type="color3" value="1, 0.5, 0"/>
  </open_pbr_surface>
  <surfacematerial name="Wood" type="material"><input name="surfaceshader" nodename="WoodShader"/></surfacematerial>
  <surfacematerial name="Paint" type="material"><input name="surfaceshader" nodename="PaintShader"/></surfacematerial>
</materialx>"#;

/// A triangle with the material `name` of the file `look/look.mtlx`.
fn panel(name: &str, look: Option<&str>) -> Imported {
    let root = layer(
        "",
        &format!(
            r#"def Scope "Looks" (references = @look/look.mtlx@</MaterialX/Materials>) {{
                over "Paint" {{ float inputs:base_metalness = 0.25 }} }}
            def Mesh "panel" {{{TRIANGLE} rel material:binding = </Looks/{name}> }}"#
        ),
    );
    let mut files =
        vec![("root.usda", root.as_bytes()), ("look/tex/wood.png", b"wood"), ("look/tex/packed.png", b"orm")];
    files.extend(look.map(|look| ("look/look.mtlx", look.as_bytes())));
    let imported = try_read(&files).unwrap();
    assert_eq!(points(&imported.scene, "panel", None).len(), 3);
    imported
}

#[test]
fn a_materialx_material_keeps_its_values_and_the_stages_overrides() {
    let Imported { scene, notes } = panel("Paint", Some(&format!("\u{feff}{}", LOOK.replace('\n', "\r\n"))));
    let paint = scene.materials.iter().find(|material| material.name == "Paint").unwrap();
    assert_near(paint.base_colour.truncate(), [0.5, 0.25, 0.0]);
    assert_near(DVec3::new(paint.metallic, paint.roughness, paint.base_colour.w), [0.25, 0.3, 1.0]);
    assert!(notes.mention("MaterialX"));
}

#[test]
fn a_materialx_material_keeps_its_textures() {
    let scene = panel("Wood", Some(LOOK)).scene;
    let wood = scene.materials.iter().find(|material| material.name == "Wood").unwrap();
    let [colour, roughness] = [TextureSlot::BaseColour, TextureSlot::Roughness].map(|slot| &wood.textures[&slot]);
    assert_eq!(scene.images[colour.image].bytes.as_deref(), Some(&b"wood"[..]));
    assert_eq!(colour.transform.unwrap().scale.to_array(), [2.0, 3.0]);
    assert_eq!((scene.images[roughness.image].bytes.as_deref(), roughness.channel), (Some(&b"orm"[..]), Some(1)));
    assert_eq!(wood.emissive, DVec3::ZERO);
}

#[test]
fn a_missing_or_broken_materialx_file_costs_only_the_materials() {
    for look in [None, Some(&LOOK[..300]), Some("<other/>")] {
        assert!(panel("Wood", look).notes.iter().any(|note| note.to_string().contains("look.mtlx")));
    }
    let root = layer("", "def \"Gone\" (references = @look.mtlx@</MaterialX/Materials/Gone>) {}");
    assert!(try_read(&[("root.usda", root.as_bytes()), ("look.mtlx", LOOK.as_bytes())]).is_ok());
}

#[test]
fn a_layer_that_needs_another_plug_in_is_left_out_with_a_warning() {
    for (metadata, arc) in
        [("", "payload = @fur.ABC@</fur>"), ("subLayers = [@fur.ABC@]", ""), ("", "references = @fur.ABC@")]
    {
        let root = layer(metadata, &format!("def Xform \"fur\" ({arc}) {{}}\ndef Mesh \"body\" {{{TRIANGLE}}}"));
        let Imported { scene, notes } =
            try_read(&[("root.usda", root.as_bytes()), ("fur.ABC", b"Ogawa\xff\0")]).unwrap();
        assert_eq!(scene.meshes.len(), 1);
        assert!(notes.iter().any(|note| note.to_string().contains("plug-in") && note.to_string().contains("fur.ABC")));
    }
}

#[test]
fn a_material_whose_library_is_missing_is_a_warning_as_a_texture_is() {
    let body =
        format!("def Material \"gold\" (references = @lib/metals.usd@</gold>) {{}}\ndef Mesh \"m\" {{{TRIANGLE}}}");
    let Imported { scene, notes } = read_noted(&layer("", &body));
    assert!(scene.meshes.len() == 1 && notes.iter().any(|note| note.to_string().contains("metals.usd")));
}
