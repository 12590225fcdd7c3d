//! Softmax attention within small groups of rows.

use pulp::{Arch, Simd, WithSimd};

use crate::{
    graph::Pattern,
    kernels::simd::{LANES, softmax},
};

#[derive(Clone, Copy)]
pub struct Attention<'a> {
    pub queries: &'a [f32],
    pub memory: &'a [f32],
    pub bias: &'a [f32],
    pub pattern: &'a Pattern,
    pub width: usize,
    pub heads: usize,
}

pub enum Pass<'a> {
    /// `shares` gets the result of each softmax, padded to whole vectors.
    Forward { out: &'a mut [f32], shares: &'a mut Vec<f32> },
    /// It adds to the gradients of the queries, the memory and the bias.
    Backward { of_out: &'a [f32], shares: &'a [f32], of_inputs: [&'a mut [f32]; 2], of_bias: &'a mut [f32] },
}

struct Work<'a>(Attention<'a>, Pass<'a>);

impl WithSimd for Work<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if self.0.width == 64 * self.0.heads { self.run::<S, 64>(simd) } else { self.run::<S, 32>(simd) }
    }
}

impl Work<'_> {
    #[inline(always)]
    fn run<S: Simd, const HEAD: usize>(self, simd: S) {
        match self.1 {
            Pass::Forward { out, shares } => self.0.forward::<S, HEAD>(simd, out, shares),
            Pass::Backward { of_out, shares, of_inputs, of_bias } => {
                self.0.backward::<S, HEAD>(simd, of_out, shares, of_inputs, of_bias);
            }
        }
    }
}

impl<'a> Attention<'a> {
    pub fn run(self, pass: Pass<'a>) {
        Arch::new().dispatch(Work(self, pass));
    }

    #[inline(always)]
    fn forward<S: Simd, const HEAD: usize>(self, simd: S, out: &mut [f32], all_shares: &mut Vec<f32>) {
        let (queries, memory) = (self.queries.as_chunks::<HEAD>().0, self.memory.as_chunks::<HEAD>().0);
        let (out, heads, scale) = (out.as_chunks_mut::<HEAD>().0, self.heads, (HEAD as f32).sqrt().recip());
        for group in &self.pattern.groups {
            let (start, padded) = (all_shares.len(), group.keys.count.next_multiple_of(LANES));
            all_shares.resize(start + group.queries.count * heads * padded, f32::MIN);
            let mut rows = all_shares[start..].chunks_exact_mut(padded);
            for (row, classes) in group.queries.iter().zip(group.classes.chunks_exact(group.keys.count)) {
                for (head, scores) in (0..heads).zip(&mut rows) {
                    let query = &queries[row * heads + head];
                    for ((score, key), &class) in scores.iter_mut().zip(group.keys.iter()).zip(classes) {
                        let bias = self.bias[usize::from(class) * heads + head];
                        *score = dot(simd, query, &memory[2 * key * heads + head]) * scale + bias;
                    }
                }
            }
            // In a pass of their own, the softmaxes do not wait on each other's scores.
            for scores in all_shares[start..].chunks_exact_mut(padded) {
                softmax(scores);
            }
            let mut rows = all_shares[start..].chunks_exact(padded);
            for row in group.queries.iter() {
                for (head, shares) in (0..heads).zip(&mut rows) {
                    let mut sum = [0.0; HEAD];
                    for (&share, key) in shares.iter().zip(group.keys.iter()) {
                        add_scaled(simd, &mut sum, share, &memory[(2 * key + 1) * heads + head]);
                    }
                    out[row * heads + head] = sum;
                }
            }
        }
    }

    #[inline(always)]
    fn backward<S: Simd, const HEAD: usize>(
        self,
        simd: S,
        of_out: &[f32],
        mut left: &[f32],
        of_inputs: [&mut [f32]; 2],
        of_bias: &mut [f32],
    ) {
        let [queries, memory, of_out] = [self.queries, self.memory, of_out].map(|x| x.as_chunks::<HEAD>().0);
        let [of_queries, of_memory] = of_inputs.map(|x| x.as_chunks_mut::<HEAD>().0);
        let (heads, scale, mut of_shares) = (self.heads, (HEAD as f32).sqrt().recip(), Vec::new());
        for group in &self.pattern.groups {
            of_shares.resize(group.keys.count, 0.0);
            for (row, classes) in group.queries.iter().zip(group.classes.chunks_exact(group.keys.count)) {
                for head in 0..heads {
                    let (shares, later) = left.split_at(group.keys.count.next_multiple_of(LANES));
                    let (query, of_read, mut mean) = (queries[row * heads + head], of_out[row * heads + head], 0.0);
                    for ((of_share, &share), key) in of_shares.iter_mut().zip(shares).zip(group.keys.iter()) {
                        let value = (2 * key + 1) * heads + head;
                        *of_share = dot(simd, &of_read, &memory[value]);
                        mean += share * *of_share;
                        add_scaled(simd, &mut of_memory[value], share, &of_read);
                    }
                    let mut of_query = of_queries[row * heads + head];
                    for (at, key) in group.keys.iter().enumerate() {
                        let (of_score, key) = (shares[at] * (of_shares[at] - mean), 2 * key * heads + head);
                        of_bias[usize::from(classes[at]) * heads + head] += of_score;
                        add_scaled(simd, &mut of_query, of_score * scale, &memory[key]);
                        add_scaled(simd, &mut of_memory[key], of_score * scale, &query);
                    }
                    (of_queries[row * heads + head], left) = (of_query, later);
                }
            }
        }
    }
}

// Left to itself, the compiler vectorises these across the keys, with gathers, at a tenth of the speed.

#[inline(always)]
fn dot<S: Simd, const HEAD: usize>(simd: S, a: &[f32; HEAD], b: &[f32; HEAD]) -> f32 {
    let mut sum = simd.splat_f32s(0.0);
    for (&a, &b) in S::as_simd_f32s(a).0.iter().zip(S::as_simd_f32s(b).0) {
        sum = simd.mul_add_e_f32s(a, b, sum);
    }
    simd.reduce_sum_f32s(sum)
}

#[inline(always)]
fn add_scaled<S: Simd, const HEAD: usize>(simd: S, sum: &mut [f32; HEAD], factor: f32, values: &[f32; HEAD]) {
    let factor = simd.splat_f32s(factor);
    for (sum, &value) in S::as_mut_simd_f32s(sum).0.iter_mut().zip(S::as_simd_f32s(values).0) {
        *sum = simd.mul_add_e_f32s(factor, value, *sum);
    }
}
