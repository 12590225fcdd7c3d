use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::{
    rigs::{animated, glb, with_lamp},
    scratch::{Scratch, fixture},
};

#[test]
fn a_tree_shows_which_files_share_a_skeleton_across_formats() {
    let scratch = with_lamp();
    scratch.write("魚.glb", fixture("fish")).write("bad.fbx", "").run("convert lamp.glb sub/lamp.fbx").exits(0);

    let report = scratch.run("inspect . --json").exits(1).json();
    let fbx = &report["assets"][1];
    assert_eq!(json!([fbx["format"], fbx["joints"], fbx["unit_metres"], fbx["up"]]), json!(["fbx", 5, 0.01, "+Y"]));
    assert_eq!(report["skeletons"][fbx["skeleton"].as_str().unwrap()], json!(["lamp.glb", "sub/lamp.fbx"]));
    assert_eq!(report["errors"][0]["cause"], "the file is empty");

    let table = scratch.run("inspect .").prints(&["0.49 m", "sway, hop", "2 files share skeleton"]).stdout;
    let columns: Vec<_> = table.lines().filter_map(|line| Some(line[..line.find("+Y")?].width())).collect();
    assert_eq!(columns, [columns[0]; 3]);
}

#[test]
fn a_file_shows_its_clips_and_where_they_came_from() {
    let mut raw = animated("lamp");
    raw.clips[1].properties.insert("origin".into(), json!({"prompt": "a lamp hops", "seed": 7}));
    let scratch = Scratch::new();
    scratch.write("lamp.glb", glb(raw));
    scratch.run("inspect lamp.glb").exits(0).prints(&["hop: 1.000 s at 30 fps", "origin.prompt: a lamp hops"]);
    let report = scratch.run("inspect lamp.glb --json").json();
    assert_eq!(report["assets"][0]["clips"][1]["properties"]["origin"]["seed"], 7);
}
