//! The layers of a transformer, as parts of a [`Graph`]. Each adds its weights to a [`Layout`] under a name.

use std::sync::Arc;

use super::{Condition, Graph, Layout, Owners, Pattern, Start, Value, Weight};

pub struct Linear {
    weight: Weight,
    bias: Weight,
}

/// Two linear layers with a SiLU between them.
pub struct Mlp([Linear; 2]);

pub struct Attention {
    queries: Linear,
    memory: Linear,
    bias: Weight,
    out: Linear,
}

pub struct SwiGlu([Linear; 2]);

/// Makes one row of each group of rows, by attention from a learnt query.
pub struct Pool {
    query: Weight,
    attention: Attention,
}

/// The scale, shift and gate that adaLN-Zero gives each stage of a block.
pub struct Modulation(Linear);

/// A stream of tokens on its way through the stages of a block.
pub struct Stream {
    pub value: Value,
    /// For the next stage.
    modulation: Option<Condition>,
}

impl Linear {
    pub fn new(layout: &mut Layout, name: &str, [inputs, outputs]: [usize; 2]) -> Self {
        Self::with(layout, name, [inputs, outputs], Start::Normal(0.7 / (inputs as f32).sqrt()), true)
    }

    /// It gives nothing until it is trained.
    pub fn silent(layout: &mut Layout, name: &str, shape: [usize; 2]) -> Self {
        Self::with(layout, name, shape, Start::Zero, false)
    }

    fn with(layout: &mut Layout, name: &str, shape: [usize; 2], start: Start, is_hidden: bool) -> Self {
        let is_hidden = is_hidden && shape[0].min(shape[1]) >= 32;
        Self {
            weight: layout.add(format!("{name}.weight"), shape, start, is_hidden),
            bias: layout.add(format!("{name}.bias"), [1, shape[1]], Start::Zero, false),
        }
    }

    pub fn apply(&self, graph: &mut Graph, x: Value) -> Value {
        graph.linear(x, self.weight, self.bias)
    }
}

impl Mlp {
    pub fn new(layout: &mut Layout, name: &str, [inputs, hidden, outputs]: [usize; 3]) -> Self {
        let first = Linear::new(layout, &format!("{name}.in"), [inputs, hidden]);
        Self([first, Linear::new(layout, &format!("{name}.out"), [hidden, outputs])])
    }

    pub fn apply(&self, graph: &mut Graph, x: Value) -> Value {
        let hidden = self.0[0].apply(graph, x);
        let hidden = graph.silu(hidden);
        self.0[1].apply(graph, hidden)
    }
}

impl Attention {
    /// `width` is a multiple of 32. The bias of each of the `classes` of pair starts as `start` says.
    pub fn new(layout: &mut Layout, name: &str, width: usize, classes: usize, start: Start) -> Self {
        let heads = width / if width.is_multiple_of(64) { 64 } else { 32 };
        Self {
            queries: Linear::new(layout, &format!("{name}.queries"), [width, width]),
            memory: Linear::new(layout, &format!("{name}.memory"), [width, 2 * width]),
            bias: layout.add(format!("{name}.bias"), [classes, heads], start, false),
            out: Linear::new(layout, &format!("{name}.out"), [width, width]),
        }
    }

    /// What the rows of `x` read from those of `source`.
    pub fn apply(&self, graph: &mut Graph, x: Value, source: Value, pattern: &Arc<Pattern>) -> Value {
        let (queries, memory) = (self.queries.apply(graph, x), self.memory.apply(graph, source));
        let read = graph.attend(queries, memory, self.bias, pattern);
        self.out.apply(graph, read)
    }
}

impl SwiGlu {
    pub fn new(layout: &mut Layout, name: &str, width: usize) -> Self {
        let first = Linear::new(layout, &format!("{name}.in"), [width, 4 * width]);
        Self([first, Linear::new(layout, &format!("{name}.out"), [2 * width, width])])
    }

    pub fn apply(&self, graph: &mut Graph, x: Value) -> Value {
        let hidden = self.0[0].apply(graph, x);
        let hidden = graph.swiglu(hidden);
        self.0[1].apply(graph, hidden)
    }
}

impl Pool {
    pub fn new(layout: &mut Layout, name: &str, width: usize) -> Self {
        let query = layout.add(format!("{name}.query"), [1, width], Start::Normal(0.3), false);
        Self { query, attention: Attention::new(layout, name, width, 1, Start::Zero) }
    }

    /// The queries of `pattern` are the rows of the result, one to a group.
    pub fn apply(&self, graph: &mut Graph, x: Value, pattern: &Arc<Pattern>) -> Value {
        let query = graph.weight(self.query);
        let queries = graph.gather(query, &vec![0; pattern.groups.len()].into());
        self.attention.apply(graph, queries, x, pattern)
    }
}

impl Modulation {
    pub fn new(layout: &mut Layout, name: &str, width: usize, stages: usize) -> Self {
        Self(Linear::silent(layout, name, [width, 3 * stages * width]))
    }

    /// `tokens` on their way into the block, each modulated by its owner's row of `condition`.
    pub fn stream(&self, graph: &mut Graph, tokens: Value, condition: Value, owners: &Owners) -> Stream {
        let source = self.0.apply(graph, condition);
        Stream { value: tokens, modulation: Some(Condition { source, column: 0, owners: owners.clone() }) }
    }
}

impl Stream {
    pub fn plain(value: Value) -> Self {
        Self { value, modulation: None }
    }

    /// Adds what `work` makes of the normalised tokens.
    pub fn stage(&mut self, graph: &mut Graph, work: impl FnOnce(&mut Graph, Value) -> Value) {
        let normal = graph.normalise(self.value, self.modulation.clone());
        let (update, width) = (work(graph, normal), graph.shape(self.value)[1]);
        self.value = match &mut self.modulation {
            Some(modulation) => {
                let gate = Condition { column: modulation.column + 2 * width, ..modulation.clone() };
                modulation.column += 3 * width;
                graph.add_gated(self.value, update, gate)
            }
            None => graph.add(self.value, update),
        };
    }
}
