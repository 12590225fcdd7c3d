//! Tells a file's format by its content.

use rigline_scene::{Error, Format, Result};

/// Enough for the comments that head a text FBX.
const HEAD_BYTES: usize = 4096;

const SIGNATURES: [(&[u8], Format); 4] = [
    (b"glTF", Format::Gltf),
    (b"Kaydara FBX Binary", Format::Fbx),
    (b"PXR-USDC", Format::Usd),
    (b"PK\x03\x04", Format::Usd),
];

/// `named` is the format that the extension claims. It decides where the content does not.
pub fn sniff(bytes: &[u8], named: Option<Format>) -> Result<Format> {
    refuse_placeholder(bytes)?;
    if let Some((_, format)) = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        return Ok(*format);
    }
    if SIGNATURES.iter().any(|(signature, _)| signature.starts_with(bytes)) {
        return Err(Error::truncated(format!("it has only {} bytes", bytes.len())));
    }
    let head = ascii_head(bytes);
    if head.starts_with("<!doctype html") || head.starts_with("<html") {
        return Err(Error::new("this is a web page, not an asset", "download the file itself, not its page"));
    }
    sniff_text(&head)
        .or(named)
        .ok_or_else(|| Error::new("this is not an FBX, glTF, USD or BVH file", "export it in one of those formats"))
}

/// Refuses what stands where a file should be: nothing, or a Git LFS pointer.
pub fn refuse_placeholder(bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() {
        Err(Error::new("the file is empty", "copy or export it again"))
    } else if ascii_head(bytes).starts_with("version https://git-lfs") {
        Err(Error::new("this is a Git LFS pointer, not the file itself", "run `git lfs pull`"))
    } else {
        Ok(())
    }
}

/// The start of a text in lower case. Every format's keywords are ASCII, which reads the same in any encoding.
fn ascii_head(bytes: &[u8]) -> String {
    let ascii = bytes.iter().take(HEAD_BYTES).filter(|byte| (1..=127).contains(*byte));
    ascii.skip_while(|byte| byte.is_ascii_whitespace()).map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}

fn sniff_text(head: &str) -> Option<Format> {
    if head.starts_with("#usda") {
        Some(Format::Usd)
    } else if head.starts_with("hierarchy") {
        Some(Format::Bvh)
    } else if head.starts_with('{') {
        Some(Format::Gltf)
    } else if head.starts_with("; fbx") || head.contains("fbxheaderextension:") {
        Some(Format::Fbx)
    } else {
        None
    }
}
