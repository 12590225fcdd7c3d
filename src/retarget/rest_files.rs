//! The files that lend their reference pose to a source that rests in a frame of its motion.

use std::{
    cmp::Reverse,
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use rigline_anim::anatomy::{Character, words};
use rigline_base::error::Result;
use rigline_scene::Scene;

use crate::asset::{self, FileType, LoadOptions};

/// So many files of a folder are opened, or a pack of a thousand clips would be read a thousand times.
const MOST_CANDIDATES: usize = 4;

/// Words in the names of files that hold a rest pose.
const HINTS: [&str; 10] = ["tpose", "apose", "bind", "bindpose", "rest", "ref", "reference", "skeleton", "sk", "skm"];

/// The files in an asset's folder that most likely hold its character: those named so, and then the largest.
pub fn rest_candidates(asset: &Path) -> Vec<PathBuf> {
    let folder = asset.parent().unwrap_or(Path::new(""));
    let entries = fs::read_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
    let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
    let visible = names.filter(|name| !name.as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<PathBuf> = visible.map(|name| folder.join(name)).collect();
    files.retain(|file| FileType::of_path(file).is_some() && file.is_file());
    files.sort_by_cached_key(|file| {
        let words = words(&file.file_stem().unwrap_or_default().to_string_lossy());
        let pairs = words.windows(2).map(<[String]>::concat);
        let is_hinted = pairs.chain(words.iter().cloned()).any(|word| HINTS.contains(&word.as_str()));
        (!is_hinted, Reverse(file.metadata().map_or(0, |data| data.len())), file.clone())
    });
    files.truncate(MOST_CANDIDATES);
    files
}

/// Keeps the files that it has read, as all the clips of a pack ask for the same ones.
#[derive(Default)]
pub struct RestFiles {
    stated: HashMap<PathBuf, Scene>,
    /// The folder that was last looked in, and those of its candidates that stand at rest.
    folder: Option<PathBuf>,
    lenders: Vec<(PathBuf, Scene)>,
}

impl RestFiles {
    /// The character in a file that the user names.
    pub fn stated(&mut self, file: &Path, load: &LoadOptions) -> Result<Character<'_>> {
        if !self.stated.contains_key(file) {
            self.stated.insert(file.to_owned(), asset::load(file, load)?.scene);
        }
        asset::character(&self.stated[file], file)
    }

    /// A file beside `asset` that has the skeleton of `source`, standing at rest.
    pub fn beside(&mut self, asset: &Path, load: &LoadOptions, source: &Character) -> Option<(&Path, Character<'_>)> {
        if self.folder.as_deref() != asset.parent() {
            // Nobody asked for these files, so one that cannot be read is passed over.
            let lender = |file: PathBuf| {
                let scene = asset::load(&file, load).ok()?.scene;
                asset::character(&scene, &file).ok()?.stands_at_rest().then_some((file, scene))
            };
            self.lenders = rest_candidates(asset).into_iter().filter_map(lender).collect();
            self.folder = asset.parent().map(Path::to_owned);
        }
        let lenders =
            self.lenders.iter().filter_map(|(file, scene)| Some((&**file, asset::character(scene, file).ok()?)));
        lenders.into_iter().find(|(_, lender)| source.has_skeleton_of(lender))
    }
}
