//! Runs a graph through candle, on any device. The tests hold the CPU's kernels to it.

use candle_core::{D, Device, Result, Tensor, Var};

use super::{Condition, Graph, Operation, Pattern, Rows, Value, Weights};
use crate::kernels::NORM_EPSILON;

pub struct Run {
    weights: Vec<Tensor>,
    values: Vec<Tensor>,
}

impl Run {
    pub fn of(graph: &Graph, device: &Device, is_training: bool) -> Result<Self> {
        let Weights { layout, values } = graph.weights;
        let mut run = Self { weights: Vec::new(), values: Vec::new() };
        for (entry, values) in layout.0.iter().zip(values) {
            let tensor = Tensor::from_slice(values, &entry.shape, device)?;
            run.weights.push(if is_training { Var::from_tensor(&tensor)?.into_inner() } else { tensor });
        }
        for node in &graph.nodes {
            run.values.push(run.operate(&node.operation, [node.rows, node.columns], device)?);
        }
        Ok(run)
    }

    pub fn read<const N: usize>(&self, outputs: [Value; N]) -> Result<[Vec<f32>; N]> {
        let mut read = [const { Vec::new() }; N];
        for (read, output) in read.iter_mut().zip(outputs) {
            *read = self.values[output.0].flatten_all()?.to_vec1()?;
        }
        Ok(read)
    }

    pub fn add_gradients<const N: usize>(
        &self,
        outputs: [Value; N],
        gradients: [Vec<f32>; N],
        sum: &mut Weights,
    ) -> Result<()> {
        let term = |(output, gradient): (Value, Vec<f32>)| {
            let output = &self.values[output.0];
            (output * Tensor::from_vec(gradient, output.shape(), output.device())?)?.sum_all()
        };
        let terms = outputs.into_iter().zip(gradients).map(term).collect::<Result<Vec<_>>>()?;
        let store = Tensor::stack(&terms, 0)?.sum_all()?.backward()?;
        for (weight, sum) in self.weights.iter().zip(&mut sum.values) {
            let gradient = store.get(weight).map(|gradient| gradient.flatten_all()?.to_vec1::<f32>()).transpose()?;
            sum.iter_mut().zip(gradient.unwrap_or_default()).for_each(|(sum, gradient)| *sum += gradient);
        }
        Ok(())
    }

    fn operate(&self, operation: &Operation, shape: [usize; 2], device: &Device) -> Result<Tensor> {
        let (value, width) = (|value: &Value| &self.values[value.0], shape[1]);
        let given = |condition: &Condition, part: usize| {
            let columns = value(&condition.source).narrow(1, condition.column + part * width, width)?;
            select(&columns, condition.owners.iter().copied())
        };
        match operation {
            Operation::Input(values) => Tensor::from_slice(values, &shape, device),
            Operation::Weight(weight) => Ok(self.weights[weight.0].clone()),
            Operation::Linear { x, weight, bias } => {
                value(x).matmul(&self.weights[weight.0])?.broadcast_add(&self.weights[bias.0])
            }
            Operation::Gather { x, rows } => select(value(x), rows.iter().copied()),
            Operation::Add(a, b) => value(a) + value(b),
            Operation::Silu(x) => value(x).silu(),
            Operation::SwiGlu(x) => value(x).narrow(1, 0, width)?.silu()? * value(x).narrow(1, width, width)?,
            Operation::Normalise { x, modulation } => {
                let rms = (value(x).sqr()?.mean_keepdim(1)? + f64::from(NORM_EPSILON))?.sqrt()?;
                let normal = value(x).broadcast_div(&rms)?;
                match modulation {
                    Some(modulation) => (normal * (given(modulation, 0)? + 1.0)?)? + given(modulation, 1)?,
                    None => Ok(normal),
                }
            }
            Operation::AddGated { stream, update, gate } => value(stream) + (value(update) * given(gate, 0)?)?,
            Operation::Attend { queries, memory, bias, pattern } => {
                attend(value(queries), value(memory), &self.weights[bias.0], pattern)
            }
        }
    }
}

fn select(matrix: &Tensor, rows: impl Iterator<Item = usize>) -> Result<Tensor> {
    matrix.contiguous()?.index_select(&Tensor::from_iter(rows.map(|row| row as u32), matrix.device())?, 0)
}

/// Pads every group to the largest, by repeating its last row.
fn attend(queries: &Tensor, memory: &Tensor, bias: &Tensor, Pattern { groups }: &Pattern) -> Result<Tensor> {
    let ((rows, width), heads) = (queries.dims2()?, bias.dim(1)?);
    let [most_queries, most_keys] =
        groups.iter().fold([0, 0], |most, group| [most[0].max(group.queries.count), most[1].max(group.keys.count)]);
    let padded = |rows: Rows, most: usize| (0..most).map(move |at| rows.first + at.min(rows.count - 1) * rows.step);
    let by_head = |x: Tensor, most: usize| x.reshape((groups.len(), most, heads, ()))?.transpose(1, 2)?.contiguous();
    let queries = select(queries, groups.iter().flat_map(|group| padded(group.queries, most_queries)))?;
    let memory = select(memory, groups.iter().flat_map(|group| padded(group.keys, most_keys)))?;
    let [keys, values] = [0, width].map(|column| by_head(memory.narrow(1, column, width)?, most_keys));

    let (mut classes, mut padding, mut places) = (Vec::new(), Vec::new(), vec![0; rows]);
    for (index, group) in groups.iter().enumerate() {
        for pairs in padded(Rows { first: 0, step: group.keys.count, ..group.queries }, most_queries) {
            classes.extend(padded(Rows::run(pairs, group.keys.count), most_keys).map(|at| group.classes[at] as usize));
        }
        padding.extend((0..most_keys).map(|key| if key < group.keys.count { 0f32 } else { -1e9 }));
        group.queries.iter().enumerate().for_each(|(at, row)| places[row] = index * most_queries + at);
    }
    let padding = Tensor::from_vec(padding, (groups.len(), 1, 1, most_keys), bias.device())?;
    let bias = select(bias, classes.into_iter())?.reshape((groups.len(), most_queries, most_keys, heads))?;
    let scores = (by_head(queries, most_queries)?.matmul(&keys?.t()?)? / ((width / heads) as f64).sqrt())?;
    let scores = (scores + bias.permute((0, 3, 1, 2))?)?.broadcast_add(&padding)?;
    let read = candle_nn::ops::softmax(&scores, D::Minus1)?.matmul(&values?)?;
    select(&read.transpose(1, 2)?.reshape(((), width))?, places.into_iter())
}
