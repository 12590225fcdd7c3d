//! Rules that turn a scene into findings.
//!
//! [`check_scene`] checks all of one, and [`check_rig`] and a [`Checker`] its parts.

mod capture;
mod finding;
mod footing;
mod ground;
mod joints;
mod pieces;
mod remedies;
mod rig;
mod settings;
mod skin;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, ops::RangeInclusive};

use finding::Fault;
pub use finding::{Finding, Rule, Severity};
use footing::Footing;
pub use remedies::{REMEDIES, left_after, repairs_for};
use rigline_scene::{Clip, Notes, Scene};
pub use settings::Settings;

use crate::{
    anatomy::{Anatomy, Overrides},
    motion::{Intent, Playback, Signal, Stillness, calibration_frames, collision::BodyShape},
};

/// The findings of the rig, and then of each clip. `notes` are those of loading the scene.
pub fn check_scene(scene: &Scene, overrides: &Overrides, notes: &Notes, settings: &Settings) -> Vec<Finding> {
    let anatomy = scene.clips.first().and_then(|_| Anatomy::with(scene, overrides).ok());
    let checker = Checker::new(scene, anatomy.as_ref(), settings);
    let clips = scene.clips.iter().flat_map(|clip| checker.check(clip));
    check_rig(scene, notes, settings).into_iter().chain(clips).collect()
}

/// Notes the gross faults of clips that a command is about to write, one line for each rule.
pub fn note_errors(scene: &Scene, anatomy: Option<&Anatomy>, clips: &[Clip], notes: &mut Notes) {
    // The rules about the skin find no errors, so the mesh is not measured.
    let checker = Checker { scene, anatomy, settings: &Settings::default(), shape: None, wants_warnings: false };
    for clip in clips {
        let pieces = pieces::pieces(clip);
        let is_whole = pieces.len() == 1;
        let mut findings: Vec<_> = pieces.flat_map(|piece| checker.check(&piece)).collect();
        // A piece of a clip may hold still, and need not loop.
        findings.retain(|finding| is_whole || !matches!(finding.rule, Rule::Frozen | Rule::LoopSeam));
        for rule in findings.iter().filter(|f| f.is_error()).map(|f| f.rule.to_string()).collect::<BTreeSet<_>>() {
            notes.add(
                format!("clips fail the check `{rule}`; run `rigline check` on the output to see where"),
                &clip.name,
            );
        }
    }
}

/// `notes` are those of loading the scene, which mends some faults.
pub fn check_rig(scene: &Scene, notes: &Notes, settings: &Settings) -> Vec<Finding> {
    let faults = [
        (Rule::Weights, rig::weights(scene, notes, settings.limit(Rule::Weights))),
        (Rule::Influences, rig::influences(scene, settings.limit(Rule::Influences))),
        (Rule::Scale, rig::scale(scene, settings.limit(Rule::Scale))),
        (Rule::DuplicateNames, rig::duplicate_names(scene)),
        (Rule::MissingTextures, rig::missing_textures(scene)),
        (Rule::JointBudget, rig::joint_budget(scene, settings.limit(Rule::JointBudget))),
        (Rule::Naming, settings.pattern().map(|pattern| rig::naming(scene, pattern)).unwrap_or_default()),
    ];
    faults.into_iter().flat_map(|(rule, faults)| finding::of_faults(scene, None, rule, faults, settings)).collect()
}

/// `clip` is made for `scene`, and need not be in it. With no `anatomy`, it can only be found frozen.
pub fn check_clip(scene: &Scene, anatomy: Option<&Anatomy>, clip: &Clip, settings: &Settings) -> Vec<Finding> {
    Checker::new(scene, anatomy, settings).check(clip)
}

/// Checks any number of clips that are made for one scene, and measures its mesh only once.
pub struct Checker<'a> {
    scene: &'a Scene,
    anatomy: Option<&'a Anatomy>,
    settings: &'a Settings,
    /// `None` for a rig with no mesh.
    shape: Option<BodyShape>,
    /// Whether to run the rules that find no errors unless the settings make them.
    wants_warnings: bool,
}

impl<'a> Checker<'a> {
    pub fn new(scene: &'a Scene, anatomy: Option<&'a Anatomy>, settings: &'a Settings) -> Self {
        let meshed = anatomy.filter(|anatomy| anatomy.points.iter().any(|point| point.deforms));
        Self {
            scene,
            anatomy,
            settings,
            shape: meshed.and_then(|anatomy| BodyShape::of(scene, anatomy)),
            wants_warnings: true,
        }
    }

    pub fn check(&self, clip: &Clip) -> Vec<Finding> {
        self.findings(clip, self.anatomy.map(|anatomy| Playback::new(self.scene, anatomy, clip)).as_ref())
    }

    /// The same, for a clip that has been played already.
    pub fn check_playback(&self, playback: &Playback) -> Vec<Finding> {
        self.findings(playback.clip, Some(playback))
    }

    fn findings(&self, clip: &Clip, playback: Option<&Playback>) -> Vec<Finding> {
        let Self { scene, settings, .. } = *self;
        let stillness = Stillness::of(clip);
        let mut faults = vec![(Rule::Frozen, capture::frozen(clip, &stillness, settings.limit(Rule::Frozen)))];
        // A pose says nothing of the ground: it may be the middle of a leap. An additive clip never plays alone.
        let playback = playback.filter(|_| !stillness.is_pose() && !Intent::of(clip).is_additive);
        faults.extend(playback.into_iter().flat_map(|played| self.faults(played)));
        let findings = |(rule, faults)| finding::of_faults(scene, Some(clip), rule, faults, settings);
        faults.into_iter().flat_map(findings).collect()
    }

    fn faults(&self, playback: &Playback) -> [(Rule, Vec<Fault>); 11] {
        let (Playback { scene, anatomy, clip, .. }, limit) = (playback, |rule| self.settings.limit(rule));
        let (signals, footing) = (Signal::all(scene, anatomy, clip), Footing::of(playback));
        let lead_in = calibration_frames(scene, anatomy, clip);
        let mut pops = joints::pops(&signals, limit(Rule::Pop));
        let mut slides = ground::slide(playback, footing, limit(Rule::FootSlide));
        // The snap out of a calibration pose is part of that fault, and only trimming mends it.
        for faults in [&mut pops, &mut slides] {
            faults.retain(|fault| lead_in == 0 || fault.is_after(lead_in));
        }
        let mut dips = ground::penetration(playback, footing, limit(Rule::GroundPenetration));
        let mut overlaps = Vec::new();
        if let Some(shape) = &self.shape {
            dips.extend(skin::penetration(playback, shape, footing, limit(Rule::GroundPenetration)));
            overlaps = skin::self_intersection(playback, shape, limit(Rule::SelfIntersection));
        }
        let warnings = |find: &dyn Fn() -> Vec<Fault>| if self.wants_warnings { find() } else { Vec::new() };
        [
            (Rule::CalibrationPose, capture::calibration_pose(clip, lead_in)),
            (Rule::OffPrompt, capture::off_prompt(clip)),
            (Rule::MissedConstraint, capture::missed_constraints(clip)),
            (Rule::FootSlide, slides),
            (Rule::GroundPenetration, dips),
            (Rule::Hovering, warnings(&|| ground::hovering(playback, footing, limit(Rule::Hovering)))),
            (Rule::SelfIntersection, overlaps),
            (Rule::Pop, pops),
            (Rule::Jitter, warnings(&|| joints::jitter(&signals, limit(Rule::Jitter)))),
            (Rule::LoopSeam, warnings(&|| joints::loop_seam(playback, &signals, limit(Rule::LoopSeam)))),
            (Rule::BoneStretch, warnings(&|| joints::bone_stretch(playback, limit(Rule::BoneStretch)))),
        ]
    }
}

/// Each run of frames whose values are over `limit`, with the highest of them.
fn runs_over(values: &[f64], limit: f64) -> Vec<(RangeInclusive<usize>, f64)> {
    let (mut runs, mut first) = (Vec::new(), 0);
    for run in values.chunk_by(|a, b| (*a > limit) == (*b > limit)) {
        if run[0] > limit {
            runs.push((first..=first + run.len() - 1, run.iter().copied().fold(limit, f64::max)));
        }
        first += run.len();
    }
    runs
}
