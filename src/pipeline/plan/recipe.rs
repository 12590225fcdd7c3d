//! How a slot's takes are made, and the keys that they are stored under.

use rigline_anim::{anatomy::Facing, edit::Edits, motion::Repair};
use rigline_base::error::{Error, Result};
use rigline_models::{GenerateOptions, KeyPose};
use serde_json::json;

use super::{
    Asset,
    slot::SlotContext,
    specs::{MapFile, SlotSpec},
};
use crate::pipeline::{
    Decision, Digest, StoredTake, queue,
    revision::Revision,
    settings::ClipSettings,
    source::Source,
    store::{Key, Step},
    task::{OwnClip, Prompting, RetargetSource, SourceClip, TakeJob, TakeSource},
};
use crate::retarget::RetargetOptions;

pub struct SlotRecipe<'a> {
    context: &'a SlotContext<'a>,
    /// See [`Decision::origin`].
    pub origin: Digest,
    /// See [`Decision::source_files`].
    pub source_files: Option<Digest>,
    pub settings: ClipSettings,
    /// Of the first take.
    source: TakeSource,
    edits: Edits,
    repairs: &'a [Repair],
    /// The asset's, if the slot states it.
    forward: Option<Facing>,
    key: Key,
    /// Of the joint map's text.
    map: Option<Digest>,
}

impl<'a> SlotRecipe<'a> {
    /// `None` while the asset that has the source clip has yet to be read.
    pub fn of(context: &'a SlotContext<'a>) -> Result<Option<Self>> {
        let SlotContext { planner, asset, spec, decisions, .. } = *context;
        asset.scan.error().cloned().map_or(Ok(()), Err)?;
        let from = spec.source.other_asset().map_or(Some(asset), |path| planner.asset(path));
        let is_plain_prompt = matches!(spec.source, Source::Prompt { keep: None, .. }) && spec.options.from.is_none();
        let mut lenders = spec.options.pose.iter().filter_map(|key| planner.asset(&key.file));
        if from.is_some_and(Asset::is_unread) && !is_plain_prompt || lenders.any(Asset::is_unread) {
            return Ok(None);
        }
        let from = from.filter(|from| from.scan.error().is_none()).ok_or_else(|| source_is_gone(asset, spec))?;
        let map = spec.job.and_then(|(name, _)| planner.maps.get(name.as_str()));
        let source_rest = spec.job.and_then(|(name, _)| planner.source_rests.get(name.as_str())).copied();
        let keep_t_pose = spec.job.and_then(|(_, job)| job.retarget.as_ref()).is_some_and(|job| job.keep_t_pose);
        let mut recipe = Self {
            context,
            origin: Digest::default(),
            source_files: None,
            settings: ClipSettings { source_rest, keep_t_pose, ..settings(asset, spec, from, map) },
            source: TakeSource::Own(0),
            edits: spec.edits.clone(),
            repairs: spec.repairs,
            forward: None,
            key: asset.input.key(),
            map: map.map(|map| map.text),
        };
        let mut keyed = json!({ "asset": asset.scan_step.key.settings, "repairs": spec.repairs, "map": recipe.map });
        if !spec.options.prompt.is_empty() {
            keyed["request"] = json!(spec.options.of_take(0));
            keyed["model"] = json!(planner.project.model_name(&spec.options));
        }
        let rest = source_rest.or(from.lenders.filter(|_| spec.source.other_asset().is_some()));
        if rest.is_some() || keep_t_pose {
            keyed["source"] = json!({ "rest": rest, "keep_t_pose": keep_t_pose });
        }
        if !spec.edits.is_empty() {
            keyed["edit"] = json!(spec.edits);
        }
        recipe.key.settings = Digest::of_settings(&keyed);
        match &spec.source {
            Source::Prompt { .. } => recipe.start_from_prompt()?,
            Source::Take { take, .. } => recipe.start_from_take(from, *take),
            Source::Clip { clip, .. } => recipe.start_from_clip(from, clip, map)?,
        }
        let is_of_these_files = |d: &&&Decision| d.source == spec.source && d.source_files == recipe.source_files;
        let decided = decisions.iter().filter(is_of_these_files).max_by_key(|decision| decision.is_approval());
        recipe.origin = decided.map_or(recipe.origin, |decision| decision.origin);
        Ok(Some(recipe))
    }

    fn start_from_prompt(&mut self) -> Result<()> {
        let SlotContext { planner, asset, spec: SlotSpec { options, .. }, .. } = *self.context;
        self.origin = match &options.constraints.keep {
            None => Digest::of(&options.prompt),
            Some(keep) => {
                let motion = asset.scan.done().and_then(|scan| Some(scan.find_clip(&keep.clip)?.1));
                self.source_files = Some(asset.input.files());
                Digest::of_settings(&(&options.prompt, keep, motion))
            }
        };
        let lent = |key: &'a KeyPose| {
            let cause = || format!("the pose `{key}` names no asset of the project");
            let lender =
                planner.asset(&key.file).ok_or_else(|| Error::usage(cause(), "name its file as `rigline status` does"));
            Ok((lender?, key.clip.as_deref()))
        };
        let varied = options.from.as_deref().map(|clip| Ok((asset, Some(clip))));
        let sources = varied.into_iter().chain(options.pose.iter().map(lent)).collect::<Result<Vec<_>>>()?;
        if !sources.is_empty() {
            let (motions, files): (Vec<_>, Vec<_>) =
                sources.into_iter().map(|(asset, clip)| (motion_of(asset, clip), asset.input.files())).unzip();
            (self.origin, self.source_files) = (Digest::of(&(self.origin, motions)), Some(Digest::of(&files)));
        }
        self.key.clips = self.origin;
        // With no model the takes stay due, and `work` says why it cannot make them.
        let model = planner.project.model_of(options);
        self.key.model = model.map(|model| Digest::of(model.card().hash)).unwrap_or_default();
        (self.source, self.forward) = (TakeSource::Generate(self.prompting(options)), options.forward);
        Ok(())
    }

    fn start_from_clip(&mut self, from: &Asset, name: &str, map: Option<&MapFile>) -> Result<()> {
        let SlotContext { planner, asset, spec, .. } = *self.context;
        let source_rest = spec.job.and_then(|(_, job)| job.retarget.as_ref()?.source_rest.as_ref());
        let found = from.scan.done().and_then(|scan| scan.find_clip(name));
        let ((index, motion), files) = (found.ok_or_else(|| source_is_gone(asset, spec))?, from.input.files());
        (self.origin, self.source_files, self.key.clips) = (motion, Some(files), Digest::of(&(name, motion, files)));
        self.source = match spec.source.other_asset() {
            None => TakeSource::Own(index),
            Some(_) => TakeSource::Retarget(Box::new(RetargetSource {
                from: from.input.clone(),
                clip: SourceClip::Own(index),
                options: RetargetOptions {
                    map: map.map(|map| map.path.clone()),
                    source_rest: source_rest.map(|file| planner.project.path(file)),
                    keep_t_pose: self.settings.keep_t_pose,
                    forward: None,
                },
                otherwise: None,
            })),
        };
        Ok(())
    }

    /// The slot's options and repairs are those that the take has been through already.
    fn start_from_take(&mut self, from: &Asset, take: Digest) {
        let SlotSpec { options, repairs, .. } = self.context.spec;
        let can_be_generated = !options.prompt.is_empty() && options.constraints.keep.is_none();
        let anew = || (self.prompting(&GenerateOptions { forward: None, ..options.clone() }), repairs.to_vec());
        let stored = self.context.source_take(take);
        self.source = if from.path == self.context.asset.path {
            TakeSource::Stored(stored)
        } else {
            TakeSource::Retarget(Box::new(RetargetSource {
                from: from.input.clone(),
                clip: SourceClip::Take(stored),
                // A take is moved as it was seen, frame for frame.
                options: RetargetOptions { forward: options.forward, keep_t_pose: true, ..RetargetOptions::default() },
                otherwise: can_be_generated.then(anew),
            }))
        };
        (self.origin, self.repairs, self.key.clips) = (take, &[], Digest::of(&(take, from.input.files())));
    }

    fn prompting(&self, options: &GenerateOptions) -> Prompting {
        let project = self.context.planner.project;
        let assets = project.path(&project.config.assets.root);
        Prompting { options: options.of_take(options.seed).into(), model: project.model_folder(options), assets }
    }

    /// The asset's own clip that the slot stands for.
    pub fn own_clip(&self) -> Option<usize> {
        let spec = self.context.spec;
        if let TakeSource::Own(own) = self.source { spec.source.is_own_clip(&spec.clip).then_some(own) } else { None }
    }

    /// Every take that could be made: one for each seed of a prompt, or the only one of a clip.
    pub fn jobs(&self) -> impl Iterator<Item = TakeJob> {
        let spec = self.context.spec;
        let count = if spec.source.is_prompt() { u64::MAX } else { 1 };
        (0..count).map(|number| self.job(spec.options.seed.wrapping_add(number)))
    }

    /// See [`Decision::attempt`].
    pub fn attempt(&self, seed: u64) -> Digest {
        match self.source {
            TakeSource::Generate(_) => Digest::of(&(self.origin, seed)),
            _ => match (self.settings.source_rest, self.settings.keep_t_pose) {
                of_source if !self.edits.is_empty() => {
                    Digest::of(&(self.origin, self.repairs, self.map, of_source, &self.edits))
                }
                (None, false) => Digest::of(&(self.origin, self.repairs, self.map)),
                of_source => Digest::of(&(self.origin, self.repairs, self.map, of_source)),
            },
        }
    }

    fn job(&self, seed: u64) -> TakeJob {
        let (SlotContext { asset, spec, .. }, mut source) = (self.context, self.source.clone());
        if let TakeSource::Generate(prompting) = &mut source {
            prompting.options.seed = seed;
        }
        TakeJob {
            step: Step { id: Digest::of(&("take", &asset.path, &spec.clip, seed)), key: self.key },
            clip: spec.clip.clone(),
            source,
            edits: self.edits.clone(),
            repairs: self.repairs.to_vec(),
            forward: self.forward,
            seed: spec.source.is_prompt().then_some(seed),
            revision: None,
            attempt: self.attempt(seed),
            source_files: self.source_files,
        }
    }

    /// `None` if the take that it starts from answered another request, or was made on another skeleton.
    pub fn revision_job(&self, revision: &Revision) -> Option<TakeJob> {
        let SlotContext { planner, asset, spec, .. } = *self.context;
        let plain = self.job(spec.options.seed);
        let start = revision.of.as_ref().map(|original| original.take);
        let id = Digest::of(&("revision", &asset.path, &spec.clip, start, &revision.steps));
        let attempt = Digest::of(&(start.unwrap_or(plain.attempt), &revision.steps));
        let job = TakeJob { revision: Some(revision.clone()), attempt, ..plain };
        let Some(original) = &revision.of else {
            return (!spec.source.is_prompt()).then_some(TakeJob { step: Step { id, key: self.key }, ..job });
        };
        let take: StoredTake = queue::original(planner.project, &asset.path, &spec.clip, original.take);
        // A take that cannot be read is left to fail, so that someone hears of it.
        let misfit = take.misfit(&planner.project.store, original.rig, asset.scan.done()?.rig).ok().flatten();
        if original.origin != self.origin
            || self.settings.changes_since(&original.settings).is_some()
            || misfit.is_some()
        {
            return None;
        }
        let settings = Digest::of_settings(&(asset.scan_step.key.settings, self.forward));
        let step = Step { id, key: Key { clips: take.id, settings, ..asset.input.key() } };
        Some(TakeJob {
            step,
            source: TakeSource::Stored(take),
            edits: Edits::default(),
            repairs: Vec::new(),
            seed: original.seed,
            ..job
        })
    }
}

fn settings(asset: &Asset, spec: &SlotSpec, from: &Asset, map: Option<&MapFile>) -> ClipSettings {
    let is_retargeted = spec.source.other_asset().is_some();
    let needs_anatomy = is_retargeted || spec.source.is_prompt() || !spec.repairs.is_empty() || spec.edits.needs_body();
    let options = GenerateOptions { name: None, takes: None, ..spec.options.clone() };
    let is_named =
        |clip: &&OwnClip| spec.edits.other_clips().any(|name| name.to_lowercase() == clip.name.to_lowercase());
    let own = asset.scan.done().into_iter().flat_map(|scan| &scan.clips);
    let others: Vec<Digest> = own.filter(is_named).map(|clip| clip.motion).collect();
    ClipSettings {
        generate: (!options.prompt.is_empty()).then_some(options),
        edit: spec.edits.clone(),
        edit_sources: (!others.is_empty()).then(|| Digest::of(&others)),
        repairs: spec.repairs.to_vec(),
        map: map.map(|map| map.entries),
        anatomy: asset.anatomy.clone().filter(|_| needs_anatomy),
        source_anatomy: from.anatomy.clone().filter(|_| is_retargeted),
        ..ClipSettings::default()
    }
}

/// Of the clip of that name, or else of the whole asset.
fn motion_of(asset: &Asset, clip: Option<&str>) -> Digest {
    clip.and_then(|clip| Some(asset.scan.done()?.find_clip(clip)?.1)).unwrap_or_else(|| asset.input.files())
}

fn source_is_gone(asset: &Asset, spec: &SlotSpec) -> Error {
    let cause = format!("the source of `{}` is gone or unreadable: {}", spec.clip, spec.source);
    Error::new(cause, "put it back, or drop the slot with `rigline queue cancel`").in_file(&asset.input.file)
}
