//! Which files an export may replace.

use std::{
    cell::OnceCell,
    collections::{BTreeSet, HashSet},
    fs,
    path::{Component, Path, PathBuf},
};

use rigline_base::{
    error::{Error, Result},
    output::folder_of,
};
use rigline_scene::{Clip, Exported, Format, Resolver, SideFile};
use serde::{Deserialize, Serialize};

use super::{BVH_SPACE, load::decode, maker::Maker, side_files::SideFiles};
use crate::{
    digest::Digest,
    guard::{Manifest, Objection, holds},
    worker::any_path,
};

/// The file that makes a folder a project.
pub const CONFIG_FILE: &str = "pipeline.yaml";

/// Who writes an export, and by what right.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Claim {
    /// The user named this very file, so it is replaced whatever it holds, and gets no manifest.
    pub is_named: bool,
    /// Replace it even if it is someone else's, or was edited.
    pub overwrite: bool,
    /// The folder of the project that exports it.
    #[serde(with = "any_path::optional")]
    pub project: Option<PathBuf>,
    /// The asset that it is made from, by its path in its tree.
    pub source: String,
    /// What the project's store says of the file that is there, which counts if that has no manifest.
    pub recorded: Option<Manifest>,
}

impl Claim {
    /// Fails if the file that is there must stay.
    pub fn check(&self, export: &Path) -> Result<()> {
        self.check_but(export, &[])
    }

    /// Exports in two formats share their textures. One that the other has brought up to date was not edited.
    fn check_but(&self, export: &Path, new_side_files: &[SideFile]) -> Result<()> {
        let is_new = |file: &PathBuf| {
            new_side_files.iter().any(|new| export.with_file_name(&new.path) == *file && holds(file, &new.bytes))
        };
        if self.takes_any(export) {
            return Ok(());
        }
        match self.earlier(export) {
            Some(manifest) if owns(self.project.as_deref(), export, &manifest) => manifest
                .edited_files(export)
                .find(|file| !is_new(file))
                .map_or(Ok(()), |file| Err(Objection::Edited.to(&file))),
            None if is_from_before_manifests(export) => Ok(()),
            _ => Err(Objection::Foreign.to(export)),
        }
    }

    /// As [`Self::check`], once it is known what would replace the file. Nothing records what rigline 0.1.0 wrote, but a
    /// file with a node that the new export lacks is another asset's, or was added to.
    pub(super) fn check_against(&self, export: &Path, exported: &Exported, format: Format) -> Result<()> {
        self.check_but(export, &exported.side_files)?;
        if self.takes_any(export) || self.earlier(export).is_some() {
            return Ok(());
        }
        let nodes = |bytes: &[u8], side_files: &dyn Resolver| {
            let scene = decode(bytes.into(), format, export, side_files, BVH_SPACE).ok()?.scene;
            Some(scene.nodes.iter().map(|node| node.name.clone()).collect::<HashSet<_>>())
        };
        let old = nodes(&fs::read(export).unwrap_or_default(), &SideFiles::new(export, None));
        let is_covered = old.zip(nodes(&exported.bytes, exported)).is_some_and(|(old, new)| old.is_subset(&new));
        if is_covered { Ok(()) } else { Err(Objection::IsThere.to(export)) }
    }

    pub(super) fn manifest(&self, export: &Path, exported: &Exported, clips: &[Clip]) -> Option<Manifest> {
        (!self.is_named).then(|| {
            let digest = Digest::of_bytes(&exported.bytes);
            let mut manifest = Manifest::new(export, self.project.as_deref(), &self.source, digest);
            manifest.clips = clips.iter().map(|clip| clip.name.clone()).collect();
            manifest.side_files =
                exported.side_files.iter().map(|file| (file.path.clone(), Digest::of_bytes(&file.bytes))).collect();
            manifest
        })
    }

    /// Whether it does not matter what is there.
    fn takes_any(&self, export: &Path) -> bool {
        self.is_named || self.overwrite || !export.is_file()
    }

    fn earlier(&self, export: &Path) -> Option<Manifest> {
        Manifest::read(export).or_else(|| self.recorded.clone())
    }
}

/// Whether a manifest is this project's, or with no project, a single command's. Folders move and clones differ in
/// name, so an export is another project's only while that project is there.
pub fn owns(project: Option<&Path>, export: &Path, manifest: &Manifest) -> bool {
    match (project, manifest.project(export)) {
        (Some(ours), Some(theirs)) => {
            !theirs.join(CONFIG_FILE).exists() || is_same_file(&Path::new(".").join(ours), &theirs)
        }
        (ours, theirs) => ours.is_none() && theirs.is_none(),
    }
}

/// Whether rigline 0.1.0 wrote it. That release kept no manifests.
pub fn is_from_before_manifests(export: &Path) -> bool {
    !Manifest::path(export).exists() && Maker::of(export) == Maker::FirstRelease
}

pub(super) fn refuse_source(path: &Path, sources: &[PathBuf]) -> Result<()> {
    if path.exists() && sources.iter().any(|source| is_same_file(source, path)) {
        let error = Error::usage("this is a source asset, which is never written over", "name another output");
        return Err(error.in_file(path));
    }
    Ok(())
}

/// What lies beside an output.
pub struct Neighbours<'a> {
    output: &'a Path,
    format: Format,
    sources: &'a [PathBuf],
    claim: &'a Claim,
    /// The side files of the export that is there now, but for those that were edited or that the source uses too.
    earlier: OnceCell<BTreeSet<PathBuf>>,
}

impl<'a> Neighbours<'a> {
    pub fn of(output: &'a Path, format: Format, sources: &'a [PathBuf], claim: &'a Claim) -> Self {
        Self { output, format, sources, claim, earlier: OnceCell::new() }
    }

    /// Whether the file's place is inside the output's folder, and is free, or right already, or an earlier export's.
    pub fn have_room_for(&self, file: &SideFile) -> bool {
        let place = self.output.with_file_name(&file.path);
        let is_earlier = |real| self.earlier.get_or_init(|| self.list_earlier()).contains(&real);
        stays_inside(folder_of(self.output), Path::new(&file.path))
            && (!place.exists() || holds(&place, &file.bytes) || fs::canonicalize(&place).is_ok_and(is_earlier))
    }

    fn list_earlier(&self) -> BTreeSet<PathBuf> {
        let earlier = match self.claim.earlier(self.output).filter(|_| !self.claim.is_named) {
            Some(manifest) => {
                let files = manifest.files(self.output);
                let free = files.filter(|(file, digest)| self.claim.overwrite || !Manifest::is_edited(file, *digest));
                free.filter_map(|(file, _)| fs::canonicalize(file).ok()).collect()
            }
            None => self.list_referenced(),
        };
        &earlier - &self.sources.iter().filter_map(|source| fs::canonicalize(source).ok()).collect()
    }

    fn list_referenced(&self) -> BTreeSet<PathBuf> {
        let side_files = SideFiles::new(self.output, None);
        if Maker::of(self.output) != Maker::Other {
            // Even a damaged file tells which side files it has.
            let bytes = fs::read(self.output).unwrap_or_default();
            drop(decode(bytes.as_slice().into(), self.format, self.output, &side_files, BVH_SPACE));
        }
        side_files.finish().0
    }
}

/// Whether `relative` stays under `folder`, with no link on the way.
pub fn stays_inside(folder: &Path, relative: &Path) -> bool {
    let is_link = |part: &Path| !part.as_os_str().is_empty() && folder.join(part).is_symlink();
    relative.components().all(|part| matches!(part, Component::Normal(_))) && !relative.ancestors().any(is_link)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(b).is_ok_and(|b| fs::canonicalize(a).is_ok_and(|a| a == b))
}
