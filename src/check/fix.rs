//! Repairs the clips of one file and checks the result, as a job for a worker.

use std::path::{Path, PathBuf};

use rigline_anim::{
    check::{Checker, Finding, REMEDIES, Settings, left_after},
    motion::{Repair, Repaired, add_root_joint, awaits_root_joint, repair},
};
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Imported, Scene};
use serde::{Deserialize, Serialize};

use crate::{
    asset::{self, LoadOptions},
    export::{ExportReport, Output, export},
    globs::Globs,
    worker::{Job, any_path},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fix {
    #[serde(with = "any_path")]
    pub input: PathBuf,
    pub output: Output,
    pub load: LoadOptions,
    /// With none, each clip gets those that its findings call for.
    pub repairs: Vec<Repair>,
    /// Names or globs. With none, every clip is repaired.
    pub clips: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FixReport {
    pub clips: Vec<FixedClip>,
    /// What is still wrong with those clips.
    pub findings: Vec<Finding>,
    #[serde(flatten)]
    pub export: ExportReport,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FixedClip {
    pub clip: String,
    pub repairs: Vec<Repaired>,
}

impl Job for Fix {
    const KIND: &str = "fix";
    type Output = FixReport;

    fn file(&self) -> &Path {
        &self.input
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<FixReport> {
        self.mend().map_err(|error| error.in_file(&self.input))
    }
}

impl Fix {
    fn mend(&self) -> Result<FixReport> {
        let (Imported { mut scene, mut notes }, sources) = asset::load_with_sources(&self.input, &self.load)?;
        let (chosen, anatomy) = (self.choose(&scene.clips)?, asset::anatomy(&scene, &self.input, None)?);
        let settings = Settings::default();
        let checker = Checker::new(&scene, Some(&anatomy), &settings);
        let (mut clips, mut fixed, mut findings) = (scene.clips.clone(), Vec::new(), Vec::new());
        for (clip, _) in clips.iter_mut().zip(chosen).filter(|(_, is_chosen)| *is_chosen) {
            let mut repairs = repair(&scene, &anatomy, clip, &self.repairs)?;
            // Each is chosen after the one before is made, as smoothing a leg can make its foot slide.
            for (remedy, rules) in REMEDIES.iter().filter(|_| self.repairs.is_empty()) {
                if checker.check(clip).iter().any(|finding| rules.contains(&finding.rule)) {
                    repairs.extend(repair(&scene, &anatomy, clip, &[*remedy])?);
                }
            }
            findings.extend(checker.check(clip).into_iter().map(|finding| left_after(finding, &repairs)));
            fixed.push(FixedClip { clip: clip.name.clone(), repairs });
        }
        if clips.iter().any(awaits_root_joint) {
            scene = add_root_joint(&scene, &anatomy, &mut clips, &mut notes)?;
        }
        let scene = Scene::new(rigline_scene::RawScene { clips, ..scene.into_raw() }, &mut notes)?;
        let export = export(Imported { scene, notes }, &sources, None, &self.output)?;
        Ok(FixReport { clips: fixed, findings, export })
    }

    /// For each clip, whether it is to be repaired.
    fn choose(&self, clips: &[Clip]) -> Result<Vec<bool>> {
        if clips.is_empty() {
            return Err(Error::new("it has no clip to repair", "name a file with animation"));
        }
        let (patterns, names) =
            (Globs::of_clips(&self.clips), Vec::from_iter(clips.iter().map(|clip| clip.name.as_str())));
        if let Some(pattern) = patterns.unmatched(names.iter().copied()).first() {
            return Err(Error::usage(format!("no clip matches `{pattern}`"), "`rigline inspect` lists the clips"));
        }
        Ok(patterns.choose_clips(&names))
    }
}
