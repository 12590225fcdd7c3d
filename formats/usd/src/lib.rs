//! Reads and writes USD.
//!
//! | module | job |
//! |---|---|
//! | `stage` | checks layers and composes them with `openusd` |
//! | `read` | turns a stage into a scene |
//! | `write` | turns a scene into one layer in memory |
//! | `layer` | encodes that layer as usda, usdc or usdz |
//! | `record` | what the writer tells the reader beside plain USD |
//! | `kept` | what the reader keeps for the writer beside the scene |
//! | `lux` | how bright a light is |
//!
//! This crate is an internal part of the `rigline` program. Its interface may change in any release.

mod kept;
mod layer;
mod lux;
mod read;
mod record;
mod stage;
mod write;

use std::borrow::Cow;

use rigline_scene::{Error, Exported, Imported, Limit, Resolver, Result, Scene, Space};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Usda,
    Usdc,
    Usdz,
}

/// `file_name` is the root layer's own, so that a reference back to it is seen as a cycle.
///
/// Bytes that are given away are freed once they are parsed. Their syntax errors then have no line number, and they
/// cannot serve as their own value clip.
pub fn read<'a>(bytes: impl Into<Cow<'a, [u8]>>, file_name: &str, resolver: &dyn Resolver) -> Result<Imported> {
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
    stage::with_stage(bytes.into(), file_name, resolver, |stage| read::read(stage, stem))
}

/// `space` is the unit and axes of the file to write. Side files are named after `stem`.
pub fn write(scene: &Scene, encoding: Encoding, space: Space, stem: &str) -> Result<Exported> {
    write::write(scene, encoding, space, stem)
}

/// The deepest path that is read. An export wraps a hierarchy in a few levels, and must still be read back.
fn deepest_path() -> usize {
    (Limit::USD_DEPTH.most() as usize).saturating_add(16)
}

fn too_deep() -> Error {
    Limit::USD_DEPTH.refusal("its hierarchy has")
}
