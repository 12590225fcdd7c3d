//! The closed loop: draw several clips, repair them, measure them with the checks, and offer the best.

use glam::DVec3;
use rigline_scene::{Clip, Notes, Scene};

use super::{Generated, Model, Provenance, Request};
use crate::{
    anatomy::Anatomy,
    check::{Finding, Settings, Severity, check_clip},
    error::{Error, Result},
    motion::{Playback, Repair, repair},
};

/// Rounds of draws, of which those after the first are made only while every draw has an error.
const ROUNDS: usize = 3;
// A fault of 1 is as bad as one warning.
const ERROR: f64 = 10.0;
/// In body sizes: a planted foot that slides this far is worth a warning.
const SLIDE: f64 = 0.03;
/// In body sizes: takes whose joints are nearer than this on average look alike.
const ALIKE: f64 = 0.03;
/// The poses on which takes are compared.
const GLIMPSES: usize = 12;

/// The best of the draws for one seed.
pub struct Take {
    pub clip: Clip,
    pub provenance: Provenance,
    pub findings: Vec<Finding>,
    /// Lower is better.
    pub fault: f64,
    pub notes: Notes,
    glimpses: Vec<DVec3>,
}

/// A rig to animate, and what its clips are held to.
pub struct Stage<'a> {
    pub scene: &'a Scene,
    pub anatomy: &'a Anatomy,
    pub checks: &'a Settings,
}

impl Model {
    /// The checks go by a clip's `name` too, as in `walk_loop`.
    pub fn generate(&self, stage: &Stage, request: &Request, name: &str) -> Result<Take> {
        request.check()?;
        let (count, rounds) = if request.raw { (1, 1) } else { (self.candidates(), ROUNDS) };
        let mut best: Option<Take> = None;
        for round in 0..rounds {
            let seeds: Vec<u64> = (round * count..(round + 1) * count).map(|n| draw_seed(request.seed, n)).collect();
            for drawn in self.draw(stage.scene, stage.anatomy, request, &seeds)? {
                let take = self.finish(stage, request, name, drawn)?;
                best = best.filter(|best| best.fault <= take.fault).or(Some(take));
            }
            // What an edit keeps may be at fault itself, and a model that draws one at a time is too slow to retry.
            if count == 1 || request.keep.is_some() || best.as_ref().is_some_and(|best| !best.has_failed()) {
                break;
            }
        }
        let mut best = best.ok_or_else(|| Error::new("the model drew nothing", "check that its files are whole"))?;
        if best.has_failed() && count > 1 && request.keep.is_none() {
            let message = format!("all {} draws fail a check, and this is the best; try other words", count * rounds);
            best.notes.add(message, name);
        }
        Ok(best)
    }

    /// What [`Self::generate`] gives for each of `seeds`. A model whose draws do not compete makes them in one batch.
    pub fn generate_all(
        &self,
        stage: &Stage,
        request: &Request,
        seeds: &[u64],
        name: &str,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Vec<Take>> {
        let requests = seeds.iter().map(|&seed| Request { seed, ..request.clone() });
        let Self::Released(model) = self else {
            let take = |(done, request)| {
                progress(done, seeds.len());
                self.generate(stage, &request, name)
            };
            return requests.enumerate().map(take).collect();
        };
        request.check()?;
        let drawn = model.draw(stage.scene, stage.anatomy, request, seeds, progress)?;
        requests.zip(drawn).map(|(request, drawn)| self.finish(stage, &request, name, drawn)).collect()
    }

    fn finish(&self, stage: &Stage, request: &Request, name: &str, drawn: Generated) -> Result<Take> {
        let Stage { scene, anatomy, checks } = *stage;
        let Generated { mut clip, action, is_loop, doubt, notes } = drawn;
        // Repairs and checks spare a clip whose name says that it leaves the ground.
        clip.name = format!("{} {name}", action.as_deref().unwrap_or(&request.prompt));
        if !request.raw {
            let mut repairs = self.repairs(request);
            let has_floor_root = scene.ancestors(anatomy.points[0].node).any(|node| scene.nodes[node].is_joint);
            repairs.extend((request.root_motion && has_floor_root).then_some(Repair::ExtractRootMotion));
            repair(scene, anatomy, &mut clip, &repairs)?;
        }
        if let Some(keep) = &request.keep {
            clip = keep.find(scene, anatomy)?.restore(scene, &clip);
        }
        clip.name = name.into();
        let provenance = Provenance {
            version: Provenance::VERSION,
            request: Request { is_loop: request.is_loop || is_loop && !request.raw, ..request.clone() },
            action,
            model: self.name().into(),
            model_hash: self.hash().into(),
            licence: self.licence().into(),
        };
        provenance.record_in(&mut clip);

        let findings = check_clip(scene, Some(anatomy), &clip, checks);
        let playback = Playback::new(scene, anatomy, &clip);
        let slide = playback.contacts.longest_slide();
        let fault = findings.iter().map(weight).sum::<f64>() + (slide / SLIDE).min(1.0) + doubt;
        let glimpse = |index: usize| playback.poses[index * (playback.poses.len() - 1) / GLIMPSES].positions.clone();
        let glimpses = (0..GLIMPSES).flat_map(glimpse).collect();
        Ok(Take { clip, provenance, findings, fault, notes, glimpses })
    }
}

impl Take {
    fn has_failed(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// From 1 for the same motion, down to 0 for one that is plainly different.
    fn likeness(&self, other: &Self) -> f64 {
        let gaps = self.glimpses.iter().zip(&other.glimpses).map(|(a, &b)| a.distance(b));
        (1.0 - gaps.sum::<f64>() / self.glimpses.len() as f64 / ALIKE).max(0.0)
    }
}

/// Best first, where a take counts as worse for being like one before it.
pub fn rank(takes: Vec<Take>) -> Vec<Take> {
    let mut left: Vec<(Take, f64)> = takes.into_iter().map(|take| (take, 0.0)).collect();
    let mut ranked = Vec::new();
    let cost = |(take, likeness): &(Take, f64)| take.fault + 2.0 * likeness;
    while let Some(next) = (0..left.len()).min_by(|&a, &b| cost(&left[a]).total_cmp(&cost(&left[b]))) {
        let (take, _) = left.remove(next);
        left.iter_mut().for_each(|(other, likeness)| *likeness = likeness.max(take.likeness(other)));
        ranked.push(take);
    }
    ranked
}

fn weight(finding: &Finding) -> f64 {
    match finding.severity {
        Severity::Error => ERROR,
        Severity::Warning => 1.0,
        Severity::Info => 0.0,
    }
}

/// The first draw has the seed itself. The others are far from it, so that neighbouring seeds share none.
fn draw_seed(seed: u64, draw: usize) -> u64 {
    seed.wrapping_add((draw as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}
