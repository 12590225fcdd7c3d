//! Which slots an asset has: those of the jobs, those that were asked for, and those that an approval keeps.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use rigline_anim::motion::Repair;
use rigline_base::{
    error::{Error, Result},
    yaml,
};

use super::{Asset, Slot};
use crate::pipeline::{
    Decision, Digest, Project,
    config::{Approval, Globs, Job},
    project::CONFIG_FILE,
    queue::Request,
    source::Source,
    task::OwnClip,
};

/// A slot, before its takes and decisions are looked at.
#[derive(Debug, Clone)]
pub struct Want<'a> {
    pub clip: String,
    pub source: Source,
    pub job: Option<(&'a String, &'a Job)>,
    pub seed: u64,
    pub takes: usize,
    pub seconds: Option<f64>,
    pub repairs: &'a [Repair],
}

pub struct Wanted {
    pub slots: Vec<Slot>,
    pub faults: Vec<Error>,
    pub is_converted: bool,
    pub is_complete: bool,
}

pub struct Planner<'a> {
    pub project: &'a Project,
    assets: &'a [Asset],
    requests: &'a BTreeMap<String, BTreeMap<String, Request>>,
    /// Of each job that retargets.
    sources: HashMap<&'a str, Vec<&'a Asset>>,
    /// Of each job that has a joint map.
    pub maps: HashMap<&'a str, (PathBuf, Digest)>,
}

/// Whether some job retargets its clips.
pub fn is_source(project: &Project, asset: &str) -> bool {
    project.config.jobs.values().filter_map(|job| job.retarget.as_ref()).any(|job| job.from.matches(asset))
}

/// Whether a slot of this name stands for one of the asset's own clips.
pub(super) fn is_own(source: &Source, name: &str) -> bool {
    matches!(source, Source::Clip { asset: None, clip } if clip == name)
}

impl<'a> Planner<'a> {
    pub fn new(
        project: &'a Project,
        assets: &'a [Asset],
        requests: &'a BTreeMap<String, BTreeMap<String, Request>>,
    ) -> Result<Self> {
        let mut planner = Self { project, assets, requests, sources: HashMap::new(), maps: HashMap::new() };
        for (name, job) in &project.config.jobs {
            if let Some(retarget) = &job.retarget {
                planner.sources.insert(name, assets.iter().filter(|a| retarget.from.matches(&a.path)).collect());
                if let Some(map) = &retarget.map {
                    // A checkout may change its line ends.
                    let digest = Digest::of(&yaml::read(&project.path(map))?.lines().collect::<Vec<_>>());
                    planner.maps.insert(name, (project.path(map), digest));
                }
            }
        }
        Ok(planner)
    }

    pub fn asset(&self, path: &str) -> Option<&'a Asset> {
        self.assets.binary_search_by(|asset| asset.path.as_str().cmp(path)).ok().map(|index| &self.assets[index])
    }

    pub fn approval(&self, want: &Want) -> Approval {
        want.job.map_or(Approval::Required, |(_, job)| job.approval.unwrap_or(self.project.config.approval))
    }

    pub fn slots_of(&self, asset: &Asset) -> Wanted {
        let jobs: Vec<_> = self.project.config.jobs.iter().filter(|(_, job)| job.assets.matches(&asset.path)).collect();
        let requests = self.requests.get(&asset.path);
        let (mut wants, mut places, mut faults) = (Vec::<Want>::new(), HashMap::new(), Vec::new());
        let of_jobs = jobs.iter().flat_map(|job| self.wants_of_job(asset, *job));
        for want in of_jobs.chain(wants_by_hand(asset, requests)) {
            let place = *places.entry(want.clip.clone()).or_insert(wants.len());
            match wants.get(place) {
                None => wants.push(want),
                Some(first) => faults.extend(want.job.map(|_| self.collision(asset, first, &want))),
            }
        }
        let mut decisions = HashMap::<&str, Vec<_>>::new();
        asset.decisions.iter().for_each(|decision| decisions.entry(&decision.clip).or_default().push(decision));
        let slot = |want: &Want| {
            let request = requests.and_then(|requests| requests.get(&want.clip));
            Slot::of(self, asset, want, decisions.get(want.clip.as_str()).map_or(&[], Vec::as_slice), request)
        };
        let mut sources = jobs.iter().filter_map(|(name, _)| self.sources.get(name.as_str())).flatten();
        Wanted {
            slots: wants.iter().map(slot).collect(),
            faults,
            is_converted: jobs.iter().any(|(_, job)| job.convert.is_some()),
            is_complete: asset.survey.done().is_some() && !sources.any(|source| source.is_unread()),
        }
    }

    fn wants_of_job(&self, asset: &Asset, (name, job): (&'a String, &'a Job)) -> Vec<Want<'a>> {
        let want = |clip, source| Want { job: Some((name, job)), repairs: &job.repairs, ..Want::plain(clip, source) };
        let mut wants = Vec::new();
        if let Some(convert) = &job.convert {
            let clips = own_clips(asset, &convert.clips).map(|clip| &clip.name);
            wants.extend(clips.map(|clip| want(clip.clone(), Source::Clip { asset: None, clip: clip.clone() })));
        }
        if let Some(generate) = &job.generate {
            wants.extend(self.project.prompts[name].iter().filter(|p| p.assets.matches(&asset.path)).map(|prompt| {
                let source = Source::Prompt { prompt: prompt.text.clone(), keep: generate.keep.clone() };
                let plain = want(prompt.clip.clone(), source);
                Want { seed: generate.seed, takes: generate.takes.unwrap_or(1), seconds: prompt.seconds, ..plain }
            }));
        }
        if let Some(retarget) = &job.retarget {
            for from in self.sources[name.as_str()].iter().filter(|from| from.path != asset.path) {
                let (folder, file) = from.path.rsplit_once('/').unwrap_or(("", &from.path));
                let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
                for OwnClip { name: clip, is_unnamed, .. } in own_clips(from, &retarget.clips) {
                    let usual = || if *is_unnamed { stem.to_string() } else { clip.clone() };
                    let new = retarget.name.as_ref().map_or_else(usual, |name| name.fill(folder, &stem, clip));
                    wants.push(want(new, Source::Clip { asset: Some(from.path.clone()), clip: clip.clone() }));
                }
            }
        }
        wants
    }

    fn collision(&self, asset: &Asset, first: &Want, second: &Want) -> Error {
        let cause = format!("two clips would be named `{}`: {} and {}", first.clip, first.source, second.source);
        let config = self.project.path(CONFIG_FILE);
        let remedy =
            format!("rename one in {}; a retarget job can have `name: \"{{asset}}_{{clip}}\"`", config.display());
        Error::new(cause, remedy).in_file(&asset.input.file)
    }
}

impl Want<'_> {
    fn plain(clip: String, source: Source) -> Self {
        Self { clip, source, job: None, seed: 0, takes: 1, seconds: None, repairs: &[] }
    }
}

/// In the order of their names, so that a fresh clone, which has only the approvals, exports the same.
fn wants_by_hand<'a>(asset: &Asset, requests: Option<&'a BTreeMap<String, Request>>) -> Vec<Want<'a>> {
    let asked = requests.into_iter().flatten().filter_map(|(clip, request)| {
        let ask = request.ask.as_ref()?;
        Some(Want {
            seed: ask.seed,
            seconds: ask.seconds,
            repairs: &ask.repairs,
            ..Want::plain(clip.clone(), ask.source.clone())
        })
    });
    // The rejection of one of the asset's own clips counts too, as it keeps that clip out of the export.
    let is_lasting = |decision: &&Decision| decision.is_approval() || is_own(&decision.source, &decision.clip);
    let decided = asset.decisions.iter().filter(|decision| decision.job.is_none()).filter(is_lasting);
    let mut wants: Vec<_> = asked.chain(decided.map(|d| Want::plain(d.clip.clone(), d.source.clone()))).collect();
    wants.sort_by(|a, b| a.clip.cmp(&b.clip));
    wants
}

fn own_clips<'a>(asset: &'a Asset, chosen: &Globs) -> impl Iterator<Item = &'a OwnClip> + use<'a> {
    let clips = asset.survey.done().map_or(&[][..], |survey| &survey.clips);
    let chosen = chosen.choose_clips(&Vec::from_iter(clips.iter().map(|clip| clip.name.as_str())));
    clips.iter().zip(chosen).filter_map(|(clip, is_chosen)| is_chosen.then_some(clip))
}
