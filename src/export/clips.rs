//! Choosing and renaming clips.

use std::{collections::HashSet, str::FromStr};

use rigline_base::error::{Error, Result};
use rigline_scene::{Notes, Scene};
use serde::{Deserialize, Serialize};

use super::ExportOptions;
use crate::globs::Globs;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Rename {
    old: String,
    new: String,
}

impl FromStr for Rename {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (old, new) = text.rsplit_once('=').filter(|(_, new)| !new.is_empty()).ok_or("write it as OLD=NEW")?;
        Ok(Self { old: old.into(), new: new.into() })
    }
}

impl TryFrom<String> for Rename {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Rename> for String {
    fn from(Rename { old, new }: Rename) -> Self {
        format!("{old}={new}")
    }
}

impl ExportOptions {
    /// What each of these clips is called in the export, or `None` if it is left out.
    pub fn clip_names(&self, names: &[&str]) -> Vec<Option<String>> {
        let chosen = Globs::of_clips(&self.clips).choose_clips(names);
        let matches = |rename: &Rename| Globs::of_clips(std::slice::from_ref(&rename.old)).choose_clips(names);
        let renamed: Vec<_> = self.rename_clips.iter().map(|rename| (&rename.new, matches(rename))).collect();
        let name = |clip: usize| renamed.iter().find(|(_, matches)| matches[clip]).map_or(names[clip], |(new, _)| new);
        (0..names.len()).map(|clip| chosen[clip].then(|| name(clip).to_owned())).collect()
    }

    /// The patterns that it has for clips: those to keep and those to rename.
    pub fn clip_patterns(&self) -> Globs {
        let old = self.rename_clips.iter().map(|rename| &rename.old);
        Globs::of_clips(&self.clips.iter().chain(old).cloned().collect::<Vec<_>>())
    }

    /// The scene with the chosen clips, under their new names. With `notes`, a pattern that matches no clip is only
    /// noted there, as it may be meant for other assets.
    pub(super) fn choose_clips(&self, scene: Scene, mut notes: Option<&mut Notes>) -> Result<Scene> {
        if self.clips.is_empty() && self.rename_clips.is_empty() {
            return Ok(scene);
        }
        let names: Vec<&str> = scene.clips.iter().map(|clip| clip.name.as_str()).collect();
        for pattern in self.clip_patterns().unmatched(names.iter().copied()) {
            let cause = format!("no clip matches `{pattern}`");
            match &mut notes {
                Some(notes) => notes.add(cause, ""),
                None if names.is_empty() => return Err(Error::new(cause, "name a file that has clips")),
                None => return Err(Error::new(cause, format!("choose from `{}`", names.join("`, `")))),
            }
        }
        let (new_names, mut seen) = (self.clip_names(&names), HashSet::new());
        let is_given = |name: &String| self.rename_clips.iter().any(|rename| rename.new == *name);
        if let Some(name) = new_names.iter().flatten().find(|&name| !seen.insert(name) && is_given(name)) {
            return Err(Error::new(format!("two clips would be named `{name}`"), "choose another name"));
        }
        let (mut raw, mut new_names) = (scene.into_raw(), new_names.into_iter());
        raw.clips.retain_mut(|clip| new_names.next().flatten().map(|name| clip.name = name).is_some());
        Ok(Scene::new(raw, &mut Notes::default())?)
    }
}
