//! Removes the files of an asset's earlier exports. A clip that is no longer approved must not ship in one of them.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use rigline_base::{error::Result, output::write_atomic};
use rigline_scene::portable_name;
use serde::{Deserialize, Serialize};

use super::{Export, Exported};
use crate::{
    asset::{FileType, slashed},
    guard::Manifest,
    pipeline::{Digest, Project},
};

/// An export that is on disk.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EarlierExport {
    /// From the project's folder.
    pub path: String,
    pub manifest: Manifest,
}

impl Exported {
    /// The record as manifests, for those of its exports that are `wanted`. rigline 0.1.0 kept nothing else.
    pub fn exports(&self, project: &Project, asset: &str, is_wanted: impl Fn(&String) -> bool) -> Vec<EarlierExport> {
        let earlier = |(path, digest): (&String, &Digest)| {
            let mut manifest = Manifest::new(&project.path(path), Some(&project.path("")), asset, *digest);
            manifest.side_files = self.side_files_of(path);
            EarlierExport { path: path.clone(), manifest }
        };
        let is_asset = |path: &str| FileType::of_path(path.as_ref()).is_some();
        self.files.iter().filter(|(path, _)| is_asset(path) && is_wanted(path)).map(earlier).collect()
    }

    /// By their paths from the export's folder. They are known by their names, which the writers take from the export's.
    fn side_files_of(&self, export: &str) -> BTreeMap<String, Digest> {
        let (folder, stem) = (&export[..export.rfind('/').map_or(0, |at| at + 1)], Path::new(export).file_stem());
        let stem = stem.unwrap_or_default().to_string_lossy();
        let starts = match FileType::of_path(export.as_ref()) {
            Some(FileType::Gltf) => vec![format!("{folder}{stem}.bin"), format!("{folder}{stem}_textures/")],
            Some(FileType::Usd | FileType::Usda | FileType::Usdc) => {
                vec![format!("{folder}{}_textures/", portable_name(&stem, "scene"))]
            }
            _ => Vec::new(),
        };
        let below =
            |start: String| self.files.range(start.clone()..).take_while(move |(file, _)| file.starts_with(&start));
        starts.into_iter().flat_map(below).map(|(file, digest)| (file[folder.len()..].to_owned(), *digest)).collect()
    }
}

impl Export {
    /// The files that it will remove. Which side files an export will have is not known until it is written.
    pub fn withdrawals(&self) -> Vec<String> {
        let wanted: HashSet<&String> = self.deliveries.iter().map(|delivery| &delivery.path).collect();
        let unwanted = self.earlier.iter().filter(|earlier| !wanted.contains(&earlier.path));
        let files =
            unwanted.flat_map(|earlier| earlier.manifest.spare_files(&self.project.join(&earlier.path), |_| false));
        files.map(|file| self.shown(&file)).collect()
    }

    /// The files that have gone since it was planned.
    pub fn removed(&self) -> impl Iterator<Item = &String> {
        self.on_disk.iter().filter(|file| !self.project.join(file).exists())
    }

    /// The clips that have gone since it was planned, from files that are still there.
    pub fn lost_clips(&self) -> Vec<&String> {
        let mut lost = Vec::new();
        for EarlierExport { path, manifest } in &self.earlier {
            let Some(now) = Manifest::read(&self.project.join(path)) else { continue };
            let kept: HashSet<&String> = now.clips.iter().collect();
            lost.extend(manifest.clips.iter().filter(|clip| !clip.is_empty() && !kept.contains(clip)));
        }
        lost
    }

    pub(in crate::pipeline) fn note_files_on_disk(&mut self) {
        let files = self
            .earlier
            .iter()
            .flat_map(|earlier| earlier.manifest.files(&self.project.join(&earlier.path)).collect::<Vec<_>>());
        self.on_disk = files.filter(|(file, _)| file.exists()).map(|(file, _)| self.shown(&file)).collect();
    }

    /// Whether there are files to remove besides those of `done`, as when a checkout has brought them back.
    pub(in crate::pipeline) fn leaves_files_behind(&self, done: &Exported) -> bool {
        let is_wanted = self.wants(done);
        let mut others = self.earlier.iter().filter(|earlier| !done.files.contains_key(&earlier.path));
        others.any(|earlier| !earlier.manifest.spare_files(&self.project.join(&earlier.path), &is_wanted).is_empty())
    }

    pub(super) fn withdraw_earlier(&self, now: &Exported) -> Result<()> {
        let is_wanted = self.wants(now);
        for EarlierExport { path, manifest } in &self.earlier {
            let file = self.project.join(path);
            let latest = Manifest::read(&file);
            // Its path may have passed to another asset since the plan.
            if latest.as_ref().is_none_or(|latest| latest.source == self.asset) {
                manifest.withdraw(&file, &is_wanted)?;
            }
            // What stays was edited, and only the record that is about to be replaced says so.
            if latest.is_none() && file.exists() {
                write_atomic(&Manifest::path(&file), manifest.to_json().as_bytes())?;
            }
        }
        Ok(())
    }

    /// Tells whether a file is one of `done`'s, however its path is spelt.
    fn wants(&self, done: &Exported) -> impl Fn(&Path) -> bool {
        let real = |file: &String| fs::canonicalize(self.project.join(file)).ok();
        let wanted = LazyCell::new(move || done.files.keys().filter_map(real).collect::<HashSet<PathBuf>>());
        move |file| fs::canonicalize(file).is_ok_and(|real| wanted.contains(&real))
    }

    /// A file's path from the project's folder.
    pub(super) fn shown(&self, file: &Path) -> String {
        slashed(file.strip_prefix(&self.project).unwrap_or(file))
    }
}
