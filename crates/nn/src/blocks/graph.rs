//! The graph bias: joints attend to each other according to how they are related in the skeleton.

use candle_core::{Result, Tensor};
use candle_nn::{Init, VarBuilder};

use super::Linear;
use crate::kernels::PairClasses;

/// Tree distances from 0 to 5; longer ones count as 5.
pub const DISTANCE_CLASSES: usize = 6;

/// The distance and the relation of each pair of a rig's joints, row by row, query first.
#[derive(Debug, Clone)]
pub struct JointGraph {
    pub joints: usize,
    pub distances: Vec<u8>,
    pub relations: Vec<u8>,
}

impl JointGraph {
    /// Of no real tree, for timing and comparing. It has the six relations that every model knows.
    pub fn made_up(joints: usize) -> Self {
        let classes = |step: usize| (0..joints * joints).map(|pair| (pair / step % 6) as u8).collect();
        Self { joints, distances: classes(1), relations: classes(7) }
    }

    /// Packs rigs, padded to the largest, as rows of [`GraphBias::table`].
    pub fn pack(graphs: &[&Self]) -> PairClasses {
        let padded = graphs.iter().map(|graph| graph.joints).max().unwrap_or(0);
        let mut classes = vec![0; graphs.len() * padded * padded];
        for (graph, classes) in graphs.iter().zip(classes.chunks_exact_mut(padded * padded)) {
            for (pair, (distance, relation)) in graph.distances.iter().zip(&graph.relations).enumerate() {
                classes[pair / graph.joints * padded + pair % graph.joints] =
                    relation * DISTANCE_CLASSES as u8 + distance;
            }
        }
        PairClasses { classes: classes.into(), lengths: graphs.iter().map(|graph| graph.joints).collect() }
    }
}

pub struct GraphBias {
    distance: Table,
    relation: Table,
}

impl GraphBias {
    pub fn load(vb: &VarBuilder, width: usize, heads: usize, relations: usize) -> Result<Self> {
        let distance = Table::load(vb, "graph_dist", DISTANCE_CLASSES, width / 4, heads)?;
        Ok(Self { distance, relation: Table::load(vb, "graph_rel", relations, width / 4, heads)? })
    }

    /// `[relations · distances, heads]`.
    pub fn table(&self) -> Result<Tensor> {
        self.relation.forward()?.unsqueeze(1)?.broadcast_add(&self.distance.forward()?)?.flatten_to(1)
    }
}

struct Table {
    scale: Tensor,
    embedding: Tensor,
    proj: Linear,
}

impl Table {
    fn load(vb: &VarBuilder, name: &str, classes: usize, width: usize, heads: usize) -> Result<Self> {
        let normal = Init::Randn { mean: 0.0, stdev: 1.0 };
        Ok(Self {
            scale: vb.get_with_hints(1, &format!("{name}_scale"), Init::Const(1.0))?,
            embedding: vb.get_with_hints((classes, width), &format!("{name}_embedding.weight"), normal)?,
            proj: Linear::load(vb.pp(format!("{name}_proj")), width, heads)?,
        })
    }

    fn forward(&self) -> Result<Tensor> {
        self.proj.forward(&self.embedding)?.broadcast_mul(&self.scale)
    }
}
