//! The skeleton conditioner: one vector for a whole rig, gathered from its joints by learned queries.

use candle_core::{D, Result, Tensor};
use candle_nn::{Init, VarBuilder};

use super::layers::{Linear, Norm, SwiGlu};
use crate::kernels::key_padding;

/// Whatever the blocks use.
const HEADS: usize = 4;

pub struct CrossAttention {
    projections: [Linear; 3],
    out_proj: Linear,
}

impl CrossAttention {
    pub fn load(vb: VarBuilder, width: usize) -> Result<Self> {
        let out_proj = Linear::load(vb.pp("out_proj"), width, width)?;
        Ok(Self { projections: Linear::load_three(vb, width)?, out_proj })
    }

    /// Queries, keys and values are `[batch, tokens, width]`. `lengths` counts the keys that are not padding, for each
    /// of the batch or for all of it.
    pub fn forward(&self, inputs: [&Tensor; 3], lengths: &[usize]) -> Result<Tensor> {
        let (batch, keys, width) = inputs[1].dims3()?;
        let heads = |which: usize| {
            let projected = self.projections[which].forward(inputs[which])?;
            projected.reshape((batch, (), HEADS, width / HEADS))?.transpose(1, 2)?.contiguous()
        };
        let padding = key_padding(lengths, keys, inputs[1].device())?;
        let scores = (heads(0)?.matmul(&heads(1)?.t()?)? / ((width / HEADS) as f64).sqrt())?.broadcast_add(&padding)?;
        let mixed = candle_nn::ops::softmax(&scores, D::Minus1)?.matmul(&heads(2)?)?;
        self.out_proj.forward(&mixed.transpose(1, 2)?.flatten_from(2)?)
    }
}

pub struct SkeletonPool {
    queries: Tensor,
    norm_q: Norm,
    norm_kv: Norm,
    cross_attn: CrossAttention,
    norm_ff: Norm,
    ffn: SwiGlu,
    norm_out: Norm,
    out_proj: Linear,
}

impl SkeletonPool {
    pub fn load(vb: &VarBuilder, width: usize, queries: usize) -> Result<Self> {
        let vb = vb.pp("tpos_pool.pool");
        Ok(Self {
            queries: vb.get_with_hints((1, queries, width), "queries", Init::Randn { mean: 0.0, stdev: 0.02 })?,
            norm_q: Norm::load(vb.pp("norm_q"), width)?,
            norm_kv: Norm::load(vb.pp("norm_kv"), width)?,
            cross_attn: CrossAttention::load(vb.pp("cross_attn"), width)?,
            norm_ff: Norm::load(vb.pp("norm_ff"), width)?,
            ffn: SwiGlu::load(vb.pp("ffn"), width, 2 * width)?,
            norm_out: Norm::load(vb.pp("norm_out"), width)?,
            out_proj: Linear::load_silent(vb.pp("out_proj"), width, width)?,
        })
    }

    /// `[rigs, joints, width]` to `[rigs, width]`. `lengths` counts each rig's real joints.
    pub fn forward(&self, joints: &Tensor, lengths: &[usize]) -> Result<Tensor> {
        let (_, count, width) = self.queries.dims3()?;
        let queries = self.queries.broadcast_as((joints.dim(0)?, count, width))?.contiguous()?;
        let joints = self.norm_kv.forward(joints)?;
        let pooled =
            (self.cross_attn.forward([&self.norm_q.forward(&queries)?, &joints, &joints], lengths)? + queries)?;
        let pooled = (self.ffn.forward(&self.norm_ff.forward(&pooled)?)? + pooled)?;
        self.out_proj.forward(&self.norm_out.forward(&pooled.mean(1)?)?)
    }
}
