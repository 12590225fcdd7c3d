//! Finds an asset's buffers, layers and textures, inside its tree only.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashMap},
    ffi::OsString,
    fmt::Display,
    fs, io,
    path::{Path, PathBuf},
};

use rigline_base::{error::io_remedy, output::folder_of};
use rigline_scene::{Error, Limit, Notes, Resolver, Result};

use super::sniff::refuse_placeholder;
use crate::worker;

/// Where exporters and artists keep textures, from the asset's folder.
const TEXTURE_FOLDERS: [&str; 7] = ["textures", "texture", "tex", "images", "maps", "materials", "sourceimages"];

pub struct SideFiles {
    folder: PathBuf,
    /// The folder in which the FBX SDK unpacks this asset's textures.
    media_folder: String,
    /// Nothing outside this folder is read. It has no links in it.
    root: PathBuf,
    /// Each folder's entries by their lower-case names.
    listings: RefCell<HashMap<PathBuf, HashMap<String, OsString>>>,
    references: RefCell<BTreeSet<String>>,
    /// Each file that was read, and each note once, however often a reference is followed.
    read: RefCell<BTreeSet<PathBuf>>,
    notes: RefCell<BTreeMap<String, &'static str>>,
}

impl SideFiles {
    /// The tree is `root`, or else the asset's own folder.
    pub fn new(asset: &Path, root: Option<&Path>) -> Self {
        let real = |folder: &Path| fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let folder = real(folder_of(asset));
        Self {
            root: root.map_or_else(|| folder.clone(), real),
            folder,
            media_folder: format!("{}.fbm", asset.file_stem().unwrap_or_default().to_string_lossy()),
            listings: RefCell::default(),
            references: RefCell::default(),
            read: RefCell::default(),
            notes: RefCell::default(),
        }
    }

    /// The files that were read, and what was unusual about finding them.
    pub fn finish(self) -> (BTreeSet<PathBuf>, Notes) {
        let mut notes = Notes::default();
        self.notes.into_inner().into_iter().for_each(|(reference, message)| notes.add(message, &reference));
        (self.read.into_inner(), notes)
    }

    /// Every reference that was followed.
    pub fn references(&self) -> Vec<String> {
        self.references.borrow().iter().cloned().collect()
    }

    pub fn find(&self, reference: &str) -> Result<PathBuf> {
        let spelt = reference.replace('\\', "/");
        let exact = real_file(&self.folder.join(&spelt));
        if let Some(path) = exact.as_ref().filter(|path| self.is_inside(path)) {
            return Ok(path.clone());
        }
        // A file that exists outside the tree must not be swapped for another of the same name.
        let is_relative = !spelt.starts_with('/') && !spelt.contains(':');
        let parts: Vec<&str> = spelt.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let meant = exact.clone().or_else(|| self.find_in_any_case(&self.folder, &parts).filter(|_| is_relative));
        let found = match &meant {
            Some(path) if self.is_inside(path) => meant.clone(),
            Some(_) if is_relative => None,
            _ => self.search(&parts),
        };
        if let Some(path) = found {
            self.note("a side file is not where the asset says; it was found by its name", reference);
            Ok(path)
        } else if meant.is_some() {
            self.note("a side file outside the asset's tree was not read; --root widens the tree", reference);
            let cause = format!("`{reference}` lies outside the asset's tree");
            Err(Error::new(cause, "move it beside the asset, or name a folder that holds both with --root"))
        } else {
            Err(Error::new(format!("`{reference}` is missing"), "put it beside the asset, or embed it"))
        }
    }

    /// Tries ever shorter ends of the path, then the usual texture folders.
    fn search(&self, parts: &[&str]) -> Option<PathBuf> {
        let name = *parts.last()?;
        let ends = (parts.len().saturating_sub(8)..parts.len()).map(|first| parts[first..].to_vec());
        let usual = TEXTURE_FOLDERS.into_iter().chain([self.media_folder.as_str()]).map(|folder| vec![folder, name]);
        let guesses: Vec<Vec<&str>> = ends.chain(usual).collect();
        let above = self.folder.parent().filter(|above| above.starts_with(&self.root));
        let mut found = [Some(self.folder.as_path()), above].into_iter().flatten().flat_map(|base| {
            let in_base = move |guess: &Vec<&str>| self.find_in_any_case(base, guess);
            guesses.iter().filter_map(in_base)
        });
        found.find(|path| self.is_inside(path))
    }

    fn find_in_any_case(&self, base: &Path, parts: &[&str]) -> Option<PathBuf> {
        let mut path = base.to_owned();
        for part in parts {
            if path.join(part).exists() {
                path.push(part);
            } else {
                let mut listings = self.listings.borrow_mut();
                let listing = listings.entry(path.clone()).or_insert_with(|| list(&path));
                path.push(listing.get(&part.to_lowercase())?);
            }
        }
        real_file(&path)
    }

    fn is_inside(&self, path: &Path) -> bool {
        path.starts_with(&self.root) || path.starts_with(&self.folder)
    }

    fn note(&self, message: &'static str, reference: &str) {
        self.notes.borrow_mut().insert(reference.to_owned(), message);
    }
}

impl Resolver for SideFiles {
    fn read(&self, reference: &str) -> Result<Vec<u8>> {
        self.references.borrow_mut().insert(reference.to_owned());
        let path = self.find(reference)?;
        let unreadable =
            |error: io::Error| Error::new(format!("cannot read `{reference}`: {error}"), io_remedy(&error));
        check_size(&fs::metadata(&path).map_err(unreadable)?, format_args!("`{reference}` has"))?;
        let bytes = fs::read(&path).map_err(unreadable)?;
        refuse_placeholder(&bytes).map_err(|e| Error::new(format!("`{reference}`: {}", e.cause), e.remedy))?;
        if self.read.borrow_mut().insert(path) {
            worker::allow_for(bytes.len());
        }
        Ok(bytes)
    }
}

pub fn check_size(file: &fs::Metadata, subject: impl Display) -> Result<()> {
    Limit::FILE.check(file.len() as f64 / 1e6, subject)
}

/// Where an ordinary file really is. A pipe or a device could be read for ever.
fn real_file(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok().filter(|path| path.is_file())
}

fn list(folder: &Path) -> HashMap<String, OsString> {
    let mut names: Vec<OsString> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.file_name()).collect();
    names.sort();
    names.into_iter().map(|name| (name.to_string_lossy().to_lowercase(), name)).collect()
}
