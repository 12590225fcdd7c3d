//! Lists the assets of a tree.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use rigline_base::error::Error;
use walkdir::{DirEntry, WalkDir};

use super::FileType;

#[derive(Debug, Clone, Default)]
pub struct Tree {
    /// Relative to the root, in sorted order.
    pub assets: Vec<PathBuf>,
    /// Folders that could not be listed and assets that are broken links.
    pub errors: Vec<Error>,
    /// Links back to a folder above, relative to the root. They hold nothing new, and are not followed.
    pub loops: Vec<PathBuf>,
}

/// Every file under the folder `root` with an asset's extension. Links are followed; hidden entries are left out.
pub fn walk(root: &Path) -> Tree {
    let mut assets = Vec::new();
    let tree = walk_each(root, |asset| assets.push(asset.to_owned()));
    Tree { assets, ..tree }
}

/// As [`walk`], but each asset goes to `found` at once, and not into the tree.
pub fn walk_each(root: &Path, mut found: impl FnMut(&Path)) -> Tree {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut tree = Tree::default();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
        match entry {
            Ok(entry) if !entry.file_type().is_dir() && FileType::of_path(entry.path()).is_some() => {
                entry.path().strip_prefix(root).into_iter().for_each(&mut found);
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(root);
                let could_hide_assets = error.depth() == 0 || !path.is_symlink() || FileType::of_path(path).is_some();
                tree.loops.extend(error.loop_ancestor().and(path.strip_prefix(root).ok()).map(Path::to_owned));
                let error = error.io_error().filter(|_| could_hide_assets);
                tree.errors.extend(error.map(|error| Error::io("read it", path, error)));
            }
        }
    }
    tree
}

/// A path spelt alike on every system.
pub fn slashed(path: &Path) -> String {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    parts.collect::<PathBuf>().to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
