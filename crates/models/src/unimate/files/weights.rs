//! A network's weights, each read from its file when it is asked for.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use candle_core::{Device, Shape, Tensor};
use candle_nn::VarBuilder;
use rigline_base::error::{Error, Result};

use super::{damaged, tensor_file::TensorFile, torch::Checkpoint};
use crate::unimate::source;

const MISMATCH: &str = "use the `config.json` that came with these weights";

pub struct Weights {
    path: PathBuf,
    shapes: BTreeMap<String, Vec<usize>>,
    file: Mutex<Format>,
    /// Tells these weights from others, without a look at their numbers.
    pub fingerprint: Vec<u8>,
}

enum Format {
    Torch(Checkpoint),
    Safetensors(TensorFile),
}

impl Weights {
    pub fn of_checkpoint(path: &Path, averaged: bool) -> Result<Self> {
        let mut checkpoint = Checkpoint::open(path, averaged).map_err(|error| error.in_file(path))?;
        let (shapes, fingerprint) = (checkpoint.shapes(), checkpoint.fingerprint().map_err(|e| e.in_file(path))?);
        Ok(Self { path: path.into(), shapes, fingerprint, file: Mutex::new(Format::Torch(checkpoint)) })
    }

    pub fn of_safetensors(path: &Path) -> Result<Self> {
        let file = TensorFile::open(path)?;
        let (shapes, fingerprint) = (file.shapes(), file.header().to_vec());
        Ok(Self { path: path.into(), shapes, fingerprint, file: Mutex::new(Format::Safetensors(file)) })
    }

    pub fn get(&self, name: &str, shape: Shape, device: &Device) -> Result<Tensor> {
        let numbers = self.read(name, shape.dims()).map_err(|error| error.in_file(&self.path))?;
        Ok(Tensor::from_vec(numbers, shape, device)?)
    }

    /// Builds a network, which must have a use for every tensor.
    pub fn build<T>(&self, device: &Device, build: impl FnOnce(VarBuilder) -> candle_core::Result<T>) -> Result<T> {
        let used = Mutex::new(Vec::new());
        let weight = |shape: Shape, name: &str| {
            used.lock().unwrap_or_else(PoisonError::into_inner).push(name.to_owned());
            self.get(name, shape, device)
        };
        let built = source::build(device, weight, build)?;
        self.check_all_used(used.into_inner().unwrap_or_else(PoisonError::into_inner).iter()).map(|()| built)
    }

    /// A config with too few layers would load the first of them without complaint.
    pub fn check_all_used<'a>(&self, used: impl Iterator<Item = &'a String>) -> Result<()> {
        let used: BTreeSet<_> = used.collect();
        let unused = self.shapes.keys().find(|name| !used.contains(name));
        let refuse = |name| Error::new(format!("the config has no place for `{name}`"), MISMATCH).in_file(&self.path);
        unused.map(refuse).map_or(Ok(()), Err)
    }

    fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let stored = self.shapes.get(name).ok_or_else(|| Error::new(format!("it has no `{name}`"), MISMATCH))?;
        if stored != shape {
            return Err(Error::new(
                format!("`{name}` has the shape {stored:?}, and the config asks {shape:?}"),
                MISMATCH,
            ));
        }
        let numbers = match &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner) {
            Format::Torch(checkpoint) => checkpoint.read(name),
            Format::Safetensors(file) => file.read(name, 0..shape.iter().product()),
        }?;
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(damaged(format!("`{name}` has numbers that are not finite")));
        }
        Ok(numbers)
    }
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect()
}
