//! One asset from file to file, as a job for a worker.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    slice,
};

use rigline_anim::check;
use rigline_base::error::Result;
use rigline_scene::{Clip, Imported};
use serde::{Deserialize, Serialize};

use super::{ExportReport, Output, export};
use crate::{
    asset::{self, LoadOptions},
    worker::{Job, any_path},
};

const LARGE_FILE_BYTES: u64 = 32 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conversion {
    #[serde(with = "any_path")]
    pub input: PathBuf,
    pub load: LoadOptions,
    pub output: Output,
}

impl Job for Conversion {
    const KIND: &str = "convert";
    type Output = ExportReport;

    fn file(&self) -> &Path {
        &self.input
    }

    fn is_large(&self) -> bool {
        self.input.metadata().is_ok_and(|file| file.len() >= LARGE_FILE_BYTES)
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<ExportReport> {
        let (mut asset, sources) = asset::load_with_sources(&self.input, &self.load)?;
        if !self.output.options.no_verify && !asset.scene.clips.is_empty() {
            self.note_check_errors(&mut asset);
        }
        export(asset, &sources, None, &self.output)
    }
}

impl Conversion {
    /// In the clips that will be written.
    fn note_check_errors(&self, Imported { scene, notes }: &mut Imported) {
        let anatomy = asset::anatomy(scene, &self.input, None).ok();
        let names: Vec<&str> = scene.clips.iter().map(|clip| clip.name.as_str()).collect();
        for (clip, name) in scene.clips.iter().zip(self.output.options.clip_names(&names)) {
            let Some(name) = name else { continue };
            let clip = if name == clip.name { Cow::Borrowed(clip) } else { Cow::Owned(Clip { name, ..clip.clone() }) };
            check::note_errors(scene, anatomy.as_ref(), slice::from_ref(&*clip), notes);
        }
    }
}

/// Lists the files that a conversion would write, and writes nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OutputPaths(pub Conversion);

impl Job for OutputPaths {
    const KIND: &str = "output paths";
    type Output = Vec<String>;

    fn file(&self) -> &Path {
        &self.0.input
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<Vec<String>> {
        let paths = self.0.output.paths(asset::load(&self.0.input, &self.0.load)?.scene)?;
        Ok(paths.iter().map(|path| path.display().to_string()).collect())
    }
}
