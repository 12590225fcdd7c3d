//! The operations that a transformer block spends its time in, each with its gradient.
//!
//! On the CPU they are fused kernels; candle's own fused operations drop gradients, and its plain ones take several
//! passes over memory each. Other devices run the same maths from [`composed`], which the tests hold the kernels to.
//!
//! Weights that are not being trained take a faster way, with no gradients: [`Packed`] and [`FrozenBlock`].
//!
//! A stream of tokens is `[batch, frames, joints, width]`.

mod attention;
mod composed;
mod dense;
mod frozen;
mod kernel;
mod linear;
mod packed;
mod rotary;
mod rows;
pub(crate) mod simd;
#[cfg(test)]
mod tests;
mod threads;

use std::sync::Arc;

use candle_core::{Result, Tensor};
pub use composed::key_padding;
pub use dense::Dense;
pub use frozen::{AttentionWeights, BlockWeights, FrozenBlock, StageWeights};
pub use packed::Packed;

/// Added to a mean square before its root is taken.
pub(crate) const NORM_EPSILON: f32 = 1e-6;

/// The axis of the token stream along which tokens attend to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Along {
    Joints,
    Frames,
}

/// For each rig of a batch and each pair of its joints, which row of a bias table applies.
#[derive(Debug, Clone)]
pub struct PairClasses {
    /// `[rigs, joints, joints]`, query first. A single rig serves a whole batch.
    pub classes: Arc<[u8]>,
    /// The real joints of each rig. The rest are padding, which nothing attends to.
    pub lengths: Arc<[usize]>,
}

/// Where each token is, in the skeleton and in time. Every block uses the same.
pub struct Positions {
    /// `[rigs, joints, head]`: the cosines of each joint's angles, then the sines.
    pub joint_turns: Tensor,
    /// `[1, frames, head]`.
    pub frame_turns: Tensor,
    pub pairs: PairClasses,
}

/// `x · weightᵀ + bias` over the last axis.
pub fn linear(x: &Tensor, weight: &Tensor, bias: &Tensor) -> Result<Tensor> {
    if !x.device().is_cpu() {
        return composed::linear(x, weight, bias);
    }
    x.contiguous()?.apply_op3(&weight.contiguous()?, &bias.contiguous()?, linear::Linear)
}

/// Normalises each token by its root mean square, then scales and shifts it. `scale` and `shift` are `[batch, width]`,
/// or `[width]` for the whole batch.
pub fn modulate(x: &Tensor, scale: &Tensor, shift: &Tensor) -> Result<Tensor> {
    if x.device().is_cpu() {
        kernel::apply(rows::Modulate, [x, scale, shift])
    } else {
        composed::modulate(x, scale, shift)
    }
}

/// `stream + gate · update`, with a gate of `[batch, width]`.
pub fn add_gated(stream: &Tensor, update: &Tensor, gate: &Tensor) -> Result<Tensor> {
    if !stream.device().is_cpu() {
        return composed::add_gated(stream, update, gate);
    }
    kernel::apply(rows::AddGated, [stream, update, gate])
}

/// The SiLU of the first half of the last axis, times the second half.
pub fn swiglu(x: &Tensor) -> Result<Tensor> {
    if x.device().is_cpu() { kernel::apply(rows::SwiGlu, [x]) } else { composed::swiglu(x) }
}

/// Normalises each head of the queries and keys in `qkv`, applies `gains` (`[2, head]`), and rotates it. `turns` is
/// `[batch or 1, positions, head]`: the cosines, then the sines.
pub fn rotate_heads(qkv: &Tensor, turns: &Tensor, gains: &Tensor, along: Along) -> Result<Tensor> {
    if !qkv.device().is_cpu() {
        return composed::rotate_heads(qkv, turns, gains, along);
    }
    kernel::apply(rotary::RotateHeads { along }, [qkv, turns, gains])
}

/// Softmax attention. `bias` is `[classes, heads]`; without `pairs`, its first row applies throughout.
pub fn attend(qkv: &Tensor, bias: &Tensor, pairs: Option<&PairClasses>, along: Along) -> Result<Tensor> {
    if !qkv.device().is_cpu() {
        return composed::attend(qkv, bias, pairs, along);
    }
    kernel::apply(attention::Attend { along, pairs: pairs.cloned() }, [qkv, bias])
}
