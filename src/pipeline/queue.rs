//! What people have asked of the queue, beyond `pipeline.yaml`: a file for each slot concerned.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    time::SystemTime,
};

use rigline_anim::motion::Repair;
use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{
    Asset, Digest, Project, Slot, Source,
    local::Local,
    store::Shelf,
    version::{VERSION, refuse_newer},
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Request {
    version: u64,
    pub asset: String,
    pub clip: String,
    /// Makes a slot that no job has.
    pub ask: Option<Ask>,
    /// On top of the slot's usual number.
    pub more_takes: usize,
    /// The highest goes first.
    pub priority: i32,
    pub is_cancelled: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ask {
    pub source: Source,
    pub seed: u64,
    pub seconds: Option<f64>,
    pub repairs: Vec<Repair>,
}

impl Ask {
    pub fn of(source: Source) -> Self {
        Self { source, seed: 0, seconds: None, repairs: Vec::new() }
    }
}

/// By asset, then by clip.
pub(super) fn read_all(project: &Project, errors: &mut Vec<Error>) -> BTreeMap<String, BTreeMap<String, Request>> {
    let mut all = BTreeMap::<String, BTreeMap<_, _>>::new();
    let files = fs::read_dir(project.store.shelf(Shelf::Queue)).into_iter().flatten().flatten().map(|e| e.path());
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "json")) {
        let read = || -> Result<Request> {
            let bytes = fs::read(&file).map_err(|error| Error::io("read it", &file, &error))?;
            refuse_newer(&file, &bytes)?;
            // Under another name than its slot's, it could never be cancelled.
            let is_in_place =
                |request: &Request| project.store.file(Shelf::Queue, name(&request.asset, &request.clip)) == file;
            let request = serde_json::from_slice(&bytes).ok().filter(is_in_place);
            request.ok_or_else(|| Error::new("this request is damaged", "remove it, and ask again").in_file(&file))
        };
        match read() {
            Ok(request) => drop(all.entry(request.asset.clone()).or_default().insert(request.clip.clone(), request)),
            Err(error) => errors.push(error),
        }
    }
    all
}

/// Changes whenever a request does.
pub(super) fn stamp(project: &Project) -> Option<SystemTime> {
    fs::metadata(project.store.shelf(Shelf::Queue)).ok()?.modified().ok()
}

/// The steps that some process on this machine is doing now.
pub fn running(project: &Project) -> HashSet<Digest> {
    Local::of(project).running()
}

/// Adds a slot that no job has. It replaces an earlier one of that name, unless that is approved.
pub fn enqueue(project: &Project, asset: &Asset, clip: &str, ask: Ask, takes: usize) -> Result<()> {
    if let Source::Prompt { prompt, .. } = &ask.source {
        project.model()?.understand(prompt)?;
    }
    if asset.slots.iter().any(|slot| slot.clip == clip && (slot.job.is_some() || slot.is_settled())) {
        let error = Error::usage(format!("it has a clip named `{clip}` already"), "choose another name");
        return Err(error.in_file(&asset.input.file));
    }
    // Someone is waiting for it.
    let request = Request { ask: Some(ask), more_takes: takes.saturating_sub(1), priority: 1, ..Request::default() };
    edit(project, asset, clip, |old| *old = request)
}

pub fn more(project: &Project, asset: &Asset, slot: &Slot, takes: usize) -> Result<()> {
    let refusal =
        |cause: &str, remedy| Err(Error::usage(format!("`{}` {cause}", slot.clip), remedy).in_file(&asset.input.file));
    match slot.source {
        Source::Clip { .. } => refusal("comes from a clip, so it has one take", "name a clip that has a prompt"),
        _ if slot.is_settled() => refusal("has an approved take", "reject that first"),
        _ => edit(project, asset, &slot.clip, |request| {
            (request.more_takes, request.is_cancelled) = (request.more_takes.saturating_add(takes), false);
        }),
    }
}

/// Takes that a worker has begun are finished. A slot from [`enqueue`] goes, unless some takes are made and some not.
pub fn cancel(project: &Project, asset: &Asset, slot: &Slot) -> Result<()> {
    if slot.job.is_none() && !(slot.is_waiting() && slot.takes().next().is_some()) {
        edit(project, asset, &slot.clip, |request| *request = Request::default())
    } else if slot.is_waiting() {
        edit(project, asset, &slot.clip, |request| request.is_cancelled = true)
    } else {
        Ok(())
    }
}

/// Forgets the asset's failures, so that they are due again, and undoes the cancellation of a slot.
pub fn retry(project: &Project, asset: &Asset, slot: Option<&Slot>) -> Result<()> {
    asset.step_ids().for_each(|step| project.store.remove(Shelf::Failures, step));
    slot.map_or(Ok(()), |slot| edit(project, asset, &slot.clip, |request| request.is_cancelled = false))
}

pub fn prioritise(project: &Project, asset: &Asset, slot: &Slot, priority: i32) -> Result<()> {
    edit(project, asset, &slot.clip, |request| request.priority = priority)
}

fn edit(project: &Project, asset: &Asset, clip: &str, change: impl FnOnce(&mut Request)) -> Result<()> {
    let (_editing, name) = (Local::of(project).editing(), name(&asset.path, clip));
    let mut request = project.store.read(Shelf::Queue, name)?.unwrap_or_default();
    change(&mut request);
    project.store.prepare()?;
    let request = Request { version: VERSION, asset: asset.path.clone(), clip: clip.into(), ..request };
    project.store.write(Shelf::Queue, name, &request)
}

fn name(asset: &str, clip: &str) -> Digest {
    Digest::of(&(asset, clip))
}
