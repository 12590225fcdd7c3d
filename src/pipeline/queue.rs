//! What people have asked of the queue, beyond `pipeline.yaml`: a file for each slot concerned, and beside it the
//! takes that its requests start from.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::PathBuf,
    time::SystemTime,
};

use rigline_anim::motion::Repair;
use rigline_base::{
    error::{Error, Result},
    output::write_atomic,
};
use rigline_models::GenerateOptions;
use serde::{Deserialize, Serialize};

use super::{
    Asset, Digest, Project, Slot, Source, StoredTake,
    config::check_clip_name,
    local::Local,
    revision::{HandStep, Original, Revision},
    store::StoreFolder,
    version::{VERSION, refuse_newer},
};

/// All that was asked for one slot.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct QueueEntry {
    version: u64,
    pub asset: String,
    pub clip: String,
    /// Makes a slot that no job has.
    #[serde(rename = "ask")]
    pub request: Option<ClipRequest>,
    /// On top of the slot's usual number.
    pub more_takes: usize,
    /// The latest last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revisions: Vec<Revision>,
    /// The highest goes first.
    pub priority: i32,
    pub is_cancelled: bool,
}

/// A clip that is asked for by hand.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ClipRequest {
    pub source: Source,
    /// With a [`Source::Take`], these and the repairs are what that take was made with.
    #[serde(flatten)]
    pub options: GenerateOptions,
    pub repairs: Vec<Repair>,
    /// See [`Decision::renamed_from`](super::Decision::renamed_from).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renamed_from: Vec<String>,
}

impl ClipRequest {
    pub fn of_prompt(options: GenerateOptions) -> Self {
        Self { source: Source::of(&options), options, repairs: Vec::new(), renamed_from: Vec::new() }
    }

    pub fn of_clip(source: Source) -> Self {
        Self { source, options: GenerateOptions::default(), repairs: Vec::new(), renamed_from: Vec::new() }
    }
}

impl QueueEntry {
    /// The takes that are kept beside it.
    fn originals(&self) -> HashSet<Digest> {
        let revised = self.revisions.iter().filter_map(|revision| Some(revision.of.as_ref()?.take));
        revised.chain(self.request.as_ref().and_then(|request| request.source.take())).collect()
    }
}

/// By asset, then by clip.
pub(super) fn read_all(project: &Project, errors: &mut Vec<Error>) -> BTreeMap<String, BTreeMap<String, QueueEntry>> {
    let mut all = BTreeMap::<String, BTreeMap<_, _>>::new();
    let files =
        fs::read_dir(project.store.subfolder(StoreFolder::Queue)).into_iter().flatten().flatten().map(|e| e.path());
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "json")) {
        let read = || -> Result<QueueEntry> {
            let bytes = fs::read(&file).map_err(|error| Error::io("read it", &file, &error))?;
            refuse_newer(&file, &bytes)?;
            // Under another name than its slot's, it could never be cancelled.
            let is_in_place =
                |entry: &QueueEntry| project.store.file(StoreFolder::Queue, name(&entry.asset, &entry.clip)) == file;
            let entry = serde_json::from_slice(&bytes).ok().filter(is_in_place);
            entry.ok_or_else(|| Error::new("this request is damaged", "remove it, and ask again").in_file(&file))
        };
        match read() {
            Ok(entry) => drop(all.entry(entry.asset.clone()).or_default().insert(entry.clip.clone(), entry)),
            Err(error) => errors.push(error),
        }
    }
    all
}

/// Where a slot's entry keeps a take that it starts from.
pub(super) fn original(project: &Project, asset: &str, clip: &str, id: Digest) -> StoredTake {
    let file: PathBuf = project.store.subfolder(StoreFolder::Queue).join(format!("{}-{id}.clip", name(asset, clip)));
    StoredTake { id, file }
}

/// Changes whenever a request does.
pub(super) fn stamp(project: &Project) -> Option<SystemTime> {
    fs::metadata(project.store.subfolder(StoreFolder::Queue)).ok()?.modified().ok()
}

/// The steps that some process on this machine is doing now.
pub fn running(project: &Project) -> HashSet<Digest> {
    Local::of(project).running()
}

/// Adds a slot that no job has. It replaces an earlier one of that name, unless that is approved.
pub fn enqueue(project: &Project, asset: &Asset, clip: &str, request: ClipRequest) -> Result<()> {
    add(project, asset, clip, request, None)
}

/// Adds a slot to `target` for a stored take: another asset's, which is retargeted, or its own, which is copied.
pub fn enqueue_take(
    project: &Project,
    from: (&Asset, &Slot, Digest),
    target: &Asset,
    clip: &str,
    renamed_from: Vec<String>,
) -> Result<()> {
    let (asset, slot, take) = from;
    let (seed, hand_repairs) = slot.history_of(take);
    let settings = slot.decision.as_ref().filter(|approval| approval.take == take).and_then(|d| d.settings.as_ref());
    let settings = settings.or(slot.settings.as_ref()).cloned().unwrap_or_default();
    let options = settings.generate.unwrap_or_default();
    // A facing is that of the rig that the take was generated on.
    let forward = options.forward.filter(|_| slot.source.is_prompt());
    let request = ClipRequest {
        source: Source::Take { asset: asset.path.clone(), clip: slot.clip.clone(), take },
        options: GenerateOptions { seed: seed.unwrap_or(options.seed), forward, ..options },
        repairs: settings.repairs.into_iter().chain(hand_repairs.iter().filter_map(HandStep::repair)).collect(),
        renamed_from,
    };
    add(project, target, clip, request, Some(&asset.stored_take(project, take)))
}

fn add(project: &Project, asset: &Asset, clip: &str, request: ClipRequest, from: Option<&StoredTake>) -> Result<()> {
    if request.source.is_prompt() {
        request.options.check()?;
        project.model_of(&request.options)?.understand(&request.options.prompt)?;
        check_clip_name(clip)?;
    }
    if asset.slot(clip).is_some_and(|slot| slot.job.is_some() || slot.is_settled()) {
        let error = Error::usage(format!("it has a clip named `{clip}` already"), "choose another name");
        return Err(error.in_file(&asset.input.file));
    }
    if let Some(new) = asset.new_name_of(clip) {
        let error =
            Error::usage(format!("`{clip}` has been renamed to `{new}`"), "choose another name, or reject that clip");
        return Err(error.in_file(&asset.input.file));
    }
    // Someone is waiting for it.
    let entry = QueueEntry { request: Some(request), priority: 1, ..QueueEntry::default() };
    edit_with(project, asset, clip, from, |old| *old = entry)
}

/// Offers a repaired or edited copy of a take in its own slot.
pub fn revise_take(
    project: &Project,
    asset: &Asset,
    slot: &Slot,
    take: Digest,
    steps: &[HandStep],
) -> Result<Revision> {
    let is_current = slot.is_settled() || slot.takes().any(|(_, offered)| offered.id == take);
    let request = slot.origin.zip(slot.settings.clone()).zip(asset.scan.done()).filter(|_| is_current);
    let Some(((origin, settings), scan)) = request else {
        let cause = format!("this take of `{}` is stale, or its source is gone", slot.clip);
        return Err(Error::new(cause, "work on a new take").in_file(&asset.input.file));
    };
    let (seed, hand_repairs) = slot.history_of(take);
    let original = Original { take, seed, hand_repairs, origin, settings, rig: scan.rig };
    let revision = Revision { of: Some(original), steps: steps.to_vec() };
    revise(project, asset, &slot.clip, revision, Some(&asset.stored_take(project, take)))
}

/// The same for one of the asset's own clips, of which there is no take yet.
pub fn revise_own_clip(project: &Project, asset: &Asset, clip: &str, steps: &[HandStep]) -> Result<Revision> {
    if !asset.slot(clip).is_some_and(Slot::is_own_clip) {
        enqueue(project, asset, clip, ClipRequest::of_clip(Source::Clip { asset: None, clip: clip.into() }))?;
    }
    revise_only_take(project, asset, clip, steps)
}

/// The same for a slot that comes from a clip or a take, whether or not its own take is made yet.
pub fn revise_only_take(project: &Project, asset: &Asset, clip: &str, steps: &[HandStep]) -> Result<Revision> {
    revise(project, asset, clip, Revision { of: None, steps: steps.to_vec() }, None)
}

fn revise(project: &Project, asset: &Asset, clip: &str, new: Revision, from: Option<&StoredTake>) -> Result<Revision> {
    edit_with(project, asset, clip, from, |entry| {
        entry.revisions.retain(|earlier| *earlier != new);
        entry.revisions.push(new.clone());
        entry.priority = entry.priority.max(1);
    })?;
    Ok(new)
}

/// Takes a repaired copy off the offer, with no verdict on it.
pub fn discard(project: &Project, asset: &Asset, slot: &Slot, revision: &Revision) -> Result<()> {
    edit(project, asset, &slot.clip, |entry| entry.revisions.retain(|other| other != revision))
}

pub fn more(project: &Project, asset: &Asset, slot: &Slot, takes: usize) -> Result<()> {
    let refusal =
        |cause: &str, remedy| Err(Error::usage(format!("`{}` {cause}", slot.clip), remedy).in_file(&asset.input.file));
    if !slot.source.is_prompt() {
        return refusal("comes from a clip, so it has one take", "name a clip that has a prompt");
    }
    if slot.is_settled() {
        return refusal("has an approved take", "reject that first");
    }
    edit(project, asset, &slot.clip, |entry| {
        (entry.more_takes, entry.is_cancelled) = (entry.more_takes.saturating_add(takes), false);
    })
}

/// Repairs that wait or have failed go first, and alone. Takes that a worker has begun are finished. A slot from
/// [`enqueue`] goes, unless some takes are made and some not.
pub fn cancel(project: &Project, asset: &Asset, slot: &Slot) -> Result<()> {
    let unmade = slot.candidates.iter().filter(|(_, progress)| progress.done().is_none());
    let unmade: Vec<&Revision> = unmade.filter_map(|(job, _)| job.revision.as_ref()).collect();
    if !unmade.is_empty() {
        edit(project, asset, &slot.clip, |entry| entry.revisions.retain(|revision| !unmade.contains(&revision)))
    } else if slot.job.is_none() && !(slot.is_waiting() && slot.takes().next().is_some()) {
        edit(project, asset, &slot.clip, |entry| *entry = QueueEntry::default())
    } else if slot.is_waiting() {
        edit(project, asset, &slot.clip, |entry| entry.is_cancelled = true)
    } else {
        Ok(())
    }
}

/// Forgets the asset's failures, so that they are due again, and undoes the cancellation of a slot.
pub fn retry(project: &Project, asset: &Asset, slot: Option<&Slot>) -> Result<()> {
    asset.step_ids().for_each(|step| project.store.remove(StoreFolder::Failures, step));
    slot.map_or(Ok(()), |slot| edit(project, asset, &slot.clip, |entry| entry.is_cancelled = false))
}

pub fn prioritise(project: &Project, asset: &Asset, slot: &Slot, priority: i32) -> Result<()> {
    edit(project, asset, &slot.clip, |entry| entry.priority = priority)
}

fn edit(project: &Project, asset: &Asset, clip: &str, change: impl FnOnce(&mut QueueEntry)) -> Result<()> {
    edit_with(project, asset, clip, None, change)
}

/// It keeps a copy of `from` beside the entry, and removes the copies that the entry no longer needs.
fn edit_with(
    project: &Project,
    asset: &Asset,
    clip: &str,
    from: Option<&StoredTake>,
    change: impl FnOnce(&mut QueueEntry),
) -> Result<()> {
    let (_editing, name) = (Local::of(project).editing(), name(&asset.path, clip));
    let mut entry: QueueEntry = project.store.read(StoreFolder::Queue, name)?.unwrap_or_default();
    let (before, copy) = (entry.originals(), |take: Digest| original(project, &asset.path, clip, take).file);
    change(&mut entry);
    project.store.prepare()?;
    if let Some(from) = from {
        write_atomic(&copy(from.id), &from.bytes()?)?;
    }
    let entry = QueueEntry { version: VERSION, asset: asset.path.clone(), clip: clip.into(), ..entry };
    project.store.write(StoreFolder::Queue, name, &entry)?;
    before.difference(&entry.originals()).for_each(|take| drop(fs::remove_file(copy(*take))));
    Ok(())
}

fn name(asset: &str, clip: &str) -> Digest {
    Digest::of(&(asset, clip))
}
