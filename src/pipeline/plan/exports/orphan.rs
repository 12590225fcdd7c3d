//! A file in an export folder that nothing approved stands for.

use std::path::Path;

use rigline_base::error::Error;

use crate::{
    asset,
    guard::Manifest,
    pipeline::{Digest, Project, config::Target},
};

#[derive(Debug, Clone)]
pub struct Orphan {
    /// From the project's folder.
    pub path: String,
    /// It has one if this project wrote it.
    pub manifest: Option<Manifest>,
}

impl Orphan {
    pub(super) fn new((path, manifest): (&String, Option<&Manifest>)) -> Self {
        Self { path: path.clone(), manifest: manifest.cloned() }
    }

    /// The files that rigline may remove with it, or why it may not. This reads the file.
    pub fn removable(&self, project: &Project) -> Result<Manifest, Error> {
        let file = project.path(&self.path);
        let fault = |cause: &str, remedy: &str| Err(Error::new(cause, remedy).in_file(&file));
        match self.manifest.clone().or_else(|| self.vouch_for_old_export(project)) {
            Some(manifest) if manifest.edited_files(&file).next().is_none() => Ok(manifest),
            Some(_) => fault(
                "nothing approved stands for this export now, and it was edited since rigline wrote it",
                "move it out of the export folder",
            ),
            None => fault(
                "this project did not write this file, and nobody has approved it",
                "move it out of the export folder, or list it in a .riglineignore there",
            ),
        }
    }

    /// What is wrong, as the gate says it.
    pub fn error(&self, project: &Project) -> Error {
        let unwanted = |manifest: Manifest| {
            let cause = match manifest.source.as_str() {
                "" => "nothing approved stands for this export now".into(),
                source => format!("this is an export of {source}, which is no longer an asset of the project"),
            };
            Error::new(cause, "remove it with `rigline gc --exports`").in_file(&project.path(&self.path))
        };
        self.removable(project).map_or_else(|error| error, unwanted)
    }

    /// A manifest for a file that rigline 0.1.0 wrote, at a path that the project could have given it.
    fn vouch_for_old_export(&self, project: &Project) -> Option<Manifest> {
        let file = project.path(&self.path);
        let fits = |target: &Target| {
            let folder = asset::slashed(Path::new(target.path.folder()));
            let is_inside = |below: &Path| asset::stays_inside(&project.path(&folder), below);
            target.path.fits(&self.path) && Path::new(&self.path).strip_prefix(&folder).is_ok_and(is_inside)
        };
        let is_ours = project.config.exports.iter().any(fits) && asset::is_from_before_manifests(&file);
        let digest = is_ours.then(|| Digest::of_file(&file).ok())??;
        Some(Manifest::new(&file, Some(&project.path("")), "", digest))
    }
}
