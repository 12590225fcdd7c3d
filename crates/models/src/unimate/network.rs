//! The paper's input and output layers around the shared blocks.

#[cfg(test)]
mod golden;

use candle_core::{D, Device, Result, Tensor};
use candle_nn::VarBuilder;
use rigline_nn::{
    blocks::{
        Block, BlockConfig, CrossAttention, JointGraph, Linear, Mlp, Modulation, Norm, Positions, SkeletonPool,
        SpectralRope, frame_turns, waves,
    },
    device::Precision,
    flow,
};

use super::Config;

/// Numbers for each joint in each frame.
pub const FEATURES: usize = 12;
/// The width of a `flan-t5-base` vector.
pub const TEXT_WIDTH: usize = 768;
const TIME_FEATURES: usize = 256;
const SIGN_NET_WIDTH: usize = 64;
const RELATIONS: usize = 6;

/// A rig as the network takes it, a row a joint. Joint 0 is the root.
pub struct RigInputs {
    pub rest: Tensor,
    pub parent_rest: Tensor,
    pub depths: Vec<usize>,
    pub graph: JointGraph,
    pub spectrum: Tensor,
    pub names: Tensor,
}

/// All that depends on the rig alone, computed once. One rig serves a whole batch, or each take has its own.
pub struct Rig {
    /// The rest pose, which goes before the frames as one more.
    tokens: Tensor,
    pooled: Tensor,
    /// Depth and name, added to a joint's token in every frame: `[rigs, 1, joints, width]`.
    identities: Tensor,
    positions: Positions,
}

/// `[2, takes, width]`: each take's prompt, and then its absence.
pub struct Prompts(Tensor);

pub struct Network {
    config: Config,
    cond_embedder: Linear,
    time_embedder: Mlp,
    input: InputLayer,
    pool: SkeletonPool,
    joint_name_embedder: Linear,
    depth_embedding: Tensor,
    rope: SpectralRope,
    blocks: Vec<Block>,
    output: FinalLayer,
}

impl Network {
    pub(super) fn load(vb: VarBuilder, config: Config) -> Result<Self> {
        let model = &config.model;
        let (width, heads) = (model.latent_dim, model.num_heads);
        let block = BlockConfig { width, heads, hidden: 2 * model.ff_size / 3, relations: RELATIONS };
        Ok(Self {
            cond_embedder: Linear::load(vb.pp("cond_embedder"), TEXT_WIDTH, width)?,
            time_embedder: Mlp::load(vb.pp("time_embedder.mlp"), [TIME_FEATURES, width, width])?,
            input: InputLayer::load(vb.pp("input_layer"), width)?,
            pool: SkeletonPool::load(&vb, width, model.num_tpos_queries)?,
            joint_name_embedder: Linear::load(vb.pp("joint_name_embedder"), TEXT_WIDTH, width)?,
            depth_embedding: vb.get((config.deepest() + 1, width), "depth_embedding.weight")?,
            rope: SpectralRope::load(&vb, model.max_freqs, SIGN_NET_WIDTH, width / heads, Tensor::gelu_erf)?,
            blocks: Block::load_stack(&vb, block, model.num_layers)?,
            output: FinalLayer::load(vb.pp("final_layer"), width)?,
            config,
        })
    }

    /// On a GPU, the blocks take their matrix products in this precision, in sampling and in training.
    pub fn with_precision(mut self, precision: Precision) -> Result<Self> {
        self.blocks.iter_mut().try_for_each(|block| block.multiply_in(precision.dtype()))?;
        Ok(self)
    }

    pub fn device(&self) -> &Device {
        self.depth_embedding.device()
    }

    /// Rigs are padded to the largest. The inputs may be on any device.
    pub fn prepare(&self, rigs: &[&RigInputs], frames: usize) -> Result<Rig> {
        let (model, device) = (&self.config.model, self.device());
        let stack = |part: &dyn Fn(&RigInputs) -> Result<Tensor>| {
            stack_padded(&rigs.iter().map(|rig| part(rig)).collect::<Result<Vec<_>>>()?, device)
        };
        let (rest, parent_rest) = (stack(&|rig| Ok(rig.rest.clone()))?, stack(&|rig| Ok(rig.parent_rest.clone()))?);
        let tokens = self.input.skeleton(&rest, &parent_rest)?;
        let depths = stack(&|rig| {
            let depths = rig.depths.iter().map(|&depth| depth.min(self.config.deepest()) as u32);
            Tensor::from_iter(depths, &Device::Cpu)
        })?;
        let depths = self.depth_embedding.index_select(&depths.flatten_all()?, 0)?.reshape(tokens.shape())?;
        let names = self.joint_name_embedder.forward(&stack(&|rig| Ok(rig.names.clone()))?)?;
        let positions = Positions {
            joint_turns: self.rope.turns(&stack(&|rig| Ok(rig.spectrum.clone()))?)?,
            frame_turns: frame_turns(frames + 1, model.latent_dim / model.num_heads, self.config.frame_base(), device)?,
            pairs: JointGraph::pack(&rigs.iter().map(|rig| &rig.graph).collect::<Vec<_>>()),
        };
        let pooled = self.pool.forward(&tokens, &positions.pairs.lengths)?;
        Ok(Rig { tokens, pooled, identities: (depths + names)?.unsqueeze(1)?, positions })
    }

    /// The velocity of each take in `x`, `[takes, joints, features, frames]`, at its own time and under its own row of
    /// `captions`. A row of zeros is no prompt.
    pub fn velocities(&self, rig: &Rig, x: &Tensor, times: &[f64], captions: &Tensor) -> Result<Tensor> {
        self.branches(rig, x, times, &self.cond_embedder.forward(captions)?.unsqueeze(0)?)?.squeeze(0)
    }

    /// All that depends on the prompts alone, from a row of `captions` for each take.
    pub fn prompts(&self, captions: &Tensor) -> Result<Prompts> {
        self.cond_embedder.forward(&Tensor::stack(&[captions, &captions.zeros_like()?], 0)?).map(Prompts)
    }

    /// The velocity of each take in `x`, `[takes, joints, features, frames]`. Both branches are in one batch.
    pub fn guided_velocities(
        &self,
        rig: &Rig,
        x: &Tensor,
        time: f64,
        prompts: &Prompts,
        guidance: f64,
    ) -> Result<Tensor> {
        flow::guide(&self.branches(rig, x, &[time], &prompts.0)?, guidance)
    }

    /// About how much memory a guided evaluation needs for each take.
    pub fn bytes_a_take(&self, rig: &Rig) -> usize {
        // How many times the token stream is held at once. A GPU keeps each step of a block in a tensor of its own.
        let copies = if self.device().is_cpu() { 10 } else { 16 };
        2 * rig.positions.frame_turns.dims()[1] * rig.identities.elem_count() * size_of::<f32>() * copies
    }

    /// `[branches, takes, joints, features, frames]`, given `prompts` of `[branches, takes, width]`.
    fn branches(&self, rig: &Rig, x: &Tensor, times: &[f64], prompts: &Tensor) -> Result<Tensor> {
        let ((branches, takes, _), (_, joints, _, frames)) = (prompts.dims3()?, x.dims4()?);
        let condition = self.condition(rig, times, prompts)?.flatten_to(1)?;
        let mut stream = self.tokens(rig, x)?.broadcast_left(branches)?.contiguous()?.flatten_to(1)?;
        for block in &self.blocks {
            stream = block.forward(&stream, &condition, &rig.positions)?;
        }
        let velocities =
            self.output.forward(&stream.narrow(1, 1, frames)?, &condition, &rig.positions.pairs.lengths)?;
        velocities.permute((0, 2, 3, 1))?.reshape((branches, takes, joints, FEATURES, frames))
    }

    fn condition(&self, rig: &Rig, times: &[f64], prompts: &Tensor) -> Result<Tensor> {
        let half = TIME_FEATURES / 2;
        let angles = |&time: &f64| (0..half).map(move |k| (time * 10_000f64.powf(-(k as f64) / half as f64)) as f32);
        let angles = Tensor::from_iter(times.iter().flat_map(angles), self.device())?.reshape(((), half))?;
        let time = self.time_embedder.forward(&waves(&angles)?)?;
        prompts.broadcast_add(&time)?.broadcast_add(&rig.pooled)
    }

    /// `[takes, 1 + frames, joints, width]`, which the branches share.
    fn tokens(&self, rig: &Rig, x: &Tensor) -> Result<Tensor> {
        let frames = self.input.motion(&x.permute((0, 3, 1, 2))?)?;
        let ((_, joints, width), takes) = (rig.tokens.dims3()?, x.dim(0)?);
        let rest = rig.tokens.unsqueeze(1)?.broadcast_as((takes, 1, joints, width))?.contiguous()?;
        Tensor::cat(&[rest, frames], 1)?.broadcast_add(&rig.identities)
    }
}

/// Stacks tensors that have a row for each joint. The last joint is repeated as padding, so that all stays finite.
pub fn stack_padded(tensors: &[Tensor], device: &Device) -> Result<Tensor> {
    let joints = tensors.iter().map(|tensor| tensor.dims()[0]).max().unwrap_or(0);
    let pad = |tensor: &Tensor| tensor.pad_with_same(0, 0, joints - tensor.dims()[0]);
    Tensor::stack(&tensors.iter().map(pad).collect::<Result<Vec<_>>>()?, 0)?.to_device(device)
}

/// The root's row and the other joints' rows, along `axis`.
fn split_root(x: &Tensor, axis: usize) -> Result<(Tensor, Tensor)> {
    Ok((x.narrow(axis, 0, 1)?.contiguous()?, x.narrow(axis, 1, x.dim(axis)? - 1)?.contiguous()?))
}

struct InputLayer {
    root_tpos: Mlp,
    root_x: Mlp,
    joint_tpos: Mlp,
    parent_tpos: Mlp,
    tpos_fuse: Mlp,
    joint_x: Mlp,
}

impl InputLayer {
    fn load(vb: VarBuilder, width: usize) -> Result<Self> {
        let embedder = |name: &str| Mlp::load(vb.pp(format!("{name}_embedder")), [FEATURES, width, width]);
        Ok(Self {
            root_tpos: embedder("root_tpos")?,
            root_x: embedder("root_x")?,
            joint_tpos: embedder("joint_tpos")?,
            parent_tpos: embedder("parent_tpos")?,
            tpos_fuse: Mlp::load(vb.pp("tpos_fuse"), [2 * width, width, width])?,
            joint_x: embedder("joint_x")?,
        })
    }

    /// `[rigs, joints, features]` to `[rigs, joints, width]`.
    fn skeleton(&self, rest: &Tensor, parent_rest: &Tensor) -> Result<Tensor> {
        let ((root, joints), (_, parents)) = (split_root(rest, 1)?, split_root(parent_rest, 1)?);
        let pairs = Tensor::cat(&[self.joint_tpos.forward(&joints)?, self.parent_tpos.forward(&parents)?], D::Minus1)?;
        Tensor::cat(&[self.root_tpos.forward(&root)?, self.tpos_fuse.forward(&pairs)?], 1)
    }

    /// `[takes, frames, joints, features]` to `[takes, frames, joints, width]`.
    fn motion(&self, x: &Tensor) -> Result<Tensor> {
        let (root, joints) = split_root(x, 2)?;
        Tensor::cat(&[self.root_x.forward(&root)?, self.joint_x.forward(&joints)?], 2)
    }
}

struct FinalLayer {
    norm_final: Norm,
    root_cross_attn: CrossAttention,
    root_cross_norm_q: Norm,
    root_cross_norm_kv: Norm,
    root_out: Mlp,
    joint_out: Mlp,
    modulation: Modulation<2>,
}

impl FinalLayer {
    fn load(vb: VarBuilder, width: usize) -> Result<Self> {
        Ok(Self {
            norm_final: Norm::load(vb.pp("norm_final"), width)?,
            root_cross_attn: CrossAttention::load(vb.pp("root_cross_attn"), width)?,
            root_cross_norm_q: Norm::load(vb.pp("root_cross_norm_q"), width)?,
            root_cross_norm_kv: Norm::load(vb.pp("root_cross_norm_kv"), width)?,
            root_out: Mlp::load(vb.pp("root_out"), [width, width, FEATURES])?,
            joint_out: Mlp::load(vb.pp("joint_out"), [width, width, FEATURES])?,
            modulation: Modulation::load(vb, width)?,
        })
    }

    /// `[batch, frames, joints, width]` to `[batch, frames, joints, features]`. `lengths` counts each rig's joints.
    fn forward(&self, stream: &Tensor, condition: &Tensor, lengths: &[usize]) -> Result<Tensor> {
        let (batch, frames, count, _) = stream.dims4()?;
        let (root, joints) = split_root(&self.modulate(stream, condition)?, 1)?;
        let root = (self.attend(&root, &joints, lengths)? + root)?;
        let outputs = [self.root_out.forward(&root)?, self.joint_out.forward(&joints)?];
        Tensor::cat(&outputs, 1)?.reshape((batch, frames, count, FEATURES))
    }

    /// `[batch · frames, joints, width]`.
    fn modulate(&self, stream: &Tensor, condition: &Tensor) -> Result<Tensor> {
        let [shift, scale] = self.modulation.forward(condition)?;
        self.norm_final.modulate(stream, &shift, &scale)?.flatten_to(1)
    }

    /// What the root takes from the other joints. The keys are normalised, and the values are not.
    fn attend(&self, root: &Tensor, joints: &Tensor, lengths: &[usize]) -> Result<Tensor> {
        let (query, keys) = (self.root_cross_norm_q.forward(root)?, self.root_cross_norm_kv.forward(joints)?);
        let rows = root.dim(0)? / lengths.len();
        let others: Vec<usize> = lengths.iter().flat_map(|length| vec![length - 1; rows]).collect();
        self.root_cross_attn.forward([&query, &keys, joints], &others)
    }
}
