//! Measures a model against clips that it has not seen. `docs/training.md` defines each figure.

mod features;
mod statistics;

use std::collections::BTreeMap;

use features::Features;
use rigline_anim::{
    anatomy::mean,
    check::{Checker, Finding, Settings},
    motion::Playback,
};
use rigline_base::error::{Error, Result};
use rigline_scene::Clip;
use serde::Serialize;
use statistics::Reference;

use crate::{
    Actor, GenerateOptions, MotionModel,
    clips::{Clips, Entry, Split},
    make_takes,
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

/// Makes so many takes for each held-out clip. Files that fail go into `errors`, and `tick` is called for each clip.
pub fn evaluate(
    model: &dyn MotionModel,
    clips: &Clips,
    (template, takes): (&GenerateOptions, u64),
    errors: &mut Vec<Error>,
    tick: &(dyn Fn() + Sync),
) -> Result<Evaluation> {
    let seeds: Vec<u64> = (0..takes).collect();
    let known = each_clip(clips, Split::Training, errors, |actor, entry, clip| Ok(measure(actor, entry, clip)));
    let held_out = each_clip(clips, Split::HeldOut, errors, |actor, entry, clip| {
        let options = GenerateOptions { prompt: entry.caption().into(), ..template.clone() };
        let takes = match model.understand(&options.prompt) {
            Ok(_) => make_takes(model, *actor, &options, &seeds, &entry.action, &|_, _| {})?,
            Err(_) => Vec::new(),
        };
        tick();
        let takes: Vec<Measured> = takes.iter().map(|take| measure(actor, entry, &take.clip)).collect();
        Ok((measure(actor, entry, clip), takes))
    });
    let (refused, followed): (Vec<_>, Vec<_>) = held_out.into_iter().partition(|(_, takes)| takes.is_empty());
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
        by_action.entry((&clip.entry.family, &clip.entry.action)).or_default().push(clip.features);
    }
    Ok(Evaluation {
        frechet_distance: reference.frechet_distance(&features_of(&generated), &features_of(&real)),
        held_out_error: model.held_out_error(clips)?,
        refused: refused.len(),
        generated: scores(&generated, &reference, reference.diversity(by_prompt.iter())),
        real: scores(&real, &reference, reference.diversity(by_action.values())),
    })
}

/// What `work` makes of each clip that has an action.
fn each_clip<'a, T: Send>(
    clips: &'a Clips,
    split: Split,
    errors: &mut Vec<Error>,
    work: impl Fn(&Actor, &'a Entry, &Clip) -> Result<T> + Sync,
) -> Vec<T> {
    let rigs = clips.each_rig(split, errors, |scene, anatomy, entries| {
        let actor = Actor { scene, anatomy: &anatomy, checks: &Settings::default(), key_poses: &[] };
        let entries = entries.iter().filter(|entry| !entry.action.is_empty());
        entries.map(|entry| work(&actor, entry, entry.clip(scene)?)).collect::<Result<Vec<T>>>()
    });
    rigs.into_iter().flatten().collect()
}

fn measure<'a>(actor: &Actor, entry: &'a Entry, clip: &Clip) -> Measured<'a> {
    let playback = Playback::new(actor.scene, actor.anatomy, clip);
    let is_judged = entry.split == Split::HeldOut;
    let findings = || Checker::new(actor.scene, Some(actor.anatomy), actor.checks).check_playback(&playback);
    let has_error = is_judged && findings().iter().any(Finding::is_error);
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
