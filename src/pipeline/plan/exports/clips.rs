//! Which of an asset's clips its export has, and which it lacks.

use std::collections::HashSet;

use crate::{
    export::Engine,
    pipeline::{Approval, Asset, Slot, State},
};

impl Asset {
    /// The clips that its export lacks, each with the reason. `lost` are those that its last export had, and this has not.
    pub fn left_out<'a>(&'a self, lost: impl IntoIterator<Item = &'a String>) -> Vec<(&'a str, String)> {
        let open = self.slots.iter().filter(|slot| slot.pick.is_none());
        let open = open.map(|slot| (slot.clip.as_str(), slot.state.to_string()));
        let mut named: HashSet<&str> = self.slot_names().into_iter().collect();
        let lost = lost.into_iter().map(|name| name.strip_suffix(Engine::LOOP_SUFFIX).unwrap_or(name));
        let others = self.own_clip_names().filter(|_| self.is_converted).chain(lost);
        let reason = |name| self.new_name_of(name).map_or("in no job".into(), |new| format!("renamed to {new}"));
        open.chain(others.filter(|name| named.insert(name)).map(|name| (name, reason(name)))).collect()
    }

    /// Its last export stays until it is known what replaces it.
    pub(super) fn is_waiting(&self) -> bool {
        let is_open = |slot: &Slot| match slot.state {
            State::Queued | State::Failed if slot.approval == Approval::Automatic => true,
            _ => slot.uncertainty.is_some(),
        };
        !self.is_complete || !self.faults.is_empty() || self.slots.iter().any(is_open)
    }

    /// Its own clips that need no approval: all but the rejected and the renamed, unless a job puts them up for it.
    pub(super) fn passing_clips(&self) -> Vec<usize> {
        let renamed = self.renamed_clips();
        let passes = |name: &str| !self.is_converted && !self.rejected_clips.contains(name) && !renamed.contains(name);
        let passing = self.own_clip_names().enumerate().filter(|(_, name)| passes(name));
        passing.map(|(index, _)| index).collect()
    }

    pub(in crate::pipeline::plan) fn slot_names(&self) -> Vec<&str> {
        self.slots.iter().map(|slot| slot.clip.as_str()).collect()
    }

    pub(super) fn own_clip_names(&self) -> impl Iterator<Item = &str> {
        self.scan.done().into_iter().flat_map(|scan| &scan.clips).map(|clip| clip.name.as_str())
    }

    /// Every clip that its export could hold, were all its slots approved.
    pub(super) fn possible_clips(&self) -> Vec<&str> {
        self.own_clip_names().filter(|_| !self.is_converted).chain(self.slot_names()).collect()
    }
}
