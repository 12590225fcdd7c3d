//! Softmax attention along one axis of the token stream, with no transposed copies.

use super::{
    Along, PairClasses,
    kernel::{Kernel, View},
    simd::{add_scaled, dot, exp},
};

pub struct Attend {
    pub along: Along,
    pub pairs: Option<PairClasses>,
}

/// One head of one token, and the tokens that it attends to.
struct Query<'a> {
    token: usize,
    head: usize,
    first_key: usize,
    key_stride: usize,
    /// The bias class of each key.
    classes: &'a [u8],
    /// Of a token, and of a head.
    width: usize,
    size: usize,
}

const QUERY: usize = 0;
const KEY: usize = 1;
const VALUE: usize = 2;

impl Query<'_> {
    #[inline(always)]
    fn keys(&self) -> impl Iterator<Item = usize> {
        (0..self.classes.len()).map(|index| self.first_key + index * self.key_stride)
    }

    /// This head's part of a token's query, key or value.
    #[inline(always)]
    fn part(&self, token: usize, which: usize) -> std::ops::Range<usize> {
        let start = (token * 3 + which) * self.width + self.head * self.size;
        start..start + self.size
    }

    #[inline(always)]
    fn output(&self) -> std::ops::Range<usize> {
        let start = self.token * self.width + self.head * self.size;
        start..start + self.size
    }

    #[inline(always)]
    fn bias_index(&self, class: u8, heads: usize) -> usize {
        usize::from(class) * heads + self.head
    }

    #[inline(always)]
    fn scale(&self) -> f32 {
        (self.size as f32).sqrt().recip()
    }

    /// How much each key counts.
    #[inline(always)]
    fn weigh(&self, qkv: &[f32], bias: View, weights: &mut [f32]) {
        let (query, scale, mut most) = (&qkv[self.part(self.token, QUERY)], self.scale(), f32::MIN);
        for ((weight, key), &class) in weights.iter_mut().zip(self.keys()).zip(self.classes) {
            *weight = dot(query, &qkv[self.part(key, KEY)]) * scale + bias.data[self.bias_index(class, bias.width())];
            most = if *weight > most { *weight } else { most };
        }
        for weight in weights.iter_mut() {
            *weight = exp(*weight - most);
        }
        let share = weights.iter().sum::<f32>().recip();
        weights.iter_mut().for_each(|weight| *weight *= share);
    }
}

impl Attend {
    /// Visits every real query with the weights of its keys.
    #[inline(always)]
    fn for_each_query(&self, qkv: View, bias: View, mut visit: impl FnMut(&Query, &[f32])) {
        let (frames, joints, width, heads) = (qkv.dims[1], qkv.dims[2], qkv.width() / 3, bias.width());
        let (length, key_stride) = if self.along == Along::Joints { (joints, 1) } else { (frames, joints) };
        let (unclassed, mut weights) = (vec![0; length], vec![0.0; length]);
        for token in 0..qkv.data.len() / qkv.width() {
            let position = token / key_stride % length;
            let mut classes = &unclassed[..];
            if let Some(pairs) = &self.pairs {
                let rig = token / (frames * joints) % pairs.lengths.len();
                classes = &pairs.classes[(rig * length + position) * length..][..pairs.lengths[rig]];
            }
            let (first_key, weights) = (token - position * key_stride, &mut weights[..classes.len()]);
            for head in 0..heads {
                let query = Query { token, head, first_key, key_stride, classes, width, size: width / heads };
                query.weigh(qkv.data, bias, weights);
                visit(&query, weights);
            }
        }
    }
}

impl Kernel<2> for Attend {
    #[inline(always)]
    fn forward(&self, [qkv, bias]: [View; 2]) -> (Vec<f32>, Vec<usize>) {
        let mut result = vec![0.0; qkv.data.len() / 3];
        self.for_each_query(
            qkv,
            bias,
            #[inline(always)]
            |query, weights| {
                let output = &mut result[query.output()];
                for (key, &weight) in query.keys().zip(weights) {
                    add_scaled(output, weight, &qkv.data[query.part(key, VALUE)]);
                }
            },
        );
        (result, [&qkv.dims[..3], &[qkv.width() / 3]].concat())
    }

    #[inline(always)]
    fn backward(&self, [qkv, bias]: [View; 2], gradient: &[f32]) -> [Vec<f32>; 2] {
        let [mut of_qkv, mut of_bias] = [qkv, bias].map(|view| vec![0.0; view.data.len()]);
        let mut of_weights = vec![0.0; qkv.dims[1].max(qkv.dims[2])];
        self.for_each_query(
            qkv,
            bias,
            #[inline(always)]
            |query, weights| {
                let (gradient, of_weights) = (&gradient[query.output()], &mut of_weights[..weights.len()]);
                for ((key, &weight), of_weight) in query.keys().zip(weights).zip(of_weights.iter_mut()) {
                    *of_weight = dot(gradient, &qkv.data[query.part(key, VALUE)]);
                    add_scaled(&mut of_qkv[query.part(key, VALUE)], weight, gradient);
                }
                let (mean, scale, own) = (dot(weights, of_weights), query.scale(), query.part(query.token, QUERY));
                for (index, key) in query.keys().enumerate() {
                    let of_score = weights[index] * (of_weights[index] - mean);
                    of_bias[query.bias_index(query.classes[index], bias.width())] += of_score;
                    add_scaled(&mut of_qkv[own.clone()], of_score * scale, &qkv.data[query.part(key, KEY)]);
                    add_scaled(&mut of_qkv[query.part(key, KEY)], of_score * scale, &qkv.data[own.clone()]);
                }
            },
        );
        [of_qkv, of_bias]
    }
}
