//! Measures a model of either kind against clips that it has not seen. `docs/training.md` defines each figure.

mod features;
mod statistics;

use std::{collections::BTreeMap, path::PathBuf};

use features::Features;
use rayon::prelude::*;
use serde::Serialize;
use statistics::Reference;

use super::{
    Model, Request, Stage,
    clips::{Clips, Entry, Split},
    train,
};
use crate::{
    anatomy::mean,
    check::{Finding, Settings, check_clip},
    error::{Error, Result},
    motion::Playback,
};

#[derive(Debug, Serialize)]
pub struct Evaluation {
    pub frechet_distance: f64,
    /// The training loss on the held-out clips, for a starter model.
    pub held_out_error: Option<f64>,
    /// Held-out clips whose captions the model cannot follow.
    pub refused: usize,
    pub generated: Scores,
    pub real: Scores,
}

#[derive(Debug, Serialize)]
pub struct Scores {
    pub clips: usize,
    pub diversity: Option<f64>,
    pub prompt_agreement: f64,
    pub foot_slide: f64,
    pub without_errors: f64,
}

/// One clip, real or generated.
struct Measured<'a> {
    entry: &'a Entry,
    features: Features,
    foot_slide: Option<f64>,
    has_error: bool,
}

/// Makes `seeds` takes for each held-out clip. Files that fail go into `errors`, and `tick` is called for each clip.
pub fn evaluate(
    model: &Model,
    clips: &Clips,
    (template, seeds): (&Request, u64),
    errors: &mut Vec<Error>,
    tick: &(dyn Fn() + Sync),
) -> Result<Evaluation> {
    let checks = Settings::default();
    let each = |split: Split, errors: &mut Vec<Error>, seeds: u64| {
        let rig = |(file, entries): &(PathBuf, Vec<_>)| {
            let (scene, anatomy) = clips.open(file)?;
            let stage = Stage { scene: &scene, anatomy: &anatomy, checks: &checks };
            let mut pairs = Vec::new();
            for &entry in entries.iter().filter(|entry: &&&Entry| !entry.action.is_empty()) {
                let take = |seed| {
                    let request = Request { prompt: entry.caption().into(), seed, ..template.clone() };
                    Ok(measure(&stage, entry, &model.generate(&stage, &request, &entry.action)?.clip))
                };
                let seeds = (0..seeds).filter(|_| model.understand(entry.caption()).is_ok());
                pairs.push((measure(&stage, entry, entry.clip(&scene)?), seeds.map(take).collect::<Result<Vec<_>>>()?));
                (split == Split::HeldOut).then(tick);
            }
            Ok(pairs)
        };
        let in_file = |pair: &(PathBuf, Vec<_>)| rig(pair).map_err(|error: Error| error.in_file(&pair.0));
        let rigs: Vec<_> = clips.by_file(split).par_iter().map(in_file).collect();
        rigs.into_iter().filter_map(|rig| rig.map_err(|error| errors.push(error)).ok()).flatten().collect::<Vec<_>>()
    };
    let known: Vec<Measured> = each(Split::Training, errors, 0).into_iter().map(|(real, _)| real).collect();
    let (refused, followed): (Vec<_>, Vec<_>) =
        each(Split::HeldOut, errors, seeds).into_iter().partition(|(_, takes)| takes.is_empty());
    if followed.is_empty() {
        let remedy = "give it a `val` split, or two clips of an action that the model knows";
        return Err(errors
            .pop()
            .unwrap_or(Error::new("it has no held-out clip to judge by", remedy).in_file(&clips.source)));
    }

    let reference = Reference::new(known.iter().map(|clip| (clip.entry.action.clone(), clip.features)).collect());
    let (real, takes): (Vec<Measured>, Vec<Vec<Measured>>) = followed.into_iter().unzip();
    let by_prompt: Vec<Vec<Features>> = takes.iter().map(|takes| features_of(takes)).collect();
    let generated: Vec<Measured> = takes.into_iter().flatten().collect();
    let mut by_action = BTreeMap::<_, Vec<Features>>::new();
    for clip in known.iter().chain(&real) {
        // A folder often has a file for each clip, and its families are its skeletons.
        let rig = &clip.entry.family;
        by_action.entry((rig, &clip.entry.action)).or_default().push(clip.features);
    }
    Ok(Evaluation {
        frechet_distance: reference.frechet_distance(&features_of(&generated), &features_of(&real)),
        held_out_error: model
            .as_starter()
            .and_then(|model| train::held_out_error(model, clips).transpose())
            .transpose()?,
        refused: refused.len(),
        generated: scores(&generated, &reference, reference.diversity(by_prompt.iter())),
        real: scores(&real, &reference, reference.diversity(by_action.values())),
    })
}

fn measure<'a>(stage: &Stage, entry: &'a Entry, clip: &rigline_scene::Clip) -> Measured<'a> {
    let playback = Playback::new(stage.scene, stage.anatomy, clip);
    let is_judged = entry.split == Split::HeldOut;
    let has_error =
        is_judged && check_clip(stage.scene, Some(stage.anatomy), clip, stage.checks).iter().any(Finding::is_error);
    Measured { entry, features: features::of(&playback), foot_slide: features::foot_slide(&playback), has_error }
}

fn features_of(clips: &[Measured]) -> Vec<Features> {
    clips.iter().map(|clip| clip.features).collect()
}

fn scores(clips: &[Measured], reference: &Reference, diversity: Option<f64>) -> Scores {
    let agrees = |clip: &Measured| reference.action_of(&clip.features) == Some(&clip.entry.action);
    Scores {
        clips: clips.len(),
        diversity,
        prompt_agreement: mean(clips.iter().map(|clip| agrees(clip).into())),
        foot_slide: mean(clips.iter().filter_map(|clip| clip.foot_slide)),
        without_errors: mean(clips.iter().map(|clip| (!clip.has_error).into())),
    }
}
