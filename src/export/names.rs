//! What exports are called.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    ffi::{OsStr, OsString},
    iter,
    path::{Path, PathBuf},
};

use rigline_scene::{UniqueNames, portable_name};

use crate::asset::FileType;

/// The name of each source's export, without its extension.
///
/// That is the source's own, unless sources in one folder share it, as `a.fbx` and `a.usdc` do. Then each keeps the name
/// that it `had` in an earlier export, so that a new file moves no other's. Failing that, the plain name goes to the one
/// of the highest `rank`, or among equals to one that is of the type `to` already. The others become `a_fbx` and `a_usdc`.
pub fn export_names(
    sources: &[PathBuf],
    to: FileType,
    rank: impl Fn(usize) -> u8,
    had: impl Fn(usize, &OsStr) -> bool,
) -> Vec<OsString> {
    let key = |source: usize, name: &OsStr| fold_case(&sources[source].with_file_name(name));
    let plain = |source: usize| sources[source].file_stem().unwrap_or_default().to_owned();
    let candidates = |source: usize| {
        let extension = sources[source].extension().unwrap_or_default().to_ascii_lowercase();
        iter::successors(Some(plain(source)), move |name| Some([name.as_os_str(), &extension].join(OsStr::new("_"))))
    };
    let mut groups = BTreeMap::<PathBuf, Vec<usize>>::new();
    (0..sources.len()).for_each(|source| groups.entry(key(source, &plain(source))).or_default().push(source));

    let (mut names, mut taken) = (vec![None; sources.len()], HashSet::new());
    // Says whether the source now has a name.
    let mut offer = |source: usize, name: OsString| {
        if names[source].is_none() && taken.insert(key(source, &name)) {
            names[source] = Some(name);
        }
        names[source].is_some()
    };
    for &source in groups.values().filter(|rivals| rivals.len() > 1).flatten() {
        if let Some(name) = candidates(source).take(3).filter(|name| had(source, name)).last() {
            offer(source, name);
        }
    }
    for rivals in groups.values_mut() {
        let is_native = |source: usize| FileType::of_path(&sources[source]) == Some(to);
        rivals.sort_by_cached_key(|&source| Reverse((rank(source), is_native(source))));
        let first = rivals[0];
        if is_native(first) || rivals.get(1).is_none_or(|&second| rank(second) < rank(first)) {
            offer(first, plain(first));
        }
    }
    for source in 0..sources.len() {
        candidates(source).skip(1).any(|name| offer(source, name));
    }
    names.into_iter().flatten().collect()
}

/// Where each of these clips goes when `output` is split: `hero@walk.glb`.
pub(super) fn clip_paths<'a>(output: &Path, clips: impl Iterator<Item = &'a str>) -> Vec<PathBuf> {
    let mut labels = UniqueNames::default();
    let path = |clip| {
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("@{}.", labels.claim_in_any_case(&file_name_part(clip))));
        name.push(output.extension().unwrap_or_default());
        output.with_file_name(name)
    };
    clips.map(path).collect()
}

/// A clip's name, made safe on any file system and in any shell.
pub fn file_name_part(name: &str) -> String {
    portable_name(&name.replace(|c: char| c.is_ascii() && !c.is_alphanumeric() && c != '-', "_"), "clip")
}

/// Paths that differ only in case are one file on Windows and macOS.
pub(super) fn fold_case(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.into(), |text| text.to_lowercase().into())
}
