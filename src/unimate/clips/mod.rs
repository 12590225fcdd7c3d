//! Captioned clips to train or judge a model on: a corpus with its index, or any folder of assets.

mod folder;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use rigline_scene::{Clip, Scene};
use serde::Deserialize;

use super::prompt::Manner;
use crate::{
    anatomy::{Anatomy, Facing},
    asset::{self, LoadOptions},
    error::{Error, Result},
};

const INDEX: &str = "clips.jsonl";

pub struct Clips {
    /// The index, or else the folder.
    pub source: PathBuf,
    /// Files that could not be read.
    pub errors: Vec<Error>,
    entries: Vec<Entry>,
    folder: PathBuf,
    load: LoadOptions,
    /// A corpus's rigs all face one way.
    forward: Option<Facing>,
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
    pub fn of(folder: &Path, captions: Option<&Path>, load: LoadOptions) -> Result<Self> {
        let index = folder.join(INDEX);
        let (source, folder) = (folder.to_owned(), folder.to_owned());
        let clips = Self { source, folder, load, errors: Vec::new(), entries: Vec::new(), forward: None };
        if !index.exists() || captions.is_some() {
            return folder::list(clips, captions);
        }
        Ok(Self { entries: read_index(&index)?, source: index, forward: Some(Facing::PlusZ), ..clips })
    }

    /// Each file that has clips in `split`, and those.
    pub fn by_file(&self, split: Split) -> Vec<(PathBuf, Vec<&Entry>)> {
        let mut files = BTreeMap::<PathBuf, Vec<&Entry>>::new();
        for entry in self.entries.iter().filter(|entry| entry.split == split) {
            files.entry(self.folder.join(&entry.file)).or_default().push(entry);
        }
        files.into_iter().collect()
    }

    pub fn count(&self, split: Split) -> usize {
        self.entries.iter().filter(|entry| entry.split == split).count()
    }

    pub fn open(&self, file: &Path) -> Result<(Scene, Anatomy)> {
        let scene = asset::load(file, &self.load)?.scene;
        let anatomy = Anatomy::of_asset(&scene, file, self.forward).map_err(|error| error.in_file(file))?;
        Ok((scene, anatomy))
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
    let text = rigline_scene::decode_text(&bytes);
    text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(parse).collect()
}
