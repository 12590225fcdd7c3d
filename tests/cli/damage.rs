//! Cut and mutated files through every reader, and what those accept through every writer.
//!
//! `RIGLINE_DAMAGE_FILES` is the number for each kind of file. `RIGLINE_DAMAGE_SAMPLES` names a folder with more files
//! to start from.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    ops::Range,
    path::Path,
};

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use regex::bytes::Regex;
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
const ODD_NUMBERS: [&str; 12] =
    ["0", "1", "-1", "2", "255", "65536", "2147483647", "4294967296", "1e-40", "1e38", "1e308", "nan"];
const ODD_WORDS: [u32; 8] = [0, 1, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX, 0x7f80_0000, 0x7f7f_ffff];

#[test]
#[allow(clippy::print_stdout, reason = "a long run reports its counts")]
fn no_damaged_file_crashes_a_reader_or_leaves_part_of_an_output() {
    let count: usize = env::var("RIGLINE_DAMAGE_FILES").map_or(70, |count| count.parse().unwrap());
    let (folder, mut faults) = (own_samples(), Vec::new());
    for (kind, samples) in samples_by_kind(&folder) {
        let (mut damage, mut converted) = (Damage::new(), 0);
        let batches = count.div_ceil(BATCH).max(OUTPUTS.len());
        for (batch, to) in (0..batches).zip(OUTPUTS.iter().cycle()) {
            let scratch = Scratch::new();
            for buffer in folder.files("").iter().filter(|file| file.ends_with(".bin")) {
                scratch.write(format!("in/{buffer}"), folder.read(buffer));
            }
            for number in (batch..count).step_by(batches) {
                scratch.write(format!("in/{number}.{kind}"), damage.apply(&samples[number / batches % samples.len()]));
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

struct Damage {
    random: ChaCha8Rng,
    number: Regex,
}

impl Damage {
    fn new() -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(1), number: Regex::new(r"-?[0-9][0-9.e-]*").unwrap() }
    }

    fn apply(&mut self, sample: &[u8]) -> Vec<u8> {
        let mut bytes = sample.to_vec();
        if self.random.random_ratio(1, 8) {
            bytes.truncate(self.random.random_range(0..sample.len()));
            return bytes;
        }
        for _ in 0..self.random.random_range(1..=3) {
            let (range, new) = self.edit(&bytes, str::from_utf8(sample).is_ok());
            bytes.splice(range, new);
        }
        bytes
    }

    /// Bytes to replace, and with what. Most edits of a binary file keep its length, so that its offsets still hold.
    fn edit(&mut self, bytes: &[u8], is_text: bool) -> (Range<usize>, Vec<u8>) {
        let (at, other) = (self.place(bytes.len()), self.place(bytes.len()));
        let span = |at: usize, length: usize| at..bytes.len().min(at + length);
        let line = |at: usize| {
            let start = bytes[..at].iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            start..bytes[at..].iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |end| at + end + 1)
        };
        let number = self.number.find_at(bytes, at).map_or(at..at, |found| found.range());
        match (is_text, self.random.random_range(0..8)) {
            (_, 0) => (span(at, 1), vec![self.random.random()]),
            (true, 1) => (line(at), Vec::new()),
            (true, 2) => (line(at).start..line(at).start, bytes[line(other)].to_vec()),
            (true, 3) => (span(at, self.random.random_range(1..40)), Vec::new()),
            (true, _) => (number, ODD_NUMBERS.choose(&mut self.random).unwrap().as_bytes().to_vec()),
            (false, 1) => (span(at, 8), bytes[span(other, self.random.random_range(0..16))].to_vec()),
            (false, 2) => (span(number.start, 1), vec![self.random.random_range(b'0'..=b'9')]),
            (false, 3 | 4) => (span(at, 4), ODD_WORDS.choose(&mut self.random).unwrap().to_le_bytes().to_vec()),
            (false, _) => {
                let bit = 1 << self.random.random_range(0..8);
                (span(at, 1), bytes[span(at, 1)].iter().map(|byte| byte ^ bit).collect())
            }
        }
    }

    /// Headers and tables lie at a file's ends, so those are hit most.
    fn place(&mut self, length: usize) -> usize {
        let near = self.random.random_range(0..=length.min(4096));
        *[near, length - near, self.random.random_range(0..=length)].choose(&mut self.random).unwrap()
    }
}
