//! Which slots an asset has: those of the jobs, those that were asked for, and those that a decision keeps.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use rigline_anim::{edit::Edits, motion::Repair};
use rigline_base::{
    error::{Error, Result},
    yaml,
};
use rigline_models::{Constraints, GenerateOptions};

use super::{
    Asset, Slot,
    rejections::{Departed, Rejections},
    slot::SlotContext,
};
use crate::pipeline::{
    Decision, Digest, Project,
    config::{Approval, Globs, Job, Prompt},
    project::CONFIG_FILE,
    queue::QueueEntry,
    source::Source,
    task::OwnClip,
};

/// A slot, before its takes and decisions are looked at.
#[derive(Debug, Clone)]
pub struct SlotSpec<'a> {
    pub clip: String,
    pub source: Source,
    pub job: Option<(&'a String, &'a Job)>,
    /// The defaults, for a clip that no prompt made.
    pub options: GenerateOptions,
    pub edits: Edits,
    pub repairs: &'a [Repair],
    pub renamed_from: &'a [String],
}

/// What the planner finds for one asset.
pub struct AssetSlots {
    pub slots: Vec<Slot>,
    pub faults: Vec<Error>,
    pub is_converted: bool,
    pub rejected_clips: BTreeSet<String>,
    pub is_complete: bool,
}

/// A job's joint map.
#[derive(Clone)]
pub struct MapFile {
    pub path: PathBuf,
    /// Of its lines, as a checkout may change their ends.
    pub text: Digest,
    /// Of what it says, whatever its comments and layout.
    pub entries: Digest,
}

pub struct Planner<'a> {
    pub project: &'a Project,
    assets: &'a [Asset],
    queue: &'a BTreeMap<String, BTreeMap<String, QueueEntry>>,
    departed: Departed<'a>,
    /// Of each job that retargets.
    sources: HashMap<&'a str, Vec<&'a Asset>>,
    /// Of each job that has one.
    pub maps: HashMap<&'a str, MapFile>,
    pub source_rests: HashMap<&'a str, Digest>,
}

/// Whether some job retargets its clips.
pub fn is_source(project: &Project, asset: &str) -> bool {
    project.config.jobs.values().filter_map(|job| job.retarget.as_ref()).any(|job| job.from.matches(asset))
}

impl<'a> Planner<'a> {
    /// `departed` are the decisions on assets that have left the tree.
    pub fn new(
        project: &'a Project,
        assets: &'a [Asset],
        queue: &'a BTreeMap<String, BTreeMap<String, QueueEntry>>,
        departed: &'a BTreeMap<String, Vec<Decision>>,
    ) -> Result<Self> {
        let departed = Departed::of(departed);
        let mut planner = Self {
            project,
            assets,
            queue,
            departed,
            sources: HashMap::new(),
            maps: HashMap::new(),
            source_rests: HashMap::new(),
        };
        for (name, job) in &project.config.jobs {
            if let Some(retarget) = &job.retarget {
                planner.sources.insert(name, assets.iter().filter(|a| retarget.from.matches(&a.path)).collect());
                if let Some(map) = &retarget.map {
                    planner.maps.insert(name, MapFile::read(project.path(map))?);
                }
                if let Some(file) = &retarget.source_rest {
                    planner.source_rests.insert(name, super::rests::stated(&project.path(file))?);
                }
            }
        }
        Ok(planner)
    }

    pub fn asset(&self, path: &str) -> Option<&'a Asset> {
        self.assets.binary_search_by(|asset| asset.path.as_str().cmp(path)).ok().map(|index| &self.assets[index])
    }

    pub fn approval(&self, spec: &SlotSpec) -> Approval {
        spec.job.map_or(Approval::Required, |(_, job)| job.approval.unwrap_or(self.project.config.approval))
    }

    pub fn slots_of(&self, asset: &'a Asset) -> AssetSlots {
        let jobs: Vec<_> = self.project.config.jobs.iter().filter(|(_, job)| job.assets.matches(&asset.path)).collect();
        let is_converted = jobs.iter().any(|(_, job)| job.convert.is_some());
        let (entries, rejections) = (self.queue.get(&asset.path), Rejections::of(asset, &self.departed));
        let own = asset.scan.done().filter(|_| !is_converted).into_iter().flat_map(|scan| &scan.clips);
        let rejected_clips =
            own.filter(|clip| rejections.bar_own_clip(asset, clip)).map(|clip| clip.name.clone()).collect();
        let mut decisions = HashMap::<&str, Vec<_>>::new();
        asset.decisions.iter().for_each(|decision| decisions.entry(&decision.clip).or_default().push(decision));

        let (mut specs, mut places, mut faults) = (Vec::<SlotSpec>::new(), HashMap::new(), Vec::new());
        let of_jobs = jobs.iter().flat_map(|job| self.specs_of_job(asset, *job, &decisions));
        let (all, renamed) = (of_jobs.chain(specs_by_hand(asset, entries, &rejected_clips)), asset.renamed_clips());
        for spec in all.filter(|spec| !renamed.contains(spec.clip.as_str())) {
            let place = *places.entry(spec.clip.clone()).or_insert(specs.len());
            match specs.get(place) {
                None => specs.push(spec),
                Some(first) => faults.extend(spec.job.map(|_| self.collision(asset, first, &spec))),
            }
        }
        let names: HashSet<&str> = specs.iter().map(|spec| spec.clip.as_str()).collect();
        let slot = |spec: &SlotSpec| {
            Slot::of(&SlotContext {
                planner: self,
                asset,
                spec,
                decisions: decisions.get(spec.clip.as_str()).map_or(&[], Vec::as_slice),
                entry: entries.and_then(|entries| entries.get(&spec.clip)),
                rejections: &rejections,
                names: &names,
            })
        };
        let mut sources = jobs.iter().filter_map(|(name, _)| self.sources.get(name.as_str())).flatten();
        AssetSlots {
            slots: specs.iter().map(slot).collect(),
            faults,
            is_converted,
            rejected_clips,
            is_complete: asset.scan.done().is_some() && !sources.any(|source| source.is_unread()),
        }
    }

    fn specs_of_job(
        &self,
        asset: &Asset,
        (name, job): (&'a String, &'a Job),
        decisions: &HashMap<&str, Vec<&Decision>>,
    ) -> Vec<SlotSpec<'a>> {
        let spec =
            |clip, source| SlotSpec { job: Some((name, job)), repairs: &job.repairs, ..SlotSpec::plain(clip, source) };
        let mut specs = Vec::new();
        if let Some(convert) = &job.convert {
            let clips = own_clips(asset, &convert.clips).map(|clip| &clip.name);
            specs.extend(clips.map(|clip| spec(clip.clone(), Source::Clip { asset: None, clip: clip.clone() })));
        }
        for prompt in self.project.prompts.get(name).into_iter().flatten().filter(|p| p.assets.matches(&asset.path)) {
            let plain = spec(slot_name(prompt, name, decisions).to_owned(), Source::of(&prompt.options));
            specs.push(SlotSpec { options: prompt.options.clone(), ..plain });
        }
        if let Some(retarget) = &job.retarget {
            for from in self.sources[name.as_str()].iter().filter(|from| from.path != asset.path) {
                let (folder, file) = from.path.rsplit_once('/').unwrap_or(("", &from.path));
                let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
                for OwnClip { name: clip, is_unnamed, .. } in own_clips(from, &retarget.clips) {
                    let usual = || if *is_unnamed { stem.to_string() } else { clip.clone() };
                    let new = retarget.name.as_ref().map_or_else(usual, |name| name.fill(folder, &stem, clip));
                    specs.push(spec(new, Source::Clip { asset: Some(from.path.clone()), clip: clip.clone() }));
                }
            }
        }
        specs.into_iter().flat_map(|spec| self.edited(asset, spec, (name, job))).collect()
    }

    /// The slot with the job's edits, or one for each row that the job's sheet has for its source.
    fn edited(&self, asset: &Asset, spec: SlotSpec<'a>, (name, job): (&String, &Job)) -> Vec<SlotSpec<'a>> {
        let slot = |clip, edits| SlotSpec { clip, edits, ..spec.clone() };
        let Some(sheet) = self.project.cuts.get(name) else {
            // The user named a prompt's clip for what it is to be after its edits.
            let is_named = spec.source.is_prompt();
            let clip = if is_named { job.edit.new_name(&spec.clip) } else { job.edit.name_of_edited(&spec.clip) };
            return vec![slot(clip, job.edit.of_each_clip())];
        };
        let clip = if let Source::Clip { clip, .. } = &spec.source { clip } else { &spec.clip };
        let cuts = sheet.cuts_of(spec.source.other_asset().unwrap_or(&asset.path), clip);
        cuts.map(|cut| slot(job.edit.new_name(&cut.name), cut.edits(&job.edit))).collect()
    }

    fn collision(&self, asset: &Asset, first: &SlotSpec, second: &SlotSpec) -> Error {
        let cause = format!("two clips would be named `{}`: {} and {}", first.clip, first.source, second.source);
        let config = self.project.path(CONFIG_FILE);
        let remedy =
            format!("rename one in {}; a retarget job can have `name: \"{{asset}}_{{clip}}\"`", config.display());
        Error::new(cause, remedy).in_file(&asset.input.file)
    }
}

impl MapFile {
    fn read(path: PathBuf) -> Result<Self> {
        let content = yaml::read(&path)?;
        let text = Digest::of(&content.lines().collect::<Vec<_>>());
        let entries = serde_saphyr::from_str(&content).map_or(text, |map: serde_json::Value| Digest::of_settings(&map));
        Ok(Self { path, text, entries })
    }
}

impl<'a> SlotSpec<'a> {
    fn plain(clip: String, source: Source) -> Self {
        Self {
            clip,
            source,
            job: None,
            options: GenerateOptions::default(),
            edits: Edits::default(),
            repairs: &[],
            renamed_from: &[],
        }
    }

    fn by_hand(clip: &str, source: &Source, mut options: GenerateOptions, repairs: &'a [Repair]) -> Self {
        // rigline 0.1.0 stored these two in the source alone.
        if let Source::Prompt { prompt, keep } = source {
            (options.prompt, options.constraints) = (prompt.clone(), Constraints { keep: keep.clone() });
        }
        Self { options, repairs, ..Self::plain(clip.to_owned(), source.clone()) }
    }

    /// What would make the approved take again.
    fn of_approval(approval: &'a Decision) -> Self {
        let settings = approval.settings.as_ref();
        let options = settings.and_then(|settings| settings.generate.clone()).unwrap_or_default();
        let options = GenerateOptions { seed: approval.seed.unwrap_or(options.seed), ..options };
        let repairs = settings.map_or(&[][..], |settings| &settings.repairs);
        Self {
            renamed_from: &approval.renamed_from,
            ..Self::by_hand(&approval.clip, &approval.source, options, repairs)
        }
    }
}

/// A clip that was approved under its former name keeps that name, and so its approval.
fn slot_name<'p>(prompt: &'p Prompt, job: &String, decisions: &HashMap<&str, Vec<&Decision>>) -> &'p str {
    let is_its = |d: &&Decision| d.is_approval() && d.job.as_ref() == Some(job);
    let is_approved = |name: &&str| decisions.get(name).is_some_and(|decisions| decisions.iter().any(is_its));
    prompt.former_name.as_deref().filter(is_approved).unwrap_or(&prompt.clip)
}

/// In the order of their names, so that a fresh clone, which has only the decisions, exports the same. A
/// rejected own clip gets a slot too, which shows why it is left out.
fn specs_by_hand<'a>(
    asset: &'a Asset,
    entries: Option<&'a BTreeMap<String, QueueEntry>>,
    rejected_clips: &BTreeSet<String>,
) -> Vec<SlotSpec<'a>> {
    let requested = entries.into_iter().flatten().filter_map(|(clip, entry)| {
        let request = entry.request.as_ref()?;
        let spec = SlotSpec::by_hand(clip, &request.source, request.options.clone(), &request.repairs);
        Some(SlotSpec { renamed_from: &request.renamed_from, ..spec })
    });
    let approved = asset.decisions.iter().filter(|decision| decision.job.is_none() && decision.is_approval());
    let own = |clip: &String| SlotSpec::plain(clip.clone(), Source::Clip { asset: None, clip: clip.clone() });
    let rejected = rejected_clips.iter().map(own);
    let mut specs: Vec<_> = requested.chain(approved.map(SlotSpec::of_approval)).chain(rejected).collect();
    specs.sort_by(|a, b| a.clip.cmp(&b.clip));
    specs
}

fn own_clips<'a>(asset: &'a Asset, chosen: &Globs) -> impl Iterator<Item = &'a OwnClip> + use<'a> {
    let clips = asset.scan.done().map_or(&[][..], |scan| &scan.clips);
    let chosen = chosen.choose_clips(&Vec::from_iter(clips.iter().map(|clip| clip.name.as_str())));
    clips.iter().zip(chosen).filter_map(|(clip, is_chosen)| is_chosen.then_some(clip))
}
