//! One asset's part of a plan.

use std::collections::{BTreeSet, HashSet};

use rigline_base::error::{Error, Result};

use super::{Slot, specs::AssetSlots};
use crate::pipeline::{
    Decision, Digest, Note, Project, StoredTake,
    index::Files,
    settings::{AnatomyEntries, anatomy_entries},
    store::{Key, Progress, Step, StoreFolder},
    task::{AssetScan, Export, Exported, Input},
};

#[derive(Debug)]
pub struct Asset {
    /// From the asset root.
    pub path: String,
    pub input: Input,
    pub(super) scan_step: Step,
    pub scan: Progress<AssetScan>,
    /// `None` if its anatomy file cannot be read.
    pub(super) anatomy: Option<AnatomyEntries>,
    /// If it rests in a pose, of the files beside it that may give its reference pose.
    pub(super) lenders: Option<Digest>,
    pub slots: Vec<Slot>,
    pub decisions: Vec<Decision>,
    pub notes: Vec<Result<Note>>,
    /// What keeps the whole asset from being worked on: unreadable decisions, or names that collide.
    pub(super) faults: Vec<Error>,
    /// A job puts its own clips up for approval.
    pub(super) is_converted: bool,
    /// Those of its own clips that need no approval, but were rejected.
    pub(super) rejected_clips: BTreeSet<String>,
    /// All its slots are known, as it and the sources of its clips have been read.
    pub(super) is_complete: bool,
    /// `None` while there is nothing to export, or it must wait.
    pub export: Option<(Export, Progress<Exported>)>,
}

impl Asset {
    pub(super) fn of(project: &Project, files: &Files, path: String) -> Self {
        let (store, id) = (&project.store, Digest::of(&("survey", &path)));
        let file = project.asset_file(&path);
        let content = files.digest(&file).map_err(|error| Error::io("read it", &file, &error));
        let mut input = Input {
            file,
            load: project.load_options(),
            checks: project.config.checks_of(&path),
            content: content.as_ref().copied().unwrap_or_default(),
            side_files: Digest::default(),
        };
        let last = store.last::<AssetScan>(id);
        let references = last.iter().flatten().next().map_or(&[][..], |last| &last.result.references);
        input.side_files = input.digest_side_files(references, |file| files.digest(file).ok());
        let scan_step =
            Step { id, key: Key { settings: Digest::of_settings(&(input.load.bvh, &input.checks)), ..input.key() } };
        let scan = content.map_or_else(Progress::Failed, |_| store.progress(&scan_step, last, |_| None));
        Self {
            path,
            anatomy: anatomy_entries(&input.file),
            input,
            scan_step,
            scan,
            lenders: None,
            slots: Vec::new(),
            decisions: Vec::new(),
            notes: Vec::new(),
            faults: Vec::new(),
            is_converted: false,
            rejected_clips: BTreeSet::new(),
            is_complete: false,
            export: None,
        }
    }

    pub(super) fn fill(&mut self, planned: AssetSlots) {
        (self.slots, self.is_converted, self.is_complete) = (planned.slots, planned.is_converted, planned.is_complete);
        self.rejected_clips = planned.rejected_clips;
        self.faults.extend(planned.faults);
    }

    pub fn slot(&self, clip: &str) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.clip == clip)
    }

    /// The approved clip that has taken this one's place, if it was renamed.
    pub fn new_name_of(&self, clip: &str) -> Option<&str> {
        let renames =
            |decision: &&Decision| decision.is_approval() && decision.renamed_from.iter().any(|old| old == clip);
        // After two renamings, the later has the longer list.
        let latest = self.decisions.iter().filter(renames).max_by_key(|decision| decision.renamed_from.len());
        latest.map(|decision| decision.clip.as_str())
    }

    /// Those that have a new name.
    pub fn renamed_clips(&self) -> HashSet<&str> {
        let approvals = self.decisions.iter().filter(|decision| decision.is_approval());
        approvals.flat_map(|approval| &approval.renamed_from).map(String::as_str).collect()
    }

    /// A take of one of its slots. In a fresh clone, an approved one lies only beside its decision.
    pub fn stored_take(&self, project: &Project, id: Digest) -> StoredTake {
        let approval = self.decisions.iter().find(|decision| decision.is_approval() && decision.take == id);
        approval
            .map_or_else(|| StoredTake { id, file: project.store.file(StoreFolder::Takes, id) }, Decision::stored_take)
    }

    pub fn is_unread(&self) -> bool {
        matches!(self.scan, Progress::Due(_))
    }

    /// Those of its errors that a run would not try again.
    pub fn obstacles(&self) -> Vec<&Error> {
        let failures: Vec<&Error> = self.actions().filter_map(|action| self.failure(action)).collect();
        self.errors().into_iter().filter(|error| !failures.contains(error)).collect()
    }

    /// Everything that has gone wrong with it, each cause once.
    pub fn errors(&self) -> Vec<&Error> {
        let export = self.export.as_ref().and_then(|(_, progress)| progress.error());
        let slots = self.slots.iter().flat_map(Slot::errors);
        let mut seen = HashSet::new();
        let all = self.scan.error().into_iter().chain(&self.faults).chain(slots).chain(export);
        all.filter(|error| seen.insert((&error.file, &error.cause))).collect()
    }
}
