//! Removes from the store what no slot needs. It never touches decisions or exports.

use std::{collections::HashSet, fs};

use serde::Serialize;

use super::{Digest, Plan, Project, Source, local::Local, store::Shelf, work::is_left_over};
use crate::error::{Error, Result};

#[derive(Debug, Default, Serialize)]
pub struct Collected {
    pub takes: usize,
    /// Takes, and records of steps.
    pub files: usize,
    pub bytes: u64,
}

pub fn gc(project: &Project, is_dry_run: bool) -> Result<Collected> {
    let busy = || Error::new("another rigline is working on this project", "try again when it has ended");
    let _alone = Local::of(project).alone().ok_or_else(busy)?;
    let plan = Plan::of(project)?;
    // Without the model, no generated take would seem to be needed.
    if plan.slots().any(|(_, slot)| matches!(slot.source, Source::Prompt { .. }) && !slot.is_settled()) {
        project.model()?;
    }
    let mut needed = HashSet::<Digest>::new();
    for asset in &plan.assets {
        needed.extend(asset.step_ids().chain(asset.survey.done().map(|survey| survey.rig)));
        needed.extend(asset.slots.iter().flat_map(|slot| slot.takes()).map(|(_, take)| take.id));
    }
    let mut collected = Collected::default();
    for shelf in [Shelf::Results, Shelf::Failures, Shelf::Takes, Shelf::Rigs] {
        for entry in fs::read_dir(project.store.shelf(shelf)).into_iter().flatten().flatten() {
            let (file, name) = (entry.path(), entry.file_name());
            let digest = name.to_str().and_then(|name| Digest::parse(name.strip_suffix(".json")?));
            if digest.map_or_else(|| is_left_over(&name), |digest| !needed.contains(&digest)) {
                collected.takes += usize::from(matches!(shelf, Shelf::Takes) && digest.is_some());
                collected.files += 1;
                collected.bytes += entry.metadata().map_or(0, |metadata| metadata.len());
                if !is_dry_run {
                    fs::remove_file(&file).map_err(|error| Error::io("remove it", &file, &error))?;
                }
            }
        }
    }
    Ok(collected)
}
