//! Finds the assets and slots that a user names.

use rigline_base::error::{Error, Result};

use super::{Asset, Plan, Slot};
use crate::pipeline::{Project, config::Globs};

impl Plan {
    /// By its path from the asset root or from here, or else by pattern.
    pub fn select_assets(&self, name: &str) -> Result<Vec<&Asset>> {
        let file = std::path::Path::new(name.trim_start_matches("./"));
        let mut found: Vec<&Asset> = self.assets.iter().filter(|asset| asset.path == name).collect();
        if found.is_empty() {
            found = self.assets.iter().filter(|asset| asset.input.file == file).collect();
        }
        if found.is_empty() {
            found = matching(name, &self.assets, |asset| &asset.path);
        }
        if found.is_empty() { Err(nothing_matches("asset", name)) } else { Ok(found) }
    }

    /// With no `name`, all of them.
    pub fn select_assets_or_all(&self, name: Option<&str>) -> Result<Vec<&Asset>> {
        name.map_or_else(|| Ok(self.assets.iter().collect()), |name| self.select_assets(name))
    }

    pub fn select_asset(&self, name: &str) -> Result<&Asset> {
        match self.select_assets(name)?.as_slice() {
            [asset] => Ok(asset),
            _ => Err(Error::usage(format!("several assets match `{name}`"), "give its whole path")),
        }
    }

    /// What an asset that is gone has most likely become: one with its skeleton and no decisions, of its name if any is.
    pub fn successor(&self, project: &Project, old: &str) -> Option<&Asset> {
        let decisions = self.orphaned_decisions.get(old)?;
        let decision = decisions.iter().find(|decision| decision.is_approval()).or(decisions.first())?;
        let name = |path: &str| path.rsplit('/').next().map(str::to_lowercase);
        let rig = |asset: &Asset| asset.scan.done().map(|scan| scan.rig);
        let free = || self.assets.iter().filter(|asset| asset.decisions.is_empty());
        let fits = |asset: &&Asset| rig(asset).is_some_and(|rig| decision.misfit(&project.store, rig) == Ok(None));
        let mut twins = free().filter(|asset| rig(asset) == Some(decision.rig));
        let only_twin = || twins.next().filter(|_| twins.next().is_none());
        free().filter(|asset| name(&asset.path) == name(old)).find(fits).or_else(only_twin)
    }

    /// With no `clip`, all the slots of those assets.
    pub fn select(&self, asset: &str, clip: Option<&str>) -> Result<Vec<(&Asset, &Slot)>> {
        let mut found = Vec::new();
        for asset in self.select_assets(asset)? {
            let exact = asset.slots.iter().find(|slot| Some(slot.clip.as_str()) == clip);
            let slots = match (exact, clip) {
                (Some(slot), _) => vec![slot],
                (None, Some(pattern)) => matching(pattern, &asset.slots, |slot| &slot.clip),
                (None, None) => asset.slots.iter().collect(),
            };
            found.extend(slots.into_iter().map(|slot| (asset, slot)));
        }
        if found.is_empty() {
            Err(nothing_matches(&format!("clip of {asset}"), clip.unwrap_or("*")))
        } else {
            Ok(found)
        }
    }
}

fn matching<'a, T>(pattern: &str, all: &'a [T], name: impl Fn(&T) -> &String) -> Vec<&'a T> {
    let globs = Globs::new(vec![pattern.to_owned()]);
    all.iter().filter(|one| globs.as_ref().is_ok_and(|globs| globs.matches(name(one)))).collect()
}

fn nothing_matches(kind: &str, pattern: &str) -> Error {
    Error::usage(format!("no {kind} matches `{pattern}`"), "`rigline status` lists them")
}
