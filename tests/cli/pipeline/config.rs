use std::{fs, path::Path};

use serde_json::Value;

use super::*;

#[test]
fn the_demo_animates_all_ten_rigs() {
    let scratch = Scratch::new();
    scratch.run("init --demo demo").exits(0);
    scratch.run("run --project demo").exits(0).prints(&["10 assets, 21 clips: 21 approved"]);
    assert_eq!(scratch.files("demo/out").len(), 10);
    assert_eq!(scratch.clips("demo/out/humanoid.glb"), ["idle", "jump", "run", "walk", "wave"]);
    scratch.run("init --demo demo").exits(2).says(&["pipeline.yaml", "there already"]);
}

#[test]
fn init_fits_the_tree() {
    let scratch = Scratch::new();
    scratch.run("init").exits(2).says(&["--demo"]);
    scratch
        .write("my art: 1/a/arm.bvh", arm(0))
        .write("my art: 1/lamp.glb", fixture("lamp"))
        .write("out/notes.txt", "");
    scratch.run("init").exits(0);
    scratch.run("run --write-baseline").exits(0);
    assert_eq!(scratch.files("out2"), ["a/arm.glb", "lamp.glb"]);
}

#[test]
fn the_published_schema_is_current() {
    let published = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/pipeline.schema.json")).unwrap();
    let current = Scratch::new().run("init --schema").exits(0).json();
    assert!(serde_json::from_slice::<Value>(&published).unwrap() == current, "write it with `rigline init --schema`");
}

#[test]
fn a_fault_in_the_configuration_is_placed_before_any_work() {
    for (text, words) in [
        ("jobs:\n  a:\n    genrate: {}", &["line 5, column 5", "did you mean `generate`"][..]),
        ("approval: automatc", &["line 3", "`automatic`"]),
        (
            "jobs:\n  a:\n    generate:\n      prompts: { x: a lamp files its taxes }",
            &["line 6", "the nearest that it knows"],
        ),
        ("jobs:\n  a:\n    generate:\n      prompts: { x: '' }", &["line 6", "empty"]),
        ("jobs:\n  a:\n    generate: { takes: 0 }", &["line 5", "1 to 1000"]),
        ("jobs:\n  a:\n    assets: 'a[b'\n    convert: {}", &["line 5", "not a pattern"]),
        ("jobs: { a: { repairs: [ground] } }", &["job `a`", "exactly one"]),
        ("exports: [{ path: 'out/{aset}.glb' }]", &["line 3", "`{aset}`"]),
        ("exports: [{ path: 'out/{asset}.obj' }]", &["line 3", ".glb"]),
        ("exports: [{ path: 'art/{asset}.glb' }]", &["never written over"]),
        ("jobs: { a: { generate: { takes: two } } }", &["line 3", "not a whole number"]),
        ("approval:\u{a0}automatic\nmodel: starter", &["no-break space"]),
        ("jobs: { a: { generate: { prompts: { \"a\\nb\": it walks } } } }", &["line 3", "line break"]),
        ("checks: [{ rules: { foot_slid: {} } }]", &["line 3", "`foot_slide`"]),
    ] {
        let scratch = with_clips(&[text]);
        scratch.run("run").exits(2).says(&["pipeline.yaml"]).says(words);
        assert!(!scratch.path(".rigline").exists(), "{text}");
    }
    let unfinished = with_clips(&["jobs: { a: { generate: { prompts_file: shots.csv } } }"]);
    unfinished.write("shots.csv", "name,prompt\nwalk,it walks\nrun,\n");
    unfinished.run("status").exits(2).says(&["shots.csv: line 3", "the prompt is empty"]);
    Scratch::new().run("run").exits(2).says(&["rigline init"]);
    with_clips(&[]).run("status --project art").exits(2).says(&["the project above"]);
}

#[test]
fn prompts_come_from_a_spreadsheet_and_stay_text_in_file_names() {
    let jobs = "jobs: { a: { generate: { prompts_file: shots.csv } } }";
    let scratch = with_clips(&[AUTOMATIC, jobs, LENIENT, "exports: [{ path: 'out/{asset}@{clip}.glb' }]"]);
    scratch.write("shots.csv", "\u{feff}Name;Prompt;Seconds\r\n../$(up);a lamp walks;1,5\r\n;;\r\n");
    scratch.run("run").exits(0);
    assert_eq!(scratch.files("out"), ["lamp@_____up_.glb"]);
    let scene = read_glb(&scratch.read("out/lamp@_____up_.glb"));
    assert_eq!((scene.clips.len(), scene.clips[0].name.as_str()), (1, "../$(up)"));
    assert!((scene.clips[0].duration - 1.5).abs() < 0.04);
}

#[test]
fn ignored_files_and_earlier_exports_are_not_assets() {
    let scratch = Scratch::new();
    let config = format!("version: 1\nassets: {{ ignore: [wip/] }}\n{AUTOMATIC}\n{CONVERT}\n{LENIENT}\n{TO_GLB}");
    scratch.write("pipeline.yaml", config).write("a/.riglineignore", "# old\r*_old.*\r\n!keep_old.bvh\r\n");
    for name in ["wip/x", "a/x_old", "a/keep_old", "x_old"] {
        scratch.write(format!("{name}.bvh"), arm(0));
    }
    scratch.run("run").exits(0);
    scratch.run("run").exits(0).prints(&["2 assets"]);
    assert_eq!(scratch.files("out"), ["a/keep_old.glb", "x_old.glb"]);
}

#[test]
#[cfg(unix)]
fn a_loop_of_links_is_named_and_passed_over() {
    let scratch = with_clips(&[]);
    std::os::unix::fs::symlink(".", scratch.path("art/again")).unwrap();
    scratch.run("run").exits(0).says(&["art/again links to a folder above"]).prints(&["1 asset,"]);
}

#[test]
fn a_project_with_no_assets_does_not_pass() {
    Scratch::new()
        .write("art/notes.txt", "")
        .configure(&[])
        .run("run --require-approved")
        .exits(1)
        .says(&["no assets"]);
}

#[test]
fn no_export_replaces_another_or_a_stranger_s_file() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, "exports: [{ path: 'out/{asset}.glb' }]"]);
    for name in ["lamp", "a/arm", "b/arm", "mine"] {
        scratch.write(format!("art/{name}.bvh"), arm(0));
    }
    scratch.write("out/mine.glb", "by hand");
    scratch.run("run").exits(1).says(&["`out/arm.glb` collides", "did not write this file"]);
    assert_eq!(scratch.files("out"), ["lamp.glb", "lamp_bvh.glb", "mine.glb"]);
    assert_eq!(scratch.read("out/mine.glb"), b"by hand");
}

#[test]
fn retargeted_clips_with_no_name_take_their_files() {
    let scratch = Scratch::new();
    scratch.write("art/mocap/bow.bvh", arm(0)).write("art/mocap/nod.bvh", arm(1)).write("art/arm.bvh", arm(2));
    scratch.configure(&["jobs: { a: { assets: arm.bvh, retarget: { from: mocap } } }", LENIENT]);
    scratch.run("run").exits(0);
    assert_eq!(["bow", "nod"].map(|clip| scratch.slot(clip)["state"].clone()), ["to_review"; 2]);
}

#[test]
fn a_job_retargets_clips_under_new_names() {
    let jobs = "jobs: { a: { assets: plain.glb, retarget: { from: lamp.glb, clips: sw*, name: '{asset}_{clip}' } } }";
    let scratch = with_clips(&[AUTOMATIC, jobs, LENIENT, TO_GLB]);
    scratch.write("art/plain.glb", fixture("lamp")).run("run").exits(0);
    assert_eq!(scratch.files("out"), ["plain.glb"]);
    let [source, moved] = ["art/lamp.glb", "out/plain.glb"].map(|file| read_glb(&scratch.read(file)));
    assert_eq!(scratch.clips("out/plain.glb"), ["lamp_sway"]);
    let [a, b] = [source, moved].map(|scene| scene.world(&scene.pose(&scene.clips[0], 0.2)));
    assert!(a.iter().zip(b).all(|(a, b)| a.abs_diff_eq(b, 1e-4)));
}
