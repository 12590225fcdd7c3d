//! The steps, as a worker does them. Each writes its own result to the store.

mod export;
mod make;
mod scan;
mod take;
mod withdraw;

use std::path::{Path, PathBuf};

pub use export::{Delivery, Export, Exported, Pick};
use rigline_scene::{Imported, Notes, Scene};
pub use scan::{AssetScan, OwnClip};
use serde::{Deserialize, Serialize};
pub use take::{Prompting, RetargetSource, SourceClip, TakeJob, TakeRecord, TakeSource};
pub use withdraw::EarlierExport;

use rigline_anim::check::Settings;
use rigline_base::error::{Error, Result};
use rigline_nn::device::DeviceChoice;

use super::{
    Digest,
    store::{Key, Step, Store},
};
use crate::{
    asset::{self, LoadOptions},
    worker::{Job, any_path},
};

/// Steps on one asset, which is read once for all of them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Task {
    pub(super) store: Store,
    pub(super) input: Input,
    pub(super) work: Work,
    /// For the takes that it generates.
    pub(super) device: DeviceChoice,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Work {
    Scan(Step),
    Make(Vec<TakeJob>),
    Export(Export),
}

/// An asset, as the plan saw it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Input {
    #[serde(with = "any_path")]
    pub file: PathBuf,
    pub load: LoadOptions,
    pub checks: Settings,
    pub content: Digest,
    pub side_files: Digest,
}

struct LoadedAsset {
    scene: Scene,
    notes: Notes,
    sources: Vec<PathBuf>,
    references: Vec<String>,
    side_files: Digest,
}

impl Job for Task {
    const KIND: &str = "pipeline";
    type Output = ();

    fn file(&self) -> &Path {
        &self.input.file
    }

    fn program(&self) -> Option<PathBuf> {
        self.device.companion()
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<()> {
        match &self.work {
            Work::Scan(step) => scan::run(&self.store, &self.input, step),
            Work::Make(jobs) => make::run(&self.store, &self.input, jobs, self.device),
            Work::Export(export) => export.run(&self.store, &self.input),
        }
    }
}

impl Task {
    pub(super) fn new(store: &Store, input: &Input, work: Work) -> Self {
        Self { store: store.clone(), input: input.clone(), work, device: DeviceChoice::CPU }
    }

    pub(super) fn generates(&self) -> bool {
        matches!(&self.work, Work::Make(jobs) if jobs.iter().any(|job| job.prompting().is_some()))
    }

    pub(super) fn steps(&self) -> Vec<Step> {
        match &self.work {
            Work::Scan(step) | Work::Export(Export { step, .. }) => vec![*step],
            Work::Make(jobs) => jobs.iter().map(|job| job.step).collect(),
        }
    }
}

impl Input {
    /// The part of a key that every step on this asset has.
    pub fn key(&self) -> Key {
        let tool = Digest::of_bytes(env!("CARGO_PKG_VERSION").as_bytes());
        Key { asset: self.content, side_files: self.side_files, tool, ..Key::default() }
    }

    /// Names all that its scene is read from.
    pub fn files(&self) -> Digest {
        Digest::of_settings(&(self.content, self.side_files, self.load.bvh))
    }

    /// Looks for the side files as a parser would, so that one which appears, goes or moves counts as a change.
    /// The anatomy file is one of them.
    pub fn digest_side_files(&self, references: &[String], digest: impl Fn(&Path) -> Option<Digest>) -> Digest {
        let found =
            if references.is_empty() { Vec::new() } else { asset::find_side_files(&self.file, &self.load, references) };
        let files = found.into_iter().chain([Some(asset::anatomy_file(&self.file))]);
        Digest::of(&files.map(|file| digest(&file?)).collect::<Vec<_>>())
    }

    /// Refuses an asset that was saved since the plan, whose result would be stored under the wrong key.
    fn load(&self) -> Result<LoadedAsset> {
        let loaded = self.load_with_any_side_files()?;
        if loaded.side_files == self.side_files { Ok(loaded) } else { Err(self.changed()) }
    }

    fn load_with_any_side_files(&self) -> Result<LoadedAsset> {
        let (Imported { scene, notes }, sources, references) = asset::load_with_references(&self.file, &self.load)?;
        if Digest::of_file(&self.file).ok() != Some(self.content) {
            return Err(self.changed());
        }
        let side_files = self.digest_side_files(&references, |file| Digest::of_file(file).ok());
        Ok(LoadedAsset { scene, notes, sources, references, side_files })
    }

    fn changed(&self) -> Error {
        Error::new("it changed while it was being read", "run again").in_file(&self.file)
    }
}
