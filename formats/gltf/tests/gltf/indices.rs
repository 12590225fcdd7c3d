//! Extensions whose indices must stay right when parts of a document are removed.

use rigline_scene::{Clip, RawScene};
use serde_json::{Value, json};

use crate::{checked, file::File, trip};

/// With the clips `twist`, `wave` and `bow`.
fn with_extensions(extensions: Value) -> RawScene {
    let mut file = File::arm();
    for name in ["wave", "bow"] {
        let mut clip = file.json["animations"][0].clone();
        clip["name"] = name.into();
        file.push("animations", clip);
    }
    file.json["extensions"] = extensions;
    file.read().unwrap().scene.into_raw()
}

#[test]
fn clip_indices_follow_their_clips() {
    let mut raw = with_extensions(json!({
        "EXT_start": {"animation": 2, "pointer": "/animations/1/extras", "node": 2},
        "EXT_loop": {"parts": [{"activeClipIndices": [0, 2]}]},
        "EXT_greet": {"animation": 0},
        "KHR_lights_punctual": {"lights": []},
    }));
    raw.clips.remove(0);
    // One that was made anew takes the place of its namesake.
    raw.clips[1] = Clip { remainder: Default::default(), ..raw.clips[1].clone() };
    let trip = trip(&checked(raw));
    let extensions = &trip.json["extensions"];
    assert_eq!(extensions["EXT_start"], json!({"animation": 1, "pointer": "/animations/0/extras", "node": 2}));
    assert_eq!(extensions["EXT_loop"], json!({"parts": [{"activeClipIndices": [1]}]}));
    assert!(extensions["EXT_greet"].is_null() && !trip.json["extensionsUsed"].to_string().contains("EXT_greet"));
    let notes = &trip.exported.notes;
    assert!(notes.mention("EXT_greet is dropped") && notes.mention("check any that the glTF extension EXT_start"));
    assert!(!notes.mention("KHR_lights"));
}

#[test]
fn an_added_clip_changes_no_index() {
    let mut raw = with_extensions(json!({"EXT_start": {"animation": 2}}));
    raw.clips.push(Clip { name: "new".into(), remainder: Default::default(), ..raw.clips[0].clone() });
    let trip = trip(&checked(raw));
    assert!(trip.exported.notes.is_empty() && trip.json["extensions"]["EXT_start"]["animation"] == 2);
}

#[test]
fn an_extension_that_names_only_nodes_outlives_the_meshes() {
    let animation = json!({"specVersion": "1.0", "humanoid": {"humanBones": {"hips": {"node": 0}}}});
    let mut raw = with_extensions(json!({"VRMC_vrm_animation": animation, "EXT_any": {"mesh": 0}}));
    (raw.nodes[2].mesh, raw.nodes[2].skin, raw.meshes) = (None, None, Vec::new());
    assert_eq!(trip(&checked(raw)).json["extensions"], json!({"VRMC_vrm_animation": animation}));
}
