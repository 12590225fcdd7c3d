use proptest::{prelude::*, test_runner::RngSeed};
use rigline_scene::{NoSideFiles, Space};

use crate::{build, read, text::*, write};

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    rigline_fbx::read(bytes.as_ref(), &NoSideFiles).expect_err("the file is refused").to_string()
}

fn binary() -> Vec<u8> {
    write(&build::checked(build::character()), Space::y_up(0.01)).0
}

#[test]
fn a_text_file_cut_anywhere_is_truncated() {
    let text = arm(Fbx::new()).take("Wave", 0.0, 1.0).keys("Wave base", SWING, &[(0.0, 0.0), (1.0, 9.0)]).text();
    for length in "; FBX".len()..text.trim_end().len() {
        assert!(refusal(&text[..length]).contains("truncated"), "at {length}");
    }
}

#[test]
fn a_binary_file_cut_before_its_footer_is_truncated() {
    let (bytes, longest_footer) = (binary(), 190);
    for length in 0..bytes.len() - longest_footer {
        assert!(refusal(&bytes[..length]).contains("truncated"), "at {length}");
    }
}

#[test]
fn other_content_is_not_taken_for_an_empty_scene() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n";
    for text in [pointer, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "{\"asset\": {"] {
        assert!(refusal(text).contains("not an FBX file"));
    }
}

#[test]
fn an_array_larger_than_its_file_is_refused() {
    let mut bytes = binary();
    let count = bytes.windows(9).position(|window| window == b"Verticesd").unwrap() + 9;
    bytes[count..count + 4].copy_from_slice(&0x3000_0000_u32.to_le_bytes());
    assert!(refusal(bytes).contains("unpacks to more than"));
}

#[test]
fn a_take_of_endless_work_is_refused() {
    let file = arm(Fbx::new()).take("Wait", 0.0, 5e7).keys("Wait base", SWING, &[(0.0, 0.0), (5e7, 9.0)]);
    assert!(refusal(file.text()).contains("`Wait`"));
}

#[test]
fn a_unit_of_no_length_is_refused() {
    assert!(refusal(arm(Fbx::with_settings(&[p("UnitScaleFactor", 0)])).text()).contains("unit"));
}

#[test]
fn nesting_has_a_limit() {
    let chain = |depth: usize| {
        (1..depth).fold(Fbx::new().group("0", "", &[]), |file, n| file.group(&n.to_string(), &(n - 1).to_string(), &[]))
    };
    assert_eq!(read(chain(9_000).text()).scene.nodes.len(), 9_000);
    assert!(refusal(chain(10_100).text()).contains("more than 10000 levels"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_bytes_give_an_error_or_a_scene_that_can_be_written(changes in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
        let mut bytes = binary();
        let length = bytes.len();
        changes.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        if let Ok(imported) = rigline_fbx::read(&bytes, &NoSideFiles) {
            prop_assert!(rigline_fbx::write(&imported.scene, Space::STANDARD).is_ok());
        }
    }
}

#[test]
fn a_text_file_from_before_version_6_is_whole_without_the_later_sections() {
    let text = r#"; FBX 5.8.0 project file
FBXHeaderExtension:  {
    FBXVersion: 5800
}
Model: "Model::tile" {
    Version: 194
    Type: "Mesh"
    Vertices: 0,0,0,100,0,0,0,100,0
    PolygonVertexIndex: 0,1,-3
    MaterialAssignation: "AllSame"
}
Takes:  {
    Current: ""
}
"#;
    crate::assert_near(crate::vertices(&read(text).scene, "tile", None)[1], [1.0, 0.0, 0.0]);
    for end in ["Model:", "Vertices"] {
        assert!(refusal(&text[..text.find(end).unwrap()]).contains("truncated"));
    }
}
