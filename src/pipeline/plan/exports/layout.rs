//! The paths of each asset's exports.

use std::{
    cell::Cell,
    collections::HashSet,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use super::{Asset, Inventory, step_id};
use crate::{
    asset::{FileType, slashed},
    export::{Engine, ExportOptions, export_names, file_name_part},
    pipeline::{
        Project,
        config::{Target, Template},
        task::{Delivery, Exported},
    },
};

pub struct Layout<'a> {
    project: &'a Project,
    tree: &'a [String],
    /// For each target, the `{asset}` of each asset of the tree.
    names: Vec<Vec<String>>,
    /// Says so if a name is kept only because the export folder has it.
    pub warning: Option<String>,
}

impl<'a> Layout<'a> {
    pub fn of(project: &'a Project, tree: &'a [String], inventory: &Inventory) -> Self {
        let (mut layout, sources) =
            (Self { project, tree, names: Vec::new(), warning: None }, Vec::from_iter(tree.iter().map(PathBuf::from)));
        for target in &project.config.exports {
            let to = target.path.file_type().unwrap_or(FileType::Glb);
            let has_history = Cell::new(false);
            let had = |asset: usize, name: &OsStr| {
                let had = layout.had_name(&tree[asset], &name.to_string_lossy(), target, inventory);
                has_history.set(has_history.get() || had);
                had
            };
            let rank = |asset: usize| layout.rank(&tree[asset], to);
            let names = export_names(&sources, to, rank, had);
            let fresh = if has_history.get() { export_names(&sources, to, rank, |_, _| false) } else { Vec::new() };
            if let Some(((asset, name), fresh)) = tree.iter().zip(&names).zip(&fresh).find(|((_, a), b)| a != b) {
                let (name, fresh) = (name.display(), fresh.display());
                layout.warning = Some(format!(
                    "{asset} shares its name with another asset, and is exported as `{name}` where a run with an empty \
                     export folder would say `{fresh}`; rename or ignore one of the two"
                ));
            }
            layout.names.push(names.iter().map(|name| name.to_string_lossy().into()).collect());
        }
        layout
    }

    /// The files for these approved clips.
    pub fn deliveries(&self, asset: &Asset, clips: &[&str]) -> Vec<Delivery> {
        let is_prop = asset.is_converted && asset.slots.is_empty();
        let mut deliveries = Vec::new();
        for (target, name) in self.targets(&asset.path) {
            let mut options = target.options.clone();
            if target.path.file_type() == Some(FileType::Bvh) {
                options = options.or_space(asset.input.load.bvh);
            }
            let fill = |path: &Template, clip: &str| slashed(Path::new(&path.fill(folder(&asset.path), name, clip)));
            let chosen = options.clip_names(clips).into_iter().enumerate().filter_map(|(pick, new)| Some((pick, new?)));
            let is_exported = is_prop || chosen.clone().count() > 0;
            if target.path.has_clip() {
                let options = ExportOptions { clips: Vec::new(), rename_clips: Vec::new(), ..options };
                deliveries.extend(target.mesh_path.iter().filter(|_| is_exported).map(|path| Delivery {
                    path: fill(path, "mesh"),
                    pick: None,
                    is_mesh: true,
                    renamed: None,
                    options: options.clone(),
                }));
                deliveries.extend(chosen.map(|(pick, new)| Delivery {
                    path: fill(&target.path, &file_name_part(&new)),
                    pick: Some(pick),
                    is_mesh: false,
                    renamed: (new != clips[pick]).then_some(new),
                    options: options.clone(),
                }));
            } else if is_exported {
                let path = fill(&target.path, "");
                deliveries.push(Delivery { path, pick: None, is_mesh: false, renamed: None, options });
            }
        }
        deliveries
    }

    /// The names that the asset's clips could have in its exports.
    pub fn clip_names(&self, asset: &Asset) -> HashSet<String> {
        let clips = asset.possible_clips();
        let names = self.targets(&asset.path).flat_map(|(target, _)| target.options.clip_names(&clips)).flatten();
        names.flat_map(|name| [format!("{name}{}", Engine::LOOP_SUFFIX), name]).collect()
    }

    /// The files with no manifest that lie where an export of this asset could.
    pub fn unclaimed_files(&self, asset: &str, inventory: &'a Inventory) -> impl Iterator<Item = &'a String> {
        self.targets(asset).flat_map(move |(target, name)| inventory.unclaimed(target.path.places(folder(asset), name)))
    }

    /// Those of an asset, each with the asset's name in it.
    fn targets(&self, asset: &str) -> impl Iterator<Item = (&Target, &str)> {
        let place = self.tree.binary_search_by(|path| path.as_str().cmp(asset)).ok();
        let targets =
            self.project.config.exports.iter().zip(&self.names).filter(move |(to, _)| to.assets.matches(asset));
        targets.filter_map(move |(target, names)| Some((target, names[place?].as_str())))
    }

    /// An asset that is not exported to this type of file takes no name from one that is.
    fn rank(&self, asset: &str, to: FileType) -> u8 {
        let config = &self.project.config;
        let has_target = config.exports.iter().any(|t| t.path.file_type() == Some(to) && t.assets.matches(asset));
        u8::from(has_target) + u8::from(has_target && config.jobs.values().any(|job| job.assets.matches(asset)))
    }

    fn had_name(&self, asset: &str, name: &str, target: &Target, inventory: &Inventory) -> bool {
        let places = target.path.places(folder(asset), name);
        let last = self.project.store.last::<Exported>(step_id(asset)).ok().flatten();
        let earlier = inventory.exports_of(self.project, asset, last.as_ref().map(|last| &last.result));
        // With no manifest, only a name with the asset's extension in it tells whose a file is.
        let is_telling = Path::new(asset).file_stem() != Some(name.as_ref());
        earlier.iter().any(|earlier| places.has(&earlier.path))
            || (is_telling && inventory.unclaimed(places).next().is_some())
    }
}

fn folder(asset: &str) -> &str {
    asset.rsplit_once('/').map_or("", |(folder, _)| folder)
}
