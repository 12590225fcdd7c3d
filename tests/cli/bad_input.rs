//! Files that are not what they seem. Each error names the file, the cause and the remedy.

use rigline_scene::RawScene;

use crate::{
    rigs::{animated, glb, with_lamp},
    scratch::Scratch,
};

pub const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 77820\n";

#[track_caller]
fn refuses(name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    let scratch = Scratch::new();
    scratch.write(name, bytes).run(&format!("convert {name} out/out.glb")).exits(1).says(&[name]).says(words);
    assert_eq!(scratch.files(""), [name]);
    assert!(!scratch.path("out").exists());
}

#[test]
fn placeholders_are_named() {
    refuses("hero.fbx", LFS_POINTER, &["Git LFS pointer", "git lfs pull"]);
    refuses("hero.usdz", format!("\u{feff}{}", LFS_POINTER.replace('\n', "\r\n")), &["Git LFS pointer"]);
    refuses("hero.bvh", "", &["empty", "again"]);
    refuses("hero.glb", "<!DOCTYPE html><title>Sign in</title>", &["web page"]);
    refuses("hero.txt", "a shopping list", &["not an FBX, glTF, USD or BVH file"]);
}

#[test]
fn truncated_files_are_named() {
    let scratch = with_lamp();
    for extension in ["glb", "fbx", "usdc", "usdz"] {
        scratch.run(&format!("convert lamp.glb whole.{extension}")).exits(0);
        let whole = scratch.read(format!("whole.{extension}"));
        for length in [3, whole.len() / 2] {
            refuses(&format!("cut.{extension}"), &whole[..length], &["truncated", "again"]);
        }
    }
}

#[test]
fn a_missing_file_is_named_in_json_too() {
    let report =
        Scratch::new().run("convert gone.fbx out.glb --json").exits(1).says(&["gone.fbx", "check the path"]).json();
    assert_eq!((&report["failed"], &report["assets"][0]["error"]["file"]), (&1.into(), &"gone.fbx".into()));
}

#[test]
fn cycles_and_sizes_beyond_the_file_are_refused() {
    let asset = r#""asset": {"version": "2.0"}"#;
    refuses("loop.gltf", format!(r#"{{{asset}, "nodes": [{{"children": [1]}}, {{"children": [0]}}]}}"#), &["cycle"]);
    let mut huge = glb(animated("lamp"));
    huge[12..16].copy_from_slice(&0xffff_fff0u32.to_le_bytes());
    refuses("huge.glb", huge, &["truncated"]);
}

#[test]
fn content_decides_when_the_extension_lies() {
    let scratch = with_lamp();
    for extension in ["fbx", "usda", "usdc", "usdz", "bvh"] {
        scratch.run(&format!("convert lamp.glb true.{extension}")).exits(0);
        scratch.write("liar.GLB", scratch.read(format!("true.{extension}")));
        scratch.run("convert liar.GLB out.glb").exits(0).says(&["named as glTF but holds"]);
        scratch.run(&format!("diff true.{extension} out.glb")).exits(0);
    }
}

#[test]
fn a_static_prop_converts() {
    let RawScene { mut nodes, mut meshes, materials, .. } = animated("lamp");
    nodes.retain(|node| node.mesh.is_some());
    (nodes[0].skin, nodes[0].parent) = (None, None);
    meshes[0].surfaces.iter_mut().for_each(|surface| surface.influences = Default::default());
    let scratch = Scratch::new();
    scratch.write("prop.glb", glb(RawScene { nodes, meshes, materials, ..RawScene::default() }));
    for extension in ["fbx", "usdc"] {
        assert_eq!(scratch.run(&format!("convert prop.glb prop.{extension}")).exits(0).stderr, "");
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let mut raw = animated("lamp");
    let name = "wipe\x1b[2J\r\n\u{9b}\u{202e}";
    raw.clips[0].name = name.into();
    let scratch = Scratch::new();
    scratch.write("lamp.glb", glb(raw));
    for line in ["inspect lamp.glb", "inspect .", "inspect . --json", "convert lamp.glb out.fbx --clip none"] {
        let run = scratch.run(line);
        let all = run.stdout + &run.stderr;
        assert!(all.contains("wipe\\") && !all.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{all:?}");
    }
    assert_eq!(scratch.run("inspect . --json").json()["assets"][0]["clips"][0]["name"], name);
}
