//! AdamW for a network of candle tensors, and a running average of its weights.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Mutex, PoisonError},
};

use candle_core::{DType, Device, Result, Shape, Tensor, Var, backprop::GradStore, bail};
use candle_nn::{Init, VarBuilder};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::flow;

const LARGEST_GRADIENT: f64 = 1.0;

struct Parameter {
    weight: Var,
    average: Tensor,
    /// Running means of the gradient and of its square.
    momentum: Tensor,
    variance: Tensor,
}

pub struct Optimiser {
    parameters: BTreeMap<String, Parameter>,
}

impl Optimiser {
    /// AdamW for every weight. `average` is the share of the average that the new weights replace.
    pub fn update_by_adam(&mut self, step: usize, sum: Vec<Tensor>, rate: f64, decay: f64, average: f64) -> Result<()> {
        self.apply(sum, average, |parameter, gradient| parameter.adam(gradient, rate, decay, step))
    }

    /// A sum of gradients to start from, with an entry for each weight.
    pub fn no_gradients(&self) -> Result<Vec<Tensor>> {
        self.parameters.values().map(|parameter| parameter.weight.zeros_like()).collect()
    }

    pub fn add_gradients(&self, sum: &[Tensor], store: &GradStore) -> Result<Vec<Tensor>> {
        let add = |(parameter, sum): (&Parameter, &Tensor)| {
            store.get(&parameter.weight).map_or_else(|| Ok(sum.clone()), |gradient| sum + gradient.detach())
        };
        self.parameters.values().zip(sum).map(add).collect()
    }

    /// Clips the gradients, and gives each weight what `rule` makes of it. Gradients that are not finite are skipped.
    fn apply(
        &mut self,
        gradients: Vec<Tensor>,
        average: f64,
        rule: impl Fn(&mut Parameter, &Tensor) -> Result<Tensor> + Sync,
    ) -> Result<()> {
        // Read together, since each read waits for a GPU.
        let squares = gradients.iter().map(|gradient| gradient.sqr()?.sum_all()).collect::<Result<Vec<_>>>()?;
        let norm = Tensor::stack(&squares, 0)?.to_vec1::<f32>()?.into_iter().map(f64::from).sum::<f64>().sqrt();
        if !norm.is_finite() {
            return Ok(());
        }
        let clip = (LARGEST_GRADIENT / (norm + 1e-6)).min(1.0);
        let work: Vec<_> = self.parameters.values_mut().zip(gradients).collect();
        work.into_par_iter().try_for_each(|(parameter, gradient)| {
            let weight = rule(parameter, &(gradient * clip)?)?;
            parameter.average = mix(&parameter.average, &weight, average)?;
            parameter.weight.set(&weight)
        })
    }

    /// The weights to sample with.
    pub fn averages(&self) -> impl Iterator<Item = (&String, &Tensor)> {
        self.parameters.iter().map(|(name, parameter)| (name, &parameter.average))
    }

    /// All that [`Self::restore`] needs.
    pub fn state(&self) -> Vec<(String, Tensor)> {
        let entries = self.parameters.iter().flat_map(|(name, Parameter { weight, average, momentum, variance })| {
            let parts =
                [("weight", weight.as_tensor()), ("average", average), ("momentum", momentum), ("variance", variance)];
            parts.map(|(part, tensor)| (format!("{part}.{name}"), tensor.clone()))
        });
        entries.collect()
    }

    pub fn restore(&mut self, state: HashMap<String, Tensor>, device: &Device) -> Result<()> {
        let state = VarBuilder::from_tensors(state, DType::F32, device);
        for (name, parameter) in &mut self.parameters {
            let part = |part: &str| state.pp(part).get(parameter.weight.shape(), name);
            parameter.weight.set(&part("weight")?)?;
            (parameter.average, parameter.momentum, parameter.variance) =
                (part("average")?, part("momentum")?, part("variance")?);
        }
        Ok(())
    }
}

impl Parameter {
    fn adam(&mut self, gradient: &Tensor, rate: f64, decay: f64, step: usize) -> Result<Tensor> {
        const BETAS: [f64; 2] = [0.9, 0.99];
        self.momentum = mix(&self.momentum, gradient, 1.0 - BETAS[0])?;
        self.variance = mix(&self.variance, &gradient.sqr()?, 1.0 - BETAS[1])?;
        let [first, second] = BETAS.map(|beta| 1.0 - beta.powf(step as f64));
        let direction = (&self.momentum / self.variance.sqrt()?.affine(second.sqrt().recip(), 1e-8)?)?;
        (self.weight.as_detached_tensor() * (1.0 - rate * decay))? - (direction * (rate / first))?
    }
}

fn mix(from: &Tensor, to: &Tensor, share: f64) -> Result<Tensor> {
    (from * (1.0 - share))? + (to * share)?
}

/// The weights of a network that is being built for training.
#[derive(Default)]
pub struct Parameters(Mutex<BTreeMap<String, Var>>);

impl Parameters {
    /// Returns the tensor for the network to use, which follows the optimiser's changes.
    pub fn add(&self, name: &str, start: &Tensor) -> Result<Tensor> {
        let weight = Var::from_tensor(start)?;
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned(), weight.clone());
        Ok(weight.into_inner())
    }

    pub fn into_optimiser(self) -> Result<Optimiser> {
        let parameter = |(name, weight): (String, Var)| {
            let (average, zeros) = (weight.as_detached_tensor().copy()?, weight.zeros_like()?);
            Ok((name, Parameter { weight, average, momentum: zeros.clone(), variance: zeros }))
        };
        let weights = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Optimiser { parameters: weights.into_iter().map(parameter).collect::<Result<_>>()? })
    }
}

/// candle's own initialisers cannot be seeded on the CPU.
pub fn starting_weight(seed: u64, name: &str, init: Init, shape: Shape, device: &Device) -> Result<Tensor> {
    let mut rng = ChaCha8Rng::from_seed(blake3::hash(format!("{seed} {name}").as_bytes()).into());
    match init {
        Init::Const(value) => Tensor::full(value as f32, shape, device)?.contiguous(),
        Init::Randn { mean, stdev } => flow::noise(&mut rng, shape, device)?.affine(stdev, mean),
        Init::Uniform { lo, up } => {
            let values = (0..shape.elem_count()).map(|_| rng.random_range(lo..up) as f32);
            Tensor::from_iter(values, device)?.reshape(shape)
        }
        other => bail!("`{name}` asks to start as {other:?}"),
    }
}
