use rigline_scene::{Notes, UniqueNames, decode_text};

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
fn notes_merge_by_message() {
    let mut notes = Notes::default();
    ["hand", "foot", "head"].into_iter().for_each(|name| notes.add("lost", name));
    notes.add_count("never", 0);
    notes.add_count("changed", 4);
    assert_eq!(notes.iter().map(ToString::to_string).collect::<Vec<_>>(), ["changed (4)", "lost (`hand` and 2 more)"]);
}
