//! Names of morph targets, lights, and what only glTF says of a texture.

use rigline_scene::{NoSideFiles, Scene, Setting};
use serde_json::{Value, json};

use crate::trip;

/// A triangle at the origin with two morph targets, and a clip whose one sampler goes from 0 to 1 in a second.
fn read(change: impl FnOnce(&mut Value)) -> Scene {
    let points = json!({"componentType": 5126, "count": 3, "type": "VEC3"});
    let mut document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 8, "uri": "data:application/octet-stream;base64,AAAAAAAAgD8="}],
        "bufferViews": [{"buffer": 0, "byteLength": 8}],
        "accessors": [points, points, points, {"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}, {"POSITION": 2}]}]}],
        "nodes": [{"mesh": 0}],
    });
    change(&mut document);
    rigline_gltf::read(document.to_string().as_bytes(), &NoSideFiles).unwrap().scene
}

#[test]
fn morph_names_are_found_wherever_exporters_keep_them() {
    const NAMES: [&str; 2] = ["Blink", "Smile"];
    let places: [fn(&mut Value); 4] = [
        |root| root["meshes"][0]["extras"] = json!({"targetNames": NAMES}),
        |root| root["meshes"][0]["primitives"][0]["extras"] = json!({"targetNames": NAMES}),
        |root| {
            (0..2).for_each(|i| root["meshes"][0]["primitives"][0]["targets"][i]["extras"] = json!({"name": NAMES[i]}))
        },
        |root| (0..2).for_each(|i| root["accessors"][i + 1]["name"] = NAMES[i].into()),
    ];
    for place in places {
        assert!(read(place).meshes[0].shapes.iter().map(|shape| &shape.name).eq(NAMES));
    }
    let alike = read(|root| (1..3).for_each(|i| root["accessors"][i]["name"] = "offsets".into()));
    assert_eq!(alike.meshes[0].shapes[0].name, "");
}

#[test]
fn nodes_that_share_a_light_share_it_and_its_channel_again() {
    let pointer = "/extensions/KHR_lights_punctual/lights/1/intensity";
    let scene = read(|root| {
        let lights = json!([{"type": "directional"}, {"type": "point", "range": 4}]);
        root["extensions"] = json!({"KHR_lights_punctual": {"lights": lights}});
        root["nodes"] = vec![json!({"extensions": {"KHR_lights_punctual": {"light": 1}}}); 2].into();
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        root["animations"] =
            json!([{"samplers": [{"input": 3, "output": 3}], "channels": [{"sampler": 0, "target": target}]}]);
    });
    let tracks: Vec<_> =
        scene.clips[0].settings().map(|(node, setting, curve)| (node, setting, curve.sample(0.25))).collect();
    assert_eq!(tracks, [0, 1].map(|node| (node, Setting::LightIntensity, 0.25)));
    assert!(scene.source.remainder_losses.is_empty());
    let json = trip(&scene).json;
    assert_eq!(json["extensions"]["KHR_lights_punctual"]["lights"].as_array().unwrap().len(), 2);
    let [channel] = &json["animations"][0]["channels"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!(channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"], pointer);
}

#[test]
fn a_filter_for_pixel_art_is_a_loss_in_other_formats() {
    for (filter, is_lost) in [(9728, true), (9729, false)] {
        let scene = read(|root| {
            (root["samplers"], root["textures"]) = (json!([{"magFilter": filter}]), json!([{"sampler": 0}]))
        });
        assert_eq!(scene.source.remainder_losses.mention("filter"), is_lost);
    }
}
