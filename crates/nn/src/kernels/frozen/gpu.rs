//! A block on a GPU: six products in cuBLAS, and the kernels of `kernels.cu` between them.
//!
//! The stream stays in f32. Only the matrices, and what goes into and out of them, take a narrower type.

use candle_core::{DType, Result, Tensor};

use super::{AttentionWeights, BlockWeights, StageWeights, launch::Kernels};
use crate::kernels::{Dense, PairClasses, Positions};

/// Tensor cores are slow on rows whose length is not a multiple of this.
const ALIGNMENT: usize = 16;
/// The threads of a warp, and so the queries that `attend` takes at once.
pub const WARP: usize = 32;
/// `attend` keeps a warp's keys and scores in 48 KiB of shared memory.
pub const WIDEST_HEAD: usize = 348;
/// The class of a key that is padding.
pub const HIDDEN_KEY: u8 = u8::MAX;

/// What the kernels are compiled for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sizes {
    pub width: usize,
    pub head: usize,
    pub hidden: usize,
    pub dtype: DType,
}

pub struct Block {
    weights: BlockWeights,
    sizes: Sizes,
}

impl Block {
    pub fn new(mut weights: BlockWeights) -> Result<Self> {
        let StageWeights { first, last, .. } = &mut weights.mlp;
        let (width, real) = last.weight.dims2()?;
        let hidden = real.next_multiple_of(ALIGNMENT);
        let pad = |halves: Tensor| halves.pad_with_zeros(1, 0, hidden - real)?.flatten_to(1);
        first.weight = pad(first.weight.reshape((2, real, width))?)?;
        first.bias = pad(first.bias.reshape((2, real))?)?;
        last.weight = last.weight.pad_with_zeros(1, 0, hidden - real)?.contiguous()?;
        Ok(Self { sizes: Sizes { width, head: weights.joints.gains.dim(1)?, hidden, dtype: DType::F32 }, weights })
    }

    pub fn multiply_in(&mut self, dtype: DType) -> Result<()> {
        let BlockWeights { joints, frames, mlp } = &mut self.weights;
        for StageWeights { first, last, .. } in [&mut joints.stage, &mut frames.stage, mlp] {
            (first.weight, last.weight) = (first.weight.to_dtype(dtype)?, last.weight.to_dtype(dtype)?);
        }
        self.sizes.dtype = dtype;
        Ok(())
    }

    pub fn forward(&self, stream: &Tensor, modulation: &Tensor, positions: &Positions) -> Result<Tensor> {
        let ((batch, frames, joints, _), Sizes { hidden, dtype, .. }) = (stream.dims4()?, self.sizes);
        let BlockWeights { joints: by_joints, frames: by_frames, mlp } = &self.weights;
        let kernels = Kernels::load(self.sizes, stream.device())?;
        let pass =
            Pass { kernels, sizes: self.sizes, modulation, tokens: batch * frames * joints, each: frames * joints };
        let (rigs, classes) = (positions.pairs.lengths.len(), classes(&positions.pairs, joints));
        let classes = Tensor::from_iter(classes, stream.device())?;

        let axis = Axis { length: joints, stride: 1, turns: &positions.joint_turns, rigs, classes: &classes };
        let x = pass.stage(&by_joints.stage, 0, stream, |qkv| pass.attend(by_joints, &axis, qkv))?;
        let axis = Axis { length: frames, stride: joints, turns: &positions.frame_turns, rigs: 0, ..axis };
        let x = pass.stage(&by_frames.stage, 1, &x, |qkv| pass.attend(by_frames, &axis, qkv))?;
        let swiglu = |x: &Tensor| pass.each_token("swiglu", &[x, &mlp.first.bias], &[], hidden, dtype);
        pass.stage(mlp, 2, &x, swiglu)?.reshape(stream.shape())
    }
}

fn classes(pairs: &PairClasses, joints: usize) -> impl Iterator<Item = u8> {
    let is_real = move |pair: usize| pair % joints < pairs.lengths[pair / (joints * joints)];
    pairs.classes.iter().enumerate().map(move |(pair, &class)| if is_real(pair) { class } else { HIDDEN_KEY })
}

/// The sequences along one axis of the stream.
struct Axis<'a> {
    length: usize,
    /// In tokens, from one of a sequence to the next.
    stride: usize,
    turns: &'a Tensor,
    /// How many rigs `turns` and `classes` describe. With none, the turns serve every sample and there is no bias.
    rigs: usize,
    classes: &'a Tensor,
}

struct Pass<'a> {
    kernels: Kernels,
    sizes: Sizes,
    modulation: &'a Tensor,
    /// In all, and in each sample.
    tokens: usize,
    each: usize,
}

impl Pass<'_> {
    /// `between` gets the first product without its bias.
    fn stage(
        &self,
        StageWeights { norm, first, last }: &StageWeights,
        index: usize,
        stream: &Tensor,
        between: impl Fn(&Tensor) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let (Sizes { width, dtype, .. }, numbers) = (self.sizes, [self.each, index]);
        let product = |x: Tensor, layer: &Dense| x.matmul(&layer.weight.t()?);
        let x = self.each_token("modulate", &[stream, norm, self.modulation], &numbers, width, dtype)?;
        let update = product(between(&product(x, first)?)?, last)?;
        self.each_token("add_gated", &[stream, &update, &last.bias, self.modulation], &numbers, width, DType::F32)
    }

    fn attend(
        &self,
        AttentionWeights { stage, gains, bias }: &AttentionWeights,
        axis: &Axis,
        qkv: &Tensor,
    ) -> Result<Tensor> {
        let Sizes { width, head, dtype, .. } = self.sizes;
        let numbers = [self.each, axis.length, axis.stride, axis.rigs];
        let qkv =
            self.each_token("rotate", &[qkv, &stage.first.bias, gains, axis.turns], &numbers, 3 * width, dtype)?;
        let warps = self.tokens / axis.length * (width / head) * axis.length.div_ceil(WARP);
        self.kernels.run("attend", warps, &[&qkv, bias, axis.classes], &numbers, (self.tokens, width), dtype)
    }

    fn each_token(
        &self,
        name: &str,
        inputs: &[&Tensor],
        numbers: &[usize],
        width: usize,
        dtype: DType,
    ) -> Result<Tensor> {
        self.kernels.run(name, self.tokens, inputs, numbers, (self.tokens, width), dtype)
    }
}
