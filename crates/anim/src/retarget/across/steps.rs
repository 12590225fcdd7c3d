//! Makes a foot or a hand take each step of the source's at the target's stride.
//!
//! It is not judged to be planted or not: it stands still when the source's does, and rides a treadmill when that does.
//! What this moves it from where its limb would put it fades as it travels, so that a swinging limb has the source's pose.

use glam::DVec3;

use super::{limbs::LimbPair, rig::RetargetRig};
use crate::motion::BodyPose;

/// A correction fades over so much travel, in lengths of the limb.
const FADE: f64 = 0.25;

/// For each frame, how far the limb's end is to be moved over the floor. `clips` are the source's poses and the
/// target's, and `grip` says for a frame, from 0 to 1, how far the floor holds the limb.
pub fn corrections(
    target: &RetargetRig,
    limb: &LimbPair,
    scale: f64,
    clips: [&[BodyPose]; 2],
    grip: impl Fn(usize) -> f64,
) -> Vec<DVec3> {
    let (from, length, played) = (&limb.chains[0], limb.chains[1].length(target), clips[0]);
    let step = |frame: usize| {
        let step = Step::new(limb, scale, length, clips, frame);
        Step { shortfall: step.shortfall * grip(frame - 1).min(grip(frame)), ..step }
    };
    let steps: Vec<Step> = (1..played.len()).map(step).collect();
    let stance = |pose: &BodyPose| pose.positions[from.toe] - pose.positions[from.bones[0]];
    let loops = stance(&played[0]).distance(stance(&played[played.len() - 1])) * scale < 0.01 * length;

    let pass = |steps: &[&Step], sign: f64| {
        let advance = |slip: DVec3, step: &&Step| (slip + step.shortfall * sign) * step.kept;
        // A loop starts where a few rounds of it end.
        let rounds = std::iter::repeat_n(steps, if loops { 3 } else { 0 });
        let mut slips = vec![rounds.flatten().fold(DVec3::ZERO, advance)];
        steps.iter().for_each(|step| slips.push(advance(slips[slips.len() - 1], step)));
        slips
    };
    // The mean of a pass each way does not lag.
    let forward = pass(&steps.iter().collect::<Vec<_>>(), 1.0);
    let backward = pass(&steps.iter().rev().collect::<Vec<_>>(), -1.0);
    forward.iter().zip(backward.iter().rev()).map(|(a, b)| a.midpoint(*b)).collect()
}

/// From one frame to the next.
struct Step {
    /// How much farther over the floor the end should go than its limb takes it.
    shortfall: DVec3,
    /// The share of its correction that it keeps.
    kept: f64,
}

impl Step {
    fn new(limb: &LimbPair, scale: f64, length: f64, clips: [&[BodyPose]; 2], frame: usize) -> Self {
        let [wanted, own] = [0, 1].map(|side| {
            let (chain, poses) = (&limb.chains[side], clips[side]);
            [chain.end, chain.toe].map(|point| poses[frame].positions[point] - poses[frame - 1].positions[point])
        });
        // The foot pivots on whichever of the ankle and the toe is slower.
        let [ankle, toe] = wanted.map(|step| step.length_squared().powi(2));
        let on_toe = if ankle + toe > 0.0 { ankle / (ankle + toe) } else { 0.5 };
        let [wanted, own] = [wanted, own].map(|[ankle, toe]| ankle.lerp(toe, on_toe));
        let kept = (-wanted.length() * scale / (FADE * length)).exp();
        Self { shortfall: (wanted * scale - own).with_y(0.0), kept }
    }
}
