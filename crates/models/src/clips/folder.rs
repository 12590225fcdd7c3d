//! Lists the clips of a studio's folder, captions them, and holds some out.

use std::{collections::BTreeMap, path::Path};

use rigline_anim::anatomy::nearest;
use rigline_base::{
    error::{Error, Result},
    sheet::Sheet,
    yaml,
};

use super::{Clips, Entry, Listing, Split};
use crate::prompt::PromptReader;

const CAPTIONS: &str = "captions.csv";
/// Of each action's clips, one in so many is held out, starting with the second.
const HELD_OUT: usize = 5;
/// In seconds. A shorter clip is a pose.
const SHORTEST: f64 = 0.2;

pub fn list(mut clips: Clips, captions: Option<&Path>) -> Result<Clips> {
    let (files, mut errors) = clips.reader.find(&clips.folder);
    let sound = clips.list(&files, &mut errors);
    clips.entries = sound.into_iter().flat_map(|(file, listing)| entries(file, listing)).collect();
    clips.errors = errors;

    let usual = Some(clips.folder.join(CAPTIONS)).filter(|file| file.exists());
    if let Some(file) = captions.or(usual.as_deref()) {
        caption(&mut clips.entries, file)?;
    }
    let reader = PromptReader::from_bytes(rigline_weights::TEXT)?;
    let mut counts = BTreeMap::<String, usize>::new();
    for entry in &mut clips.entries {
        let Some((caption, wish)) =
            entry.captions.iter().find_map(|c| Some((c, reader.read(c).wishes.into_iter().next()?)))
        else {
            continue;
        };
        entry.manners = wish.manners.into_iter().map(|(manner, _)| manner).collect();
        (entry.captions, entry.action) = (vec![caption.clone()], wish.action);
        let count = counts.entry(entry.action.clone()).or_default();
        entry.split = if *count % HELD_OUT == 1 { Split::HeldOut } else { Split::Training };
        *count += 1;
    }
    if clips.entries.is_empty() {
        let none = Error::new("it has no animated skeleton", "name a folder of FBX, glTF, USD or BVH clips");
        return Err(clips.errors.pop().unwrap_or(none.in_file(&clips.folder)));
    }
    Ok(clips)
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
