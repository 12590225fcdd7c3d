//! Builds a network on weights that a function gives by shape and name.

use std::sync::{Mutex, PoisonError};

use candle_core::{DType, Device, Shape, Tensor, bail};
use candle_nn::{Init, VarBuilder, var_builder::SimpleBackend};
use rigline_base::error::{Error, Result};

/// An error of `weight` comes back as it is, not wrapped in one of candle's.
pub fn build<T>(
    device: &Device,
    weight: impl Fn(Shape, &str) -> Result<Tensor> + Send + Sync,
    build: impl FnOnce(VarBuilder) -> candle_core::Result<T>,
) -> Result<T> {
    let failure = Mutex::new(None);
    let backend = Box::new(Source { weight, failure: &failure });
    let built = build(VarBuilder::from_backend(backend, DType::F32, device.clone()));
    built.map_err(|error| failure.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or(error.into()))
}

struct Source<'a, F> {
    weight: F,
    failure: &'a Mutex<Option<Error>>,
}

impl<F: Fn(Shape, &str) -> Result<Tensor> + Send + Sync> SimpleBackend for Source<'_, F> {
    fn get(&self, shape: Shape, name: &str, _: Init, dtype: DType, _: &Device) -> candle_core::Result<Tensor> {
        match (self.weight)(shape, name) {
            Ok(weight) => weight.to_dtype(dtype),
            Err(error) => {
                *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
                bail!("`{name}` is not to be had")
            }
        }
    }

    fn get_unchecked(&self, name: &str, _: DType, _: &Device) -> candle_core::Result<Tensor> {
        bail!("`{name}` has no shape of its own")
    }

    fn contains_tensor(&self, _: &str) -> bool {
        true
    }
}
