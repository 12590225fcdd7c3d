//! Tells the weak samples from the others. The checks cannot: a sample that hardly moves breaks no rule.

use rigline_anim::motion::{BodyPose, quantile};

use super::Sequence;

// In warnings of the checks.
/// For a brisk action that is half as quick as the quickest sample.
const TIMID: f64 = 2.0;
/// For any other that is twice or half as quick as the usual sample.
const ODD: f64 = 2.0;
/// For one that would be still throughout.
const IDLING: f64 = 4.0;

/// A small network blurs what it is unsure of, so the boldest sample of a brisk action is its best. Of any other action,
/// a sample that is far from its fellows is the likeliest mistake.
pub fn penalties(samples: &[Sequence], is_brisk: bool) -> Vec<f64> {
    let paces: Vec<f64> = samples.iter().map(|sample| pace(sample, if is_brisk { 1.0 } else { 0.75 })).collect();
    let (share, weight) = if is_brisk { (1.0, TIMID) } else { (0.4, ODD) };
    let best = quantile(paces.iter().copied(), share);
    paces.iter().map(|pace| weight * (pace / best).log2().abs()).collect()
}

/// How far the fastest point goes in a frame. `share` of the frames are slower.
fn pace(Sequence { poses, .. }: &Sequence, share: f64) -> f64 {
    let steps = poses.windows(2).map(|pair| {
        pair[0].positions.iter().zip(&pair[1].positions).map(|(from, &to)| from.distance(to)).fold(1e-4, f64::max)
    });
    quantile(steps, share).max(1e-4)
}

/// For a sample that is over early, and holds still for the rest of its time.
pub fn idling(sample: &Sequence) -> f64 {
    let slow = 0.12 * pace(sample, 0.95);
    let is_still = |pair: &&[BodyPose]| {
        pair[0].positions.iter().zip(&pair[1].positions).all(|(from, &to)| from.distance(to) < slow)
    };
    let share = sample.poses.windows(2).rev().take_while(is_still).count() as f64 / sample.poses.len() as f64;
    IDLING * (share - 0.2).max(0.0)
}
