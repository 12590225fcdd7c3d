//! The job of making one take, and the record that it leaves.

use std::path::PathBuf;

use rigline_anim::{
    anatomy::Facing,
    check::Finding,
    edit::Edits,
    motion::{Repair, Repaired},
};
use rigline_models::{GenerateOptions, Provenance};
use serde::{Deserialize, Serialize};

use super::Input;
use crate::{
    asset::Warning,
    pipeline::{
        Digest, HandStep, Revision, StoredTake,
        store::{Key, Progress, Step, Store, StoreFolder},
    },
    retarget::RetargetOptions,
    worker::any_path,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TakeJob {
    pub step: Step,
    pub clip: String,
    pub source: TakeSource,
    pub edits: Edits,
    pub repairs: Vec<Repair>,
    /// The way that the asset faces, if that is not left to its anatomy.
    pub forward: Option<Facing>,
    /// Of a take from a prompt, repaired or not.
    pub seed: Option<u64>,
    /// What a person asked for, if it is a repaired or edited copy of another take. Its steps come last.
    pub revision: Option<Revision>,
    /// See [`Decision::attempt`](crate::pipeline::Decision::attempt).
    pub attempt: Digest,
    /// See [`Decision::source_files`](crate::pipeline::Decision::source_files).
    pub source_files: Option<Digest>,
}

/// The motion that a take has before its edits and repairs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum TakeSource {
    Generate(Prompting),
    /// One of the asset's own clips.
    Own(usize),
    /// Another take on the same asset.
    Stored(StoredTake),
    Retarget(Box<RetargetSource>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prompting {
    pub options: Box<GenerateOptions>,
    /// A model's folder, if not the embedded one.
    #[serde(with = "any_path::optional")]
    pub model: Option<PathBuf>,
    /// The folder that key poses name their files from.
    #[serde(with = "any_path")]
    pub assets: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RetargetSource {
    pub from: Input,
    pub clip: SourceClip,
    pub options: RetargetOptions,
    /// How the source was generated and repaired, for a body that its motion cannot be moved to.
    pub otherwise: Option<(Prompting, Vec<Repair>)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum SourceClip {
    Own(usize),
    Take(StoredTake),
}

/// What is known of a take without reading its clip.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TakeRecord {
    /// The digest of its clip file.
    pub id: Digest,
    /// The asset's nodes, as they were read.
    pub(super) rig: Digest,
    pub seconds: f64,
    pub provenance: Option<Provenance>,
    /// How a generated take compares with others of its prompt. Lower is better.
    #[serde(rename = "fault")]
    pub penalty: f64,
    pub repairs: Vec<Repaired>,
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
}

impl TakeRecord {
    /// How many of its findings are.
    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.is_error()).count()
    }
}

impl TakeJob {
    pub fn progress(&self, store: &Store) -> Progress<TakeRecord> {
        let loss =
            |take: &TakeRecord| (!store.file(StoreFolder::Takes, take.id).exists()).then_some("its take was removed");
        store.progress(&self.step, store.last(self.step.id), loss)
    }

    /// The take that another version of rigline, or its starter model, made for this job, if it fits the `rig`.
    pub fn inherited(&self, store: &Store, rig: Option<Digest>) -> Option<TakeRecord> {
        let (last, now) = (store.last::<TakeRecord>(self.step.id).ok()??, self.step.key);
        let is_upgrade = last.key.tool != now.tool || self.prompting().is_some_and(|how| how.model.is_none());
        let is_same_job = Key { tool: now.tool, model: now.model, ..last.key } == now;
        let take = StoredTake { id: last.result.id, file: store.file(StoreFolder::Takes, last.result.id) };
        let fits = |rig| take.misfit(store, last.result.rig, rig) == Ok(None);
        (is_upgrade && is_same_job && take.file.exists() && rig.is_none_or(fits)).then_some(last.result)
    }

    /// If it needs a model.
    pub fn prompting(&self) -> Option<&Prompting> {
        if let TakeSource::Generate(prompting) = &self.source { Some(prompting) } else { None }
    }

    /// All the repairs that people have had made to it.
    pub fn hand_repairs(&self) -> Vec<HandStep> {
        self.revision.as_ref().map(Revision::hand_repairs).unwrap_or_default()
    }

    pub(super) fn is_another_seed_of(&self, other: &Self) -> bool {
        let Some((mine, theirs)) = self.prompting().zip(other.prompting()) else { return false };
        self.clip == other.clip && mine.options.of_take(0) == theirs.options.of_take(0)
    }
}
