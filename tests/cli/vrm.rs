//! VRM avatars and animations, made from the sample humanoid.

use std::f64::consts::PI;

use glam::{DQuat, DVec3, Vec3};
use rigline_scene::{BlendShape, Channel, Clip, Curve, Node, RawScene, Scene, ShapeOffsets, Track};
use serde_json::{Value, json};

use crate::{
    rigs::{animated, glb, read_glb},
    scratch::{Scratch, fixture},
};

fn document(bytes: &[u8]) -> Value {
    serde_json::from_slice(&bytes[20..][..json_length(bytes)]).unwrap()
}

fn json_length(bytes: &[u8]) -> usize {
    u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize
}

fn edited(bytes: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut json = document(bytes);
    edit(&mut json);
    let (mut text, binary) = (json.to_string().into_bytes(), &bytes[20 + json_length(bytes)..]);
    text.resize(text.len().next_multiple_of(4), b' ');
    let [whole, own] = [20 + text.len() + binary.len(), text.len()].map(|length| (length as u32).to_le_bytes());
    [&bytes[..8], &whole, &own, b"JSON", &text, binary].concat()
}

/// The sample humanoid with its clips, and a blend shape `grin`.
fn dancer() -> RawScene {
    let mut raw = animated("humanoid");
    let offsets = ShapeOffsets { vertices: vec![0], positions: vec![Vec3::Y * 0.01], normals: Vec::new() };
    raw.meshes[0].shapes.push(BlendShape { name: "grin".into(), weight: 0.0 });
    raw.meshes[0].surfaces.iter_mut().for_each(|surface| surface.shapes.push(offsets.clone()));
    raw
}

/// `new.vrm` is the dancer as a 1.0 avatar. `old.vrm` is a 0.x avatar of it, which faces −Z and has meaningless names.
fn with_avatars() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("dancer.glb", glb(dancer())).run("convert dancer.glb new.vrm").exits(0).says(&["licence"]);
    let bones = document(&scratch.read("new.vrm"))["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"].clone();
    let mut raw =
        RawScene { clips: Vec::new(), remainder: Default::default(), ..read_glb(&scratch.read("new.vrm")).into_raw() };
    let top = raw.nodes.len();
    raw.nodes.iter_mut().for_each(|node| node.parent = node.parent.or(Some(top)));
    raw.nodes.push_mut(Node::default()).rest.rotation = DQuat::from_rotation_y(PI);
    raw.nodes.iter_mut().enumerate().for_each(|(index, node)| node.name = format!("n{index}"));
    let bone = |(name, entry): (&String, &Value)| json!({"bone": name, "node": entry["node"]});
    let joy = json!({"name": "Joy", "presetName": "joy", "binds": [{"mesh": 0, "index": 0, "weight": 50}]});
    let old = json!({
        "humanoid": {"humanBones": Value::from_iter(bones.as_object().unwrap().iter().map(bone))},
        "blendShapeMaster": {"blendShapeGroups": [joy]},
    });
    scratch.write("old.vrm", edited(&glb(raw), |json| json["extensions"] = json!({"VRM": old})));
    scratch
}

/// Where a bone of `new.vrm`'s map is in a scene with the same nodes, half a second into a clip or else at rest.
fn place(scratch: &Scratch, scene: &Scene, bone: &str, clip: Option<&Clip>) -> DVec3 {
    let map = &document(&scratch.read("new.vrm"))["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"];
    let node = scene.nodes.iter().position(|node| node.name == bone && scene.meshes.is_empty());
    let node = node.unwrap_or(map[bone]["node"].as_u64().unwrap() as usize);
    scene.world(&clip.map_or_else(|| scene.rest_pose(), |clip| scene.pose(clip, 0.5)))[node].translation
}

#[test]
fn a_humanoid_becomes_an_avatar_in_a_t_pose_whose_clips_play_as_before() {
    let scratch = with_avatars();
    let [before, after] = ["dancer.glb", "new.vrm"].map(|file| read_glb(&scratch.read(file)));
    let at = |bone| place(&scratch, &after, bone, None);
    assert!((at("leftHand") - at("leftUpperArm")).normalize().abs_diff_eq(DVec3::X, 1e-4));
    assert!((at("rightHand") - at("rightUpperArm")).normalize().abs_diff_eq(DVec3::NEG_X, 1e-4));
    for (old, new) in before.clips.iter().zip(&after.clips) {
        let gap = place(&scratch, &before, "leftHand", Some(old)) - place(&scratch, &after, "leftHand", Some(new));
        assert!(gap.length() < 1e-4, "{gap}");
    }
    let vrm = &document(&scratch.read("new.vrm"))["extensions"]["VRMC_vrm"];
    assert!(vrm["meta"]["name"] == "new" && vrm["expressions"]["custom"]["grin"]["morphTargetBinds"][0]["index"] == 0);
}

#[test]
fn avatars_and_animations_are_found_in_folders_and_keep_their_extensions() {
    let scratch = with_avatars();
    scratch.run("convert dancer.glb dance.vrma").exits(0);
    for (file, copy) in [("old.vrm", "in/old.VRM"), ("new.vrm", "in/new.vrm"), ("dance.vrma", "in/dance.vrma")] {
        scratch.write(copy, scratch.read(file)).run(&format!("convert {file} again_{file}")).exits(0);
        let [before, after] = [file.to_owned(), format!("again_{file}")].map(|file| document(&scratch.read(file)));
        assert_eq!(
            (&before["extensions"], before["skins"].is_null()),
            (&after["extensions"], after["skins"].is_null())
        );
    }
    scratch.run("convert in out --to fbx").exits(0);
    assert_eq!(scratch.files("out"), ["dance.fbx", "new.fbx", "old.fbx"]);
}

#[test]
fn an_animation_has_only_what_players_read_and_moves_as_its_source() {
    let scratch = with_avatars();
    scratch.run("convert dancer.glb dance.vrma").exits(0).says(&["only motion", "first clip"]);
    let json = document(&scratch.read("dance.vrma"));
    assert!(json["nodes"].as_array().unwrap().iter().all(|node| node["rotation"].is_null() && node["scale"].is_null()));
    for target in json["animations"][0]["channels"].as_array().unwrap().iter().map(|channel| &channel["target"]) {
        assert!(target["path"] == "rotation" || (target["path"] == "translation" && target["node"] == 0), "{target}");
    }
    let [before, after] = ["dancer.glb", "dance.vrma"].map(|file| read_glb(&scratch.read(file)));
    for (old, new) in before.clips.iter().zip(&after.clips) {
        for bone in ["hips", "head", "leftHand", "rightFoot"] {
            let gap = place(&scratch, &before, bone, Some(old)) - place(&scratch, &after, bone, Some(new));
            assert!(gap.length() < 0.01, "{bone} is {gap} off");
        }
    }
}

#[test]
fn an_animation_plays_on_an_old_avatar_by_its_bone_map_facing_and_expressions() {
    let (scratch, mut raw) = (with_avatars(), dancer());
    let body = raw.nodes.iter().position(|node| node.mesh == Some(0)).unwrap();
    let curve = Curve::linear([0.0, 0.5].into(), vec![0.0, 0.8]);
    raw.meshes[0].shapes[0].name = "happy".into();
    raw.clips[0].tracks.push(Track::new(body, Channel::Weight { shape: 0, curve }));
    scratch.write("happy.glb", glb(raw)).run("convert happy.glb dance.vrma --clip sway").exits(0);
    let run = scratch.run("retarget dance.vrma old.vrm -o out.vrm").exits(0);
    assert!(
        !run.stderr.contains("guessed") && !run.stderr.contains("place alone") && !run.stderr.contains("happy"),
        "{run:?}"
    );

    let [source, target] = ["dance.vrma", "out.vrm"].map(|file| read_glb(&scratch.read(file)));
    let arm = |scene: &Scene| {
        let [from, to] = ["leftUpperArm", "leftHand"].map(|bone| place(&scratch, scene, bone, scene.clips.first()));
        (to - from).normalize()
    };
    assert!(arm(&target).distance(DQuat::from_rotation_y(PI) * arm(&source)) < 0.05);
    assert!((target.pose(&target.clips[0], 0.5).weights[body][0] - 0.4).abs() < 1e-4);
    scratch
        .write("plain.glb", fixture("humanoid"))
        .run("retarget dance.vrma plain.glb -o out.glb")
        .exits(0)
        .says(&["`happy`"]);
}

#[test]
fn an_anatomy_file_beats_what_the_avatar_states() {
    let scratch = with_avatars();
    let bones = document(&scratch.read("new.vrm"))["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"].clone();
    let anatomy = || scratch.run("inspect old.vrm --json").exits(0).json()["assets"][0]["anatomy"].clone();
    let [head, neck] = ["head", "neck"].map(|bone| format!("n{}", bones[bone]["node"]));
    let found = || {
        let anatomy = anatomy();
        let heads = anatomy["joints"].as_array().unwrap().iter().filter(|joint| joint["role"] == "head");
        json!([anatomy["forward"], Value::from_iter(heads.map(|joint| joint["name"].clone()))])
    };
    assert_eq!(found(), json!(["-z", [head]]));
    scratch.write("old.vrm.anatomy.yaml", format!("version: 1\nforward: +x\nroles:\n  {neck}: head\n"));
    assert_eq!(found(), json!(["+x", [neck]]));
}

#[test]
fn what_is_no_humanoid_or_has_nothing_to_hold_is_refused() {
    let scratch = with_avatars();
    scratch.write("snake.glb", glb(animated("snake"))).run("convert snake.glb a.vrma").exits(1).says(&["humanoids"]);
    scratch.run("convert old.vrm a.vrma").exits(1).says(&["needs a clip"]);
    scratch.run("convert new.vrm a.vrm --animation-only").exits(1).says(&["needs a mesh", ".vrma"]);
    // A bone map that names nodes which do not exist counts as far as it goes.
    let stray =
        |json: &mut Value| json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"]["head"]["node"] = 9999.into();
    scratch.write("stray.vrm", edited(&scratch.read("new.vrm"), stray)).run("convert stray.vrm a.vrma").exits(0);
}

#[test]
fn limbs_that_hang_as_a_bipeds_do_still_make_an_avatar() {
    let (scratch, mut raw) = (with_avatars(), animated("humanoid"));
    let map = |file| document(&scratch.read(file))["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"].clone();
    let (bones, scene) = (map("new.vrm"), read_glb(&fixture("humanoid")));
    let (node, world) = (|bone: &str| bones[bone]["node"].as_u64().unwrap() as usize, scene.world(&scene.rest_pose()));
    for side in ["left", "right"] {
        for (limb, parent) in [("Shoulder", "neck"), ("UpperLeg", "spine")] {
            let (limb, parent) = (node(&format!("{side}{limb}")), node(parent));
            raw.nodes[limb].rest = rigline_scene::Transform::from_matrix(world[parent].inverse() * world[limb]);
            raw.nodes[limb].parent = Some(parent);
        }
    }
    scratch.write("biped.glb", glb(RawScene { clips: Vec::new(), ..raw })).run("convert biped.glb biped.vrm").exits(0);
    assert!(map("biped.vrm")["neck"].is_null() && map("biped.vrm")["spine"] != bones["spine"]);
}
