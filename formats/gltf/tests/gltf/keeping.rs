//! From glTF to glTF.

use glam::DVec3;
use rigline_scene::{Channel, Clip, Curve, Track};
use serde_json::{Value, json};

use crate::{
    Trip, checked,
    file::{File, PNG},
    trip,
};

/// The objects that get extras and an extension.
const PLACES: [&str; 21] = [
    "",
    "/asset",
    "/scenes/1",
    "/nodes/1",
    "/skins/0",
    "/meshes/0",
    "/meshes/0/primitives/0",
    "/materials/0",
    "/materials/0/pbrMetallicRoughness",
    "/materials/0/normalTexture",
    "/textures/1",
    "/samplers/0",
    "/images/0",
    "/cameras/0",
    "/cameras/0/perspective",
    "/animations/0",
    "/animations/0/channels/0",
    "/animations/0/channels/0/target",
    "/animations/0/samplers/0",
    "/accessors/0",
    "/bufferViews/0",
];

pub fn rich() -> File {
    let mut file = File::arm();
    let (units, uvs) = (file.floats("VEC3", &[0.0, 0.0, 1.0].repeat(3)), file.floats("VEC2", &[0.25; 6]));
    let attributes = [("NORMAL", units), ("COLOR_0", units), ("TEXCOORD_0", uvs), ("_HEAT", uvs)];
    attributes.into_iter().for_each(|(semantic, accessor)| file.primitive()["attributes"][semantic] = accessor.into());
    file.primitive()["attributes"]["TANGENT"] = file.floats("VEC4", &[1.0, 0.0, 0.0, 1.0].repeat(3)).into();
    file.primitive()["targets"] = json!([{"POSITION": units, "TANGENT": units, "TEXCOORD_0": uvs, "COLOR_0": units}]);
    file.primitive()["material"] = 0.into();
    file.json["images"] = json!([{"uri": format!("data:image/png;base64,{PNG}")}]);
    file.json["samplers"] = json!([{"magFilter": 9728, "wrapS": 33071}]);
    file.json["textures"] = json!([{"source": 0}, {"name": "bumps", "source": 0, "sampler": 0}]);
    file.json["materials"] = json!([{
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1.0]},
        "normalTexture": {"index": 1, "scale": 0.5},
        "extensions": {"KHR_materials_clearcoat": {"clearcoatTexture": {"index": 0}}},
    }]);
    file.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}]);
    let matrix = glam::DMat4::from_rotation_y(0.5).to_cols_array();
    let eye = file.push("nodes", json!({"camera": 0, "matrix": matrix}));
    let group = file.push("nodes", json!({"children": [5, eye]}));
    file.push("nodes", json!({}));
    file.push("scenes", json!({"name": "other", "nodes": [group]}));
    (file.json["scene"], file.json["asset"]["copyright"], file.json["skins"][0]["skeleton"]) =
        (1.into(), "ours".into(), 0.into());
    for pointer in ["/materials/0/pbrMetallicRoughness/roughnessFactor", "/cameras/0/perspective/yfov"] {
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        file.channel(target, &[0.0, 2.0], "SCALAR", &[0.25, 0.75]);
    }
    file
}

/// The bytes of a view of the export.
fn view(back: &Trip, index: &Value) -> Vec<u8> {
    let view = &back.json["bufferViews"][index.as_u64().unwrap() as usize];
    let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
    back.exported.side_files.last().unwrap().bytes[start..start + length].to_vec()
}

fn floats(back: &Trip, index: &Value) -> Vec<f32> {
    let bytes = view(back, &back.json["accessors"][index.as_u64().unwrap() as usize]["bufferView"]);
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

#[test]
fn extras_of_any_type_and_extensions_stay_at_every_level() {
    for extras in [json!({"tip": [0, 1, 0], "a": null}), json!([1, "two"]), json!("text"), json!(7), json!({})] {
        let mut file = rich();
        for place in PLACES {
            let object = file.json.pointer_mut(place).unwrap();
            (object["extras"], object["extensions"]["STUDIO_mark"]) = (extras.clone(), json!({"at": place}));
        }
        let back = trip(&file.read().unwrap().scene).json;
        let positions = format!("/accessors/{}", back["meshes"][0]["primitives"][0]["attributes"]["POSITION"]);
        let view = format!("/bufferViews/{}", back.pointer(&positions).unwrap()["bufferView"]);
        for place in PLACES {
            let moved = place.replace("/accessors/0", &positions).replace("/bufferViews/0", &view);
            let (before, after) = (file.json.pointer(place).unwrap(), back.pointer(&moved).unwrap());
            assert_eq!((&after["extras"], &after["extensions"]), (&extras, &before["extensions"]), "{place}");
        }
        assert_eq!(back["extensionsUsed"], json!(["KHR_animation_pointer", "KHR_materials_clearcoat", "STUDIO_mark"]));
    }
}

#[test]
fn adding_a_clip_leaves_the_rest_as_it_was() {
    let file = rich();
    let mut scene = file.read().unwrap().scene;
    let tracks = vec![Track::new(0, Channel::Scale(Curve::linear([0.0].into(), vec![DVec3::ONE])))];
    let properties = json!({"prompt": "an arm waves"}).as_object().unwrap().clone();
    scene.set_clip(Clip { name: "generated".into(), tracks, properties, ..Clip::default() }).unwrap();
    let back = trip(&scene);
    for key in ["scene", "scenes", "nodes", "materials", "textures", "samplers", "cameras"] {
        assert_eq!(back.json[key], file.json[key], "{key}");
    }
    assert_eq!(back.json["animations"][0]["channels"], file.json["animations"][0]["channels"]);
    assert_eq!(back.json["animations"][1]["extras"]["prompt"], "an arm waves");
    assert_eq!((&back.json["asset"]["copyright"], &back.json["skins"][0]["skeleton"]), (&json!("ours"), &json!(0)));
    let primitive = &back.json["meshes"][0]["primitives"][0];
    for accessor in [&primitive["attributes"]["_HEAT"], &primitive["targets"][0]["TEXCOORD_0"]] {
        assert_eq!(floats(&back, accessor), [0.25; 6]);
    }
    for accessor in
        [&primitive["attributes"]["COLOR_0"], &primitive["targets"][0]["COLOR_0"], &primitive["targets"][0]["TANGENT"]]
    {
        assert_eq!(floats(&back, accessor), [0.0, 0.0, 1.0].repeat(3));
    }
    assert!(back.exported.notes.is_empty());
    assert_eq!(trip(&scene).exported.bytes, back.exported.bytes);
}

#[test]
fn extensions_still_find_their_accessors_and_views() {
    let mut file = File::arm();
    let (own, sound) = (file.floats("VEC3", &[7.0; 9]), file.view(b"sound"));
    let instances = json!({"attributes": {"TRANSLATION": 0, "SCALE": own}});
    file.json["nodes"][2]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": instances, "STUDIO_audio": {"clip": sound}});
    let back = trip(&file.read().unwrap().scene);
    let extensions = &back.json["nodes"][2]["extensions"];
    let instances = &extensions["EXT_mesh_gpu_instancing"]["attributes"];
    assert_eq!(floats(&back, &instances["TRANSLATION"]), [0.0, 1.0, 0.0, 2.0, 0.0, 1.0, 1.0, 1.0, 0.0]);
    assert_eq!(floats(&back, &instances["SCALE"]), [7.0; 9]);
    assert_eq!(view(&back, &extensions["STUDIO_audio"]["clip"]), b"sound");
}

#[test]
fn animation_alone_points_at_nothing_that_is_gone() {
    let mut file = rich();
    file.json["extensions"] = json!({"STUDIO_avatar": {"face": {"mesh": 0}}});
    (file.json["extensionsUsed"], file.json["extensionsRequired"]) =
        (json!(["STUDIO_avatar"]), json!(["STUDIO_avatar"]));
    let imported = file.read().unwrap();
    assert!(imported.notes.mention("requires the extension STUDIO_avatar"));
    let mut raw = imported.scene.into_raw();
    (raw.meshes, raw.materials, raw.images, raw.nodes[2].mesh) = (vec![], vec![], vec![], None);
    let back = trip(&checked(raw));
    for key in ["meshes", "materials", "textures", "samplers", "images", "extensions", "extensionsRequired"] {
        assert!(back.json.get(key).is_none(), "{key}");
    }
    assert_eq!(back.json["nodes"][2], json!({"name": "sleeve"}));
    assert_eq!(back.json["animations"][0]["channels"].as_array().unwrap().len(), 2);
    assert!(back.exported.notes.mention("STUDIO_avatar") && back.exported.notes.mention("channels are dropped"));
}

#[test]
fn a_clip_does_not_take_its_pointers_into_another_file() {
    let mut scene = File::arm().read().unwrap().scene;
    let mut clip = rich().read().unwrap().scene.clips[0].clone();
    clip.tracks.retain(|track| track.node < scene.nodes.len());
    scene.set_clip(clip).unwrap();
    let back = trip(&scene);
    assert!(back.json.get("extensionsUsed").is_none() && back.scene.clips[0].duration == 2.0);
}

#[test]
fn an_animated_node_loses_its_matrix_and_a_pointer_to_a_transform_is_a_track() {
    let mut file = rich();
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/3/scale"}}});
    file.channel(target, &[0.0], "VEC3", &[2.0; 3]);
    let back = trip(&file.read().unwrap().scene);
    assert_eq!(back.scene.pose(&back.scene.clips[0], 0.0).locals[3].scale, DVec3::splat(2.0));
    assert!(back.json["nodes"][3].get("matrix").is_none() && back.json["nodes"][3]["rotation"].is_array());
}

#[test]
fn what_another_format_would_lose_is_listed() {
    let mut file = rich();
    (file.json["nodes"][0]["extras"], file.json["nodes"][1]["extras"]) = (json!({"mass": 1}), json!("text"));
    let losses = file.read().unwrap().scene.source.remainder_losses.clone();
    let kinds = ["clearcoat", "extras that", "scenes", "channels", "attributes", "tangents", "filter"];
    assert!(kinds.iter().all(|kind| losses.mention(kind)) && losses.iter().count() == kinds.len(), "{losses:?}");
    assert_eq!(losses.iter().find(|note| note.message.contains("extras that")).unwrap().count, 1);
}

#[test]
fn the_copyright_and_the_name_of_the_scene_travel_as_properties() {
    let file = json!({"asset": {"version": "2.0", "copyright": "ours"}, "scenes": [{"name": "Harbour"}]});
    let scene = rigline_gltf::read(file.to_string().as_bytes(), &rigline_scene::NoSideFiles).unwrap().scene;
    assert_eq!(
        serde_json::Value::from(scene.properties.clone()),
        json!({"copyright": "ours", "scene_name": "Harbour"})
    );
    let elsewhere = rigline_scene::RawScene { properties: scene.properties.clone(), ..Default::default() };
    for json in [scene, crate::checked(elsewhere)].map(|scene| crate::trip(&scene).json) {
        assert_eq!((&json["asset"]["copyright"], &json["scenes"][0]["name"]), (&json!("ours"), &json!("Harbour")));
        assert!(json.get("extras").is_none(), "{json}");
    }
}
