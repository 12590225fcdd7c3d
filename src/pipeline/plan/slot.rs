//! One clip that the project wants: its takes, and which of them is approved.

use std::{collections::HashSet, fmt};

use rigline_anim::edit::Edits;
use rigline_base::error::{Error, Result};
use rigline_models::{GenerateOptions, MOST_TAKES};
use serde::Serialize;

use super::{
    Asset,
    recipe::SlotRecipe,
    rejections::Rejections,
    specs::{Planner, SlotSpec},
};
use crate::pipeline::{
    Digest, HandStep, StoredTake,
    config::Approval,
    decision::Decision,
    queue::{self, QueueEntry},
    revision::Revision,
    settings::ClipSettings,
    source::Source,
    store::{Progress, StoreFolder},
    task::{Pick, TakeJob, TakeRecord},
};

// The comments are not for clap's help, which they would make many lines long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum State {
    // By a person, or by its checks where approval is automatic.
    Approved,
    #[value(name = "to_review", aliases = ["to-review", "to review"])]
    ToReview,
    Queued,
    // The skeleton, the prompt, the source clip or a setting has changed since its approval.
    Stale,
    // It comes from a clip, whose motion is.
    Rejected,
    Cancelled,
    Failed,
}

/// A take that is on offer, or still to come.
pub type Candidate = (TakeJob, Progress<TakeRecord>);

#[derive(Debug)]
pub struct Slot {
    /// The clip's name, which no other slot of the asset has.
    pub clip: String,
    /// `None` if it was asked for by hand.
    pub job: Option<String>,
    pub source: Source,
    /// See [`Decision::renamed_from`].
    pub renamed_from: Vec<String>,
    pub approval: Approval,
    pub state: State,
    pub priority: i32,
    /// The takes that a person had repaired, the latest first; then the others, best first; then those to come.
    pub candidates: Vec<Candidate>,
    /// What an export gets.
    pub pick: Option<Pick>,
    /// A person's approval. Only a bad merge leaves [`Self::rival_approvals`] beside it.
    pub decision: Option<Decision>,
    pub rival_approvals: Vec<Decision>,
    /// Why the approval no longer holds.
    pub staleness: Option<String>,
    /// What keeps its motion from shipping until a person approves a take.
    pub rejection: Option<Decision>,
    /// See [`Decision::origin`]. It and the settings are not known until the source has been read.
    pub(in crate::pipeline) origin: Option<Digest>,
    pub(in crate::pipeline) settings: Option<ClipSettings>,
    /// See [`Decision::attempt`]: that of its first take.
    pub(in crate::pipeline) attempt: Option<Digest>,
    /// The take that it is retargeted from.
    pub(in crate::pipeline) source_take: Option<StoredTake>,
    /// Why it cannot be told what is approved.
    pub uncertainty: Option<Error>,
    /// Why no take can be made.
    obstacle: Option<Error>,
}

/// All that a slot is worked out from.
pub(super) struct SlotContext<'a> {
    pub planner: &'a Planner<'a>,
    pub asset: &'a Asset,
    pub spec: &'a SlotSpec<'a>,
    /// On this slot.
    pub decisions: &'a [&'a Decision],
    pub entry: Option<&'a QueueEntry>,
    pub rejections: &'a Rejections<'a>,
    /// Of all the asset's slots.
    pub names: &'a HashSet<&'a str>,
}

impl Slot {
    pub(super) fn of(context: &SlotContext) -> Self {
        let SlotContext { planner, spec, entry, .. } = *context;
        let (recipe, obstacle) = SlotRecipe::of(context).map_or_else(|e| (None, Some(e)), |recipe| (recipe, None));
        let mut approvals = context.decisions.iter().filter(|d| d.is_approval()).map(|&approval| approval.clone());
        let mut slot = Self {
            clip: spec.clip.clone(),
            job: spec.job.map(|(name, _)| name.clone()),
            source: spec.source.clone(),
            renamed_from: spec.renamed_from.to_vec(),
            approval: planner.approval(spec),
            state: State::Queued,
            priority: entry.map_or(0, |entry| entry.priority),
            candidates: Vec::new(),
            pick: None,
            decision: approvals.next(),
            rival_approvals: approvals.collect(),
            staleness: None,
            rejection: None,
            origin: recipe.as_ref().map(|recipe| recipe.origin),
            settings: recipe.as_ref().map(|recipe| recipe.settings.clone()),
            attempt: recipe.as_ref().map(|recipe| recipe.attempt(spec.options.seed)),
            source_take: spec.source.take().map(|take| context.source_take(take)),
            uncertainty: None,
            obstacle: None,
        };
        (slot.staleness, slot.uncertainty) =
            slot.staleness(context).map_or_else(|e| (None, Some(e)), |why| (why, None));
        slot.obstacle = obstacle.filter(|_| !slot.is_settled());
        if let Some(recipe) = &recipe {
            slot.rejection = slot.barring_rejection(context, recipe).cloned();
            slot.candidates = slot.plain_candidates(context, recipe);
        }
        let refusal = |(_, take): &Candidate| if let Progress::Refused(e) = take { Some(e.clone()) } else { None };
        slot.uncertainty = slot.uncertainty.or_else(|| slot.candidates.iter().find_map(refusal));
        let is_cancelled = entry.is_some_and(|entry| entry.is_cancelled) && slot.is_waiting();
        if is_cancelled || slot.is_settled() || slot.uncertainty.is_some() {
            slot.candidates.retain(|(_, progress)| progress.done().is_some());
        }

        // A repaired take is in no one else's queue, so only a person's approval makes it count.
        let best = slot.takes().next().map(|(_, take)| take);
        let automatic = best.filter(|take| slot.approval == Approval::Automatic && context.passes(take)).map(|t| t.id);
        slot.state = slot.judge(automatic.is_some(), is_cancelled);
        recipe.iter().for_each(|recipe| slot.add_revisions(context, recipe));
        slot.candidates.shrink_to_fit();

        let by_person = slot.decision.as_ref().map(|decision| (decision.take, decision.clip_file()));
        let chosen =
            by_person.or_else(|| automatic.map(|take| (take, planner.project.store.file(StoreFolder::Takes, take))));
        let (clip, own) = (slot.clip.clone(), recipe.as_ref().and_then(SlotRecipe::own_clip));
        let by_hand = slot.decision.iter().flat_map(|approval| &approval.hand_repairs).filter_map(HandStep::edits);
        let is_retimed = by_hand.chain([&spec.edits]).any(Edits::retimes);
        slot.pick = chosen.filter(|_| slot.state == State::Approved).map(|(take, file)| Pick {
            clip,
            take,
            file,
            own,
            is_retimed,
        });
        slot
    }

    /// In the order of the candidates. A repair that changed nothing is no take of its own.
    pub fn takes(&self) -> impl Iterator<Item = (&TakeJob, &TakeRecord)> {
        let mut seen = HashSet::new();
        let done = self.candidates.iter().filter_map(|(job, progress)| Some((job, progress.done()?)));
        done.filter(move |(_, take)| seen.insert(take.id))
    }

    /// The take on offer that is exported, or else the one that an approval would choose.
    pub fn leading_take(&self) -> Option<&TakeRecord> {
        let mut takes = self.takes().map(|(_, take)| take).filter(|_| self.state != State::Rejected);
        takes.find(|take| self.pick.as_ref().is_none_or(|pick| pick.take == take.id))
    }

    pub fn approvals(&self) -> impl Iterator<Item = &Decision> {
        self.decision.iter().chain(&self.rival_approvals)
    }

    /// The seed of an approved or offered take, and the repairs that people have had made to it.
    pub fn history_of(&self, take: Digest) -> (Option<u64>, Vec<HandStep>) {
        let offered =
            self.takes().find(|(_, offered)| offered.id == take).map(|(job, _)| (job.seed, job.hand_repairs()));
        let approved = || self.approvals().find(|d| d.take == take).map(|d| (d.seed, d.hand_repairs.clone()));
        offered.or_else(approved).unwrap_or_default()
    }

    /// Whether its takes are made with these options, but for their name and number.
    pub fn has_options(&self, options: &GenerateOptions) -> bool {
        let options = GenerateOptions { name: None, takes: None, ..options.clone() };
        self.source.is_prompt() && self.settings.as_ref().is_some_and(|settings| settings.generate == Some(options))
    }

    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.uncertainty.iter().chain(&self.obstacle).chain(self.candidates.iter().filter_map(|(_, take)| take.error()))
    }

    /// A person has approved a take, and that still holds.
    pub fn is_settled(&self) -> bool {
        self.decision.is_some() && self.staleness.is_none() && self.uncertainty.is_none()
    }

    /// It stands for the asset's own clip of the same name.
    pub fn is_own_clip(&self) -> bool {
        self.source.is_own_clip(&self.clip)
    }

    /// Whether the take is the asset's own clip, with no repair or edit.
    pub fn is_as_in_file(&self, take: Digest) -> bool {
        let is_plain = |job: &TakeJob| job.repairs.is_empty() && job.edits.is_empty() && job.revision.is_none();
        self.is_own_clip() && self.takes().any(|(job, offered)| offered.id == take && is_plain(job))
    }

    /// Some of its takes have not been made.
    pub fn is_waiting(&self) -> bool {
        self.candidates.iter().any(|(_, progress)| progress.done().is_none())
    }

    /// Why the slot's approval no longer holds. It fails if that cannot be told.
    fn staleness(&self, context: &SlotContext) -> Result<Option<String>> {
        let Some(approval) = &self.decision else { return Ok(None) };
        if let Some(other) = self.rival_approvals.first() {
            let [a, b] = [approval, other].map(|decision| format!("{} by {}", decision.take.short(), decision.by));
            let cause = format!("`{}` has two approved takes, as after a merge: {a} and {b}", self.clip);
            return Err(
                Error::new(cause, "choose one with `rigline approve --take`").in_file(&context.asset.input.file)
            );
        }
        let take = approval.stored_take();
        if !take.file.exists() {
            take.read()?;
        }
        if self.origin.is_some_and(|origin| origin != approval.origin) {
            return Ok(Some(match &approval.source {
                Source::Clip { .. } => "its source clip has changed".into(),
                source if *source == context.spec.source => "a clip that it was made from has changed".into(),
                source => format!("it was approved for {source}"),
            }));
        }
        let rig = context.asset.scan.done().map(|scan| scan.rig);
        let misfit = rig.map(|rig| take.misfit(&context.planner.project.store, approval.rig, rig)).transpose()?;
        Ok(misfit.flatten().or_else(|| self.changed_settings(approval)))
    }

    fn changed_settings(&self, approval: &Decision) -> Option<String> {
        let (now, then) = (self.settings.as_ref()?, approval.settings.as_ref()?);
        if self.job.is_some() {
            return now.changes_since(then);
        }
        // With no job, the approval is the request that everyone shares, and only the anatomy files can change.
        let ClipSettings { anatomy, source_anatomy, .. } = now.clone();
        ClipSettings { anatomy, source_anatomy, ..then.clone() }.changes_since(then)
    }

    /// An own clip with no job is exported with no approval too.
    fn barring_rejection<'a>(&self, context: &SlotContext<'a>, recipe: &SlotRecipe) -> Option<&'a Decision> {
        let is_unattended = self.approval == Approval::Automatic || (self.job.is_none() && self.is_own_clip());
        if !is_unattended || self.source.is_prompt() || self.is_settled() {
            return None;
        }
        context.rejections.of_clip(context.spec, (recipe.origin, recipe.source_files), context.names)
    }

    /// Those that its source gives, best first.
    fn plain_candidates(&self, context: &SlotContext, recipe: &SlotRecipe) -> Vec<Candidate> {
        let SlotContext { planner, spec, entry, rejections, .. } = *context;
        let is_automatic = self.approval == Approval::Automatic;
        let is_barred = |seed| is_automatic && !self.is_settled() && rejections.bar_seed(planner.project, spec, seed);
        let rejected: HashSet<Digest> = context.rejected().map(|rejection| rejection.attempt).collect();
        let jobs = recipe.jobs().filter(|job| !rejected.contains(&job.attempt) && !job.seed.is_some_and(is_barred));
        let count = spec.options.take_count().saturating_add(entry.map_or(0, |entry| entry.more_takes)).min(MOST_TAKES);
        // Automatic takes are made again after an upgrade, so that a cache cannot change an export.
        let mut candidates: Vec<Candidate> =
            jobs.take(count).map(|job| context.candidate(job, !is_automatic)).collect();
        candidates.sort_by_cached_key(|(_, progress)| {
            // The bits of a number that is not negative are in its order.
            let rank = |take: &TakeRecord| (u8::from(!context.passes(take)), take.errors(), take.penalty.to_bits());
            progress.done().map_or((2, 0, 0), rank)
        });
        candidates
    }

    fn add_revisions(&mut self, context: &SlotContext, recipe: &SlotRecipe) {
        // What was done by hand to a take that has gone stale is offered for its successor too.
        let stale = self.decision.as_ref().filter(|stale| self.staleness.is_some() && !stale.hand_repairs.is_empty());
        let mut revisions = context.entry.map(|entry| entry.revisions.clone()).unwrap_or_default();
        let again = stale.map(|stale| Revision { of: None, steps: stale.hand_repairs.clone() });
        revisions.splice(..0, again.filter(|again| !revisions.contains(again)).into_iter().collect::<Vec<_>>());
        for job in revisions.iter().filter_map(|revision| recipe.revision_job(revision)) {
            let (job, progress) = context.candidate(job, true);
            let id = progress.done().map(|take| take.id);
            let is_unchanged = job.revision.iter().flat_map(|revision| &revision.of).any(|of| Some(of.take) == id);
            if is_unchanged || context.rejected().any(|old| old.attempt == job.attempt || Some(old.take) == id) {
                continue;
            }
            let is_new = id.is_some_and(|id| self.takes().all(|(_, take)| take.id != id));
            let place = if is_new { 0 } else { self.candidates.len() };
            self.candidates.insert(place, (job, progress));
            if self.rejection.is_none() && matches!(self.state, State::Rejected | State::Cancelled) {
                self.state = State::ToReview;
            }
        }
    }

    fn judge(&self, has_passed: bool, is_cancelled: bool) -> State {
        match self.takes().next() {
            _ if self.errors().next().is_some() => State::Failed,
            _ if self.staleness.is_some() => State::Stale,
            _ if self.decision.is_some() => State::Approved,
            _ if self.rejection.is_some() => State::Rejected,
            // Which take is best must not depend on which was made first.
            _ if self.origin.is_none() || self.is_waiting() => State::Queued,
            Some(_) if has_passed => State::Approved,
            Some(_) => State::ToReview,
            None if is_cancelled => State::Cancelled,
            None => State::Rejected,
        }
    }
}

impl SlotContext<'_> {
    /// It lies beside the slot's request, and in a fresh clone only beside its approval.
    pub(super) fn source_take(&self, id: Digest) -> StoredTake {
        let queued = queue::original(self.planner.project, &self.asset.path, &self.spec.clip, id);
        let approval = self.decisions.iter().find(|d| d.is_approval() && d.source == self.spec.source);
        approval.filter(|_| !queued.file.exists()).map_or(queued, |d| StoredTake { id, file: d.source_file() })
    }

    fn rejected(&self) -> impl Iterator<Item = &Decision> {
        self.decisions.iter().copied().filter(|decision| !decision.is_approval())
    }

    fn passes(&self, take: &TakeRecord) -> bool {
        self.planner.project.passes(&self.asset.path, &take.findings)
    }

    /// With `may_inherit`, a take from before an upgrade stays, as a person may have watched it.
    fn candidate(&self, job: TakeJob, may_inherit: bool) -> Candidate {
        let store = &self.planner.project.store;
        let mut progress = job.progress(store);
        if may_inherit && progress.reason(true).is_some() {
            let rig = self.asset.scan.done().map(|scan| scan.rig);
            progress = job.inherited(store, rig).map_or(progress, Progress::Done);
        }
        (job, progress)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ToReview { f.write_str("to review") } else { self.serialize(f) }
    }
}
