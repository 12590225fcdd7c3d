//! A whole transformer block whose weights no longer change, laid out once for its device and run without gradients.

mod cpu;
mod gpu;
mod launch;
mod stages;

use candle_core::{DType, Result, Tensor, bail};

use super::{Dense, Positions};

/// A normalisation's gain and the two layers after it.
pub struct StageWeights {
    pub norm: Tensor,
    pub first: Dense,
    pub last: Dense,
}

pub struct AttentionWeights {
    pub stage: StageWeights,
    /// `[2, head]`: of the queries, then of the keys.
    pub gains: Tensor,
    /// `[classes, heads]`.
    pub bias: Tensor,
}

pub struct BlockWeights {
    pub joints: AttentionWeights,
    pub frames: AttentionWeights,
    pub mlp: StageWeights,
}

pub struct FrozenBlock {
    width: usize,
    head: usize,
    body: Body,
}

enum Body {
    Cpu(Box<cpu::Block>),
    Gpu(Box<gpu::Block>),
}

impl FrozenBlock {
    pub fn takes_head(head: usize, device: &candle_core::Device) -> bool {
        device.is_cpu() || head <= gpu::WIDEST_HEAD
    }

    pub fn new(weights: BlockWeights) -> Result<Self> {
        let (width, head) = (weights.mlp.norm.dim(0)?, weights.joints.gains.dim(1)?);
        if head == 0 || head % 2 == 1 || width % head != 0 {
            bail!("a width of {width} cannot be split into heads of {head} that rotate in pairs");
        }
        let body = if weights.mlp.norm.device().is_cpu() {
            Body::Cpu(cpu::Block::new(&weights)?.into())
        } else {
            Body::Gpu(gpu::Block::new(weights)?.into())
        };
        Ok(Self { width, head, body })
    }

    /// The CPU has f32 only.
    pub fn multiply_in(&mut self, dtype: DType) -> Result<()> {
        match &mut self.body {
            Body::Gpu(block) => block.multiply_in(dtype),
            Body::Cpu(_) => Ok(()),
        }
    }

    /// `modulation` is `[batch, 9 · width]`: the shift, scale and gate of each stage.
    pub fn forward(&self, stream: &Tensor, modulation: &Tensor, positions: &Positions) -> Result<Tensor> {
        if stream.track_op() || modulation.track_op() {
            bail!("a frozen block passes on no gradients");
        }
        // The kernels trust these sizes.
        let ((batch, frames, joints, width), rigs) = (stream.dims4()?, positions.pairs.lengths.len());
        let fits = width == self.width
            && (rigs == 1 || rigs == batch)
            && modulation.dims() == [batch, 9 * width]
            && positions.joint_turns.dims() == [rigs, joints, self.head]
            && positions.frame_turns.dims() == [1, frames, self.head]
            && positions.pairs.classes.len() == rigs * joints * joints;
        if !fits || stream.elem_count() == 0 {
            bail!("a block's conditioning or positions do not fit its tokens, {:?}", stream.dims());
        }
        let (stream, modulation) = (stream.contiguous()?, modulation.contiguous()?);
        match &self.body {
            Body::Cpu(block) => block.forward(&stream, &modulation, positions),
            Body::Gpu(block) => block.forward(&stream, &modulation, positions),
        }
    }
}
