//! The input and output layers around the shared blocks. It predicts the clean motion, not the velocity.

use candle_core::{Device, Result, Tensor};
use candle_nn::{Init, VarBuilder};
use rigline_nn::blocks::{
    Block, BlockConfig, JointGraph, Linear, Mlp, Modulation, Norm, Positions, SkeletonPool, SpectralRope, frame_turns,
    waves,
};

use super::{
    config::{Config, Label},
    describe::{Description, EIGENVECTORS, RELATIONS, REST_FEATURES},
    phrase::{PATCHES, TOKEN},
};

use crate::starter::{Part, Sizes};

const TIME_FREQUENCIES: usize = 8;
const POOL_QUERIES: usize = 4;
const SIGN_NET_WIDTH: usize = 8;
const FRAME_BASE: f64 = 100.0;

/// All that depends on the figures alone. A single figure serves a whole batch.
pub struct Figures {
    /// `[figures, PATCHES, points, width]`: who and when each token is.
    identities: Tensor,
    pooled: Tensor,
    positions: Positions,
}

pub struct Network {
    motion_embedder: Linear,
    rest_embedder: Mlp,
    patch_embedding: Tensor,
    time_embedder: Mlp,
    label_embedding: Tensor,
    pool: SkeletonPool,
    rope: SpectralRope,
    blocks: Vec<Block>,
    norm_final: Norm,
    modulation: Modulation<2>,
    out: Linear,
    without: Vec<Part>,
}

impl Network {
    pub fn load(vb: VarBuilder, config: &Config) -> Result<Self> {
        let Sizes { width, layers, .. } = config.network;
        let block = BlockConfig { width, heads: width / Sizes::HEAD, hidden: 2 * width, relations: RELATIONS };
        let normal = Init::Randn { mean: 0.0, stdev: 0.5 };
        Ok(Self {
            motion_embedder: Linear::load(vb.pp("motion_embedder"), TOKEN, width)?,
            rest_embedder: Mlp::load(vb.pp("rest_embedder"), [REST_FEATURES, 2 * width, width])?,
            patch_embedding: vb.get_with_hints((PATCHES, 1, width), "patch_embedding.weight", normal)?,
            time_embedder: Mlp::load(vb.pp("time_embedder.mlp"), [2 * TIME_FREQUENCIES, width, width])?,
            label_embedding: vb.get_with_hints((config.label_rows(), width), "label_embedding.weight", normal)?,
            pool: SkeletonPool::load(&vb, width, POOL_QUERIES)?,
            rope: SpectralRope::load(&vb, EIGENVECTORS, SIGN_NET_WIDTH, Sizes::HEAD, Tensor::silu)?,
            blocks: Block::load_stack(&vb, block, layers)?,
            norm_final: Norm::load(vb.pp("final_layer.norm_final"), width)?,
            modulation: Modulation::load(vb.pp("final_layer"), width)?,
            out: Linear::load_silent(vb.pp("final_layer.out"), width, TOKEN)?,
            without: config.network.without.clone(),
        })
    }

    pub fn device(&self) -> &Device {
        self.label_embedding.device()
    }

    /// Pads every figure to the largest.
    pub fn prepare(&self, figures: &[Description]) -> Result<Figures> {
        let points = figures.iter().map(|figure| figure.graph.joints).max().unwrap_or(0);
        let stack = |rows: fn(&Description) -> &[f32], width: usize| {
            let padded =
                figures.iter().flat_map(|f| rows(f).iter().copied().chain(std::iter::repeat(0.0)).take(points * width));
            Tensor::from_iter(padded, self.device())?.reshape((figures.len(), points, width))
        };
        let tokens = self.rest_embedder.forward(&stack(|figure| &figure.rest, REST_FEATURES)?)?;
        // A part that is switched off gets the same input for every point, or has no say.
        let share = |part: Part| f64::from(!self.without.contains(&part));
        let graph = |Description { graph, .. }: &Description| {
            let classes = |classes: &[u8]| classes.iter().map(|class| class * share(Part::GraphBias) as u8).collect();
            JointGraph {
                joints: graph.joints,
                distances: classes(&graph.distances),
                relations: classes(&graph.relations),
            }
        };
        let graphs: Vec<JointGraph> = figures.iter().map(graph).collect();
        let positions = Positions {
            joint_turns: self
                .rope
                .turns(&(stack(|figure| &figure.spectrum, EIGENVECTORS)? * share(Part::SpecRope))?)?,
            frame_turns: frame_turns(PATCHES, Sizes::HEAD, FRAME_BASE, self.device())?,
            pairs: JointGraph::pack(&graphs.iter().collect::<Vec<_>>()),
        };
        Ok(Figures {
            identities: tokens.unsqueeze(1)?.broadcast_add(&self.patch_embedding)?,
            pooled: (self.pool.forward(&tokens, &positions.pairs.lengths)? * share(Part::SkeletonConditioner))?,
            positions,
        })
    }

    /// The clean motion behind `x`, `[batch, PATCHES, points, TOKEN]`, given a flow time and a label for each.
    pub fn denoise(&self, figures: &Figures, x: &Tensor, times: &[f32], labels: &[Label]) -> Result<Tensor> {
        let (batch, device) = (times.len(), self.device());
        let angles = times.iter().flat_map(|time| (0..TIME_FREQUENCIES as i32).map(move |k| time * 1.6f32.powi(k)));
        let time = self.time_embedder.forward(&waves(&Tensor::from_iter(angles, device)?.reshape((batch, ()))?)?)?;
        let rows = self.label_embedding.dim(0)?;
        let mut chosen = vec![0f32; batch * rows];
        for (chosen, label) in chosen.chunks_mut(rows).zip(labels) {
            label.rows().into_iter().for_each(|row| chosen[row] = 1.0);
        }
        let label = Tensor::from_vec(chosen, (batch, rows), device)?.matmul(&self.label_embedding)?;
        let condition = (time + label)?.broadcast_add(&figures.pooled)?;

        // The best linear guess of the clean motion: near pure noise, the input says little.
        let trust = Tensor::from_iter(times.iter().map(|t| t / (t * t + (1.0 - t) * (1.0 - t))), device)?;
        let x = x.broadcast_mul(&trust.reshape((batch, 1, 1, 1))?)?;
        let mut stream = self.motion_embedder.forward(&x)?.broadcast_add(&figures.identities)?;
        for block in &self.blocks {
            stream = block.forward(&stream, &condition, &figures.positions)?;
        }
        let [shift, scale] = self.modulation.forward(&condition)?;
        self.out.forward(&self.norm_final.modulate(&stream, &shift, &scale)?)
    }
}
