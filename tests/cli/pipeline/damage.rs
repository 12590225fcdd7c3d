//! Each file that a project stores or is configured by, damaged at random. `PROPTEST_CASES` sets how often.

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use super::*;

/// With no `/` and no `..` among them, no damaged path can lead out of the scratch folder.
const TOKENS: [&[u8]; 16] = [
    b"",
    b"0",
    b"-1",
    b"1e999",
    b"99999999999999999999",
    b"4000000000",
    b"null",
    b"\"",
    b"[",
    b"{",
    b"}",
    b",",
    b"\n",
    b"*",
    b"\0",
    b"\xff\xfe",
];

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

/// Cuts the file short, flips a bit, or puts a token in the place of some bytes or of a number.
fn damaged(bytes: &[u8], kind: u8, place: Index, length: usize, token: &[u8]) -> Vec<u8> {
    let (mut bytes, at) = (bytes.to_vec(), place.index(bytes.len()));
    let from = |at: usize, is_digit| (at..bytes.len()).find(|&at| bytes[at].is_ascii_digit() == is_digit);
    let number = from(at, true).map_or(at..at, |start| start..from(start, false).unwrap_or(start));
    match kind {
        0 => bytes.truncate(at),
        1 => bytes[at] ^= 1 << (length % 5),
        2 => drop(bytes.splice(at..bytes.len().min(at + length), token.iter().copied())),
        _ => drop(bytes.splice(number, token.iter().copied())),
    }
    bytes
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
    proptest!(config, |(target: Index, kind in 0..4_u8, place: Index, length in 0..12_usize, token: Index)| {
        let target = *target.get(&targets);
        for name in sound.files("").iter().filter(|name| !files.contains_key(*name)) {
            fs::remove_file(sound.path(name)).unwrap();
        }
        files.iter().for_each(|(name, bytes)| _ = sound.write(name, bytes));
        fs::remove_dir_all(sound.path("out")).unwrap();
        sound.write(target, damaged(&files[target], kind, place, length, TOKENS[token.index(TOKENS.len())]));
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
