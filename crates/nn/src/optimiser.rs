//! Muon for the blocks' matrices, AdamW for the rest, and a running average of both.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Mutex, PoisonError},
};

use candle_core::{DType, Device, Result, Shape, Tensor, Var, backprop::GradStore, bail};
use candle_nn::{Init, VarBuilder, var_builder::SimpleBackend};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::flow;

const LARGEST_GRADIENT: f64 = 1.0;

/// How far one update goes.
pub struct Rates {
    pub adam: f64,
    pub muon: f64,
    /// The share of the average that the new weights replace.
    pub average: f64,
}

struct Parameter {
    weight: Var,
    average: Tensor,
    /// Running means of the gradient and, for AdamW, of its square.
    momentum: Tensor,
    variance: Tensor,
}

pub struct Optimiser {
    parameters: BTreeMap<String, Parameter>,
}

impl Optimiser {
    /// Builds a network on seeded starting weights, and the optimiser that will change them.
    pub fn start<T>(seed: u64, device: &Device, build: impl FnOnce(VarBuilder) -> Result<T>) -> Result<(T, Self)> {
        let parameters = Parameters::default();
        let fresh = Fresh { seed, parameters: &parameters };
        let network = build(VarBuilder::from_backend(Box::new(fresh), DType::F32, device.clone()))?;
        Ok((network, parameters.into_optimiser()?))
    }

    /// Applies update number `step`, from 1, with the sum of `gradients`.
    pub fn update(&mut self, step: usize, gradients: &[GradStore], rates: &Rates) -> Result<()> {
        let mut sum = self.no_gradients()?;
        gradients.iter().try_for_each(|store| self.add_gradients(&mut sum, store))?;
        self.apply(sum, rates.average, |name, parameter, gradient| {
            let is_hidden_matrix = name.starts_with("transformer_blocks")
                && !name.contains("adaLN")
                && matches!(gradient.dims(), [rows, columns] if *rows.min(columns) > 32);
            match is_hidden_matrix {
                true => parameter.muon(gradient, rates.muon),
                false => parameter.adam(gradient, rates.adam, 0.01, step),
            }
        })
    }

    /// AdamW for every weight. `average` is the share of the average that the new weights replace.
    pub fn update_by_adam(&mut self, step: usize, sum: Vec<Tensor>, rate: f64, decay: f64, average: f64) -> Result<()> {
        self.apply(sum, average, |_, parameter, gradient| parameter.adam(gradient, rate, decay, step))
    }

    /// A sum of gradients to start from, with an entry for each weight.
    pub fn no_gradients(&self) -> Result<Vec<Tensor>> {
        self.parameters.values().map(|parameter| parameter.weight.zeros_like()).collect()
    }

    pub fn add_gradients(&self, sum: &mut [Tensor], store: &GradStore) -> Result<()> {
        for (parameter, sum) in self.parameters.values().zip(sum) {
            if let Some(gradient) = store.get(&parameter.weight) {
                *sum = (&*sum + gradient.detach())?;
            }
        }
        Ok(())
    }

    /// Clips the gradients, and gives each weight what `rule` makes of it. Gradients that are not finite are skipped.
    fn apply(
        &mut self,
        gradients: Vec<Tensor>,
        average: f64,
        rule: impl Fn(&str, &mut Parameter, &Tensor) -> Result<Tensor> + Sync,
    ) -> Result<()> {
        let norm = gradients.iter().map(square_norm).sum::<Result<f64>>()?.sqrt();
        if !norm.is_finite() {
            return Ok(());
        }
        let clip = (LARGEST_GRADIENT / (norm + 1e-6)).min(1.0);
        let work: Vec<_> = self.parameters.iter_mut().zip(gradients).collect();
        work.into_par_iter().try_for_each(|((name, parameter), gradient)| {
            let weight = rule(name, parameter, &(gradient * clip)?)?;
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

    /// Steps along the nearest orthogonal matrix to the momentum, found by Newton–Schulz iteration.
    fn muon(&mut self, gradient: &Tensor, rate: f64) -> Result<Tensor> {
        const QUINTIC: [f64; 3] = [3.4445, -4.775, 2.0315];
        self.momentum = mix(&self.momentum, gradient, 0.05)?;
        let ahead = mix(gradient, &self.momentum, 0.95)?;
        let (rows, columns) = ahead.dims2()?;
        let mut x = (&ahead / (square_norm(&ahead)?.sqrt() + 1e-9))?;
        let identity = (Tensor::eye(rows.min(columns), x.dtype(), x.device())? * QUINTIC[0])?;
        for _ in 0..5 {
            let gram = if rows > columns { x.t()?.matmul(&x) } else { x.matmul(&x.t()?) }?;
            let factor = (((gram.matmul(&gram)? * QUINTIC[2])? + (gram * QUINTIC[1])?)? + &identity)?;
            x = if rows > columns { x.matmul(&factor) } else { factor.matmul(&x) }?;
        }
        let tallness = (rows as f64 / columns as f64).max(1.0).sqrt();
        (self.weight.as_detached_tensor() * (1.0 - rate * 0.02))? - (x * (rate * tallness))?
    }
}

fn mix(from: &Tensor, to: &Tensor, share: f64) -> Result<Tensor> {
    (from * (1.0 - share))? + (to * share)?
}

fn square_norm(tensor: &Tensor) -> Result<f64> {
    tensor.sqr()?.sum_all()?.to_scalar::<f32>().map(f64::from)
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

/// Makes each weight as it is asked for.
struct Fresh<'a> {
    seed: u64,
    parameters: &'a Parameters,
}

impl SimpleBackend for Fresh<'_> {
    fn get(&self, shape: Shape, name: &str, init: Init, _: DType, device: &Device) -> Result<Tensor> {
        self.parameters.add(name, &starting_weight(self.seed, name, init, shape, device)?)
    }

    fn get_unchecked(&self, name: &str, _: DType, _: &Device) -> Result<Tensor> {
        bail!("`{name}` has no shape of its own")
    }

    fn contains_tensor(&self, _: &str) -> bool {
        true
    }
}
