//! Small loops, written so that the compiler vectorises them.

use super::NORM_EPSILON;

/// Floating-point sums are not reordered for us, so a reduction keeps this many partial sums.
pub const LANES: usize = 16;

/// Runs `work`, an `#[inline(always)]` closure, compiled for the widest vectors that this CPU has. Given straight to
/// pulp, a closure that could be called twice gets a shim that is not inlined, and so runs without them.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).fold(fold_lanes(sums, |a, b| a + b), |sum, (a, b)| sum + a * b)
}

#[inline(always)]
fn fold_lanes(lanes: [f32; LANES], join: impl Fn(f32, f32) -> f32) -> f32 {
    let half: [f32; 8] = std::array::from_fn(|lane| join(lanes[lane], lanes[lane + 8]));
    let quarter: [f32; 4] = std::array::from_fn(|lane| join(half[lane], half[lane + 4]));
    join(join(quarter[0], quarter[2]), join(quarter[1], quarter[3]))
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

/// `sum += a · b · factor`.
#[inline(always)]
pub fn add_product(sum: &mut [f32], a: &[f32], b: &[f32], factor: f32) {
    sum.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += a * b * factor);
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

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

/// Softmax over whole groups of lanes. Padding that is `f32::MIN` gets next to nothing.
#[inline(always)]
pub fn softmax(scores: &mut [f32]) {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let groups = scores.as_chunks_mut::<LANES>().0;
    let mut most = [f32::MIN; LANES];
    for group in groups.iter() {
        most = std::array::from_fn(|lane| larger(most[lane], group[lane]));
    }
    let (most, mut sums) = (fold_lanes(most, larger), [0.0; LANES]);
    for group in groups.iter_mut() {
        for (score, sum) in group.iter_mut().zip(&mut sums) {
            *score = exp(*score - most);
            *sum += *score;
        }
    }
    let share = fold_lanes(sums, |a, b| a + b).recip();
    for group in groups {
        *group = std::array::from_fn(|lane| group[lane] * share);
    }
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
