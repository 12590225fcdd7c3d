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
    for file in scratch.files_with_manifests("").into_iter().filter(|file| !file.starts_with(".cache")) {
        assert!(!crate::rigs::contains(&scratch.read(&file), random_part.as_bytes()), "{file}");
        moved.write(&file, scratch.read(&file));
    }
    moved.run("status").exits(1).says(&["error: art", "cut.glb"]);
    moved.run("run").exits(1).prints(&["read 0 assets, made 0 takes, wrote 0 files"]);
}

/// Makes the results look like those of another version, whose starter is another and whose takes would differ.
fn upgrade(scratch: &Scratch) {
    let other = Value::from("1".repeat(32));
    for file in scratch.json_files(".rigline/results") {
        scratch.edit(&file, |record| {
            record["key"]["tool"] = other.clone();
            record["key"].get_mut("model").into_iter().for_each(|model| *model = other.clone());
            record["result"].get_mut("rig").into_iter().for_each(|rig| *rig = other.clone());
        });
    }
}

#[test]
fn an_upgrade_keeps_takes_to_review_rejections_and_requests() {
    let scratch = with_takes();
    scratch.run("reject lamp.glb walk").exits(0);
    scratch.run("run").exits(0);
    scratch.run("queue add lamp.glb jumps").exits(0);
    let takes = scratch.slot("walk")["takes"].clone();
    upgrade(&scratch);
    scratch.run("gc").exits(0).prints(&["removed 1 take"]);
    scratch.run("run").exits(0).prints(&["made 1 take,", "2 to review"]);
    assert_eq!(scratch.slot("walk")["takes"], takes);
    scratch.run("approve lamp.glb walk").exits(0);
    upgrade(&scratch);
    scratch.run("run").exits(0).prints(&["made 0 takes, wrote 1 file"]);
    assert_eq!(scratch.clips("out/lamp.glb"), ["walk"]);

    scratch.configure(&["model: another", WALK, LENIENT, TO_GLB]);
    scratch.run("queue").exits(0).prints(&["make lamp.glb `jumps`"]);
}

#[test]
fn an_upgrade_makes_automatic_takes_again() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    scratch.run("run").exits(0);
    upgrade(&scratch);
    scratch.run("run").exits(0).prints(&["made 2 takes"]);
}

#[test]
fn an_approval_holds_while_its_source_file_does_however_that_is_read() {
    let scratch = with_clips(&[CONVERT, LENIENT, TO_GLB]);
    scratch.run("run").exits(0);
    scratch.run("approve lamp.glb hop").exits(0);
    let decision = scratch.json_files("reviews").pop().unwrap();
    scratch.edit(&decision, |decision| decision["origin"] = "1".repeat(32).into());
    assert_eq!(scratch.forget().slot("hop")["state"], "approved");
    scratch.edit(&decision, |decision| decision["source_files"] = "1".repeat(32).into());
    assert_eq!(scratch.slot("hop")["state"], "stale");
}

#[test]
fn a_checkout_that_changes_line_ends_keeps_approvals() {
    let scratch = with_every_file();
    let exports = scratch.exports();
    fs::remove_file(scratch.path("art/cut.glb")).unwrap();
    for file in scratch.json_files("reviews").into_iter().chain(["art/arm.bvh", "pipeline.yaml"].map(String::from)) {
        let text = String::from_utf8(scratch.read(&file)).unwrap();
        scratch.write(&file, text.lines().map(|line| format!("{line}\r\n")).collect::<String>());
    }
    scratch.forget().run("run --require-approved").exits(0).prints(&["made 0 takes"]);
    assert!(scratch.exports() == exports);
}

#[test]
fn an_approval_exports_though_the_model_no_longer_knows_its_prompt() {
    let scratch = with_takes();
    scratch.run("approve lamp.glb").exits(0);
    let decision = scratch.json_files("reviews").pop().unwrap();
    scratch.edit(&decision, |decision| decision["source"]["prompt"] = "a lamp files its taxes".into());
    scratch.configure(&[&WALK.replace("walks", "files its taxes"), TO_GLB]).forget().run("run").exits(0);
    assert_eq!(scratch.clips("out/lamp.glb"), ["walk"]);
}
