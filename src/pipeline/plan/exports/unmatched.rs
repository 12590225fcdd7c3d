//! The patterns of a configuration that match nothing, as after a slip of the finger or a renamed asset.

use super::Asset;
use crate::{
    asset::{CONFIG_FILE, FileType},
    globs::Globs,
    pipeline::Project,
};

#[derive(PartialEq)]
pub struct Unmatched<'a> {
    pub job: Option<&'a String>,
    pub text: String,
}

/// `tree` has the path of every asset, and `assets` are those that were planned.
pub fn find<'a>(project: &'a Project, tree: &[String], assets: &[Asset]) -> Vec<Unmatched<'a>> {
    let (config, mut found) = (&project.config, Vec::new());
    // What holds in a folder with no configuration is not the user's to correct.
    if !project.path(CONFIG_FILE).exists() {
        return found;
    }
    let tree: Vec<&str> = tree.iter().map(String::as_str).collect();
    let mut add = |job: Option<&'a String>, place: &str, texts: Vec<String>| {
        found.extend(texts.into_iter().map(|text| Unmatched { job, text: format!("{place}: {text}") }));
    };
    add(None, "`include`", of_assets(&config.assets.include, &tree));
    for (name, job) in &config.jobs {
        let mut texts = of_assets(&job.assets, &tree);
        let its_own: Vec<&str> = tree.iter().copied().filter(|path| job.assets.matches(path)).collect();
        let rows = project.prompts.get(name).filter(|_| !its_own.is_empty()).into_iter().flatten();
        texts.extend(rows.flat_map(|prompt| of_assets(&prompt.assets, &its_own)));
        if let Some(convert) = &job.convert {
            texts.extend(of_clips(&convert.clips, read(assets, &job.assets), Asset::own_clip_names));
        }
        if let Some(retarget) = &job.retarget {
            let sources = read(assets, &retarget.from);
            if !sources.is_empty() && sources.iter().all(|source| source.own_clip_names().next().is_none()) {
                texts.push(format!("no asset that matches {} has a clip", retarget.from));
            }
            texts.extend(of_assets(&retarget.from, &tree));
            texts.extend(of_clips(&retarget.clips, sources, Asset::own_clip_names));
        }
        if let Some(sheet) = project.cuts.get(name).filter(|_| !assets.iter().any(Asset::is_unread)) {
            let cut = read(assets, &job.assets);
            let is_made = |clip: &str| cut.iter().flat_map(|asset| &asset.slots).any(|slot| slot.clip == clip);
            // A shard may lack the asset that a row is for.
            let unused =
                sheet.cuts.iter().filter(|row| assets.len() == tree.len() && !is_made(&job.edit.new_name(&row.name)));
            texts.extend(unused.map(|row| format!("{}: no take matches that of `{}`", row.place, row.name)));
        }
        texts.sort();
        texts.dedup();
        add(Some(name), &format!("job `{name}`"), texts);
    }
    for target in &config.exports {
        let mut texts = of_assets(&target.assets, &tree);
        // Their slots may come from assets that are still to be read.
        if !assets.iter().any(Asset::is_unread) {
            texts.extend(of_clips(
                &target.options.clip_patterns(),
                read(assets, &target.assets),
                Asset::possible_clips,
            ));
        }
        add(None, &format!("the export to `{}`", target.path), texts);
    }
    found
}

/// A list may name a format that the tree does not have yet, as in `["*.fbx", "*.bvh"]`.
fn of_assets(globs: &Globs, paths: &[&str]) -> Vec<String> {
    let mut unmatched = globs.unmatched(paths.iter().copied());
    if unmatched.len() < globs.patterns().len() {
        let is_format = |pattern: &str| {
            pattern.trim_start_matches("**/").starts_with("*.") && FileType::of_path(pattern.as_ref()).is_some()
        };
        unmatched.retain(|pattern| !is_format(pattern));
    }
    unmatched.into_iter().map(|pattern| format!("no asset matches `{pattern}`")).collect()
}

fn of_clips<'a, C>(globs: &Globs, assets: Vec<&'a Asset>, clips: impl Fn(&'a Asset) -> C) -> Vec<String>
where
    C: IntoIterator<Item = &'a str>,
{
    let unmatched = if assets.is_empty() { Vec::new() } else { globs.unmatched(assets.into_iter().flat_map(clips)) };
    unmatched.into_iter().map(|pattern| format!("no clip matches `{pattern}`")).collect()
}

/// The matching assets whose clips are known. There are none while one of them is still to be read.
fn read<'a>(assets: &'a [Asset], globs: &Globs) -> Vec<&'a Asset> {
    let mut chosen: Vec<&Asset> = assets.iter().filter(|asset| globs.matches(&asset.path)).collect();
    let is_known = !chosen.iter().any(|asset| asset.is_unread());
    chosen.retain(|asset| is_known && asset.scan.done().is_some());
    chosen
}
