//! A network's weights, as plain matrices.

use std::{collections::HashMap, sync::Arc};

use candle_core::{DType, Device, Result, Tensor, bail};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// One matrix of a [`Layout`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Weight(pub(super) usize);

/// What a weight is before training.
#[derive(Debug, Clone, Copy)]
pub enum Start {
    Zero,
    /// With this deviation.
    Normal(f32),
    /// By row and column.
    Given(fn(usize, usize) -> f32),
}

pub(super) struct Entry {
    pub name: String,
    pub shape: [usize; 2],
    pub start: Start,
    /// It lies between two hidden layers, where Muon does better than AdamW.
    pub is_hidden: bool,
}

/// The names and shapes of a network's weights.
#[derive(Default)]
pub struct Layout(pub(super) Vec<Entry>);

/// A value for each weight of a layout. Gradients and running means are held this way too.
#[derive(Clone)]
pub struct Weights {
    pub(super) layout: Arc<Layout>,
    pub(super) values: Vec<Vec<f32>>,
}

impl Layout {
    pub fn add(&mut self, name: String, shape: [usize; 2], start: Start, is_hidden: bool) -> Weight {
        self.0.push(Entry { name, shape, start, is_hidden });
        Weight(self.0.len() - 1)
    }
}

impl Weights {
    pub fn zeros(layout: &Arc<Layout>) -> Self {
        let values = layout.0.iter().map(|entry| vec![0.0; entry.shape[0] * entry.shape[1]]).collect();
        Self { layout: layout.clone(), values }
    }

    pub fn untrained(layout: &Arc<Layout>, seed: u64) -> Self {
        let (mut weights, mut rng) = (Self::zeros(layout), ChaCha8Rng::seed_from_u64(seed));
        for (entry, values) in layout.0.iter().zip(&mut weights.values) {
            for (index, value) in values.iter_mut().enumerate() {
                *value = match entry.start {
                    Start::Zero => 0.0,
                    Start::Normal(deviation) => deviation * rng.sample::<f32, _>(StandardNormal),
                    Start::Given(value) => value(index / entry.shape[1], index % entry.shape[1]),
                };
            }
        }
        weights
    }

    /// Takes them out of `tensors`, where each name has `prefix` before it.
    pub fn take(layout: &Arc<Layout>, tensors: &mut HashMap<String, Tensor>, prefix: &str) -> Result<Self> {
        let mut take = |Entry { name, shape, .. }: &Entry| match tensors.remove(&format!("{prefix}{name}")) {
            Some(tensor) if tensor.dims() == shape => tensor.to_dtype(DType::F32)?.flatten_all()?.to_vec1(),
            Some(tensor) => bail!("`{name}` is {:?}, and not {shape:?}", tensor.dims()),
            None => bail!("`{name}` is missing"),
        };
        Ok(Self { layout: layout.clone(), values: layout.0.iter().map(&mut take).collect::<Result<_>>()? })
    }

    pub fn tensors(&self, prefix: &str, dtype: DType) -> Result<Vec<(String, Tensor)>> {
        let tensor = |(entry, values): (&Entry, &Vec<f32>)| {
            let tensor = Tensor::from_slice(values, &entry.shape, &Device::Cpu)?;
            Ok((format!("{prefix}{}", entry.name), tensor.to_dtype(dtype)?))
        };
        self.layout.0.iter().zip(&self.values).map(tensor).collect()
    }

    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    pub fn add(&mut self, other: &Self) {
        for (sum, values) in self.values.iter_mut().zip(&other.values) {
            sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
    }

    pub fn clear(&mut self) {
        self.values.iter_mut().for_each(|values| values.fill(0.0));
    }

    pub(super) fn shape(&self, weight: Weight) -> [usize; 2] {
        self.layout.0[weight.0].shape
    }
}
