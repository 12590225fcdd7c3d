//! Past a limit a file is refused, and the limit's variable lets it through.

use std::{
    fmt::Write as _,
    io::{Cursor, Write as _},
};

use crate::{
    rigs::{FLAG, with_lamp},
    scratch::{Run, Scratch},
};

fn run_with(scratch: &Scratch, variable: &str, value: &str, line: &str) -> Run {
    scratch.run_command(scratch.command(line).env(variable, value))
}

/// A few lines whose references make 10 to the power of `levels` prims.
fn multiplying(levels: usize) -> String {
    let mut text = "#usda 1.0\nclass Xform \"c0\" {}\n".to_owned();
    for level in 1..=levels {
        let child = |number| format!("def Xform \"x{number}\" (references = </c{}>) {{}}\n", level - 1);
        writeln!(text, "class Xform \"c{level}\" {{\n{}}}", (0..10).map(child).collect::<String>()).unwrap();
    }
    text + &format!("def Xform \"all\" (references = </c{levels}>) {{}}\n")
}

/// A chain of 30 joints that takes this long to rise, with two keys.
fn slow_rise(seconds: f64) -> String {
    let joints: Vec<String> = (1..=30).map(|length| vec!["j"; length].join("/")).collect();
    let rests = ["((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,1,0,1))"; 30].join(", ");
    format!(
        r#"#usda 1.0
        (timeCodesPerSecond = 1
        framesPerSecond = 30)
        def Skeleton "rig" {{
            uniform token[] joints = {joints:?}
            uniform matrix4d[] restTransforms = [{rests}]
            double3 xformOp:translate.timeSamples = {{0: (0, 0, 0), {seconds}: (0, 1, 0)}}
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }}"#
    )
}

#[test]
fn each_limit_holds_in_every_format_and_can_be_raised() {
    let scratch = with_lamp();
    let limits = [("FILE_MB", "0.001", "1"), ("NODES", "3", "99"), ("DEPTH", "2", "99"), ("FRAMES", "29", "31")];
    for format in ["glb", "fbx", "usda", "usdc", "bvh"] {
        scratch.run(&format!("convert lamp.glb in.{format}")).exits(0);
        let line = format!("inspect in.{format}");
        for (name, low, high) in limits.into_iter().chain([("KEYS", "50", "1_000")]) {
            let variable = format!("RIGLINE_MAX_{name}");
            let words = [&format!("in.{format}"), &format!("more than {low} "), &*variable];
            run_with(&scratch, &variable, low, &line).exits(1).says(&words);
            run_with(&scratch, &variable, high, &line).exits(0);
        }
    }
}

#[test]
fn the_limits_of_one_format_or_command_can_be_raised() {
    let scratch = with_lamp();
    scratch.write("flag.fbx", FLAG).write("many.usda", multiplying(2)).run("convert lamp.glb lamp.usdz").exits(0);
    for (name, low, high, line) in [
        ("UNPACKED_MB", "0.001", "9", "inspect lamp.glb"),
        ("UNPACKED_MB", "0.001", "9", "inspect flag.fbx"),
        ("UNPACKED_MB", "0.001", "9", "inspect lamp.usdz"),
        ("NODES", "110", "111", "inspect many.usda"),
        ("USD_DEPTH", "2", "99", "convert lamp.glb out.usdc"),
        ("JOINTS", "2", "99", "generate lamp.glb jumps -o out.glb"),
    ] {
        let variable = format!("RIGLINE_MAX_{name}");
        run_with(&scratch, &variable, low, line).exits(1).says(&[&variable]);
        run_with(&scratch, &variable, high, line).exits(0);
    }
}

#[test]
fn a_limit_that_is_no_number_is_bad_usage() {
    run_with(&with_lamp(), "RIGLINE_MAX_FILE_MB", "2GB", "inspect lamp.glb").exits(2).says(&["FILE_MB is `2GB`"]);
}

#[test]
fn small_files_that_ask_for_endless_work_are_refused_in_little_memory() {
    let scratch = with_lamp();
    let accessor = r#"{"type": "VEC3", "componentType": 5126, "count": 300000000}"#;
    let mesh = r#"{"primitives": [{"attributes": {"POSITION": 0}}]}"#;
    let zeros = format!(r#"{{"asset": {{"version": "2.0"}}, "accessors": [{accessor}], "meshes": [{mesh}]}}"#);
    let nested = |open: &str| format!("{}{}", open.repeat(50_000), "}\n".repeat(50_000));
    scratch.write("in/zeros.gltf", zeros).write("in/many.usda", multiplying(12)).write("in/bomb.usdz", bomb());
    scratch.write("in/deep.usda", format!("#usda 1.0\n{}", nested("def \"a\" {\n")));
    scratch.write("in/deep.bvh", format!("HIERARCHY\nROOT a {{\n{}}}", nested("JOINT b { OFFSET 0 1 0\n")));
    scratch.write("in/day.usda", slow_rise(86_400.0)).write("in/year.usda", slow_rise(3e7));
    scratch.write("in/sound.glb", scratch.read("lamp.glb"));

    let line = "convert in out --to fbx --jobs 2 --json";
    let mut command = scratch.command(line);
    if cfg!(target_os = "linux") {
        command = std::process::Command::new("sh");
        command.args(["-c", &format!("ulimit -v 1000000; exec \"$0\" {line}"), crate::scratch::RIGLINE]);
    }
    let report = scratch.run_command(&mut command).exits(1).json();
    let variable =
        |asset: &serde_json::Value| Some(asset["error"]["remedy"].as_str()?.split_once("_MAX_")?.1.to_owned());
    let variables: Vec<_> = report["assets"].as_array().unwrap().iter().filter_map(variable).collect();
    assert_eq!(
        variables,
        ["UNPACKED_MB", "KEYS", "DEPTH", "USD_DEPTH", "NODES", "FRAMES", "UNPACKED_MB"],
        "{report:#}"
    );
    assert_eq!(scratch.files("out"), ["sound.fbx"]);
}

/// An archive that declares a layer of 4 GB.
fn bomb() -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file("a.usda", stored).unwrap();
    archive.write_all(b"#usda 1.0\n").unwrap();
    let mut bytes = archive.finish().unwrap().into_inner();
    let entry = bytes.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    bytes
}
