//! The queue: the steps of a plan that are still to be done, in order.

use std::cmp::Reverse;

use super::{Asset, Plan, Slot};
use crate::pipeline::{
    Goal,
    config::Approval,
    store::Step,
    task::{Export, Order, Work},
};

#[derive(Clone, Copy)]
pub struct Due<'a> {
    pub asset: &'a Asset,
    pub action: Action<'a>,
    pub reason: &'static str,
}

#[derive(Clone, Copy)]
pub enum Action<'a> {
    Read,
    Make(&'a Slot, &'a Order),
    Export(&'a Export),
}

impl Plan {
    /// By priority, and then by asset. With `retries`, it has the steps that failed too.
    pub fn due(&self, goal: Goal, retries: bool) -> Vec<Due<'_>> {
        let mut due = Vec::new();
        for asset in &self.assets {
            let mut add = |action, reason: Option<_>| due.extend(reason.map(|reason| Due { asset, action, reason }));
            // One that cannot even be opened has no key to store a result under.
            add(Action::Read, asset.survey.reason(retries && !asset.input.content.is_nothing()));
            let is_wanted = |slot: &&Slot| match goal {
                Goal::Read | Goal::Export => false,
                Goal::Gate => slot.approval == Approval::Automatic,
                Goal::All => true,
            };
            let is_workable = asset.faults.is_empty() && asset.survey.error().is_none();
            for slot in asset.slots.iter().filter(|_| is_workable).filter(is_wanted) {
                slot.candidates.iter().for_each(|(order, take)| add(Action::Make(slot, order), take.reason(retries)));
            }
            if let Some((export, progress)) = asset.export.as_ref().filter(|_| goal != Goal::Read) {
                add(Action::Export(export), progress.reason(retries));
            }
        }
        due.sort_by_cached_key(|due| Reverse(due.priority()));
        due
    }
}

impl Due<'_> {
    pub(in crate::pipeline) fn step(&self) -> Step {
        match self.action {
            Action::Read => self.asset.survey_step,
            Action::Make(_, order) => order.step,
            Action::Export(export) => export.step,
        }
    }

    /// A take waits until its asset has been read, as its key has the side files in it.
    pub(in crate::pipeline) fn work(&self) -> Option<Work> {
        match self.action {
            Action::Read => Some(Work::Survey(self.step())),
            Action::Make(_, order) => self.asset.survey.done().map(|_| Work::Make(vec![order.clone()])),
            Action::Export(export) => Some(Work::Export(export.clone())),
        }
    }

    pub fn priority(&self) -> i32 {
        match self.action {
            Action::Make(slot, _) => slot.priority,
            Action::Read => self.asset.slots.iter().map(|slot| slot.priority).max().unwrap_or(0),
            Action::Export(_) => 0,
        }
    }
}
