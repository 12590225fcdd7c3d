//! What has been loaded for the viewport, and what to load next.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    time::Instant,
};

use rigline_anim::check::Finding;
use rigline_base::error::{Error, Result};

use super::{
    app::App,
    background::{Load, Loaded},
    item::{Item, Subject},
};
use crate::{
    pipeline::{Asset, BakeClip, Digest, Motion},
    render::{BakedClip, Detail},
};

const MOST_BAKES: usize = 32;
/// Rows below the selection that are loaded before they are asked for: enough to reach the next clip's takes.
const AHEAD: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BakeKey {
    path: String,
    /// Of the asset and its side files.
    content: [Digest; 2],
    take: Option<Digest>,
    own: Option<usize>,
    has_mesh: bool,
}

#[derive(Default)]
pub struct Bakes {
    /// The latest last.
    bakes: VecDeque<(BakeKey, Result<BakedClip>)>,
    loading: HashSet<BakeKey>,
    /// The assets that were read out of turn, and when that ended.
    reads: HashMap<String, Option<Result<Instant>>>,
    /// Of own clips, which have no take to hold them. By path and content, and `None` until they come.
    findings: HashMap<(String, Digest), Option<Vec<Finding>>>,
}

impl BakeKey {
    fn of(subject: Subject, has_mesh: bool) -> Self {
        let Subject { asset, take, own, .. } = subject;
        Self { path: asset.path.clone(), content: [asset.input.content, asset.input.side_files], take, own, has_mesh }
    }
}

impl Bakes {
    /// With the mesh if that has come, as a baked clip with one does for both.
    pub fn get(&self, subject: Subject) -> Option<&Result<BakedClip>> {
        self.find(&BakeKey::of(subject, true)).or_else(|| self.find(&BakeKey::of(subject, false)))
    }

    /// Whether the asset was read out of turn after a plan was begun.
    pub fn was_read(&self, asset: &Asset, since: Instant) -> bool {
        matches!(self.reads.get(&asset.path), Some(Some(Ok(when))) if *when >= since)
    }

    pub fn read_error(&self, path: &str) -> Option<&Error> {
        self.reads.get(path)?.as_ref()?.as_ref().err()
    }

    pub fn forget_failures(&mut self) {
        self.bakes.retain(|(_, baked)| baked.is_ok());
        self.reads.clear();
    }

    fn find(&self, key: &BakeKey) -> Option<&Result<BakedClip>> {
        self.bakes.iter().find(|(other, _)| other == key).map(|(_, baked)| baked)
    }
}

impl App {
    pub fn baked(&self) -> Option<&BakedClip> {
        self.bakes.get(self.subject()?)?.as_ref().ok()
    }

    /// Those of the clip, worst first, or with no clip those of the rig. `None` while they are not known.
    pub fn findings<'a>(&'a self, subject: Subject<'a>) -> Option<Vec<&'a Finding>> {
        let (asset, scan) = (subject.asset, subject.asset.scan.done()?);
        let mut findings: Vec<&Finding> = match (subject.take, subject.own) {
            (Some(_), _) => subject.made()?.1.findings.iter().collect(),
            (None, Some(own)) => {
                let clip = scan.clips.get(own)?;
                let all = self.bakes.findings.get(&(asset.path.clone(), asset.input.content))?.as_ref()?;
                let name = if clip.is_unnamed { "" } else { &clip.name };
                all.iter().filter(|finding| finding.clip.as_deref() == Some(name)).collect()
            }
            (None, None) => scan.findings.iter().collect(),
        };
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        Some(findings)
    }

    /// What is in the viewport may use either lane. The rest keeps to the second, so that the first is soon free.
    pub fn load_what_is_missing(&mut self) {
        let ahead = self.tree.rows.iter().skip(self.tree.cursor.index + 1).take(AHEAD).map(|row| &row.item);
        let ahead: Vec<Item> = ahead.filter(|item| !item.path.ends_with('/')).cloned().collect();
        let in_viewport: Vec<Item> = self.tree.showing().into_iter().chain(&self.viewport.panes).cloned().collect();
        for lane in 0..2 {
            if !self.background.is_loading[lane] {
                let mut load = in_viewport.iter().find_map(|item| self.load_of(item));
                if lane == 1 && !self.background.is_loading[0] {
                    load = load
                        .or_else(|| self.check_own_clips())
                        .or_else(|| ahead.iter().find_map(|item| self.load_of(item)));
                }
                load.into_iter().for_each(|load| self.background.load(lane, load));
            }
        }
    }

    pub fn keep_loaded(&mut self, loaded: Loaded) -> Result<()> {
        match loaded {
            Loaded::Asset(path, asset) => {
                self.bakes.reads.insert(path, Some(asset.as_ref().map(|_| Instant::now()).map_err(Error::clone)));
                return asset.map_or(Ok(()), |asset| self.adopt_asset(*asset));
            }
            Loaded::Clip(key, baked) => {
                self.bakes.loading.remove(&key);
                self.bakes.bakes.push_back((key, baked.map(|baked| *baked)));
                if self.bakes.bakes.len() > MOST_BAKES {
                    let is_in_viewport = |key: &BakeKey| {
                        let mut subjects = self.viewport.panes.iter().filter_map(|item| item.subject(&self.plan));
                        subjects.any(|subject| BakeKey::of(subject, key.has_mesh) == *key)
                    };
                    let oldest = self.bakes.bakes.iter().position(|(key, _)| !is_in_viewport(key));
                    self.bakes.bakes.remove(oldest.unwrap_or(0));
                }
            }
            Loaded::Findings(key, findings) => drop(self.bakes.findings.insert(key, findings)),
        }
        Ok(())
    }

    /// The next thing that the item lacks, which is then noted as on its way.
    fn load_of(&mut self, item: &Item) -> Option<Load> {
        if self.plan.asset(&item.path).is_none_or(Asset::is_unread) {
            if self.bakes.reads.contains_key(&item.path) {
                return None;
            }
            let (project, path) = (self.project.clone(), item.path.clone());
            self.bakes.reads.insert(path.clone(), None);
            return Some(Box::new(move |worker| {
                Loaded::Asset(path.clone(), Asset::read(&project, &path, worker).map(Box::new))
            }));
        }
        let subject = item.subject(&self.plan).filter(|subject| subject.asset.scan.done().is_some())?;
        let key = BakeKey::of(subject, self.viewport.shows_mesh);
        let is_there = if key.has_mesh { self.bakes.find(&key) } else { self.bakes.get(subject) }.is_some();
        if is_there || !self.bakes.loading.insert(key.clone()) {
            return None;
        }
        let take = subject.take.map(|take| Motion::take(&self.project, subject.asset, take));
        let motion = take.or(subject.own.map(Motion::Own)).unwrap_or(Motion::Rest);
        let of_mesh = if self.graphics.is_some() { Detail::Full } else { Detail::Silhouette };
        let job = BakeClip::of(subject.asset, motion, if key.has_mesh { of_mesh } else { Detail::Skeleton });
        Some(Box::new(move |worker| Loaded::Clip(key, worker.run(&job).map(Box::new))))
    }

    fn check_own_clips(&mut self) -> Option<Load> {
        let asset = self.subject().filter(|subject| subject.own.is_some())?.asset;
        let key = (asset.path.clone(), asset.input.content);
        let job = (!self.bakes.findings.contains_key(&key)).then(|| self.project.check_of(&asset.input.file))?;
        self.bakes.findings.insert(key.clone(), None);
        Some(Box::new(move |worker| Loaded::Findings(key, worker.run(&job).ok().map(|checked| checked.findings))))
    }
}
