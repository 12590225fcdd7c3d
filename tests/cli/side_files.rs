//! Finding buffers and textures.

use std::fs;

use crate::{
    bad_input::LFS_POINTER,
    rigs::{PNG, contains, write_textured_lamp},
    scratch::Scratch,
};

fn with_texture(uri: &str, place: &str) -> Scratch {
    let scratch = Scratch::new();
    write_textured_lamp(&scratch, "project/lamp", uri);
    scratch.write(place, PNG);
    scratch
}

const CONVERT: &str = "convert project/lamp/lamp.gltf out.glb";

#[test]
fn a_texture_is_found_from_a_windows_path_and_in_the_usual_folders() {
    for (uri, place) in [
        (r"Textures\Paint.PNG", "textures/paint.png"),
        (r"C:\Users\Ana\Lamp\art\final\Paint.png", "art/final/Paint.png"),
        (r"..\..\elsewhere\Paint.png", "Paint.png"),
        ("Paint.png", "Textures/paint.png"),
        ("Paint.png", "lamp.fbm/Paint.png"),
    ] {
        let scratch = with_texture(uri, &format!("project/lamp/{place}"));
        // Windows and macOS ignore case themselves.
        let is_as_spelt = scratch.path("project/lamp").join(uri.replace('\\', "/")).exists();
        scratch.run(CONVERT).exits(0).says(if is_as_spelt { &[] } else { &["found by its name", "Paint."] });
        assert!(contains(&scratch.read("out.glb"), PNG), "{uri}");
    }
}

#[test]
fn a_file_outside_the_tree_is_packed_only_when_the_tree_is_widened() {
    let scratch = with_texture("../shared/paint.png", "project/shared/paint.png");
    scratch.run(CONVERT).exits(0).says(&["outside", "../shared/paint.png", "--root"]);
    assert!(!contains(&scratch.read("out.glb"), PNG));

    assert_eq!(scratch.run(&format!("{CONVERT} --root project")).exits(0).stderr, "");
    assert!(contains(&scratch.read("out.glb"), PNG));
    scratch.run("convert project out --to glb").exits(0);
    assert!(contains(&scratch.read("out/lamp/lamp.glb"), PNG));
}

#[cfg(unix)]
#[test]
fn neither_an_absolute_path_nor_a_link_leads_out_of_the_tree() {
    let scratch = with_texture("paint.png", "private.png");
    std::os::unix::fs::symlink(scratch.path("private.png"), scratch.path("project/lamp/paint.png")).unwrap();
    for uri in ["paint.png", scratch.path("private.png").to_str().unwrap()] {
        write_textured_lamp(&scratch, "project/lamp", uri);
        scratch.run(CONVERT).exits(0).says(&["outside"]);
        assert!(!contains(&scratch.read("out.glb"), PNG));
    }
}

#[test]
fn a_buffer_that_is_missing_or_a_pointer_fails_the_asset() {
    let scratch = with_texture("paint.png", "project/lamp/paint.png");
    scratch.write("project/lamp/lamp.bin", LFS_POINTER);
    scratch.run(CONVERT).exits(1).says(&["lamp.gltf", "lamp.bin", "git lfs pull"]);
    fs::remove_file(scratch.path("project/lamp/lamp.bin")).unwrap();
    scratch.run(CONVERT).exits(1).says(&["lamp.gltf", "`lamp.bin` is missing", "beside the asset"]);
    assert!(!scratch.path("out.glb").exists());
}

#[test]
fn a_path_in_an_asset_cannot_place_a_file_outside_the_output_folder() {
    let scratch = with_texture("../../paint.png", "paint.png");
    let before = scratch.files("");
    for extension in ["gltf", "usda"] {
        scratch.run(&format!("convert project/lamp/lamp.gltf a/b/c/lamp.{extension} --root .")).exits(0);
    }
    let added: Vec<_> = scratch.files("").into_iter().filter(|file| !before.contains(file)).collect();
    assert!(added.iter().all(|file| file.starts_with("a/b/c/")), "{added:?}");
    assert!(added.iter().any(|file| scratch.read(file) == PNG));
}
