//! Removes from the store what no slot needs. It never touches decisions, and exports only when asked.

use std::{collections::HashSet, fs};

use rigline_base::error::{Error, Result};
use serde::Serialize;

use super::{
    Digest, Plan, Project, decision, local::Local, prune::prune, queue, store::StoreFolder, task::Exported,
    work::is_left_over,
};

#[derive(Debug, Default, Serialize)]
pub struct Collected {
    pub takes: usize,
    /// Takes, and records of steps.
    pub files: usize,
    pub bytes: u64,
    /// The files that were removed from the export folders.
    pub exports: Vec<String>,
    /// Why each of the other orphans stays.
    #[serde(skip)]
    pub kept: Vec<Error>,
}

#[derive(Debug, Clone, Copy)]
pub struct GcOptions {
    pub is_dry_run: bool,
    /// Also remove the exports that nothing approved stands for.
    pub exports: bool,
}

pub fn gc(project: &Project, GcOptions { is_dry_run, exports }: GcOptions) -> Result<Collected> {
    let busy = || Error::new("another rigline is working on this project", "try again when it has ended");
    let _alone = Local::of(project).alone().ok_or_else(busy)?;
    refuse_unreadable(project)?;
    let plan = Plan::of(project)?;
    plan.require_models(project)?;
    let mut needed = HashSet::<Digest>::new();
    for asset in &plan.assets {
        needed.extend(asset.step_ids().chain(asset.scan.done().map(|scan| scan.rig)));
        needed.extend(asset.slots.iter().flat_map(|slot| slot.takes()).map(|(_, take)| take.id));
    }
    let (mut collected, mut garbage, mut recorded) = (Collected::default(), Vec::new(), Vec::new());
    let unclaimed = plan.exports.orphans.iter().filter(|orphan| orphan.manifest.is_none());
    let unclaimed: HashSet<&String> = unclaimed.map(|orphan| &orphan.path).collect();
    for folder in [StoreFolder::Results, StoreFolder::Failures, StoreFolder::Takes, StoreFolder::Rigs] {
        for entry in fs::read_dir(project.store.subfolder(folder)).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let digest = name.to_str().and_then(|name| Digest::parse(name.strip_suffix(".json")?));
            // What a later rigline's file needs cannot be told, so that ends it before anything is removed.
            digest.map(|digest| project.store.bytes(folder, digest)).transpose()?;
            // Only its record can tell whether an export with no manifest was edited, so that stays while the file does.
            let step = digest.filter(|step| {
                matches!(folder, StoreFolder::Results) && !unclaimed.is_empty() && !needed.contains(step)
            });
            let record = step.and_then(|step| project.store.last::<Exported>(step).ok()?).map(|last| last.result);
            if let Some(record) = record.filter(|record| record.files.keys().any(|file| unclaimed.contains(file))) {
                recorded.push(record);
            } else if digest.map_or_else(|| is_left_over(&name), |digest| !needed.contains(&digest)) {
                collected.takes += usize::from(matches!(folder, StoreFolder::Takes) && digest.is_some());
                collected.files += 1;
                collected.bytes += entry.metadata().map_or(0, |metadata| metadata.len());
                garbage.push(entry.path());
            }
        }
    }
    if exports {
        let pruned = prune(project, &plan, &recorded, is_dry_run)?;
        (collected.exports, collected.kept) = (pruned.removed, pruned.kept);
    }
    for file in garbage.iter().filter(|_| !is_dry_run) {
        fs::remove_file(file).map_err(|error| Error::io("remove it", file, &error))?;
    }
    Ok(collected)
}

/// A decision or a request that cannot be read may be what a take is needed for.
fn refuse_unreadable(project: &Project) -> Result<()> {
    let mut errors: Vec<Error> =
        decision::read_all(project)?.into_values().flat_map(|reviews| reviews.errors).collect();
    queue::read_all(project, &mut errors);
    errors.into_iter().next().map_or(Ok(()), Err)
}
