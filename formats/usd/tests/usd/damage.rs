//! Files that were cut short or corrupted.

use rigline_scene::{NoSideFiles, Space};
use rigline_usd::Encoding;

use crate::{random::Dice, scenes::*};

fn sample(encoding: Encoding) -> Vec<u8> {
    let mut raw = textured().into_raw();
    raw.clips.push(clip("spin", vec![turn(2, 1.0)]));
    rigline_usd::write(&checked(raw), encoding, Space::STANDARD, "a").unwrap().bytes
}

#[test]
fn a_file_cut_anywhere_is_refused_as_truncated() {
    for encoding in ENCODINGS {
        let bytes = sample(encoding);
        // A text layer that ends before its first prim opens is valid, or else has a syntax error.
        let first = if encoding == Encoding::Usda { bytes.len() / 8 } else { 8 };
        for length in (first..bytes.len() - 1).step_by(23) {
            let error = rigline_usd::read(&bytes[..length], "a.usd", &NoSideFiles).map(drop).unwrap_err();
            assert!(error.cause.contains("truncated"), "{encoding:?} cut to {length}: {error}");
        }
    }
}

#[test]
fn damage_is_found_before_it_can_cause_a_panic() {
    let mut dice = Dice::new(1);
    for (encoding, rounds) in [(Encoding::Usdc, 1500), (Encoding::Usda, 400), (Encoding::Usdz, 100)] {
        let (sound, mut refused) = (sample(encoding), 0);
        for round in 0..rounds {
            let mut bytes = sound.clone();
            bytes[dice.below(sound.len())] = [0, 0xff, dice.below(256) as u8][dice.below(3)];
            if let Err(error) = rigline_usd::read(&bytes, "a.usd", &NoSideFiles) {
                assert!(!error.cause.contains("reader stopped"), "{encoding:?}, round {round}");
                refused += 1;
            }
        }
        assert!(refused > rounds / 10, "{encoding:?}: {refused}");
    }
}

#[test]
fn no_type_or_flag_of_a_value_gets_past_the_check() {
    const ARRAY_OF_QUATERNIONS: [u8; 5] = [0, 0, 0, 17, 0x80];
    let sound = sample(Encoding::Usdc);
    let key = sound.windows(5).position(|bytes| bytes == ARRAY_OF_QUATERNIONS).unwrap() - 3;
    let mut refused = 0;
    for (code, flags) in (0..64).flat_map(|code| (0..8).map(move |flags| (code, flags << 5))) {
        let mut bytes = sound.clone();
        bytes[key..key + 8].copy_from_slice(&[0, 0, 0, 0, 0, 0, code, flags]);
        if let Err(error) = rigline_usd::read(&bytes, "a.usd", &NoSideFiles) {
            assert!(!error.cause.contains("reader stopped"), "type {code}, flags {flags:#x}");
            refused += 1;
        }
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn an_unknown_version_is_named() {
    let mut bytes = sample(Encoding::Usdc);
    bytes[9] = 40;
    assert!(rigline_usd::read(&bytes, "a.usdc", &NoSideFiles).map(drop).unwrap_err().cause.contains("0.40"));
}
