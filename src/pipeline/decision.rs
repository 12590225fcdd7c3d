//! `reviews/`: a folder for each asset, a file for each decision, and beside an approval its clip.

use std::{
    collections::BTreeMap,
    fmt, fs,
    path::{Path, PathBuf},
};

use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::{
    Digest, HandStep, Note, Project, StoredTake, settings::ClipSettings, source::Source, store::Store,
    version::refuse_newer,
};
use crate::asset::slashed;

pub const FOLDER: &str = "reviews";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Approved,
    Rejected,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decision {
    pub version: u64,
    pub verdict: Verdict,
    pub by: String,
    pub at: String,
    pub note: Option<String>,
    /// The slot.
    pub clip: String,
    /// `None` for a slot that was asked for by hand. Its approval alone keeps it wanted.
    pub job: Option<String>,
    pub source: Source,
    pub seed: Option<u64>,
    pub take: Digest,
    /// The prompt, the source take or the source clip's motion. With another, an approval is stale.
    pub origin: Digest,
    /// What the source clip was read from. While that is the same, so is `origin`, however a later rigline reads it.
    pub source_files: Option<Digest>,
    /// What a rejection bars, whichever model or version would make it.
    pub attempt: Digest,
    /// The asset's nodes. While they are exactly these, the clip's own record of them need not be compared.
    pub rig: Digest,
    /// With others, an approval is stale. rigline 0.1.0 recorded none.
    #[serde(default)]
    pub settings: Option<ClipSettings>,
    /// What people had repaired or edited in the take, on top of the settings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hand_repairs: Vec<HandStep>,
    /// The clips that this one was renamed from. While it is approved, they are neither listed nor exported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renamed_from: Vec<String>,
    #[serde(skip)]
    pub file: PathBuf,
}

/// Of one asset.
#[derive(Debug, Default)]
pub struct Reviews {
    pub decisions: Vec<Decision>,
    /// One that cannot be read holds nothing up.
    pub notes: Vec<Result<Note>>,
    /// Files that cannot be read. They may hold a rejection, so the asset must wait for them.
    pub errors: Vec<Error>,
}

impl Decision {
    pub fn is_approval(&self) -> bool {
        self.verdict == Verdict::Approved
    }

    pub fn clip_file(&self) -> PathBuf {
        self.file.with_extension("clip")
    }

    /// An approval's take.
    pub fn stored_take(&self) -> StoredTake {
        StoredTake { id: self.take, file: self.clip_file() }
    }

    /// Where an approval keeps the take that its own was retargeted from.
    pub fn source_file(&self) -> PathBuf {
        self.file.with_extension("source")
    }

    /// Tells one person's act from any other.
    pub fn signature(&self) -> Digest {
        Digest::of(&(&self.clip, self.take, self.verdict, &self.by, &self.at, &self.note))
    }

    /// How the skeleton that an approval was given on differs from a stored one.
    pub(super) fn misfit(&self, store: &Store, rig: Digest) -> Result<Option<String>> {
        self.stored_take().misfit(store, self.rig, rig)
    }

    fn read(file: &Path) -> Result<Self> {
        let bytes = fs::read(file).map_err(|error| Error::io("read this decision", file, &error))?;
        let text = rigline_base::text::decode(&bytes, file)?;
        let fault = |cause: String, remedy| Error::new(cause, remedy).in_file(file);
        if text.lines().any(|line| line.starts_with("<<<<<<<")) {
            let remedy = "keep one side, as with `git checkout --ours` or `--theirs`";
            return Err(fault("this decision has an unresolved merge conflict".into(), remedy));
        }
        refuse_newer(file, text.as_bytes())?;
        let damaged = |error| fault(format!("this decision is damaged: {error}"), "restore it from version control");
        Ok(Self { file: file.to_owned(), ..serde_json::from_str(&text).map_err(damaged)? })
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} take {} of `{}` at {}", self.by, self.verdict, self.take.short(), self.clip, self.at)?;
        self.note.iter().try_for_each(|note| write!(f, ", with the note \"{note}\""))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub fn folder(project: &Project, asset: &str) -> PathBuf {
    project.path(FOLDER).join(asset)
}

/// By asset.
pub fn read_all(project: &Project) -> Result<BTreeMap<String, Reviews>> {
    read_below(project, &project.path(FOLDER))
}

pub fn read_asset(project: &Project, asset: &str) -> Result<Reviews> {
    Ok(read_below(project, &folder(project, asset))?.remove(asset).unwrap_or_default())
}

fn read_below(project: &Project, top: &Path) -> Result<BTreeMap<String, Reviews>> {
    let (root, mut all) = (project.path(FOLDER), BTreeMap::<String, Reviews>::new());
    if !top.exists() {
        return Ok(all);
    }
    let is_visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|error| {
            let folder = error.path().unwrap_or(&root).to_owned();
            Error::io("read the decisions in it", &folder, &error.into())
        })?;
        let file = entry.path();
        if file.parent() != Some(&root)
            && !entry.file_type().is_dir()
            && file.extension().is_some_and(|end| end == "json" || end == Note::EXTENSION)
        {
            let folder = file.parent().and_then(|folder| folder.strip_prefix(&root).ok()).unwrap_or(file);
            let reviews = all.entry(slashed(folder)).or_default();
            if file.extension().is_some_and(|end| end == Note::EXTENSION) {
                reviews.notes.push(Note::read(file));
                continue;
            }
            match Decision::read(file) {
                Ok(decision) => reviews.decisions.push(decision),
                Err(error) => reviews.errors.push(error),
            }
        }
    }
    Ok(all)
}
