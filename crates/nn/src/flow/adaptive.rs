//! The Dormand–Prince solver of fifth order, with the step control and the tolerances that the paper samples with.

use candle_core::{DType, Result, Tensor, bail};

const RELATIVE: f64 = 1e-3;
const ABSOLUTE: f64 = 1e-6;
/// A smooth field takes a few attempts and a trained network some dozens. This many mean that it will not settle.
const MOST_ATTEMPTS: usize = 1000;

/// For each stage after the first: how far into the step it is, and the weights of the slopes before it.
const STAGES: [(f64, &[f64]); 6] = [
    (1.0 / 5.0, &[1.0 / 5.0]),
    (3.0 / 10.0, &[3.0 / 40.0, 9.0 / 40.0]),
    (4.0 / 5.0, &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0]),
    (8.0 / 9.0, &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0]),
    (1.0, &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0]),
    (1.0, &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0]),
];
/// Shampine's error weights, which are two thirds of the usual ones.
const ERROR: [f64; 7] = [
    35.0 / 384.0 - 1951.0 / 21600.0,
    0.0,
    500.0 / 1113.0 - 22642.0 / 50085.0,
    125.0 / 192.0 - 451.0 / 720.0,
    -2187.0 / 6784.0 + 12231.0 / 42400.0,
    11.0 / 84.0 - 649.0 / 6300.0,
    -1.0 / 60.0,
];
/// The weights that reach the middle of a step.
const MIDDLE: [f64; 7] = [
    6025192743.0 / 30085553152.0,
    0.0,
    51252292925.0 / 65400821598.0,
    -2691868925.0 / 45128329728.0,
    187940372067.0 / 1594534317056.0,
    -1776094331.0 / 19743644256.0,
    11237099.0 / 235043384.0,
];

pub fn solve(mut x: Tensor, start: f64, end: f64, velocity: impl Fn(&Tensor, f64) -> Result<Tensor>) -> Result<Tensor> {
    let (mut time, mut slope) = (start, velocity(&x, start)?);
    let mut step = first_step(&x, &slope, |x, later| velocity(x, start + later))?;
    for _ in 0..MOST_ATTEMPTS {
        let (mut slopes, mut next) = (vec![slope.clone()], x.clone());
        for (share, weights) in STAGES {
            next = ((combine(weights, &slopes)? * step)? + &x)?;
            slopes.push(velocity(&next, time + share * step)?);
        }
        let error = size(&(combine(&ERROR, &slopes)? * step)?, &x.abs()?.maximum(&next.abs()?)?)?;
        if error <= 1.0 {
            // The last step is not shortened: the end is found within it.
            if time + step >= end {
                return interpolate(x, next, &slopes, step, (end - time) / step);
            }
            (time, x, slope) = (time + step, next, slopes[STAGES.len()].clone());
        }
        step *= (0.9 * error.powf(-0.2)).clamp(if error < 1.0 { 1.0 } else { 0.2 }, 10.0);
    }
    bail!("the dopri5 sampler did not reach the end in {MOST_ATTEMPTS} steps")
}

fn first_step(x: &Tensor, slope: &Tensor, velocity: impl Fn(&Tensor, f64) -> Result<Tensor>) -> Result<f64> {
    let scale = x.abs()?;
    let (extent, speed) = (size(x, &scale)?, size(slope, &scale)?);
    let probe = if extent.min(speed) < 1e-5 { 1e-6 } else { 0.01 * extent / speed };
    let bend = size(&(velocity(&((slope * probe)? + x)?, probe)? - slope)?, &scale)? / probe;
    let change = speed.max(bend);
    let step = if change <= 1e-15 { (probe / 1000.0).max(1e-6) } else { (0.01 / change).powf(0.2) };
    Ok(step.min(100.0 * probe))
}

/// The quartic through the ends and the middle of a step, at a share `u` of the way.
fn interpolate(start: Tensor, end: Tensor, slopes: &[Tensor], step: f64, u: f64) -> Result<Tensor> {
    let middle = ((combine(&MIDDLE, slopes)? * (step / 2.0))? + &start)?;
    let polynomial = |terms: [f64; 5]| terms.iter().rev().fold(0.0, |sum, term| sum * u + term);
    let weights = [
        polynomial([1.0, 0.0, -11.0, 18.0, -8.0]),
        polynomial([0.0, 0.0, -5.0, 14.0, -8.0]),
        polynomial([0.0, 0.0, 16.0, -32.0, 16.0]),
        polynomial([0.0, 1.0, -4.0, 5.0, -2.0]) * step,
        polynomial([0.0, 0.0, 1.0, -3.0, 2.0]) * step,
    ];
    combine(&weights, &[start, end, middle, slopes[0].clone(), slopes[STAGES.len()].clone()])
}

fn combine(weights: &[f64], terms: &[Tensor]) -> Result<Tensor> {
    weights.iter().zip(terms).try_fold(terms[0].zeros_like()?, |sum, (&weight, term)| (term * weight)? + sum)
}

/// The root mean square of `values`, in units of what is tolerated at a magnitude of `scale`.
fn size(values: &Tensor, scale: &Tensor) -> Result<f64> {
    let ratios = (values / scale.affine(RELATIVE, ABSOLUTE)?)?.to_dtype(DType::F64)?.flatten_all()?.to_vec1::<f64>()?;
    let size = (ratios.iter().map(|ratio| ratio * ratio).sum::<f64>() / ratios.len() as f64).sqrt();
    if !size.is_finite() {
        bail!("its output is not finite");
    }
    Ok(size)
}
