//! Which files each asset is written to.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use rigline_base::error::Error;
use rigline_scene::Format;

use super::{Asset, Slot, State};
use crate::{
    asset::FileType,
    export::file_name_part,
    pipeline::{
        Digest, Project,
        config::Approval,
        index::Files,
        store::{Key, Progress, Step},
        task::{Delivery, Export, Exported, Pick},
    },
};

/// An asset's `{folder}` and `{asset}`.
pub type Label = (String, String);

/// `a.fbx` beside `a.usdc` are `a_fbx` and `a_usdc`. Names that differ only in case are one on Windows and macOS.
pub fn labels(assets: &[String]) -> Vec<Label> {
    fn split(path: &str) -> (&str, &str) {
        path.rsplit_once('.').unwrap_or((path, ""))
    }
    let mut rivals = HashMap::<String, usize>::new();
    assets.iter().for_each(|path| *rivals.entry(split(path).0.to_lowercase()).or_default() += 1);
    let label = |path: &String| {
        let (stem, extension) = split(path);
        let (folder, name) = stem.rsplit_once('/').unwrap_or(("", stem));
        let is_alone = rivals[&stem.to_lowercase()] == 1;
        (folder.into(), if is_alone { name.into() } else { format!("{name}_{}", extension.to_lowercase()) })
    };
    assets.iter().map(label).collect()
}

pub fn plan<'a>(project: &Project, files: &Files, assets: &mut [Asset], labels: impl Iterator<Item = &'a Label>) {
    let labels: Vec<&Label> = labels.collect();
    refuse_collisions(project, assets, &labels);
    assets.par_iter_mut().zip(labels).for_each(|(asset, label)| asset.export = export(project, files, asset, label));
}

pub fn step_id(asset: &Asset) -> Digest {
    Digest::of(&("export", &asset.path))
}

/// It counts every slot, approved or not, so that the order of approvals does not decide who gets a name.
fn refuse_collisions(project: &Project, assets: &mut [Asset], labels: &[&Label]) {
    let (mut writers, mut clashes) = (HashMap::new(), Vec::new());
    for (index, (asset, label)) in assets.iter().zip(labels).enumerate() {
        let clips: Vec<&str> = asset.slots.iter().map(|slot| slot.clip.as_str()).collect();
        for Delivery { path, .. } in deliveries(project, asset, label, &clips) {
            if let Some(other) = writers.insert(path.to_lowercase(), index) {
                clashes.extend([(index, other, path.clone()), (other, index, path)]);
            }
        }
    }
    for (index, other, path) in clashes {
        let rival = if index == other { "another of its exports" } else { &assets[other].path };
        let cause = format!("its export `{path}` collides with that of {rival}");
        let error = Error::new(cause, "put {folder} and {asset} in the export's path, or rename one of the two");
        assets[index].faults.push(error.in_file(&assets[index].input.file));
    }
}

fn export(project: &Project, files: &Files, asset: &Asset, label: &Label) -> Option<(Export, Progress<Exported>)> {
    // The last export stays until it is known what replaces it.
    let is_open = |slot: &Slot| match slot.state {
        State::Queued | State::Failed if slot.approval == Approval::Automatic => true,
        _ => slot.doubt.is_some(),
    };
    if !asset.is_complete || !asset.faults.is_empty() || asset.slots.iter().any(is_open) {
        return None;
    }
    let picks: Vec<Pick> = asset.slots.iter().filter_map(|slot| slot.pick.clone()).collect();
    let clips: Vec<&str> = picks.iter().map(|pick| pick.clip.as_str()).collect();
    let deliveries = deliveries(project, asset, label, &clips);
    let id = step_id(asset);
    let last = project.store.last::<Exported>(id);
    if deliveries.is_empty() && last.as_ref().is_ok_and(|last| last.iter().all(|last| last.result.files.is_empty())) {
        return None;
    }
    let own_clips = passing_clips(asset);
    let key = Key {
        clips: Digest::of(&picks.iter().map(|pick| (&pick.clip, pick.take, pick.own)).collect::<Vec<_>>()),
        settings: Digest::of(&(asset.input.load.bvh, &own_clips, &deliveries)),
        ..asset.input.key()
    };
    let step = Step { id, key };
    let loss = |exported: &Exported| {
        let is_intact = |(file, digest): (&String, &Digest)| files.digest(&project.path(file)).ok() == Some(*digest);
        (!exported.files.iter().all(is_intact)).then_some("its export was changed or removed")
    };
    let export = Export { step, project: project.path(""), picks, own_clips, deliveries };
    Some((export, project.store.progress(&step, last, loss)))
}

/// The asset's own clips that need no approval: all but the rejected, unless a job puts them up for it.
fn passing_clips(asset: &Asset) -> Vec<usize> {
    let rejected = asset.slots.iter().filter(|slot| slot.state == State::Rejected && slot.is_own_clip());
    let rejected: HashSet<&String> = rejected.map(|slot| &slot.clip).collect();
    let clips = asset.survey.done().filter(|_| !asset.is_converted).into_iter().flat_map(|survey| &survey.clips);
    clips.enumerate().filter(|(_, clip)| !rejected.contains(&clip.name)).map(|(index, _)| index).collect()
}

fn deliveries(project: &Project, asset: &Asset, (folder, name): &Label, clips: &[&str]) -> Vec<Delivery> {
    let is_prop = asset.is_converted && asset.slots.is_empty();
    let mut deliveries = Vec::new();
    for target in project.config.exports.iter().filter(|target| target.assets.matches(&asset.path)) {
        let is_bvh = target.path.file_type().map(FileType::format) == Some(Format::Bvh);
        let space = if is_bvh { target.space().or(asset.input.load.bvh) } else { target.space() };
        let deliver = |pick, clip: &str| Delivery {
            path: target.path.fill(folder, name, clip),
            pick,
            space,
            edits: target.edits(),
        };
        if target.path.has_clip() {
            deliveries.extend(clips.iter().enumerate().map(|(pick, clip)| deliver(Some(pick), &file_name_part(clip))));
        } else if is_prop || !clips.is_empty() {
            deliveries.push(deliver(None, ""));
        }
    }
    deliveries
}
