//! The queue: the steps of a plan that are still to be done, in order.

use std::cmp::Reverse;

use rigline_base::error::Error;

use super::{Asset, Plan, Slot, exports};
use crate::pipeline::{
    Digest, Goal,
    config::Approval,
    store::{Progress, Step},
    task::{Export, Exported, TakeJob, TakeRecord, Work},
};

#[derive(Clone, Copy)]
pub struct Due<'a> {
    pub asset: &'a Asset,
    pub action: Action<'a>,
    pub reason: &'static str,
}

/// A step of an asset's.
#[derive(Clone, Copy)]
pub enum Action<'a> {
    Read,
    Make(&'a Slot, &'a TakeJob, &'a Progress<TakeRecord>),
    Export(&'a Export, &'a Progress<Exported>),
}

impl Plan {
    /// By priority, and then by asset. With `retries`, it has the steps that failed too.
    pub fn due(&self, goal: Goal, retries: bool) -> Vec<Due<'_>> {
        let mut due = Vec::new();
        for asset in &self.assets {
            let reason = |action| Some(Due { asset, action, reason: asset.reason(action, goal, retries)? });
            due.extend(asset.actions().filter_map(reason));
        }
        // Someone who is watching wants to see the whole tree before its takes.
        let can_wait = |due: &Due| goal == Goal::Takes && !matches!(due.action, Action::Read);
        due.sort_by_cached_key(|due| (Reverse(due.priority()), can_wait(due)));
        due
    }
}

impl Asset {
    /// Done or not.
    pub fn actions(&self) -> impl Iterator<Item = Action<'_>> {
        let takes = self
            .slots
            .iter()
            .flat_map(|slot| slot.candidates.iter().map(move |(job, take)| Action::Make(slot, job, take)));
        let export = self.export.iter().map(|(export, progress)| Action::Export(export, progress));
        [Action::Read].into_iter().chain(takes).chain(export)
    }

    pub fn step(&self, action: Action) -> Step {
        match action {
            Action::Read => self.scan_step,
            Action::Make(_, job, _) => job.step,
            Action::Export(export, _) => export.step,
        }
    }

    /// Of the steps whose records it needs. That of its last export counts even while the next one waits.
    pub(in crate::pipeline) fn step_ids(&self) -> impl Iterator<Item = Digest> {
        self.actions().map(|action| self.step(action).id).chain([exports::step_id(&self.path)])
    }

    pub(super) fn failure<'a>(&'a self, action: Action<'a>) -> Option<&'a Error> {
        match action {
            Action::Read => self.scan.failure().filter(|_| !self.input.content.is_nothing()),
            Action::Make(_, _, take) => take.failure(),
            Action::Export(_, exported) => exported.failure(),
        }
    }

    fn reason(&self, action: Action, goal: Goal, retries: bool) -> Option<&'static str> {
        match action {
            // One that cannot even be opened has no key to store a result under.
            Action::Read => self.scan.reason(retries && !self.input.content.is_nothing()),
            Action::Make(slot, job, take) => {
                let is_wanted = matches!(goal, Goal::All | Goal::Takes)
                    || (goal == Goal::Gate && slot.approval == Approval::Automatic && job.revision.is_none());
                take.reason(retries).filter(|_| is_wanted && self.faults.is_empty())
            }
            Action::Export(_, exported) => exported.reason(retries).filter(|_| goal.exports()),
        }
    }
}

impl Due<'_> {
    pub fn step(&self) -> Step {
        self.asset.step(self.action)
    }

    pub fn has_failed(&self) -> bool {
        self.asset.failure(self.action).is_some()
    }

    /// A take waits until its asset has been read, as its key has the side files in it.
    pub(in crate::pipeline) fn work(&self) -> Option<Work> {
        match self.action {
            Action::Read => Some(Work::Scan(self.step())),
            Action::Make(_, job, _) => self.asset.scan.done().map(|_| Work::Make(vec![job.clone()])),
            Action::Export(export, _) => Some(Work::Export(export.clone())),
        }
    }

    pub fn priority(&self) -> i32 {
        match self.action {
            Action::Make(slot, ..) => slot.priority,
            Action::Read => self.asset.slots.iter().map(|slot| slot.priority).max().unwrap_or(0),
            Action::Export(..) => 0,
        }
    }
}
