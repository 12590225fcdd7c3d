//! Tells the weak draws from the others. The checks cannot: a draw that hardly moves breaks no rule.

use super::play::Passage;
use crate::motion::quantile;

// In warnings of the checks.
/// For a brisk action that is half as quick as the quickest draw.
const TIMID: f64 = 2.0;
/// For any other that is twice or half as quick as the usual draw.
const ODD: f64 = 2.0;

/// A small network blurs what it is unsure of, so the boldest draw of a brisk action is its best. Of any other action,
/// a draw that is far from its fellows is the likeliest mistake.
pub fn doubts(draws: &[Passage], is_brisk: bool) -> Vec<f64> {
    let paces: Vec<f64> = draws.iter().map(|draw| pace(draw, if is_brisk { 1.0 } else { 0.75 })).collect();
    let (share, weight) = if is_brisk { (1.0, TIMID) } else { (0.4, ODD) };
    let best = quantile(paces.iter().copied(), share);
    paces.iter().map(|pace| weight * (pace / best).log2().abs()).collect()
}

/// How far the fastest point goes in a frame. `share` of the frames are slower.
fn pace(Passage { poses, .. }: &Passage, share: f64) -> f64 {
    let steps = poses.windows(2).map(|pair| {
        pair[0].positions.iter().zip(&pair[1].positions).map(|(from, &to)| from.distance(to)).fold(1e-4, f64::max)
    });
    quantile(steps, share).max(1e-4)
}
