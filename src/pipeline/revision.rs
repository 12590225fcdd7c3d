//! Takes that are made from stored takes. Each result is a stored take in turn, so such steps compose.

use std::{fs, path::PathBuf};

use rigline_anim::{edit::Edits, motion::Repair};
use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Digest, clip_file::ClipFile, settings::ClipSettings, store::Store, stored_rig::StoredRig};
use crate::worker::any_path;

/// A take's clip, wherever it lies: in the store, beside a request or beside a decision.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredTake {
    pub id: Digest,
    #[serde(with = "any_path")]
    pub file: PathBuf,
}

/// One thing that a person had done to a take.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum HandStep {
    Repair(Repair),
    Edit(Box<Edits>),
}

/// Repairs or edits that a person asked for on one take. The result is on offer in the same slot, under the same name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// `None` is the only take of a slot that comes from a clip, as it would be made now.
    pub of: Option<Original>,
    #[serde(rename = "repairs")]
    pub steps: Vec<HandStep>,
}

/// The take that a revision starts from, and the request that it answered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Original {
    pub take: Digest,
    pub seed: Option<u64>,
    /// Those of the revisions that led to it.
    pub hand_repairs: Vec<HandStep>,
    pub origin: Digest,
    pub settings: ClipSettings,
    pub rig: Digest,
}

impl HandStep {
    pub fn repair(&self) -> Option<Repair> {
        if let Self::Repair(repair) = self { Some(*repair) } else { None }
    }

    pub fn edits(&self) -> Option<&Edits> {
        if let Self::Edit(edits) = self { Some(edits) } else { None }
    }

    /// What a take is called after these: "repaired" or "edited".
    pub fn participle(steps: &[Self]) -> &'static str {
        if steps.iter().all(|step| step.repair().is_some()) { "repaired" } else { "edited" }
    }
}

impl StoredTake {
    pub fn read(&self) -> Result<ClipFile> {
        ClipFile::read(&self.file, self.id)
    }

    /// The file as it is, once it is known to be whole.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.read()?;
        fs::read(&self.file).map_err(|error| Error::io("read this take", &self.file, &error))
    }

    /// How the skeleton that it was made on, which was part of `then`, differs from `now`.
    pub fn misfit(&self, store: &Store, then: Digest, now: Digest) -> Result<Option<String>> {
        if then == now {
            return Ok(None);
        }
        Ok(self.read()?.rig.find_in(&StoredRig::kept(store, now)?).err())
    }
}

impl Revision {
    /// Its own steps, after those of the revisions before it.
    pub fn hand_repairs(&self) -> Vec<HandStep> {
        self.of.iter().flat_map(|original| &original.hand_repairs).chain(&self.steps).cloned().collect()
    }
}
