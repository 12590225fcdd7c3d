//! The last step: writes an asset with its approved clips to every target.

use std::{
    collections::{BTreeMap, HashMap},
    fs, mem,
    path::PathBuf,
};

use rigline_base::error::{Error, Result};
use rigline_scene::{Channel, Clip, Notes, RawScene, Scene};
use serde::{Deserialize, Serialize};

use super::{Input, Loaded};
use crate::{
    asset::{self, FileType, SaveOptions, SpaceChoice, Warning, slashed},
    export::Edits,
    pipeline::{
        Digest, Project,
        clip_file::ClipFile,
        store::{Shelf, Step, Store},
    },
    worker::any_path,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Export {
    pub step: Step,
    #[serde(with = "any_path")]
    pub project: PathBuf,
    pub picks: Vec<Pick>,
    /// The asset's own clips that pass through with no approval.
    pub own_clips: Vec<usize>,
    pub deliveries: Vec<Delivery>,
}

/// An approved take.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pick {
    pub clip: String,
    pub take: Digest,
    #[serde(with = "any_path")]
    pub file: PathBuf,
    /// The asset's own clip that it stands for.
    pub own: Option<usize>,
}

/// One file to write.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Delivery {
    /// From the project's folder.
    pub path: String,
    /// The only pick that it holds, if it is a clip's own file.
    pub pick: Option<usize>,
    pub space: SpaceChoice,
    pub edits: Edits,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exported {
    /// Side files too, from the project's folder.
    pub files: BTreeMap<String, Digest>,
    pub warnings: Vec<Warning>,
}

impl Export {
    pub fn run(&self, store: &Store, input: &Input) -> Result<()> {
        let mut exported = Exported::default();
        if !self.deliveries.is_empty() {
            let Loaded { scene, sources, .. } = input.load()?;
            let mut notes = Notes::default();
            let clips = self.picks.iter().map(|pick| pick.clip(store, &scene)).collect::<Result<Vec<_>>>()?;
            let mut bare = scene.into_raw();
            let own = mem::take(&mut bare.clips);
            for delivery in &self.deliveries {
                let chosen = match delivery.pick {
                    Some(pick) => vec![clips[pick].clone()],
                    None => self.merge(&own, &clips, &mut notes),
                };
                let scene = Scene::new(RawScene { clips: chosen, ..bare.clone() }, &mut notes)?;
                exported.files.extend(self.deliver(scene, delivery, &sources, &mut notes)?);
            }
            exported.warnings = Warning::list(&notes);
        }
        self.withdraw_earlier_files(store, &exported)?;
        store.finish(&self.step, &exported)
    }

    /// The files of its last export that it will remove, if they are as they were written.
    pub fn withdrawals(&self, project: &Project) -> Vec<String> {
        let earlier = self.earlier_files(&project.store);
        // Which side files it will have is not known until it is written.
        let is_main = |name: &String| self.deliveries.is_empty() || FileType::of_path(name.as_ref()).is_some();
        earlier.into_keys().filter(|name| is_main(name) && self.deliveries.iter().all(|to| to.path != *name)).collect()
    }

    fn earlier_files(&self, store: &Store) -> BTreeMap<String, Digest> {
        store.last::<Exported>(self.step.id).ok().flatten().map(|last| last.result.files).unwrap_or_default()
    }

    /// The asset's own clips keep their order, and the new ones follow.
    fn merge(&self, own: &[Clip], picked: &[Clip], notes: &mut Notes) -> Vec<Clip> {
        let mut clips: Vec<Option<&Clip>> = vec![None; own.len()];
        self.own_clips.iter().for_each(|&place| clips[place] = Some(&own[place]));
        let by_name: HashMap<&str, usize> =
            self.own_clips.iter().map(|&place| (own[place].name.as_str(), place)).collect();
        for (pick, clip) in self.picks.iter().zip(picked) {
            let namesake = by_name.get(clip.name.as_str()).filter(|_| pick.own.is_none());
            namesake.inspect(|_| notes.add("a new clip replaces one of the asset's own of the same name", &clip.name));
            match pick.own.or(namesake.copied()) {
                Some(place) => clips[place] = Some(clip),
                None => clips.push(Some(clip)),
            }
        }
        clips.into_iter().flatten().cloned().collect()
    }

    fn deliver(
        &self,
        scene: Scene,
        to: &Delivery,
        sources: &[PathBuf],
        notes: &mut Notes,
    ) -> Result<Vec<(String, Digest)>> {
        let path = self.project.join(&to.path);
        let (scene, _) = to.edits.apply(scene, true, notes)?;
        let main_clip = self.picks.first().map(|pick| pick.clip.clone());
        let options = SaveOptions {
            space: to.space,
            sources: sources.into(),
            overwrite: false,
            main_clip,
            ..SaveOptions::default()
        };
        // The remedies of `convert` name its flags.
        let saved = asset::save(&scene, &path, &options).map_err(|error| match error.remedy.split_once(", or ") {
            Some((remedy, other)) if other.contains("--") => Error { remedy: remedy.into(), ..error },
            _ => error,
        })?;
        notes.append(saved.notes);
        let entry = |file: PathBuf| {
            let digest = Digest::of_file(&file).map_err(|error| Error::io("read it back", &file, &error))?;
            Ok((slashed(file.strip_prefix(&self.project).unwrap_or(&file)), digest))
        };
        saved.side_files.into_iter().chain([path]).map(entry).collect()
    }

    /// A clip that is no longer approved must not ship in a file that was left behind.
    fn withdraw_earlier_files(&self, store: &Store, now: &Exported) -> Result<()> {
        let earlier = self.earlier_files(store);
        let real = |name: &String| fs::canonicalize(self.project.join(name)).ok();
        for (name, digest) in earlier.iter().filter(|(name, _)| !now.files.contains_key(*name)) {
            let file = self.project.join(name);
            let is_respelt = now.files.iter().any(|(new, same)| same == digest && real(new) == real(name));
            if !is_respelt && Digest::of_file(&file).ok() == Some(*digest) {
                fs::remove_file(&file).map_err(|error| Error::io("remove this earlier export", &file, &error))?;
            }
        }
        Ok(())
    }
}

impl Pick {
    fn clip(&self, store: &Store, scene: &Scene) -> Result<Clip> {
        let file = ClipFile::read(&self.file, self.take).inspect_err(|_| {
            // With the store's copy gone, the take is due again.
            if self.file == store.file(Shelf::Takes, self.take) {
                store.remove(Shelf::Takes, self.take);
            }
        });
        let mut clip = file?.into_clip(scene)?;
        clip.name.clone_from(&self.clip);
        if let Some(own) = self.own.map(|own| &scene.clips[own]) {
            restore_remainders(&mut clip, own);
        }
        Ok(clip)
    }
}

/// Gives back what only the asset's format understands, which a take does not hold.
fn restore_remainders(clip: &mut Clip, own: &Clip) {
    let driven = |node: usize, channel: &Channel| {
        let part = match channel {
            Channel::Weight { shape, .. } => (String::new(), Some(*shape)),
            Channel::Property { name, component, .. } => (name.clone(), *component),
            Channel::Setting { setting, .. } => (setting.name().to_owned(), None),
            _ => Default::default(),
        };
        (node, mem::discriminant(channel), part)
    };
    let kept: HashMap<_, _> = own.tracks.iter().map(|t| (driven(t.node, &t.channel), &t.remainder)).collect();
    for track in &mut clip.tracks {
        track.remainder = kept.get(&driven(track.node, &track.channel)).copied().cloned().unwrap_or_default();
    }
    // Takes from release 0.1.0 hold no visibility, lens or light.
    if clip.settings().next().is_none() {
        clip.tracks.extend(own.tracks.iter().filter(|track| matches!(track.channel, Channel::Setting { .. })).cloned());
    }
    (clip.name, clip.remainder) = (own.name.clone(), own.remainder.clone());
}
