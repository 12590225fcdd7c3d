//! What rigline wrote as one export, kept in a hidden folder beside it.
//!
//! A manifest travels with its export folder, so a fresh clone or a restored cache still tells rigline's files from a
//! person's. Each export has its own, so that machines on a farm and branches in a repository never share one.

use std::{
    collections::BTreeMap,
    fs, iter,
    path::{Component, Path, PathBuf},
};

use rigline_base::{
    error::{Error, Result},
    output::folder_of,
};
use serde::{Deserialize, Serialize};

use crate::digest::Digest;

const VERSION: u32 = 1;
/// The files whose line ends a checkout may change.
const TEXT_EXTENSIONS: [&str; 3] = ["gltf", "usda", "bvh"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// The folder of the project that exported it, from the export's own. A single command has none.
    project: Option<String>,
    /// The asset that it was made from, by its path in its tree.
    pub source: String,
    pub clips: Vec<String>,
    pub digest: Digest,
    /// By their paths from the export's folder.
    pub side_files: BTreeMap<String, Digest>,
}

impl Manifest {
    /// The folder of manifests, in each folder that has exports.
    pub const FOLDER: &str = ".rigline-manifests";

    /// For a file with this digest, and so far no clips or side files.
    pub fn new(export: &Path, project: Option<&Path>, source: &str, digest: Digest) -> Self {
        let project = project.map(|project| way_between(folder_of(export), project));
        let (clips, side_files) = Default::default();
        Self { version: VERSION, project, source: source.into(), clips, digest, side_files }
    }

    pub fn path(export: &Path) -> PathBuf {
        export.with_file_name(Self::FOLDER).join(export.file_name().unwrap_or_default()).with_added_extension("json")
    }

    /// One that is damaged or of a newer version vouches for nothing, and is as good as none.
    pub fn read(export: &Path) -> Option<Self> {
        let manifest: Self = serde_json::from_slice(&fs::read(Self::path(export)).ok()?).ok()?;
        let is_below = |name: &String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        (manifest.version == VERSION && manifest.side_files.keys().all(is_below)).then_some(manifest)
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }

    /// The folder of the project that wrote it, or where that was before it moved.
    pub fn project(&self, export: &Path) -> Option<PathBuf> {
        Some(folder_of(export).join(self.project.as_ref()?))
    }

    /// The side files and then the export itself, each with the digest that it was written with.
    pub fn files(&self, export: &Path) -> impl Iterator<Item = (PathBuf, Digest)> {
        let side_files = self.side_files.iter().map(|(name, digest)| (export.with_file_name(name), *digest));
        side_files.chain([(export.to_owned(), self.digest)])
    }

    /// Those of its files that are not as they were written.
    pub fn edited_files(&self, export: &Path) -> impl Iterator<Item = PathBuf> {
        self.files(export).filter(|(file, digest)| Self::is_edited(file, *digest)).map(|(file, _)| file)
    }

    /// A file that is gone is not edited, nor is one whose line ends alone have changed.
    pub fn is_edited(file: &Path, digest: Digest) -> bool {
        let is_text =
            || TEXT_EXTENSIONS.iter().any(|text| file.extension().is_some_and(|end| end.eq_ignore_ascii_case(text)));
        let with_plain_line_ends =
            || Some(Digest::of_bytes(fs::read_to_string(file).ok()?.replace("\r\n", "\n").as_bytes()));
        file.is_file()
            && Digest::of_file(file).ok() != Some(digest)
            && !(is_text() && with_plain_line_ends() == Some(digest))
    }

    /// The files that can go when only the wanted ones are to stay. An export that was edited keeps all its files.
    pub fn spare_files(&self, export: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        if !is_wanted(export) && self.edited_files(export).next().is_some() {
            return Vec::new();
        }
        let is_spare = |file: &Path, digest| file.is_file() && !is_wanted(file) && !Self::is_edited(file, digest);
        self.files(export).filter(|(file, digest)| is_spare(file, *digest)).map(|(file, _)| file).collect()
    }

    /// Removes the [spare files](Self::spare_files), and the manifest once its export is gone.
    pub fn withdraw(&self, export: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<()> {
        for file in self.spare_files(export, is_wanted) {
            fs::remove_file(&file).map_err(|error| Error::io("remove this earlier export", &file, &error))?;
            // A folder of textures goes with the last of them.
            if file.parent() != export.parent() {
                drop(fs::remove_dir(folder_of(&file)));
            }
        }
        if !export.exists() {
            drop(fs::remove_file(Self::path(export)));
        }
        Ok(())
    }
}

/// The relative path from one folder to another, spelt alike on every system. The first need not exist yet.
fn way_between(from: &Path, to: &Path) -> String {
    let real = |folder: &Path| {
        let folder = Path::new(".").join(folder);
        let resolve = |above: &Path| Some(fs::canonicalize(above).ok()?.join(folder.strip_prefix(above).ok()?));
        folder.ancestors().find_map(resolve).unwrap_or_default()
    };
    let (from, to) = (real(from), real(to));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = iter::repeat_n("..".into(), from.iter().count() - shared);
    up.chain(to.iter().skip(shared).map(|part| part.to_string_lossy())).collect::<Vec<_>>().join("/")
}
