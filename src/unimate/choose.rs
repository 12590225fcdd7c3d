//! The closed loop: draw several clips, repair them, measure them with the checks, and offer the best.

use glam::DVec3;
use rigline_scene::{Clip, Notes, Scene};

use super::{Generated, Model, Provenance, Request, starter};
use crate::{
    anatomy::Anatomy,
    check::{Finding, Settings, Severity, check_playback},
    error::{Error, Result},
    motion::{Playback, Repair, repair},
};

/// The starter's draws that compete in a round.
const CANDIDATES: usize = 6;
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
    /// A take for each of `seeds`, which stand in for the request's. The checks go by `name` too, as in `walk_loop`.
    pub fn generate_all(
        &self,
        stage: &Stage,
        request: &Request,
        seeds: &[u64],
        name: &str,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Vec<Take>> {
        request.check()?;
        let requests = seeds.iter().map(|&seed| Request { seed, ..request.clone() });
        match self {
            Self::Starter(model) => {
                let take = |(done, request)| {
                    progress(done, seeds.len());
                    self.best_draw(model, stage, &request, name)
                };
                requests.enumerate().map(take).collect()
            }
            // It is too slow for draws to compete, and a GPU makes all the takes at once.
            Self::Released(model) => {
                let drawn = model.draw(stage.scene, stage.anatomy, request, seeds, progress)?;
                requests.zip(drawn).map(|(request, drawn)| self.finish(stage, &request, name, drawn)).collect()
            }
        }
    }

    fn best_draw(&self, model: &starter::Model, stage: &Stage, request: &Request, name: &str) -> Result<Take> {
        let count = if request.raw { 1 } else { CANDIDATES };
        // What an edit keeps may be at fault itself.
        let rounds = if request.raw || request.keep.is_some() { 1 } else { ROUNDS };
        let mut best: Option<Take> = None;
        for round in 0..rounds {
            let seeds: Vec<u64> = (round * count..(round + 1) * count).map(|n| draw_seed(request.seed, n)).collect();
            for drawn in model.draw(stage.scene, stage.anatomy, request, &seeds)? {
                let take = self.finish(stage, request, name, drawn)?;
                best = best.filter(|best| best.fault <= take.fault).or(Some(take));
            }
            if best.as_ref().is_some_and(|best| !best.has_failed()) {
                break;
            }
        }
        let mut best = best.ok_or_else(|| Error::new("the model drew nothing", "check that its files are whole"))?;
        if best.has_failed() && rounds > 1 {
            let message = format!("all {} draws fail a check, and this is the best; try other words", count * rounds);
            best.notes.add(message, name);
        }
        Ok(best)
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

        let playback = Playback::new(scene, anatomy, &clip);
        let (findings, slide) = (check_playback(&playback, checks), playback.contacts.longest_slide());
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
