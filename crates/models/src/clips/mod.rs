//! Captioned clips to train or judge a model on: a corpus with its index, or any folder of assets.

mod folder;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use rigline_anim::anatomy::{Anatomy, Facing};
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Scene};
use serde::Deserialize;

use crate::prompt::Manner;

const INDEX: &str = "clips.jsonl";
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
    /// The index, or else the folder.
    pub source: PathBuf,
    /// Files that could not be read.
    pub errors: Vec<Error>,
    entries: Vec<Entry>,
    folder: PathBuf,
    reader: Box<dyn AssetReader>,
    has_index: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub enum Split {
    #[default]
    #[serde(rename = "train")]
    Training,
    #[serde(other)]
    HeldOut,
}

/// A line of `clips.jsonl`.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Entry {
    pub file: PathBuf,
    pub animation: String,
    pub captions: Vec<String>,
    pub split: Split,
    #[serde(default)]
    pub action: String,
    #[serde(default)]
    pub family: String,
    #[serde(default)]
    pub category: String,
    /// Without it, the clip is measured.
    pub loops: Option<bool>,
    /// Only motion capture has one.
    pub description: Option<String>,
    /// Tells clips of one name apart.
    #[serde(skip)]
    index: Option<usize>,
    #[serde(skip)]
    pub manners: Vec<Manner>,
}

impl Clips {
    /// `captions` is a CSV file, for a folder with no index.
    pub fn of(folder: &Path, captions: Option<&Path>, reader: Box<dyn AssetReader>) -> Result<Self> {
        let index = folder.join(INDEX);
        let (source, folder) = (folder.to_owned(), folder.to_owned());
        let clips = Self { source, folder, reader, errors: Vec::new(), entries: Vec::new(), has_index: false };
        if !index.exists() || captions.is_some() {
            return folder::list(clips, captions);
        }
        Ok(Self { entries: read_index(&index)?, source: index, has_index: true, ..clips })
    }

    pub fn count(&self, split: Split) -> usize {
        self.entries.iter().filter(|entry| entry.split == split).count()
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
        // A folder's files were tried when it was listed.
        if self.has_index {
            let files: Vec<PathBuf> = rigs.keys().cloned().collect();
            let sound: BTreeMap<_, _> = self.list(&files, errors).into_iter().collect();
            rigs.retain(|file, _| sound.contains_key(file.as_path()));
        }
        let read = |file: &Path, entries: &[&'a Entry]| {
            // A corpus's rigs all face one way.
            let (scene, anatomy) = self.reader.load(file, self.has_index.then_some(Facing::PlusZ))?;
            work(&scene, anatomy, entries)
        };
        let results = rigs.par_iter().map(|(file, entries)| {
            let file = self.folder.join(file);
            read(&file, entries).map_err(|error| error.in_file(&file))
        });
        let results: Vec<Result<T>> = results.collect();
        results.into_iter().filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect()
    }

    /// The files that can be read. The others go into `errors`.
    fn list<'a>(&self, files: &'a [PathBuf], errors: &mut Vec<Error>) -> Vec<(&'a Path, Listing)> {
        let results = self.reader.list(&files.iter().map(|file| self.folder.join(file)).collect::<Vec<_>>());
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

fn read_index(path: &Path) -> Result<Vec<Entry>> {
    let bytes = fs::read(path).map_err(|error| Error::io("read it", path, &error))?;
    let parse = |(index, line): (usize, &str)| {
        serde_json::from_str(line).map_err(|error| {
            let cause = format!("line {} is not a clip: {error}", index + 1);
            Error::new(cause, "correct or remove that line").in_file(path)
        })
    };
    let text = rigline_base::text::decode(&bytes, path)?;
    text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(parse).collect()
}
