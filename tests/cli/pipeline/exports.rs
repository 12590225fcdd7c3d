//! The export folder equals what is approved, and what a person made stays.

use std::path::Path;

use super::*;
use crate::rigs::{PNG, write_textured_lamp};

const GATE: &str = "run --require-approved";
const SPLIT: &str = "exports: [{ path: 'out/{asset}@{clip}.glb' }]";

impl Scratch {
    /// Leaves what a fresh clone would have, with `out/` committed.
    fn forget_the_store(&self) -> &Self {
        [".rigline", ".cache"].into_iter().for_each(|folder| drop(fs::remove_dir_all(self.path(folder))));
        self
    }

    fn append(&self, file: &str, text: &str) -> &Self {
        self.write(file, [self.read(file), text.into()].concat())
    }

    /// As after rigline 0.1.0, which wrote none.
    fn forget_the_manifests(&self) -> &Self {
        fs::remove_dir_all(self.path("out/.rigline-manifests")).unwrap();
        self
    }
}

/// The lamp's `sway` and `hop`, approved by a person and exported.
fn approved(lines: &[&str]) -> Scratch {
    let scratch = with_clips(&[&[LENIENT], lines].concat());
    for command in ["run", "approve lamp.glb", GATE] {
        scratch.run(command).exits(0);
    }
    scratch
}

/// `a.bvh` and `b.bvh`, exported under automatic approval.
fn with_arms(exports: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("art/a.bvh", arm(0)).write("art/b.bvh", arm(1)).configure(&[AUTOMATIC, CONVERT, LENIENT, exports]);
    scratch.run(GATE).exits(0);
    scratch
}

#[test]
fn an_edited_export_stays_and_an_unedited_one_is_replaced_even_in_a_fresh_clone() {
    for extension in ["glb", "gltf", "fbx", "usda", "usdz", "bvh"] {
        let scratch = with_arms(&format!("exports: [{{ path: 'out/{{asset}}.{extension}' }}]"));
        let [a, b] = ["a", "b"].map(|name| format!("out/{name}.{extension}"));
        let (edited, unedited) = (scratch.append(&a, " ").read(&a), scratch.exports());
        scratch.write("art/b.bvh", arm(2)).forget_the_store().run("run").exits(1).says(&[
            &a,
            "edited since",
            "--overwrite",
        ]);
        assert!(scratch.read(&a) == edited && scratch.exports() != unedited, "{extension}");
        scratch.run(&format!("diff art/b.bvh {b}")).exits(0);
        scratch.run(&format!("{GATE} --overwrite")).exits(0);
        assert!(scratch.read(&a) != edited);
    }
}

#[test]
fn a_refusal_names_every_file_that_overwrite_would_replace_and_changes_none() {
    let scratch =
        with_arms("exports: [{ path: 'out/{asset}.fbx' }, { path: 'out/{asset}.usda' }, { path: 'out/{asset}.bvh' }]");
    let before = scratch.append("out/a.usda", " ").append("out/a.bvh", " ").exports();
    scratch.write("art/a.bvh", arm(2)).run("run").exits(1).says(&["out/a.usda", "out/a.bvh"]);
    assert!(scratch.exports() == before);
}

#[test]
fn a_side_file_that_one_export_brings_up_to_date_is_no_edit_of_another() {
    let (scratch, exports) =
        (Scratch::new(), ["gltf", "usda", "glb"].map(|end| format!("{{ path: 'out/{{asset}}.{end}' }}")));
    write_textured_lamp(&scratch, "art", "paint.png");
    scratch.configure(&[CONVERT, LENIENT, AUTOMATIC, &format!("exports: [{}]", exports.join(", "))]);
    scratch.write("art/paint.png", PNG).run("run").exits(0);
    let files = scratch.files("out");
    scratch.write("art/paint.png", [PNG, b"1"].concat()).run(GATE).exits(0);
    scratch.forget_the_manifests().write("art/paint.png", [PNG, b"2"].concat()).run(GATE).exits(0);
    assert!(scratch.files("out") == files && scratch.read("out/lamp_textures/paint.png").ends_with(b"2"));
}

#[test]
fn a_checkout_that_changes_line_ends_is_no_edit() {
    let scratch = with_arms("exports: [{ path: 'out/{asset}.usda' }]");
    for file in ["out/a.usda", "out/.rigline-manifests/a.usda.json"] {
        scratch.write(file, String::from_utf8(scratch.read(file)).unwrap().replace('\n', "\r\n"));
    }
    scratch.write("art/a.bvh", arm(2)).forget_the_store().run(GATE).exits(0);
}

#[test]
fn no_baseline_lets_an_edited_export_through_the_gate() {
    let scratch = with_arms(&format!("{TO_GLB}\nbaseline: known.json"));
    scratch.append("out/a.glb", " ").run("run --write-baseline").exits(0);
    scratch.run(GATE).exits(1).says(&["out/a.glb"]);
}

#[test]
fn what_another_command_or_project_wrote_is_not_this_projects() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, "exports: [{ path: 'out/{asset}.fbx' }]"]);
    scratch.run("convert art/lamp.glb out/lamp.fbx --fps 5").exits(0);
    let by_hand = scratch.exports();
    scratch.run("run").exits(1).says(&["out/lamp.fbx", "did not write"]);
    assert!(scratch.exports() == by_hand);
    scratch.run("export --overwrite").exits(0);

    let config = ["version: 1", AUTOMATIC, CONVERT, LENIENT, "exports: [{ path: '../out/{asset}.fbx' }]"];
    scratch.write("other/pipeline.yaml", config.join("\n")).write("other/arm.bvh", arm(0));
    scratch.run(&format!("{GATE} --project other")).exits(0);
    scratch.run("gc --exports").exits(0);
    scratch.run(GATE).exits(0);
    assert_eq!(scratch.files("out"), ["arm.fbx", "lamp.fbx"]);
    scratch.write("other/lamp.bvh", arm(0)).run("run --project other").exits(1).says(&["lamp.fbx", "did not write"]);
}

#[test]
fn the_first_releases_exports_are_known_with_no_record() {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases/0.1.0/project/exported");
    let exports = "exports: [{ path: 'out/{asset}.glb' }, { path: 'out/{asset}.fbx' }]";
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, exports]);
    let put = |old: &str, file: &str| scratch.write(format!("out/{file}"), fs::read(released.join(old)).unwrap());
    scratch.write("art/hero.glb", fixture("humanoid"));
    put("lamp.glb", "lamp.glb");
    put("hero@dance_take.fbx", "hero.fbx");
    put("hero.glb", "gone.glb").run(GATE).exits(1).says(&["out/gone.glb", "gc --exports"]).prints(&["wrote 4 files"]);
    scratch.run("gc --exports").exits(0).prints(&["removed out/gone.glb"]);
    scratch.run(GATE).exits(0);

    // It has nodes that the asset lacks, so it is not that asset's export as it was written.
    put("hero.glb", "lamp.glb").forget_the_manifests().forget_the_store();
    scratch.run("run").exits(1).says(&["out/lamp.glb", "someone's work"]);
}

#[test]
fn the_store_alone_tells_that_an_export_with_no_manifest_was_edited() {
    let scratch = with_arms("exports: [{ path: 'out/{asset}.bvh' }]");
    scratch.forget_the_manifests().append("out/a.bvh", "\n").append("out/b.bvh", "\n");
    let edited = scratch.exports();
    fs::remove_file(scratch.path("art/b.bvh")).unwrap();
    scratch.run("run").exits(1).says(&["out/a.bvh", "edited since"]);
    scratch.run("reject a.bvh").exits(0);
    scratch.run("run").exits(0);
    scratch.run("gc").exits(0);
    scratch.run("gc --exports").exits(0).says(&["out/a.bvh", "out/b.bvh", "edited since"]);
    assert!(scratch.exports() == edited);
}

#[test]
fn a_rejected_clip_is_withdrawn_with_a_cold_cache_and_a_line_says_so() {
    let scratch = approved(&[CONVERT, SPLIT]);
    let (hop, manifest) = ("out/lamp@hop.glb", "out/.rigline-manifests/lamp@hop.glb.json");
    let before = [hop, manifest].map(|file| scratch.read(file));
    scratch.run("reject lamp.glb hop").exits(0);
    let run = scratch.forget_the_store().run(GATE).exits(0);
    run.prints(&["removed out/lamp@hop.glb", "art/lamp.glb is exported without `hop` (rejected)"]);
    assert!(scratch.files("out") == ["lamp@sway.glb"] && !scratch.path(manifest).exists());

    // A merge brings it back.
    scratch.write(hop, &before[0]).write(manifest, &before[1]);
    assert_eq!(scratch.run(&format!("{GATE} --json")).exits(0).json()["removed"], serde_json::json!([hop]));

    scratch.write(hop, &before[0]).write(manifest, &before[1]).append(hop, " ");
    scratch.run(GATE).exits(1).says(&[hop, "edited since"]);
    assert!(scratch.path(hop).exists());
}

#[test]
fn an_asset_that_is_written_without_some_clips_says_which() {
    let scratch = with_clips(&[CONVERT, LENIENT, TO_GLB]);
    scratch.run("run").exits(0);
    scratch.run("approve lamp.glb sway").exits(0);
    let left_out = serde_json::json!([{ "file": "art/lamp.glb", "clip": "hop", "reason": "to review" }]);
    assert_eq!(scratch.run("export --json").exits(0).json()["left_out"], left_out);
    scratch.forget().configure(&["jobs: { all: { convert: { clips: sway } } }", LENIENT, TO_GLB]);
    scratch.run("run").exits(0).prints(&["without `hop` (in no job)"]);

    scratch.write("art/b.glb", fixture("lamp")).write("art/bow.glb", glb(animated("lamp")));
    let moved =
        |clips: &str| format!("jobs: {{ a: {{ assets: b.glb, retarget: {{ from: bow.glb, clips: '{clips}' }} }} }}");
    scratch.forget().configure(&[AUTOMATIC, &moved("*"), LENIENT, TO_GLB]).run("run").exits(0);
    scratch.configure(&[AUTOMATIC, &moved("hop"), LENIENT, TO_GLB]);
    scratch.run("run").exits(0).prints(&["art/b.glb is exported without `sway` (in no job)"]);
}

#[test]
fn the_exports_of_deleted_and_renamed_assets_fail_the_gate_until_they_are_pruned() {
    let scratch = with_arms("exports: [{ path: 'out/{asset}.gltf' }]");
    write_textured_lamp(&scratch, "art", "paint.png");
    scratch.write("art/paint.png", PNG).run("run").exits(0);
    fs::remove_file(scratch.path("art/lamp.gltf")).unwrap();
    fs::rename(scratch.path("art/a.bvh"), scratch.path("art/c.bvh")).unwrap();
    scratch.write("out/b.gltf.meta", "an engine's").forget_the_store();

    scratch.run("run").exits(0).says(&["out/a.gltf and 1 more"]);
    scratch.run(GATE).exits(1).says(&["out/a.gltf", "export of a.bvh", "out/lamp.gltf", "gc --exports"]);
    assert_eq!(scratch.run("status --json").exits(0).json()["orphans"][1]["file"], "out/lamp.gltf");
    let before = scratch.exports();
    scratch.run("gc").exits(0);
    scratch.run("gc --exports --dry-run").exits(0).prints(&["would remove out/lamp.bin"]);
    assert!(scratch.exports() == before);
    assert_eq!(scratch.run("gc --exports --json").exits(0).json()["exports"].as_array().unwrap().len(), 5);
    assert_eq!(scratch.files("out"), ["b.bin", "b.gltf", "b.gltf.meta", "c.bin", "c.gltf"]);
    scratch.run(GATE).exits(0);
}

#[test]
fn a_strangers_asset_fails_the_gate_unless_it_is_ignored_and_is_never_pruned() {
    let scratch = with_arms(TO_GLB);
    scratch
        .write("out/props/mine.glb", fixture("lamp"))
        .run(GATE)
        .exits(1)
        .says(&["out/props/mine.glb", ".riglineignore"]);
    scratch.run("gc --exports").exits(0).says(&["mine.glb"]);
    scratch.write("out/.riglineignore", "props/").run(GATE).exits(0);
    assert!(scratch.read("out/props/mine.glb") == fixture("lamp"));
}

#[test]
fn a_pattern_that_matches_nothing_fails_the_gate_and_changes_no_export() {
    let scratch = approved(&[CONVERT, TO_GLB]);
    scratch.run("reject lamp.glb hop").exits(0);
    scratch.run(GATE).exits(0);
    let before = scratch.write("art/fish.glb", fixture("fish")).exports();
    let job = |keys: &str| format!("jobs: {{ all: {{ {keys} }} }}\n{TO_GLB}");
    let target = |keys: &str| {
        format!(
            "{}\nexports: [{{ path: 'out/{{asset}}.glb', {keys} }}]",
            "jobs: { all: { assets: lamp.glb, convert: {} } }"
        )
    };
    for (config, pattern) in [
        (job("assets: lmap.glb, convert: {}"), "`lmap.glb`"),
        (job("assets: lamp.glb, convert: { clips: [hop, swya] }"), "`swya`"),
        (job("assets: lamp.glb, retarget: { from: mocap }"), "`mocap`"),
        (job("assets: lamp.glb, retarget: { from: fish.glb }"), "`fish.glb` has a clip"),
        (target("assets: lmap.glb"), "`lmap.glb`"),
        (target("clips: swya"), "`swya`"),
    ] {
        scratch.configure(&[LENIENT, &config]).run("run").exits(0).says(&[pattern]);
        scratch.forget_the_store().run(GATE).exits(1).says(&["error: pipeline.yaml", pattern]);
        scratch.run("gc --exports").exits(1).says(&[pattern]);
        assert!(scratch.exports() == before, "{config}");
    }
    scratch
        .configure(&[LENIENT, &job("assets: [lamp.glb, fihs.glb], convert: {}")])
        .run(GATE)
        .exits(1)
        .says(&["`fihs.glb`"]);
    scratch.configure(&[LENIENT, &job("assets: [lamp.glb, '*.bvh'], convert: {}")]).run(GATE).exits(0);
}

#[test]
fn a_source_that_cannot_be_read_takes_no_clip_out_of_an_export() {
    let scratch =
        with_clips(&[AUTOMATIC, "jobs: { a: { assets: b.glb, retarget: { from: lamp.glb } } }", LENIENT, TO_GLB]);
    scratch.write("art/b.glb", fixture("lamp")).run("run").exits(0);
    scratch.write("art/lamp.glb", "glTF").run("run").exits(1).says(&["b.glb: its export stays"]);
    assert_eq!(scratch.clips("out/b.glb"), ["sway", "hop"]);
}

#[test]
fn an_exports_path_does_not_change_because_another_file_appeared() {
    let scratch = with_arms(TO_GLB);
    let before = scratch.read("out/a.glb");
    scratch.write("art/a.glb", fixture("lamp"));
    for _ in 0..2 {
        scratch.forget_the_store().run(GATE).exits(0).says(&["shares its name"]);
        assert!(scratch.files("out") == ["a.glb", "a_glb.glb", "b.glb"] && scratch.read("out/a.glb") == before);
    }
    // An asset that no job has takes no name, even where nothing tells who had it.
    scratch.forget().configure(&[AUTOMATIC, "jobs: { all: { assets: a.bvh, convert: {} } }", LENIENT, TO_GLB]);
    scratch.run(GATE).exits(0);
    assert!(scratch.files("out") == ["a.glb"] && scratch.read("out/a.glb") == before);
}

#[test]
fn every_export_option_is_a_key_of_the_configuration() {
    let options =
        "split_clips: true, clips: 'h*', rename_clips: [hop=Jump], up: z, unit: 0.01, fps: '12', tolerance: 0.01";
    let scratch = approved(&[CONVERT, &format!("exports: [{{ path: 'out/{{asset}}.fbx', {options} }}]")]);
    let flags = "--split-clips --clip h* --rename-clip hop=Jump --to-up z --to-unit cm --fps 12";
    scratch.run(&format!("convert art/lamp.glb direct/lamp.fbx {flags}")).exits(0);
    assert!(
        scratch.files("out") == ["lamp@Jump.fbx"]
            && scratch.read("out/lamp@Jump.fbx") == scratch.read("direct/lamp@Jump.fbx")
    );

    scratch.configure(&[CONVERT, "exports: [{ path: 'out/{asset}.fbx', tolerance: 0 }]"]);
    assert!(!scratch.run("export").exits(1).says(&["`tolerance` in pipeline.yaml"]).stderr.contains("--no-verify"));
    for (keys, words) in
        [("asset: a", "did you mean `assets`"), ("fp: 30", "did you mean `fps`"), ("fps: 0", "1 to 1000")]
    {
        scratch
            .configure(&[&format!("exports:\n  - path: out/a.glb\n    {keys}")])
            .run("run")
            .exits(2)
            .says(&["line 5", words]);
    }
}

#[test]
fn brackets_in_folder_names_are_text_in_every_pattern() {
    let scratch = Scratch::new();
    for name in ["Kit[Standard]/a", "Kit[Standard]/wip[old]/b", "Kit[Standard]/[x] cut/c", "Kit[Standard]/d", "Kits/e"]
    {
        scratch.write(format!("{name}.bvh"), arm(0));
    }
    let assets = "assets: { include: 'Kit[Standard]/**/*.bvh', ignore: ['wip[old]/'] }";
    let jobs = "jobs: { all: { assets: 'Kit[Standard]/*.bvh', convert: {} } }";
    scratch.write("pipeline.yaml", ["version: 1", assets, AUTOMATIC, jobs, LENIENT, TO_GLB].join("\n"));
    scratch.write(".riglineignore", "[x] cut/\nKit[Standard]/[d-f].bvh").run(GATE).exits(0).prints(&["1 asset,"]);
    assert_eq!(scratch.files("out"), ["Kit[Standard]/a.glb"]);
}

#[test]
fn check_leaves_a_projects_exports_out_unless_they_are_named() {
    let scratch = with_arms(TO_GLB);
    for (paths, files) in [(".", 2), (". --config pipeline.yaml", 2), ("out", 2), (". out/a.glb", 3)] {
        assert_eq!(scratch.run(&format!("check {paths} --json")).json()["files"], files, "{paths}");
    }
}
