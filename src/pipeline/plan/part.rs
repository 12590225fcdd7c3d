//! Keeps single assets of a plan up to date, for a screen that cannot wait for the whole tree.

use rigline_base::error::Result;

use super::{Action, Asset, Due, Plan, specs::Planner};
use crate::{
    pipeline::{Project, decision, index::Files, queue, store::Progress, task::Task, work::attempt},
    worker::Worker,
};

impl Asset {
    /// One asset, out of turn. It is read now if that is due, and has no slots until [`Plan::refresh`].
    pub fn read(project: &Project, path: &str, worker: &mut Worker) -> Result<Self> {
        let look = || Self::of(project, &Files::default(), path.to_owned());
        let asset = look();
        let Progress::Due(reason) = asset.scan else { return Ok(asset) };
        project.store.prepare()?;
        if let Some(work) = (Due { asset: &asset, action: Action::Read, reason }).work() {
            attempt(worker, &Task::new(&project.store, &asset.input, work))?;
        }
        Ok(look())
    }
}

impl Plan {
    pub fn asset(&self, path: &str) -> Option<&Asset> {
        self.place(path).ok().map(|place| &self.assets[place])
    }

    /// In the place of the one with its path, if there is one.
    pub fn insert(&mut self, asset: Asset) {
        match self.place(&asset.path) {
            Ok(place) => self.assets[place] = asset,
            Err(place) => self.assets.insert(place, asset),
        }
    }

    /// Looks again at the decisions, requests and takes of some assets. Their exports wait for the next whole plan.
    pub fn refresh<'a>(&mut self, project: &Project, paths: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let places: Vec<usize> = paths.into_iter().filter_map(|path| self.place(path).ok()).collect();
        for &place in &places {
            let asset = &mut self.assets[place];
            let reviews = decision::read_asset(project, &asset.path)?;
            (asset.decisions, asset.faults, asset.export) = (reviews.decisions, reviews.errors, None);
            asset.notes = reviews.notes;
        }
        let requests = queue::read_all(project, &mut Vec::new());
        let planner = Planner::new(project, &self.assets, &requests, &self.departed)?;
        let planned: Vec<_> = places.iter().map(|&place| planner.slots_of(&self.assets[place])).collect();
        places.into_iter().zip(planned).for_each(|(place, wanted)| self.assets[place].fill(wanted));
        Ok(())
    }

    fn place(&self, path: &str) -> Result<usize, usize> {
        self.assets.binary_search_by(|asset| asset.path.as_str().cmp(path))
    }
}
