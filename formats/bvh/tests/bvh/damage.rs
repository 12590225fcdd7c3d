use proptest::{prelude::*, sample::Index};

use crate::{LEG, METRES, read, seeded};

#[test]
fn errors_name_the_line_and_the_fault() {
    let faults = [
        ("0 2 0 0 0 0 0 0 0", "0 2 0 0 0 0 0 0", "line 19 has 8 numbers for the 9 channels"),
        ("0 2 0 0 0 0 0 0 0", "0 2 0 0 0 0 0 0 0 0", "line 19 has 10 numbers"),
        ("0 -90 0", "", "truncated: frame 2 of 2 has 6 of its 9 numbers"),
        ("-90", "-1.#IND", "line 20 has `-1.#IND` where a number"),
        ("-90", "nan", "line 20 has `nan`"),
        ("-90", "1,234.5", "line 20 has `1,234.5`"),
        ("3 Zrotation", "3 Wrotation", "line 9 has `Wrotation` where a channel"),
        ("CHANNELS 3", "CHANNELS 2", "line 9 declares 2 channels and lists 3"),
        ("}\nMOTION", "MOTION", "line 15 has `MOTION`"),
        ("HIERARCHY", "<html>", "line 1 has `<html>` where `ROOT`"),
        ("0.0333333", "1e-320", "frames"),
    ];
    for (right, wrong, wanted) in faults {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = LEG.replace(right, wrong).replace('\n', line_end);
            let error = rigline_bvh::read(text.as_bytes(), METRES).expect_err(wanted);
            assert!(error.cause.contains(wanted), "{error} does not say: {wanted}");
        }
    }
}

#[test]
fn no_cut_goes_unmentioned() {
    for length in 0..LEG.trim_end().len() {
        match rigline_bvh::read(&LEG.as_bytes()[..length], METRES) {
            Ok(imported) => assert!(!imported.notes.is_empty(), "{length}"),
            Err(error) => assert!(error.cause.contains("truncated"), "{length}: {error}"),
        }
    }
}

#[test]
fn a_very_deep_file_needs_no_stack() {
    let depth = 9_000;
    let scene = read(format!("ROOT a {{ {} {}", "JOINT b { OFFSET 0 1 0 ".repeat(depth), "} ".repeat(depth + 1))).scene;
    let written = rigline_bvh::write(&rigline_bvh::holdable(&scene).unwrap().scene, METRES).unwrap();
    assert!(written.bytes.len() < depth * 500);
    assert_eq!(read(written.bytes).scene.nodes.iter().filter(|node| node.is_joint).count(), depth + 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..seeded() })]

    #[test]
    fn whatever_a_changed_file_reads_as_can_be_written_and_read(edits in prop::collection::vec(any::<(Index, Index)>(), 1..4)) {
        let mut bytes = LEG.as_bytes().to_vec();
        for (place, byte) in edits {
            bytes[place.index(LEG.len())] = *byte.get(b"{}09e-.,: \n#X\xff\0");
        }
        if let Ok(imported) = rigline_bvh::read(&bytes, METRES) {
            let held = rigline_bvh::holdable(&imported.scene).unwrap().scene;
            prop_assert_eq!(read(rigline_bvh::write(&held, METRES).unwrap().bytes).scene.nodes.len(), held.nodes.len());
        }
    }
}
