//! Query and key normalisation, fused with the rotary position encoding.

use super::{
    Along,
    kernel::{Kernel, View},
    simd::{inverse_rms, through_rms},
};

pub struct RotateHeads {
    pub along: Along,
}

/// Where one head of one query or key finds its numbers.
struct Head {
    values: usize,
    turn: usize,
    gain: usize,
}

impl RotateHeads {
    #[inline(always)]
    fn for_each_head(&self, qkv: View, turns: View, mut visit: impl FnMut(Head)) {
        let (frames, joints, width, size) = (qkv.dims[1], qkv.dims[2], qkv.width() / 3, turns.width());
        for token in 0..qkv.data.len() / qkv.width() {
            let position = if self.along == Along::Joints { token % joints } else { token / joints % frames };
            let turn = (token / (frames * joints) % turns.dims[0] * turns.dims[1] + position) * size;
            for offset in (0..2 * width).step_by(size) {
                visit(Head { values: token * 3 * width + offset, turn, gain: if offset < width { 0 } else { size } });
            }
        }
    }
}

/// The two halves of a head, which rotate into each other.
#[inline(always)]
fn halves(data: &[f32], start: usize, half: usize) -> (&[f32], &[f32]) {
    (&data[start..][..half], &data[start + half..][..half])
}

#[inline(always)]
fn halves_mut(data: &mut [f32], start: usize, half: usize) -> (&mut [f32], &mut [f32]) {
    let (first, second) = data[start..].split_at_mut(half);
    (first, &mut second[..half])
}

impl Kernel<3> for RotateHeads {
    #[inline(always)]
    fn forward(&self, [qkv, turns, gains]: [View; 3]) -> (Vec<f32>, Vec<usize>) {
        let half = turns.width() / 2;
        let mut result = qkv.data.to_vec();
        self.for_each_head(
            qkv,
            turns,
            #[inline(always)]
            |head| {
                let norm = inverse_rms(&qkv.data[head.values..][..2 * half]);
                let ((cos, sin), gain) = (halves(turns.data, head.turn, half), halves(gains.data, head.gain, half));
                let (first, second) = halves_mut(&mut result, head.values, half);
                for i in 0..half {
                    let (a, b) = (first[i] * norm * gain.0[i], second[i] * norm * gain.1[i]);
                    (first[i], second[i]) = (a * cos[i] - b * sin[i], b * cos[i] + a * sin[i]);
                }
            },
        );
        (result, qkv.dims.to_vec())
    }

    #[inline(always)]
    fn backward(&self, [qkv, turns, gains]: [View; 3], gradient: &[f32]) -> [Vec<f32>; 3] {
        let half = turns.width() / 2;
        let mut of_qkv = gradient.to_vec();
        let [mut of_turns, mut of_gains] = [turns, gains].map(|view| vec![0.0; view.data.len()]);
        self.for_each_head(
            qkv,
            turns,
            #[inline(always)]
            |head| {
                let whole = &qkv.data[head.values..][..2 * half];
                let (norm, x) = (inverse_rms(whole), halves(whole, 0, half));
                let ((cos, sin), gain) = (halves(turns.data, head.turn, half), halves(gains.data, head.gain, half));
                let (of_cos, of_sin) = halves_mut(&mut of_turns, head.turn, half);
                let of_gain = halves_mut(&mut of_gains, head.gain, half);
                let (first, second) = halves_mut(&mut of_qkv, head.values, half);
                for i in 0..half {
                    let (a, b) = (x.0[i] * norm, x.1[i] * norm);
                    of_cos[i] += first[i] * a * gain.0[i] + second[i] * b * gain.1[i];
                    of_sin[i] += second[i] * a * gain.0[i] - first[i] * b * gain.1[i];
                    let unturned = (first[i] * cos[i] + second[i] * sin[i], second[i] * cos[i] - first[i] * sin[i]);
                    of_gain.0[i] += unturned.0 * a;
                    of_gain.1[i] += unturned.1 * b;
                    (first[i], second[i]) = (unturned.0 * gain.0[i], unturned.1 * gain.1[i]);
                }
                through_rms(&mut of_qkv[head.values..][..2 * half], whole, norm);
            },
        );
        [of_qkv, of_turns, of_gains]
    }
}
