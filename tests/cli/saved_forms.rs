//! A text asset gives the same export, byte for byte, however an editor saved it.

use crate::{
    rigs::{FLAG, read_glb},
    scratch::Scratch,
};

fn forms(text: &str) -> [(&'static str, Vec<u8>); 8] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let indented = |with: &str| text.replace("\n\t", with).replace("\n  ", with).into_bytes();
    [
        ("clean", text.into()),
        ("mark", format!("\u{feff}{text}").into()),
        ("crlf", text.replace('\n', "\r\n").into()),
        ("utf-16le", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf-16be", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("windows-1252", text.chars().map(|c| u8::try_from(c).unwrap()).collect()),
        ("tabs", indented("\n\t\t")),
        ("blank rows", format!("{}\n\n", text.replace("{\n", "{  \n\n")).into()),
    ]
}

#[test]
fn every_text_format_reads_alike_in_every_form() {
    let source = Scratch::new();
    source.write("flag.fbx", FLAG);
    for format in ["gltf", "usda", "bvh"] {
        source.run(&format!("convert flag.fbx flag.{format}")).exits(0);
    }
    for format in ["fbx", "gltf", "usda", "bvh"] {
        let (scratch, text) = (Scratch::new(), String::from_utf8(source.read(format!("flag.{format}"))).unwrap());
        for (form, bytes) in forms(&text) {
            scratch.write(format!("in/{form}/flag.{}", format.to_uppercase()), bytes);
            scratch.write(format!("in/{form}/flag.bin"), source.read("flag.bin"));
        }
        scratch.run("convert in out --to glb").exits(0);
        for (form, _) in forms(&text) {
            assert!(
                scratch.read(format!("out/{form}/flag.glb")) == scratch.read("out/clean/flag.glb"),
                "{form} {format}"
            );
        }
    }
}

#[test]
fn joint_names_in_shift_jis_survive_and_unmarked_utf16_is_refused_by_name() {
    let bvh = |root: &[u8], joint: &[u8]| {
        let motion = b" { OFFSET 0 9 0 CHANNELS 1 Xrotation } }\nMOTION\nFrames: 1\nFrame Time: 0.04\n0\n";
        [b"HIERARCHY\nROOT ", root, b" { OFFSET 0 0 0 JOINT ", joint, motion].concat()
    };
    let scratch = Scratch::new();
    scratch.write("japan.bvh", bvh(b"\x83\x5a\x83\x93\x83\x5e\x81\x5b", b"\x8d\xb6\x82\xd0\x82\xb4"));
    scratch.run("convert japan.bvh japan.glb").exits(0);
    let names: Vec<String> = read_glb(&scratch.read("japan.glb")).nodes.iter().map(|node| node.name.clone()).collect();
    assert_eq!(names, ["センター", "左ひざ"]);

    scratch.write("wide.bvh", bvh(b"hips", b"knee").into_iter().flat_map(|byte| [byte, 0]).collect::<Vec<u8>>());
    scratch.run("convert wide.bvh wide.glb").exits(1).says(&["wide.bvh", "UTF-16", "save it as UTF-8"]);
}
