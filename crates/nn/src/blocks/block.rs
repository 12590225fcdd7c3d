//! One transformer block: attention across joints, attention across frames and SwiGLU, each under adaLN-Zero.

mod stages;

use candle_core::{D, DType, Result, Tensor};
use candle_nn::VarBuilder;

use super::{
    graph::GraphBias,
    layers::{Modulation, Norm, load_dense},
};
use crate::kernels::{self, Along, AttentionWeights, BlockWeights, Dense, FrozenBlock, Positions, StageWeights};

#[derive(Debug, Clone, Copy)]
pub struct BlockConfig {
    pub width: usize,
    pub heads: usize,
    /// The width inside the SwiGLU.
    pub hidden: usize,
    /// How many kinds of relation between joints the graph bias tells apart.
    pub relations: usize,
}

pub struct Block {
    modulation: Modulation<9>,
    body: Body,
}

/// Weights that are variables get the form with gradients, and others the fast one, if their heads fit it.
enum Body {
    Learning(Box<Layers>),
    Frozen(FrozenBlock),
}

impl Block {
    pub fn load_stack(vb: &VarBuilder, config: BlockConfig, layers: usize) -> Result<Vec<Self>> {
        (0..layers).map(|layer| Self::load(vb.pp("transformer_blocks").pp(layer), config)).collect()
    }

    fn load(vb: VarBuilder, config: BlockConfig) -> Result<Self> {
        let layers = Layers::load(&vb, config)?;
        let body = if layers.mlp.first.is_frozen() && FrozenBlock::takes_head(config.width / config.heads, vb.device())
        {
            Body::Frozen(FrozenBlock::new(layers.weights()?)?)
        } else {
            Body::Learning(layers.into())
        };
        Ok(Self { modulation: Modulation::load(vb, config.width)?, body })
    }

    /// On a GPU, the block's six large products are taken in this type from now on.
    pub fn multiply_in(&mut self, dtype: DType) -> Result<()> {
        match &mut self.body {
            Body::Learning(layers) => layers.dtype = dtype,
            Body::Frozen(block) => block.multiply_in(dtype)?,
        }
        Ok(())
    }

    /// `stream` is `[batch, frames, joints, width]` and `condition` is `[batch, width]`.
    pub fn forward(&self, stream: &Tensor, condition: &Tensor, positions: &Positions) -> Result<Tensor> {
        let modulation = self.modulation.joined(condition)?;
        match &self.body {
            Body::Learning(layers) => layers.forward(stream, &modulation, positions),
            Body::Frozen(block) => block.forward(stream, &modulation, positions),
        }
    }
}

struct Layers {
    joints: Attention,
    graph_bias: GraphBias,
    frames: Attention,
    no_bias: Tensor,
    mlp: Stage,
    dtype: DType,
}

impl Layers {
    fn load(vb: &VarBuilder, config: BlockConfig) -> Result<Self> {
        let BlockConfig { width, heads, hidden, relations } = config;
        Ok(Self {
            joints: Attention::load(vb, "s", config, Along::Joints)?,
            graph_bias: GraphBias::load(&vb.pp("s_attn"), width, heads, relations)?,
            frames: Attention::load(vb, "t", config, Along::Frames)?,
            no_bias: Tensor::zeros((1, heads), vb.dtype(), vb.device())?,
            mlp: Stage {
                norm: Norm::load(vb.pp("norm_mlp"), width)?,
                first: load_dense(vb.pp("mlp.w12"), width, 2 * hidden)?,
                last: load_dense(vb.pp("mlp.w3"), hidden, width)?,
            },
            dtype: DType::F32,
        })
    }

    fn stages(&self) -> [&Stage; 3] {
        [&self.joints.stage, &self.frames.stage, &self.mlp]
    }

    fn weights(&self) -> Result<BlockWeights> {
        let (joints, frames) =
            (self.joints.weights(self.graph_bias.table()?)?, self.frames.weights(self.no_bias.clone())?);
        Ok(BlockWeights { joints, frames, mlp: self.mlp.weights() })
    }

    fn forward(&self, stream: &Tensor, modulation: &Tensor, positions: &Positions) -> Result<Tensor> {
        let (parts, mut stream) = (modulation.chunk(9, D::Minus1)?, stream.clone());
        for (index, stage) in self.stages().into_iter().enumerate() {
            let [shift, scale, gate] = [0, 1, 2].map(|part| &parts[3 * index + part]);
            let update = self.update(index, &stage.norm.modulate(&stream, shift, scale)?, positions)?;
            stream = kernels::add_gated(&stream, &update, gate)?;
        }
        Ok(stream)
    }

    /// What one of the three stages makes of its modulated input, before the gate.
    fn update(&self, stage: usize, x: &Tensor, positions: &Positions) -> Result<Tensor> {
        let (Positions { joint_turns, frame_turns, pairs }, dtype) = (positions, self.dtype);
        match stage {
            0 => self.joints.forward(x, joint_turns, &self.graph_bias.table()?, Some(pairs), dtype),
            1 => self.frames.forward(x, frame_turns, &self.no_bias, None, dtype),
            _ => self.mlp.last.forward(&kernels::swiglu(&self.mlp.first.forward(x, dtype)?)?, dtype),
        }
    }
}

struct Stage {
    norm: Norm,
    first: Dense,
    last: Dense,
}

impl Stage {
    fn weights(&self) -> StageWeights {
        StageWeights { norm: self.norm.gain.clone(), first: self.first.clone(), last: self.last.clone() }
    }
}

struct Attention {
    stage: Stage,
    q_norm: Norm,
    k_norm: Norm,
    along: Along,
}

impl Attention {
    fn load(vb: &VarBuilder, letter: &str, config: BlockConfig, along: Along) -> Result<Self> {
        let (BlockConfig { width, heads, .. }, layers) = (config, vb.pp(format!("{letter}_attn")));
        let stage = Stage {
            norm: Norm::load(vb.pp(format!("norm_{letter}")), width)?,
            first: load_dense(layers.pp("qkv"), width, 3 * width)?,
            last: load_dense(layers.pp("proj"), width, width)?,
        };
        let norm = |name: &str| Norm::load(layers.pp(name), width / heads);
        Ok(Self { stage, q_norm: norm("q_norm")?, k_norm: norm("k_norm")?, along })
    }

    fn gains(&self) -> Result<Tensor> {
        Tensor::stack(&[&self.q_norm.gain, &self.k_norm.gain], 0)
    }

    fn weights(&self, bias: Tensor) -> Result<AttentionWeights> {
        Ok(AttentionWeights { stage: self.stage.weights(), gains: self.gains()?, bias })
    }

    fn forward(
        &self,
        x: &Tensor,
        turns: &Tensor,
        bias: &Tensor,
        pairs: Option<&kernels::PairClasses>,
        dtype: DType,
    ) -> Result<Tensor> {
        let qkv = kernels::rotate_heads(&self.stage.first.forward(x, dtype)?, turns, &self.gains()?, self.along)?;
        self.stage.last.forward(&kernels::attend(&qkv, bias, pairs, self.along)?, dtype)
    }
}
