//! One clip that the project wants: its takes, and which of them is approved.

use std::collections::HashSet;

use serde::Serialize;

use super::{
    Asset,
    wants::{Planner, Want},
};
use crate::{
    error::{Error, Result},
    pipeline::{
        Digest,
        clip_file::ClipFile,
        config::{Approval, MOST_TAKES},
        decision::Decision,
        queue::Request,
        rig::Rig,
        source::Source,
        store::{Key, Progress, Shelf, Step},
        task::{Making, Order, Pick, Take},
    },
    unimate,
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
    /// A person's approval, which may be stale.
    pub decision: Option<Decision>,
    /// Why it is.
    pub staleness: Option<String>,
    pub(in crate::pipeline) origin: Digest,
    fault: Option<Error>,
}

impl Slot {
    pub(super) fn of(
        planner: &Planner,
        asset: &Asset,
        want: &Want,
        decisions: &[&Decision],
        request: Option<&Request>,
    ) -> Self {
        let found = find_source(planner, asset, want);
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
            origin: found.as_ref().map(|(origin, _)| *origin).unwrap_or_default(),
            fault: None,
        };
        slot.fault = slot.heed(planner, asset, decisions).err();
        let own = match (&found, &want.source) {
            (Some((_, Making::Keep(own))), Source::Clip { clip, .. }) if *clip == want.clip => Some(*own),
            _ => None,
        };
        let is_held = slot.decision.is_some() && slot.staleness.is_none();
        let is_cancelled = request.is_some_and(|request| request.is_cancelled);
        match found {
            Some((_, making)) => {
                let count = (want.takes + request.map_or(0, |request| request.more_takes)).min(MOST_TAKES);
                let orders = orders(planner, asset, want, slot.origin, making, decisions).take(count);
                slot.candidates =
                    orders.map(|order| (order.progress(&planner.project.store), order)).map(|(p, o)| (o, p)).collect();
            }
            None if !is_held => slot.fault = slot.fault.or_else(|| missing_source(planner, asset, want)),
            None => {}
        }
        let was_cut_short = is_cancelled && slot.takes().count() < slot.candidates.len();
        if is_held || is_cancelled || slot.fault.is_some() {
            slot.candidates.retain(|(_, progress)| progress.done().is_some());
        }
        slot.candidates.sort_by_key(|(_, progress)| progress.done().is_none());
        slot.state = slot.judge(was_cut_short);
        if slot.state == State::Approved {
            let automatic =
                || slot.takes().next().map(|(_, take)| (take.id, planner.project.store.file(Shelf::Takes, take.id)));
            let chosen =
                slot.decision.as_ref().map(|decision| (decision.take, decision.clip_file())).or_else(automatic);
            slot.pick = chosen.map(|(take, file)| Pick { clip: slot.clip.clone(), take, file, own });
        }
        slot
    }

    /// Best first.
    pub fn takes(&self) -> impl Iterator<Item = (&Order, &Take)> {
        self.candidates.iter().filter_map(|(order, progress)| Some((order, progress.done()?)))
    }

    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.fault.iter().chain(self.candidates.iter().filter_map(|(_, progress)| progress.error()))
    }

    /// Whether it cannot be told what is approved.
    pub(super) fn fault_is_in_its_approval(&self) -> bool {
        self.fault.is_some() && !self.origin.is_nothing()
    }

    /// Finds the slot's approval, and whether it still holds.
    fn heed(&mut self, planner: &Planner, asset: &Asset, decisions: &[&Decision]) -> Result<()> {
        let mut approvals = decisions.iter().filter(|decision| decision.is_approval());
        let Some(&approval) = approvals.next() else { return Ok(()) };
        if let Some(other) = approvals.next() {
            let cause =
                format!("`{}` has two approved takes, as after a merge: this and {}", self.clip, other.file.display());
            return Err(Error::new(cause, "choose one with `rigline approve --take`").in_file(&approval.file));
        }
        self.decision = Some(approval.clone());
        if !self.origin.is_nothing() && self.origin != approval.origin {
            self.staleness = Some(match &approval.source {
                Source::Prompt { .. } => format!("it was approved for {}", approval.source),
                Source::Clip { .. } => "its source clip has changed".into(),
            });
        } else if let Some(survey) = asset.survey.done().filter(|survey| survey.rig != approval.rig) {
            let store = &planner.project.store;
            let lost =
                || Error::new("this file is missing or damaged", "remove the folder .rigline/results, and run again");
            let rig: Rig = store
                .read(Shelf::Rigs, survey.rig)
                .ok_or_else(|| lost().in_file(&store.file(Shelf::Rigs, survey.rig)))?;
            self.staleness = ClipFile::read(&approval.clip_file(), approval.take)?.rig.find_in(&rig).err();
        }
        Ok(())
    }

    fn judge(&self, was_cut_short: bool) -> State {
        let is_waiting = self.origin.is_nothing() || self.takes().count() < self.candidates.len();
        match self.takes().next() {
            _ if self.errors().next().is_some() => State::Failed,
            _ if self.staleness.is_some() => State::Stale,
            _ if self.decision.is_some() => State::Approved,
            // Which take is best must not depend on which was made first.
            _ if is_waiting => State::Queued,
            Some(_) if self.approval == Approval::Automatic => State::Approved,
            Some(_) => State::ToReview,
            None if was_cut_short => State::Cancelled,
            None => State::Rejected,
        }
    }
}

/// What the motion comes from, and how to make the first take of it.
fn find_source(planner: &Planner, asset: &Asset, want: &Want) -> Option<(Digest, Making)> {
    match &want.source {
        Source::Prompt { prompt } => {
            let request =
                unimate::Request { prompt: prompt.clone(), seed: want.seed, seconds: want.seconds, steps: None };
            Some((Digest::of(prompt), Making::Generate { request, model: planner.project.model_folder() }))
        }
        Source::Clip { asset: other, clip } => {
            let from = other.as_ref().map_or(Some(asset), |path| planner.asset(path))?;
            let clips = &from.survey.done()?.clips;
            let clip = clips.iter().position(|own| own.name == *clip)?;
            let map = want.job.and_then(|(_, job)| job.retarget.as_ref()?.map.as_ref());
            let retarget = |_| Making::Retarget {
                source: from.input.clone(),
                clip,
                map: map.map(|map| planner.project.path(map)),
            };
            Some((clips[clip].motion, other.as_ref().map_or(Making::Keep(clip), retarget)))
        }
    }
}

/// `None` while the source has yet to be read.
fn missing_source(planner: &Planner, asset: &Asset, want: &Want) -> Option<Error> {
    let from = want.source.other_asset().map_or(Some(asset), |path| planner.asset(path));
    let cause = format!("the source of `{}` is gone: {}", want.clip, want.source);
    let error =
        Error::new(cause, "put it back, or drop the slot with `rigline queue cancel`").in_file(&asset.input.file);
    from.is_none_or(|from| !matches!(from.survey, Progress::Due(_))).then_some(error)
}

/// Every take that could be made and was not rejected: one for each seed of a prompt, or the only one of a clip.
fn orders(
    planner: &Planner,
    asset: &Asset,
    want: &Want,
    origin: Digest,
    making: Making,
    decisions: &[&Decision],
) -> impl Iterator<Item = Order> {
    let map = want.job.and_then(|(name, _)| planner.maps.get(name.as_str())).copied();
    let mut key = Key {
        clips: origin,
        settings: Digest::of(&(asset.survey_step.key.settings, want.seconds, map)),
        ..asset.input.key()
    };
    match &making {
        Making::Generate { .. } => {
            key.model = planner.project.model().map(|model| Digest::of(model.hash())).unwrap_or_default()
        }
        Making::Retarget { source, .. } => key.clips = Digest::of(&(origin, source.key())),
        Making::Keep(_) => {}
    }
    let rejected: HashSet<Digest> = decisions.iter().filter(|d| !d.is_approval()).map(|d| d.attempt).collect();
    let seeds = if matches!(making, Making::Generate { .. }) { u64::MAX } else { 1 };
    let order = move |number: u64| {
        let (mut making, seed) = (making.clone(), want.seed.wrapping_add(number));
        let attempt = if let Making::Generate { request, .. } = &mut making {
            request.seed = seed;
            Digest::of(&(origin, seed))
        } else {
            Digest::of(&(origin, map))
        };
        let step = Step { id: Digest::of(&("take", &asset.path, &want.clip, seed)), key };
        Order { step, clip: want.clip.clone(), making, attempt }
    };
    (0..seeds).map(order).filter(move |order| !rejected.contains(&order.attempt))
}
