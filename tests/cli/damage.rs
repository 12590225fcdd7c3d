//! Cut and mutated files through every reader, and what those accept through every writer.
//!
//! `RIGLINE_DAMAGE_FILES` is the number for each kind of file. `RIGLINE_DAMAGE_SAMPLES` names a folder with more files
//! to start from.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::Path,
};

use rigline_testing::mutation::damaged;
use serde_json::Value;
use walkdir::WalkDir;

use crate::{
    rigs::{FLAG, with_lamp},
    scratch::Scratch,
};

const BATCH: usize = 500;
const OUTPUTS: [&str; 7] = ["glb", "fbx", "usdc", "bvh", "gltf", "usda", "usdz"];
/// Words of an error that only a crash, a runaway or a fault in a writer gives.
const ALARMS: [&str; 3] = ["died", "reading it took", "bug in rigline"];

#[test]
#[allow(clippy::print_stdout, reason = "a long run reports its counts")]
fn no_damaged_file_crashes_a_reader_or_leaves_part_of_an_output() {
    let count: usize = env::var("RIGLINE_DAMAGE_FILES").map_or(70, |count| count.parse().unwrap());
    let (folder, mut faults) = (own_samples(), Vec::new());
    for (kind, samples) in samples_by_kind(&folder) {
        let mut converted = 0;
        let batches = count.div_ceil(BATCH).max(OUTPUTS.len());
        for (batch, to) in (0..batches).zip(OUTPUTS.iter().cycle()) {
            let scratch = Scratch::new();
            for buffer in folder.files("").iter().filter(|file| file.ends_with(".bin")) {
                scratch.write(format!("in/{buffer}"), folder.read(buffer));
            }
            for number in (batch..count).step_by(batches) {
                scratch.write(
                    format!("in/{number}.{kind}"),
                    damaged(&samples[number / batches % samples.len()], number as u64),
                );
            }
            let report = scratch.run(&format!("convert in out --to {to} --json")).json();
            converted += report["converted"].as_u64().unwrap();
            faults.extend(alarms(&scratch, &report, to));
        }
        println!("{kind:>8}: {count} damaged files from {} samples, of which {converted} convert", samples.len());
        // An archive's checksums catch nearly all damage.
        let least = u64::from(kind != "usdz");
        assert!((least..count as u64).contains(&converted), "{kind}: the damage is too light or too heavy");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Each file at fault is kept, under the name that its line starts with.
fn alarms(scratch: &Scratch, report: &Value, to: &str) -> Vec<String> {
    let (mut claimed, mut alarms) = (BTreeSet::new(), Vec::new());
    for asset in report["assets"].as_array().unwrap() {
        for output in asset["outputs"].as_array().unwrap() {
            let files = output["side_files"].as_array().unwrap().iter().chain([&output["file"]]);
            claimed.extend(files.map(|file| file.as_str().unwrap()["out/".len()..].replace('\\', "/")));
        }
        let (input, error) = (Path::new(asset["input"].as_str().unwrap()), asset["error"].to_string());
        if ALARMS.iter().any(|alarm| error.contains(alarm)) {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(input.file_name().unwrap());
            fs::copy(scratch.path(input), &kept).unwrap();
            alarms.push(format!("{} to {to}: {error}", kept.display()));
        }
    }
    assert_eq!(BTreeSet::from_iter(scratch.files("out")), claimed, "the files on disk are not those reported");
    alarms
}

fn own_samples() -> Scratch {
    let scratch = with_lamp();
    scratch.write("flag.text.fbx", FLAG);
    scratch.write("draco.glb", include_bytes!("../../formats/gltf/tests/gltf/inputs/column_draco.glb"));
    scratch.write("meshopt.glb", include_bytes!("../../formats/gltf/tests/gltf/inputs/column_meshopt.glb"));
    for to in OUTPUTS {
        scratch.run(&format!("convert flag.text.fbx flag.{to}")).exits(0);
        scratch.run(&format!("convert lamp.glb sway.{to} --clip sway --fps 4")).exits(0);
    }
    scratch
}

/// A kind is an extension, or `text.fbx`.
fn samples_by_kind(own: &Scratch) -> BTreeMap<String, Vec<Vec<u8>>> {
    let folders = [Some(own.path("")), env::var_os("RIGLINE_DAMAGE_SAMPLES").map(Into::into)];
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for file in folders.iter().flatten().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()).flatten() {
        if let Some(extension) = OUTPUTS.iter().find(|to| file.path().extension().is_some_and(|own| own == **to)) {
            let bytes = fs::read(file.path()).unwrap();
            let is_text_fbx = *extension == "fbx" && !bytes.starts_with(b"Kaydara");
            kinds.entry(if is_text_fbx { "text.fbx" } else { extension }.to_owned()).or_default().push(bytes);
        }
    }
    kinds
}
