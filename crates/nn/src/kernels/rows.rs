//! Kernels that treat each token on its own.

use std::ops::Range;

use super::{
    kernel::{Kernel, View},
    simd::{add_product, add_scaled, inverse_rms, sigmoid, through_rms},
};

/// Each token's place in `stream`, and the place in `per_sample` of the row that applies to it.
#[inline(always)]
fn tokens(stream: View, per_sample: View) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + use<> {
    let width = stream.width();
    let per_row = stream.data.len() / per_sample.data.len();
    let place = move |index: usize| index * width..(index + 1) * width;
    (0..stream.data.len() / width).map(move |token| (place(token), place(token / per_row)))
}

pub struct Modulate;

impl Kernel<3> for Modulate {
    #[inline(always)]
    fn forward(&self, [x, scale, shift]: [View; 3]) -> (Vec<f32>, Vec<usize>) {
        let mut result = Vec::with_capacity(x.data.len());
        for (token, row) in tokens(x, scale) {
            let x = &x.data[token.clone()];
            result.extend_from_slice(&shift.data[row.clone()]);
            add_product(&mut result[token], x, &scale.data[row], inverse_rms(x));
        }
        (result, x.dims.to_vec())
    }

    #[inline(always)]
    fn backward(&self, [x, scale, shift]: [View; 3], gradient: &[f32]) -> [Vec<f32>; 3] {
        let [mut of_x, mut of_scale, mut of_shift] = [x, scale, shift].map(|view| vec![0.0; view.data.len()]);
        for (token, row) in tokens(x, scale) {
            let (x, gradient, of_x) = (&x.data[token.clone()], &gradient[token.clone()], &mut of_x[token]);
            let norm = inverse_rms(x);
            add_scaled(&mut of_shift[row.clone()], 1.0, gradient);
            add_product(&mut of_scale[row.clone()], gradient, x, norm);
            add_product(of_x, gradient, &scale.data[row], 1.0);
            through_rms(of_x, x, norm);
        }
        [of_x, of_scale, of_shift]
    }
}

pub struct AddGated;

impl Kernel<3> for AddGated {
    #[inline(always)]
    fn forward(&self, [stream, update, gate]: [View; 3]) -> (Vec<f32>, Vec<usize>) {
        let mut result = stream.data.to_vec();
        for (token, row) in tokens(stream, gate) {
            add_product(&mut result[token.clone()], &update.data[token], &gate.data[row], 1.0);
        }
        (result, stream.dims.to_vec())
    }

    #[inline(always)]
    fn backward(&self, [stream, update, gate]: [View; 3], gradient: &[f32]) -> [Vec<f32>; 3] {
        let [mut of_update, mut of_gate] = [update, gate].map(|view| vec![0.0; view.data.len()]);
        for (token, row) in tokens(stream, gate) {
            let gradient = &gradient[token.clone()];
            add_product(&mut of_update[token.clone()], gradient, &gate.data[row.clone()], 1.0);
            add_product(&mut of_gate[row], gradient, &update.data[token], 1.0);
        }
        [gradient.to_vec(), of_update, of_gate]
    }
}

pub struct SwiGlu;

impl Kernel<1> for SwiGlu {
    #[inline(always)]
    fn forward(&self, [x]: [View; 1]) -> (Vec<f32>, Vec<usize>) {
        let half = x.width() / 2;
        let mut result = vec![0.0; x.data.len() / 2];
        for (result, token) in result.chunks_exact_mut(half).zip(x.data.chunks_exact(2 * half)) {
            let (gates, values) = token.split_at(half);
            for ((result, &gate), value) in result.iter_mut().zip(gates).zip(values) {
                *result = gate * sigmoid(gate) * value;
            }
        }
        (result, [&x.dims[..x.dims.len() - 1], &[half]].concat())
    }

    #[inline(always)]
    fn backward(&self, [x]: [View; 1], gradient: &[f32]) -> [Vec<f32>; 1] {
        let half = x.width() / 2;
        let mut of_x = x.data.to_vec();
        for (token, gradient) in of_x.chunks_exact_mut(2 * half).zip(gradient.chunks_exact(half)) {
            let (gates, values) = token.split_at_mut(half);
            for ((gate, value), gradient) in gates.iter_mut().zip(values).zip(gradient) {
                let open = sigmoid(*gate);
                (*gate, *value) = (gradient * *value * open * (1.0 + *gate * (1.0 - open)), gradient * *gate * open);
            }
        }
        [of_x]
    }
}
