//! Whatever a reader accepts, a writer must refuse or turn into a file that can be read. `scripts/fuzz.sh` runs it.

#![no_main]

use std::{env, panic, process};

use libfuzzer_sys::fuzz_target;
use rigline_gltf::Container;
use rigline_scene::{Exported, Imported, Limit, NoSideFiles, Resolver, Result, Scene, Space};
use rigline_usd::Encoding;

const OUTPUTS: [&str; 6] = ["glb", "gltf", "fbx", "usda", "usdc", "bvh"];

fuzz_target!(init: abort_on_our_panics(), |bytes: &[u8]| {
    let from = env::var("RIGLINE_FUZZ_KIND").expect("RIGLINE_FUZZ_KIND names no extension");
    let to = OUTPUTS[bytes.len() % OUTPUTS.len()];
    if let Ok(export) = read(bytes, &from, &NoSideFiles).and_then(|imported| write(&imported.scene, to))
        && let Err(error) = read(&export.bytes, to, &export)
    {
        // Another unit or encoding may take it past a limit.
        let is_too_big = Limit::is_cause_of(&error.remedy) || error.cause.contains("over 1e30");
        assert!(is_too_big, "the export to {to} cannot be read: {error}");
    }
});

/// The USD reader turns any panic into an error, which is meant for `openusd`'s alone.
fn abort_on_our_panics() {
    drop(panic::take_hook());
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("openusd")) {
            report(panic);
            process::abort();
        }
    }));
}

fn read(bytes: &[u8], extension: &str, resolver: &dyn Resolver) -> Result<Imported> {
    match extension {
        "glb" | "gltf" => rigline_gltf::read(bytes, resolver),
        "fbx" => rigline_fbx::read(bytes, resolver),
        "bvh" => rigline_bvh::read(bytes, Space::STANDARD),
        _ => rigline_usd::read(bytes, "asset.usd", resolver),
    }
}

fn write(scene: &Scene, extension: &str) -> Result<Exported> {
    match extension {
        "glb" => rigline_gltf::write(scene, Container::Glb, "asset"),
        "gltf" => rigline_gltf::write(scene, Container::Json, "asset"),
        "fbx" => rigline_fbx::write(scene, Space::y_up(0.01)),
        "usda" => rigline_usd::write(scene, Encoding::Usda, Space::STANDARD, "asset"),
        "usdc" => rigline_usd::write(scene, Encoding::Usdc, Space::STANDARD, "asset"),
        _ => rigline_bvh::write(&rigline_bvh::holdable(scene)?.scene, Space::STANDARD),
    }
}
