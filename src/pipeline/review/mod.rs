//! Approving and rejecting. A decision is on disk when its function returns, with an [`Undo`] that takes it back.

mod seen;
mod upgrade;

use std::{
    collections::{HashMap, hash_map::Entry},
    process::Command,
};

use rigline_base::{
    environment::{USER, USERNAME, Variable},
    error::{Error, Result},
};
pub use seen::Seen;
pub(super) use upgrade::record_settings;

use super::{
    Asset, Decision, Digest, Note, Plan, Project, Slot, StoredTake, Verdict, decision,
    local::Local,
    store::StoreFolder,
    undo::{Change, Undo, apply, content},
    version::VERSION,
};
use crate::export::file_name_part;

#[derive(Debug, Clone)]
pub struct Review {
    pub verdict: Verdict,
    pub by: String,
    pub note: Option<String>,
}

/// A take to decide on.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub asset: &'a Asset,
    pub slot: &'a Slot,
    pub take: Digest,
}

pub enum Decided {
    /// With the decisions of other people that were replaced.
    Written(Undo, Vec<Overruled>),
    /// Nothing was written, as it would replace these.
    Contested(Vec<Overruled>),
}

/// Someone else's decision that a new one replaces, with the path of its asset.
pub type Overruled = (String, Decision);

/// A decision that is ready to be written.
struct Draft<'a> {
    decision: Decision,
    clip: StoredTake,
    source: Option<&'a StoredTake>,
    replaces: Vec<Decision>,
}

/// Git's name for the user, or else the system's.
pub fn user_name() -> String {
    let git = Command::new("git").args(["config", "user.name"]).output().ok();
    let git = git.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
    let names = git.into_iter().chain([USER, USERNAME].into_iter().filter_map(Variable::text));
    names.into_iter().find(|name| !name.is_empty()).unwrap_or_else(|| "unknown".into())
}

pub(super) fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// The takes that can be decided on: those that a person has approved, and then those on offer.
pub fn choices(slot: &Slot) -> Vec<Digest> {
    let mut takes: Vec<Digest> = slot.approvals().map(|approval| approval.take).collect();
    let offered: Vec<Digest> = slot.takes().map(|(_, take)| take.id).filter(|id| !takes.contains(id)).collect();
    takes.extend(offered);
    takes
}

/// Writes all the decisions, or none. An approval replaces its slot's earlier one, and a rejection withdraws the take's
/// own approval. Another person's decision is replaced only if `may_replace` says so.
pub fn decide(
    project: &Project,
    choices: &[Choice],
    review: &Review,
    may_replace: impl Fn(&Decision) -> bool,
) -> Result<Decided> {
    let _editing = Local::of(project).editing();
    let at = now();
    // The plan may be older than someone else's decision, so each asset's are read again, once.
    let mut on_disk = HashMap::<&str, HashMap<String, Vec<Decision>>>::new();
    let (mut drafts, mut overruled) = (Vec::new(), Vec::new());
    for choice in choices {
        let by_clip = match on_disk.entry(&choice.asset.path) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(read_by_clip(project, choice.asset)?),
        };
        let earlier = by_clip.get(&choice.slot.clip).map_or(&[][..], Vec::as_slice);
        let draft = Draft::of(project, *choice, earlier, review, &at)?;
        let of_others = draft.replaces.iter().filter(|earlier| earlier.by != review.by);
        overruled.extend(of_others.map(|theirs| (choice.asset.path.clone(), theirs.clone())));
        drafts.push(draft);
    }
    if overruled.iter().any(|(_, theirs)| !may_replace(theirs)) {
        overruled.retain(|(_, theirs)| !may_replace(theirs));
        return Ok(Decided::Contested(overruled));
    }
    Ok(Decided::Written(apply(drafts.iter().map(Draft::changes))?, overruled))
}

/// Moves the decisions on an asset that has left the tree to the asset that it became.
pub fn reattach(project: &Project, plan: &Plan, old: &str, new: &Asset) -> Result<Undo> {
    let _editing = Local::of(project).editing();
    let decisions = plan.orphaned_decisions.get(old).ok_or_else(|| {
        Error::usage(format!("no decisions are left over from `{old}`"), "`rigline status` lists those that are")
    })?;
    let folder = decision::folder(project, &new.path);
    let (mut copies, mut removals) = (Vec::new(), Vec::new());
    for decision in decisions {
        if let Some(theirs) = new.decisions.iter().find(|other| other.file.file_name() == decision.file.file_name()) {
            let cause = format!("{} has its own decision on that take: {theirs}", new.path);
            return Err(Error::new(cause, "remove one of the two").in_file(&decision.file));
        }
        let files = [decision.source_file(), decision.clip_file(), decision.file.clone()];
        for file in files.into_iter().filter(|file| file.exists()) {
            copies.push((folder.join(file.file_name().unwrap_or_default()), content(&file)?));
            removals.push((file, None));
        }
    }
    for Note { file, .. } in decision::read_asset(project, old)?.notes.into_iter().flatten() {
        copies.push((folder.join(file.file_name().unwrap_or_default()), content(&file)?));
        removals.push((file, None));
    }
    apply([Ok(copies.into_iter().chain(removals.into_iter().rev()).collect())])
}

fn read_by_clip(project: &Project, asset: &Asset) -> Result<HashMap<String, Vec<Decision>>> {
    let (reviews, mut by_clip) = (decision::read_asset(project, &asset.path)?, HashMap::<_, Vec<_>>::new());
    reviews.decisions.into_iter().for_each(|decision| by_clip.entry(decision.clip.clone()).or_default().push(decision));
    reviews.errors.into_iter().next().map_or(Ok(by_clip), Err)
}

impl<'a> Draft<'a> {
    /// `earlier` are the slot's decisions, as they are on disk now.
    fn of(project: &Project, choice: Choice<'a>, earlier: &[Decision], review: &Review, at: &str) -> Result<Self> {
        let Choice { asset, slot, take } = choice;
        let approved = earlier.iter().find(|decision| decision.is_approval() && decision.take == take);
        let unsigned = unsigned(project, choice).or_else(|| approved.cloned()).ok_or_else(|| {
            let cause = format!("`{}` has no take {} now", slot.clip, take.short());
            Error::new(cause, "look again with `rigline status`").in_file(&asset.input.file)
        })?;
        // To approve a take again after a setting has changed is to accept it as the answer to the new request.
        let is_same_source = slot.origin == Some(unsigned.origin);
        let settings = slot.settings.clone().filter(|_| is_same_source).or(unsigned.settings);
        let Review { verdict, by, note } = review.clone();
        let decision = Decision { verdict, by, note, at: at.to_owned(), settings, ..unsigned };
        let is_replaced = |old: &&Decision| old.file == decision.file || (old.is_approval() && decision.is_approval());
        let in_store = || StoredTake { id: take, file: project.store.file(StoreFolder::Takes, take) };
        Ok(Self {
            clip: approved.map(Decision::stored_take).filter(|take| take.read().is_ok()).unwrap_or_else(in_store),
            source: slot.source_take.as_ref().filter(|take| take.file.exists() && decision.source == slot.source),
            replaces: earlier.iter().filter(is_replaced).cloned().collect(),
            decision,
        })
    }

    /// In this order, a kill at any point leaves no approval without its clip.
    fn changes(&self) -> Result<Vec<Change>> {
        let (decision, mut changes) = (&self.decision, Vec::new());
        let own = (decision.file.clone(), Some(format!("{:#}\n", serde_json::json!(decision)).into_bytes()));
        if decision.is_approval() {
            changes.push((decision.clip_file(), Some(self.clip.bytes()?)));
            if let Some(source) = self.source {
                changes.push((decision.source_file(), Some(source.bytes()?)));
            }
            changes.push(own);
            for old in self.replaces.iter().filter(|old| old.file != decision.file) {
                changes.extend([old.file.clone(), old.clip_file(), old.source_file()].map(|file| (file, None)));
            }
        } else {
            changes.extend([own, (decision.clip_file(), None), (decision.source_file(), None)]);
        }
        Ok(changes)
    }
}

/// The decision on a take that is on offer, but for its verdict, its signature and its settings.
fn unsigned(project: &Project, Choice { asset, slot, take }: Choice) -> Option<Decision> {
    let (job, _) = slot.takes().find(|(_, offered)| offered.id == take)?;
    let name = format!("{}-{}.json", file_name_part(&slot.clip), Digest::of(&(&slot.clip, take)).short());
    Some(Decision {
        version: VERSION,
        verdict: Verdict::Rejected,
        by: String::new(),
        at: String::new(),
        note: None,
        clip: slot.clip.clone(),
        job: slot.job.clone(),
        source: slot.source.clone(),
        seed: job.seed,
        take,
        origin: slot.origin?,
        source_files: job.source_files,
        attempt: job.attempt,
        rig: asset.scan.done()?.rig,
        settings: None,
        hand_repairs: job.hand_repairs(),
        renamed_from: slot.renamed_from.clone(),
        file: decision::folder(project, &asset.path).join(name),
    })
}
