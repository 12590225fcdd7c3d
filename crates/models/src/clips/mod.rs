//! Captioned clips to train or judge a model on: a corpus with its index, or any folder of assets.

mod folder;
mod index;
mod search;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use index::INDEX;
use rayon::prelude::*;
use rigline_anim::anatomy::{Anatomy, Facing};
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Scene};
pub use search::Match;
use serde::Deserialize;

/// No more of a clip is trained on.
pub const MOST_SECONDS: f64 = 600.0;

/// Reads asset files for a data set, which knows no file format itself.
pub trait AssetReader: Sync {
    /// The assets under a folder, relative to it, and what could not be listed.
    fn find(&self, folder: &Path) -> (Vec<PathBuf>, Vec<Error>);

    /// What each file holds. A file that passes is safe to [load](Self::load).
    fn list(&self, files: &[PathBuf]) -> Vec<Result<Listing>>;

    /// `forward` beats the facing that the asset states.
    fn load(&self, file: &Path, forward: Option<Facing>) -> Result<(Scene, Anatomy)>;
}

/// The clips of one asset.
pub struct Listing {
    /// The same for every asset with this skeleton. `None` if it has no body.
    pub skeleton: Option<String>,
    /// Each clip's name, and its length in seconds.
    pub clips: Vec<(String, f64)>,
}

pub struct Clips {
    /// The first folder's index, or else that folder.
    pub source: PathBuf,
    /// Files that could not be read.
    pub errors: Vec<Error>,
    entries: Vec<Entry>,
    reader: Box<dyn AssetReader>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub enum Split {
    #[default]
    #[serde(rename = "train")]
    Training,
    #[serde(other)]
    HeldOut,
}

/// A line of `clips.jsonl` or of `capture.jsonl`.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Entry {
    pub file: PathBuf,
    pub animation: String,
    #[serde(default)]
    pub captions: Vec<String>,
    #[serde(default)]
    pub spans: Vec<Span>,
    pub split: Split,
    #[serde(default)]
    pub action: String,
    #[serde(default)]
    pub family: String,
    #[serde(default)]
    pub category: String,
    /// What the captions call the one who moves.
    #[serde(default)]
    pub noun: String,
    /// Without it, the clip is measured.
    pub loops: Option<bool>,
    /// Only motion capture has one.
    pub description: Option<String>,
    /// Tells clips of one name apart. A clip that an index lists has none.
    #[serde(skip)]
    index: Option<usize>,
}

/// A captioned stretch of a take, in seconds.
#[derive(Debug, Clone, Deserialize)]
pub struct Span {
    pub start: f64,
    pub end: f64,
    pub captions: Vec<Caption>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Caption {
    pub text: String,
}

impl Clips {
    /// `captions` is a CSV file, for folders with no index.
    pub fn of(folders: &[PathBuf], captions: Option<&Path>, reader: Box<dyn AssetReader>) -> Result<Self> {
        let has_index = |folder: &&PathBuf| folder.join(INDEX).exists() && captions.is_none();
        let source = folders.first().map(|first| if has_index(&first) { first.join(INDEX) } else { first.clone() });
        let (indexed, plain): (Vec<&PathBuf>, Vec<&PathBuf>) = folders.iter().partition(has_index);
        let mut clips =
            Self { source: source.unwrap_or_default(), reader, errors: Vec::new(), entries: index::read(&indexed)? };
        folder::add(&mut clips, &plain, captions)?;
        Ok(clips)
    }

    pub fn count(&self, split: Split) -> usize {
        self.entries.iter().filter(|entry| entry.split == split).count()
    }

    pub fn shows(&self, action: &str) -> bool {
        self.entries.iter().any(|entry| entry.action == action)
    }

    /// What `work` makes of each rig that has clips in `split`, given those. A rig that fails goes into `errors`.
    pub fn each_rig<'a, T: Send>(
        &'a self,
        split: Split,
        errors: &mut Vec<Error>,
        work: impl Fn(&Scene, Anatomy, &[&'a Entry]) -> Result<T> + Sync,
    ) -> Vec<T> {
        let mut rigs = BTreeMap::<PathBuf, Vec<&Entry>>::new();
        for entry in self.entries.iter().filter(|entry| entry.split == split) {
            rigs.entry(entry.file.clone()).or_default().push(entry);
        }
        // The files of a folder with no index were tried when it was listed.
        let is_indexed = |entries: &[&Entry]| entries.iter().all(|entry| entry.index.is_none());
        let untried: Vec<PathBuf> =
            rigs.iter().filter(|(_, entries)| is_indexed(entries)).map(|(file, _)| file.clone()).collect();
        let sound: BTreeMap<_, _> = self.list(&untried, errors).into_iter().collect();
        rigs.retain(|file, entries| !is_indexed(entries) || sound.contains_key(file.as_path()));
        let read = |file: &Path, entries: &[&'a Entry]| {
            // A corpus's rigs all face one way.
            let (scene, anatomy) = self.reader.load(file, is_indexed(entries).then_some(Facing::PlusZ))?;
            work(&scene, anatomy, entries)
        };
        let results = rigs.par_iter().map(|(file, entries)| read(file, entries).map_err(|error| error.in_file(file)));
        let results: Vec<Result<T>> = results.collect();
        results.into_iter().filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect()
    }

    /// The files that can be read. The others go into `errors`.
    fn list<'a>(&self, files: &'a [PathBuf], errors: &mut Vec<Error>) -> Vec<(&'a Path, Listing)> {
        let results = self.reader.list(files);
        let sound = |(file, result): (&'a PathBuf, Result<Listing>)| {
            Some((file.as_path(), result.map_err(|error| errors.push(error)).ok()?))
        };
        files.iter().zip(results).filter_map(sound).collect()
    }
}

impl Entry {
    pub fn clip<'a>(&self, scene: &'a Scene) -> Result<&'a Clip> {
        let by_name = || scene.clips.iter().find(|clip| clip.name == self.animation);
        self.index.map_or_else(by_name, |index| scene.clips.get(index)).ok_or_else(|| {
            Error::new(format!("it has no clip named `{}`", self.animation), format!("correct `{INDEX}`"))
        })
    }

    pub fn caption(&self) -> &str {
        self.captions.first().map_or("", String::as_str)
    }
}
