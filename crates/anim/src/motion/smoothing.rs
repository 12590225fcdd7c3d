//! Easing and blurring.

use glam::DVec3;

/// From 0 to 1, starting and ending gently.
pub fn ease(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

/// 1 up to `full`, easing down to 0 at `none`.
pub fn fade(value: f64, full: f64, none: f64) -> f64 {
    ease(((none - value) / (none - full)).clamp(0.0, 1.0))
}

/// A Gaussian blur. Past each end the values are mirrored through it, so both ends and steady motion stay as they are.
pub fn blur(values: &[DVec3], deviation: f64) -> Vec<DVec3> {
    let (last, deviation) = (values.len() as isize - 1, deviation.max(1e-3));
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

/// A smooth curve that is nowhere below `values`, which are 0 or more. If they end as they start, so does it.
pub fn envelope(values: &[f64], margin: usize) -> Vec<f64> {
    let Some(last) = values.len().checked_sub(1).filter(|&last| last > 0) else { return values.to_vec() };
    let (margin, loops) = (margin.min(last), (values[0] - values[last]).abs() < 1e-4);
    let around = |index: usize| {
        let wrapped = move |other: usize| if loops { other % last } else { other.clamp(last, 2 * last) - last };
        (last + index - margin..=last + index + margin).map(wrapped)
    };
    let peaks: Vec<f64> = (0..=last).map(|index| around(index).map(|i| values[i]).fold(0.0, f64::max)).collect();
    (0..=last).map(|index| around(index).map(|i| peaks[i]).sum::<f64>() / (2 * margin + 1) as f64).collect()
}
