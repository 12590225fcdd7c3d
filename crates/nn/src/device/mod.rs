//! Where a network runs: the CPU, or a CUDA GPU. Only a build with the `cuda` feature can open one.

mod batch;
mod choice;
pub mod companion;
mod cuda;

use std::{fmt, path::PathBuf};

pub use batch::{batch_size, in_batches, training_batch_size};
use candle_core::Device;
pub use choice::{DeviceChoice, Precision};

use rigline_base::error::{Error, Result};

/// An open device. It prints as what was chosen.
#[derive(Debug, Clone)]
pub struct Compute {
    pub device: Device,
    /// Of the matrix products in the released network's blocks. All else is f32.
    pub precision: Precision,
    description: String,
}

impl DeviceChoice {
    pub fn open(self) -> Result<Compute> {
        let description = self.describe()?;
        let Some((gpu, precision)) = self.among(cuda::gpus)?.into_iter().next() else {
            return Ok(Compute { device: Device::Cpu, precision: Precision::F32, description });
        };
        let device = cuda::open(gpu.index).map_err(|error| {
            let cause = format!("cannot open {description}: {}", error.to_string().lines().next().unwrap_or(""));
            Error::new(cause, "check it with nvidia-smi, or use --device cpu")
        })?;
        Ok(Compute { device, precision, description })
    }

    /// What [`Self::open`] would choose, and why if `auto` finds no GPU though CUDA is installed.
    pub fn describe(self) -> Result<String> {
        if let Some((gpu, precision)) = self.among(cuda::gpus)?.first() {
            return Ok(format!("cuda:{} ({}, {precision})", gpu.index, gpu.name));
        }
        let missed = (self.is_auto() && is_cuda_installed()).then(cuda::gpus).and_then(Result::err);
        let why = missed.map(|error| format!(", as {}", error.cause)).unwrap_or_default();
        let threads = rayon::current_num_threads();
        Ok(format!("cpu ({}, {threads} thread{}){why}", vector_instructions(), if threads == 1 { "" } else { "s" }))
    }

    /// A choice for each GPU that this one allows. There is none if it means the CPU.
    pub fn each_gpu(self) -> Result<Vec<Self>> {
        Ok(self.among(cuda::gpus)?.into_iter().map(|(gpu, precision)| Self::gpu(gpu.index, precision)).collect())
    }

    /// The program that must do the work, if this means a GPU and this build cannot open one.
    pub fn companion(self) -> Option<PathBuf> {
        companion::path().filter(|_| self.each_gpu().is_ok_and(|gpus| !gpus.is_empty()))
    }
}

/// Whether this build has CUDA, or has `rigline-cuda` beside it.
pub fn is_cuda_installed() -> bool {
    cfg!(feature = "cuda") || companion::path().is_some()
}

impl fmt::Display for Compute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

fn vector_instructions() -> &'static str {
    struct Lanes;
    impl pulp::WithSimd for Lanes {
        type Output = usize;
        fn with_simd<S: pulp::Simd>(self, _: S) -> usize {
            S::F32_LANES
        }
    }
    match pulp::Arch::new().dispatch(Lanes) {
        16 => "AVX-512",
        8 => "AVX2",
        4 => "NEON",
        _ => "no vector instructions",
    }
}
