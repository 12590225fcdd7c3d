//! From bytes to a scene.

mod clip;
mod data;
mod draco;
mod frame_rate;
mod losses;
mod material;
mod mesh;
mod meshopt;
mod node;
mod shape_names;

use rigline_scene::{Error, Format, Imported, Notes, RawScene, Remainder, Resolver, Result, Scene, decode_text};
use serde_json::Value;

pub use self::data::Data;
use crate::{
    about, glb,
    json::{Element, Object},
    kept, light, vrm,
};

/// Reads a `.glb` or a `.gltf`, whichever the bytes are.
pub fn read(bytes: &[u8], resolver: &dyn Resolver) -> Result<Imported> {
    let (text, binary) = if bytes.starts_with(glb::MAGIC) { glb::split(bytes)? } else { (bytes, None) };
    let mut json = parse(text)?;
    let mut notes = Notes::default();
    let survey = losses::Survey::new(&mut json, &mut notes);
    let mut root = Element::root(json);
    let mut data = Data::new(&mut root, binary, bytes.len(), resolver)?;
    let origin = kept::Origin::default();

    let mut scene = RawScene { properties: root.take_properties(), ..RawScene::default() };
    scene.images = each(&mut root, "images", "image", |image| material::image(image, &mut data, resolver, &mut notes))?;
    let textures = material::textures(&root.fields);
    scene.materials = each(&mut root, "materials", "material", |e| material::read(e, &textures, &mut notes))?;
    scene.meshes = mesh::read_all(root.take_list("meshes", "mesh")?, &mut data, &mut notes)?;
    scene.cameras = each(&mut root, "cameras", "camera", node::camera)?;
    scene.skins = each(&mut root, "skins", "skin", |skin| node::skin(skin, &mut data))?;
    scene.nodes = node::read_all(root.take_list("nodes", "node")?, &scene.meshes, &mut notes)?;
    scene.nodes.iter_mut().for_each(|node| node.light = light::of_source(node, &root.fields).map(Box::new));
    scene.clips =
        each(&mut root, "animations", "animation", |e| clip::read(e, &scene, &origin, &mut data, &mut notes))?;

    let counts = kept::Counts {
        nodes: scene.nodes.len(),
        meshes: scene.meshes.len(),
        materials: scene.materials.len(),
        images: scene.images.len(),
        cameras: scene.cameras.len(),
    };
    let pinned = if survey.may_point_at_data() { data.pin(&survey.accessors, &survey.views) } else { <_>::default() };
    scene.source.format = Some(Format::Gltf);
    scene.source.remainder_losses = survey.losses(&scene, &root.fields);
    let (buffer, was_compressed) = (data.first_buffer, survey.is_compressed());
    let clip_names = scene.clips.iter().map(|clip| clip.name.clone()).collect();
    let lifted = about::lift(&root.fields, &mut scene.properties);
    let document =
        kept::Document { origin, json: root.fields, counts, clip_names, lifted, buffer, pinned, was_compressed };
    scene.remainder = Remainder::new(document);
    vrm::joints(&scene).into_iter().for_each(|node| scene.nodes[node].is_joint = true);
    Ok(Imported { scene: Scene::new(scene, &mut notes)?, notes })
}

fn each<T>(
    root: &mut Element,
    key: &str,
    kind: &'static str,
    read: impl FnMut(Element) -> Result<T>,
) -> Result<Vec<T>> {
    root.take_list(key, kind)?.into_iter().map(read).collect()
}

fn parse(bytes: &[u8]) -> Result<Object> {
    // Some exporters pad the JSON chunk with zeros.
    let json: Object =
        serde_json::from_str(decode_text(bytes)?.trim_end_matches(['\0', '\x1a', ' '])).map_err(|error| match error
            .is_eof()
        {
            true => Error::truncated(format!("its JSON stops at line {} column {}", error.line(), error.column())),
            false => Error::invalid(format!("the file is not valid glTF JSON: {error}")),
        })?;
    let Some(asset) = json.get("asset") else {
        return Err(Error::new(
            "the file is JSON but has no `asset`, so it is not glTF",
            "check that it is the right file",
        ));
    };
    let version = match asset.get("version") {
        Some(Value::String(version)) => version.clone(),
        other => other.map_or_else(|| "2.0".to_owned(), Value::to_string),
    };
    if version.split('.').next() == Some("2") { Ok(json) } else { Err(glb::unsupported_version(version)) }
}
