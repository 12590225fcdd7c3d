//! Choosing and renaming clips.

use std::{collections::HashSet, str::FromStr};

use globset::Glob;
use rigline_base::error::{Error, Result};
use rigline_scene::Clip;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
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

/// Keeps the clips that match any of `patterns`, if there are some, and renames them. Both go by the source's names.
/// Returns the patterns that match no clip.
pub fn choose_and_rename(clips: &mut Vec<Clip>, patterns: &[String], renames: &[Rename]) -> Result<Vec<String>> {
    let all = patterns.iter().chain(renames.iter().map(|rename| &rename.old));
    let unmatched = all.filter(|pattern| !matches(pattern, clips).contains(&true)).cloned().collect();
    if !patterns.is_empty() {
        let chosen: Vec<_> = patterns.iter().map(|pattern| matches(pattern, clips)).collect();
        let mut is_chosen = (0..clips.len()).map(|clip| chosen.iter().any(|matches| matches[clip]));
        clips.retain(|_| is_chosen.next() == Some(true));
    }
    let renamed: Vec<_> = renames.iter().map(|rename| matches(&rename.old, clips)).collect();
    for (index, clip) in clips.iter_mut().enumerate() {
        if let Some((rename, _)) = renames.iter().zip(&renamed).find(|(_, matches)| matches[index]) {
            clip.name.clone_from(&rename.new);
        }
    }
    let mut seen = HashSet::new();
    let repeated = |clip: &&Clip| !seen.insert(clip.name.clone()) && renames.iter().any(|r| r.new == clip.name);
    match clips.iter().find(repeated) {
        Some(clip) => Err(Error::new(format!("two clips would be named `{}`", clip.name), "choose another name")),
        None => Ok(unmatched),
    }
}

/// A clip's exact name wins over the pattern that it also is, as in `Walk [old]`.
fn matches(pattern: &str, clips: &[Clip]) -> Vec<bool> {
    match Glob::new(pattern).map(|glob| glob.compile_matcher()) {
        Ok(glob) if clips.iter().all(|clip| clip.name != pattern) => {
            clips.iter().map(|c| glob.is_match(&c.name)).collect()
        }
        _ => clips.iter().map(|clip| clip.name == pattern).collect(),
    }
}
