//! The one way to make a take: sample, ground, loop, plant, key, enforce the constraints, check, and keep the best.

mod finish;
mod gait;
mod ground;
mod hands;
mod jaw;
mod object;
mod pace;
mod sentence;
mod sequence;
mod tails;
#[cfg(test)]
mod tests;

use ground::Ground;
use hands::Hands;
use jaw::Jaw;
use object::Object;
use rigline_anim::{
    anatomy::{Anatomy, Character},
    check::{Checker, Finding, Settings, Severity},
    motion::{BodyPose, collision::BodyShape},
};
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Notes, Scene};
use sequence::Sequence;

use crate::{Direction, GenerateOptions, MotionModel, Provenance, Request, Sample, Segment};

/// The samples of a small network that compete for a take in each round.
const CANDIDATES: usize = 10;
/// Rounds after the first are sampled only while every candidate has an error.
const ROUNDS: usize = 3;
/// The penalty for an error, where that for a warning is 1.
const ERROR: f64 = 10.0;
/// The penalty for each unit by which a sample's agreement with its prompt falls short.
const DISAGREEMENT: f64 = 15.0;

/// A rig to animate, and what its clips are held to.
#[derive(Clone, Copy)]
pub struct Actor<'a> {
    pub scene: &'a Scene,
    pub anatomy: &'a Anatomy,
    pub checks: &'a Settings,
    /// On this rig, each pose that the options name.
    pub key_poses: &'a [BodyPose],
}

/// The best of the candidates for one seed.
pub struct GeneratedTake {
    pub clip: Clip,
    pub provenance: Provenance,
    pub findings: Vec<Finding>,
    /// Of two takes, the one with the lower penalty is the better. It includes [`penalty_of`] its findings.
    pub penalty: f64,
    pub notes: Notes,
}

/// A take named `name` for each of `seeds`, which stand in for the seed in `options`.
pub fn make_takes(
    model: &dyn MotionModel,
    actor: Actor,
    options: &GenerateOptions,
    seeds: &[u64],
    name: &str,
    progress: &dyn Fn(usize, usize),
) -> Result<Vec<GeneratedTake>> {
    options.check()?;
    let Actor { scene, anatomy, checks, .. } = actor;
    if options.from.is_some() && !model.can_vary() {
        return Err(Error::usage(
            "this model makes no variations",
            "use the embedded model, or keep frames of the clip with an edit",
        ));
    }
    let direction = Direction::find(actor, options)?;
    let timed = &GenerateOptions { seconds: direction.seconds, ..options.clone() };
    let kept = options.constraints.keep.as_ref().map(|keep| keep.find(scene, anatomy)).transpose()?;
    let object = Object::of(scene, anatomy, options);
    object.iter().try_for_each(Object::check_direction)?;
    let (object, is_body) = (object.as_ref(), !options.raw && object.is_none());
    let anatomy = object.map_or(anatomy, Object::anatomy);
    let shape = BodyShape::of(scene, anatomy).filter(|shape| shape.stands_on_skin() && is_body);
    let character = is_body.then(|| Character::at_rest(scene, anatomy.clone()));
    let ground = character.as_ref().map(Ground::new);
    let hands = character.as_ref().map(|character| Hands::new(character, &options.prompt));
    let jaw = character.as_ref().and_then(|character| Jaw::new(character, &options.prompt));
    let checker = Checker::new(scene, Some(anatomy), checks);
    let request = Request { scene, anatomy, options: timed, kept, direction };
    let maker = Maker { model, asked: options, request, ground, shape, object, hands, jaw, checker, name };
    // A large network makes all its takes in one batch, which costs a GPU little more than one.
    let batches: Vec<&[u64]> = seeds.chunks(if model.is_small() { 1 } else { seeds.len().max(1) }).collect();
    let mut takes = Vec::new();
    for (number, seeds) in batches.iter().enumerate() {
        takes.extend(maker.best_takes(seeds, &|done, all| progress(number * all + done, batches.len() * all))?);
    }
    Ok(takes)
}

/// What findings count against a take.
pub fn penalty_of(findings: &[Finding]) -> f64 {
    let penalty = |finding: &Finding| match finding.severity {
        Severity::Error => ERROR,
        Severity::Warning => 1.0,
        Severity::Info => 0.0,
    };
    findings.iter().map(penalty).fold(0.0, |sum, penalty| sum + penalty)
}

struct Maker<'a> {
    model: &'a dyn MotionModel,
    asked: &'a GenerateOptions,
    request: Request<'a>,
    /// `None` for the network's own output.
    ground: Option<Ground<'a>>,
    /// `None` for that too, and for a rig that has no mesh to stand on.
    shape: Option<BodyShape>,
    /// An object has none of the other steps, which are a creature's.
    object: Option<&'a Object<'a>>,
    hands: Option<Hands>,
    jaw: Option<Jaw>,
    checker: Checker<'a>,
    name: &'a str,
}

impl Maker<'_> {
    fn best_takes(&self, seeds: &[u64], progress: &dyn Fn(usize, usize)) -> Result<Vec<GeneratedTake>> {
        let is_raw = self.request.options.raw;
        let count = if is_raw || !self.model.is_small() { 1 } else { CANDIDATES };
        // What an edit keeps may be at fault itself.
        let rounds = if is_raw || self.request.kept.is_some() { 1 } else { ROUNDS };
        let mut best: Vec<Option<GeneratedTake>> = seeds.iter().map(|_| None).collect();
        for round in 0..rounds {
            let open: Vec<usize> = (0..seeds.len()).filter(|&take| best[take].as_ref().is_none_or(has_error)).collect();
            if open.is_empty() {
                break;
            }
            let of_take = |&take: &usize| (0..count).map(move |n| candidate_seed(seeds[take], round * count + n));
            let candidates: Vec<u64> = open.iter().flat_map(of_take).collect();
            let mut samples = self.model.sample(&self.request, &candidates, progress)?.into_iter();
            for take in open {
                let fellows = self.finish_all(samples.by_ref().take(count).collect(), seeds[take])?;
                best[take] =
                    best[take].take().into_iter().chain(fellows).min_by(|a, b| a.penalty.total_cmp(&b.penalty));
            }
        }
        let announce = |take: Option<GeneratedTake>| {
            let mut take =
                take.ok_or_else(|| Error::new("the model made nothing", "check that its files are whole"))?;
            take.notes.append(self.request.anatomy.notes(self.request.scene));
            if has_error(&take) && rounds > 1 {
                let all = count * rounds;
                take.notes
                    .add(format!("all {all} samples fail a check, and this is the best; try other words"), self.name);
            }
            Ok(take)
        };
        best.into_iter().map(announce).collect()
    }

    /// The candidates of one seed, each with a penalty for how its pace stands out from the others'.
    fn finish_all(&self, mut samples: Vec<Sample>, seed: u64) -> Result<Vec<GeneratedTake>> {
        let drive = |sample: &mut Sample| self.object.map_or(0.0, |object| object.drive(sample));
        let misfits: Vec<f64> = samples.iter_mut().map(drive).collect();
        let sequences: Vec<Sequence> = samples.iter().filter_map(|sample| self.join(&sample.segments)).collect();
        let penalties: Vec<f64> = match samples.iter().map(|sample| sample.agreement).collect::<Option<Vec<f64>>>() {
            Some(agreements) => agreements.iter().map(|agreement| DISAGREEMENT * (1.0 - agreement)).collect(),
            None => pace::penalties(&sequences, samples.iter().all(|sample| sample.is_brisk)),
        };
        let penalties = misfits.into_iter().zip(penalties).map(|(misfit, penalty)| penalty + misfit);
        let finish = |((sample, sequence), penalty): ((Sample, Sequence), f64)| {
            let penalty = penalty + pace::idling(&sequence);
            self.finish(sample, sequence, seed).map(|take| GeneratedTake { penalty: take.penalty + penalty, ..take })
        };
        samples.into_iter().zip(sequences).zip(penalties).map(finish).collect()
    }

    fn join(&self, segments: &[Segment]) -> Option<Sequence> {
        let settled = |segment: &Segment| {
            let mut sequence = Sequence::of(segment);
            self.ground.iter().for_each(|ground| ground.settle(&mut sequence, segment));
            sequence
        };
        segments.iter().map(settled).reduce(|first, next| first.then(self.request.anatomy, next))
    }
}

fn has_error(take: &GeneratedTake) -> bool {
    take.findings.iter().any(Finding::is_error)
}

/// The first candidate has the seed itself. The others are far from it, so that neighbouring seeds share none.
fn candidate_seed(seed: u64, candidate: usize) -> u64 {
    seed.wrapping_add((candidate as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}
