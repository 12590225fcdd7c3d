//! Removes the exports that nothing approved stands for.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use rigline_base::error::{Error, Result};

use super::{Orphan, Plan, Project, task::Exported};
use crate::{asset::CONFIG_FILE, guard::Manifest};

#[derive(Debug, Default)]
pub struct Pruned {
    /// From the project's folder.
    pub removed: Vec<String>,
    /// Why each of the other orphans stays.
    pub kept: Vec<Error>,
}

/// `recorded` are the store's records of the exports of assets that are gone.
pub fn prune(project: &Project, plan: &Plan, recorded: &[Exported], is_dry_run: bool) -> Result<Pruned> {
    refuse_doubt(project, plan)?;
    let recorded = recorded.iter().flat_map(|done| done.exports(project, "", |_| true));
    let recorded: HashMap<String, Manifest> = recorded.map(|earlier| (earlier.path, earlier.manifest)).collect();
    // Exports in two formats share their textures.
    let exports = plan.assets.iter().filter_map(|asset| asset.export.as_ref());
    let in_use = exports.flat_map(|(export, _)| &export.earlier).flat_map(|e| files_of(project, &e.path, &e.manifest));
    let mut spared: HashSet<PathBuf> = in_use.collect();

    let (mut pruned, mut removable) = (Pruned::default(), Vec::new());
    for Orphan { path, manifest } in &plan.exports.orphans {
        let is_unclaimed = |_: &&Manifest| !Manifest::path(&project.path(path)).exists();
        let manifest = manifest.as_ref().or(recorded.get(path).filter(is_unclaimed)).cloned();
        match (Orphan { path: path.clone(), manifest: manifest.clone() }).removable(project) {
            Ok(manifest) => removable.push((project.path(path), manifest)),
            Err(error) => {
                spared.extend(manifest.iter().flat_map(|manifest| files_of(project, path, manifest)));
                pruned.kept.push(error);
            }
        }
    }
    let is_spared = |file: &Path| fs::canonicalize(file).is_ok_and(|real| spared.contains(&real));
    for (file, manifest) in removable {
        pruned.removed.extend(manifest.spare_files(&file, is_spared).iter().map(|file| project.shown_file(file)));
        if !is_dry_run {
            manifest.withdraw(&file, is_spared)?;
        }
    }
    pruned.removed.sort();
    pruned.removed.dedup();
    Ok(pruned)
}

/// With a misspelt pattern or a folder that cannot be listed, wanted exports would pass for orphans.
fn refuse_doubt(project: &Project, plan: &Plan) -> Result<()> {
    if let Some(unmatched) = plan.exports.unmatched.first() {
        let error = Error::new(format!("{unmatched}, so no export is removed"), "correct the pattern, or take it out");
        return Err(error.in_file(&project.path(CONFIG_FILE)));
    }
    plan.errors.iter().chain(&plan.exports.errors).next().cloned().map_or(Ok(()), Err)
}

fn files_of(project: &Project, export: &str, manifest: &Manifest) -> Vec<PathBuf> {
    manifest.files(&project.path(export)).filter_map(|(file, _)| fs::canonicalize(file).ok()).collect()
}
