//! The operations that work on each row alone. A `through_` function adds to the gradient of its operation's input.
//!
//! They must be inlined into [`vectorised`](crate::kernels::simd::vectorised) work, or they miss the vector instructions.

use std::ops::Range;

use crate::kernels::simd::{add_product, dot, inverse_rms, sigmoid};

/// The numbers of a [`Condition`](crate::graph::Condition).
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub values: &'a [f32],
    pub stride: usize,
    pub column: usize,
    pub owners: &'a [usize],
}

impl Given<'_> {
    /// Where a row's `count` numbers are.
    #[inline(always)]
    fn range(&self, row: usize, count: usize) -> Range<usize> {
        let start = self.owners[row] * self.stride + self.column;
        start..start + count
    }
}

#[inline(always)]
pub fn add(sum: &mut [f32], values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

#[inline(always)]
pub fn add_rows(sum: &mut [f32], rows: &[f32]) {
    for row in rows.chunks_exact(sum.len()) {
        add(sum, row);
    }
}

#[inline(always)]
pub fn sum(out: &mut [f32], a: &[f32], b: &[f32]) {
    out.iter_mut().zip(a).zip(b).for_each(|((out, a), b)| *out = a + b);
}

#[inline(always)]
pub fn gather(out: &mut [f32], x: &[f32], rows: &[usize], width: usize) {
    out.chunks_exact_mut(width).zip(rows).for_each(|(out, row)| out.copy_from_slice(&x[row * width..][..width]));
}

#[inline(always)]
pub fn scatter(of_x: &mut [f32], of_out: &[f32], rows: &[usize], width: usize) {
    for (of_out, row) in of_out.chunks_exact(width).zip(rows) {
        add(&mut of_x[row * width..][..width], of_out);
    }
}

#[inline(always)]
pub fn silu(out: &mut [f32], x: &[f32]) {
    for (out, &x) in out.iter_mut().zip(x) {
        *out = x * sigmoid(x);
    }
}

#[inline(always)]
pub fn through_silu(of_x: &mut [f32], of_out: &[f32], x: &[f32]) {
    for ((of_x, of_out), &x) in of_x.iter_mut().zip(of_out).zip(x) {
        let open = sigmoid(x);
        *of_x += of_out * open * (1.0 + x * (1.0 - open));
    }
}

#[inline(always)]
pub fn swiglu(out: &mut [f32], x: &[f32], width: usize) {
    for (out, x) in out.chunks_exact_mut(width).zip(x.chunks_exact(2 * width)) {
        let (gates, values) = x.split_at(width);
        for ((out, &gate), value) in out.iter_mut().zip(gates).zip(values) {
            *out = gate * sigmoid(gate) * value;
        }
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "five slices in step")]
pub fn through_swiglu(of_x: &mut [f32], of_out: &[f32], x: &[f32], width: usize) {
    let rows = of_x.chunks_exact_mut(2 * width).zip(of_out.chunks_exact(width)).zip(x.chunks_exact(2 * width));
    for ((of_x, of_out), x) in rows {
        let ((of_gates, of_values), (gates, values)) = (of_x.split_at_mut(width), x.split_at(width));
        let (of_values, values, of_out) = (&mut of_values[..width], &values[..width], &of_out[..width]);
        for at in 0..width {
            let open = sigmoid(gates[at]);
            of_gates[at] += of_out[at] * values[at] * open * (1.0 + gates[at] * (1.0 - open));
            of_values[at] += of_out[at] * gates[at] * open;
        }
    }
}

#[inline(always)]
pub fn normalise(out: &mut [f32], x: &[f32], modulation: Option<Given>, width: usize) {
    let none = vec![0.0; 2 * width];
    for (row, (out, x)) in out.chunks_exact_mut(width).zip(x.chunks_exact(width)).enumerate() {
        let given = modulation.map_or(&none[..], |given| &given.values[given.range(row, 2 * width)]);
        let (factor, (scale, shift)) = (inverse_rms(x), given.split_at(width));
        for (((out, x), scale), shift) in out.iter_mut().zip(x).zip(scale).zip(shift) {
            *out = x * factor * (1.0 + scale) + shift;
        }
    }
}

/// A modulation comes with the gradient of its source.
#[inline(always)]
pub fn through_norm(
    of_x: &mut [f32],
    of_out: &[f32],
    x: &[f32],
    mut modulation: Option<(Given, &mut [f32])>,
    width: usize,
) {
    let mut of_normal = vec![0.0; width];
    let rows = of_x.chunks_exact_mut(width).zip(of_out.chunks_exact(width)).zip(x.chunks_exact(width));
    for (row, ((of_x, of_out), x)) in rows.enumerate() {
        let factor = inverse_rms(x);
        of_normal.copy_from_slice(of_out);
        if let Some((given, of_source)) = &mut modulation {
            let (of_scale, of_shift) = of_source[given.range(row, 2 * width)].split_at_mut(width);
            add_product(of_scale, of_out, x, factor);
            add(of_shift, of_out);
            add_product(&mut of_normal, of_out, &given.values[given.range(row, width)], 1.0);
        }
        let along = dot(&of_normal, x) * factor * factor / width as f32;
        for ((of_x, of_normal), x) in of_x.iter_mut().zip(&of_normal).zip(x) {
            *of_x += (of_normal - along * x) * factor;
        }
    }
}

#[inline(always)]
pub fn add_gated(out: &mut [f32], stream: &[f32], update: &[f32], gate: Given, width: usize) {
    let rows = out.chunks_exact_mut(width).zip(stream.chunks_exact(width)).zip(update.chunks_exact(width));
    for (row, ((out, stream), update)) in rows.enumerate() {
        let gates = &gate.values[gate.range(row, width)];
        for (((out, stream), update), gate) in out.iter_mut().zip(stream).zip(update).zip(gates) {
            *out = stream + gate * update;
        }
    }
}

#[inline(always)]
pub fn through_gate(
    of_update: &mut [f32],
    of_source: &mut [f32],
    of_out: &[f32],
    update: &[f32],
    gate: Given,
    width: usize,
) {
    let rows = of_update.chunks_exact_mut(width).zip(of_out.chunks_exact(width)).zip(update.chunks_exact(width));
    for (row, ((of_update, of_out), update)) in rows.enumerate() {
        add_product(of_update, of_out, &gate.values[gate.range(row, width)], 1.0);
        add_product(&mut of_source[gate.range(row, width)], of_out, update, 1.0);
    }
}
