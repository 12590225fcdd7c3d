//! What the project wants, set against what is on disk. Planning reads no scene and writes nothing to the project.

mod due;
mod exports;
mod shard;
mod slot;
mod wants;

use std::collections::{BTreeMap, HashSet};

pub use due::{Action, Due};
use rayon::prelude::*;
pub use shard::Shard;
pub use slot::{Slot, State};

use super::{
    Digest, Project,
    decision::{self, Decision},
    index::{Files, Index},
    queue,
    scan::scan,
    store::{Key, Progress, Step},
    task::{Export, Exported, Input, Survey},
};
use crate::error::{Error, Result};

#[derive(Debug, Default)]
pub struct Plan {
    /// In the order of their paths.
    pub assets: Vec<Asset>,
    /// Decisions on assets that are not in the tree, by the path that they had.
    pub strays: BTreeMap<String, Vec<Decision>>,
    /// What could not be listed or read, of no one asset.
    pub errors: Vec<Error>,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct Asset {
    /// From the asset root.
    pub path: String,
    pub input: Input,
    survey_step: Step,
    pub survey: Progress<Survey>,
    pub slots: Vec<Slot>,
    pub decisions: Vec<Decision>,
    /// What keeps the whole asset from being worked on: unreadable decisions, or names that collide.
    faults: Vec<Error>,
    /// A job puts its own clips up for approval.
    is_converted: bool,
    /// All its slots are known, as it and the sources of its clips have been read.
    is_complete: bool,
    /// `None` while there is nothing to export, or it must wait.
    pub export: Option<(Export, Progress<Exported>)>,
}

impl Plan {
    pub(super) fn with_index(project: &Project, index: &mut Index, shard: Option<Shard>) -> Result<Self> {
        let scan = scan(project)?;
        let mut plan = Self { errors: scan.errors, ..Self::default() };
        let mut reviews = decision::read_all(project)?;
        let requests = queue::read_all(project, &mut plan.errors);
        let labels = exports::labels(&scan.assets);

        let is_mine = |number: usize| shard.is_none_or(|shard| shard.has(number));
        let asked = requests.values().flat_map(BTreeMap::values).filter_map(|r| r.ask.as_ref()?.source.other_asset());
        let asked: HashSet<&str> = asked.collect();
        let is_source = |path: &str| asked.contains(path) || wants::is_source(project, path);
        let needed = scan.assets.into_iter().enumerate().filter(|(number, path)| is_mine(*number) || is_source(path));
        let (numbers, paths): (Vec<usize>, Vec<String>) = needed.unzip();
        let files = index.files();
        plan.assets = paths.into_par_iter().map(|path| Asset::of(project, files, path)).collect();
        for asset in &mut plan.assets {
            let reviews = reviews.remove(&asset.path).unwrap_or_default();
            (asset.decisions, asset.faults) = (reviews.decisions, reviews.errors);
        }

        let planner = wants::Planner::new(project, &plan.assets, &requests, &mut plan.warnings)?;
        let slots = |(asset, number): (&Asset, &usize)| is_mine(*number).then(|| planner.slots_of(asset));
        let planned: Vec<_> = plan.assets.par_iter().zip(&numbers).map(slots).collect();
        let mut planned = planned.into_iter();
        for asset in &mut plan.assets {
            planned.next().flatten().into_iter().for_each(|slots| asset.fill(slots));
        }
        exports::plan(project, files, &mut plan.assets, numbers.iter().map(|number| &labels[*number]));

        if shard.is_none() {
            plan.errors.extend(reviews.values().flat_map(|reviews| reviews.errors.clone()));
            plan.strays = reviews.into_iter().map(|(path, reviews)| (path, reviews.decisions)).collect();
        } else {
            plan.warnings.clear();
        }
        index.save();
        Ok(plan)
    }

    pub fn slots(&self) -> impl Iterator<Item = (&Asset, &Slot)> {
        self.assets.iter().flat_map(|asset| asset.slots.iter().map(move |slot| (asset, slot)))
    }
}

impl Asset {
    fn of(project: &Project, files: &Files, path: String) -> Self {
        let (store, id) = (&project.store, Digest::of(&("survey", &path)));
        let file = project.asset_file(&path);
        let content = files.digest(&file).map_err(|error| Error::io("read it", &file, &error));
        let mut input = Input {
            file,
            load: project.load_options(),
            content: content.as_ref().copied().unwrap_or_default(),
            side_files: Digest::default(),
        };
        let last = store.last::<Survey>(id);
        if let Some(last) = &last {
            input.side_files = input.digest_side_files(&last.result.references, |file| files.digest(file).ok());
        }
        let survey_step = Step { id, key: Key { settings: Digest::of(&input.load.bvh), ..input.key() } };
        let survey = content.map_or_else(Progress::Failed, |_| store.progress(&survey_step, last, |_| None));
        Self {
            path,
            input,
            survey_step,
            survey,
            slots: Vec::new(),
            decisions: Vec::new(),
            faults: Vec::new(),
            is_converted: false,
            is_complete: false,
            export: None,
        }
    }

    fn fill(&mut self, wanted: wants::Wanted) {
        (self.slots, self.is_converted, self.is_complete) = (wanted.slots, wanted.is_converted, wanted.is_complete);
        self.faults.extend(wanted.faults);
    }

    /// Everything that has gone wrong with it, each cause once.
    pub fn errors(&self) -> Vec<&Error> {
        let export = self.export.as_ref().and_then(|(_, progress)| progress.error());
        let slots = self.slots.iter().flat_map(Slot::errors);
        let mut seen = HashSet::new();
        let all = self.survey.error().into_iter().chain(&self.faults).chain(slots).chain(export);
        all.filter(|error| seen.insert((&error.file, &error.cause))).collect()
    }
}
