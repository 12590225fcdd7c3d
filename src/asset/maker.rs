//! Tells from an asset's content whether rigline wrote it.

use std::{fs, path::Path};

use rigline_scene::Format;

use super::{BVH_SPACE, sniff::sniff};
use crate::worker;

/// The maker's name lies within these.
const FBX_HEADER_BYTES: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Maker {
    /// rigline 0.1.0, which gave its name and no version. BVH has no place for either, so any with rigline's layout
    /// counts as this.
    FirstRelease,
    LaterRelease,
    Other,
}

impl Maker {
    pub fn of(path: &Path) -> Self {
        let bytes = if path.is_file() { fs::read(path).unwrap_or_default() } else { Vec::new() };
        // Another tool may carry rigline's name over in a property, so it counts only where the maker's belongs.
        let after_name = match sniff(&bytes, None) {
            Ok(Format::Gltf) => {
                after(&bytes, br#""generator":"rigline"#).or_else(|| after(&bytes, br#""generator": "rigline"#))
            }
            Ok(Format::Fbx) => after(&bytes[..bytes.len().min(FBX_HEADER_BYTES)], b"\0rigline"),
            Ok(Format::Usd) => after(&bytes, b"Written by rigline"),
            Ok(Format::Bvh) if worker::limited(bytes.len(), || has_our_bvh_header(&bytes)) => Some(&[][..]),
            _ => None,
        };
        match after_name {
            Some([b' ', b'0'..=b'9', ..]) => Self::LaterRelease,
            Some(_) => Self::FirstRelease,
            None => Self::Other,
        }
    }
}

/// Whether writing the file again would give the same text up to its first frame.
fn has_our_bvh_header(bytes: &[u8]) -> bool {
    let header = |bytes: &[u8]| {
        let frames = after(after(bytes, b"Frame Time")?, b"\n")?;
        Some(String::from_utf8_lossy(&bytes[..bytes.len() - frames.len()]).replace("\r\n", "\n"))
    };
    let again = rigline_bvh::read(bytes, BVH_SPACE)
        .and_then(|read| rigline_bvh::holdable(&read.scene))
        .and_then(|held| rigline_bvh::write(&held.scene, BVH_SPACE));
    again.is_ok_and(|again| header(&again.bytes) == header(bytes))
}

/// What follows the first `part` in `bytes`.
fn after<'a>(bytes: &'a [u8], part: &[u8]) -> Option<&'a [u8]> {
    bytes.windows(part.len()).position(|window| window == part).map(|start| &bytes[start + part.len()..])
}
