//! Muon for the hidden matrices, AdamW for the rest, and a running average of both.

use std::collections::HashMap;

use candle_core::{DType, Result, Tensor};
use rayon::prelude::*;

use super::{
    Weights,
    cpu::{Matrix, Precision, add_product, multiply},
};
use crate::kernels::simd::{dot, vectorised};

const LARGEST_GRADIENT: f32 = 1.0;
const BETAS: [f32; 2] = [0.9, 0.99];
const MOMENTUM: f32 = 0.95;
/// Of the weights, for each unit of the rate.
const DECAY: f32 = 0.02;
const PARTS: [&str; 4] = ["weight.", "average.", "momentum.", "variance."];

/// How far one update goes.
pub struct Rates {
    pub adam: f32,
    pub muon: f32,
    /// The share of the average that the new weights replace.
    pub average: f32,
}

pub struct Muon {
    pub weights: Weights,
    /// The weights to sample with.
    pub average: Weights,
    /// Running means of the gradient and, for AdamW, of its square.
    momentum: Weights,
    variance: Weights,
}

impl Muon {
    pub fn new(weights: Weights) -> Self {
        let zeros = Weights::zeros(&weights.layout);
        Self { average: weights.clone(), momentum: zeros.clone(), variance: zeros, weights }
    }

    /// Applies update number `step`, from 1. It uses up `gradients`, and skips any that are not finite.
    pub fn update(&mut self, step: usize, gradients: &mut Weights, rates: &Rates) {
        let norm = gradients.values.iter().map(|values| square_norm(values)).sum::<f32>().sqrt();
        if !norm.is_finite() {
            return;
        }
        let (clip, layout) = ((LARGEST_GRADIENT / (norm + 1e-6)).min(1.0), self.weights.layout.clone());
        let [first, second] = BETAS.map(|beta| 1.0 - beta.powf(step as f32));
        let Self { weights, average, momentum, variance } = self;
        let states = (&mut weights.values, &mut average.values, &mut momentum.values, &mut variance.values);
        let work = (&layout.0, &mut gradients.values, states.into_par_iter()).into_par_iter();
        work.for_each(|(entry, direction, (weights, average, momentum, variance))| {
            let (rate, gain) = if entry.is_hidden {
                look_ahead(direction, momentum, clip);
                orthogonalise(direction, entry.shape);
                (rates.muon, (entry.shape[1] as f32 / entry.shape[0] as f32).max(1.0).sqrt())
            } else {
                adam(direction, [momentum, variance], clip);
                (rates.adam, second.sqrt() / first)
            };
            vectorised(
                #[inline(always)]
                || {
                    for ((weight, average), direction) in weights.iter_mut().zip(average).zip(direction) {
                        *weight -= rate * (DECAY * *weight + gain * *direction);
                        *average += rates.average * (*weight - *average);
                    }
                },
            );
        });
    }

    /// All that [`Self::restore`] needs.
    pub fn state(&self) -> Result<Vec<(String, Tensor)>> {
        let parts = [&self.weights, &self.average, &self.momentum, &self.variance].into_iter().zip(PARTS);
        Ok(parts.map(|(part, prefix)| part.tensors(prefix, DType::F32)).collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn restore(&mut self, mut state: HashMap<String, Tensor>) -> Result<()> {
        let parts = [&mut self.weights, &mut self.average, &mut self.momentum, &mut self.variance];
        for (part, prefix) in parts.into_iter().zip(PARTS) {
            *part = Weights::take(&part.layout, &mut state, prefix)?;
        }
        Ok(())
    }
}

fn square_norm(values: &[f32]) -> f32 {
    vectorised(
        #[inline(always)]
        || dot(values, values),
    )
}

/// Turns a gradient into AdamW's direction.
fn adam(gradient: &mut [f32], [momentum, variance]: [&mut [f32]; 2], clip: f32) {
    vectorised(
        #[inline(always)]
        || {
            for ((gradient, momentum), variance) in gradient.iter_mut().zip(momentum).zip(variance) {
                let clipped = *gradient * clip;
                *momentum += (1.0 - BETAS[0]) * (clipped - *momentum);
                *variance += (1.0 - BETAS[1]) * (clipped * clipped + 1e-30 - *variance);
                *gradient = *momentum / (variance.sqrt() + 1e-9);
            }
        },
    );
}

/// Turns a gradient into Nesterov's momentum.
fn look_ahead(gradient: &mut [f32], momentum: &mut [f32], clip: f32) {
    for (gradient, momentum) in gradient.iter_mut().zip(momentum) {
        *momentum += (1.0 - MOMENTUM) * (*gradient * clip - *momentum);
        *gradient = (1.0 - MOMENTUM) * *gradient * clip + MOMENTUM * *momentum;
    }
}

/// Brings a matrix near to the closest orthogonal one, by Newton–Schulz iteration.
fn orthogonalise(x: &mut Vec<f32>, [rows, columns]: [usize; 2]) {
    const QUINTIC: [f32; 3] = [3.4445, -4.775, 2.0315];
    let (side, is_tall, precision) = (rows.min(columns), rows > columns, Precision::fastest());
    let product = |a: Matrix, b: Matrix| multiply(a, b, None, precision);
    let scale = |values: &mut [f32], factor: f32| values.iter_mut().for_each(|value| *value *= factor);
    let norm = square_norm(x).sqrt();
    scale(x, (norm + 1e-15).recip());
    for round in 0..4 {
        let matrix = Matrix::new(x, columns);
        let mut gram =
            if is_tall { product(matrix.transposed(), matrix) } else { product(matrix, matrix.transposed()) };
        // The Gram matrix bounds the largest singular value more tightly than the norm did, which saves a round.
        let gain = if round == 0 { (square_norm(&gram).sqrt() + 1e-6).sqrt().recip() } else { 1.0 };
        scale(&mut gram, gain * gain);
        // Rounding would lose the rest of a matrix beside its large diagonal, so the diagonal's mean is kept apart.
        let mean = gram.iter().step_by(side + 1).sum::<f32>() / side as f32;
        gram.iter_mut().step_by(side + 1).for_each(|diagonal| *diagonal -= mean);
        let [a, b, c] = QUINTIC.map(|coefficient| gain * coefficient);
        let mut factor = product(Matrix::new(&gram, side), Matrix::new(&gram, side));
        factor.iter_mut().zip(gram).for_each(|(sum, gram)| *sum = c * *sum + (b + 2.0 * c * mean) * gram);
        let (factor, mut next) = (Matrix::new(&factor, side), x.clone());
        scale(&mut next, a + (b + c * mean) * mean);
        let (left, right) = if is_tall { (matrix, factor) } else { (factor, matrix) };
        add_product(&mut next, left, right, precision);
        *x = next;
    }
}
