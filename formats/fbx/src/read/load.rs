//! Bytes to ufbx's scene. ufbx takes some cut files for whole ones, so their outline is checked first.

use std::borrow::Cow;

use rigline_scene::{Allowance, Error, Limit, Notes, Result, decode_text};
use ufbx::{AllocatorOpts, ErrorType, FileFormat, LoadOpts, SceneRoot, WarningType};

use super::transcode;

const MAGIC: &[u8] = b"Kaydara FBX Binary  \0\x1a";
pub const HEADER_SIZE: usize = 27;

pub fn load(bytes: &[u8], notes: &mut Notes) -> Result<SceneRoot> {
    if bytes.starts_with(MAGIC) || MAGIC.starts_with(bytes) {
        check_records(bytes)?;
        let file = parse(bytes)?;
        let is_legacy = file.metadata.warnings.iter().any(|warning| warning.type_ == WarningType::BadUnicode);
        return is_legacy.then(|| transcode::to_utf8(bytes)).flatten().map_or(Ok(file), |bytes| parse(&bytes));
    }
    let mut text = decode_text(bytes)?;
    if !text.contains('\n') {
        text = Cow::Owned(text.replace('\r', "\n"));
    }
    let sections = sections(&text)?;
    // Before version 6, the models stand at the top level.
    let is_old = (1..6).any(|version| text.trim_start().starts_with(&format!("; FBX {version}.")));
    if let Some(missing) = ["Objects", "Connections"].into_iter().find(|name| !is_old && !sections.contains(name)) {
        return Err(match text.contains("FBX") {
            true => Error::truncated(format!("it has no `{missing}` section")),
            false => Error::new("it is not an FBX file", "check that its extension matches its content"),
        });
    }
    let file = parse(text.as_bytes())?;
    if is_old && file.nodes.len() < 2 {
        return Err(Error::truncated("it has no `Model` section"));
    }
    if file.metadata.version < 7000 && !sections.contains(&"Takes") {
        notes.add("the file ends without the `Takes` section that holds its animation, so it may be truncated", "");
    }
    Ok(file)
}

fn parse(bytes: &[u8]) -> Result<SceneRoot> {
    let allowance = Allowance::new(bytes.len());
    // To ufbx, 0 is no limit.
    let memory_limit = allowance.left().max(1);
    let options = LoadOpts {
        file_format: FileFormat::Fbx,
        temp_allocator: AllocatorOpts { memory_limit, ..AllocatorOpts::default() },
        result_allocator: AllocatorOpts { memory_limit, ..AllocatorOpts::default() },
        node_depth_limit: Limit::DEPTH.most() as u32,
        skip_mesh_parts: true,
        skip_skin_vertices: true,
        ..LoadOpts::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| match error.type_ {
        ErrorType::TruncatedFile | ErrorType::EmptyFile => Error::truncated("it ends inside a record"),
        ErrorType::MemoryLimit | ErrorType::AllocationLimit => allowance.refusal(),
        ErrorType::OutOfMemory => Error::new("there is not enough memory to read it", "run fewer jobs at once"),
        ErrorType::NodeDepthLimit => Limit::DEPTH.refusal("its hierarchy has"),
        ErrorType::UnsupportedVersion => {
            Error::new("its FBX version is not supported", "export it as FBX 2011 to 2020")
        }
        ErrorType::Unknown => Error::invalid("its FBX data is damaged"),
        _ => Error::invalid(format!("its FBX data is damaged ({})", error.description)),
    })
}

/// Follows the top-level records of a binary file to the empty one that ends them.
fn check_records(bytes: &[u8]) -> Result<()> {
    let is_big_endian = bytes.get(MAGIC.len()) == Some(&1);
    let number = |at: usize, width: usize| {
        let field = bytes.get(at..).and_then(|rest| rest.get(..width));
        let field = field.ok_or_else(|| Error::truncated(format!("it ends after {} bytes", bytes.len())))?;
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        let number = if is_big_endian { field.iter().fold(0, append) } else { field.iter().rev().fold(0, append) };
        Ok(usize::try_from(number).unwrap_or(usize::MAX))
    };
    let width = if number(HEADER_SIZE - 4, 4)? >= 7500 { 8 } else { 4 };
    let mut start = HEADER_SIZE;
    loop {
        start = match number(start, width)? {
            0 => return Ok(()),
            end if end > bytes.len() => {
                return Err(Error::truncated(format!("it has {} bytes, and a record runs to {end}", bytes.len())));
            }
            end if end <= start => {
                return Err(Error::invalid("its FBX data is damaged: a record ends before it starts"));
            }
            end => end,
        };
    }
}

/// The names of the top-level blocks of a text file, all of which must be closed.
fn sections(text: &str) -> Result<Vec<&str>> {
    let (mut names, mut depth, mut rest) = (Vec::new(), 0_usize, text);
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'{' | b'}' | b'"' | b';')) {
        let (before, after) = (&rest[..at], &rest[at + 1..]);
        rest = match rest.as_bytes()[at] {
            b';' => after.split_once('\n').map_or("", |(_, next)| next),
            b'"' => after.split_once('"').map_or("", |(_, next)| next),
            b'{' => {
                if depth == 0 {
                    // Only an old file's models have a quoted name before their brace.
                    names.push(
                        before.trim_end().trim_end_matches(':').split_whitespace().next_back().unwrap_or("Model"),
                    );
                }
                depth += 1;
                after
            }
            _ => {
                depth = depth.saturating_sub(1);
                after
            }
        };
    }
    match names.last() {
        Some(name) if depth > 0 && text.contains("FBX") => {
            Err(Error::truncated(format!("it ends inside its `{name:.40}` section")))
        }
        _ => Ok(names),
    }
}
