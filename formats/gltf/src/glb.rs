//! The binary container: a header, a JSON chunk and a binary chunk.

use rigline_scene::{Error, Result};

pub const MAGIC: &[u8; 4] = b"glTF";
const JSON: &[u8; 4] = b"JSON";
const BINARY: &[u8; 4] = b"BIN\0";
const HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// The JSON chunk, and the binary chunk if there is one.
pub fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let (Some(version), Some(length)) = (word(bytes, 4), word(bytes, 8)) else {
        return Err(Error::truncated("it ends inside its header"));
    };
    if version != 2 {
        return Err(unsupported_version(version));
    }
    if length > bytes.len() {
        return Err(Error::truncated(format!("its header gives {length} bytes, and it has {}", bytes.len())));
    }
    let (mut json, mut binary, mut at) = (None, None, HEADER);
    while at + CHUNK_HEADER <= length {
        let (size, start) = (word(bytes, at).unwrap_or(0), at + CHUNK_HEADER);
        let Some(chunk) = bytes[start..].get(..size) else {
            let left = bytes.len() - start;
            return Err(Error::truncated(format!("a chunk gives {size} bytes, and {left} are left")));
        };
        match &bytes[at + 4..start] {
            kind if kind == JSON => json = json.or(Some(chunk)),
            kind if kind == BINARY => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = start + size;
    }
    Ok((json.ok_or_else(|| Error::invalid("the GLB has no JSON chunk"))?, binary))
}

pub fn join(json: &[u8], binary: &[u8]) -> Result<Vec<u8>> {
    let chunks = [(JSON, json, b' '), (BINARY, binary, 0)].into_iter().filter(|(_, chunk, _)| !chunk.is_empty());
    let length = HEADER + chunks.clone().map(|(_, c, _)| CHUNK_HEADER + c.len().next_multiple_of(4)).sum::<usize>();
    let Ok(declared) = u32::try_from(length) else {
        return Err(Error::new(format!("the GLB would have {length} bytes, and its limit is 4 GiB"), "write a .gltf"));
    };
    let mut bytes = Vec::with_capacity(length);
    bytes.extend([*MAGIC, 2u32.to_le_bytes(), declared.to_le_bytes()].as_flattened());
    for (kind, chunk, padding) in chunks {
        bytes.extend([(chunk.len().next_multiple_of(4) as u32).to_le_bytes(), *kind].as_flattened());
        bytes.extend_from_slice(chunk);
        bytes.resize(bytes.len().next_multiple_of(4), padding);
    }
    Ok(bytes)
}

pub fn unsupported_version(version: impl std::fmt::Display) -> Error {
    Error::new(format!("the file is glTF version {version}, and only version 2 is read"), "export it as glTF 2.0")
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
