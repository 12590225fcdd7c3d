//! Rules that turn a scene into findings.
//!
//! [`check_scene`] checks all of one, and [`check_rig`] and [`check_clip`] its parts.

mod finding;
mod footing;
mod ground;
mod joints;
mod pieces;
mod remedies;
mod rig;
mod settings;
mod stillness;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, ops::RangeInclusive};

use finding::Fault;
pub use finding::{Finding, Rule, Severity};
pub use remedies::{REMEDIES, repairs_for};
use rigline_scene::{Clip, Notes, Scene};
pub use settings::Settings;

use crate::{
    anatomy::{Anatomy, Overrides},
    motion::{Playback, Signal},
};

/// The findings of the rig, and then of each clip. `notes` are those of loading the scene.
pub fn check_scene(scene: &Scene, overrides: &Overrides, notes: &Notes, settings: &Settings) -> Vec<Finding> {
    let anatomy = scene.clips.first().and_then(|_| Anatomy::with(scene, overrides).ok());
    let clips = scene.clips.iter().flat_map(|clip| check_clip(scene, anatomy.as_ref(), clip, settings));
    check_rig(scene, notes, settings).into_iter().chain(clips).collect()
}

/// Notes the gross faults of clips that a command is about to write, one line for each rule.
pub fn note_errors(scene: &Scene, anatomy: Option<&Anatomy>, clips: &[Clip], notes: &mut Notes) {
    for clip in clips {
        let pieces = pieces::pieces(clip);
        let is_whole = pieces.len() == 1;
        let mut findings: Vec<_> =
            pieces.flat_map(|piece| check_clip(scene, anatomy, &piece, &Settings::default())).collect();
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
    let playback = anatomy.map(|anatomy| Playback::new(scene, anatomy, clip));
    clip_findings(scene, clip, playback.as_ref(), settings)
}

/// The same, for a clip that has been played already.
pub fn check_playback(playback: &Playback, settings: &Settings) -> Vec<Finding> {
    clip_findings(playback.scene, playback.clip, Some(playback), settings)
}

fn clip_findings(scene: &Scene, clip: &Clip, playback: Option<&Playback>, settings: &Settings) -> Vec<Finding> {
    let limit = |rule| settings.limit(rule);
    let stillness = stillness::Stillness::of(clip);
    let mut faults = vec![(Rule::Frozen, stillness.frozen(clip, limit(Rule::Frozen)))];
    // A pose says nothing of the ground: it may be the middle of a leap.
    if let Some(playback) = playback.filter(|_| !stillness.is_pose()) {
        let (signals, footing) = (Signal::all(scene, playback.anatomy, clip), footing::Footing::of(playback));
        faults.extend([
            (Rule::FootSlide, ground::slide(playback, footing, limit(Rule::FootSlide))),
            (Rule::GroundPenetration, ground::penetration(playback, footing, limit(Rule::GroundPenetration))),
            (Rule::Hovering, ground::hovering(playback, footing, limit(Rule::Hovering))),
            (Rule::Pop, joints::pops(&signals, limit(Rule::Pop))),
            (Rule::Jitter, joints::jitter(&signals, limit(Rule::Jitter))),
            (Rule::LoopSeam, joints::loop_seam(playback, &signals, limit(Rule::LoopSeam))),
            (Rule::BoneStretch, joints::bone_stretch(playback, limit(Rule::BoneStretch))),
        ]);
    }
    faults
        .into_iter()
        .flat_map(|(rule, faults)| finding::of_faults(scene, Some(clip), rule, faults, settings))
        .collect()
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
