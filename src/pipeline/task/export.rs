//! The last step: writes an asset with its approved clips to every target.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    mem,
    path::PathBuf,
};

use rigline_anim::motion::{add_root_joint, awaits_root_joint};
use rigline_base::error::{Error, Kind, Result};
use rigline_scene::{Channel, Clip, Imported, Notes, RawScene, Scene};
use serde::{Deserialize, Serialize};

use super::{EarlierExport, Input, LoadedAsset};
use crate::{
    asset::{Claim, Warning},
    edit::drop_unread_channels,
    export::{ExportOptions, Output, export},
    guard::{self, Manifest},
    pipeline::{
        Digest,
        clip_file::ClipFile,
        store::{Step, Store, StoreFolder},
    },
    worker::any_path,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Export {
    pub step: Step,
    #[serde(with = "any_path")]
    pub project: PathBuf,
    /// From the asset root.
    pub asset: String,
    pub picks: Vec<Pick>,
    /// The asset's own clips that pass through with no approval.
    pub own_clips: Vec<usize>,
    pub deliveries: Vec<Delivery>,
    /// What it replaces or removes.
    pub earlier: Vec<EarlierExport>,
    /// The files of those that were there when it was planned.
    pub on_disk: Vec<String>,
    pub overwrite: bool,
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
    /// An edit has changed its timing.
    pub is_retimed: bool,
}

/// One file to write.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Delivery {
    /// From the project's folder.
    pub path: String,
    /// The only pick that it holds, if it is a clip's own file.
    pub pick: Option<usize>,
    /// It holds no clip at all.
    pub is_mesh: bool,
    /// That clip's name in the file, if it has another there.
    pub renamed: Option<String>,
    pub options: ExportOptions,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exported {
    /// Side files too, from the project's folder.
    pub files: BTreeMap<String, Digest>,
    pub warnings: Vec<Warning>,
}

impl Export {
    pub fn run(&self, store: &Store, input: &Input) -> Result<()> {
        let exported = if self.deliveries.is_empty() { Exported::default() } else { self.write(store, input)? };
        self.withdraw_earlier(&exported)?;
        store.finish(&self.step, &exported)
    }

    fn write(&self, store: &Store, input: &Input) -> Result<Exported> {
        let LoadedAsset { mut scene, sources, .. } = input.load()?;
        let mut clips = self.picks.iter().map(|pick| pick.clip(store, &scene)).collect::<Result<Vec<_>>>()?;
        // Once for all the files, so that they share a skeleton.
        let mut rig_notes = Notes::default();
        let retimed = clips.iter_mut().zip(&self.picks).filter(|(_, pick)| pick.is_retimed);
        retimed.for_each(|(clip, _)| drop_unread_channels(clip, &mut rig_notes));
        if clips.iter().any(awaits_root_joint) {
            let anatomy = crate::asset::anatomy(&scene, &input.file, None)?;
            scene = add_root_joint(&scene, &anatomy, &mut clips, &mut rig_notes)?;
        }
        let mut bare = scene.into_raw();
        let own = mem::take(&mut bare.clips);
        let (mut exported, mut said) = (Exported::default(), HashSet::new());
        let outputs = self.outputs();
        for (index, (delivery, output)) in outputs.iter().enumerate() {
            let mut notes = rig_notes.clone();
            let mut chosen = match delivery.pick {
                Some(pick) => vec![clips[pick].clone()],
                None if delivery.is_mesh => Vec::new(),
                None => self.merge(&own, &clips, &mut notes),
            };
            chosen.iter_mut().zip(&delivery.renamed).for_each(|(clip, name)| clip.name.clone_from(name));
            let scene = Scene::new(RawScene { clips: chosen, ..bare.clone() }, &mut notes)?;
            let main_clip = self.picks.first().map(|pick| pick.clip.as_str());
            let blocked = outputs[index + 1..].iter().take_while(|(_, other)| other.claim.check(&other.path).is_err());
            let others = blocked.map(|(other, _)| other.path.as_ref());
            let report = export(Imported { scene, notes }, &sources, main_clip, output)
                .map_err(|error| in_project(guard::with_others(error, others)))?;
            exported.warnings.extend(report.warnings.into_iter().filter(|warning| said.insert(warning.to_string())));
            let lost = || Error::new("its manifest went as soon as it was written", "run again").in_file(&output.path);
            let manifest = Manifest::read(&output.path).ok_or_else(lost)?;
            exported.files.extend(manifest.files(&output.path).map(|(file, digest)| (self.shown(&file), digest)));
        }
        Ok(exported)
    }

    /// A file that may be refused comes first, so that nothing has changed if it is.
    fn outputs(&self) -> Vec<(&Delivery, Output)> {
        let earlier: HashMap<_, _> = self.earlier.iter().map(|earlier| (&earlier.path, &earlier.manifest)).collect();
        let output = |delivery: &Delivery| Output {
            path: self.project.join(&delivery.path),
            options: delivery.options.clone(),
            claim: Claim {
                is_named: false,
                overwrite: self.overwrite,
                project: Some(self.project.clone()),
                source: self.asset.clone(),
                recorded: earlier.get(&delivery.path).copied().cloned(),
            },
        };
        let mut outputs: Vec<_> = self.deliveries.iter().map(|delivery| (delivery, output(delivery))).collect();
        outputs.sort_by_cached_key(|(_, output)| output.claim.check(&output.path).is_ok());
        outputs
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
}

/// The error, with a remedy in a project's terms.
fn in_project(error: Error) -> Error {
    let remedy = match error.kind {
        Kind::Protected => "move it away, or replace it with `rigline export --overwrite`",
        Kind::Unverified => "export to another format, or give the export a larger `tolerance` in pipeline.yaml",
        _ => return error,
    };
    Error { remedy: remedy.into(), ..error }
}

impl Pick {
    fn clip(&self, store: &Store, scene: &Scene) -> Result<Clip> {
        let file = ClipFile::read(&self.file, self.take).inspect_err(|_| {
            // With the store's copy gone, the take is due again.
            if self.file == store.file(StoreFolder::Takes, self.take) {
                store.remove(StoreFolder::Takes, self.take);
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
