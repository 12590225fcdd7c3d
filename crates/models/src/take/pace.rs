//! Tells the weak samples from the others. The checks cannot: a sample that hardly moves breaks no rule.

use rigline_anim::motion::quantile;

use super::Sequence;

// In warnings of the checks.
/// For a brisk action that is half as quick as the quickest sample.
const TIMID: f64 = 2.0;
/// For any other that is twice or half as quick as the usual sample.
const ODD: f64 = 2.0;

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
