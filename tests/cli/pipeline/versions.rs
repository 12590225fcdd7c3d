//! What one rigline stored, opened by another.

use super::*;

impl Scratch {
    fn json_files(&self, folder: &str) -> Vec<String> {
        let stored = self.files(folder).into_iter().filter(|name| name.ends_with(".json") || name.ends_with(".clip"));
        stored.map(|name| format!("{folder}/{name}")).collect()
    }

    fn edit(&self, file: &str, change: impl FnOnce(&mut Value)) {
        let mut json = serde_json::from_slice(&self.read(file)).unwrap();
        change(&mut json);
        self.write(file, json.to_string());
    }
}

/// With a file of every kind: `arm.bvh` is approved and exported, and `cut.glb` has failed.
fn with_every_file() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("art/arm.bvh", arm(0)).write("art/cut.glb", "glTF").configure(&[CONVERT, LENIENT, TO_GLB]);
    scratch.run("run").exits(1);
    scratch.run("approve arm.bvh").exits(0);
    scratch.run("queue priority arm.bvh --to 3").exits(0);
    scratch.run("export").exits(1).prints(&["wrote 1 file"]);
    scratch
}

#[test]
fn a_file_of_a_newer_version_is_named_and_left_as_it_is() {
    let scratch = with_every_file();
    let files = [scratch.json_files(".rigline"), scratch.json_files("reviews")].concat();
    assert_eq!(files.len(), 9, "{files:?}");
    for file in &files {
        let original = scratch.read(file);
        scratch.edit(file, |json| {
            assert_eq!(json["version"], 1, "{file}");
            *json = serde_json::json!({ "shape": "unheard of", "version": 7 });
        });
        let (newer, words) = (scratch.read(file), [file.rsplit('/').next().unwrap(), "format version 7"]);
        drop(fs::remove_dir_all(scratch.path("out")));
        // These two are read only when they are needed.
        if !file.contains("/takes/") && !file.contains("/rigs/") {
            scratch.run("run").exits(1).says(&words);
        }
        if !file.ends_with(".clip") {
            scratch.run("gc").exits(1).says(&words);
        }
        if file.contains("/queue/") {
            scratch.run("queue").exits(1).says(&words);
        }
        scratch.run("queue retry *");
        assert!(scratch.read(file) == newer && files.iter().all(|file| scratch.path(file).exists()), "{file}");
        scratch.write(file, original);
    }
    scratch.write("pipeline.yaml", "version: 7\nshape: unheard of");
    scratch.run("run").exits(2).says(&["pipeline.yaml", "format version 7"]);
}

#[test]
fn nothing_stored_names_the_folder_that_the_project_was_in() {
    let (scratch, moved) = (with_every_file(), Scratch::new());
    let folder = scratch.path("").display().to_string();
    scratch.forget().run_args(["run", "--project", &folder]).exits(1);
    let random_part = scratch.path("").file_name().unwrap().to_str().unwrap().to_owned();
    for file in scratch.files("").into_iter().filter(|file| !file.starts_with(".cache")) {
        assert!(!crate::rigs::contains(&scratch.read(&file), random_part.as_bytes()), "{file}");
        moved.write(&file, scratch.read(&file));
    }
    moved.run("status").exits(1).says(&["error: art", "cut.glb"]);
    moved.run("run").exits(1).prints(&["read 0 assets, made 0 takes, wrote 0 files"]);
}
