//! Small loops, written so that the compiler vectorises them.

use super::NORM_EPSILON;

/// Floating-point sums are not reordered for us, so a reduction keeps this many partial sums.
const LANES: usize = 16;

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let half: [f32; 8] = std::array::from_fn(|lane| sums[lane] + sums[lane + 8]);
    let quarter: [f32; 4] = std::array::from_fn(|lane| half[lane] + half[lane + 4]);
    let sum = (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
    a_rest.iter().zip(b_rest).fold(sum, |sum, (a, b)| sum + a * b)
}

/// `sum += factor · values`.
#[inline(always)]
pub fn add_scaled(sum: &mut [f32], factor: f32, values: &[f32]) {
    let ((sum, sum_rest), (values, rest)) = (sum.as_chunks_mut::<LANES>(), values.as_chunks::<LANES>());
    for (sum, values) in sum.iter_mut().zip(values) {
        *sum = std::array::from_fn(|lane| sum[lane] + factor * values[lane]);
    }
    sum_rest.iter_mut().zip(rest).for_each(|(sum, value)| *sum += factor * value);
}

/// One over the root mean square.
#[inline(always)]
pub fn inverse_rms(x: &[f32]) -> f32 {
    (dot(x, x) / x.len() as f32 + NORM_EPSILON).sqrt().recip()
}

/// Turns the gradient of `x · inverse_rms` into that of `x`.
#[inline(always)]
pub fn through_rms(gradient: &mut [f32], x: &[f32], inverse_rms: f32) {
    let along = dot(gradient, x) * inverse_rms * inverse_rms / x.len() as f32;
    gradient.iter_mut().zip(x).for_each(|(gradient, x)| *gradient = (*gradient - along * x) * inverse_rms);
}

/// `e^x` to about one part in ten million, with no branch or call. It stays above `e^-60`, so that what is computed
/// from it does not fall among the subnormal numbers, which are slow.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding 1.5 · 2²³ rounds to an integer and leaves it in the low bits.
    const ROUND: f32 = 12_582_912.0;
    const LN_2: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];
    let x = x.clamp(-60.0, 60.0);
    let rounded = x * std::f32::consts::LOG2_E + ROUND;
    let power = rounded - ROUND;
    let r = x - power * LN_2[0] - power * LN_2[1];
    let series = [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0].iter().fold(1.0 / 5040.0, |sum, n| sum * r + 1.0 / n);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}
