//! Remarks on a take that are no verdict. Each is a file of its own in `reviews/`, so branches merge without conflict.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{
    Asset, Digest, Project, Undo, decision, review, undo,
    version::{VERSION, refuse_newer},
};
use crate::export::file_name_part;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Note {
    version: u64,
    pub by: String,
    pub at: String,
    pub clip: String,
    /// `None` is the asset's own clip, as its file has it.
    pub take: Option<Digest>,
    /// `None` is the whole take.
    pub frame: Option<usize>,
    pub text: String,
    #[serde(skip)]
    pub file: PathBuf,
}

impl Note {
    pub(super) const EXTENSION: &str = "note";

    pub fn new(by: String, clip: &str, take: Option<Digest>, frame: Option<usize>, text: &str) -> Self {
        let (clip, text) = (clip.to_owned(), text.to_owned());
        Self { version: VERSION, by, at: review::now(), clip, take, frame, text, file: PathBuf::new() }
    }

    pub fn write(&self, project: &Project, asset: &Asset) -> Result<Undo> {
        let name = format!("{}-{}.{}", file_name_part(&self.clip), Digest::of(self).short(), Self::EXTENSION);
        let text = format!("{:#}\n", serde_json::json!(self));
        undo::apply([Ok(vec![(decision::folder(project, &asset.path).join(name), Some(text.into_bytes()))])])
    }

    pub(super) fn read(file: &Path) -> Result<Self> {
        let bytes = fs::read(file).map_err(|error| Error::io("read this note", file, &error))?;
        let text = rigline_base::text::decode(&bytes, file)?;
        refuse_newer(file, text.as_bytes())?;
        let damaged =
            |error| Error::new(format!("this note is damaged: {error}"), "restore or remove it").in_file(file);
        Ok(Self { file: file.to_owned(), ..serde_json::from_str(&text).map_err(damaged)? })
    }
}

impl Asset {
    /// Those on a take, and if that `is_as_in_file` those on the asset's own clip. The ones with no frame come first.
    pub fn notes_on(&self, clip: &str, take: Option<Digest>, is_as_in_file: bool) -> Vec<&Note> {
        let is_on_it = |note: &&Note| note.take.map_or(note.clip == clip && is_as_in_file, |its| Some(its) == take);
        let mut notes: Vec<&Note> = self.notes.iter().flatten().filter(is_on_it).collect();
        notes.sort_by(|a, b| (a.frame, &a.at).cmp(&(b.frame, &b.at)));
        notes
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frame = self.frame.map(|frame| format!(", frame {frame}")).unwrap_or_default();
        write!(f, "{}{frame}: {}", self.by, self.text)
    }
}
