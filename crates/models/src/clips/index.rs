//! Reads the indices of corpora.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use rigline_base::{
    error::{Error, Result},
    yaml,
};
use serde::{Deserialize, de::DeserializeOwned};

use super::Entry;

pub const INDEX: &str = "clips.jsonl";
const CAPTURE: &str = "capture.jsonl";
const MORE_CAPTIONS: [&str; 2] = ["descriptions.jsonl", "recaptions.jsonl"];

/// Captions for a clip of any of the corpora.
#[derive(Deserialize)]
struct MoreCaptions {
    /// Without it, they are for the takes of capture of that name.
    file: Option<PathBuf>,
    animation: String,
    captions: Vec<String>,
}

pub fn read(folders: &[&PathBuf]) -> Result<Vec<Entry>> {
    let (mut entries, mut more) = (Vec::new(), HashMap::<String, Vec<MoreCaptions>>::new());
    for folder in folders {
        for name in [INDEX, CAPTURE] {
            entries.extend(
                lines(&folder.join(name))?
                    .into_iter()
                    .map(|entry: Entry| Entry { file: folder.join(&entry.file), ..entry }),
            );
        }
        for name in MORE_CAPTIONS {
            lines::<MoreCaptions>(&folder.join(name))?
                .into_iter()
                .for_each(|line| more.entry(line.animation.clone()).or_default().push(line));
        }
    }
    for entry in &mut entries {
        for line in more.get(&entry.animation).into_iter().flatten() {
            if line.file.as_ref().map_or(entry.action.is_empty(), |file| entry.file.ends_with(file)) {
                entry.captions.extend_from_slice(&line.captions);
            }
        }
    }
    Ok(entries)
}

/// A file that is not there has none.
pub(super) fn lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let parse = |(index, line): (usize, &str)| {
        serde_json::from_str(line).map_err(|error| {
            let cause = format!("line {} is not a clip: {error}", index + 1);
            Error::new(cause, "correct or remove that line").in_file(path)
        })
    };
    let text = if path.exists() { yaml::read(path)? } else { String::new() };
    text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(parse).collect()
}
