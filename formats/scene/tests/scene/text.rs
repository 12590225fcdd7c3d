use rigline_scene::{Notes, UniqueNames, decode_text, portable_name};

#[test]
fn text_is_read_however_it_was_saved() {
    let text = "ROOT Épaule 肩";
    let wide = |mark: &str, order: fn(u16) -> [u8; 2]| {
        mark.encode_utf16().chain(text.encode_utf16()).flat_map(order).collect()
    };
    let mut files: Vec<Vec<u8>> = vec![text.into(), format!("\u{feff}{text}").into()];
    files.extend(
        ["", "\u{feff}"].into_iter().flat_map(|mark| [wide(mark, u16::to_le_bytes), wide(mark, u16::to_be_bytes)]),
    );
    files.iter().for_each(|bytes| assert_eq!(decode_text(bytes), text));
    assert_eq!(decode_text(b"\xc9paule"), "Épaule");
    assert_eq!(decode_text(b""), "");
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
