//! What the project wants, set against what is on disk. Planning reads no scene and writes nothing to the project.

mod asset;
mod due;
mod exports;
mod part;
mod recipe;
mod rejections;
mod report;
mod rests;
mod select;
mod shard;
mod slot;
mod specs;

use std::collections::{BTreeMap, HashSet};

pub use asset::Asset;
pub use due::{Action, Due};
pub use exports::Orphan;
use rayon::prelude::*;
pub use shard::Shard;
pub use slot::{Slot, State};

use rigline_base::error::{Error, Result};

use super::{
    Digest, Goal, Project,
    decision::{self, Decision, Reviews},
    index::{self, Index},
    listing::list_assets,
    local::Local,
    queue,
};

#[derive(Debug, Default)]
pub struct Plan {
    /// In the order of their paths.
    pub assets: Vec<Asset>,
    /// Decisions on assets that are not in the tree, by the path that they had.
    pub orphaned_decisions: BTreeMap<String, Vec<Decision>>,
    /// The rejections on those, and on assets whose name has changed in letter case alone.
    departed: BTreeMap<String, Vec<Decision>>,
    /// How the export folders differ from what is approved. A shard cannot tell.
    pub exports: exports::Differences,
    /// What could not be listed or read, of no one asset.
    pub errors: Vec<Error>,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn of(project: &Project) -> Result<Self> {
        Self::of_shard(project, None)
    }

    /// It has the shard's assets, and with no slots those that they take clips from.
    pub fn of_shard(project: &Project, shard: Option<Shard>) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut plan =
            Self::with_index(project, &mut Index::open(Local::of(project).database(), &mut warnings), shard)?;
        plan.warnings.extend(warnings);
        Ok(plan)
    }

    pub(super) fn with_index(project: &Project, index: &mut Index, shard: Option<Shard>) -> Result<Self> {
        let listing = list_assets(project, |_| {})?;
        let mut plan = Self { errors: listing.errors, warnings: listing.warnings, ..Self::default() };
        let mut reviews = decision::read_all(project)?;
        let requests = queue::read_all(project, &mut plan.errors);
        plan.warnings.extend(project.warnings.iter().cloned());
        plan.departed = departed(project, &reviews, &listing.assets);

        let is_mine = |number: usize| shard.is_none_or(|shard| shard.has(number));
        let asked =
            requests.values().flat_map(BTreeMap::values).filter_map(|r| r.request.as_ref()?.source.other_asset());
        let asked: HashSet<&str> = asked.collect();
        let is_source = |path: &str| asked.contains(path) || specs::is_source(project, path);
        let needed =
            listing.assets.iter().cloned().enumerate().filter(|(number, path)| is_mine(*number) || is_source(path));
        let (numbers, paths): (Vec<usize>, Vec<String>) = needed.unzip();
        let files = index.files();
        plan.assets = paths.into_par_iter().map(|path| Asset::of(project, files, path)).collect();
        rests::find_lenders(&mut plan.assets, files);
        for asset in &mut plan.assets {
            let reviews = reviews.remove(&asset.path).unwrap_or_default();
            (asset.decisions, asset.notes, asset.faults) = (reviews.decisions, reviews.notes, reviews.errors);
        }

        let planner = specs::Planner::new(project, &plan.assets, &requests, &plan.departed)?;
        let slots = |(index, number): (usize, &usize)| is_mine(*number).then(|| planner.slots_of(&plan.assets[index]));
        let planned: Vec<_> = numbers.par_iter().enumerate().map(slots).collect();
        for (asset, wanted) in plan.assets.iter_mut().zip(planned) {
            wanted.into_iter().for_each(|wanted| asset.fill(wanted));
        }
        let mut differences = exports::plan(project, files, &listing.assets, &mut plan.assets);

        if shard.is_none() {
            plan.warnings.append(&mut differences.warnings);
            plan.exports = differences;
            plan.list_loose_ends(project, reviews);
        } else {
            plan.warnings.clear();
        }
        index.save();
        Ok(plan)
    }

    /// What only a plan of the whole tree can tell. `reviews` are those of no asset in it.
    fn list_loose_ends(&mut self, project: &Project, reviews: BTreeMap<String, Reviews>) {
        // A gate that looks at nothing must not pass.
        if self.assets.is_empty() {
            let error = Error::new("there are no assets in it", "check `assets` in pipeline.yaml");
            self.errors.push(error.in_file(&project.asset_root()));
        }
        for (path, reviews) in reviews {
            // An asset that is only ignored has not gone anywhere.
            if !project.asset_file(&path).exists() {
                self.errors.extend(reviews.errors);
                self.orphaned_decisions.extend((!reviews.decisions.is_empty()).then_some((path, reviews.decisions)));
            } else if let Some(asset) = self.assets.iter().find(|asset| asset.path.eq_ignore_ascii_case(&path)) {
                // On Windows and macOS, one whose letter case has changed seems to be there still.
                let folder = decision::folder(project, &path);
                let remedy = format!("if its decisions are on {}, rename it to match", asset.path);
                self.warnings
                    .push(format!("{} differs from an asset's path in letter case; {remedy}", folder.display()));
            }
        }
        if let Some(gone) = self.orphaned_decisions.keys().next() {
            self.warnings.push(format!("assets that are gone have decisions, such as {gone}; see `rigline status`"));
        }
        for asset in self.assets.iter().filter(|asset| asset.is_complete) {
            let mut wanted = asset.renamed_clips();
            wanted.extend(asset.slot_names());
            let unused = asset.decisions.iter().filter(|d| d.is_approval() && !wanted.contains(d.clip.as_str()));
            let warn = |unused: &Decision| format!("{}: no job wants this approved clip now", unused.file.display());
            self.warnings.extend(unused.map(warn));
            self.warnings.extend(asset.slots.iter().filter_map(|slot| barred_from_afar(project, asset, slot)));
        }
    }

    /// Fails if a slot that needs takes cannot have its model, without which none would seem to be its own.
    pub fn require_models(&self, project: &Project) -> Result<()> {
        let open = self.slots().filter(|(_, slot)| slot.source.is_prompt() && !slot.is_settled());
        let mut options = open.filter_map(|(_, slot)| slot.settings.as_ref()?.generate.as_ref());
        options.try_for_each(|options| project.model_of(options).map(drop))
    }

    pub fn slots(&self) -> impl Iterator<Item = (&Asset, &Slot)> {
        self.assets.iter().flat_map(|asset| asset.slots.iter().map(move |slot| (asset, slot)))
    }

    /// Differs between two plans if there is something new to do or to report.
    pub fn fingerprint(&self) -> Digest {
        let of_asset = |asset: &Asset| {
            let steps: Vec<_> = asset.actions().map(|action| asset.step(action)).collect();
            let states: Vec<_> = asset.slots.iter().map(|slot| slot.state).collect();
            // What an unreadable asset lacks is not known, but it is likely to arrive beside it.
            let folder = asset.scan.error().and_then(|_| asset.input.file.with_file_name(".").metadata().ok());
            Digest::of(&(steps, states, asset.errors(), folder.as_ref().map(index::stamp)))
        };
        let assets: Vec<Digest> = self.assets.iter().map(of_asset).collect();
        Digest::of(&(assets, self.due(Goal::All, false).len(), &self.errors, self.exports.orphans.len()))
    }
}

/// The rejections on assets that are gone, by the path that each had. `assets` are in order.
fn departed(
    project: &Project,
    reviews: &BTreeMap<String, Reviews>,
    assets: &[String],
) -> BTreeMap<String, Vec<Decision>> {
    let is_respelt = |path: &String| assets.iter().any(|asset| asset.eq_ignore_ascii_case(path));
    let is_gone =
        |path| assets.binary_search(path).is_err() && (!project.asset_file(path).exists() || is_respelt(path));
    let rejections = |reviews: &Reviews| reviews.decisions.iter().filter(|d| !d.is_approval()).cloned().collect();
    reviews.iter().filter(|(path, _)| is_gone(path)).map(|(path, all)| (path.clone(), rejections(all))).collect()
}

/// A warning for a clip that is left out because of a decision on another slot or asset.
fn barred_from_afar(project: &Project, asset: &Asset, slot: &Slot) -> Option<String> {
    let rejection = slot.rejection.as_ref()?;
    let is_own =
        rejection.clip == slot.clip && rejection.file.parent() == Some(&decision::folder(project, &asset.path));
    let (name, file) = (project.shown_asset(&asset.path), project.shown_file(&rejection.file));
    (!is_own).then(|| format!("{name}: `{}` is left out, as {} rejected its motion in {file}", slot.clip, rejection.by))
}
