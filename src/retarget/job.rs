//! One target from file to file, with the clips of any number of sources added, as a job for a worker.

use std::path::{Path, PathBuf};

use rigline_anim::{
    anatomy::Character,
    check::{Checker, Finding, Settings, Severity},
    retarget::{JointMap, Report},
};
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Imported, Notes, UniqueNames};
use serde::{Deserialize, Serialize};

use super::{RestFiles, RetargetOptions, SourceScene};
use crate::{
    asset::{self, LoadOptions, Warning},
    export::{ExportReport, Output, export},
    globs::Globs,
    guard::Document,
    worker::{Job, any_path},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Retargeting {
    pub sources: Vec<Source>,
    #[serde(with = "any_path")]
    pub target: PathBuf,
    pub output: Option<Output>,
    pub load_sources: LoadOptions,
    pub load_target: LoadOptions,
    pub options: RetargetOptions,
    /// Names or globs, of the sources' clips or of what they would be called. With none, every clip is moved.
    pub clips: Vec<String>,
    /// With `{clip}` for what each would be called.
    pub name: Option<String>,
    /// Where to save the guess for the first source.
    #[serde(with = "any_path::optional")]
    pub write_map: Option<PathBuf>,
    /// Whether that may replace a map that was edited, or another file.
    pub overwrite_map: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    #[serde(with = "any_path")]
    pub file: PathBuf,
    /// What to name its clips after, if they are not to keep their own names.
    pub title: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RetargetingReport {
    /// One for each source. A source that fails does not stop the others.
    pub sources: Vec<Result<Moved>>,
    /// The warnings and errors of the new clips' checks.
    pub findings: Vec<Finding>,
    /// It has no outputs if no clip was moved. Its warnings are about the target and the output.
    pub export: ExportReport,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Moved {
    pub clips: Vec<String>,
    #[serde(flatten)]
    pub report: Option<Report>,
    pub warnings: Vec<Warning>,
}

impl Job for Retargeting {
    const KIND: &str = "retarget";
    type Output = RetargetingReport;

    fn file(&self) -> &Path {
        &self.target
    }

    fn run(self, progress: &dyn Fn(usize, usize)) -> Result<RetargetingReport> {
        let (Imported { mut scene, mut notes }, mut inputs) =
            asset::load_with_sources(&self.target, &self.load_target)?;
        let target = asset::character(&scene, &self.target)?.unposed()?;
        let mut rests = RestFiles::default();
        let (mut sources, mut clips, mut names) = (Vec::new(), Vec::new(), UniqueNames::default());
        for (index, source) in self.sources.iter().enumerate() {
            progress(index, self.sources.len());
            let moved = self.take(source, &target, &mut names, &mut clips, &mut inputs, &mut rests);
            sources.push(moved.map_err(|error| error.in_file(&source.file)));
        }
        let Some(output) = self.output.as_ref().filter(|_| !clips.is_empty()) else {
            let export = ExportReport { warnings: Warning::list(&notes), ..ExportReport::default() };
            return Ok(RetargetingReport { sources, findings: Vec::new(), export });
        };
        let anatomy = asset::anatomy(&scene, &self.target, None).ok();
        let settings = Settings::default();
        let checker = Checker::new(&scene, anatomy.as_ref(), &settings);
        let findings = clips.iter().flat_map(|clip| checker.check(clip));
        let findings = findings.filter(|finding| finding.severity > Severity::Info).collect();
        let main_clip = clips[0].name.clone();
        for clip in clips {
            let name = clip.name.clone();
            if scene.set_clip(clip).map_err(|error| Error::from(error).in_file(&self.target))? {
                notes.add("a clip of the target is replaced by the source's of the same name", &name);
            }
        }
        inputs.extend(self.sources.iter().map(|source| source.file.clone()).chain(self.options.source_rest.clone()));
        let export = export(Imported { scene, notes }, &inputs, Some(&main_clip), output)?;
        Ok(RetargetingReport { sources, findings, export })
    }
}

impl Retargeting {
    /// The clips to move, each with what it would be called.
    fn choose(&self, from: &Source, clips: &[Clip]) -> Result<Vec<(Clip, String)>> {
        let title = |clip: &Clip| match &from.title {
            Some(title) if clips.len() > 1 && !clip.name.is_empty() => format!("{title}_{}", clip.name),
            Some(title) => title.clone(),
            None if clip.name.is_empty() => from.file.file_stem().unwrap_or_default().to_string_lossy().into(),
            None => clip.name.clone(),
        };
        let (titles, patterns): (Vec<String>, _) = (clips.iter().map(title).collect(), Globs::of_clips(&self.clips));
        let names: Vec<&str> = clips.iter().map(|clip| &clip.name).chain(&titles).map(String::as_str).collect();
        if let Some(pattern) = patterns.unmatched(names.iter().copied()).first().filter(|_| from.title.is_none()) {
            return Err(Error::usage(format!("no clip matches `{pattern}`"), "`rigline inspect` lists the clips"));
        }
        let matches = patterns.choose_clips(&names);
        let chosen = (0..clips.len()).filter(|&clip| matches[clip] || matches[clips.len() + clip]);
        Ok(chosen.map(|clip| (clips[clip].clone(), titles[clip].clone())).collect())
    }

    /// Adds the clips of one source to `clips`, and its side files to `inputs`.
    fn take(
        &self,
        from: &Source,
        target: &Character,
        names: &mut UniqueNames,
        clips: &mut Vec<Clip>,
        inputs: &mut Vec<PathBuf>,
        rests: &mut RestFiles,
    ) -> Result<Moved> {
        let (Imported { scene, notes: read }, files) = asset::load_with_sources(&from.file, &self.load_sources)?;
        inputs.extend(files);
        let only_notes = |notes: &Notes| Moved { clips: Vec::new(), report: None, warnings: Warning::list(notes) };
        // Among a folder's clips there may be a character that has none.
        if scene.clips.is_empty() && from.title.is_some() {
            let mut notes = Notes::default();
            notes.add("it has no clips, and is left out", "");
            return Ok(only_notes(&notes));
        }
        let source = SourceScene { scene: &scene, file: &from.file, load: &self.load_sources, options: &self.options };
        if let Some(path) = &self.write_map {
            let (source, _) = source.character(scene.clips.first(), rests)?;
            let map = JointMap::guess(&source, target).to_yaml(&source, target);
            Document::JointMap.write(path, map.as_bytes(), self.overwrite_map)?;
        }
        if self.output.is_none() {
            return Ok(only_notes(&read));
        }
        let (chosen, titles): (Vec<Clip>, Vec<String>) = self.choose(from, &scene.clips)?.into_iter().unzip();
        if chosen.is_empty() && from.title.is_some() {
            return Ok(only_notes(&Notes::default()));
        }
        let mut moved = source.retarget(&chosen, target, rests)?;
        for (clip, title) in moved.clips.iter_mut().zip(titles) {
            clip.name = names.claim(&self.name.as_ref().map_or(title.clone(), |name| name.replace("{clip}", &title)));
        }
        moved.notes.append(read);
        let names = moved.clips.iter().map(|clip| clip.name.clone()).collect();
        clips.append(&mut moved.clips);
        Ok(Moved { clips: names, report: Some(moved.report), warnings: Warning::list(&moved.notes) })
    }
}
