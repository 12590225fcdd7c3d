//! Runs a graph on one core, forward and backward.

mod attention;
#[cfg(target_arch = "x86_64")]
mod bf16;
#[cfg(target_arch = "x86_64")]
mod int8;
mod product;
mod rows;

use std::{borrow::Cow, mem};

use attention::{Attention, Pass};
pub use product::{Matrix, Precision, add_product, multiply};
use rows::Given;

use super::{Condition, Graph, Node, Operation, Value, Weights};
use crate::kernels::simd::vectorised;

pub fn evaluate<const N: usize>(graph: &Graph, precision: Precision, outputs: [Value; N]) -> [Vec<f32>; N] {
    let mut last_uses = vec![0; graph.nodes.len()];
    for (index, node) in graph.nodes.iter().enumerate() {
        node.operation.inputs().into_iter().for_each(|input| last_uses[input.0] = index);
    }
    let mut run = Run { graph, precision, values: Vec::new(), shares: Vec::new() };
    for (index, node) in graph.nodes.iter().enumerate() {
        run.forward(node);
        let spent = node.operation.inputs().into_iter().filter(|x| last_uses[x.0] == index && !outputs.contains(x));
        spent.for_each(|input| run.values[input.0] = Cow::default());
    }
    outputs.map(|output| run.values[output.0].to_vec())
}

pub fn differentiate<const N: usize>(
    graph: &Graph,
    precision: Precision,
    outputs: [Value; N],
    sum: &mut Weights,
    loss: impl FnOnce([&[f32]; N]) -> [Vec<f32>; N],
) {
    let mut run = Run { graph, precision, values: Vec::new(), shares: Vec::new() };
    graph.nodes.iter().for_each(|node| run.forward(node));
    let mut gradients = Gradients { graph, of_values: vec![Vec::new(); graph.nodes.len()] };
    for (output, gradient) in outputs.into_iter().zip(loss(outputs.map(|output| run.value(&output)))) {
        gradients.add(&output, gradient);
    }
    for (index, node) in graph.nodes.iter().enumerate().rev() {
        let gradient = mem::take(&mut gradients.of_values[index]);
        if !gradient.is_empty() {
            run.backward(node, &run.shares[index], gradient, &mut gradients, sum);
        }
        run.values.pop();
    }
}

struct Run<'a> {
    graph: &'a Graph<'a>,
    precision: Precision,
    values: Vec<Cow<'a, [f32]>>,
    /// For each attention, the share that each key has in each query's result.
    shares: Vec<Vec<f32>>,
}

struct Gradients<'a> {
    graph: &'a Graph<'a>,
    /// Empty until something adds to it.
    of_values: Vec<Vec<f32>>,
}

impl<'a> Run<'a> {
    fn value(&self, value: &Value) -> &[f32] {
        &self.values[value.0]
    }

    fn given<'b>(&'b self, condition: &'b Condition) -> Given<'b> {
        let Condition { source, column, owners } = condition;
        Given { values: self.value(source), stride: self.graph.shape(*source)[1], column: *column, owners }
    }

    fn attention<'b>(&'b self, node: &'b Node) -> Option<Attention<'b>> {
        let Operation::Attend { queries, memory, bias, pattern } = &node.operation else { return None };
        let (heads, bias) = (self.graph.weights.shape(*bias)[1], &self.graph.weights.values[bias.0]);
        let (queries, memory) = (self.value(queries), self.value(memory));
        Some(Attention { queries, memory, bias, pattern, width: node.columns, heads })
    }

    fn forward(&mut self, node: &'a Node) {
        let (weights, width, mut shares) = (&self.graph.weights.values, node.columns, Vec::new());
        let value = match &node.operation {
            Operation::Input(values) => values.into(),
            Operation::Weight(weight) => weights[weight.0].as_slice().into(),
            Operation::Linear { x, weight, bias } => {
                let x = Matrix::new(self.value(x), self.graph.shape(*x)[1]);
                multiply(x, Matrix::new(&weights[weight.0], width), Some(&weights[bias.0]), self.precision).into()
            }
            _ => vectorised(
                #[inline(always)]
                || self.forward_by_rows(node, &mut shares).into(),
            ),
        };
        self.values.push(value);
        self.shares.push(shares);
    }

    #[inline(always)]
    fn forward_by_rows(&self, node: &Node, shares: &mut Vec<f32>) -> Vec<f32> {
        let (width, mut out) = (node.columns, vec![0.0; node.rows * node.columns]);
        match &node.operation {
            Operation::Gather { x, rows } => rows::gather(&mut out, self.value(x), rows, width),
            Operation::Add(a, b) => rows::sum(&mut out, self.value(a), self.value(b)),
            Operation::Silu(x) => rows::silu(&mut out, self.value(x)),
            Operation::SwiGlu(x) => rows::swiglu(&mut out, self.value(x), width),
            Operation::Normalise { x, modulation } => {
                rows::normalise(&mut out, self.value(x), modulation.as_ref().map(|m| self.given(m)), width);
            }
            Operation::AddGated { stream, update, gate } => {
                rows::add_gated(&mut out, self.value(stream), self.value(update), self.given(gate), width);
            }
            _ => {
                if let Some(attention) = self.attention(node) {
                    attention.run(Pass::Forward { out: &mut out, shares });
                }
            }
        }
        out
    }

    fn backward(&self, node: &Node, shares: &[f32], gradient: Vec<f32>, gradients: &mut Gradients, sum: &mut Weights) {
        if let Operation::Linear { x, weight, .. } = &node.operation {
            let of_result = Matrix::new(&gradient, node.columns);
            let input = Matrix::new(self.value(x), self.graph.shape(*x)[1]);
            add_product(&mut sum.values[weight.0], input.transposed(), of_result, self.precision);
            if !matches!(self.graph.nodes[x.0].operation, Operation::Input(_)) {
                let weight = Matrix::new(&self.graph.weights.values[weight.0], node.columns).transposed();
                match &mut gradients.of_values[x.0] {
                    of_x if of_x.is_empty() => *of_x = multiply(of_result, weight, None, self.precision),
                    of_x => add_product(of_x, of_result, weight, self.precision),
                }
            }
        }
        vectorised(
            #[inline(always)]
            || self.backward_by_rows(node, shares, gradient, gradients, sum),
        );
    }

    #[inline(always)]
    fn backward_by_rows(&self, node: &Node, shares: &[f32], of_out: Vec<f32>, all: &mut Gradients, sum: &mut Weights) {
        let width = node.columns;
        match &node.operation {
            Operation::Input(_) => {}
            Operation::Weight(weight) => rows::add(&mut sum.values[weight.0], &of_out),
            Operation::Linear { bias, .. } => rows::add_rows(&mut sum.values[bias.0], &of_out),
            Operation::Gather { x, rows } => rows::scatter(all.of(x), &of_out, rows, width),
            Operation::Add(a, b) => {
                all.add(b, of_out.clone());
                all.add(a, of_out);
            }
            Operation::Silu(x) => rows::through_silu(all.of(x), &of_out, self.value(x)),
            Operation::SwiGlu(x) => rows::through_swiglu(all.of(x), &of_out, self.value(x), width),
            Operation::Normalise { x, modulation: None } => {
                rows::through_norm(all.of(x), &of_out, self.value(x), None, width);
            }
            Operation::Normalise { x, modulation: Some(modulation) } => {
                let [of_x, of_source] = all.of_both([x, &modulation.source]);
                rows::through_norm(of_x, &of_out, self.value(x), Some((self.given(modulation), of_source)), width);
            }
            Operation::AddGated { stream, update, gate } => {
                let [of_update, of_source] = all.of_both([update, &gate.source]);
                rows::through_gate(of_update, of_source, &of_out, self.value(update), self.given(gate), width);
                all.add(stream, of_out);
            }
            Operation::Attend { queries, memory, bias, .. } => {
                if let Some(attention) = self.attention(node) {
                    let (of_inputs, of_bias) = (all.of_both([queries, memory]), &mut sum.values[bias.0]);
                    attention.run(Pass::Backward { of_out: &of_out, shares, of_inputs, of_bias });
                }
            }
        }
    }
}

impl Gradients<'_> {
    fn of(&mut self, value: &Value) -> &mut [f32] {
        let ([rows, columns], gradient) = (self.graph.shape(*value), &mut self.of_values[value.0]);
        gradient.resize(rows * columns, 0.0);
        gradient
    }

    /// They must be two values.
    fn of_both(&mut self, [a, b]: [&Value; 2]) -> [&mut [f32]; 2] {
        self.of(a);
        self.of(b);
        let (earlier, later) = self.of_values.split_at_mut(a.0.max(b.0));
        let (earlier, later) = (&mut earlier[a.0.min(b.0)], &mut later[0]);
        if a.0 < b.0 { [earlier, later] } else { [later, earlier] }
    }

    #[inline(always)]
    fn add(&mut self, value: &Value, gradient: Vec<f32>) {
        match &mut self.of_values[value.0] {
            sum if sum.is_empty() => *sum = gradient,
            sum => rows::add(sum, &gradient),
        }
    }
}
