//! Damaged copies of a sound file, for the tests of a parser. `RIGLINE_MUTANTS` sets how many.

use std::{
    env,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
};

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rigline_base::error::Result;

const USUAL_COUNT: u64 = 100;
const SIGNS: &[u8] = b"{}[](),:;\"'#&*-.0 \t\r\n\0\x7f\x80\xff";
const ODD_WORDS: [&str; 16] = [
    "",
    "0",
    "1",
    "-1",
    "255",
    "65536",
    "2147483647",
    "4294967296",
    "18446744073709551615",
    "1e-40",
    "1e38",
    "1e999",
    "nan",
    "null",
    "[]",
    "é\u{202e}",
];
/// Sizes at their limits, and the bits of an infinite float and of the largest.
const ODD_INTEGERS: [u32; 8] = [0, 1, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX, 0x7f80_0000, 0x7f7f_ffff];

/// `parse` must accept `sound`, refuse some damaged copies of it, give a remedy for each, and never panic.
#[track_caller]
pub fn assert_survives<T>(sound: &[u8], parse: impl Fn(&[u8]) -> Result<T>) {
    parse(sound).unwrap();
    let count = env::var("RIGLINE_MUTANTS").map_or(USUAL_COUNT, |count| count.parse().unwrap());
    let (mut refused, mut panicked) = (0, Vec::new());
    for seed in 0..count {
        let bytes = damaged(sound, seed);
        match catch_unwind(AssertUnwindSafe(|| parse(&bytes).err())) {
            Ok(None) => {}
            Ok(Some(error)) => {
                assert!(!error.cause.is_empty() && !error.remedy.is_empty(), "seed {seed}: {error}");
                refused += 1;
            }
            Err(_) => panicked.push(seed),
        }
    }
    eprintln!("{refused} of {count} refused");
    assert!(panicked.is_empty(), "these seeds panic: {panicked:?}");
    assert!(refused > 0, "no damage is noticed");
}

/// The same for a safetensors file, and then for its header alone, which few changes would otherwise reach.
#[track_caller]
pub fn assert_tensors_survive<T>(sound: &[u8], parse: impl Fn(&[u8]) -> Result<T>) {
    assert_survives(sound, &parse);
    let (length, rest) = sound.split_first_chunk().unwrap();
    let (header, numbers) = rest.split_at(u64::from_le_bytes(*length) as usize);
    assert_survives(header, |header| parse(&[&(header.len() as u64).to_le_bytes(), header, numbers].concat()));
}

/// A copy that is cut short, or edited in up to three places.
pub fn damaged(sound: &[u8], seed: u64) -> Vec<u8> {
    let (mut rng, mut bytes) = (ChaCha8Rng::seed_from_u64(seed), sound.to_vec());
    if rng.random_ratio(1, 8) {
        bytes.truncate(rng.random_range(..sound.len().max(1)));
        return bytes;
    }
    let is_text = str::from_utf8(sound).is_ok();
    for _ in 0..rng.random_range(1..=3) {
        let (place, new) = edit(&bytes, is_text, &mut rng);
        bytes.splice(place, new);
    }
    bytes
}

/// Bytes to replace, and with what. Most edits of a binary file keep its length, so that its offsets still hold.
fn edit(bytes: &[u8], is_text: bool, rng: &mut impl Rng) -> (Range<usize>, Vec<u8>) {
    let [at, other] = [(); 2].map(|()| place(bytes.len(), rng));
    let span = |at: usize, length: usize| at..bytes.len().min(at + length);
    let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |further| at + further);
    let odd_word = ODD_WORDS.choose(rng).unwrap().as_bytes().to_vec();
    match (is_text, rng.random_range(0..10)) {
        (_, 0) => (span(at, 1), vec![rng.random()]),
        (true, 1) => (span(at, 1), vec![*SIGNS.choose(rng).unwrap()]),
        (true, 2) => (line(bytes, at), bytes[line(bytes, other)].repeat(rng.random_range(0..3))),
        (true, 3) => (span(at, rng.random_range(1..40)), Vec::new()),
        (true, 4) => (word(bytes, at), bytes[word(bytes, other)].to_vec()),
        (true, 5) => (word(bytes, at), odd_word),
        (true, _) => (word(bytes, digit), odd_word),
        (false, 1) => (span(at, 8), bytes[span(other, rng.random_range(0..16))].to_vec()),
        (false, 2) => (span(digit, 1), vec![rng.random_range(b'0'..=b'9')]),
        (false, 3..=5) => (span(at, 4), ODD_INTEGERS.choose(rng).unwrap().to_le_bytes().to_vec()),
        (false, _) => {
            let bit = 1 << rng.random_range(0..8);
            (span(at, 1), bytes[span(at, 1)].iter().map(|byte| byte ^ bit).collect())
        }
    }
}

/// Headers and tables lie at a file's ends, so those are hit most.
fn place(length: usize, rng: &mut impl Rng) -> usize {
    let near = rng.random_range(0..=length.min(4096));
    *[near, length - near, rng.random_range(0..=length)].choose(rng).unwrap()
}

fn line(bytes: &[u8], at: usize) -> Range<usize> {
    let start = bytes[..at].iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    start..bytes[at..].iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |end| at + end + 1)
}

/// The name or number around a place.
fn word(bytes: &[u8], at: usize) -> Range<usize> {
    let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    at - bytes[..at].iter().rev().take_while(belongs).count()..at + bytes[at..].iter().take_while(belongs).count()
}
