//! Lists the clips of a studio's folder, captions them, and holds some out.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use rigline_anim::anatomy::nearest;
use rigline_base::{
    error::{Error, Result},
    sheet::Sheet,
    yaml,
};

use super::{Clips, Entry, Listing, Split};
use crate::starter::{
    Files,
    text::{Lexicon, mentions},
};

const CAPTIONS: &str = "captions.csv";
/// Of each action's clips, one in so many is held out, starting with the second.
const HELD_OUT: usize = 5;
/// Words that tools name a clip with when nobody else does.
const NAMELESS: &str = "take action motion unreal base untitled new";
/// In seconds. A shorter clip is a pose.
const SHORTEST: f64 = 0.2;

pub fn add(clips: &mut Clips, folders: &[&PathBuf], captions: Option<&Path>) -> Result<()> {
    let (mut found, mut errors) = (Vec::new(), Vec::new());
    for folder in folders {
        let (files, unlisted) = clips.reader.find(folder);
        errors.extend(unlisted);
        let files: Vec<PathBuf> = files.iter().map(|file| folder.join(file)).collect();
        let mut own: Vec<Entry> =
            clips.list(&files, &mut errors).into_iter().flat_map(|(file, listing)| entries(file, listing)).collect();
        if own.is_empty() {
            let none = Error::new("it has no animated skeleton", "name a folder of FBX, glTF, USD or BVH clips");
            return Err(errors.pop().unwrap_or(none.in_file(folder)));
        }
        if captions.is_none() && folder.join(CAPTIONS).exists() {
            caption(&mut own, &folder.join(CAPTIONS))?;
        }
        found.extend(own);
    }
    if !found.is_empty() {
        captions.map(|file| caption(&mut found, file)).transpose()?;
        sort_by_action(&mut found)?;
    }
    clips.entries.extend(found);
    clips.errors.extend(errors);
    Ok(())
}

/// Keeps the caption of each clip that says most, takes its action from that, and holds some of each action out.
fn sort_by_action(entries: &mut [Entry]) -> Result<()> {
    let (lexicon, vocabulary) = (Lexicon::from_bytes(rigline_weights::TEXT)?, Files::vocabulary(None)?);
    let mut counts = BTreeMap::<String, usize>::new();
    for entry in entries {
        let words = entry
            .captions
            .iter()
            .flat_map(|caption| lexicon.read(caption).into_iter().map(move |word| (caption, word)));
        let mut words = words.filter(|(_, word)| !mentions(std::slice::from_ref(word), NAMELESS));
        let Some((caption, action)) =
            words.clone().find(|(_, word)| vocabulary.is_action(word)).or_else(|| words.next())
        else {
            entry.captions.clear();
            continue;
        };
        (entry.captions, entry.action) = (vec![caption.clone()], lexicon.spelling(&action).to_owned());
        let count = counts.entry(entry.action.clone()).or_default();
        entry.split = if *count % HELD_OUT == 1 { Split::HeldOut } else { Split::Training };
        *count += 1;
    }
    Ok(())
}

/// Each is captioned by its own name, and then by its file's, since many are all named `Take 001`.
fn entries(file: &Path, Listing { skeleton, clips }: Listing) -> Vec<Entry> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let is_alone = clips.len() == 1;
    let clips = clips.into_iter().enumerate().filter(|(_, (_, seconds))| skeleton.is_some() && *seconds >= SHORTEST);
    clips
        .map(|(index, (name, _))| Entry {
            file: file.to_owned(),
            index: Some(index),
            captions: [name.clone()].into_iter().chain(is_alone.then(|| stem.clone())).collect(),
            animation: name,
            family: skeleton.clone().unwrap_or_default(),
            ..Entry::default()
        })
        .collect()
}

/// A row without a `file` is for every file, and one without a `clip` for every clip.
pub(super) fn caption(entries: &mut [Entry], file: &Path) -> Result<()> {
    let spelt = |path: &Path| path.to_string_lossy().replace('\\', "/").to_lowercase();
    for row in Sheet::parse(&yaml::read(file)?, file, "caption")?.rows() {
        let row = row?;
        let (file, clip) = (row.cell("file").map(|file| spelt(Path::new(file))), row.cell("clip"));
        let Some(caption) = row.cell("caption") else { continue };
        if file.is_none() && clip.is_none() {
            return Err(row.fault("it names no clip", "fill in a `file` column, a `clip` column or both"));
        }
        let is_in_file =
            |entry: &Entry| file.as_ref().is_none_or(|file| Path::new(&spelt(&entry.file)).ends_with(file));
        let is_meant = |entry: &Entry| is_in_file(entry) && clip.is_none_or(|clip| clip == entry.animation);
        if !entries.iter().any(is_meant) {
            let names = entries.iter().filter(|entry| is_in_file(entry)).map(|entry| entry.animation.as_str());
            let nearest = clip.and_then(|clip| nearest(clip, names));
            let remedy =
                nearest.map_or("name its file from the folder".into(), |name| format!("did you mean `{name}`?"));
            return Err(row.fault("there is no such clip", remedy));
        }
        entries.iter_mut().filter(|entry| is_meant(entry)).for_each(|entry| entry.captions = vec![caption.into()]);
    }
    Ok(())
}
