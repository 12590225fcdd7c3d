//! Edits the clips of one file and checks the result, as a job for a worker.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use rigline_anim::{
    check::{Checker, Finding, Settings, Severity},
    edit::{Editor, Edits},
};
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Imported, Notes, RawScene, Scene};
use serde::{Deserialize, Serialize};

use super::CutSheet;
use crate::{
    asset::{self, FileType, LoadOptions, Warning},
    export::{ExportReport, Output, export},
    globs::Globs,
    retarget::{RestFiles, RetargetOptions, SourceScene},
    worker::{Job, any_path},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Editing {
    #[serde(with = "any_path")]
    pub input: PathBuf,
    pub output: Output,
    pub load: LoadOptions,
    pub edits: Edits,
    /// Names or globs. With none, every clip is edited.
    pub clips: Vec<String>,
    /// The clip or file that a join or a blend starts from. The result is then a clip of its own.
    pub first: Option<String>,
    pub sheet: Option<CutSheet>,
    /// It is one of a folder's, so it is passed over if it has nothing to edit.
    pub is_in_batch: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct EditingReport {
    pub clips: Vec<EditedClip>,
    /// The warnings and errors of those clips' checks.
    pub findings: Vec<Finding>,
    #[serde(flatten)]
    pub export: ExportReport,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EditedClip {
    pub clip: String,
    /// The clip that it was made of.
    pub source: String,
    /// Both ends count.
    pub frames: usize,
    pub seconds: f64,
    /// What the edits chose, such as the frames of a loop.
    pub remarks: Vec<String>,
}

impl Job for Editing {
    const KIND: &str = "edit";
    type Output = EditingReport;

    fn file(&self) -> &Path {
        &self.input
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<EditingReport> {
        self.edit().map_err(|error| error.in_file(&self.input))
    }
}

/// For a clip whose timing was edited.
pub fn drop_unread_channels(clip: &mut Clip, notes: &mut Notes) {
    if rigline_gltf::drop_unread_channels(clip) {
        notes.add("channels that animate materials and the like are dropped, as they cannot be retimed", &clip.name);
    }
}

/// One clip to make.
struct Request {
    /// The clip that it is made of.
    source: usize,
    name: String,
    edits: Edits,
}

impl Editing {
    fn edit(&self) -> Result<EditingReport> {
        let (Imported { scene, mut notes }, mut sources) = asset::load_with_sources(&self.input, &self.load)?;
        let mut raw = scene.into_raw();
        if let [only] = &mut raw.clips[..]
            && only.name.is_empty()
        {
            only.name = self.input.file_stem().unwrap_or_default().to_string_lossy().into();
        }
        let scene = Scene::new(raw, &mut notes)?;
        let library = self.with_other_files(&scene, &mut sources, &mut notes)?;
        let (requests, overrides) = (self.requests(&library)?, asset::overrides(&self.input, &scene)?);
        if requests.is_empty() {
            notes.add("it has no clip to edit, and is left out", "");
            let export = ExportReport { warnings: Warning::list(&notes), ..ExportReport::default() };
            return Ok(EditingReport { export, ..EditingReport::default() });
        }

        let (editor, mut report, mut made) = (Editor::new(&library, &overrides), EditingReport::default(), Vec::new());
        let settings = Settings::default();
        let checker = Checker::new(&scene, editor.anatomy().ok(), &settings);
        for Request { source, name, edits } in requests {
            let mut clip = library.clips[source].clone();
            // An error names the row of a sheet, and else the clip as it is.
            self.sheet.iter().for_each(|_| clip.name.clone_from(&name));
            let remarks = editor.edit(&mut clip, &edits, &mut notes)?;
            if edits.retimes() {
                drop_unread_channels(&mut clip, &mut notes);
            }
            clip.name.clone_from(&name);
            let findings = checker.check(&clip);
            report.findings.extend(findings.into_iter().filter(|finding| finding.severity > Severity::Info));
            let (frames, seconds) = (clip.frame_times().len(), clip.duration);
            report.clips.push(EditedClip {
                clip: name,
                source: library.clips[source].name.clone(),
                frames,
                seconds,
                remarks,
            });
            made.push((source, clip));
        }
        let clips = self.merge(&scene.clips, made)?;
        let scene = Scene::new(RawScene { clips, ..scene.into_raw() }, &mut notes)?;
        report.export = export(Imported { scene, notes }, &sources, Some(&report.clips[0].clip), &self.output)?;
        Ok(report)
    }

    fn requests(&self, scene: &Scene) -> Result<Vec<Request>> {
        let names: Vec<&str> = scene.clips.iter().map(|clip| clip.name.as_str()).collect();
        let patterns = Globs::of_clips(self.first.as_ref().map_or(&self.clips, std::slice::from_ref));
        if let Some(pattern) = patterns.unmatched(names.iter().copied()).first().filter(|_| !self.is_in_batch) {
            return Err(Error::usage(format!("no clip matches `{pattern}`"), "`rigline inspect` lists the clips"));
        }
        let mut requests = Vec::new();
        for (source, _) in patterns.choose_clips(&names).into_iter().enumerate().filter(|(_, is_chosen)| *is_chosen) {
            // A clip that was only brought in from another file is not itself edited.
            if self.first.is_none() && self.other_files().any(|file| file == names[source]) {
                continue;
            }
            let Some(sheet) = &self.sheet else {
                let other = self.edits.join.as_ref().or(self.edits.blend.as_ref().map(|blend| &blend.with));
                let own =
                    other.map_or(names[source].into(), |other| format!("{}_{}", title(names[source]), title(other)));
                requests.push(Request { source, name: self.edits.name_of_edited(&own), edits: self.edits.clone() });
                continue;
            };
            let cuts = sheet.cuts_of(&self.output.claim.source, names[source]);
            requests.extend(cuts.map(|cut| Request {
                source,
                name: self.edits.new_name(&cut.name),
                edits: cut.edits(&self.edits),
            }));
        }
        match &self.sheet {
            _ if !requests.is_empty() || self.is_in_batch => Ok(requests),
            Some(_) if !names.is_empty() => {
                Err(Error::new("no row of the sheet is for it", "correct the `take` column"))
            }
            _ => Err(Error::new("it has no clip to edit", "name a file with animation")),
        }
    }

    /// Each edited clip takes the place of its source, but a join or a blend comes after the asset's own.
    fn merge(&self, own: &[Clip], made: Vec<(usize, Clip)>) -> Result<Vec<Clip>> {
        let place = |source: usize| if self.first.is_some() { own.len() } else { source };
        let is_replaced = |index: usize| made.iter().any(|(source, _)| place(*source) == index);
        let mut clips: Vec<_> = own.iter().cloned().enumerate().filter(|(index, _)| !is_replaced(*index)).collect();
        for (source, clip) in made {
            let is_new_name = own.get(source).is_none_or(|old| old.name != clip.name || self.first.is_some());
            if is_new_name && clips.iter().any(|(_, other)| other.name == clip.name) {
                let remedy = "choose one clip with --clip, or another name; --name can hold {clip}";
                return Err(Error::usage(format!("two clips would be named `{}`", clip.name), remedy));
            }
            clips.push((place(source), clip));
        }
        clips.sort_by_key(|(place, _)| *place);
        Ok(clips.into_iter().map(|(_, clip)| clip).collect())
    }

    /// The assets that are named in the place of a clip.
    fn other_files(&self) -> impl Iterator<Item = &str> {
        self.edits
            .other_clips()
            .chain(self.first.as_deref())
            .filter(|name| FileType::of_path(Path::new(name)).is_some())
    }

    /// The scene with the clips of those assets too, moved to its rig and named by their paths.
    fn with_other_files<'a>(
        &self,
        scene: &'a Scene,
        sources: &mut Vec<PathBuf>,
        notes: &mut Notes,
    ) -> Result<Cow<'a, Scene>> {
        let mut library = Cow::Borrowed(scene);
        for name in self.other_files().filter(|name| scene.clips.iter().all(|clip| clip.name != *name)) {
            let file = Path::new(name);
            let (Imported { scene: other, .. }, files) = asset::load_with_sources(file, &self.load)?;
            sources.extend(files);
            if other.clips.len() != 1 {
                let cause =
                    format!("it has {} clips, and only a file with one can stand for a clip", other.clips.len());
                return Err(Error::new(cause, "bring the clip over with `rigline retarget --clip`").in_file(file));
            }
            let options = RetargetOptions { keep_t_pose: true, ..RetargetOptions::default() };
            let source = SourceScene { scene: &other, file, load: &self.load, options: &options };
            let target = asset::character(scene, &self.input)?.unposed()?;
            let mut moved =
                source.retarget(&other.clips, &target, &mut RestFiles::default()).map_err(|e| e.in_file(file))?;
            notes.append(moved.notes);
            library.to_mut().set_clip(Clip { name: name.into(), ..moved.clips.remove(0) })?;
        }
        Ok(library)
    }
}

/// A clip's name, or that of the file which stands for one.
fn title(name: &str) -> Cow<'_, str> {
    let file = Path::new(name);
    FileType::of_path(file).and(file.file_stem()).map_or(name.into(), |stem| stem.to_string_lossy())
}
