//! The three stages of a block on the CPU, for a few dozen tokens: so few that all their steps stay in one core's cache.

use pulp::Arch;

use crate::kernels::{
    packed::{Packed, Rows},
    simd::{LANES, inverse_rms, softmax, vectorised},
};

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    /// What goes into a stage's first layer, and then into its last.
    narrow: Vec<f32>,
    /// What comes out of its first layer.
    wide: Vec<f32>,
    scores: Vec<f32>,
}

/// A stage's shift, scale and gate for one sample.
#[derive(Clone, Copy)]
pub struct Modulation<'a>(pub &'a [f32]);

/// Normalisation and two layers. With a SwiGLU as the first layer, it is the whole MLP stage.
pub struct Stage {
    pub norm: Vec<f32>,
    pub first: Packed,
    pub last: Packed,
}

impl Stage {
    pub fn multiplications_a_token(&self) -> usize {
        self.norm.len() * (self.first.outputs() + self.last.inputs())
    }

    pub fn run_mlp(&self, tokens: &mut [f32], modulation: Modulation, scratch: &mut Scratch) {
        let gate = self.widen(tokens, modulation, scratch);
        self.last.add_gated(Rows::of(&scratch.wide, self.first.outputs()), gate, tokens);
    }

    /// Fills `scratch.wide`, and returns the gate.
    fn widen<'a>(&self, tokens: &[f32], Modulation(modulation): Modulation<'a>, scratch: &mut Scratch) -> &'a [f32] {
        let (width, norm) = (self.norm.len(), &self.norm[..]);
        let [shift, scale, gate] = [0, 1, 2].map(|part| &modulation[part * width..][..width]);
        scratch.narrow.resize(tokens.len(), 0.0);
        scratch.wide.resize(tokens.len() / width * self.first.outputs(), 0.0);
        vectorised(
            #[inline(always)]
            || {
                for (out, token) in scratch.narrow.chunks_exact_mut(width).zip(tokens.chunks_exact(width)) {
                    let factor = inverse_rms(token);
                    for i in 0..width {
                        out[i] = token[i] * factor * norm[i] * (1.0 + scale[i]) + shift[i];
                    }
                }
            },
        );
        self.first.apply(Rows::of(&scratch.narrow, width), &mut scratch.wide, self.first.outputs());
        gate
    }
}

pub struct Attention {
    pub stage: Stage,
    /// Of the queries, then of the keys.
    pub gains: Vec<f32>,
    /// `[classes, heads]`.
    pub bias: Vec<f32>,
}

/// What one sample's sequences along one axis have in common.
#[derive(Clone, Copy)]
pub struct Sequence<'a> {
    pub length: usize,
    /// How many tokens are not padding.
    pub keys: usize,
    /// For each token, the cosines and then the sines of a head's angles.
    pub turns: &'a [f32],
    /// `[length, length]` rows of the bias, or nothing if there is no bias.
    pub classes: &'a [u8],
}

impl Attention {
    /// `tokens` holds whole sequences, one after another.
    pub fn run(&self, tokens: &mut [f32], sequence: Sequence, modulation: Modulation, scratch: &mut Scratch) {
        let gate = self.stage.widen(tokens, modulation, scratch);
        vectorised(
            #[inline(always)]
            || self.attend(sequence, scratch),
        );
        self.stage.last.add_gated(Rows::of(&scratch.narrow, gate.len()), gate, tokens);
    }

    /// From the queries, keys and values in `wide` to the mixed values in `narrow`.
    #[inline(always)]
    fn attend(&self, sequence: Sequence, Scratch { narrow, wide, scores }: &mut Scratch) {
        let (Sequence { length, keys: real, .. }, arch) = (sequence, Arch::new());
        let (width, size, padded) = (self.stage.norm.len(), self.gains.len() / 2, real.next_multiple_of(LANES));
        let (mut keys, mut values) = (Packed::zeros(arch, size, real), Packed::zeros(arch, real, size));
        scores.resize(length * padded, 0.0);
        for (qkv, mixed) in wide.chunks_exact_mut(length * 3 * width).zip(narrow.chunks_exact_mut(length * width)) {
            self.rotate(qkv, sequence.turns);
            for head in 0..width / size {
                for (index, token) in qkv.chunks_exact(3 * width).take(real).enumerate() {
                    keys.set_column(index, 0.0, &token[width + head * size..][..size]);
                    values.set_row(index, &token[2 * width + head * size..][..size]);
                }
                keys.apply(Rows { data: &qkv[head * size..], stride: 3 * width, count: length }, scores, padded);
                for (query, scores) in scores.chunks_exact_mut(padded).enumerate() {
                    let classes = sequence.classes.get(query * length..).unwrap_or_default();
                    for (score, &class) in scores[..real].iter_mut().zip(classes) {
                        *score += self.bias[usize::from(class) * (width / size) + head];
                    }
                    scores[real..].fill(f32::MIN);
                    softmax(scores);
                }
                values.apply(Rows::of(scores, padded), &mut mixed[head * size..], width);
            }
        }
    }

    /// Normalises and turns each head of a sequence's queries and keys, and scales the queries for the softmax.
    #[inline(always)]
    fn rotate(&self, qkv: &mut [f32], turns: &[f32]) {
        let (width, size) = (self.stage.norm.len(), self.gains.len() / 2);
        for (token, turns) in qkv.chunks_exact_mut(3 * width).zip(turns.chunks_exact(size)) {
            let parts = token.chunks_exact_mut(width).zip(self.gains.chunks_exact(size));
            for ((part, gains), scale) in parts.zip([(size as f32).sqrt().recip(), 1.0]) {
                for head in part.chunks_exact_mut(size) {
                    turn(head, inverse_rms(head) * scale, gains, turns);
                }
            }
        }
    }
}

#[inline(always)]
fn turn(head: &mut [f32], factor: f32, gains: &[f32], turns: &[f32]) {
    let half = head.len() / 2;
    let ((first, second), (cos, sin)) = (head.split_at_mut(half), (&turns[..half], &turns[half..][..half]));
    let (second, gains) = (&mut second[..half], (&gains[..half], &gains[half..][..half]));
    for i in 0..half {
        let (a, b) = (first[i] * factor * gains.0[i], second[i] * factor * gains.1[i]);
        (first[i], second[i]) = (a * cos[i] - b * sin[i], b * cos[i] + a * sin[i]);
    }
}
