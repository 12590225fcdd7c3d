//! A folder of assets.

use crate::{
    bad_input::LFS_POINTER,
    rigs::{animated, glb, with_lamp},
    scratch::{Scratch, fixture},
};

#[test]
fn a_tree_is_mirrored_past_a_bad_file_and_reported_in_order() {
    let scratch = Scratch::new();
    scratch.write("in/a/broken.fbx", LFS_POINTER).write("in/b c/Лампа.v2.GLB", fixture("lamp"));
    scratch
        .write("in/fish.glb", fixture("fish"))
        .write("in/notes.txt", "")
        .write("in/.git/x.glb", "")
        .write("in/._fish.glb", "");
    let reports = [1, 3].map(|jobs| {
        let run = scratch.run(&format!("convert in out --to fbx --json --jobs {jobs}")).exits(1);
        run.says(&["broken.fbx", "2 assets converted, 1 failed"]).json()
    });
    assert_eq!(scratch.files("out"), ["b c/Лампа.v2.fbx", "fish.fbx"]);
    assert_eq!(reports[0], reports[1]);
}

#[test]
fn assets_with_one_stem_get_outputs_of_their_own() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb in/a.fbx").exits(0);
    scratch.write("in/a.glb", fixture("fish")).write("in/a_fbx.glb", fixture("snake"));
    scratch.run("convert in out --to glb").exits(0).says(&["a.fbx", "collide", "a_fbx_fbx.glb"]);
    assert_eq!(scratch.files("out"), ["a.glb", "a_fbx.glb", "a_fbx_fbx.glb"]);
    for (input, output) in [("a.glb", "a.glb"), ("a_fbx.glb", "a_fbx.glb"), ("a.fbx", "a_fbx_fbx.glb")] {
        scratch.run(&format!("diff in/{input} out/{output}")).exits(0);
    }
}

#[test]
fn an_output_folder_inside_the_tree_is_not_converted_again() {
    let scratch = with_lamp();
    for _ in 0..2 {
        scratch.run("convert . out --to fbx").exits(0);
    }
    assert_eq!(scratch.files("out"), ["lamp.fbx"]);
}

#[test]
fn a_tree_inside_its_output_folder_keeps_its_sources() {
    let scratch = Scratch::new();
    scratch.write("in/a.glb", fixture("lamp")).write("in/in/a.glb", fixture("fish"));
    scratch.run("convert in . --to glb --overwrite").exits(1).says(&["source asset"]);
    assert!(scratch.read("in/a.glb") == fixture("lamp"));
}

#[test]
fn earlier_exports_are_replaced_but_other_files_only_on_request() {
    for extension in ["glb", "gltf", "fbx", "usda", "usdc", "usdz", "bvh"] {
        let (scratch, convert) = (Scratch::new(), format!("convert in out --to {extension}"));
        for name in ["lamp", "fish"] {
            scratch.write("in/a.glb", glb(animated(name))).run(&convert).exits(0);
        }
        scratch.run(&format!("diff in/a.glb out/a.{extension}")).exits(0);

        let theirs =
            "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 1\nFrame Time: 0.04\n0\n";
        scratch
            .write(format!("out/a.{extension}"), theirs)
            .run(&convert)
            .exits(1)
            .says(&["edited since", "--overwrite"]);
        assert_eq!(scratch.read(format!("out/a.{extension}")), theirs.as_bytes());
        scratch.run(&format!("{convert} --overwrite")).exits(0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_and_links_that_loop_do_no_harm() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let scratch = Scratch::new();
    scratch.write(OsStr::from_bytes(b"in/caf\xe9.glb"), fixture("lamp"));
    std::os::unix::fs::symlink(".", scratch.path("in/again")).unwrap();
    assert_eq!(scratch.run("convert in out --to fbx --json").exits(0).json()["converted"], 1);
    assert!(scratch.path(OsStr::from_bytes(b"out/caf\xe9.fbx")).exists());
}

#[test]
fn a_folder_without_assets_fails() {
    Scratch::new().write("in/notes.txt", "").run("convert in out --to glb").exits(1).says(&["holds no"]);
}

#[test]
fn a_warning_that_many_files_share_is_one_line_unless_all_are_asked_for() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c", "d"] {
        scratch.write(format!("in/{name}.glb"), glb(animated("lamp")));
    }
    let warnings = |flags: &str| -> Vec<String> {
        let stderr = scratch.run(&format!("convert in out --to bvh {flags}")).exits(0).stderr;
        stderr.lines().filter(|line| line.starts_with("warning:")).map(String::from).collect()
    };
    let (grouped, all) = (warnings(""), warnings("-v"));
    assert!(!grouped.is_empty() && all.len() == 4 * grouped.len(), "{grouped:#?} {all:#?}");
    assert!(grouped.iter().all(|line| line.contains("a.glb") && line.contains("3 more files")), "{grouped:#?}");
}
