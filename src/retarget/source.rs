//! From a source file's clips to the target's. The command and the pipeline both come through here.

use std::path::{Path, PathBuf};

use rigline_anim::{
    anatomy::{Character, Facing, Overrides, moved_skeleton},
    edit::trim_start,
    motion::calibration_frames,
    retarget::{JointMap, Method, Retargeted, retarget},
};
use rigline_base::{
    error::{Error, Result},
    yaml,
};
use rigline_scene::{Clip, Notes, Scene};
use serde::{Deserialize, Serialize};

use super::RestFiles;
use crate::{
    asset::{self, LoadOptions},
    worker::any_path,
};

/// What a user may say of a transfer.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RetargetOptions {
    #[serde(with = "any_path::optional")]
    pub map: Option<PathBuf>,
    /// An asset that has the source's skeleton in its reference pose.
    #[serde(with = "any_path::optional")]
    pub source_rest: Option<PathBuf>,
    /// Whether a calibration pose at the start of a clip stays.
    pub keep_t_pose: bool,
    /// The way that the source faces, in the place of what its anatomy says.
    pub forward: Option<Facing>,
}

/// A scene that has clips to move, and how it was read.
pub struct SourceScene<'a> {
    pub scene: &'a Scene,
    pub file: &'a Path,
    pub load: &'a LoadOptions,
    pub options: &'a RetargetOptions,
}

impl<'a> SourceScene<'a> {
    /// Moves `clips`, which are the scene's, to `target`. They keep their order.
    pub fn retarget(&self, clips: &[Clip], target: &Character, rests: &mut RestFiles) -> Result<Retargeted> {
        let skeletons: Vec<Option<usize>> = clips.iter().map(|clip| moved_skeleton(self.scene, clip)).collect();
        let (mut all, mut first) = (None::<Retargeted>, 0);
        for run in skeletons.chunk_by(PartialEq::eq) {
            let mut moved = self.retarget_on_one_skeleton(&clips[first..first + run.len()], target, rests)?;
            first += run.len();
            match &mut all {
                Some(all) => {
                    all.clips.append(&mut moved.clips);
                    all.notes.append(moved.notes);
                }
                None => all = Some(moved),
            }
        }
        all.ok_or_else(|| Error::new("it has no clips to move", "name the animated file first, and the target second"))
    }

    fn retarget_on_one_skeleton(
        &self,
        clips: &[Clip],
        target: &Character,
        rests: &mut RestFiles,
    ) -> Result<Retargeted> {
        let (source, about_reference) = self.character(clips.first(), rests)?;
        let read_map =
            |path: &PathBuf| JointMap::parse(&yaml::read(path)?, &source, target).map_err(|e| e.in_file(path));
        let map = self.options.map.as_ref().map(read_map).transpose()?;
        let (mut clips, mut notes) = (clips.to_vec(), Notes::default());
        for clip in clips.iter_mut().filter(|_| !self.options.keep_t_pose) {
            let frames = calibration_frames(self.scene, &source.anatomy, clip);
            if frames > 0 {
                trim_start(clip, frames);
                let length = if frames == 1 { "1 frame".into() } else { format!("{frames} frames") };
                notes.add(
                    format!("a calibration pose of {length} is dropped from the start; --keep-t-pose keeps it"),
                    &clip.name,
                );
            }
        }
        let bodies = |clips: &[Clip]| retarget(&source, target, clips, map.as_ref());
        let mut moved = asset::with_expressions([self.scene, target.scene], &clips, bodies)?;
        moved.notes.append(notes);
        // An exact transfer has no use for a reference pose.
        if moved.report.method == Method::AcrossBodies {
            moved.notes.append(about_reference);
        }
        Ok(moved)
    }

    /// The skeleton that `clip` moves, in a true reference pose, and a note of where that came from.
    pub fn character(&self, clip: Option<&Clip>, rests: &mut RestFiles) -> Result<(Character<'a>, Notes)> {
        let stated = asset::overrides(self.file, self.scene)?;
        let skeleton = stated.skeleton.or_else(|| moved_skeleton(self.scene, clip?));
        let stated = Overrides { skeleton, forward: self.options.forward.or(stated.forward), ..stated };
        let source = Character::of(self.scene, &stated).map_err(|e| e.in_file(self.file))?;
        let mut notes = Notes::default();
        let source = if let Some(file) = &self.options.source_rest {
            source.in_pose_of(&rests.stated(file, self.load)?).map_err(|error| Error {
                cause: format!("{} cannot give its rest pose: {}", file.display(), error.cause),
                ..error
            })?
        } else if !source.rests_in_a_pose() {
            source
        } else if let Some((file, lender)) = rests.beside(self.file, self.load, &source) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            notes.add(format!("it rests in a pose, so its reference pose is that of {name}"), "");
            source.in_pose_of(&lender)?
        } else {
            let remedy = "put its character beside it, or name that with --source-rest";
            notes.add(format!("it rests in a pose, so a reference pose is rebuilt; for the true one, {remedy}"), "");
            source.unposed()?
        };
        Ok((source, notes))
    }
}
