//! The means and spreads by which features are normalised: one pair of rows for the root, and one for other joints.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::{Frame, Row};

/// Six of the root's channels are constant, and have this spread.
const LEAST_SPREAD: f64 = 1e-8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    pub mean_root: Row,
    pub std_root: Row,
    pub mean_local: Row,
    pub std_local: Row,
}

impl Statistics {
    /// From all the frames of each skeleton. Every skeleton weighs the same.
    pub fn of(skeletons: &[Vec<&Frame>]) -> Self {
        let pooled = |rows: fn(&Frame) -> &[Row]| -> (Row, Row) {
            let (means, variances): (Vec<Row>, Vec<Row>) =
                skeletons.iter().map(|frames| moments(frames.iter().flat_map(|frame| rows(frame)))).unzip();
            let ((mean, between), (within, _)) = (moments(means.iter()), moments(variances.iter()));
            (mean, from_fn(|channel| (between[channel] + within[channel]).sqrt().max(LEAST_SPREAD)))
        };
        let ((mean_root, std_root), (mean_local, std_local)) =
            (pooled(|frame| &frame[..1]), pooled(|frame| &frame[1..]));
        Self { mean_root, std_root, mean_local, std_local }
    }

    pub fn is_sound(&self) -> bool {
        let are_means = self.mean_root.iter().chain(&self.mean_local).all(|mean| mean.is_finite());
        are_means && self.std_root.iter().chain(&self.std_local).all(|spread| spread.is_finite() && *spread > 0.0)
    }

    /// A joint's mean and spread.
    pub fn of_joint(&self, joint: usize) -> (&Row, &Row) {
        if joint == 0 { (&self.mean_root, &self.std_root) } else { (&self.mean_local, &self.std_local) }
    }

    pub fn normalise(&self, frame: &[Row]) -> Frame {
        self.map(frame, |value, mean, spread| if value.is_nan() { 0.0 } else { (value - mean) / spread })
    }

    pub fn restore(&self, frame: &[Row]) -> Frame {
        self.map(frame, |value, mean, spread| value * spread + mean)
    }

    fn map(&self, frame: &[Row], change: impl Fn(f64, f64, f64) -> f64) -> Frame {
        let row = |(joint, row): (usize, &Row)| {
            let (mean, spread) = self.of_joint(joint);
            from_fn(|channel| change(row[channel], mean[channel], spread[channel]))
        };
        frame.iter().enumerate().map(row).collect()
    }
}

/// The mean and the population variance of each channel.
fn moments<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> (Row, Row) {
    let count = rows.clone().count() as f64;
    let mean: Row = from_fn(|channel| rows.clone().map(|row| row[channel]).sum::<f64>() / count);
    (mean, from_fn(|channel| rows.clone().map(|row| (row[channel] - mean[channel]).powi(2)).sum::<f64>() / count))
}
