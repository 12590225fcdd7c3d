//! How a slot's takes are made, and the keys that they are stored under.

use std::collections::HashSet;

use rigline_base::error::{Error, Result};
use rigline_models::{Constraints, GenerateOptions};
use serde_json::json;

use super::{
    Asset,
    wants::{Planner, Want},
};
use crate::pipeline::{
    Decision, Digest,
    source::Source,
    store::{Key, Step},
    task::{Making, Order},
};

pub struct Recipe<'a> {
    asset: &'a Asset,
    want: &'a Want<'a>,
    /// The prompt, or the source clip's motion.
    pub origin: Digest,
    /// See [`Decision::source_files`].
    source_files: Option<Digest>,
    /// Of the first take.
    making: Making,
    key: Key,
    /// The joint map.
    map: Option<Digest>,
}

impl<'a> Recipe<'a> {
    /// `None` while the asset that has the source clip has yet to be read. `decisions` are the slot's.
    pub fn of(planner: &Planner, asset: &'a Asset, want: &'a Want, decisions: &[&Decision]) -> Result<Option<Self>> {
        asset.survey.error().cloned().map_or(Ok(()), Err)?;
        let (map_file, map) = want.job.and_then(|(name, _)| planner.maps.get(name.as_str())).cloned().unzip();
        let mut settings = json!({ "asset": asset.survey_step.key.settings, "repairs": want.repairs, "map": map });
        let mut key = asset.input.key();
        let (origin, source_files, making) = match &want.source {
            Source::Prompt { prompt, keep } => {
                let usual = want.job.and_then(|(_, job)| Some(job.generate.as_ref()?.request())).unwrap_or_default();
                let request = GenerateOptions {
                    prompt: prompt.clone(),
                    seconds: want.seconds,
                    constraints: Constraints { keep: keep.clone() },
                    ..usual
                };
                (settings["request"], settings["model"]) = (json!(request), json!(planner.project.model_name()));
                key.clips = match (keep, asset.survey.done()) {
                    (None, _) => Digest::of(prompt),
                    (Some(_), None) => return Ok(None),
                    (Some(keep), Some(survey)) => {
                        Digest::of_settings(&(prompt, keep, survey.find_clip(&keep.clip).map(|(_, motion)| motion)))
                    }
                };
                // With no model the takes stay due, and `work` says why it cannot make them.
                key.model = planner.project.model().map(|model| Digest::of(model.card().hash)).unwrap_or_default();
                let making = Making::Generate { request, model: planner.project.model_folder() };
                (key.clips, keep.as_ref().map(|_| asset.input.files()), making)
            }
            Source::Clip { asset: other, clip: name } => {
                let from = other.as_ref().map_or(Some(asset), |path| planner.asset(path));
                if from.is_some_and(Asset::is_unread) {
                    return Ok(None);
                }
                let found = from.and_then(|from| Some((from, from.survey.done()?.find_clip(name)?)));
                let (from, (clip, motion)) = found.ok_or_else(|| source_is_gone(asset, want))?;
                let files = from.input.files();
                key.clips = Digest::of(&(name, motion, files));
                let retarget = |_| Making::Retarget { source: from.input.clone(), clip, map: map_file };
                (motion, Some(files), other.as_ref().map_or(Making::Keep(clip), retarget))
            }
        };
        key.settings = Digest::of_settings(&settings);
        let of_these_files = decisions.iter().filter(|d| d.source == want.source && d.source_files == source_files);
        let origin = of_these_files.max_by_key(|decision| decision.is_approval()).map_or(origin, |d| d.origin);
        Ok(Some(Self { asset, want, origin, source_files, making, key, map }))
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
        Order { step, clip: clip.clone(), making, repairs: repairs.to_vec(), attempt, source_files: self.source_files }
    }
}

fn source_is_gone(asset: &Asset, want: &Want) -> Error {
    let cause = format!("the source of `{}` is gone or unreadable: {}", want.clip, want.source);
    Error::new(cause, "put it back, or drop the slot with `rigline queue cancel`").in_file(&asset.input.file)
}
