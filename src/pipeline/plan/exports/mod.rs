//! What each asset is exported to, and how the export folders differ from that.

mod clips;
mod inventory;
mod layout;
mod orphan;
mod unmatched;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs,
};

pub use orphan::Orphan;
use rayon::prelude::*;
use rigline_base::error::Error;

use self::{inventory::Inventory, layout::Layout, unmatched::Unmatched};
use super::{Asset, specs::is_source};
use crate::{
    guard::Manifest,
    pipeline::{
        Digest, Project,
        index::Files,
        listing::ExportIgnores,
        store::{Key, Step},
        task::{Delivery, EarlierExport, Export, Exported, Pick},
    },
};

/// How the export folders may differ from what is approved. Files are named from the project's folder.
#[derive(Debug, Default)]
pub struct Differences {
    /// For each pattern of the configuration that matches nothing, a sentence that says so.
    pub unmatched: Vec<String>,
    /// Assets, each with a file that is still to be replaced or removed.
    pub outdated: Vec<(String, String)>,
    pub orphans: Vec<Orphan>,
    /// What could not be listed.
    pub errors: Vec<Error>,
    pub warnings: Vec<String>,
}

/// An asset's files in the export folders.
#[derive(Default)]
struct Standing {
    current: Vec<String>,
    outdated: BTreeSet<String>,
    /// Its export would lose something to what may be a slip, and so waits.
    is_held: bool,
}

struct Planner<'a> {
    project: &'a Project,
    files: &'a Files,
    inventory: &'a Inventory,
    layout: Layout<'a>,
    unmatched: Vec<Unmatched<'a>>,
    /// The assets that jobs take clips from, and that cannot be read.
    unreadable_sources: Vec<String>,
}

/// Gives each of `assets` its export. `tree` has the paths of all the assets, of which a shard plans only some.
pub fn plan(project: &Project, files: &Files, tree: &[String], assets: &mut [Asset]) -> Differences {
    let inventory = Inventory::of(project);
    let unreadable = assets.iter().filter(|asset| asset.scan.error().is_some() && is_source(project, &asset.path));
    let planner = Planner {
        project,
        files,
        inventory: &inventory,
        layout: Layout::of(project, tree, &inventory),
        unmatched: unmatched::find(project, tree, assets),
        unreadable_sources: unreadable.map(|asset| asset.path.clone()).collect(),
    };
    planner.refuse_collisions(assets);
    let standings: Vec<Standing> = assets.par_iter_mut().map(|asset| planner.plan(asset)).collect();
    planner.differences(assets, &standings)
}

pub fn step_id(asset: &str) -> Digest {
    Digest::of(&("export", asset))
}

impl Planner<'_> {
    /// It counts every slot, approved or not, so that the order of approvals does not decide who gets a name.
    fn refuse_collisions(&self, assets: &mut [Asset]) {
        let (mut writers, mut clashes) = (HashMap::new(), Vec::new());
        for (index, asset) in assets.iter().enumerate() {
            for Delivery { path, .. } in self.layout.deliveries(asset, &asset.slot_names()) {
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

    fn plan(&self, asset: &mut Asset) -> Standing {
        let last = self.project.store.last::<Exported>(step_id(&asset.path));
        let recorded = last.as_ref().ok().and_then(Option::as_ref).map(|last| &last.result);
        let earlier = self.inventory.exports_of(self.project, &asset.path, recorded);
        let mut outdated: BTreeSet<String> = earlier.iter().map(|earlier| earlier.path.clone()).collect();
        let is_held = !asset.is_waiting() && self.may_lose_by_mistake(asset, &earlier);
        if asset.is_waiting() || is_held {
            outdated.extend(self.layout.unclaimed_files(&asset.path, self.inventory).cloned());
        } else {
            let mut export = self.export(asset, earlier);
            if export.deliveries.is_empty() && export.earlier.is_empty() && last.is_ok() {
                return Standing::default();
            }
            let progress = self.project.store.progress(&export.step, last, |done| self.loss(&export, done));
            let current = progress.done().map(|done| done.files.keys().cloned().collect());
            if current.is_none() {
                outdated.extend(export.deliveries.iter().map(|delivery| delivery.path.clone()));
                export.note_files_on_disk();
            }
            asset.export = Some((export, progress));
            if let Some(current) = current {
                return Standing { current, ..Standing::default() };
            }
        }
        outdated.retain(|file| self.project.path(file).is_file());
        Standing { outdated, is_held, ..Standing::default() }
    }

    fn export(&self, asset: &Asset, earlier: Vec<EarlierExport>) -> Export {
        let picks: Vec<Pick> = asset.slots.iter().filter_map(|slot| slot.pick.clone()).collect();
        let clips: Vec<&str> = picks.iter().map(|pick| pick.clip.as_str()).collect();
        let (deliveries, own_clips) = (self.layout.deliveries(asset, &clips), asset.passing_clips());
        let key = Key {
            clips: Digest::of(&picks.iter().map(|pick| (&pick.clip, pick.take, pick.own)).collect::<Vec<_>>()),
            settings: Digest::of(&(asset.input.load.bvh, &own_clips, &deliveries)),
            ..asset.input.key()
        };
        Export {
            step: Step { id: step_id(&asset.path), key },
            project: self.project.path(""),
            asset: asset.path.clone(),
            picks,
            own_clips,
            deliveries,
            earlier,
            on_disk: Vec::new(),
            overwrite: self.project.overwrites(),
        }
    }

    /// Why an export whose key is unchanged must be done again.
    fn loss(&self, export: &Export, done: &Exported) -> Option<&'static str> {
        let is_intact =
            |(file, digest): (&String, &Digest)| self.files.digest(&self.project.path(file)).ok() == Some(*digest);
        let has_manifest = |delivery: &Delivery| Manifest::path(&self.project.path(&delivery.path)).exists();
        if !done.files.iter().all(is_intact) || !export.deliveries.iter().all(has_manifest) {
            return Some("its export was changed or removed");
        }
        export.leaves_files_behind(done).then_some("an earlier export is to be removed")
    }

    /// A misspelt pattern or an unreadable source makes clips and files vanish from the plan, though nobody has
    /// decided against them. While there is one, an export may lose only what a slot's state accounts for.
    fn may_lose_by_mistake(&self, asset: &Asset, earlier: &[EarlierExport]) -> bool {
        let jobs = self.project.config.jobs.values().filter(|job| job.assets.matches(&asset.path));
        let mut sources = jobs.filter_map(|job| Some(&job.retarget.as_ref()?.from));
        let lacks_source = sources.any(|from| self.unreadable_sources.iter().any(|source| from.matches(source)));
        if self.unmatched.is_empty() && !lacks_source {
            return false;
        }
        let slots = asset.slot_names();
        let paths: HashSet<String> = self.layout.deliveries(asset, &slots).into_iter().map(|to| to.path).collect();
        let clips = self.layout.clip_names(asset);
        let is_lost = |EarlierExport { path, manifest }: &EarlierExport| {
            !paths.contains(path) || manifest.clips.iter().any(|clip| !clip.is_empty() && !clips.contains(clip))
        };
        // Without its job, a rejected clip of the asset's own would pass into the export.
        let slots: HashSet<&str> = slots.into_iter().collect();
        let mut loose = asset.decisions.iter().filter(|decision| !slots.contains(decision.clip.as_str()));
        let is_unmatched = |job: &String| self.unmatched.iter().any(|unmatched| unmatched.job == Some(job));
        earlier.iter().any(is_lost) || loose.any(|decision| decision.job.as_ref().is_some_and(is_unmatched))
    }

    fn differences(&self, assets: &[Asset], standings: &[Standing]) -> Differences {
        let mut differences = Differences {
            unmatched: self.unmatched.iter().map(|unmatched| unmatched.text.clone()).collect(),
            errors: self.inventory.errors.clone(),
            ..Differences::default()
        };
        differences.warnings.extend(differences.unmatched.iter().cloned().chain(self.layout.warning.clone()));
        for (asset, Standing { outdated, is_held, .. }) in assets.iter().zip(standings) {
            differences.outdated.extend(outdated.first().map(|file| (asset.path.clone(), file.clone())));
            if *is_held {
                let why = "a pattern matches nothing or a source of its clips cannot be read";
                differences.warnings.push(format!("{}: its export stays as it is while {why}", asset.path));
            }
        }
        let known = standings.iter().flat_map(|standing| standing.current.iter().chain(&standing.outdated));
        differences.orphans = self.orphans(&known.collect(), &mut differences.errors);
        if let [first, rest @ ..] = &differences.orphans[..] {
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            let files = format!("{}{more}", first.path);
            differences.warnings.push(format!("nothing approved stands for {files}; see `rigline status`"));
        }
        differences
    }

    fn orphans(&self, known: &HashSet<&String>, errors: &mut Vec<Error>) -> Vec<Orphan> {
        let mut orphans: Vec<Orphan> =
            self.inventory.files().filter(|(path, _)| !known.contains(path)).map(Orphan::new).collect();
        if !orphans.is_empty() {
            // A link, or a file system that ignores case, gives one file several names.
            let real = |path: &str| fs::canonicalize(self.project.path(path)).ok();
            let (known, mut ignores) =
                (HashSet::<_>::from_iter(known.iter().map(|path| real(path))), ExportIgnores::of(self.project));
            let mut is_ignored = |path: &str| ignores.has(path).map_err(|error| errors.push(error)).unwrap_or(true);
            orphans.retain(|orphan| !known.contains(&real(&orphan.path)) && !is_ignored(&orphan.path));
        }
        orphans.sort_by(|a, b| a.path.cmp(&b.path));
        orphans
    }
}
