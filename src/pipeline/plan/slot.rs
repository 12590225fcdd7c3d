//! One clip that the project wants: its takes, and which of them is approved.

use std::fmt;

use rigline_base::error::{Error, Result};
use serde::Serialize;

use super::{
    Asset,
    recipe::Recipe,
    wants::{Planner, Want, is_own},
};
use crate::pipeline::{
    Digest,
    clip_file::ClipFile,
    config::{Approval, MOST_TAKES},
    decision::Decision,
    queue::Request,
    source::Source,
    store::{Progress, Shelf, Store},
    task::{Order, Pick, Take},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// By a person, or by its checks where approval is automatic.
    Approved,
    ToReview,
    Queued,
    /// The skeleton, the prompt or the source clip has changed since its approval.
    Stale,
    /// Its only possible take is.
    Rejected,
    Cancelled,
    Failed,
}

#[derive(Debug)]
pub struct Slot {
    /// The clip's name, which no other slot of the asset has.
    pub clip: String,
    /// `None` if it was asked for by hand.
    pub job: Option<String>,
    pub source: Source,
    pub approval: Approval,
    pub state: State,
    pub priority: i32,
    /// Takes on offer, best first, and then those that are still to come.
    pub candidates: Vec<(Order, Progress<Take>)>,
    /// What an export gets.
    pub pick: Option<Pick>,
    /// A person's approval.
    pub decision: Option<Decision>,
    /// Why that no longer holds.
    pub staleness: Option<String>,
    /// See [`Decision::origin`]. It is not known until the source has been read.
    pub(in crate::pipeline) origin: Option<Digest>,
    /// Why it cannot be told what is approved.
    pub doubt: Option<Error>,
    /// Why no take can be made.
    obstacle: Option<Error>,
}

impl Slot {
    pub(super) fn of(
        planner: &Planner,
        asset: &Asset,
        want: &Want,
        decisions: &[&Decision],
        request: Option<&Request>,
    ) -> Self {
        let store = &planner.project.store;
        let (recipe, obstacle) =
            Recipe::of(planner, asset, want, decisions).map_or_else(|e| (None, Some(e)), |r| (r, None));
        let mut slot = Self {
            clip: want.clip.clone(),
            job: want.job.map(|(name, _)| name.clone()),
            source: want.source.clone(),
            approval: planner.approval(want),
            state: State::Queued,
            priority: request.map_or(0, |request| request.priority),
            candidates: Vec::new(),
            pick: None,
            decision: None,
            staleness: None,
            origin: recipe.as_ref().map(|recipe| recipe.origin),
            doubt: None,
            obstacle: None,
        };
        slot.doubt = slot.heed(store, asset, decisions).err();
        slot.obstacle = obstacle.filter(|_| !slot.is_settled());

        let rejected = decisions.iter().filter(|d| !d.is_approval()).map(|rejection| rejection.attempt).collect();
        let count = want.takes.saturating_add(request.map_or(0, |request| request.more_takes)).min(MOST_TAKES);
        for order in recipe.iter().flat_map(|recipe| recipe.orders(&rejected)).take(count) {
            let mut progress = order.progress(store);
            // A person may have watched it. Automatic takes are made again, so that a cache cannot change an export.
            if slot.approval == Approval::Required && progress.reason(true).is_some() {
                let rig = asset.survey.done().map(|survey| survey.rig);
                progress = order.inherited(store, rig).map_or(progress, Progress::Done);
            }
            if let Progress::Refused(error) = &progress {
                slot.doubt.get_or_insert_with(|| error.clone());
            }
            slot.candidates.push((order, progress));
        }
        let is_cancelled = request.is_some_and(|request| request.is_cancelled) && slot.is_waiting();
        if is_cancelled || slot.is_settled() || slot.doubt.is_some() {
            slot.candidates.retain(|(_, progress)| progress.done().is_some());
        }
        let passes = |take: &Take| planner.project.passes(&asset.path, &take.findings);
        slot.candidates.sort_by_cached_key(|(_, progress)| {
            // The bits of a number that is not negative are in its order.
            let rank = |take: &Take| (u8::from(!passes(take)), take.errors(), take.fault.to_bits());
            progress.done().map_or((2, 0, 0), rank)
        });

        let best = slot.takes().next().map(|(_, take)| take);
        let automatic = best.filter(|take| slot.approval == Approval::Automatic && passes(take)).map(|take| take.id);
        slot.state = slot.judge(automatic.is_some(), is_cancelled);
        let by_person = slot.decision.as_ref().map(|decision| (decision.take, decision.clip_file()));
        let chosen = by_person.or_else(|| automatic.map(|take| (take, store.file(Shelf::Takes, take))));
        let (clip, own) = (slot.clip.clone(), recipe.as_ref().and_then(Recipe::own_clip));
        slot.pick = chosen.filter(|_| slot.state == State::Approved).map(|(take, file)| Pick { clip, take, file, own });
        slot
    }

    /// Best first.
    pub fn takes(&self) -> impl Iterator<Item = (&Order, &Take)> {
        self.candidates.iter().filter_map(|(order, progress)| Some((order, progress.done()?)))
    }

    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.doubt.iter().chain(&self.obstacle).chain(self.candidates.iter().filter_map(|(_, take)| take.error()))
    }

    /// A person has approved a take, and that still holds.
    pub fn is_settled(&self) -> bool {
        self.decision.is_some() && self.staleness.is_none() && self.doubt.is_none()
    }

    /// It stands for the asset's own clip of the same name.
    pub fn is_own_clip(&self) -> bool {
        is_own(&self.source, &self.clip)
    }

    /// Some of its takes have not been made.
    pub fn is_waiting(&self) -> bool {
        self.takes().count() < self.candidates.len()
    }

    /// Finds the slot's approval, and whether it still holds.
    fn heed(&mut self, store: &Store, asset: &Asset, decisions: &[&Decision]) -> Result<()> {
        let mut approvals = decisions.iter().filter(|decision| decision.is_approval());
        let Some(&approval) = approvals.next() else { return Ok(()) };
        if let Some(other) = approvals.next() {
            let [a, b] = [approval, other].map(|decision| format!("{} by {}", decision.take.short(), decision.by));
            let cause = format!("`{}` has two approved takes, as after a merge: {a} and {b}", self.clip);
            return Err(Error::new(cause, "choose one with `rigline approve --take`").in_file(&asset.input.file));
        }
        self.decision = Some(approval.clone());
        if self.origin.is_some_and(|origin| origin != approval.origin) {
            self.staleness = Some(match &approval.source {
                Source::Prompt { .. } => format!("it was approved for {}", approval.source),
                Source::Clip { .. } => "its source clip has changed".into(),
            });
        } else if let Some(survey) = asset.survey.done() {
            self.staleness = approval.misfit(store, survey.rig)?;
        }
        if !approval.clip_file().exists() {
            ClipFile::read(&approval.clip_file(), approval.take)?;
        }
        Ok(())
    }

    fn judge(&self, has_passed: bool, is_cancelled: bool) -> State {
        match self.takes().next() {
            _ if self.errors().next().is_some() => State::Failed,
            _ if self.staleness.is_some() => State::Stale,
            _ if self.decision.is_some() => State::Approved,
            // Which take is best must not depend on which was made first.
            _ if self.origin.is_none() || self.is_waiting() => State::Queued,
            Some(_) if has_passed => State::Approved,
            Some(_) => State::ToReview,
            None if is_cancelled => State::Cancelled,
            None => State::Rejected,
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ToReview { f.write_str("to review") } else { self.serialize(f) }
    }
}
