//! Each file that a project stores or is configured by, damaged at random. `PROPTEST_CASES` sets how often.

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use rigline_testing::mutation::damaged;

use super::*;

/// `a.bvh` has decisions and a request, and `b.bvh` is the asset that must not suffer.
fn project() -> Scratch {
    let scratch = Scratch::new();
    let jobs = "jobs:\n  own: { assets: a.bvh, convert: {} }\n  other: { assets: b.bvh, convert: {}, approval: automatic }\n  \
                moved: { assets: a.bvh, retarget: { from: b.bvh } }";
    let prompts = "  new: { assets: c.bvh, generate: { prompts_file: shots.csv, takes: 2, seconds: 1.5 } }";
    let exports = "exports: [{ path: 'out/{asset}.glb', fps: 30 }]";
    scratch.write("art/a.bvh", arm(0)).write("art/b.bvh", arm(1)).write("art/cut.glb", "glTF");
    scratch.write("shots.csv", "name,prompt,seconds,assets\ngo,\"it walks, slowly\",1.5,*.bvh\n");
    scratch.write("art/.riglineignore", "wip\n*_old.*\n").configure(&[
        "model: absent",
        LENIENT,
        exports,
        jobs,
        prompts,
    ]);
    scratch.run("run").exits(1);
    for line in ["approve a.bvh clip", "reject a.bvh b", "queue priority a.bvh clip"] {
        scratch.run(line).exits(0);
    }
    scratch.run("run").exits(1);
    assert_eq!(scratch.files("out"), ["a.glb", "b.glb"]);
    scratch
}

#[test]
fn a_damaged_file_causes_no_panic_and_stops_no_other_asset() {
    let sound = project();
    let files: BTreeMap<String, Vec<u8>> =
        sound.files("").into_iter().map(|name| (name.clone(), sound.read(name))).collect();
    let is_target = |name: &&String| {
        [".json", ".clip", ".yaml", ".csv", ".riglineignore", ".db"].iter().any(|end| name.ends_with(end))
    };
    let targets: Vec<&String> = files.keys().filter(is_target).collect();
    let config = ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(target: Index, seed: u64)| {
        let target = *target.get(&targets);
        let bytes = damaged(&files[target], seed);
        // No damaged path may lead out of the scratch folder.
        prop_assume!(!bytes.windows(2).any(|pair| matches!(pair, b"'/" | b" /" | b"..")) || !target.ends_with(".yaml"));
        for name in sound.files("").iter().filter(|name| !files.contains_key(*name)) {
            fs::remove_file(sound.path(name)).unwrap();
        }
        files.iter().for_each(|(name, bytes)| _ = sound.write(name, bytes));
        fs::remove_dir_all(sound.path("out")).unwrap();
        sound.write(target, bytes);
        let run = sound.run("run --jobs 1");
        let is_configuration = !target.starts_with('.') && !target.starts_with("reviews");
        prop_assert!(matches!(run.code, Some(0 | 1)) || is_configuration && run.code == Some(2), "{target}: {run:?}");
        if !is_configuration {
            // The run that finds its own take damaged removes it, and the next makes it again.
            let is_exported = || sound.path("out/b.glb").exists();
            if !is_exported() && target.starts_with(".rigline/takes") {
                sound.run("run --jobs 1");
            }
            let is_own = || run.stderr.contains("b.bvh: ") && target.starts_with(".rigline/results");
            prop_assert!(is_exported() || is_own(), "{target}: {run:?}");
        }
    });
}
