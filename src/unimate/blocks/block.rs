//! One transformer block: attention across joints, attention across frames and SwiGLU, each under adaLN-Zero.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;

use super::{
    graph::GraphBias,
    layers::{Linear, Modulation, Norm, SwiGlu},
};
use crate::unimate::ops::{self, Along, PairClasses};

#[derive(Debug, Clone, Copy)]
pub struct BlockConfig {
    pub width: usize,
    pub heads: usize,
    /// The width inside the SwiGLU.
    pub hidden: usize,
    /// How many kinds of relation between joints the graph bias tells apart.
    pub relations: usize,
}

/// Where each token is, in the skeleton and in time. Every block uses the same.
pub struct Positions {
    /// From [`SpectralRope`](super::SpectralRope).
    pub joint_turns: Tensor,
    /// From [`frame_turns`](super::frame_turns).
    pub frame_turns: Tensor,
    pub pairs: PairClasses,
}

pub struct Block {
    norm_s: Norm,
    s_attn: Attention,
    graph_bias: GraphBias,
    norm_t: Norm,
    t_attn: Attention,
    no_bias: Tensor,
    norm_mlp: Norm,
    mlp: SwiGlu,
    modulation: Modulation<9>,
}

impl Block {
    pub fn load_stack(vb: &VarBuilder, config: BlockConfig, layers: usize) -> Result<Vec<Self>> {
        (0..layers).map(|layer| Self::load(vb.pp("transformer_blocks").pp(layer), config)).collect()
    }

    fn load(vb: VarBuilder, config: BlockConfig) -> Result<Self> {
        let BlockConfig { width, heads, hidden, relations } = config;
        Ok(Self {
            norm_s: Norm::load(vb.pp("norm_s"), width)?,
            s_attn: Attention::load(vb.pp("s_attn"), config, Along::Joints)?,
            graph_bias: GraphBias::load(&vb.pp("s_attn"), width, heads, relations)?,
            norm_t: Norm::load(vb.pp("norm_t"), width)?,
            t_attn: Attention::load(vb.pp("t_attn"), config, Along::Frames)?,
            no_bias: Tensor::zeros((1, heads), vb.dtype(), vb.device())?,
            norm_mlp: Norm::load(vb.pp("norm_mlp"), width)?,
            mlp: SwiGlu::load(vb.pp("mlp"), width, hidden)?,
            modulation: Modulation::load(vb, width)?,
        })
    }

    /// `stream` is `[batch, frames, joints, width]` and `condition` is `[batch, width]`.
    pub fn forward(&self, stream: &Tensor, condition: &Tensor, positions: &Positions) -> Result<Tensor> {
        let [shift_s, scale_s, gate_s, shift_t, scale_t, gate_t, shift_m, scale_m, gate_m] =
            self.modulation.forward(condition)?;

        let x = self.norm_s.modulate(stream, &shift_s, &scale_s)?;
        let x = self.s_attn.forward(&x, &positions.joint_turns, &self.graph_bias.table()?, Some(&positions.pairs))?;
        let stream = ops::add_gated(stream, &x, &gate_s)?;

        let x = self.norm_t.modulate(&stream, &shift_t, &scale_t)?;
        let x = self.t_attn.forward(&x, &positions.frame_turns, &self.no_bias, None)?;
        let stream = ops::add_gated(&stream, &x, &gate_t)?;

        let x = self.mlp.forward(&self.norm_mlp.modulate(&stream, &shift_m, &scale_m)?)?;
        ops::add_gated(&stream, &x, &gate_m)
    }
}

struct Attention {
    qkv: Linear,
    proj: Linear,
    q_norm: Norm,
    k_norm: Norm,
    along: Along,
}

impl Attention {
    fn load(vb: VarBuilder, BlockConfig { width, heads, .. }: BlockConfig, along: Along) -> Result<Self> {
        Ok(Self {
            qkv: Linear::load(vb.pp("qkv"), width, 3 * width)?,
            proj: Linear::load(vb.pp("proj"), width, width)?,
            q_norm: Norm::load(vb.pp("q_norm"), width / heads)?,
            k_norm: Norm::load(vb.pp("k_norm"), width / heads)?,
            along,
        })
    }

    fn forward(&self, x: &Tensor, turns: &Tensor, bias: &Tensor, pairs: Option<&PairClasses>) -> Result<Tensor> {
        let gains = Tensor::stack(&[&self.q_norm.gain, &self.k_norm.gain], 0)?;
        let qkv = ops::rotate_heads(&self.qkv.forward(x)?, turns, &gains, self.along)?;
        self.proj.forward(&ops::attend(&qkv, bias, pairs, self.along)?)
    }
}
