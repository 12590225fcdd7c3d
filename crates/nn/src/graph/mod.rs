//! A network's work on one batch, written down as operations on matrices.
//!
//! Every token of a batch is a row, whatever sample it belongs to, so nothing is padded. An [`Engine`] runs a [`Graph`]
//! and finds its gradients: on the CPU with fused kernels, and on any other device through candle.

mod cpu;
mod device;
pub mod layers;
mod optimiser;
mod pattern;
#[cfg(test)]
mod tests;
mod weights;

use std::sync::Arc;

use candle_core::{Device, Result};
use cpu::Precision;
pub use optimiser::{Muon, Rates};
pub use pattern::{Pattern, Rows};
pub use weights::{Layout, Start, Weight, Weights};

/// A matrix in a graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Value(usize);

/// For each row of one matrix, a row of another.
pub type Owners = Arc<[usize]>;

/// Numbers that each token takes from its owner: the columns of `source` from `column` on.
#[derive(Clone)]
pub struct Condition {
    pub source: Value,
    pub column: usize,
    pub owners: Owners,
}

enum Operation {
    Input(Vec<f32>),
    Weight(Weight),
    Linear { x: Value, weight: Weight, bias: Weight },
    Gather { x: Value, rows: Owners },
    Add(Value, Value),
    Silu(Value),
    SwiGlu(Value),
    Normalise { x: Value, modulation: Option<Condition> },
    AddGated { stream: Value, update: Value, gate: Condition },
    Attend { queries: Value, memory: Value, bias: Weight, pattern: Arc<Pattern> },
}

struct Node {
    operation: Operation,
    rows: usize,
    columns: usize,
}

pub struct Graph<'a> {
    weights: &'a Weights,
    nodes: Vec<Node>,
}

impl<'a> Graph<'a> {
    pub fn new(weights: &'a Weights) -> Self {
        Self { weights, nodes: Vec::new() }
    }

    pub fn input(&mut self, values: Vec<f32>, columns: usize) -> Value {
        self.push([values.len() / columns, columns], Operation::Input(values))
    }

    pub fn weight(&mut self, weight: Weight) -> Value {
        self.push(self.weights.shape(weight), Operation::Weight(weight))
    }

    /// `x · weight + bias`.
    pub fn linear(&mut self, x: Value, weight: Weight, bias: Weight) -> Value {
        let ([rows, inputs], [expected, outputs]) = (self.shape(x), self.weights.shape(weight));
        assert_eq!(inputs, expected, "a layer was given the wrong number of inputs");
        self.push([rows, outputs], Operation::Linear { x, weight, bias })
    }

    pub fn gather(&mut self, x: Value, rows: &Owners) -> Value {
        self.push([rows.len(), self.shape(x)[1]], Operation::Gather { x, rows: rows.clone() })
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        assert_eq!(self.shape(a), self.shape(b), "only matrices of one shape can be added");
        self.push(self.shape(a), Operation::Add(a, b))
    }

    pub fn silu(&mut self, x: Value) -> Value {
        self.push(self.shape(x), Operation::Silu(x))
    }

    /// The SiLU of the first half of each row, times its second half.
    pub fn swiglu(&mut self, x: Value) -> Value {
        let [rows, columns] = self.shape(x);
        self.push([rows, columns / 2], Operation::SwiGlu(x))
    }

    /// Divides each row by its root mean square. A modulation then gives a scale, which is added to 1, and a shift.
    pub fn normalise(&mut self, x: Value, modulation: Option<Condition>) -> Value {
        self.push(self.shape(x), Operation::Normalise { x, modulation })
    }

    /// `stream + gate · update`.
    pub fn add_gated(&mut self, stream: Value, update: Value, gate: Condition) -> Value {
        self.push(self.shape(stream), Operation::AddGated { stream, update, gate })
    }

    /// Softmax attention. A row of `memory` is a key and then a value. `bias` has a row for each class of pair in the
    /// pattern, and a column for each head.
    pub fn attend(&mut self, queries: Value, memory: Value, bias: Weight, pattern: &Arc<Pattern>) -> Value {
        self.push(self.shape(queries), Operation::Attend { queries, memory, bias, pattern: pattern.clone() })
    }

    /// Its rows and columns.
    pub fn shape(&self, value: Value) -> [usize; 2] {
        [self.nodes[value.0].rows, self.nodes[value.0].columns]
    }

    fn push(&mut self, [rows, columns]: [usize; 2], operation: Operation) -> Value {
        self.nodes.push(Node { operation, rows, columns });
        Value(self.nodes.len() - 1)
    }
}

impl Operation {
    fn inputs(&self) -> Vec<Value> {
        match self {
            Self::Input(_) | Self::Weight(_) => Vec::new(),
            Self::Linear { x, .. } | Self::Gather { x, .. } | Self::Silu(x) | Self::SwiGlu(x) => vec![*x],
            Self::Add(a, b) | Self::Attend { queries: a, memory: b, .. } => vec![*a, *b],
            Self::Normalise { x, modulation } => modulation.iter().map(|m| m.source).chain([*x]).collect(),
            Self::AddGated { stream, update, gate } => vec![*stream, *update, gate.source],
        }
    }
}

/// What runs graphs.
#[derive(Clone)]
pub struct Engine(Kind);

#[derive(Clone)]
enum Kind {
    Cpu(Precision),
    Candle(Device),
}

impl Engine {
    /// On a processor that has bf16 arithmetic, matrix products use it.
    pub fn fastest(device: &Device) -> Self {
        Self(if device.is_cpu() { Kind::Cpu(Precision::fastest()) } else { Kind::Candle(device.clone()) })
    }

    /// Everything is in f32.
    pub fn exact(device: &Device) -> Self {
        Self(if device.is_cpu() { Kind::Cpu(Precision::F32) } else { Kind::Candle(device.clone()) })
    }

    pub fn evaluate<const N: usize>(&self, graph: &Graph, outputs: [Value; N]) -> Result<[Vec<f32>; N]> {
        match &self.0 {
            Kind::Cpu(precision) => Ok(cpu::evaluate(graph, *precision, outputs)),
            Kind::Candle(device) => device::Run::of(graph, device, false)?.read(outputs),
        }
    }

    /// Adds the gradient of a loss to `sum`. Given the outputs, `loss` returns its gradient for each of them.
    pub fn differentiate<const N: usize>(
        &self,
        graph: &Graph,
        outputs: [Value; N],
        sum: &mut Weights,
        loss: impl FnOnce([&[f32]; N]) -> [Vec<f32>; N],
    ) -> Result<()> {
        match &self.0 {
            Kind::Cpu(precision) => cpu::differentiate(graph, *precision, outputs, sum, loss),
            Kind::Candle(device) => {
                let run = device::Run::of(graph, device, true)?;
                let gradients = loss(run.read(outputs)?.each_ref().map(Vec::as_slice));
                run.add_gradients(outputs, gradients, sum)?;
            }
        }
        Ok(())
    }
}
