//! Files that are cut, changed, or lie about their sizes.

use proptest::{prelude::*, sample::Index};
use rigline_gltf::Container;
use rigline_scene::NoSideFiles;
use serde_json::{Value, json};

use crate::{encodings::COLUMNS, file::File, keeping::rich, seeded};

fn cause(bytes: &[u8]) -> String {
    rigline_gltf::read(bytes, &NoSideFiles).unwrap_err().cause
}

/// Whatever is read must also be written, and that must be readable.
fn survive(bytes: &[u8]) {
    if let Ok(imported) = rigline_gltf::read(bytes, &NoSideFiles) {
        let written = rigline_gltf::write(&imported.scene, Container::Glb, "out").unwrap();
        let back = rigline_gltf::read(&written.bytes, &NoSideFiles).unwrap();
        assert!(back.scene.nodes.len() >= imported.scene.nodes.len());
    }
}

#[test]
fn every_cut_is_called_one() {
    let text = File::arm().text();
    for whole in [COLUMNS[0], text.as_bytes()] {
        (4..whole.len()).for_each(|length| assert!(cause(&whole[..length]).contains("truncated"), "{length}"));
    }
    assert!(cause(&COLUMNS[0][..2000]).contains(&format!("{} bytes, and it has 2000", COLUMNS[0].len())));
}

#[test]
fn each_fault_is_named() {
    let endless = json!({"type": "VEC3", "componentType": 5126, "count": 4e9});
    let faults = [
        ("/asset/version", json!("1.0"), "version 1.0"),
        ("/accessors/0/count", json!(4e15), "accessor 0 has 4000000000000000 elements"),
        ("/accessors/0", endless, "unpacks to more than 256 MB"),
        ("/accessors/0/type", json!("VEC2"), "mesh 0 has POSITION of the wrong type"),
        ("/bufferViews/1/byteLength", json!(1e12), "buffer view 1 ends at byte"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "accessor 99 is used and does not exist"),
        ("/nodes/0/children", json!([0, 1]), "cycle"),
        ("/nodes/2", json!({"children": [1]}), "node 1 has two parents"),
        ("/nodes/1/translation", json!([1, 2]), "node 1 has an invalid `translation`"),
        ("/animations/0/samplers/0/output", json!(0), "rotation keys that do not match"),
    ];
    for (place, value, wanted) in faults {
        let mut file = File::arm();
        *file.json.pointer_mut(place).unwrap() = value;
        let cause = cause(file.text().as_bytes());
        assert!(cause.contains(wanted), "{cause} does not say: {wanted}");
    }
    assert!(cause(b"{\"name\": 1}").contains("not glTF"));
    assert!(cause(format!("{{\"extras\":{}", "[".repeat(100_000)).as_bytes()).contains("recursion limit"));
}

#[test]
fn no_single_wrong_value_does_harm() {
    let mut file = rich();
    let (mut places, mut pending) = (Vec::new(), vec![(String::new(), &file.json)]);
    while let Some((place, value)) = pending.pop() {
        pending.extend(value.as_object().into_iter().flatten().map(|(key, value)| (format!("{place}/{key}"), value)));
        pending
            .extend(value.as_array().into_iter().flatten().zip(0..).map(|(value, i)| (format!("{place}/{i}"), value)));
        places.push(place);
    }
    for place in &places[1..] {
        for wrong in
            [Value::Null, json!(0), json!(1), json!(3), json!(-1), json!(4e15), json!([]), json!({}), json!("")]
        {
            let right = std::mem::replace(file.json.pointer_mut(place).unwrap(), wrong);
            survive(file.text().as_bytes());
            *file.json.pointer_mut(place).unwrap() = right;
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, ..seeded() })]

    #[test]
    fn no_changed_data_does_harm(file in 0..COLUMNS.len(), edits in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let mut bytes = COLUMNS[file].to_vec();
        let data = bytes.windows(4).position(|word| word == b"BIN\0").unwrap() - 4;
        for (place, byte) in edits {
            *place.get_mut(&mut bytes[data..]) = byte;
        }
        survive(&bytes);
    }
}
