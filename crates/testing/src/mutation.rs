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
const ODD_WORDS: [&str; 12] =
    ["", "0", "1", "-1", "65535", "4294967296", "18446744073709551615", "1e999", ".nan", "null", "[]", "é\u{202e}"];

/// `parse` must accept `sound`, refuse some damaged copies of it, give a remedy for each, and never panic.
#[track_caller]
pub fn assert_survives<T>(sound: &[u8], parse: impl Fn(&[u8]) -> Result<T>) {
    parse(sound).unwrap();
    let count = env::var("RIGLINE_MUTANTS").map_or(USUAL_COUNT, |count| count.parse().unwrap());
    let (mut refused, mut panicked) = (0, Vec::new());
    for seed in 0..count {
        let (mut rng, mut bytes) = (ChaCha8Rng::seed_from_u64(seed), sound.to_vec());
        (0..rng.random_range(1..=3)).for_each(|_| damage(&mut bytes, &mut rng));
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

fn damage(bytes: &mut Vec<u8>, rng: &mut impl Rng) {
    if bytes.is_empty() {
        return;
    }
    let [at, other] = [(); 2].map(|()| rng.random_range(..bytes.len()));
    let stretch = at..bytes.len().min(at + rng.random_range(1..=16));
    let (place, new) = match rng.random_range(0..8) {
        0 => (at..bytes.len(), Vec::new()),
        1 => (at..at + 1, vec![rng.random()]),
        2 => (at..at + 1, vec![*SIGNS.choose(rng).unwrap()]),
        3 => (stretch.clone(), vec![0xff; stretch.len()]),
        4 => (stretch.clone(), bytes[stretch].repeat(rng.random_range(0..3))),
        5 => (word(bytes, at), bytes[word(bytes, other)].to_vec()),
        6 => (word(bytes, at), ODD_WORDS.choose(rng).unwrap().as_bytes().to_vec()),
        _ => {
            let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |further| at + further);
            (word(bytes, digit), ODD_WORDS.choose(rng).unwrap().as_bytes().to_vec())
        }
    };
    bytes.splice(place, new);
}

/// The name or number around a place.
fn word(bytes: &[u8], at: usize) -> Range<usize> {
    let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    at - bytes[..at].iter().rev().take_while(belongs).count()..at + bytes[at..].iter().take_while(belongs).count()
}
