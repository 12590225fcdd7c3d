//! Files that were cut short or corrupted.

use rigline_scene::{NoSideFiles, Space};
use rigline_usd::Encoding;

use crate::{layer, node, random::Dice, read, refusal, scenes::*};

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
fn a_name_that_would_change_its_path_is_refused() {
    let nested = |name| layer("", &format!("def Xform \"A\" {{ def Xform \"{name}\" {{ def Xform \"Z\" {{}} }} }}"));
    for name in ["B}", "B}C", "B{", "", ".", "..", "B/C", "Cube.001", "B[1]"] {
        let at_root = layer("", &format!("def Xform \"{name}\" {{}}"));
        for text in [nested(name), at_root] {
            let error = refusal(&[("a.usda", text.as_bytes())]);
            assert!(error.contains(&format!("`{name}` is not a valid name")), "{text}: {error}");
        }
    }
    let scene = read(&nested("my mesh-1"));
    assert_eq!(scene.nodes[node(&scene, "Z")].parent, Some(node(&scene, "my mesh-1")));
}

#[test]
fn a_path_with_a_stray_brace_is_refused() {
    for arc in ["references", "payload", "inherits", "specializes"] {
        let text = layer("", &format!("def Xform \"A\" ({arc} = </B}}/C>) {{}}"));
        assert!(refusal(&[("a.usda", text.as_bytes())]).contains("line 6 has a path with a brace"), "{arc}");
    }
    let referring = layer("", "def Xform \"A\" (references = @./b.usda@) {}");
    let referred = layer("defaultPrim = \"B}\"", "def Xform \"B\" {}");
    let error = refusal(&[("a.usda", referring.as_bytes()), ("b.usda", referred.as_bytes())]);
    assert!(error.contains("in `b.usda`, line 4 has a path with a brace"), "{error}");

    let mut raw = textured().into_raw();
    raw.nodes[2].name = "QZXJK".into();
    let mut bytes = rigline_usd::write(&checked(raw), Encoding::Usdc, Space::STANDARD, "a").unwrap().bytes;
    let name = bytes.windows(5).position(|bytes| bytes == b"QZXJK").unwrap();
    bytes[name + 4] = b'}';
    assert!(refusal(&[("a.usdc", &bytes)]).contains("tables of the binary USD data are damaged"));
}

#[test]
fn an_unknown_version_is_named() {
    let mut bytes = sample(Encoding::Usdc);
    bytes[9] = 40;
    assert!(rigline_usd::read(&bytes, "a.usdc", &NoSideFiles).map(drop).unwrap_err().cause.contains("0.40"));
}
