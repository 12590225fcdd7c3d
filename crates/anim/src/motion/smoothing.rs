//! Easing and blurring.

use glam::DVec3;

/// From 0 to 1, starting and ending gently.
pub fn ease(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

/// A Gaussian blur. Past each end the values are mirrored through it, so both ends and steady motion stay as they are.
pub fn blur(values: &[DVec3], deviation: f64) -> Vec<DVec3> {
    let last = values.len() as isize - 1;
    let radius = ((3.0 * deviation).ceil() as isize).min(last).min(500);
    let weights: Vec<f64> =
        (-radius..=radius).map(|offset| (-0.5 * (offset as f64 / deviation).powi(2)).exp()).collect();
    let total: f64 = weights.iter().sum();
    let at = |index: isize| {
        let end = index.clamp(0, last);
        2.0 * values[end as usize] - values[(2 * end - index) as usize]
    };
    let around =
        |index: isize| (index - radius..).zip(&weights).map(|(other, weight)| at(other) * (weight / total)).sum();
    (0..=last).map(around).collect()
}

/// For each of `values`, which are 0 or more, the highest within `margin` places of it.
pub fn widen_peaks(values: &[f64], margin: usize) -> Vec<f64> {
    let around = |index: usize| &values[index.saturating_sub(margin)..values.len().min(index + margin + 1)];
    (0..values.len()).map(|index| around(index).iter().copied().fold(0.0, f64::max)).collect()
}
