use rigline_scene::{Notes, UniqueNames, decode_text, portable_name};

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn text_is_read_however_it_was_saved() {
    let (text, marked) = ("ROOT Épaule 肩", "\u{feff}ROOT Épaule 肩");
    for bytes in [text.into(), marked.into(), utf16(marked, u16::to_le_bytes), utf16(marked, u16::to_be_bytes)] {
        assert_eq!(decode_text(&bytes).unwrap(), text);
    }
    assert_eq!(decode_text(b"ROOT \xc9paule").unwrap(), "ROOT Épaule");
    let shift_jis = b"ROOT \x83\x5a\x83\x93\x83\x5e\x81\x5b { JOINT \x8d\xb6\x91\xab }";
    assert_eq!(decode_text(shift_jis).unwrap(), "ROOT センター { JOINT 左足 }");
    assert_eq!(decode_text(b"").unwrap(), "");
}

#[test]
fn text_that_cannot_be_decoded_is_refused_with_the_cause() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert!(decode_text(&utf16("ROOT hips", order)).unwrap_err().cause.contains("no byte order mark"));
    }
    assert!(decode_text(b"\xef\xbb\xbfROOT \xc9paule").unwrap_err().cause.contains("UTF-8"));
}

#[test]
fn a_repeated_name_gains_a_number_that_is_free() {
    let mut names = UniqueNames::default();
    let given = ["arm", "arm_1", "arm", "arm", "arm_2"].map(|name| names.claim(name));
    assert_eq!(given, ["arm", "arm_1", "arm_2", "arm_3", "arm_2_1"]);
}

#[test]
fn a_portable_name_is_legal_on_every_system() {
    for kept in ["Body Diffuse (2)", "skin.1001", "नमस्ते", "cafe\u{301}", "歩く", "auxiliary", "com10"] {
        assert_eq!(portable_name(kept, "none"), kept);
    }
    let changed = [
        ("../a\\b:c*@\n\u{202e}", "_a_b_c____"),
        (" . ", "none"),
        ("end. ", "end"),
        ("AUX", "AUX_"),
        ("nul.1001", "nul_.1001"),
        ("Com1", "Com1_"),
    ];
    changed.into_iter().for_each(|(wanted, name)| assert_eq!(portable_name(wanted, "none"), name));
    assert_eq!(portable_name(&"歩".repeat(100), "none"), "歩".repeat(33));
}

#[test]
fn notes_merge_by_message() {
    let mut notes = Notes::default();
    ["hand", "foot", "head"].into_iter().for_each(|name| notes.add("lost", name));
    notes.add_count("never", 0);
    notes.add_count("changed", 4);
    assert_eq!(notes.iter().map(ToString::to_string).collect::<Vec<_>>(), ["changed (4)", "lost (`hand` and 2 more)"]);
}
