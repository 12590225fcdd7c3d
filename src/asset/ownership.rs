//! Which files an export may replace.

use std::{
    cell::OnceCell,
    collections::BTreeSet,
    fs,
    path::{Component, Path, PathBuf},
};

use rigline_base::output::folder_of;
use rigline_scene::{Format, SideFile};

use super::{BVH_SPACE, load::decode, side_files::SideFiles, sniff::sniff};
use crate::worker;

/// The maker's name lies within these.
const FBX_HEADER_BYTES: usize = 1024;

/// What lies beside an output.
pub struct Neighbours<'a> {
    output: &'a Path,
    format: Format,
    sources: &'a [PathBuf],
    /// The side files of the export that is there now, but for those that the source uses too.
    earlier: OnceCell<BTreeSet<PathBuf>>,
}

impl<'a> Neighbours<'a> {
    pub fn of(output: &'a Path, format: Format, sources: &'a [PathBuf]) -> Self {
        Self { output, format, sources, earlier: OnceCell::new() }
    }

    /// Whether the file's place is inside the output's folder, and is free, or right already, or an earlier export's.
    pub fn have_room_for(&self, file: &SideFile) -> bool {
        let place = self.output.with_file_name(&file.path);
        let is_earlier = |real| self.earlier.get_or_init(|| self.list_earlier()).contains(&real);
        stays_inside(folder_of(self.output), Path::new(&file.path))
            && (!place.exists() || holds(&place, &file.bytes) || fs::canonicalize(&place).is_ok_and(is_earlier))
    }

    fn list_earlier(&self) -> BTreeSet<PathBuf> {
        let side_files = SideFiles::new(self.output, None);
        if is_written_by_rigline(self.output) {
            // Even a damaged file tells which side files it has.
            let bytes = fs::read(self.output).unwrap_or_default();
            drop(decode(&bytes, self.format, self.output, &side_files, BVH_SPACE));
        }
        let sources = self.sources.iter().filter_map(|source| fs::canonicalize(source).ok()).collect();
        &side_files.finish().0 - &sources
    }
}

/// The writers name rigline as the file's maker. BVH has no place for that, but its layout gives it away.
pub fn is_written_by_rigline(path: &Path) -> bool {
    let bytes = if path.is_file() { fs::read(path).unwrap_or_default() } else { Vec::new() };
    // Another tool may carry rigline's name over in a property, so it counts only where the maker's belongs.
    match sniff(&bytes, None) {
        Ok(Format::Gltf) => [r#""generator":"rigline""#, r#""generator": "rigline""#]
            .iter()
            .any(|mark| find(&bytes, mark.as_bytes()).is_some()),
        Ok(Format::Fbx) => find(&bytes[..bytes.len().min(FBX_HEADER_BYTES)], b"\0rigline").is_some(),
        Ok(Format::Usd) => find(&bytes, b"Written by rigline").is_some(),
        Ok(Format::Bvh) => worker::limited(bytes.len(), || has_our_bvh_header(&bytes)),
        Err(_) => false,
    }
}

/// Whether writing the file again would give the same text up to its first frame.
fn has_our_bvh_header(bytes: &[u8]) -> bool {
    let header = |bytes: &[u8]| {
        let last_line = find(bytes, b"Frame Time")?;
        Some(bytes[..last_line + find(&bytes[last_line..], b"\n")?].to_vec())
    };
    let again = rigline_bvh::read(bytes, BVH_SPACE)
        .and_then(|read| rigline_bvh::holdable(&read.scene))
        .and_then(|held| rigline_bvh::write(&held.scene, BVH_SPACE));
    again.is_ok_and(|again| header(&again.bytes) == header(bytes))
}

fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

/// Whether `relative` stays under `folder`, with no link on the way.
pub fn stays_inside(folder: &Path, relative: &Path) -> bool {
    let is_link = |part: &Path| !part.as_os_str().is_empty() && folder.join(part).is_symlink();
    relative.components().all(|part| matches!(part, Component::Normal(_))) && !relative.ancestors().any(is_link)
}

pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    let is_as_long = fs::metadata(path).is_ok_and(|there| there.is_file() && there.len() == bytes.len() as u64);
    is_as_long && fs::read(path).is_ok_and(|there| there == bytes)
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(b).is_ok_and(|b| fs::canonicalize(a).is_ok_and(|a| a == b))
}
