//! What lies in the export folders.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use rayon::prelude::*;
use rigline_base::error::Error;

use crate::{
    asset::{self, slashed},
    guard::Manifest,
    pipeline::{
        Project,
        config::Places,
        task::{EarlierExport, Exported},
    },
};

/// The asset files there, named from the project's folder. Those of other projects are left out.
#[derive(Default)]
pub struct Inventory {
    /// By the asset that each was made from.
    exports: HashMap<String, Vec<EarlierExport>>,
    /// Those with no manifest of a project's.
    unclaimed: BTreeSet<String>,
    pub errors: Vec<Error>,
}

impl Inventory {
    pub fn of(project: &Project) -> Self {
        let (mut inventory, mut paths) = (Self::default(), BTreeSet::new());
        for folder in project.config.export_folders().into_iter().filter(|folder| project.path(folder).is_dir()) {
            let tree = asset::walk(&project.path(folder));
            paths.extend(tree.assets.iter().map(|file| slashed(&Path::new(folder).join(file))));
            inventory.errors.extend(tree.errors);
        }
        let manifests: Vec<_> =
            paths.into_par_iter().map(|path| (Manifest::read(&project.path(&path)), path)).collect();
        for (manifest, path) in manifests {
            let file = project.path(&path);
            match manifest.filter(|manifest| manifest.project(&file).is_some()) {
                Some(manifest) if asset::owns(Some(&project.path("")), &file, &manifest) => {
                    inventory
                        .exports
                        .entry(manifest.source.clone())
                        .or_default()
                        .push(EarlierExport { path, manifest });
                }
                Some(_) => {}
                None => _ = inventory.unclaimed.insert(path),
            }
        }
        inventory
    }

    /// An asset's exports. The store's record of its last one adds those that have no manifest, or that lie in a folder
    /// which is no longer configured.
    pub fn exports_of(&self, project: &Project, asset: &str, recorded: Option<&Exported>) -> Vec<EarlierExport> {
        let mut exports = self.exports.get(asset).cloned().unwrap_or_default();
        let listed: HashSet<&String> = exports.iter().map(|earlier| &earlier.path).collect();
        let more = recorded.map(|done| done.exports(project, asset, |path| !listed.contains(path))).unwrap_or_default();
        exports.extend(more.into_iter().filter_map(|EarlierExport { path, manifest }| {
            let file = project.path(&path);
            let manifest = Manifest::read(&file).unwrap_or(manifest);
            let is_ours = manifest.source == asset && asset::owns(Some(&project.path("")), &file, &manifest);
            (is_ours && manifest.files(&file).any(|(file, _)| file.exists()))
                .then_some(EarlierExport { path, manifest })
        }));
        exports
    }

    pub fn unclaimed(&self, places: Places) -> impl Iterator<Item = &String> {
        let start = places.start().to_owned();
        let near = self.unclaimed.range(start.clone()..).take_while(move |path| path.starts_with(&start));
        near.filter(move |path| places.has(path))
    }

    pub fn files(&self) -> impl Iterator<Item = (&String, Option<&Manifest>)> {
        let ours = self.exports.values().flatten().map(|earlier| (&earlier.path, Some(&earlier.manifest)));
        ours.chain(self.unclaimed.iter().map(|path| (path, None)))
    }
}
