//! Rules about single joints and bones.

use super::{Fault, finding::length, runs_over};
use crate::{
    anatomy::bind_stretches,
    motion::{Intent, Playback, Signal, quantile},
};

// In degrees.
const POP: f64 = 15.0;
const GROSS_SPIKE: f64 = 25.0;
/// Animators snap from pose to pose on purpose, so a jump that stays must be this many times the size of a spike.
const SNAP: f64 = 2.0;
const JITTER: f64 = 1.5;
const SEAM: f64 = 5.0;

const STRETCH: f64 = 1.2;
/// In body sizes. An eyelid, a finger or a toe has less reach than this, and a hand has more.
const SMALL_PART: f64 = 0.085;
/// In body sizes. A shorter bone can double without it showing.
const SHORT_BONE: f64 = 0.04;

pub fn pops(signals: &[Signal], limit: Option<f64>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for signal in signals {
        for pop in signal.pops(limit.unwrap_or(POP)) {
            let snap = if pop.is_stark && pop.returns { 1.0 } else { SNAP };
            if pop.degrees > limit.unwrap_or(POP * snap.max(leeway(signal))) {
                let verb = if pop.returns { "flicks out and back by" } else { "jumps by" };
                let fault = fault(signal, verb, pop.degrees, "mend the key, or try `rigline fix --smooth`");
                let is_gross = pop.is_stark && pop.degrees > GROSS_SPIKE * snap && signal.reach > SMALL_PART;
                faults.push(fault.on(pop.frames).gross_if(is_gross));
            }
        }
    }
    faults
}

pub fn jitter(signals: &[Signal], limit: Option<f64>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for signal in signals {
        for (frames, degrees) in signal.noise(limit.unwrap_or(JITTER * leeway(signal).powi(2))) {
            faults.push(fault(signal, "shakes by", degrees, "try `rigline fix --smooth`").on(frames));
        }
    }
    faults
}

pub fn loop_seam(playback: &Playback, signals: &[Signal], limit: Option<f64>) -> Vec<Fault> {
    let last = playback.poses.len() - 1;
    let open =
        signals.iter().filter(|signal| Intent::of(playback.clip).is_loop && signal.seam() > limit.unwrap_or(SEAM));
    let fault = |signal| fault(signal, "misses its first pose by", signal.seam(), "try `rigline fix --close-loop`");
    open.map(|signal| fault(signal).on(last..=last)).collect()
}

pub fn bone_stretch(playback: &Playback, limit: Option<f64>) -> Vec<Fault> {
    let Playback { scene, anatomy, poses, .. } = playback;
    let (points, limit) = (&anatomy.points, limit.unwrap_or(STRETCH).max(1.001));
    let rest = |(point, parent): (usize, usize)| points[point].rest.distance(points[parent].rest);
    let is_prop = |&node: &usize| scene.nodes[node].mesh.is_some() && scene.nodes[node].skin.is_none();
    let is_socket = |node: usize| is_prop(&node) || scene.children(node).iter().any(is_prop);
    // What hangs from the root, and what holds a rigid part, is often placed by translation and stretches no skin.
    let is_placed =
        |point: usize, parent: usize| points[point].is_detached || parent == 0 || is_socket(points[point].node);
    let is_bone = |&(point, parent): &(usize, usize)| !is_placed(point, parent) && rest((point, parent)) > SHORT_BONE;
    let bones: Vec<(usize, usize)> = anatomy.tree.edges().filter(is_bone).collect();
    let ratio = |frame: usize, (point, parent): (usize, usize)| {
        poses[frame].positions[point].distance(poses[frame].positions[parent]) / rest((point, parent))
    };
    // A body that grows or shrinks as a whole stretches no bone.
    let growth: Vec<f64> = (0..poses.len()).map(|f| quantile(bones.iter().map(|&bone| ratio(f, bone)), 0.5)).collect();

    let (bound, mut faults) = (bind_stretches(scene, &anatomy.overrides), Vec::new());
    for &bone in &bones {
        // A file may rest in a stretched pose, and a bone that is as long as it was skinned stretches no skin.
        let least = |ratio: f64| if (ratio / bound[points[bone.0].node] - 1.0).abs() < 0.02 { 1.0 } else { ratio };
        let ratios: Vec<f64> =
            growth.iter().enumerate().map(|(frame, growth)| least(ratio(frame, bone) / growth)).collect();
        // Scaling a part to nothing is how it is hidden.
        let shrinks: Vec<f64> = ratios.iter().map(|&ratio| if ratio > 0.1 { ratio.recip() } else { 1.0 }).collect();
        for (values, change) in [(&ratios, "longer"), (&shrinks, "shorter")] {
            for (frames, ratio) in runs_over(values, limit) {
                let what = format!("ends a bone that is {ratio:.2} times {change} than at rest");
                let remedy = "remove its translation or scale keys, unless the stretch is meant";
                faults.push(Fault::new(ratio, what, remedy).at(points[bone.0].node).on(frames));
            }
        }
    }
    faults
}

/// A small part must do more before it shows.
fn leeway(signal: &Signal) -> f64 {
    if signal.reach > SMALL_PART { 1.0 } else { 2.0 }
}

fn fault(signal: &Signal, verb: &str, degrees: f64, remedy: &'static str) -> Fault {
    let (value, size) = match signal.metres_a_degree {
        Some(metres) => (degrees * metres, length(degrees * metres)),
        None => (degrees, format!("{degrees:.1} degrees")),
    };
    Fault::new(value, format!("{verb} {size}"), remedy).at(signal.node)
}
