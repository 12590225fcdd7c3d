//! How a slot's takes are made, and the keys that they are stored under.

use std::collections::HashSet;

use super::{
    Asset,
    wants::{Planner, Want},
};
use crate::{
    error::{Error, Result},
    pipeline::{
        Digest,
        source::Source,
        store::{Key, Progress, Step},
        task::{Making, Order},
    },
    unimate::Request,
};

pub struct Recipe<'a> {
    asset: &'a Asset,
    want: &'a Want<'a>,
    /// The prompt, or the source clip's motion.
    pub origin: Digest,
    /// Of the first take.
    making: Making,
    key: Key,
    /// The joint map.
    map: Option<Digest>,
}

impl<'a> Recipe<'a> {
    /// `None` while the asset that has the source clip has yet to be read.
    pub fn of(planner: &Planner, asset: &'a Asset, want: &'a Want) -> Result<Option<Self>> {
        asset.survey.error().cloned().map_or(Ok(()), Err)?;
        let map = want.job.and_then(|(name, _)| planner.maps.get(name.as_str()));
        let settings = Digest::of(&(asset.survey_step.key.settings, want.seconds, want.repairs, map.map(|map| map.1)));
        let mut key = Key { settings, ..asset.input.key() };
        let (origin, making) = match &want.source {
            Source::Prompt { prompt, keep } => {
                let usual = want.job.and_then(|(_, job)| Some(job.generate.as_ref()?.request())).unwrap_or_default();
                key.settings =
                    Digest::of(&(settings, usual.is_loop, usual.root_motion, usual.raw, usual.sampler, usual.steps));
                key.clips = Digest::of(prompt);
                if let Some(keep) = keep {
                    let Some(survey) = asset.survey.done() else { return Ok(None) };
                    key.clips = Digest::of(&(prompt, keep, survey.find_clip(&keep.clip).map(|(_, motion)| motion)));
                }
                // With no model the takes stay due, and `work` says why it cannot make them.
                key.model = planner.project.model().map(|model| Digest::of(model.hash())).unwrap_or_default();
                let request = Request { prompt: prompt.clone(), seconds: want.seconds, keep: keep.clone(), ..usual };
                (key.clips, Making::Generate { request, model: planner.project.model_folder() })
            }
            Source::Clip { asset: other, clip } => {
                let from = other.as_ref().map_or(Some(asset), |path| planner.asset(path));
                if from.is_some_and(|from| matches!(from.survey, Progress::Due(_))) {
                    return Ok(None);
                }
                let found = from.and_then(|from| Some((from, from.survey.done()?.find_clip(clip)?)));
                let (from, (clip, motion)) = found.ok_or_else(|| source_is_gone(asset, want))?;
                key.clips = Digest::of(&(clip, from.input.key()));
                let retarget =
                    |_| Making::Retarget { source: from.input.clone(), clip, map: map.map(|map| map.0.clone()) };
                (motion, other.as_ref().map_or(Making::Keep(clip), retarget))
            }
        };
        Ok(Some(Self { asset, want, origin, making, key, map: map.map(|map| map.1) }))
    }

    /// The asset's own clip that the slot stands for.
    pub fn own_clip(&self) -> Option<usize> {
        match (&self.making, &self.want.source) {
            (Making::Keep(own), Source::Clip { clip, .. }) if *clip == self.want.clip => Some(*own),
            _ => None,
        }
    }

    /// Every take that could be made and was not rejected: one for each seed of a prompt, or the only one of a clip.
    pub fn orders(&self, rejected: &HashSet<Digest>) -> impl Iterator<Item = Order> {
        let count = if matches!(self.making, Making::Generate { .. }) { u64::MAX } else { 1 };
        let orders = (0..count).map(|number| self.order(self.want.seed.wrapping_add(number)));
        orders.filter(|order| !rejected.contains(&order.attempt))
    }

    fn order(&self, seed: u64) -> Order {
        let (Want { clip, repairs, .. }, mut making) = (self.want, self.making.clone());
        let attempt = if let Making::Generate { request, .. } = &mut making {
            request.seed = seed;
            Digest::of(&(self.origin, seed))
        } else {
            Digest::of(&(self.origin, repairs, self.map))
        };
        let step = Step { id: Digest::of(&("take", &self.asset.path, clip, seed)), key: self.key };
        Order { step, clip: clip.clone(), making, repairs: repairs.to_vec(), attempt }
    }
}

fn source_is_gone(asset: &Asset, want: &Want) -> Error {
    let cause = format!("the source of `{}` is gone or unreadable: {}", want.clip, want.source);
    Error::new(cause, "put it back, or drop the slot with `rigline queue cancel`").in_file(&asset.input.file)
}
